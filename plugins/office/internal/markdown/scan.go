package markdown

import (
	"regexp"
	"strings"
)

// Stretch is text in one style, which a line holds from Start up to End.
type Stretch struct {
	Text       string
	Style      Style
	Start, End int
}

var notation = regexp.MustCompile(`\\[-+*_=#>|~\[\]<.)` + "`" + `]` +
	`|\[((?:\\.|[^\\\[\]]|\[[^\[\]]*\])*)\]\(((?:[^\s()]|\([^\s()]*\))+)\)` +
	`|~~((?:\\.|[^~])+)~~` +
	`|[_^](?:\{([^{}]+)\}|([-−–]?[0-9]+|[\pL+−-]))`)

// Scan takes apart a line that is marked and escaped as by [Line] and [Draft].
// Since ^ and _ are never escaped, they are marks only if they are among the signs.
func Scan(line, signs string) []Stretch {
	s := scanner{line: line, signs: signs}
	s.scan(0, len(line), Style{})
	return s.found
}

type scanner struct {
	line, signs string
	found       []Stretch
}

func (s *scanner) scan(start, end int, style Style) {
	for from := start; ; {
		m := notation.FindStringSubmatchIndex(s.line[from:end])
		if m == nil {
			s.add(start, start, end, style)
			return
		}
		group := func(n int) (int, int) { return from + m[2*n], from + m[2*n+1] }
		at, after := group(0)
		if !s.isMark(at, after) {
			from = at + 1
			continue
		}
		s.add(start, start, at, style)
		inner, content := style, 4
		switch s.line[at] {
		case '\\':
			s.add(at, at+1, after, style)
			start, from = after, after
			continue
		case '[':
			inner.Link, content = s.line[from+m[4]:from+m[5]], 1
		case '~':
			inner.Strike, content = true, 3
		default:
			if inner.Superscript, inner.Subscript = s.line[at] == '^', s.line[at] == '_'; m[8] < 0 {
				content = 5
			}
		}
		first, last := group(content)
		s.scan(first, last, inner)
		start, from = after, after
	}
}

func (s *scanner) isMark(at, after int) bool {
	switch sign := s.line[at]; sign {
	case '\\':
		// Most signs are escaped only where they would start a block.
		return strings.Contains(`|~[]<`, s.line[at+1:after]) || strings.Trim(s.line[:at], " \t0123456789") == ""
	case '^', '_':
		startsWord := oneSign.MatchString(s.line[at+1:after]) && wordGoes.MatchString(s.line[after:])
		return strings.IndexByte(s.signs, sign) >= 0 && !strings.HasSuffix(s.line[:at], "[") && !startsWord
	}
	return true
}

func (s *scanner) add(start, text, end int, style Style) {
	if text < end {
		s.found = append(s.found, Stretch{s.line[text:end], style, start, end})
	}
}
