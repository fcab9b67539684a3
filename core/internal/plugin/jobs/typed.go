package jobs

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules"
	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules/scan"
)

// possibleLines gives the texts that input may enter, the longest first. There are
// several where a shell may or may not still hold what was typed before.
func possibleLines(before job.Input, input string, atPrompt bool) []string {
	entered, _ := applyKeys(before.Typed, input)
	var texts []string
	if before.Open != "" && entered != "" {
		texts = append(texts, before.Open+entered)
	}
	texts = append(texts, entered)
	if before.TypedAhead && atPrompt {
		// The earlier piece may have gone to a program that has ended since.
		alone, _ := applyKeys("", input)
		texts = append(texts, alone)
	}
	return slices.DeleteFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" })
}

// strictest gives one verdict for all readings of input, so that one approval will do.
func strictest(texts []string, input string, judge func(string) cmdrules.Verdict) cmdrules.Verdict {
	verdict := cmdrules.Verdict{Decision: cmdrules.Allow}
	for _, text := range texts {
		switch v := judge(text); {
		case v.Decision == cmdrules.Refuse:
			return v
		case v.Decision == cmdrules.Ask && verdict.Decision == cmdrules.Allow:
			verdict = v
			if alone, _ := applyKeys("", input); alone != texts[0] {
				// An approval is bound to its reason, and this call's arguments lack the earlier pieces.
				verdict.Reason += fmt.Sprintf("; the whole line is %q", texts[0])
			}
		}
	}
	return verdict
}

// pendingAfter gives what a terminal still holds once input has been typed.
func pendingAfter(before job.Input, input string, atPrompt bool) job.Input {
	entered, unfinished := applyKeys(before.Typed, input)
	continued := before.Typed != "" && entered == ""
	now := job.Input{Typed: unfinished, TypedAhead: unfinished != "" && (!atPrompt || continued && before.TypedAhead)}
	if strings.ContainsRune(input, interrupt) || before.Open == "" && !atPrompt {
		return now
	}
	if strings.Contains(unfinished, "\n") {
		entered = strings.TrimSuffix(entered, unfinished) // it will be entered again
	}
	if open := before.Open + entered; len(open) <= maxCommand && scan.Incomplete(open) {
		now.Open = open
	}
	return now
}

// The control characters that every line editor treats alike.
const (
	interrupt = '\x03'
	killLine  = '\x15'
	killWord  = '\x17'
	escape    = '\x1b'
	erase     = '\x7f'
)

// applyKeys applies input to an unfinished line. It returns the lines that this enters
// and the line that it leaves unfinished. Of keys that move the cursor or recall
// history it knows nothing: the rules stop honest mistakes, and the fence the rest.
func applyKeys(line, input string) (entered, unfinished string) {
	var done strings.Builder
	text := []byte(line)
	for i := 0; i < len(input); i++ {
		switch b := input[i]; b {
		case '\r', '\n', '\x0f': // C-o also enters a line
			backslashes := len(text) - len(bytes.TrimRight(text, `\`))
			if text = append(text, '\n'); backslashes%2 == 0 {
				done.Write(text)
				text = text[:0]
			}
		case interrupt, killLine:
			text = text[:0]
		case erase, '\b':
			_, size := utf8.DecodeLastRune(text)
			text = text[:len(text)-size]
		case killWord:
			text = text[:bytes.LastIndexByte(bytes.TrimRight(text, " "), ' ')+1]
		case escape:
			i += keyLength(input[i:]) - 1
		default:
			if b >= ' ' || b == '\t' {
				text = append(text, b)
			}
		}
	}
	if bytes.Contains(text, []byte("\n")) {
		// The line goes on after its backslash, unless that is in a comment. So it
		// is judged now, and again with its next part.
		done.Write(text)
	}
	return done.String(), string(text)
}

// keyLength is that of the escape sequence which starts s.
func keyLength(s string) int {
	if len(s) < 3 || s[1] != '[' && s[1] != 'O' {
		return 1
	}
	return 3 + max(0, strings.IndexFunc(s[2:], func(r rune) bool { return r >= '@' }))
}
