// Package recalc works out which formulas an edit outdates, and their new
// results where those can be trusted.
//
// Excelize does the arithmetic, on a copy of just the cells that are read. It
// does not agree with Excel on everything, so a formula first has to reproduce
// its saved result from the old cells. One that does not is left stale.
package recalc

import (
	"context"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

// passTime is how long the old and the new results may each take. What is not
// reached by then is stale.
const passTime = 8 * time.Second

// Content is what an edit puts in a cell: a formula, or else a value.
type Content struct {
	Formula string
	Value   book.Value
}

// Results holds the new value of each outdated cell. A stale one has none.
type Results map[formula.Place]book.Value

// Outcome is what a calculation finds.
type Outcome struct {
	// Results also holds the cells that a formula spills into. One that it no
	// longer reaches has no value.
	Results Results
	// Spills has an entry for each new formula that has to be stored as an array
	// formula, even if it is stale, and for each outdated one that is stored to spill.
	Spills map[formula.Place]Spill
}

// Spill is the area that a formula's result takes, which may be only its own cell.
type Spill struct {
	a1.Area
	// Blocked is the area that the result needs, if other cells are in its way.
	// The formula is then stale.
	Blocked a1.Area
}

// After gives the results that the edits change, those of new formulas included.
// A new formula means what it would if it were typed into today's Excel.
func After(ctx context.Context, b *book.Book, scope *formula.Scope, edits map[formula.Place]Content) Outcome {
	c := &calculation{
		book: b, scope: scope, edits: edits,
		edited: slices.SortedFunc(maps.Keys(edits), formula.Place.Compare),
		engine: newEngine(len(b.Sheets), b.Epoch),
		known:  Results{}, distrusted: map[formula.Place]bool{},
	}
	c.outdated = c.findOutdated()
	order := slices.SortedFunc(maps.Keys(c.outdated), formula.Place.Compare)

	results := Results{}
	pass(ctx, order, c.verify)
	pass(ctx, order, func(ctx context.Context, at formula.Place) { results[at], _ = c.newValue(ctx, at) })
	spills := map[formula.Place]Spill{}
	for at, edit := range edits {
		if formula.IsElementwise(edit.Formula) {
			spills[at] = Spill{Area: at.Area()}
		}
	}
	return Outcome{results, spills}
}

type calculation struct {
	book   *book.Book
	scope  *formula.Scope
	edits  map[formula.Place]Content
	edited []formula.Place // the keys of edits, in order
	engine *engine

	outdated   map[formula.Place]bool
	distrusted map[formula.Place]bool
	known      Results // of the formulas that were calculated or are under way
}

func pass(ctx context.Context, order []formula.Place, step func(context.Context, formula.Place)) {
	ctx, cancel := context.WithTimeout(ctx, passTime)
	defer cancel()
	for _, at := range order {
		step(ctx, at)
	}
}

func (c *calculation) cell(at formula.Place) book.Cell { return c.book.Sheets[at.Sheet].Cell(at.Ref) }

// verify distrusts a formula unless the old cells give its saved result.
func (c *calculation) verify(ctx context.Context, at formula.Place) {
	cell := c.cell(at)
	if _, edited := c.edits[at]; edited || cell.Formula == nil || cell.Value().Kind == book.None {
		return
	}
	got := c.evaluate(ctx, at, cell.Formula.At(at.Ref), c.oldValue)
	c.distrusted[at] = !same(got, cell.Value())
}

func same(a, b book.Value) bool {
	x, okX := a.Float()
	y, okY := b.Float()
	if okX && okY {
		return math.Abs(x-y) <= 1e-9*max(math.Abs(x), math.Abs(y), 1e-3)
	}
	return a == b
}

// A lookup gives a cell's value, and false if that is not known.
type lookup func(context.Context, formula.Place) (book.Value, bool)

func (c *calculation) oldValue(_ context.Context, at formula.Place) (book.Value, bool) {
	cell := c.cell(at)
	return cell.Value(), cell.Formula == nil || cell.Value().Kind != book.None
}

func (c *calculation) newValue(ctx context.Context, at formula.Place) (book.Value, bool) {
	if v, ok := c.known[at]; ok {
		return v, v.Kind != book.None
	}
	edit, edited := c.edits[at]
	text := edit.Formula
	if edited && text == "" {
		return edit.Value, true
	}
	if !edited {
		if v, ok := c.oldValue(ctx, at); ok && !c.outdated[at] {
			return v, true
		}
		f := c.cell(at).Formula
		if f == nil || f.Block != (a1.Area{}) || c.distrusted[at] {
			return book.Value{}, false
		}
		text = f.At(at.Ref)
	}
	c.known[at] = book.Value{} // which is what a circular reference finds
	v := c.evaluate(ctx, at, text, c.newValue)
	c.known[at] = v
	return v, v.Kind != book.None
}

// evaluate gives a formula's result, or none if that cannot be had.
func (c *calculation) evaluate(ctx context.Context, at formula.Place, text string, valueOf lookup) book.Value {
	if ctx.Err() != nil {
		return book.Value{}
	}
	f := c.scope.Resolve(text, at)
	if f.Hidden || f.Foreign || formula.IsElementwise(f.Text) {
		return book.Value{}
	}
	testsBlank := formula.ComparesWithEmptyText(f.Text)
	for _, r := range f.Reads {
		blanks := r.Cells()
		for input := range c.cellsIn(r) {
			v, ok := valueOf(ctx, input)
			if !ok || !c.engine.hold(input, v) {
				return book.Value{}
			}
			if v.Kind != book.None {
				blanks--
			}
		}
		if testsBlank && blanks > 0 { // Excelize does not take an empty cell for "".
			return book.Value{}
		}
	}
	return c.engine.calculate(at, f)
}

// cellsIn yields the places that hold something before or after the edit.
func (c *calculation) cellsIn(r formula.Range) iter.Seq[formula.Place] {
	return func(yield func(formula.Place) bool) {
		for ref := range c.book.Sheets[r.Sheet].Cells(r.Area) {
			at := formula.Place{Sheet: r.Sheet, Ref: ref}
			if _, edited := c.edits[at]; !edited && !yield(at) {
				return
			}
		}
		first, _ := slices.BinarySearchFunc(c.edited, formula.Place{Sheet: r.Sheet, Ref: r.From}, formula.Place.Compare)
		for _, at := range c.edited[first:] {
			if at.Sheet != r.Sheet || at.Row > r.To.Row || r.Contains(at.Ref) && !yield(at) {
				return
			}
		}
	}
}
