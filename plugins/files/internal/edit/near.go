package edit

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
)

const (
	maxNotes = 5
	maxRows  = 15
)

// Near is the text of a file that comes closest to what was sent.
type Near struct {
	Line   int      // where it starts
	Marked string   // the text, with each difference as {-sent-}{+file+}
	Notes  []string // the differences that are hard to see, in words
	// Rows are its whole lines, if it differs in more ways than Notes tell. They
	// save reading the file before the next try.
	Rows []string
}

func (n Near) String() string {
	lines := []string{
		fmt.Sprintf("The closest text is at line %d (what was sent in {-, what the file has in {+):", n.Line),
		strings.TrimSuffix(n.Marked, "\n"),
	}
	if lines = append(lines, n.Notes...); n.Rows != nil {
		lines = append(lines, "The file reads:")
	}
	for i, row := range n.Rows {
		lines = append(lines, fmt.Sprintf("%d\t%s", n.Line+i, row))
	}
	return strings.Join(lines, "\n")
}

// describe puts into words an alignment that starts at an offset of content.
func describe(content string, start int, spans []span) Near {
	spans = merge(spans)
	near := Near{Line: 1 + strings.Count(content[:start], "\n"), Marked: mark(spans)}
	var said []string
	line, explained := near.Line, true
	for _, s := range spans {
		if !s.same() {
			note := s.explain()
			if explained = explained && note != ""; note != "" && len(said) < maxNotes && !slices.Contains(said, note) {
				said = append(said, note)
				near.Notes = append(near.Notes, fmt.Sprintf("Line %d %s.", line, note))
			}
		}
		line += strings.Count(s.file, "\n")
	}
	if !explained {
		for row := range strings.Lines(content[strings.LastIndexByte(content[:start], '\n')+1:]) {
			if len(near.Rows) == min(line-near.Line+1, maxRows) {
				break
			}
			near.Rows = append(near.Rows, text.Cut([]byte(strings.TrimSuffix(row, "\n"))))
		}
	}
	return near
}

// mark shows changed words that stand side by side as one difference.
func mark(spans []span) string {
	visible := strings.NewReplacer("\n", "⏎", "\r", "␍")
	var out strings.Builder
	for ; len(spans) > 0; spans = spans[1:] {
		s := spans[0]
		if s.same() {
			out.WriteString(s.file)
			continue
		}
		for len(spans) > 2 && spans[1] == (span{" ", " "}) && !spans[2].same() {
			s, spans = s.join(spans[1]).join(spans[2]), spans[2:]
		}
		fmt.Fprintf(&out, "{-%s-}{+%s+}", visible.Replace(s.sent), visible.Replace(s.file))
	}
	return out.String()
}

// merge joins neighbouring differences. One with an empty side takes in the
// token beside it, so that the reader sees where it is.
func merge(spans []span) []span {
	var out []span
	for _, s := range spans {
		if last := len(out) - 1; last >= 0 && !s.same() && !out[last].same() {
			out[last] = out[last].join(s)
		} else {
			out = append(out, s)
		}
	}
	for i := 0; i < len(out); i++ {
		if out[i].sent != "" && out[i].file != "" {
			continue
		}
		if i > 0 && (out[i-1].file != "\n" || i == len(out)-1) {
			i--
		}
		if i+1 < len(out) {
			out = slices.Replace(out, i, i+2, out[i].join(out[i+1]))
		}
	}
	return out
}

func (s span) join(next span) span { return span{s.sent + next.sent, s.file + next.file} }

// explain puts a difference into words if it is one that the eye misses.
func (s span) explain() string {
	if norm.NFC.String(s.sent) == norm.NFC.String(s.file) {
		return "has the same letters in another Unicode form (accents composed or apart)"
	}
	if strings.Map(fold, s.sent) != strings.Map(fold, s.file) {
		return ""
	}
	if strings.EqualFold(s.sent, s.file) {
		return "differs in letter case"
	}
	file, sent := spell(s.file), spell(s.sent)
	switch {
	case file == sent:
		return ""
	case sent == "":
		return "has " + file + " that you did not send"
	case file == "":
		return "lacks " + sent + " that you sent"
	}
	return "has " + file + " where you sent " + sent
}

// spell names the blanks and look-alikes in s: "a tab and 2 spaces".
func spell(s string) string {
	var parts []string
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		rest := strings.TrimLeft(s[size:], string(r))
		count := (len(s) - len(rest)) / size
		s = rest
		name, code := charName(r), ""
		if r >= utf8.RuneSelf {
			code = fmt.Sprintf(" (%U)", r)
		}
		switch {
		case name == "":
		case count == 1:
			parts = append(parts, "a "+name+code)
		default:
			parts = append(parts, fmt.Sprintf("%d %ss%s", count, name, code))
		}
	}
	return strings.Join(parts, " and ")
}

func charName(r rune) string {
	switch folded := fold(r); {
	case r == ' ':
		return "space"
	case r == '\t':
		return "tab"
	case r == '\n':
		return "line break"
	case r == '\r':
		return "carriage return"
	case r == '\u00a0':
		return "no-break space"
	case r == '\'' || r == '"':
		return "straight quote " + string(r)
	case r == '-':
		return "hyphen"
	case folded == '\'' || folded == '"':
		return "curly quote " + string(r)
	case folded == '-':
		return "dash " + string(r)
	case unicode.IsSpace(r):
		return "special space"
	case folded < 0:
		return "hidden character"
	}
	return ""
}
