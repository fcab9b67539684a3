package display

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// First returns the first n characters of s.
func First(s string, n int) string {
	for i := range s {
		if n--; n < 0 {
			return s[:i]
		}
	}
	return s
}

// Last returns the last n characters of s.
func Last(s string, n int) string {
	at := len(s)
	for ; n > 0 && at > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(s[:at])
		at -= size
	}
	return s[at:]
}

// Ends takes the first third of n characters from head and the rest from the
// end of tail. Each stops at a line's edge where that gives up little.
func Ends(head, tail string, n int) (first, last string) {
	first, last = First(head, n/3), Last(tail, n-n/3)
	if i := strings.LastIndexByte(first, '\n'); i >= 0 && i >= len(first)*9/10 {
		first = first[:i+1]
	}
	if i := strings.IndexByte(last, '\n'); i >= 0 && i < len(last)/10 {
		last = last[i+1:]
	}
	return first, last
}

// OneLine makes s safe in a header, where a line break could pass for Paddock's
// own words.
func OneLine(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}
