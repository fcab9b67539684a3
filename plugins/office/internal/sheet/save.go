package sheet

import (
	"maps"
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
)

// changes holds the new content of cells, by the index of their sheet.
type changes map[int]map[a1.Ref]patch.Cell

func (all changes) set(at formula.Place, c patch.Cell) {
	if all[at.Sheet] == nil {
		all[at.Sheet] = map[a1.Ref]patch.Cell{}
	}
	all[at.Sheet][at.Ref] = c
}

// changes gives the edited cells together with what the calculation has found.
func (e *edit) changes() changes {
	all := changes{}
	if len(e.cells) > 0 {
		all[e.index] = maps.Clone(e.cells)
	}
	all.unshare(e.book)
	for at, v := range e.outcome.Results {
		old := e.book.Sheets[at.Sheet].Cell(at.Ref)
		c, replaced := all[at.Sheet][at.Ref]
		spill, spills := e.outcome.Spills[at]
		if !replaced && v == e.book.Sheets[at.Sheet].Value(at.Ref) && (!spills || old.Formula != nil && old.Formula.Block == spill.Area) {
			continue
		}
		c.Value, c.Spill = v, spill.Area
		c.KeepFormula = c.Formula == "" && (!replaced || old.Formula == nil)
		all.set(at, c)
	}
	e.formatDates(all[e.index])
	return all
}

// unshare gives a formula of their own to the cells that share that of a changed one.
func (all changes) unshare(b *book.Book) {
	for index, cells := range all {
		for ref, c := range b.Sheets[index].Cells(a1.Whole) {
			if c.Formula == nil || !c.Formula.Shared {
				continue
			}
			_, orphaned := cells[c.Formula.Origin]
			if _, changed := cells[ref]; orphaned && !changed {
				cells[ref] = patch.Cell{Formula: c.Formula.At(ref), Value: c.Value()}
			}
		}
	}
}

func (e *edit) save(all changes) error {
	if len(e.outcome.Results) > 0 {
		e.patch.CalculateOnOpening()
	}
	if e.mayRemoveFormulas() {
		e.patch.DropCalculationOrder()
	}
	clear(e.cells)
	return e.apply(all)
}

// mayRemoveFormulas reports whether any cell may lose its formula, or its place in an array.
func (e *edit) mayRemoveFormulas() bool {
	for ref, c := range e.cells {
		if old := e.sheet().Cell(ref).Formula; old != nil && (c.Formula == "" || old.Spills) {
			return true
		}
	}
	return len(e.outcome.Spills) > 0
}

func (e *edit) apply(all changes) (err error) {
	for _, index := range slices.Sorted(maps.Keys(all)) {
		grid := e.grid
		if index != e.index || grid == nil {
			if grid, err = e.patch.Sheet(e.book.Sheets[index]); err != nil {
				return err
			}
		}
		if err := grid.Set(all[index]); err != nil {
			return err
		}
	}
	return nil
}
