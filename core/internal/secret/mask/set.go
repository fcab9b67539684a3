package mask

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/secret"
)

const (
	// shortest is the length of the shortest value that is masked, and that of an index's keys.
	shortest = 8
	longest  = 16 << 10
	// mostValues bounds a set.
	mostValues = 4096
)

// A set holds values, oldest first.
type set struct {
	values  []secret.Value
	has     map[string]bool
	indexed *index
}

// add takes the values that can be told from ordinary text, also as JSON and URLs spell them.
// It reports whether old ones had to go.
func (s *set) add(values []secret.Value) (forgot bool) {
	if s.has == nil {
		s.has = map[string]bool{}
	}
	for _, v := range values {
		if len(v.Text) < shortest || len(v.Text) > longest || s.has[v.Text] || secret.Ordinary(v.Text) {
			continue
		}
		quoted, _ := json.Marshal(v.Text) // a string always encodes
		escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(v.Text)
		inCell := strings.ReplaceAll(v.Text, "|", `\|`)
		decoded, _ := url.PathUnescape(v.Text)
		for _, text := range []string{v.Text, string(quoted[1 : len(quoted)-1]), escaped, url.QueryEscape(v.Text), decoded, inCell} {
			if len(text) >= shortest && !s.has[text] {
				text = strings.Clone(text) // it may be a part of a large output
				s.values, s.has[text], s.indexed = append(s.values, secret.Value{Name: strings.Clone(v.Name), Text: text}), true, nil
			}
		}
	}
	if extra := len(s.values) - mostValues; extra > 0 {
		for _, v := range s.values[:extra] {
			delete(s.has, v.Text)
		}
		s.values = slices.Clone(s.values[extra:])
		return true
	}
	return false
}

// An index finds a set's values in one pass over a text. It never changes.
type index struct {
	values []secret.Value
	// byStart has the values by their first bytes, and sieve spares most look-ups in it.
	byStart map[uint64][]secret.Value
	sieve   [1 << 16]bool
}

func (s *set) index() *index {
	if s.indexed == nil {
		x := &index{values: s.values, byStart: map[uint64][]secret.Value{}}
		for _, v := range s.values {
			var start uint64
			for _, c := range []byte(v.Text[:shortest]) {
				start = start<<8 | uint64(c)
			}
			x.byStart[start], x.sieve[uint16(start)] = append(x.byStart[start], v), true
		}
		s.indexed = x
	}
	return s.indexed
}

// find passes over line breaks, since a terminal may have wrapped a value.
func (x *index) find(text string) []secret.Match {
	if len(x.values) == 0 {
		return nil
	}
	var matches []secret.Match
	var last uint64
	for i := range len(text) {
		if isBreak(text[i]) {
			continue
		}
		if last = last<<8 | uint64(text[i]); !x.sieve[uint16(last)] {
			continue
		}
		for _, v := range x.byStart[last] {
			start := i
			for n := 1; n < shortest && start > 0; {
				if start--; !isBreak(text[start]) {
					n++
				}
			}
			matches = append(matches, linesOf(text, start, v)...)
		}
	}
	return matches
}

// linesOf gives a match for each line that v takes from start on, or none if v is not there.
func linesOf(text string, start int, v secret.Value) []secret.Match {
	var lines []secret.Match
	for want := v.Text; start < len(text); {
		n := 0
		for n < len(want) && start+n < len(text) && text[start+n] == want[n] {
			n++
		}
		if n > 0 {
			lines = append(lines, secret.Match{Start: start, End: start + n, Name: v.Name})
		}
		if want, start = want[n:], start+n; want == "" {
			return lines
		}
		if start < len(text) && !isBreak(text[start]) {
			break
		}
		start++
	}
	return nil
}

func isBreak(c byte) bool { return c == '\n' || c == '\r' }
