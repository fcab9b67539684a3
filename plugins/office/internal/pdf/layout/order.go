package layout

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// A line is one of text, or a whole table.
type line struct {
	Box
	text  string
	table []string
	index int // in the order of drawing
}

// hyphenated reports whether the last word of a line may go on in the next.
func (l line) hyphenated() bool {
	stem, found := strings.CutSuffix(l.text, "-")
	return found && unicode.IsLetter(lastRune(stem))
}

// A block is lines that were drawn one under the other.
type block struct {
	Box
	lines []line
}

// maxBlocks bounds the sorting, which compares every pair. A page with more is a
// map or a chart, which has no order to find.
const maxBlocks = 1000

// inReadingOrder trusts the order of drawing, which follows the author's through
// columns and tables, except where the page shows it to be wrong: a block moves
// ahead of those that stand under it, and of a column to its right.
func inReadingOrder(lines []line) []line {
	blocks := blocksOf(lines)
	if len(blocks) == 0 || len(blocks) > maxBlocks {
		return lines
	}
	leftToRight := 2*count(lines, func(l line) bool { return IsRightToLeft(l.text) }) <= len(lines)
	ordered, placed := make([]line, 0, len(lines)), make([]bool, len(blocks))
	var place func(int)
	place = func(i int) {
		placed[i] = true
		for j, b := range blocks {
			if !placed[j] && (b.above(blocks[i]) || leftToRight && b.leftOf(blocks[i])) {
				place(j)
			}
		}
		ordered = append(ordered, blocks[i].lines...)
	}
	// Footers are often drawn first, and must not pull ahead the column that they are under.
	foot := slices.MinFunc(blocks, func(a, b block) int { return cmp.Compare(a.Bottom, b.Bottom) })
	for _, footers := range []bool{false, true} {
		for i, b := range blocks {
			if !placed[i] && (footers || len(b.lines) > 2 || b.lines[0].table != nil || b.Bottom > foot.Bottom+b.height()/2) {
				place(i)
			}
		}
	}
	return ordered
}

func blocksOf(lines []line) []block {
	var blocks []block
	for i, l := range lines {
		if n := len(blocks) - 1; i > 0 && l.follows(lines[i-1]) {
			blocks[n] = block{blocks[n].Union(l.Box), append(blocks[n].lines, l)}
		} else {
			blocks = append(blocks, block{l.Box, []line{l}})
		}
	}
	return blocks
}

// follows reports whether a line is close under another, or goes on beside it.
func (l line) follows(last line) bool {
	if l.table != nil || last.table != nil {
		return false
	}
	if l.Bottom < last.Top && l.Top > last.Bottom && l.Left >= last.Right-l.height() {
		return true
	}
	return l.Top < last.Top && last.Bottom-l.Top < 2*last.height() && (l.sharesColumn(last.Box) || last.hyphenated())
}

// continues reports whether a line is just the next words of another.
func (l line) continues(last line) bool {
	slack := min(l.height(), last.height())
	return max(l.Bottom-last.Bottom, last.Bottom-l.Bottom) < slack/4 && max(l.Left-last.Right, last.Right-l.Left) < slack
}

func (b block) above(o block) bool {
	return b.sharesColumn(o.Box) && b.Bottom >= o.Top-min(o.lines[0].height(), b.lines[0].height())/3
}

// leftOf is for columns of text, and not for the cells of a table.
func (b block) leftOf(o block) bool {
	const columnLines = 3
	return len(b.lines) >= columnLines && len(o.lines) >= columnLines && b.Right <= o.Left &&
		min(b.Top, o.Top)-max(b.Bottom, o.Bottom) > max(b.height(), o.height())/2
}

// paragraphs gives the text of the lines, with broken words made whole and a
// blank line wherever the page leaves more room than usual.
func paragraphs(lines []line) []string {
	var text []string
	usual := usualGap(lines)
	for i, l := range lines {
		switch {
		case i == 0 || len(text) == 0:
		case l.table != nil || lines[i-1].table != nil:
			text = append(text, "")
		case lines[i-1].hyphenated() && (unicode.IsLower(firstRune(l.text)) || l.follows(lines[i-1])):
			var rest string
			rest, l.text, _ = strings.Cut(l.text, " ")
			text[len(text)-1] = unbroken(text[len(text)-1], rest, lines)
		case l.continues(lines[i-1]):
			text[len(text)-1] += " " + l.text
			continue
		case lines[i-1].Bottom-l.Top > usual+l.height()/3, l.Bottom > lines[i-1].Top:
			text = append(text, "")
		}
		if l.text != "" {
			text = append(text, l.text)
		}
		text = append(text, l.table...)
	}
	return text
}

// unbroken keeps the hyphen where what follows cannot be the rest of a plain word,
// and where the page has the word with its hyphen in another place.
func unbroken(start, rest string, page []line) string {
	word := start[strings.LastIndexByte(start, ' ')+1:] + strings.TrimRightFunc(rest, unicode.IsPunct)
	if unicode.IsLower(firstRune(rest)) && !strings.Contains(rest, "-") &&
		!slices.ContainsFunc(page, func(l line) bool { return strings.Contains(l.text, word) }) {
		start = strings.TrimSuffix(start, "-")
	}
	return start + rest
}

// usualGap is the room between two lines of one paragraph.
func usualGap(lines []line) float64 {
	var gaps []float64
	for i := 1; i < len(lines); i++ {
		if l := lines[i]; l.follows(lines[i-1]) && l.Top < lines[i-1].Top-l.height()/2 {
			gaps = append(gaps, lines[i-1].Bottom-l.Top)
		}
	}
	if len(gaps) == 0 {
		return 0
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/4]
}
