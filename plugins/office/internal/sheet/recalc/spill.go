package recalc

import (
	"iter"
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/calc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

// maxFilled bounds the cells that array formulas fill. Further ones are stale.
const maxFilled = 1 << 20

// An array is where the result of an array formula goes.
type array struct {
	Spill
	spills  bool // whether the area follows the result
	refused bool // whether the result has no room
}

func (j *job) valueAt(ref a1.Ref) calc.Value {
	if j.array != nil && j.array.refused {
		return calc.Value{}
	}
	return j.result.At(ref.Row-j.at.Row, ref.Col-j.at.Col)
}

func places(sheet int, a a1.Area) iter.Seq[formula.Place] {
	return func(yield func(formula.Place) bool) {
		for ref := range a.All() {
			if !yield(formula.Place{Sheet: sheet, Ref: ref}) {
				return
			}
		}
	}
}

// vacate sets aside the saved result of an array formula, but for its first cell.
func (c *calculation) vacate(anchor formula.Place, f *book.Formula) {
	if f.Block.From != anchor.Ref {
		return
	}
	sheet := c.book.Sheets[anchor.Sheet]
	from, _ := slices.BinarySearchFunc(sheet.EmptyTexts, f.Block.From, a1.Ref.Compare)
	to, _ := slices.BinarySearchFunc(sheet.EmptyTexts, a1.Ref{Row: f.Block.To.Row + 1}, a1.Ref.Compare)
	refs := slices.Clone(sheet.EmptyTexts[from:to])
	for ref, cell := range sheet.Cells(f.Block) {
		if cell.Formula == nil {
			refs = append(refs, ref)
		}
	}
	for _, ref := range refs {
		at := formula.Place{Sheet: anchor.Sheet, Ref: ref}
		if _, edited := c.edits[at]; !edited && f.Block.Contains(ref) {
			c.vacated[at] = anchor
		}
	}
}

func (c *calculation) hasRoom(a a1.Area) bool {
	return a1.Whole.Contains(a.To) && len(c.owners)-len(c.jobs)+a.Cells() <= maxFilled
}

// claim makes a job fill the free cells of an area.
func (c *calculation) claim(j *job, a a1.Area) {
	if j.array.Area = a; !c.hasRoom(a) {
		j.array.Area, j.array.refused = j.at.Area(), true
		c.shadows = append(c.shadows, formula.Range{Sheet: j.at.Sheet, Area: a})
	}
	c.reach(formula.Place{Sheet: j.at.Sheet, Ref: a.To})
	for at := range places(j.at.Sheet, j.array.Area) {
		if c.isFree(at) {
			c.owners[at] = j
		}
	}
}

func (c *calculation) isFree(at formula.Place) bool {
	return c.owners[at] == nil && c.plainValue(at).Kind == book.None && c.Formula(at) == ""
}

// placeSpills gives each result that spills the area that it needs, and reports
// whether any formula may have read something else there.
func (c *calculation) placeSpills() (moved bool) {
	for _, j := range c.jobs {
		if j.array == nil || !j.array.spills || j.state != done {
			continue
		}
		before := *j.array
		for at := range places(j.at.Sheet, before.Area) {
			if c.owners[at] == j && at != j.at {
				delete(c.owners, at)
			}
		}
		rows, cols := j.result.Size()
		area := a1.Area{From: j.at.Ref, To: a1.Ref{Row: j.at.Row + rows - 1, Col: j.at.Col + cols - 1}}
		*j.array = array{spills: true}
		if area.Cells() > 1 && !c.fits(j, area) {
			area, j.array.Blocked, j.array.refused = j.at.Area(), area, true
		}
		c.claim(j, area)
		if *j.array != before {
			moved = true
			if j.wanted {
				c.spread(slices.Collect(places(j.at.Sheet, area)))
			}
		}
		moved = !j.result.Known() && c.shade(j) || moved
	}
	return moved
}

// fits reports whether a result can spill: not over content, merged cells or a table.
func (c *calculation) fits(j *job, area a1.Area) bool {
	if !c.hasRoom(area) || slices.ContainsFunc(c.book.Sheets[j.at.Sheet].Merged(), area.Overlaps) ||
		slices.ContainsFunc(c.scope.Tables, func(t formula.Table) bool { return t.Sheet == j.at.Sheet && area.Overlaps(t.Area) }) {
		return false
	}
	for at := range places(j.at.Sheet, area) {
		if at != j.at && !c.isFree(at) {
			return false
		}
	}
	return true
}

// shade makes the blank cells unknown that a stale formula could spill into, and
// reports whether that is new.
func (c *calculation) shade(j *job) bool {
	if _, maySpill := calc.Nature(c.parse(j.at, j.formula), j.at); !maySpill || j.shaded || c.ctx.Err() != nil {
		return false
	}
	j.shaded = true
	last := c.extents[j.at.Sheet]
	reach := func(rows, cols int) a1.Ref {
		for at := j.at; ; {
			next := formula.Place{Sheet: at.Sheet, Ref: a1.Ref{Row: at.Row + rows, Col: at.Col + cols}}
			if next.Row > last.Row || next.Col > last.Col {
				return a1.Whole.To
			}
			if !c.isFree(next) {
				return at.Ref
			}
			at = next
		}
	}
	area := a1.Area{From: j.at.Ref, To: a1.Ref{Row: reach(1, 0).Row, Col: reach(0, 1).Col}}
	if area.Cells() > 1 {
		c.shadows = append(c.shadows, formula.Range{Sheet: j.at.Sheet, Area: area})
	}
	return area.Cells() > 1
}
