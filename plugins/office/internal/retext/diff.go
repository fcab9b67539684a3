package retext

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const blank = " \t\n" + NewParagraph

// tokenize cuts text into words, numbers, stretches of white space and other
// single characters. Scripts that are written without spaces go by character.
func tokenize(text string) []string {
	var tokens []string
	for text != "" {
		first, length := utf8.DecodeRuneInString(text)
		if kind := class(first); kind != 0 {
			length = strings.IndexFunc(text, func(r rune) bool { return class(r) != kind })
			if length < 0 {
				length = len(text)
			}
		}
		tokens, text = append(tokens, text[:length]), text[length:]
	}
	return tokens
}

func class(r rune) byte {
	switch {
	case strings.ContainsRune(blank, r):
		return ' '
	case unicode.IsDigit(r):
		return '0'
	case r < 0x2E80 && (unicode.IsLetter(r) || unicode.IsMark(r)):
		return 'a'
	}
	return 0
}

func isBreak(token string) bool { return strings.ContainsAny(token, "\n"+NewParagraph) }
func isSpace(token string) bool { return class(rune(token[0])) == ' ' && !isBreak(token) }

// A hunk puts new tokens in the place of the old ones from start up to end.
type hunk struct {
	start, end int
	tokens     []string
}

// diff finds the hunks that turn one list of tokens into another.
func diff(before, after []string) []hunk {
	whole := trim(before, hunk{0, len(before), after})
	var hunks []hunk
	from, to := whole.start, 0
	for _, a := range anchors(before[whole.start:whole.end], whole.tokens) {
		hunks = appendHunk(hunks, before, hunk{from, whole.start + a.before, whole.tokens[to:a.after]})
		from, to = whole.start+a.before+1, a.after+1
	}
	return appendHunk(hunks, before, hunk{from, whole.end, whole.tokens[to:]})
}

// trim leaves out of a hunk what it would not change at either end.
func trim(before []string, h hunk) hunk {
	for h.start < h.end && len(h.tokens) > 0 && before[h.start] == h.tokens[0] {
		h.start, h.tokens = h.start+1, h.tokens[1:]
	}
	for h.start < h.end && len(h.tokens) > 0 && before[h.end-1] == h.tokens[len(h.tokens)-1] {
		h.end, h.tokens = h.end-1, h.tokens[:len(h.tokens)-1]
	}
	return h
}

func appendHunk(hunks []hunk, before []string, h hunk) []hunk {
	h = trim(before, h)
	switch count := len(h.tokens); {
	case count == h.end-h.start && count <= 3: // "1st" to "2nd": each takes its counterpart's formatting.
		for i, token := range h.tokens {
			if token != before[h.start+i] {
				hunks = append(hunks, hunk{h.start + i, h.start + i + 1, []string{token}})
			}
		}
		return hunks
	case h.start == h.end && h.start > 0 && isBreak(before[h.start-1]) && isBreak(h.tokens[count-1]):
		// A paragraph put between two others is modelled on the one before.
		h = hunk{h.start - 1, h.start - 1, slices.Concat(h.tokens[count-1:], h.tokens[:count-1])}
	}
	return append(hunks, h)
}

type anchor struct{ before, after int }

// anchors pairs up the tokens that stay. When a long text is mostly rewritten,
// the words that recur do so by chance, and only its breaks are kept.
func anchors(before, after []string) []anchor {
	found := common(before, after, func(token string) bool { return !isSpace(token) })
	if len(before) > 16 && len(found)*6 < len(before) {
		return common(before, after, isBreak)
	}
	return found
}

// common is the longest common subsequence of the tokens that count, or nothing
// if finding it would take long.
func common(before, after []string, counts func(string) bool) []anchor {
	a, b := indexes(before, counts), indexes(after, counts)
	if len(a)*len(b) > 4<<20 {
		return nil
	}
	width := len(b) + 1
	lengths := make([]uint16, (len(a)+1)*width)
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			if before[a[i]] == after[b[j]] {
				lengths[i*width+j] = lengths[(i+1)*width+j+1] + 1
			} else {
				lengths[i*width+j] = max(lengths[(i+1)*width+j], lengths[i*width+j+1])
			}
		}
	}
	var found []anchor
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case before[a[i]] == after[b[j]]:
			found = append(found, anchor{a[i], b[j]})
			i, j = i+1, j+1
		case lengths[(i+1)*width+j] >= lengths[i*width+j+1]:
			i++
		default:
			j++
		}
	}
	return found
}

func indexes(tokens []string, counts func(string) bool) []int {
	var found []int
	for i, token := range tokens {
		if counts(token) {
			found = append(found, i)
		}
	}
	return found
}
