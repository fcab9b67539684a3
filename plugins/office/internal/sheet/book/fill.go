package book

import (
	"slices"
	"unsafe"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

// Fill puts calculated values into the book. It adds the cells and rows that an
// array spills into, after which the book no longer matches its parts.
func (b *Book) Fill(values map[formula.Place]Value) {
	var missing []formula.Place
	for at, v := range values {
		b.size += len(v.Text)
		if rows := b.Sheets[at.Sheet].RowsIn(at.Area()); len(rows) > 0 {
			if cells := rows[0].CellsIn(at.Area()); len(cells) > 0 {
				cells[0].kind, cells[0].text = v.Kind, v.Text
				continue
			}
		}
		if v.Kind != None {
			missing = append(missing, at)
		}
	}
	b.size += len(missing) * int(unsafe.Sizeof(Cell{}))
	slices.SortFunc(missing, formula.Place.Compare)
	added := map[*Sheet][]Row{}
	for _, at := range missing {
		s := b.Sheets[at.Sheet]
		rows := s.RowsIn(at.Area())
		if len(rows) == 0 {
			if n := len(added[s]); n == 0 || added[s][n-1].N != at.Row {
				added[s] = append(added[s], Row{N: at.Row})
			}
			rows = added[s][len(added[s])-1:]
		}
		i, _ := slices.BinarySearchFunc(rows[0].Cells, at.Col, func(c Cell, col int) int { return c.Col() - col })
		rows[0].Cells = slices.Insert(rows[0].Cells, i, Cell{text: values[at].Text, kind: values[at].Kind, col: uint16(at.Col)})
	}
	for s, rows := range added {
		s.Rows = append(s.Rows, rows...)
		slices.SortStableFunc(s.Rows, func(a, b Row) int { return a.N - b.N })
	}
}
