package recalc

import (
	"context"
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/calc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

const (
	// maxDepth is how many formulas wait for one another on the goroutine's stack.
	maxDepth = 64
	// maxRounds bounds how often all is calculated again because results spill elsewhere.
	maxRounds = 16
)

// A job is a formula whose saved result cannot be used.
type job struct {
	at      formula.Place
	formula *book.Formula
	typed   bool // whether an edit brings it
	wanted  bool // whether its result is asked for, and not just there for others to read
	shaded  bool // whether it has been stale and may spill
	state   state
	result  calc.Value
	array   *array // nil for a plain formula
}

type state uint8

const (
	waiting state = iota
	underWay
	done
)

type calculation struct {
	ctx   context.Context
	book  *book.Book
	scope *formula.Scope
	edits map[formula.Place]Content
	grid

	jobs    []*job
	shared  map[*book.Formula]formula.Expr
	readers readerIndex

	calculator *calc.Calculator
	stack      []*job // those under way, each waiting for the next
	depth      int    // how many of them are on the goroutine's stack
	unwinding  bool
}

// newCalculation starts with a job for each new formula, and each with no saved result.
func newCalculation(ctx context.Context, b *book.Book, scope *formula.Scope, edits map[formula.Place]Content) *calculation {
	c := &calculation{ctx: ctx, book: b, scope: scope, edits: edits, grid: newGrid(b), shared: map[*book.Formula]formula.Expr{}}
	// Some libraries save 0 for every result, and ask for a calculation on opening.
	doubtsZero := b.Root.Child("x:calcPr").Bool("fullCalcOnLoad")
	for index, sheet := range b.Sheets {
		for _, ref := range sheet.EmptyTexts {
			c.reach(formula.Place{Sheet: index, Ref: ref})
		}
		for ref, cell := range sheet.Cells(a1.Whole) {
			at := formula.Place{Sheet: index, Ref: ref}
			if c.reach(at); cell.Formula == nil {
				continue
			}
			if _, edited := edits[at]; edited {
				c.vacate(at, cell.Formula)
			} else if v := cell.Value(); v.Kind == book.None || doubtsZero && v == book.NumberValue(0) {
				c.add(at, cell.Formula)
			}
		}
	}
	for at, edit := range edits {
		if c.reach(at); edit.Formula != "" {
			j := c.add(at, &book.Formula{Text: edit.Formula, Origin: at.Ref})
			j.typed, j.wanted = true, true
			if needsArray, _ := calc.Nature(c.parse(j.at, j.formula), at); needsArray {
				j.array = &array{Spill: Spill{Area: at.Area()}, spills: true}
			}
		}
	}
	return c
}

func (c *calculation) add(at formula.Place, f *book.Formula) *job {
	j := &job{at: at, formula: f}
	c.jobs, c.owners[at] = append(c.jobs, j), j
	if f.Block.From == at.Ref {
		j.array = &array{spills: f.Spills}
		c.vacate(at, f)
		c.claim(j, f.Block)
	}
	return j
}

func (c *calculation) parse(at formula.Place, f *book.Formula) formula.Expr {
	x, ok := c.shared[f]
	if !ok {
		if x = c.scope.Parse(f.Text, formula.Place{Sheet: at.Sheet, Ref: f.Origin}); f.Shared {
			c.shared[f] = x
		}
	}
	return x
}

// run calculates in rounds. Each takes for granted where results spill, and the
// last is the one that finds them there.
func (c *calculation) run() Outcome {
	// With this option Excel rounds every number to its cell's format.
	settings := c.book.Root.Child("x:calcPr")
	if settings.Attr("fullPrecision") != "" && !settings.Bool("fullPrecision") {
		return c.outcome()
	}
	for range maxRounds {
		c.calculator = calc.New(c.ctx, c, c.scope, c.book.Epoch)
		slices.SortFunc(c.jobs, func(a, b *job) int { return a.at.Compare(b.at) })
		for _, j := range c.jobs {
			if j.wanted || j.array != nil {
				c.finish(j)
			}
		}
		if !c.placeSpills() {
			break
		}
		c.forget()
		for _, j := range c.jobs {
			j.state, j.result = waiting, calc.Value{}
		}
	}
	return c.outcome()
}

// finish calculates a job, and those that were put off on the way.
func (c *calculation) finish(j *job) {
	for c.start(j); len(c.stack) > 0; {
		c.unwinding = false
		c.attempt(c.stack[len(c.stack)-1])
	}
}

// start calculates a job that is waiting. At too great a depth it is put off
// instead: the attempts that wait for it are given up, and finish takes them up
// again from the innermost, so that a chain of any length needs little stack.
func (c *calculation) start(j *job) {
	if j.state != waiting || c.unwinding {
		return
	}
	j.state, c.stack = underWay, append(c.stack, j)
	if c.unwinding = c.depth == maxDepth; !c.unwinding {
		c.attempt(j)
	}
}

func (c *calculation) attempt(j *job) {
	var block a1.Area
	switch {
	case j.typed || j.array != nil && j.array.spills:
		block = j.at.Area()
	case j.array != nil:
		block = j.formula.Block
	}
	var result calc.Value
	needsArray := false
	if c.depth++; c.ctx.Err() == nil {
		result, needsArray = c.calculator.Evaluate(c.parse(j.at, j.formula), j.at, block)
	}
	if c.depth--; c.unwinding {
		return
	}
	j.state, j.result, c.stack = done, result, c.stack[:len(c.stack)-1]
	if j.typed && needsArray && j.array == nil {
		j.array = &array{Spill: Spill{Area: j.at.Area()}, spills: true}
	}
}

func (c *calculation) outcome() Outcome {
	o := Outcome{Results{}, map[formula.Place]Spill{}, c}
	for at, anchor := range c.vacated {
		if _, edited := c.edits[anchor]; edited || c.owners[anchor].wanted {
			o.Results[at] = book.Value{}
		}
	}
	for at, j := range c.owners {
		if !j.wanted {
			continue
		}
		o.Results[at] = j.valueAt(at.Ref).Stored()
		if at == j.at && j.array != nil && j.array.spills {
			o.Spills[at] = j.array.Spill
		}
	}
	return o
}
