package edit

import (
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxCompared bounds the text that is aligned token by token, which takes
// quadratic time. All else here is linear in the size of the file.
const maxCompared = 1200

// Closest finds the part of content that is most like sent. It reports false if
// no part is like it.
func Closest(content, sent string) (Near, bool) {
	sent = focus(content, sent)
	start, end, ok := locate(content, sent)
	if !ok {
		return Near{}, false
	}
	// The margins make room for what folding dropped and for lines left out.
	margin := len(sent)/2 + 80
	start = runeStart(content, max(start-margin, end-4*maxCompared, 0))
	end = runeStart(content, min(end+margin, len(content)))
	skipped, spans := align(tokens(sent), tokens(content[start:end]))
	return describe(content, start+skipped, spans), true
}

// focus cuts a long text down to the part where it first departs from content.
func focus(content, sent string) string {
	if len(sent) <= maxCompared {
		return sent
	}
	agreed := sort.Search(len(sent), func(n int) bool { return !strings.Contains(content, sent[:n+1]) })
	start := max(agreed-maxCompared/2, 0)
	end := min(start+maxCompared, len(sent))
	if i := strings.IndexByte(sent[start:agreed], '\n'); i >= 0 && start > 0 {
		start += i + 1
	}
	if i := strings.LastIndexByte(sent[agreed:end], '\n'); i > 0 && end < len(sent) {
		end = agreed + i
	}
	return sent[runeStart(sent, start):runeStart(sent, end)]
}

func runeStart(s string, i int) int {
	for i > 0 && i < len(s) && !utf8.RuneStart(s[i]) {
		i--
	}
	return i
}

// locate returns the span of content that is most like sent once both are folded.
func locate(content, sent string) (start, end int, ok bool) {
	haystack, needle := strings.Map(fold, content), strings.Map(fold, sent)
	if needle == "" {
		return 0, 0, false
	}
	at := strings.Index(haystack, needle)
	if at < 0 {
		if at, ok = bestWindow(haystack, needle); !ok {
			return 0, 0, false
		}
	}
	folded := 0
	for i, r := range content {
		if folded <= at {
			start = i
		}
		if folded >= at+len(needle) {
			return start, i, true
		}
		if r = fold(r); r >= 0 {
			folded += utf8.RuneLen(r)
		}
	}
	return start, len(content), true
}

// fold drops what cannot be seen, and merges characters that look alike.
func fold(r rune) rune {
	switch r {
	case '‘', '’', '‚', '′':
		return '\''
	case '“', '”', '„', '″':
		return '"'
	case '‐', '‑', '–', '—', '−':
		return '-'
	}
	if r <= ' ' || r >= utf8.RuneSelf && unicode.In(r, unicode.Z, unicode.Cf) {
		return -1
	}
	return unicode.ToLower(r)
}

// bestWindow slides a window as long as needle over haystack, and returns the
// start of the one that shares the most n-grams with it.
func bestWindow(haystack, needle string) (start int, ok bool) {
	n := 3
	if len(needle) < 12 {
		n = min(2, len(needle))
	}
	gram := func(s string, i int) uint16 {
		var h uint32
		for _, b := range []byte(s[i : i+n]) {
			h = h<<8 | uint32(b)
		}
		return uint16(h * 2654435761 >> 16)
	}
	width := len(needle) - n + 1
	wanted := make([]int16, 1<<16) // in needle, less those in the window
	for i := range width {
		wanted[gram(needle, i)]++
	}
	shared, best := 0, 0
	for i := 0; i+n <= len(haystack); i++ {
		if i >= width {
			g := gram(haystack, i-width)
			if wanted[g]++; wanted[g] > 0 {
				shared--
			}
		}
		g := gram(haystack, i)
		if wanted[g]--; wanted[g] >= 0 {
			shared++
		}
		if shared > best {
			best, start = shared, max(i-width+1, 0)
		}
	}
	return start, best*5 >= width
}

// tokens splits s into words, runs of blanks and single other characters. A
// hidden character does not end a word.
func tokens(s string) []string {
	var list []string
	start, previous := 0, 0
	for i, r := range s {
		class := 0
		switch {
		case r == ' ' || r == '\t':
			class = 1
		case r == '_' || unicode.In(r, unicode.L, unicode.N, unicode.M, unicode.Cf) && !unicode.Is(unicode.Han, r):
			class = 2
		}
		if i > 0 && (class == 0 || class != previous) {
			list, start = append(list, s[start:i]), i
		}
		previous = class
	}
	return append(list, s[start:])
}

// A span pairs a piece of the text sent with what the file has in its place.
type span struct{ sent, file string }

func (s span) same() bool { return s.sent == s.file }

// align matches all of sent against any part of file at the least cost. It
// returns the number of bytes of file before that part, and the token pairs.
func align(sent, file []string) (skipped int, spans []span) {
	width := len(file) + 1
	cost := make([]int32, (len(sent)+1)*width)
	for i, token := range sent {
		above, row := cost[i*width:], cost[(i+1)*width:]
		row[0] = above[0] + gap(token)
		for j, other := range file {
			row[j+1] = min(above[j]+swap(token, other), above[j+1]+gap(token), row[j]+gap(other))
		}
	}
	i, j := len(sent), 0
	for k := range width {
		// On a tie, take in one more token: a changed last word, not a missing one.
		if c, best := cost[i*width+k], cost[i*width+j]; c < best || c == best && k == j+1 {
			j = k
		}
	}
	for i > 0 {
		switch here := cost[i*width+j]; {
		case j > 0 && here == cost[(i-1)*width+j-1]+swap(sent[i-1], file[j-1]):
			i, j = i-1, j-1
			spans = append(spans, span{sent[i], file[j]})
		case j > 0 && here == cost[i*width+j-1]+gap(file[j-1]):
			j--
			spans = append(spans, span{file: file[j]})
		default:
			i--
			spans = append(spans, span{sent: sent[i]})
		}
	}
	slices.Reverse(spans)
	return len(strings.Join(file[:j], "")), spans
}

// gap is the cost of a token that only one side has. Blanks are the easiest to
// get wrong, so they cost the least.
func gap(token string) int32 {
	if token[0] <= ' ' {
		return 3
	}
	return 6
}

// swap is the cost of one token in place of another: the less, the more of its
// start and end they share.
func swap(a, b string) int32 {
	switch {
	case a == b:
		return 0
	case (a == "\n") != (b == "\n"):
		return gap(a) + gap(b) + 1
	case a[0] <= ' ' && b[0] <= ' ':
		return 1
	}
	shorter, start, end := min(len(a), len(b)), 0, 0
	for start < shorter && a[start]|0x20 == b[start]|0x20 {
		start++
	}
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return max(gap(a), gap(b)) - int32(5*(start+end)/max(len(a), len(b)))
}
