package retext

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/sdk"
)

// A pattern is old text. It matches exactly, but for the white space around its
// line breaks, which reading does not show faithfully.
type pattern struct {
	tokens []token
	// lead is the first line, which is searched for. opensWithBreak tells whether
	// a break comes before it.
	lead           string
	opensWithBreak bool
}

func newPattern(old string) pattern {
	p := pattern{tokens: tokenize(old)}
	line := p.tokens
	if p.opensWithBreak = line[0].isBreak(); p.opensWithBreak {
		line = line[1:]
	}
	if end := slices.IndexFunc(line, token.isBreak); end >= 0 {
		line = line[:end]
	}
	p.lead = join(line)
	return p
}

// find gives, for each match, where its tokens start and where the last ends.
func (p pattern) find(text string) [][]int {
	var matches [][]int
	for from, taken := 0, 0; ; {
		skip := strings.Index(text[from:], p.lead)
		if skip < 0 {
			return matches
		}
		from += skip
		start := from
		if p.opensWithBreak {
			start = len(strings.TrimRight(text[:from], " \t")) - 1
		}
		from++
		if start < taken {
			continue
		}
		if bounds := p.matchAt(text, start); bounds != nil {
			matches = append(matches, bounds)
			from, taken = bounds[len(bounds)-1], bounds[len(bounds)-1]
		}
	}
}

func (p pattern) matchAt(text string, at int) []int {
	bounds := []int{at}
	for i, t := range p.tokens {
		switch {
		case t.isBreak():
			gap := text[at : len(text)-len(strings.TrimLeft(text[at:], blank))]
			if end := strings.IndexByte(gap, '\n'); end >= 0 && i == len(p.tokens)-1 {
				gap = gap[:end+1] // The empty paragraphs after a match are not part of it.
			} else if end < 0 && (t.text != "\n" || i == 0 || !wrappedAt(text, at)) {
				return nil
			}
			at += len(gap)
		case strings.HasPrefix(text[at:], t.text):
			at += len(t.text)
		default:
			return nil
		}
		bounds = append(bounds, at)
	}
	return bounds
}

// wrappedAt reports whether reading could have wrapped a long line there. It
// allows for links, which make a line longer than its text.
func wrappedAt(text string, at int) bool {
	return at >= sdk.MaxLine/2 && !strings.Contains(text[at-sdk.MaxLine/2:at], "\n")
}
