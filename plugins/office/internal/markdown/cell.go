package markdown

import (
	"regexp"
	"slices"
	"strings"
)

var cellBreak = regexp.MustCompile(`(?i)\r?\n|<br\s*/?>`)

// ParseCell makes a paragraph of each line, unless there are several that make a list or
// another block. A value such as "1." or "- 5" is never a list.
func ParseCell(text string) []Block {
	lines := slices.DeleteFunc(cellBreak.Split(text, -1), func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) > 1 {
		blocks := Parse(cellBreak.ReplaceAllString(text, "\n"))
		if slices.ContainsFunc(blocks, func(b Block) bool {
			return b.Kind == Table || b.Indent+b.Note > 0 && len(b.Spans) > 0
		}) {
			return blocks
		}
	}
	var blocks []Block
	for _, line := range lines {
		blocks = append(blocks, ParseLine(line))
	}
	return blocks
}

// ParseLine parses a line as the inside of a paragraph.
func ParseLine(line string) Block {
	const lead = "¶ "
	b := Parse(lead + strings.TrimSpace(cellBreak.ReplaceAllString(line, " ")))[0]
	if b.Spans[0].Text = strings.TrimPrefix(strings.TrimPrefix(b.Spans[0].Text, "¶"), " "); b.Spans[0].Text == "" {
		b.Spans = b.Spans[1:]
	}
	b.Spans = slices.Clip(b.Spans)
	return b
}
