package retext

import (
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/sdk"
)

func ambiguous(old string, count int, shown string) error {
	return sdk.Errorf(sdk.Conflict, "old_string occurs %d times in the document%s", count, where(old, shown, 20)).
		WithHint("add some of the text around it, or set replace_all")
}

// notFound explains that an argument's text is nowhere in the document.
func notFound(argument string, old []token, shown string) error {
	const hint = "quote it exactly as read_file shows it, without the line numbers"
	near := closest(old, shown)
	if near == nil {
		return sdk.Errorf(sdk.NotFound, "%s is not in the document's text", argument).WithHint(hint)
	}
	return sdk.Errorf(sdk.NotFound, "%s is not in the document's text; the closest%s, as {-sent-}{+file+}:\n%s",
		argument, where(join(near), shown, 1), contrast(old, near)).WithHint(hint)
}

// where names up to so many lines that hold the start of the text.
func where(text, shown string, most int) string {
	first, _, _ := strings.Cut(strings.Trim(text, blank), "\n")
	first = strings.TrimSpace(first)
	var numbers []string
	for i, line := range sdk.WrapLines(shown) {
		if first != "" && len(numbers) < most && strings.Contains(line, first) {
			numbers = append(numbers, strconv.Itoa(i+1))
		}
	}
	switch len(numbers) {
	case 0:
		return ""
	case 1:
		return " (line " + numbers[0] + ")"
	}
	return " (lines " + strings.Join(numbers, ", ") + ")"
}

// closest is the stretch of the document that lines up best with the old text,
// or nil if none has a third of it.
func closest(old []token, shown string) []token {
	places, total := map[string][]int{}, 0
	for i, t := range old {
		if text := strings.ToLower(t.text); t.kind == word && len(places[text]) < 4 {
			places[text] = append(places[text], i)
			total += len(text)
		}
	}
	tokens := tokenize(strings.TrimRight(shown, blank))
	var best []token
	bestScore := total / 3
	scores := map[int]int{} // by where the old text would start
	for i, t := range tokens {
		for _, place := range places[strings.ToLower(t.text)] {
			start := i - place
			scores[start] += len(t.text)
			// A word that is added or missing shifts the rest by two tokens.
			if score := scores[start] + scores[start-2] + scores[start+2]; score > bestScore {
				best, bestScore = tokens[max(start, 0):min(start+len(old), len(tokens))], score
			}
		}
	}
	if len(best) > 1 && best[0].isBreak() && !old[0].isBreak() {
		return best[1:]
	}
	return best
}

func contrast(sent, file []token) string {
	var text strings.Builder
	mark := func(open string, tokens []token, end string) {
		if len(tokens) > 0 {
			text.WriteString(open + join(tokens) + end)
		}
	}
	at := 0
	for _, h := range diff(sent, file) {
		mark("", sent[at:h.start], "")
		mark("{-", sent[h.start:h.end], "-}")
		mark("{+", h.tokens, "+}")
		at = h.end
	}
	mark("", sent[at:], "")
	return text.String()
}
