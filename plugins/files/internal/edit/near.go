package edit

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const maxNotes = 5

// Near is the text of a file that comes closest to what was sent.
type Near struct {
	Line   int      // where it starts
	Marked string   // the text, with each difference as {-sent-}{+file+}
	Notes  []string // the differences that are hard to see, in words
}

func (n Near) String() string {
	head := fmt.Sprintf("The closest text is at line %d (what was sent in {-, what the file has in {+):", n.Line)
	return strings.Join(append([]string{head, strings.TrimSuffix(n.Marked, "\n")}, n.Notes...), "\n")
}

func describe(line int, spans []span) Near {
	near := Near{Line: line}
	visible := strings.NewReplacer("\n", "⏎", "\r", "␍")
	var marked strings.Builder
	var said []string
	for _, s := range merge(spans) {
		if s.same() {
			marked.WriteString(s.file)
		} else {
			fmt.Fprintf(&marked, "{-%s-}{+%s+}", visible.Replace(s.sent), visible.Replace(s.file))
			if note := s.explain(); note != "" && len(said) < maxNotes && !slices.Contains(said, note) {
				said = append(said, note)
				near.Notes = append(near.Notes, fmt.Sprintf("Line %d %s.", line, note))
			}
		}
		line += strings.Count(s.file, "\n")
	}
	near.Marked = marked.String()
	return near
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
