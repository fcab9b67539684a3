package secret

import (
	"slices"
	"strings"
)

const (
	privateKey = "private-key"
	// dashes are on both sides of the line that starts a key, and of the one that ends it.
	dashes = "----"
)

// findPrivateKeys finds the body of each private key, line by line. It works from the first
// line down and from the last line up, so either may be missing, and it takes only the end of
// each line, which may start with a number, a file's name or the mark of a diff.
func findPrivateKeys(text string) []Match {
	var matches []Match
	for i := 0; ; {
		n := strings.Index(text[i:], "PRIVATE KEY")
		if n < 0 {
			return matches
		}
		label := skipBack(text, i+n, func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' })
		i = skip(text, i+n, func(c byte) bool { return isUpper(c) || c == ' ' })
		switch kind := strings.TrimSpace(text[label:i]); {
		case !strings.HasSuffix(text[:label], dashes) || !strings.HasPrefix(text[i:], dashes):
		case strings.HasPrefix(kind, "BEGIN"):
			matches = append(matches, bodyAfter(text, skip(text, i, func(c byte) bool { return c == '-' }))...)
		case strings.HasPrefix(kind, "END"):
			matches = append(matches, bodyBefore(text, skipBack(text, label, func(c byte) bool { return c == '-' }))...)
		}
	}
}

const (
	// fullLine is the least length of a line of a key's body, other than the last.
	fullLine = 32
	// longestBody bounds the search from either end of a key.
	longestBody = 32 << 10
	// mostGaps is how many lines in a row may be no part of the body: headers, or a note of a cut.
	mostGaps = 4
)

func bodyAfter(text string, start int) []Match {
	body, _, _ := strings.Cut(text[start:min(len(text), start+longestBody)], dashes)
	return bodyLines(text, lineEnds(text, start, start+len(body)), false)
}

func bodyBefore(text string, end int) []Match {
	start := max(0, end-longestBody)
	if n := strings.LastIndex(text[start:end], dashes); n >= 0 {
		start += n + len(dashes)
	}
	lines := lineEnds(text, start, end)
	slices.Reverse(lines)
	return bodyLines(text, lines, true)
}

// bodyLines picks those of the lines that belong to a body, going away from one of its ends.
func bodyLines(text string, lines []Match, upwards bool) []Match {
	var body []Match
	gaps := 0
	for i, line := range lines {
		isFull := func(m Match) bool { return m.End-m.Start >= fullLine && looksGenerated(text[m.Start:m.End]) }
		run := text[line.Start:line.End]
		// The last line is short. It follows a full one or, if it is all that is shown, has the looks.
		isLast := !upwards && i > 0 && isFull(lines[i-1]) || upwards && i <= 1 && (i+1 < len(lines) && isFull(lines[i+1]) || looksGenerated(run))
		if isFull(line) || isLast && len(run) >= 4 && (len(run)%4 == 0 || looksGenerated(run)) {
			body, gaps = append(body, line), 0
		} else if gaps++; gaps > mostGaps {
			break
		}
	}
	return body
}

// lineEnds gives the run of base64 that ends each line, less any quotes and commas after it.
// A line ends at a line break, at one that is escaped or in a table's cell, and at a space after a long run.
func lineEnds(text string, start, end int) []Match {
	var lines []Match
	last := Match{Name: privateKey}
	for i := start; i <= end; i++ {
		spelled := spelledBreak(text[i:end])
		switch {
		case i == end || text[i] == '\n' || spelled > 0 || text[i] == ' ' && last.End-last.Start >= fullLine:
			lines, last = append(lines, last), Match{Name: privateKey}
			i += max(spelled-1, 0)
		case text[i] == '\\' && isLetter(at(text, i+1)):
			i++
		case isBase64(text[i]):
			run := skip(text[:end], i, isBase64)
			if run-i > 1 || text[i] != '+' { // not the + that joins two strings
				last.Start, last.End = i, run
				if text[i] == '+' && (run-i)%2 == 1 { // the mark of a diff
					last.Start++
				}
			}
			i = run - 1
		}
	}
	return lines
}

// spelledBreak gives the length of the text's start if that stands for a line break, or else 0.
func spelledBreak(text string) int {
	for _, spelling := range []string{`\n`, "<br>"} {
		if strings.HasPrefix(text, spelling) {
			return len(spelling)
		}
	}
	return 0
}
