package slides

import (
	"cmp"
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A block is what a shape or a group says, and where.
type block struct {
	text *markdown.Draft
	x, y extent
}

// An extent is a stretch of one axis.
type extent struct{ from, to float64 }

func (e extent) size() float64 { return e.to - e.from }

// core leaves out the edges, where neighbouring shapes often overlap.
func (e extent) core() extent { return extent{e.from + e.size()/10, e.to - e.size()/10} }

// corner grows from the top down and, for blocks that are nearly level, from the left.
func (b block) corner() float64 { return b.y.from + b.x.from/16 }

func across(b block) extent { return b.x }
func down(b block) extent   { return b.y }

// placed is a block where a transform puts it.
func placed(text *markdown.Draft, transform *xmltree.Node) block {
	number := func(child, name string) float64 { return float64(transform.Child(child).Int(name, 0)) }
	width, height := number("a:ext", "cx"), number("a:ext", "cy")
	x, y := number("a:off", "x")+width/2, number("a:off", "y")+height/2
	const degree = 60_000
	if turn := (transform.Int("rot", 0)/degree%180 + 180) % 180; turn >= 45 && turn < 135 {
		width, height = height, width
	}
	return block{text, extent{x - width/2, x + width/2}, extent{y - height/2, y + height/2}}
}

// readingOrder goes from the top down, and through columns one after the other.
// It cuts the blocks apart at the white space between them, again and again.
func readingOrder(blocks []block, depth int) []block {
	const deepest = 32
	if len(blocks) < 2 {
		return blocks
	}
	parts := sections(cut(blocks, down))
	if len(parts) == 1 {
		parts = cut(blocks, across)
	}
	if len(parts) == 1 || depth == deepest {
		slices.SortStableFunc(blocks, func(a, b block) int { return cmp.Compare(a.corner(), b.corner()) })
		if depth == deepest {
			return blocks
		}
		// They overlap. The first is often a frame or a picture behind the others.
		parts = [][]block{blocks[:1], blocks[1:]}
	}
	var ordered []block
	for _, part := range parts {
		ordered = append(ordered, readingOrder(part, depth+1)...)
	}
	return ordered
}

// cut splits blocks at each gap along an axis.
func cut(blocks []block, axis func(block) extent) [][]block {
	blocks = slices.Clone(blocks)
	slices.SortStableFunc(blocks, func(a, b block) int { return cmp.Compare(axis(a).core().from, axis(b).core().from) })
	var parts [][]block
	var end float64
	for _, b := range blocks {
		e := axis(b).core()
		if parts == nil || e.from > end {
			parts, end = append(parts, nil), e.to
		}
		parts[len(parts)-1], end = append(parts[len(parts)-1], b), max(end, e.to)
	}
	return parts
}

// sections joins the rows that columns run through, such as two headings and the
// text below each.
func sections(rows [][]block) [][]block {
	const mostRows = 64
	var parts [][]block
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
func isGrid(rows [][]block) bool {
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
	const twoLines = 720_000 // 2 cm
	columns := cut(slices.Concat(rows...), across)
	gutter := bounds(columns[1], across).from - bounds(columns[0], across).to
	unequal := bounds(columns[1], across).size() > 1.5*bounds(columns[0], across).size() // labels, and what they label
	return unequal || len(rows) > 2 && high <= twoLines || bounds(rows[1], down).from-bounds(rows[0], down).to >= gutter
}

func bounds(blocks []block, axis func(block) extent) extent {
	all := axis(blocks[0])
	for _, b := range blocks {
		all = extent{min(all.from, axis(b).from), max(all.to, axis(b).to)}
	}
	return all
}
