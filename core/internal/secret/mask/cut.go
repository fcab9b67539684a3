package mask

import (
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/secret"
)

// A cut is a place where a tool may have shortened a text before the core saw it.
type cut struct {
	at int
	// resumes says that the text goes on from here. Otherwise it breaks off here.
	resumes bool
	// sure is false where whole text may look the same.
	sure bool
}

// cutMarks are what the built-in tools put at a cut.
var cutMarks = []struct {
	text                  string
	breaks, resumes, sure bool
}{
	{"\n[…]\n", true, true, true},    // run
	{"… [cut", true, false, true},    // read_file, grep and diffs
	{" chars]\n", false, true, true}, // the compatibility tools
	{"…", true, true, false},
}

func cutsIn(text string) []cut {
	const mostOfAKind = 1000
	// A page of a job's output has no marks. It starts below the header.
	cuts := []cut{{at: len(text)}}
	if header := strings.Index(text, "\n\n"); header >= 0 {
		cuts = append(cuts, cut{at: header + 2, resumes: true})
	}
	for _, mark := range cutMarks {
		for i, n := 0, 0; n < mostOfAKind; n++ {
			next := strings.Index(text[i:], mark.text)
			if next < 0 {
				break
			}
			if mark.breaks {
				cuts = append(cuts, cut{at: i + next, sure: mark.sure})
			}
			if i += next + len(mark.text); mark.resumes {
				cuts = append(cuts, cut{at: i, resumes: true, sure: mark.sure})
			}
		}
	}
	return cuts
}

// anchor is how many bytes at one end of a value a piece is known by. The rest of the piece is
// not compared: otherwise a command could print guesses beside a mark, see which are masked,
// and so spell out a hidden variable.
const anchor = 4

// pieces finds the start of each value before a cut, or its end after one.
func (c cut) pieces(text string, values []secret.Value) []secret.Match {
	var matches []secret.Match
	for _, v := range values {
		if start, end := c.piece(text, v.Text); end-start >= anchor && (c.sure || !secret.Ordinary(text[start:end])) {
			matches = append(matches, secret.Match{Start: start, End: end, Name: v.Name})
		}
	}
	return matches
}

// piece gives the longest text beside the cut that could be a part of value: it has the anchor,
// and no space or punctuation that value lacks.
func (c cut) piece(text, value string) (start, end int) {
	fits := func(b byte) bool {
		return '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z' || strings.IndexByte(value, b) >= 0
	}
	start, end = c.at, c.at
	if c.resumes {
		for end < len(text) && end-start < len(value)-1 && fits(text[end]) {
			end++
		}
		return start, start + strings.LastIndex(text[start:end], value[len(value)-anchor:]) + anchor
	}
	for start > 0 && end-start < len(value)-1 && fits(text[start-1]) {
		start--
	}
	if n := strings.Index(text[start:end], value[:anchor]); n >= 0 {
		return start + n, end
	}
	return end, end
}
