// Package notes gathers what a reply says about cells, in a line for each kind of remark.
package notes

import (
	"fmt"
	"slices"
	"strings"
)

// maxListed is how many items a line names. It counts the others.
const maxListed = 20

// List holds lines in the order in which they were started. The zero value is empty.
type List struct{ lines []line }

type line struct {
	label string
	items []string
	more  int
}

// Add puts an item on the line with the label.
func (l *List) Add(label, item string) {
	at := slices.IndexFunc(l.lines, func(n line) bool { return n.label == label })
	if at < 0 {
		at, l.lines = len(l.lines), append(l.lines, line{label: label})
	}
	if n := &l.lines[at]; len(n.items) < maxListed {
		n.items = append(n.items, item)
	} else {
		n.more++
	}
}

// Quote is the item for a cell with the text that was written to it.
func Quote(cell, text string) string { return fmt.Sprintf("%s %.40q", cell, text) }

// String is the lines, with no newline after the last.
func (l *List) String() string {
	texts := make([]string, len(l.lines))
	for i, n := range l.lines {
		if texts[i] = n.label + ": " + strings.Join(n.items, ", "); n.more > 0 {
			texts[i] += fmt.Sprintf(" and %d more", n.more)
		}
	}
	return strings.Join(texts, "\n")
}
