package calc

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

// Cells is the workbook as formulas see it.
type Cells interface {
	// Value gives a cell's value, calculating it first if need be. Once it is
	// known it must not change.
	Value(formula.Place) Value
	// Extent gives a row and a column beyond which a sheet is blank.
	Extent(sheet int) a1.Ref
	// Formula gives the text of a cell's formula, or "".
	Formula(formula.Place) string
	// Block gives the area that the array formula in a cell fills.
	Block(formula.Place) (a1.Area, bool)
	// Visibility tells whether a cell's row is shown.
	Visibility(formula.Place) Visibility
}

// Visibility tells whether a row is shown, and if not, why.
type Visibility uint8

// The states of a row.
const (
	Shown Visibility = iota
	HiddenByHand
	HiddenByFilter
	HiddenSomehow
)

// Calculator evaluates the formulas of one workbook, and keeps what it learns of
// large ranges from one to the next. It is not safe for concurrent use.
type Calculator struct {
	cells    Cells
	scope    *formula.Scope
	calendar calendar
	formats  *numfmt.Formatter
	now      time.Time
	stopped  func() error
	steps    int
	memory
}

// New returns a calculator whose results are all unknown once ctx has ended.
func New(ctx context.Context, cells Cells, scope *formula.Scope, epoch numfmt.Epoch) *Calculator {
	return &Calculator{cells: cells, scope: scope, calendar: calendar(epoch), formats: numfmt.New(epoch), now: time.Now(), stopped: ctx.Err}
}

// step counts a small piece of work, and gives up when the time is over.
func (c *Calculator) step() {
	if c.steps++; c.steps%1024 == 0 {
		vouch(c.stopped() == nil)
	}
}

// A mode says what becomes of a range that stands where one value is expected.
type mode uint8

const (
	intersecting mode = iota // The cell in the formula's own row or column is taken.
	lifting                  // The result is an array.
	undecided                // Which of the two Excel does is not known.
)

// An evaluation is the work on one formula.
type evaluation struct {
	*Calculator
	at        formula.Place
	own       a1.Area // what ROW() and COLUMN() tell of
	plain     bool    // whether it is stored as an ordinary formula
	variables []variable
	lifted    bool // whether a range that a function gave has been lifted over
}

type variable struct {
	name  formula.Variable
	value Value
}

// Evaluate gives the result of the formula in a cell. A plain formula, whose block
// is zero, gives one value, by implicit intersection. An array formula may give
// many; its block is the area that it was entered in. needsArray adds to
// [Nature] what only the values tell, as when INDIRECT gives a range.
func (c *Calculator) Evaluate(x formula.Expr, at formula.Place, block a1.Area) (result Value, needsArray bool) {
	defer func() {
		if p := recover(); p != nil && p != (doubt{}) {
			panic(p)
		}
	}()
	vouch(c.stopped() == nil)
	e, m := &evaluation{Calculator: c, at: at, own: block}, lifting
	if block == (a1.Area{}) {
		e.plain, e.own, m = true, at.Area(), intersecting
	}
	v := e.operand(e.outermost(x, m), m)
	if v.isMany() && !e.plain {
		return array(v.grid.shape, func(row, col int) Value { return shown(v.grid.at(row, col)) }), true
	}
	return shown(v.At(0, 0)), e.lifted
}

func shown(v Value) Value {
	if v.isEmpty() {
		return number(0)
	}
	return v
}

// outermost evaluates a whole formula. If that ends in a sum or a difference which
// nearly cancels out, Excel makes it 0; anywhere else it keeps the remainder.
func (e *evaluation) outermost(x formula.Expr, m mode) Value {
	if c, ok := x.(*formula.Call); ok && (c.Name == "+" || c.Name == "-") {
		return e.call(lastOperations[c.Name], c.Args, m)
	}
	return e.eval(x, m)
}

func (e *evaluation) eval(x formula.Expr, m mode) Value {
	switch x := x.(type) {
	case formula.Number:
		return number(float64(x))
	case formula.Text:
		return text(string(x))
	case formula.Bool:
		return boolean(bool(x))
	case formula.Error:
		return failure(string(x))
	case formula.Omitted:
		return Value{kind: omitted}
	case formula.Array:
		return array(shape{len(x), len(x[0])}, func(row, col int) Value { return e.eval(x[row][col], m) })
	case *formula.Reference:
		area := x.Area(e.at.Ref)
		v := e.reference(x.First, area)
		for sheet := x.First + 1; sheet <= x.Last; sheet++ {
			v.grid.others = append(v.grid.others, e.reference(sheet, area))
		}
		return v
	case formula.Variable:
		for _, v := range slices.Backward(e.variables) {
			if v.name == x {
				return v.value
			}
		}
	case *formula.Call:
		if x.Name == "LET" {
			return e.let(x.Args, m)
		}
		if f := functions[x.Name]; f != nil {
			return e.call(f, x.Args, m)
		}
	}
	panic(doubt{})
}

func (e *evaluation) let(args []formula.Expr, m mode) Value {
	vouch(len(args) >= 3 && len(args)%2 == 1)
	if m == intersecting {
		m = undecided
	}
	outer := len(e.variables)
	for ; len(args) > 1; args = args[2:] {
		name, ok := args[0].(formula.Variable)
		vouch(ok)
		value := e.eval(args[1], m)
		e.variables = append(e.variables, variable{name, value})
	}
	result := e.eval(args[0], m)
	e.variables = e.variables[:outer]
	return result
}

// operand gives what stands for v where one value is expected: that value, or
// many to lift over.
func (e *evaluation) operand(v Value, m mode) Value {
	if v.kind != gridded {
		return v
	}
	g := v.grid
	vouch(g.others == nil)
	switch {
	case g.size() == 1:
		return g.at(0, 0)
	case g.cells == nil || m == lifting:
		return v
	}
	vouch(m == intersecting)
	row, col := e.at.Row-g.corner.Row, e.at.Col-g.corner.Col
	if g.rows == 1 {
		row = 0
	}
	if g.cols == 1 {
		col = 0
	}
	if row < 0 || row >= g.rows || col < 0 || col >= g.cols {
		return errValue
	}
	return g.at(row, col)
}

// settled is a+b, or 0 if they cancel out in all but their last three bits.
func settled(a, b float64) float64 {
	if sum := a + b; sum == 0 || math.Ilogb(sum) > math.Ilogb(a)-50 {
		return sum
	}
	return 0
}
