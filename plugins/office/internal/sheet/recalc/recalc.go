// Package recalc works out which of a workbook's formulas need calculating, and
// has package calc calculate them, each after the cells that it reads.
package recalc

import (
	"cmp"
	"context"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/calc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

// timeLimit bounds one calculation. What is not reached by then is stale.
const timeLimit = 20 * time.Second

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

	calculation *calculation
}

// Spill is the area that a formula's result takes, which may be only its own cell.
type Spill struct {
	a1.Area
	// Blocked is the area that the result needs, if other cells are in its way.
	// The formula is then stale.
	Blocked a1.Area
}

// After gives the results that the edits change, those of new formulas included.
// A new formula means what it would if it were typed into today's Excel. Formulas
// can also be named that are outdated for another reason.
func After(ctx context.Context, b *book.Book, scope *formula.Scope, edits map[formula.Place]Content, outdated ...formula.Place) Outcome {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	c := newCalculation(ctx, b, scope, edits)
	c.findOutdated(outdated)
	return c.run()
}

// Outdated gives those of some formulas that would not get their saved result again.
// What depends only on the others can then keep its own, even if it could not be calculated.
func Outdated(ctx context.Context, b *book.Book, scope *formula.Scope, doubted []formula.Place) (outdated []formula.Place) {
	if len(doubted) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	c := newCalculation(ctx, b, scope, nil)
	for _, at := range doubted {
		c.outdate(at, nil)
	}
	for at, v := range c.run().Results {
		j := cmp.Or(c.owners[at], c.owners[c.vacated[at]])
		if saved := b.Sheets[at.Sheet].Value(at.Ref); !same(v, saved) || v.Kind == book.None && at == j.at {
			outdated = append(outdated, j.at)
		}
	}
	return outdated
}

// same compares numbers by the digits that a spreadsheet shows.
func same(a, b book.Value) bool {
	x, okX := a.Float()
	y, okY := b.Float()
	return a == b || okX && okY && numfmt.Plain(x) == numfmt.Plain(y)
}

// Evaluator gives a function for the values of a formula that stands in no cell,
// such as a validation's, as seen from a place after the edits. Its result is nil
// if any of them is stale.
func (o Outcome) Evaluator(ctx context.Context) func(text string, at formula.Place) []book.Value {
	c := o.calculation
	calculator := calc.New(ctx, c, c.scope, c.book.Epoch)
	return func(text string, at formula.Place) (values []book.Value) {
		result, _ := calculator.Evaluate(c.scope.Parse(text, at), at, at.Area())
		rows, cols := result.Size()
		for i := range rows * cols {
			if values = append(values, result.At(i/cols, i%cols).Stored()); values[i].Kind == book.None {
				return nil
			}
		}
		return values
	}
}

// Complete gives results to the formulas that were saved without one, as a
// spreadsheet program does when it opens the file. The book is then only for reading.
func Complete(ctx context.Context, b *book.Book) error {
	limited, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	c := newCalculation(limited, b, nil, nil)
	if len(c.jobs) == 0 {
		return nil
	}
	tables, _ := b.Tables() // Formulas that need a damaged table stay stale.
	c.scope = b.Scope(tables)
	for _, j := range c.jobs {
		j.wanted = true
	}
	results := c.run().Results
	b.Fill(results)
	return ctx.Err()
}
