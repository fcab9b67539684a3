package typeset

import (
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
)

const (
	cellInset = 4.0
	// A table's text shrinks to the second size before its pages are turned, and then
	// to the third before its columns are divided.
	maxCellSize, uprightCellSize, minCellSize = 9.0, 7.5, 7.0
)

// A tablePlan is how a table fits on pages.
type tablePlan struct {
	wide bool // It needs pages in landscape.
	// parts has more than one if the columns are set in groups, each after the first column again.
	parts []grid
}

// A grid is the shape of some of a table's columns.
type grid struct {
	columns []column
	size    float64 // of its text
}

type column struct {
	index int
	// word and whole measure its longest word and its longest line, at size 1.
	word, whole float64
	width       float64
}

// plan makes room for each column's longest word, in text that can be read.
func (t *typesetter) plan(at int) tablePlan {
	if p, ok := t.plans[at]; ok {
		return p
	}
	columns, start := t.measure(t.blocks[at]), startOf(t.blocks[at])
	p, room := tablePlan{}, right-start
	if sizeFor(columns, room) < uprightCellSize {
		p.wide, room = true, longSide-margin-start
	}
	var groups [][]column
	for count := 1; groups == nil || slices.ContainsFunc(groups, func(g []column) bool { return len(g) > 2 && sizeFor(g, room) < minCellSize }); count++ {
		groups = divide(columns, count)
	}
	size := maxCellSize
	for _, g := range groups {
		size = min(size, max(sizeFor(g, room), minCellSize))
	}
	for _, g := range groups {
		p.parts = append(p.parts, share(g, size, room))
	}
	t.plans[at] = p
	return p
}

func (t *typesetter) measure(b markdown.Block) []column {
	const longestWord = 14 // Longer ones, such as addresses, are broken.
	columns := make([]column, len(b.Align))
	for i, row := range b.Rows {
		for col, spans := range row {
			c := &columns[col]
			c.index, c.word = col, max(c.word, 1)
			for _, l := range t.shape(spans, cellStyle(i, 1), false) {
				c.word, c.whole = max(c.word, min(l.widestWord(), longestWord)), max(c.whole, l.width())
			}
			if slices.ContainsFunc(spans, func(s markdown.Span) bool { return s.Image != "" }) {
				c.word, c.whole = max(c.word, 5), max(c.whole, 15)
			}
			c.whole = max(c.whole, c.word)
		}
	}
	return columns
}

// divide makes even groups of the columns after the first, and starts each with the first.
func divide(columns []column, count int) [][]column {
	groups, rest := make([][]column, count), columns[1:]
	for i := range groups {
		groups[i] = slices.Concat(columns[:1], rest[i*len(rest)/count:(i+1)*len(rest)/count])
	}
	return groups
}

// sizeFor is the largest size of text at which no word is broken.
func sizeFor(columns []column, room float64) float64 {
	var words float64
	for _, c := range columns {
		words, room = words+c.word, room-2*cellInset
	}
	return room / words
}

// share gives the room that the words leave to the columns that would wrap.
func share(columns []column, size, room float64) grid {
	var least, most float64
	for _, c := range columns {
		least, most, room = least+size*c.word, most+size*c.whole, room-2*cellInset
	}
	for i, c := range columns {
		var width float64
		switch {
		case most <= room:
			width = size * c.whole / most * room
		case least >= room:
			width = size * c.word / least * room
		default:
			width = size * (c.word + (c.whole-c.word)*(room-least)/(most-least))
		}
		columns[i].width = width + 2*cellInset
	}
	return grid{columns, size}
}
