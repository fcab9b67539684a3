// Package mask takes secrets out of what Paddock shows and logs.
//
// It goes by value and by shape, never by the name beside a value, so source code passes unchanged.
// A [Masker] is told of hidden variables, and learns the rest from the files that calls concern.
package mask

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-mcp/paddock/core/internal/secret"
)

// A Masker remembers secrets, and finds them again. It is safe for concurrent use.
type Masker struct {
	home string

	mu sync.Mutex
	// They are kept apart so that a flood of one kind cannot push out another.
	variables, envFiles, keys set
	seen                      seen
}

// New returns a masker that knows no value yet. It looks for no project above home.
func New(home string) *Masker { return &Masker{home: home} }

// LearnVariables takes hidden variables, as NAME=value.
func (m *Masker) LearnVariables(entries []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		m.variables.add(secret.InVariable(name, value))
	}
}

// LearnText takes a text of which a part may be shown, where a key could no longer be known
// by its shape. The name of its file may be empty.
func (m *Masker) LearnText(file, text string) {
	var keys, values []secret.Value
	for _, key := range secret.Keys(text) {
		keys = append(keys, secret.Value{Name: key.Name, Text: text[key.Start:key.End]})
	}
	if secret.EnvFile(file) {
		values = secret.InEnvFile(text)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if forgotKeys, forgotValues := m.keys.add(keys), m.envFiles.add(values); forgotKeys || forgotValues {
		m.seen = seen{}
	}
}

// Find gives the places of the secrets in text, in order.
func (m *Masker) Find(text string) []secret.Match { return m.find(text, nil) }

func (m *Masker) find(text string, cuts []cut) []secret.Match {
	m.mu.Lock()
	indexes := []*index{m.variables.index(), m.envFiles.index(), m.keys.index()}
	m.mu.Unlock()
	var matches []secret.Match
	for _, x := range indexes {
		matches = append(matches, x.find(text)...)
		for _, c := range cuts {
			matches = append(matches, c.pieces(text, x.values)...)
		}
	}
	return secret.Merge(append(matches, secret.Keys(text)...))
}

// Text returns text with a placeholder for each secret, and for each piece of one that a cut
// has left. JSON stays JSON.
func (m *Masker) Text(text string) string {
	if strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
		return m.jsonStrings(text)
	}
	text = m.nearMisses(text)
	return withPlaceholders(text, m.find(text, cutsIn(text)))
}

func withPlaceholders(text string, matches []secret.Match) string {
	return secret.Replace(text, matches, func(m secret.Match) string { return secret.Placeholder(m.Name) })
}

// jsonStrings masks what each string in valid JSON holds.
func (m *Masker) jsonStrings(text string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for {
		start := strings.IndexByte(text, '"')
		if start < 0 {
			return out.String() + text
		}
		out.WriteString(text[:start])
		var plain string
		decoder := json.NewDecoder(strings.NewReader(text[start:]))
		_ = decoder.Decode(&plain) // the text is valid
		end := start + int(decoder.InputOffset())
		if masked := m.Text(plain); masked == plain {
			out.WriteString(text[start:end])
		} else {
			_ = encoder.Encode(masked) // a string always encodes
			out.Truncate(out.Len() - len("\n"))
		}
		text = text[end:]
	}
}

// nearMisses deals with edit_file's {-sent-}{+found+}, which can chop a secret into words.
// A line where it has done so is shown as the file has it.
func (m *Masker) nearMisses(text string) string {
	const joint = "-}{+"
	if !strings.Contains(text, joint) {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		parts := strings.Split(line, joint)
		if len(parts) == 1 {
			continue
		}
		for n := range parts {
			if sent := strings.LastIndex(parts[n], "{-"); sent >= 0 && n < len(parts)-1 {
				parts[n] = parts[n][:sent]
			}
			parts[n] = strings.Replace(parts[n], "+}", "", 1)
		}
		found := strings.Join(parts, "")
		matches := m.find(found, []cut{{at: 0, resumes: true, sure: true}, {at: len(found), sure: true}})
		if slices.ContainsFunc(matches, func(match secret.Match) bool { return !strings.Contains(line, found[match.Start:match.End]) }) {
			lines[i] = withPlaceholders(found, matches)
		}
	}
	return strings.Join(lines, "\n")
}
