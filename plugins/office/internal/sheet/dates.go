package sheet

import (
	"cmp"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
)

// formatDates gives the format of a date or a time to the cells without one that
// a formula fills with such: those of new formulas, and those that an old one
// spills into for the first time.
func (e *edit) formatDates(cells map[a1.Ref]patch.Cell) {
	d := dater{edit: e, cells: cells, origins: map[a1.Ref]a1.Ref{}, codes: map[columnOf]string{}}
	for origin, c := range e.cells {
		if c.Formula != "" {
			d.origins[origin] = origin
		}
	}
	for at, spill := range e.outcome.Spills {
		for ref := range spill.All() {
			if at.Sheet == e.index && (e.cells[at.Ref].Formula != "" || e.sheet().Cell(ref) == book.Cell{}) {
				d.origins[ref] = at.Ref
			}
		}
	}
	for ref := range d.origins {
		if c, changed := cells[ref]; changed {
			c.Code = d.wanted(ref)
			cells[ref] = c
		}
	}
}

type dater struct {
	*edit
	cells   map[a1.Ref]patch.Cell
	origins map[a1.Ref]a1.Ref // the cell of the formula that fills each
	codes   map[columnOf]string
}

// columnOf is a column of a formula's result.
type columnOf struct {
	origin a1.Ref
	column int
}

// wanted is the format that a cell is to get, or "".
func (d dater) wanted(ref a1.Ref) string {
	origin, filled := d.origins[ref]
	if kind := d.cells[ref].Value.Kind; !filled || kind != book.Number && kind != book.None {
		return ""
	}
	key := columnOf{origin, ref.Col - origin.Col}
	if _, known := d.codes[key]; !known {
		d.codes[key] = "" // which is what a circular reference finds
		text := d.cells[origin].Formula
		if text == "" {
			text = d.sheet().Cell(origin).Formula.Text
		}
		d.codes[key] = formula.DateCode(d.scope.Parse(text, d.place(origin)), d.place(origin), key.column, d.codeOf)
	}
	if d.codes[key] == "" || !numfmt.IsGeneral(d.ownCode(ref)) {
		return ""
	}
	return d.codes[key]
}

// codeOf is the format of the first number in a column of cells, or else of its first cell.
func (d dater) codeOf(r formula.Range) string {
	const maxTitles = 20 // rows that may stand above the numbers
	sheet := d.book.Sheets[r.Sheet]
	for ref := r.From; ref.Row <= min(r.To.Row, r.From.Row+maxTitles); ref.Row++ {
		if c, changed := d.cells[ref]; changed && r.Sheet == d.index {
			if c.Value.Kind == book.Number || c.Value.Kind == book.None && c.Formula != "" {
				return cmp.Or(c.Code, d.wanted(ref), d.ownCode(ref))
			}
		} else if old := sheet.Cell(ref); old.Value().Kind == book.Number || old.Value().Kind == book.None && old.Formula != nil {
			return d.book.Styles.Code(old.Style())
		}
	}
	if r.Sheet == d.index {
		return d.ownCode(r.From)
	}
	return numfmt.General
}
