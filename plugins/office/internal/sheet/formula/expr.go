package formula

import "github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"

// An Expr is a parsed formula, or a part of one.
type Expr interface{ expr() }

// The kinds of [Expr].
type (
	// Number is a constant.
	Number float64
	// Text is a constant.
	Text string
	// Bool is a constant.
	Bool bool
	// Error is a constant such as #N/A.
	Error string
	// Array is a rectangle of constants, row after row.
	Array [][]Expr
	// Omitted is an argument that was left empty.
	Omitted struct{}
	// Variable is a name that the workbook does not define, in upper case. LET may bind it.
	Variable string
	// Foreign stands for cells of another workbook.
	Foreign struct{}

	// Reference names the same cells on a run of sheets, which is mostly one.
	Reference struct {
		First, Last int
		Ranged      bool // whether it has two corners, as B2:B2 and a table do
		from, to    a1.Corner
		origin      a1.Ref // the cell for which the corners are written
	}

	// Call applies a function, named in upper case, or an operator, named by its
	// sign or by one of the constants below.
	Call struct {
		Name string
		Args []Expr
	}
)

// The operators that have no sign of their own.
const (
	Negation     = "(-)"
	Identity     = "(+)"
	Brackets     = "()"
	Definition   = "(name)" // Its argument is what a defined name stands for.
	Intersection = " "
	Union        = ","
)

func (Number) expr()     {}
func (Text) expr()       {}
func (Bool) expr()       {}
func (Error) expr()      {}
func (Array) expr()      {}
func (Omitted) expr()    {}
func (Variable) expr()   {}
func (Foreign) expr()    {}
func (*Reference) expr() {}
func (*Call) expr()      {}

// Walk visits an expression and all its parts, each with the function or operator
// that it is an argument of. It looks through brackets and defined names.
func Walk(x Expr, visit func(x Expr, caller string)) { walk(x, "", visit) }

func walk(x Expr, caller string, visit func(Expr, string)) {
	visit(x, caller)
	if call, ok := x.(*Call); ok {
		if call.Name != Brackets && call.Name != Definition && call.Name != Union {
			caller = call.Name
		}
		for _, arg := range call.Args {
			walk(arg, caller, visit)
		}
	}
}

// Area gives the cells that the reference means in the formula at ref.
func (r *Reference) Area(ref a1.Ref) a1.Area {
	from := r.corner(r.from, ref, a1.Whole.From)
	return from.Area().Union(r.corner(r.to, ref, a1.Whole.To).Area())
}

func (r *Reference) corner(c a1.Corner, ref, edge a1.Ref) a1.Ref {
	move := func(n int, fixed bool, by, size, edge int) int {
		switch {
		case n == 0:
			return edge
		case fixed:
			return n
		}
		return wrap(n+by, size)
	}
	return a1.Ref{
		Row: move(c.Row, c.FixedRow, ref.Row-r.origin.Row, a1.MaxRow, edge.Row),
		Col: move(c.Col, c.FixedCol, ref.Col-r.origin.Col, a1.MaxCol, edge.Col),
	}
}
