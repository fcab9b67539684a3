package recalc

import (
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

// findOutdated gives the new formulas, and all that read an edited cell, however
// indirectly.
func (c *calculation) findOutdated() map[formula.Place]bool {
	outdated := map[formula.Place]bool{}
	changed := slices.Clone(c.edited)
	outdate := func(at formula.Place) {
		if outdated[at] {
			return
		}
		filled := at.Area()
		if f := c.cell(at).Formula; f != nil && f.Block.Contains(at.Ref) {
			filled = f.Block
		}
		for ref := range c.book.Sheets[at.Sheet].Cells(filled) {
			at.Ref = ref
			outdated[at], changed = true, append(changed, at)
		}
	}

	readers := readerIndex{}
	for index, sheet := range c.book.Sheets {
		for ref, cell := range sheet.Cells(a1.Whole) {
			at := formula.Place{Sheet: index, Ref: ref}
			if _, edited := c.edits[at]; !edited && cell.Formula != nil && !readers.add(c.scope, at, cell.Formula) {
				outdate(at)
			}
		}
	}
	for at, edit := range c.edits {
		if edit.Formula != "" {
			outdated[at] = true
		}
	}
	for len(changed) > 0 {
		at := changed[0]
		changed = changed[1:]
		readers.take(at, outdate)
	}
	return outdated
}

// A readerIndex finds the formulas that read a cell. It files the areas that they
// read by band of rows, so that a sheet of formulas is not searched for each cell.
type readerIndex map[band][]reader

type band struct{ sheet, number int }

type reader struct {
	area a1.Area
	at   formula.Place
}

const (
	bandRows = 32
	tall     = -1 // the band of the areas that cross more than maxBands
	maxBands = 4
)

// add files a formula. It returns false if there is no telling what it reads.
func (index readerIndex) add(scope *formula.Scope, at formula.Place, f *book.Formula) bool {
	resolved := scope.Resolve(f.At(at.Ref), at)
	if resolved.Hidden || f.Text == "" { // A data table has no text.
		return false
	}
	for _, r := range resolved.Reads {
		first, last := r.From.Row/bandRows, r.To.Row/bandRows
		if last-first >= maxBands {
			first, last = tall, tall
		}
		for n := first; n <= last; n++ {
			b := band{r.Sheet, n}
			index[b] = append(index[b], reader{r.Area, at})
		}
	}
	return true
}

// take passes on the readers of a cell, and forgets them.
func (index readerIndex) take(cell formula.Place, found func(formula.Place)) {
	for _, b := range [...]band{{cell.Sheet, cell.Row / bandRows}, {cell.Sheet, tall}} {
		index[b] = slices.DeleteFunc(index[b], func(r reader) bool {
			reads := r.area.Contains(cell.Ref)
			if reads {
				found(r.at)
			}
			return reads
		})
	}
}
