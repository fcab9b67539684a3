package until

import (
	"strings"
)

const (
	// distinctive is the length from which typed text is not taken to appear in
	// a line by chance.
	distinctive = 8
	// maxMisses is how many typed lines may go unechoed before the rest are
	// assumed to, as a password does.
	maxMisses = 3
)

// markEcho finds the echo of text, which was typed with the cursor at from, and
// notes in echo where it ends in each line.
func markEcho(lines []string, echo []int, from place, text string) {
	at, misses := from, 0
	ahead := map[string]bool{}
	for typed := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if typed = squeeze(typed); typed == "" {
			continue
		}
		end, found := findEcho(lines, at, typed, at == from)
		if !found {
			if last := len(lines) - 1; endsWithStartOf(squeeze(lines[last]), typed) {
				echo[last] = len(lines[last]) // the echo is still arriving
			}
			if misses++; misses == maxMisses {
				break
			}
			continue
		}
		echo[end.line] = max(echo[end.line], end.column)
		ahead[typed] = squeeze(lines[end.line]) == typed
		at = place{line: end.line + 1}
	}

	// Text typed ahead of a prompt is echoed bare, and again once the prompt is there.
	for i := from.line; i < len(lines); i++ {
		for _, prompt := range []string{"$ ", "# ", "% ", "❯ ", ">>> "} {
			_, rest, ok := strings.Cut(lines[i], prompt)
			if rest = squeeze(rest); ok && (ahead[rest] || i == len(lines)-1 && startsOneOf(ahead, rest)) {
				echo[i] = len(lines[i])
			}
		}
	}
}

// findEcho looks for a typed line, without its blanks, at or after a place.
func findEcho(lines []string, from place, typed string, atCursor bool) (end place, found bool) {
	for i := from.line; i < len(lines); i++ {
		line, start := lines[i], 0
		if i == from.line {
			start = from.column
		}
		rest := squeeze(line[start:])
		n := strings.Index(rest, typed)
		switch {
		case n < 0:
			continue
		case len(typed) >= distinctive, n == 0 && i == from.line && atCursor:
		case strings.HasSuffix(rest, typed) && startsWord(line, start+advance(line[start:], len(rest)-len(typed))):
			n = len(rest) - len(typed)
		default:
			continue
		}
		return place{i, start + advance(line[start:], n+len(typed))}, true
	}
	return place{}, false
}

func startsWord(line string, at int) bool { return at == 0 || blank(line[at]) }

// endsWithStartOf reports whether line ends in more than a letter or two of the
// start of typed.
func endsWithStartOf(line, typed string) bool {
	for i := max(0, len(line)-len(typed)); i < len(line)-2; i++ {
		if strings.HasPrefix(typed, line[i:]) {
			return true
		}
	}
	return false
}

func startsOneOf(set map[string]bool, start string) bool {
	for s, in := range set {
		if in && start != "" && strings.HasPrefix(s, start) {
			return true
		}
	}
	return false
}

// squeeze drops blanks and control characters, which a line editor shows in its own way.
func squeeze(s string) string {
	kept := make([]byte, 0, len(s))
	for i := range len(s) {
		if !blank(s[i]) {
			kept = append(kept, s[i])
		}
	}
	return string(kept)
}

func blank(b byte) bool { return b <= ' ' }

// advance gives the index in s that follows its first n bytes that are not blank.
func advance(s string, n int) int {
	i := 0
	for ; n > 0; i++ {
		if !blank(s[i]) {
			n--
		}
	}
	return i
}
