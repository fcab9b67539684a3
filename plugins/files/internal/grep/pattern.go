// Package grep searches many files for the lines that match a pattern.
//
// Speed comes from running a regular expression as little as possible: the
// literals, or the runs of characters, that a match must contain are sought first.
package grep

import (
	"bytes"
	"errors"
	"regexp/syntax"
	"slices"
	"sync"

	re2 "github.com/wasilibs/go-re2"
)

// ErrMultiline reports a pattern that needs a line break in order to match.
var ErrMultiline = errors.New("it holds a line break, and the search goes line by line")

// A Pattern matches within one line. It is safe for concurrent use.
type Pattern struct {
	clues []clue      // every match holds one of these; none if that is not known
	regex *re2.Regexp // nil if holding a clue is enough

	// prose, if it does not give nil, is the pattern to use in a document.
	prose func() *Pattern
	// phrase, if set, must begin in a line that the rest of the pattern finds, and may
	// end up to reach bytes after it.
	phrase *re2.Regexp
	reach  int
}

// A clue is quicker to find than a match: a [needle] or a [sieve].
type clue interface {
	index(text []byte, from int) int
}

// Compile prepares a literal query or, with isRegex, one in RE2's syntax.
func Compile(query string, isRegex, ignoreCase bool) (*Pattern, error) {
	flags := syntax.Perl &^ syntax.OneLine
	if !isRegex {
		flags |= syntax.Literal
	}
	if ignoreCase {
		flags |= syntax.FoldCase
	}
	tree, err := syntax.Parse(query, flags)
	if err != nil {
		return nil, err
	}
	if err := confine(tree); err != nil {
		return nil, err
	}
	p := Pattern{prose: func() *Pattern { return nil }}
	if !isRegex {
		p.prose = sync.OnceValue(func() *Pattern { return compileProse(query, ignoreCase) })
	}
	set := required(tree)
	if set.exact && set.shortest() > 0 || set.shortest() >= minNeedle {
		for _, literal := range set.literals {
			p.clues = append(p.clues, newNeedle(literal))
		}
		if set.exact {
			return &p, nil
		}
	} else if s := sieveFor(tree); s != nil {
		p.clues = []clue{s}
	}
	p.regex, err = re2.Compile(tree.String())
	return &p, err
}

// confine rewrites re so that, run over many lines at once, it matches just as
// it would on each alone.
func confine(re *syntax.Regexp) error {
	switch re.Op {
	case syntax.OpLiteral:
		if slices.Contains(re.Rune, '\n') {
			return ErrMultiline
		}
	case syntax.OpAnyChar:
		re.Op = syntax.OpAnyCharNotNL
	case syntax.OpBeginText:
		re.Op = syntax.OpBeginLine
	case syntax.OpEndText:
		re.Op = syntax.OpEndLine
	case syntax.OpCharClass:
		var ranges []rune
		for r := range slices.Chunk(re.Rune, 2) {
			if r[0] < '\n' {
				ranges = append(ranges, r[0], min(r[1], '\n'-1))
			}
			if r[1] > '\n' {
				ranges = append(ranges, max(r[0], '\n'+1), r[1])
			}
		}
		re.Rune = ranges
	}
	for _, sub := range re.Sub {
		if err := confine(sub); err != nil {
			return err
		}
	}
	return nil
}

// A cursor finds the matching lines of one block of text in turn.
type cursor struct {
	*Pattern
	block []byte
	hits  [maxNeedles]int // each clue's next occurrence, kept so that none is sought twice
}

func (p *Pattern) in(block []byte) cursor {
	c := cursor{Pattern: p, block: block}
	for i, n := range p.clues {
		c.hits[i] = n.index(block, 0)
	}
	return c
}

// next returns the bounds of the first matching line at or after the line that
// starts at from, and the offset of the match.
func (c *cursor) next(from int) (start, at, end int, ok bool) {
	for from < len(c.block) {
		if at = c.candidate(from); at < 0 {
			break
		}
		start, end = from+bytes.LastIndexByte(c.block[from:at], '\n')+1, lineEnd(c.block, at)
		ok = len(c.clues) == 0 || c.regex == nil || c.regex.Match(c.block[start:end])
		if ok && c.phrase != nil {
			at, ok = c.phraseIn(start, end)
		}
		if ok {
			return start, at, end, true
		}
		from = end + 1
	}
	return 0, 0, 0, false
}

func (c *cursor) candidate(from int) int {
	if len(c.clues) == 0 {
		if span := c.regex.FindIndex(bytes.TrimSuffix(c.block[from:], []byte("\n"))); span != nil {
			return from + span[0]
		}
		return -1
	}
	first := -1
	for i, n := range c.clues {
		if c.hits[i] >= 0 && c.hits[i] < from {
			c.hits[i] = n.index(c.block, from)
		}
		if c.hits[i] >= 0 && (first < 0 || c.hits[i] < first) {
			first = c.hits[i]
		}
	}
	return first
}

func lineEnd(block []byte, at int) int {
	if i := bytes.IndexByte(block[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(block)
}
