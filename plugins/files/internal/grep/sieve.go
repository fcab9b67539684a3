package grep

import (
	"math"
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// maxOdds is the estimated chance of a sieve stopping at any one place, above
// which the regular expression alone is faster.
const maxOdds = 2e-3

// A sieve finds a run of bytes from a set. It serves patterns with no literal,
// such as \d{3}-\d{4}: one byte outside the set rules out a whole run's length.
type sieve struct {
	allowed [256]bool
	length  int
}

// sieveFor returns the most telling run that every match of re contains, or nil.
func sieveFor(re *syntax.Regexp) *sieve {
	for re.Op == syntax.OpCapture {
		re = re.Sub[0]
	}
	parts := []*syntax.Regexp{re}
	if re.Op == syntax.OpConcat {
		parts = re.Sub[:min(len(re.Sub), 32)]
	}
	var best *sieve
	least := maxOdds
	for i := range parts {
		var run sieve
		for _, part := range parts[i:] {
			run.length += run.admit(part)
			if odds := run.odds(); odds < least {
				best, least = new(run), odds
			}
		}
	}
	return best
}

// admit allows the bytes that re can match, and returns the fewest that it does.
func (s *sieve) admit(re *syntax.Regexp) int {
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			s.admitRange(r, r)
			for other := unicode.SimpleFold(r); re.Flags&syntax.FoldCase != 0 && other != r; other = unicode.SimpleFold(other) {
				s.admitRange(other, other)
			}
		}
		return len(re.Rune)
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune); i += 2 {
			s.admitRange(re.Rune[i], re.Rune[i+1])
		}
		return 1
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		s.admitRange(0, unicode.MaxRune)
		return 1
	}
	sum, fewest := 0, math.MaxInt
	for _, sub := range re.Sub {
		n := s.admit(sub)
		sum, fewest = sum+n, min(fewest, n)
	}
	switch re.Op {
	case syntax.OpAlternate:
		return fewest
	case syntax.OpRepeat:
		return sum * re.Min
	case syntax.OpStar, syntax.OpQuest:
		return 0
	}
	return sum
}

func (s *sieve) admitRange(low, high rune) {
	if high >= utf8.RuneSelf {
		low, high = min(low, utf8.RuneSelf), math.MaxUint8
	}
	for b := low; b <= high; b++ {
		s.allowed[b] = b != '\n'
	}
}

// odds guesses how often ordinary text has such a run. Bytes of a kind come
// together, so it counts each one after the first as far likelier.
func (s *sieve) odds() float64 {
	share := 0.0
	for b, allowed := range s.allowed[:utf8.RuneSelf] {
		switch {
		case !allowed:
		case b == ' ' || b == '\t':
			share += 0.08
		case 'a' <= b && b <= 'z':
			share += 0.02
		case '0' <= b && b <= '9':
			share += 0.008
		case b > ' ':
			share += 0.004
		}
	}
	if s.length < minNeedle {
		return 1
	}
	return math.Pow(min(share+0.01, 1), float64(s.length+1)/2)
}

// index returns the offset of the first run at or after from, or -1.
func (s *sieve) index(text []byte, from int) int {
	checked := from // text[from:checked] is known to be allowed
	for end := from + s.length; end <= len(text); end = from + s.length {
		i := end - 1
		for i >= checked && s.allowed[text[i]] {
			i--
		}
		if i < checked {
			return from
		}
		from, checked = i+1, end
	}
	return -1
}
