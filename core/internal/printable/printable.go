// Package printable makes a model's text safe to show on a person's terminal.
package printable

import (
	"strconv"
	"strings"
	"unicode"
)

// Line spells out each character that could move the cursor, change colours, reorder text or go
// unseen, as Go would: "\n", "\x1b", "\u202e".
func Line(text string) string {
	var out strings.Builder
	for _, r := range text { // an invalid byte comes as U+FFFD
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// Block is [Line] for several lines. Each starts with margin, so that none can pass for Paddock's own.
func Block(text, margin string) string {
	var out strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		out.WriteString(margin + Line(strings.ReplaceAll(line, "\t", "    ")) + "\n")
	}
	return out.String()
}
