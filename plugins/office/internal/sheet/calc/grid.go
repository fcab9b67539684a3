package calc

import (
	"iter"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

// maxItems bounds the items that one array holds.
const maxItems = 1 << 21

type shape struct{ rows, cols int }

func shapeOf(a a1.Area) shape { return shape{a.To.Row - a.From.Row + 1, a.To.Col - a.From.Col + 1} }

func (s shape) size() int { return s.rows * s.cols }

func (s shape) union(t shape) shape { return shape{max(s.rows, t.rows), max(s.cols, t.cols)} }

func (s shape) isVector() bool { return s.rows == 1 || s.cols == 1 }

// positions yields every row and column, row after row.
func (s shape) positions() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for row := range s.rows {
			for col := range s.cols {
				if !yield(row, col) {
					return
				}
			}
		}
	}
}

// A grid is an array, or a reference whose cells are read when they are needed.
// Only its top left part is held, and all its other items are alike, so that A:A
// and what is worked out from it cost no more than the rows in use.
type grid struct {
	shape
	held shape
	rest Value

	items []Value // of an array

	cells  *Calculator // of a reference
	corner formula.Place
	others []Value // the further areas of a union, or of a run of sheets
}

func (g *grid) value() Value { return Value{kind: gridded, grid: g} }

func (c *Calculator) reference(sheet int, a a1.Area) Value {
	s, last := shapeOf(a), c.cells.Extent(sheet)
	held := shape{min(s.rows, last.Row-a.From.Row+1), min(s.cols, last.Col-a.From.Col+1)}
	if held.rows <= 0 || held.cols <= 0 {
		held = shape{}
	}
	if s.size() == 1 {
		held = s
	}
	return (&grid{shape: s, held: held, rest: empty, cells: c, corner: formula.Place{Sheet: sheet, Ref: a.From}}).value()
}

// array makes an array of the items that a function gives.
func array(s shape, item func(row, col int) Value) Value {
	vouch(s.rows <= maxItems && s.cols <= maxItems && s.size() <= maxItems)
	g := &grid{shape: s, held: s, items: make([]Value, 0, s.size())}
	for row, col := range s.positions() {
		g.items = append(g.items, item(row, col))
	}
	return g.value()
}

// asGrid takes a single value for an array of one. An error is raised.
func (v Value) asGrid() *grid {
	if v.sound().kind == gridded {
		return v.grid
	}
	return &grid{shape: shape{1, 1}, held: shape{1, 1}, items: []Value{v}}
}

func (g *grid) place(row, col int) formula.Place {
	return formula.Place{Sheet: g.corner.Sheet, Ref: a1.Ref{Row: g.corner.Row + row, Col: g.corner.Col + col}}
}

func (g *grid) area() a1.Area {
	return a1.Area{From: g.corner.Ref, To: g.place(g.rows-1, g.cols-1).Ref}
}

func (g *grid) at(row, col int) Value {
	switch {
	case row >= g.held.rows || col >= g.held.cols:
		return g.rest
	case g.cells == nil:
		return g.items[row*g.held.cols+col]
	}
	g.cells.step()
	v := g.cells.cells.Value(g.place(row, col))
	vouch(v.Known())
	return v
}

// item counts row after row.
func (g *grid) item(i int) Value {
	if g.cols == 1 {
		return g.at(i, 0)
	}
	return g.at(i/g.cols, i%g.cols)
}

// all yields the items row after row, but leaves out blanks that are not held.
func (g *grid) all() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for row, col := range g.filled().positions() {
			if !yield(g.at(row, col)) {
				return
			}
		}
	}
}

// filled is the part outside of which all is blank.
func (g *grid) filled() shape {
	if g.rest.kind == blank {
		return g.held
	}
	vouch(g.size() <= 16*maxItems)
	return g.shape
}

// part gives a rectangle of the grid. That of a reference is a reference.
func (g *grid) part(row, col int, s shape) Value {
	if g.cells != nil {
		return g.cells.reference(g.corner.Sheet, a1.Area{From: g.place(row, col).Ref, To: g.place(row+s.rows-1, col+s.cols-1).Ref})
	}
	return array(s, func(r, c int) Value { return g.at(row+r, col+c) })
}

func (g *grid) row(row int) Value { return g.part(row, 0, shape{1, g.cols}) }

func (g *grid) column(col int) Value { return g.part(0, col, shape{g.rows, 1}) }

func (g *grid) transposed() *grid {
	t := array(shape{g.held.cols, g.held.rows}, func(row, col int) Value { return g.at(col, row) }).grid
	t.shape, t.rest = shape{g.cols, g.rows}, g.rest
	return t
}

// lift applies a function of single values to arrays, item by item. It gets the
// items in a slice that it must not keep.
func lift(args []Value, f func(items []Value) Value) Value {
	var whole, held shape
	for _, arg := range args {
		if arg.isMany() {
			whole, held = whole.union(arg.grid.shape), held.union(arg.grid.held)
		}
	}
	for _, arg := range args {
		if arg.isMany() && arg.grid.shape != whole {
			held = whole
		}
	}
	items := make([]Value, len(args))
	item := func(row, col int) Value {
		for i, arg := range args {
			items[i] = arg.At(row, col)
		}
		return f(items)
	}
	result := array(held, item)
	if result.grid.shape = whole; held != whole {
		result.grid.rest = item(whole.rows-1, whole.cols-1)
	}
	return result
}
