package calc

import (
	"regexp"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

var references = family{
	"INDEX":    def("in|nn", indexInto).with(wary),
	"OFFSET":   def("pnn|nn", offset).with(volatile | wary),
	"INDIRECT": def("t|b", indirect).with(volatile | wary),
	"ADDRESS":  def("nn|nbt", address),
	"ROWS":     def("i", func(c *call) Value { return integer(c.grid(0).rows) }),
	"COLUMNS":  def("i", func(c *call) Value { return integer(c.grid(0).cols) }),
	"ROW":      def("|p", func(c *call) Value { return c.coordinates(shape{a1.MaxRow, 1}, func(r a1.Ref) int { return r.Row }) }),
	"COLUMN":   def("|p", func(c *call) Value { return c.coordinates(shape{1, a1.MaxCol}, func(r a1.Ref) int { return r.Col }) }),

	// These two are how a file spells A1# and @A1:A9.
	"ANCHORARRAY": def("r", func(c *call) Value {
		at := c.grid(0).corner
		c.only(0)
		block, ok := c.cells.Block(at)
		vouch(ok)
		return c.reference(at.Sheet, block)
	}).with(spills),
	"SINGLE": def("i", func(c *call) Value { return c.operand(c.args[0], intersecting).At(0, 0) }),
}

func indexInto(c *call) Value {
	g, row, col := c.grid(0), c.whole(1), c.whole(2)
	if len(c.args) == 2 {
		vouch(g.isVector() || g.cells == nil && !c.plain)
		if g.rows == 1 {
			row, col = 0, row
		}
	}
	vouch(c.wholeOr(3, 1) == 1)
	require(row >= 0 && col >= 0, errValue)
	require(row <= g.rows && col <= g.cols, errRef)
	s := g.shape
	if row > 0 {
		s.rows = 1
	}
	if col > 0 {
		s.cols = 1
	}
	part := g.part(max(row-1, 0), max(col-1, 0), s)
	if !part.isReference() && !part.isMany() {
		return part.At(0, 0)
	}
	return part
}

func offset(c *call) Value {
	g := c.grid(0)
	s := shape{c.option(3, g.rows), c.option(4, g.cols)}
	vouch((s.rows > 0 || c.num(3) == 0) && (s.cols > 0 || c.num(4) == 0))
	row, col := c.whole(1), c.whole(2)
	require(s.size() > 0 && a1.Whole.Contains(g.place(row, col).Ref) && a1.Whole.Contains(g.place(row+s.rows-1, col+s.cols-1).Ref), errRef)
	return g.part(row, col, s)
}

func indirect(c *call) Value {
	require(c.str(0) != "", errRef)
	vouch(c.wholeOr(1, 1) == 1) // not the R1C1 notation
	x := c.scope.Parse(c.str(0), c.at)
	if name, ok := x.(*formula.Call); ok && name.Name == formula.Definition {
		x = name.Args[0]
	}
	r, ok := x.(*formula.Reference)
	vouch(ok && r.First == r.Last)
	return c.reference(r.First, r.Area(c.at.Ref))
}

var plainSheetName = regexp.MustCompile(`^[A-Za-z_][A-Za-z_0-9]*$`)

func address(c *call) Value {
	ref, style := a1.Ref{Row: c.whole(0), Col: c.whole(1)}, c.option(2, 1)
	vouch(c.option(3, 1) == 1)
	require(a1.Whole.Contains(ref) && style >= 1 && style <= 4, errValue)
	cell := a1.Corner{Ref: ref, FixedRow: style <= 2, FixedCol: style%2 == 1}.String()
	if !c.given(4) {
		return text(cell)
	}
	sheet := c.str(4)
	_, likeCell := a1.ParseRef(sheet)
	if plainSheetName.MatchString(sheet) && !likeCell {
		return text(sheet + "!" + cell)
	}
	vouch(strings.Contains(sheet, " ") && !strings.Contains(sheet, "'"))
	return text("'" + sheet + "'!" + cell)
}

// coordinates gives the numbers of a range's rows or columns, whichever fit the
// limit. Without lifting it gives only the first.
func (c *call) coordinates(limit shape, of func(a1.Ref) int) Value {
	g := c.reference(c.at.Sheet, c.own).grid
	if len(c.args) > 0 {
		g = c.grid(0)
	}
	s := shape{min(g.rows, limit.rows), min(g.cols, limit.cols)}
	if s.size() == 1 || c.mode == intersecting {
		return integer(of(g.corner.Ref))
	}
	vouch(c.mode == lifting)
	return array(s, func(row, col int) Value { return integer(of(g.place(row, col).Ref)) })
}
