// Package readorder finds the order in which a person reads the shapes on a slide.
package readorder

import (
	"cmp"
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
)

// A Block is what a shape or a group says, and where.
type Block struct {
	Text *markdown.Draft
	X, Y Extent
}

// Centimetre is in English Metric Units, as PowerPoint measures.
const Centimetre = 360_000

// An Extent is a stretch of one axis.
type Extent struct{ From, To float64 }

// Mirrored is the extent on an axis that runs the other way.
func (e Extent) Mirrored() Extent { return Extent{-e.To, -e.From} }

func (e Extent) size() float64 { return e.To - e.From }

// core leaves out the edges, where neighbouring shapes often overlap.
func (e Extent) core() Extent { return Extent{e.From + e.size()/10, e.To - e.size()/10} }

// corner grows from the top down and, for blocks that are nearly level, from the left.
func (b Block) corner() float64 { return b.Y.From + b.X.From/16 }

func across(b Block) Extent { return b.X }
func down(b Block) Extent   { return b.Y }

// Join gives what the blocks say, in reading order.
func Join(blocks []Block) *markdown.Draft {
	var out markdown.Draft
	for _, b := range readingOrder(blocks, 0) {
		out.Append(b.Text)
	}
	return &out
}

// readingOrder goes from the top down, and through columns one after the other.
// It cuts the blocks apart at the white space between them, again and again.
func readingOrder(blocks []Block, depth int) []Block {
	const deepest = 32
	if len(blocks) < 2 {
		return blocks
	}
	parts := sections(cut(blocks, down))
	if len(parts) == 1 {
		parts = cut(blocks, across)
	}
	if len(parts) == 1 || depth == deepest {
		slices.SortStableFunc(blocks, func(a, b Block) int { return cmp.Compare(a.corner(), b.corner()) })
		if depth == deepest {
			return blocks
		}
		// They overlap. The first is often a frame or a picture behind the others.
		parts = [][]Block{blocks[:1], blocks[1:]}
	}
	var ordered []Block
	for _, part := range parts {
		ordered = append(ordered, readingOrder(part, depth+1)...)
	}
	return ordered
}

// cut splits blocks at each gap along an axis.
func cut(blocks []Block, axis func(Block) Extent) [][]Block {
	blocks = slices.Clone(blocks)
	slices.SortStableFunc(blocks, func(a, b Block) int { return cmp.Compare(axis(a).core().From, axis(b).core().From) })
	var parts [][]Block
	var end float64
	for _, b := range blocks {
		e := axis(b).core()
		if parts == nil || e.From > end {
			parts, end = append(parts, nil), e.To
		}
		parts[len(parts)-1], end = append(parts[len(parts)-1], b), max(end, e.To)
	}
	return parts
}

// sections joins the rows that columns run through, such as two headings and the
// text below each.
func sections(rows [][]Block) [][]Block {
	const mostRows = 64
	var parts [][]Block
	for len(rows) > 0 {
		count, columns := 1, len(cut(rows[0], across))
		for columns > 1 && count < min(len(rows), mostRows) && len(cut(slices.Concat(rows[:count+1]...), across)) >= columns {
			count++
		}
		if isGrid(rows[:count]) {
			parts = append(parts, rows[:count]...)
		} else {
			parts = append(parts, slices.Concat(rows[:count]...))
		}
		rows = rows[count:]
	}
	return parts
}

// isGrid reports whether rows are alike, as those of a form or an agenda are, and
// are read one by one. Rows of tall shapes that are closer than their columns are not.
func isGrid(rows [][]Block) bool {
	var low, high float64
	for i, row := range rows {
		height := bounds(row, down).size()
		if i == 0 {
			low = height
		}
		if low, high = min(low, height), max(high, height); len(row) != len(rows[0]) {
			return false
		}
	}
	if len(rows) < 2 || high > 1.5*low {
		return false
	}
	const twoLines = 2 * Centimetre
	columns := cut(slices.Concat(rows...), across)
	gutter := bounds(columns[1], across).From - bounds(columns[0], across).To
	unequal := bounds(columns[1], across).size() > 1.5*bounds(columns[0], across).size() // labels, and what they label
	return unequal || len(rows) > 2 && high <= twoLines || bounds(rows[1], down).From-bounds(rows[0], down).To >= gutter
}

// Group is the block of shapes that are read together. It needs at least one.
func Group(blocks []Block) Block {
	return Block{Join(blocks), bounds(blocks, across), bounds(blocks, down)}
}

func bounds(blocks []Block, axis func(Block) Extent) Extent {
	all := axis(blocks[0])
	for _, b := range blocks {
		all = Extent{min(all.From, axis(b).From), max(all.To, axis(b).To)}
	}
	return all
}
