package formula

import (
	"cmp"
	"iter"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
)

// Broken stands in a formula for cells that are gone.
const Broken = "#REF!"

// A Mention is a reference to cells of one sheet, as a formula spells it.
type Mention struct {
	Range
	Ranged   bool // whether it has two corners, as B2:B2 does
	from, to a1.Corner
}

// Fixed reports which of the reference's first and last lines have a $.
func (m Mention) Fixed(x a1.Axis) (first, last bool) {
	if x == a1.Rows {
		return m.from.FixedRow, m.to.FixedRow
	}
	return m.from.FixedCol, m.to.FixedCol
}

// Move gives a formula of a sheet with the area that move chooses for each of its
// references, or [Broken] for one that is not kept. Whole rows and columns stay
// whole, and a reference to a run of sheets stays as it is.
func (s *Scope) Move(formula string, sheet int, move func(Mention) (to a1.Area, kept bool)) string {
	return rewrite(formula, func(t token) token {
		if t.kind != reference {
			return t
		}
		first, last, ok := s.sheets(t.sheet, sheet)
		if !ok || first != last {
			return t
		}
		m := mention(t.text, first)
		switch to, kept := move(m); {
		case !kept:
			t.text = Broken
		case to != m.Area:
			t.text = m.spell(to)
		}
		return t
	})
}

// Mentions yields the references that [Scope.Move] would move.
func (s *Scope) Mentions(formula string, sheet int) iter.Seq[Mention] {
	return func(yield func(Mention) bool) {
		more := true
		s.Move(formula, sheet, func(m Mention) (a1.Area, bool) {
			more = more && yield(m)
			return m.Area, true
		})
	}
}

func mention(text string, sheet int) Mention {
	start, end, two := strings.Cut(text, ":")
	from, _ := a1.ParseCorner(start)
	to, _ := a1.ParseCorner(cmp.Or(end, start))
	if to.Row > 0 && from.Row > to.Row {
		from.Row, from.FixedRow, to.Row, to.FixedRow = to.Row, to.FixedRow, from.Row, from.FixedRow
	}
	if to.Col > 0 && from.Col > to.Col {
		from.Col, from.FixedCol, to.Col, to.FixedCol = to.Col, to.FixedCol, from.Col, from.FixedCol
	}
	area := a1.Area{
		From: a1.Ref{Row: cmp.Or(from.Row, 1), Col: cmp.Or(from.Col, 1)},
		To:   a1.Ref{Row: cmp.Or(to.Row, a1.MaxRow), Col: cmp.Or(to.Col, a1.MaxCol)},
	}
	return Mention{Range{sheet, area}, two, from, to}
}

func (m Mention) spell(a a1.Area) string {
	corner := func(c a1.Corner, to a1.Ref) string {
		c.Row, c.Col = min(c.Row, 1)*to.Row, min(c.Col, 1)*to.Col // What was left out stays so.
		return c.String()
	}
	if !m.Ranged && a.From == a.To {
		return corner(m.from, a.From)
	}
	return corner(m.from, a.From) + ":" + corner(m.to, a.To)
}

// MoveRows is like [Scope.Move] for the rows of references, other than those to
// whole rows and columns. fixed is set if the reference's last row has a $.
func (s *Scope) MoveRows(formula string, sheet int, move func(r Range, fixed bool) (top, bottom int)) string {
	return s.Move(formula, sheet, func(m Mention) (a1.Area, bool) {
		if m.from.Row == 0 || m.from.Col == 0 {
			return m.Area, true
		}
		return m.Rows(move(m.Range, m.to.FixedRow)), true
	})
}
