package engine

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A box is in points, with the origin at the bottom left.
type box struct{ left, right, bottom, top float32 }

func (b box) height() float32 { return b.top - b.bottom }

func (b box) union(o box) box {
	return box{min(b.left, o.left), max(b.right, o.right), min(b.bottom, o.bottom), max(b.top, o.top)}
}

// turned is the box after a quarter turn of the page to the left.
func (b box) turned() box { return box{-b.top, -b.bottom, b.left, b.right} }

func (b box) sharesColumn(o box) bool { return b.left < o.right && o.left < b.right }

func (b box) coincides(o box) bool {
	slack := min(b.right-b.left, b.height()) / 3
	return max(b.left-o.left, o.left-b.left) <= slack && max(b.top-o.top, o.top-b.top) <= slack
}

type line struct {
	box
	text       string
	hyphenated bool // Its last word goes on in the next line.
}

// A block is lines that were drawn one under the other.
type block struct {
	box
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
	leftToRight := !mostlyRightToLeft(lines)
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
	foot := slices.MinFunc(blocks, func(a, b block) int { return cmp.Compare(a.bottom, b.bottom) })
	for _, footers := range []bool{false, true} {
		for i, b := range blocks {
			if !placed[i] && (footers || len(b.lines) > 2 || b.bottom > foot.bottom+b.height()/2) {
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
			blocks[n] = block{blocks[n].union(l.box), append(blocks[n].lines, l)}
		} else {
			blocks = append(blocks, block{l.box, []line{l}})
		}
	}
	return blocks
}

// follows reports whether a line is close under another, or goes on beside it.
func (l line) follows(last line) bool {
	if l.bottom < last.top && l.top > last.bottom && l.left >= last.right-l.height() {
		return true
	}
	return l.top < last.top && last.bottom-l.top < 2*last.height() && (l.sharesColumn(last.box) || last.hyphenated)
}

// continues reports whether a line is just the next words of another.
func (l line) continues(last line) bool {
	slack := min(l.height(), last.height())
	return max(l.bottom-last.bottom, last.bottom-l.bottom) < slack/4 && max(l.left-last.right, last.right-l.left) < slack
}

func (b block) above(o block) bool {
	return b.sharesColumn(o.box) && b.bottom >= o.top-o.lines[0].height()/3
}

// leftOf is for columns of text, and not for the cells of a table.
func (b block) leftOf(o block) bool {
	const columnLines = 3
	return len(b.lines) >= columnLines && len(o.lines) >= columnLines && b.right <= o.left &&
		min(b.top, o.top)-max(b.bottom, o.bottom) > max(b.height(), o.height())/2
}

func mostlyRightToLeft(lines []line) bool {
	count := 0
	for _, l := range lines {
		if strings.ContainsFunc(l.text, func(r rune) bool { return r >= 0x590 && r <= 0x8FF }) {
			count++
		}
	}
	return 2*count > len(lines)
}

// paragraphs gives the text of the lines, with broken words made whole and a
// blank line wherever the page leaves more room than usual.
func paragraphs(lines []line) []string {
	var text []string
	usual := usualGap(lines)
	for i, l := range lines {
		switch {
		case i == 0 || len(text) == 0:
		case lines[i-1].hyphenated:
			var rest string
			rest, l.text, _ = strings.Cut(l.text, " ")
			text[len(text)-1] += hyphenBefore(rest) + rest
		case l.continues(lines[i-1]):
			text[len(text)-1] += " " + l.text
			continue
		case lines[i-1].bottom-l.top > usual+l.height()/3, l.bottom > lines[i-1].top:
			text = append(text, "")
		}
		if l.text != "" {
			text = append(text, l.text)
		}
	}
	if len(text) > 0 && lines[len(lines)-1].hyphenated {
		text[len(text)-1] += "-"
	}
	return text
}

// hyphenBefore keeps the hyphen where what follows cannot be the rest of a plain word.
func hyphenBefore(rest string) string {
	if first, _ := utf8.DecodeRuneInString(rest); unicode.IsLower(first) && !strings.Contains(rest, "-") {
		return ""
	}
	return "-"
}

// usualGap is the room between two lines of one paragraph.
func usualGap(lines []line) float32 {
	var gaps []float32
	for i := 1; i < len(lines); i++ {
		if l := lines[i]; l.follows(lines[i-1]) && l.top < lines[i-1].top-l.height()/2 {
			gaps = append(gaps, lines[i-1].bottom-l.top)
		}
	}
	if len(gaps) == 0 {
		return 0
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/4]
}
