package word

import (
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

func cellsOf(row *xmltree.Node) []*xmltree.Node { return unwrapped(nil, row, "w:tc") }

func spanOf(cell *xmltree.Node) int {
	return min(max(cell.Child("w:tcPr", "w:gridSpan").Int("val", 1), 1), maxSpan)
}

// columnsOf has a row's cells where read_file shows them, and nil where a merged cell goes on or there is none.
func columnsOf(row *xmltree.Node) []*xmltree.Node {
	columns := make([]*xmltree.Node, min(max(row.Child("w:trPr", "w:gridBefore").Int("val", 0), 0), maxSpan))
	for _, cell := range cellsOf(row) {
		if cell.Child("w:tcPr", "w:cellDel") == nil {
			columns = append(append(columns, cell), make([]*xmltree.Node, spanOf(cell)-1)...)
		}
	}
	return columns
}

// continues reports whether a cell is merged with the one above it, and so shows nothing of its own.
func continues(cell *xmltree.Node) bool {
	merge := cell.Child("w:tcPr", "w:vMerge")
	return merge != nil && merge.Attr("val") != "restart"
}

// rowBeside is the row so many below another, passing over those that are deleted, or nil.
func rowBeside(row *xmltree.Node, offset int) *xmltree.Node {
	rows := slices.DeleteFunc(unwrapped(nil, row.Ancestor("w:tbl"), "w:tr"), func(n *xmltree.Node) bool { return n != row && n.Child("w:trPr", "w:del") != nil })
	return nth(rows, slices.Index(rows, row)+offset)
}

func nth(elements []*xmltree.Node, i int) *xmltree.Node {
	if i < 0 || i >= len(elements) {
		return nil
	}
	return elements[i]
}

// widthOf is the room for text in a cell.
func widthOf(cell *xmltree.Node) int {
	grid, width := slices.Collect(cell.Ancestor("w:tbl").Child("w:tblGrid").Children()), 0
	for i := range spanOf(cell) {
		width += nth(grid, slices.Index(columnsOf(cell.Ancestor("w:tr")), cell)+i).Int("w", 0)
	}
	return max(width-2*tightnesses[0].margin, 2*indentStep)
}
