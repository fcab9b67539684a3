package patch

import (
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// rowStyles has the styles of a row's stored cells by column, and at 0 any that the row has itself.
type rowStyles map[int]int

// Style is the style that a cell had before any change, even an empty one.
func (w *Sheet) Style(ref a1.Ref) int {
	styles, known := w.styles[ref.Row]
	if !known {
		row := w.storedRow(ref.Row)
		styles = styleOfRow(row)
		for col, c := range cellsOf(row) {
			styles[col] = c.Int("s", 0)
		}
		w.styles[ref.Row] = styles
	}
	if style, stored := styles[ref.Col]; stored {
		return style
	}
	return w.inheritedStyle(ref.Col, styles)
}

// storedRow is nil for a row that is not stored.
func (w *Sheet) storedRow(n int) (row *xmltree.Node) {
	if rows := w.sheet.RowsIn(a1.Whole.Rows(n, n)); len(rows) > 0 {
		row, _ = xmltree.Parse(string(w.source[rows[0].Start:rows[0].End])) // A change to the row reports the failure.
	}
	return row
}

func styleOfRow(row *xmltree.Node) rowStyles {
	if row.Bool("customFormat") {
		return rowStyles{0: row.Int("s", 0)}
	}
	return rowStyles{}
}

// inheritedStyle is the style of a cell that is not stored: its row's, or its column's.
func (w *Sheet) inheritedStyle(col int, row rowStyles) int {
	if style, ok := row[0]; ok {
		return style
	}
	return w.columns.at(col).style
}
