package retext

import (
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/sdk"
)

func ambiguous(old string, count int, lines []string) error {
	return sdk.Errorf(sdk.Conflict, "old_string occurs %d times in the document%s", count, where(old, lines, 20)).
		WithHint("add some of the text around it, or set replace_all")
}

func notFound(old []string, views []*view, lines []string) error {
	const hint = "give the text as a person sees it, without the Markdown that read_file adds (#, list markers, |, link and note marks); " +
		"it cannot run from one cell, text box or shape into another"
	near := closest(old, views)
	if near == nil {
		return sdk.Errorf(sdk.NotFound, "old_string is not in the document's text").WithHint(hint)
	}
	return sdk.Errorf(sdk.NotFound, "old_string is not in the document's text; the closest%s, as {-sent-}{+file+}:\n%s",
		where(strings.Join(near, ""), lines, 1), contrast(old, near)).WithHint(hint)
}

// where names up to so many lines that hold the start of the text.
func where(text string, lines []string, most int) string {
	var first string
	for segment := range Segments(strings.Trim(text, blank), "\n"+NewParagraph) {
		first = strings.TrimSpace(segment)
		break
	}
	var numbers []string
	for i, line := range lines {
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
func closest(old []string, views []*view) []string {
	places, total := map[string][]int{}, 0
	for i, token := range old {
		if word := strings.ToLower(token); class(rune(token[0])) != ' ' && len(places[word]) < 4 {
			places[word] = append(places[word], i)
			total += len(word)
		}
	}
	var best []string
	bestScore := total / 3
	for _, v := range views {
		if v.mirror {
			continue
		}
		tokens := tokenize(strings.TrimRight(v.text, blank))
		scores := map[int]int{} // by where the old text would start
		for i, token := range tokens {
			for _, place := range places[strings.ToLower(token)] {
				start := i - place
				scores[start] += len(token)
				// A word that is added or missing shifts the rest by two tokens.
				if score := scores[start] + scores[start-2] + scores[start+2]; score > bestScore {
					best, bestScore = tokens[max(start, 0):min(start+len(old), len(tokens))], score
				}
			}
		}
	}
	return best
}

func contrast(sent, file []string) string {
	var text strings.Builder
	mark := func(open string, tokens []string, end string) {
		if len(tokens) > 0 {
			text.WriteString(open + strings.Join(tokens, "") + end)
		}
	}
	at := 0
	for _, h := range diff(sent, file) {
		mark("", sent[at:max(at, h.start)], "")
		mark("{-", sent[h.start:h.end], "-}")
		mark("{+", h.tokens, "+}")
		at = max(at, h.end)
	}
	mark("", sent[at:], "")
	return strings.ReplaceAll(text.String(), NewParagraph, "\n")
}
