package grep

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	// Each needle is a pass over the text, and a short one stops at most lines.
	// Beyond these bounds the regular expression alone is faster.
	maxNeedles = 8
	minNeedle  = 3
)

// A literal is a string in which some ASCII letters may be of either case.
type literal struct {
	text string // those letters in lower case
	mask string // 0x20 for each of them, else 0
}

// A literalSet holds strings of which every match contains one.
type literalSet struct {
	literals []literal
	exact    bool // every match is one of them, and each of them is a match
}

// shortest returns 0 for a set that says nothing.
func (s literalSet) shortest() int {
	if len(s.literals) == 0 {
		return 0
	}
	return len(slices.MinFunc(s.literals, func(a, b literal) int { return len(a.text) - len(b.text) }).text)
}

// better picks the set that is likely to be quicker to search for.
func better(a, b literalSet) literalSet {
	score := func(s literalSet) int { return min(s.shortest(), 6)*(maxNeedles+1) - len(s.literals) }
	if a.shortest() == 0 || b.shortest() > 0 && score(b) > score(a) {
		return b
	}
	return a
}

func required(re *syntax.Regexp) literalSet {
	switch re.Op {
	case syntax.OpEmptyMatch:
		return literalSet{literals: []literal{{}}, exact: true}
	case syntax.OpLiteral:
		parts := make([]literalSet, len(re.Rune))
		for i, r := range re.Rune {
			parts[i] = ofRune(r, re.Flags&syntax.FoldCase != 0)
		}
		return concat(parts)
	case syntax.OpCapture:
		return required(re.Sub[0])
	case syntax.OpPlus, syntax.OpRepeat:
		if re.Op == syntax.OpPlus || re.Min > 0 {
			return literalSet{literals: required(re.Sub[0]).literals}
		}
	case syntax.OpConcat, syntax.OpAlternate:
		parts := make([]literalSet, len(re.Sub))
		for i, sub := range re.Sub {
			parts[i] = required(sub)
		}
		if re.Op == syntax.OpConcat {
			return concat(parts)
		}
		return union(parts)
	}
	return literalSet{}
}

// ofRune takes k and s for plain ASCII letters, though Unicode also folds the
// Kelvin sign and the long s to them: most words would have no needle otherwise.
func ofRune(r rune, foldCase bool) literalSet {
	l := literal{text: string(r)}
	switch {
	case !foldCase || unicode.SimpleFold(r) == r:
		l.mask = "\x00\x00\x00\x00"[:len(l.text)]
	case r < utf8.RuneSelf:
		l = literal{text: string(unicode.ToLower(r)), mask: "\x20"}
	default:
		return literalSet{}
	}
	return literalSet{literals: []literal{l}, exact: true}
}

// concat multiplies out each run of exact parts, and keeps the best.
func concat(parts []literalSet) literalSet {
	var best literalSet
	run, whole := literalSet{literals: []literal{{}}, exact: true}, true
	for _, part := range parts {
		if part.exact && len(run.literals)*len(part.literals) <= maxNeedles && run.shortest() < 256 {
			var product []literal
			for _, a := range run.literals {
				for _, b := range part.literals {
					product = append(product, literal{a.text + b.text, a.mask + b.mask})
				}
			}
			run.literals = product
			continue
		}
		best, whole = better(better(best, run), part), false
		if run.literals = []literal{{}}; part.exact {
			run = part
		}
	}
	if whole {
		return run
	}
	return literalSet{literals: better(best, run).literals}
}

func union(parts []literalSet) literalSet {
	all := literalSet{exact: true}
	for _, part := range parts {
		all.literals, all.exact = append(all.literals, part.literals...), all.exact && part.exact
		if len(part.literals) == 0 || len(all.literals) > maxNeedles {
			return literalSet{}
		}
	}
	return all
}
