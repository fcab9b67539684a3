package recalc

import (
	"maps"
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/calc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

// findOutdated asks for some formulas, for every one that reads them or an edited cell,
// however indirectly, and for those of which there is no telling what they read.
func (c *calculation) findOutdated(outdated []formula.Place) {
	c.readers = readerIndex{bands: map[band][]*reader{}, tall: map[formula.Range]*reader{}}
	changed := slices.Collect(maps.Keys(c.edits))
	for at, anchor := range c.vacated {
		if _, edited := c.edits[anchor]; edited {
			changed = append(changed, at)
		}
	}
	for _, at := range outdated {
		if _, edited := c.edits[at]; !edited {
			changed = c.outdate(at, changed)
		}
	}
	for index, sheet := range c.book.Sheets {
		for ref, cell := range sheet.Cells(a1.Whole) {
			at, f := formula.Place{Sheet: index, Ref: ref}, cell.Formula
			if f == nil {
				continue
			}
			if _, edited := c.edits[at]; edited {
				continue
			}
			complete := calc.Reads(c.parse(at, f), at, func(r formula.Range) { c.readers.add(r, at) })
			// An edit may have got in the way of a result that spills, or out of it.
			if !complete || f.Spills && (cell.Value().Kind == book.Error || cell.Value().Kind == book.None || c.isEdited(index, f.Block)) {
				changed = c.outdate(at, changed)
			}
		}
	}
	c.spread(changed)
}

func (c *calculation) isEdited(sheet int, a a1.Area) bool {
	if a.Cells() == 1 {
		return false
	}
	for at := range c.edits {
		if at.Sheet == sheet && a.Contains(at.Ref) {
			return true
		}
	}
	return false
}

// outdate asks for a formula, and adds the cells that it fills to those that change.
func (c *calculation) outdate(at formula.Place, changed []formula.Place) []formula.Place {
	j := c.owners[at]
	if j == nil {
		j = c.add(at, c.stored(at).Formula)
	}
	if j.wanted {
		return changed
	}
	if j.wanted = true; j.array == nil {
		return append(changed, at)
	}
	return slices.AppendSeq(changed, places(at.Sheet, j.array.Area))
}

// spread outdates all that depends on some cells.
func (c *calculation) spread(changed []formula.Place) {
	for len(changed) > 0 {
		at := changed[0]
		changed = changed[1:]
		c.readers.take(at, func(reader formula.Place) { changed = c.outdate(reader, changed) })
	}
}

// A readerIndex finds the formulas that read a cell. It files the areas that they
// read by column and by band of rows, so that they are not all searched for each cell.
type readerIndex struct {
	bands map[band][]*reader
	tall  map[formula.Range]*reader // Many formulas read the same tall area.
}

type band struct{ sheet, col, number int32 }

type reader struct {
	area     a1.Area
	formulas []formula.Place
}

const (
	bandRows = 32
	// An area that crosses more bands or columns than these is filed under everywhere.
	maxBands, maxCols = 4, 8
	everywhere        = -1
)

func (index readerIndex) add(r formula.Range, at formula.Place) {
	if known := index.tall[r]; known != nil {
		known.formulas = append(known.formulas, at)
		return
	}
	entry := &reader{r.Area, []formula.Place{at}}
	first, last, left, right := r.From.Row/bandRows, r.To.Row/bandRows, r.From.Col, r.To.Col
	if last-first >= maxBands {
		first, last, index.tall[r] = everywhere, everywhere, entry
	}
	if right-left >= maxCols {
		left, right = everywhere, everywhere
	}
	for n := first; n <= last; n++ {
		for col := left; col <= right; col++ {
			b := band{int32(r.Sheet), int32(col), int32(n)}
			index.bands[b] = append(index.bands[b], entry)
		}
	}
}

// take passes on the readers of a cell, and forgets them.
func (index readerIndex) take(cell formula.Place, found func(formula.Place)) {
	for _, n := range [...]int{cell.Row / bandRows, everywhere} {
		for _, col := range [...]int{cell.Col, everywhere} {
			b := band{int32(cell.Sheet), int32(col), int32(n)}
			if len(index.bands[b]) == 0 {
				continue
			}
			index.bands[b] = slices.DeleteFunc(index.bands[b], func(r *reader) bool {
				if r.area.Contains(cell.Ref) {
					for _, at := range r.formulas {
						found(at)
					}
					r.formulas = nil
				}
				return r.formulas == nil
			})
		}
	}
}
