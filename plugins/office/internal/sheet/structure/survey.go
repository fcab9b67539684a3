package structure

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

// survey looks at every formula before anything moves.
func (s *splicer) survey() {
	var pairings []pairing
	s.eachFormula(func(at formula.Place, f *book.Formula, x formula.Expr) {
		if _, kept := s.Ref(at.Ref); at.Sheet == s.index && !kept {
			return
		}
		if s.hasTextAddress(at, f.Text) {
			s.remark(textLabel, at)
		}
		if x == nil && s.doubtsText(f.At(at.Ref), at) || x != nil && s.doubts(x, at) {
			s.Doubted = append(s.Doubted, at)
		}
		s.remarkOnMisses(x, at)
		if p := s.pairing(at, x); len(p.lists) > 0 {
			pairings = append(pairings, p)
		}
	})
	s.hold(pairings)
}

func (s *splicer) moves(at formula.Place) bool {
	return at.Sheet == s.index && s.Axis.Of(at.Ref) >= s.At
}

func (s *splicer) isHere(r *formula.Reference) bool { return r.First <= s.index && s.index <= r.Last }

// resizes reports whether a range may gain or lose lines. One that runs to the sheet's end always does.
func (s *splicer) resizes(a a1.Area, ranged bool) bool {
	return s.Alters(a) || ranged && (s.isList(a) || s.Axis.Of(a.To) == s.Axis.Max())
}

// doubts reports whether the splice may change a formula's result.
func (s *splicer) doubts(x formula.Expr, at formula.Place) (doubted bool) {
	placed, near := false, s.moves(at)
	formula.Walk(x, func(x formula.Expr, caller string) {
		switch x := x.(type) {
		case *formula.Call:
			placed = placed || dependsOnPlace(x)
			doubted = doubted || x.Name == "INDIRECT"
		case *formula.Reference:
			area, here := x.Area(at.Ref), s.isHere(x)
			first, last := s.Axis.Span(area)
			near = near || here
			doubted = doubted || here && (s.resizes(area, x.Ranged) || x.First < x.Last && last >= s.At)
			// Where one value is wanted of a range, it is the one in the formula's own line.
			doubted = doubted || first < last && s.moves(at) != (here && first >= s.At) && isOperator(caller)
		}
	})
	return doubted || placed && near
}

// doubtsText is for a formula that cannot be parsed, and so may read any cell.
func (s *splicer) doubtsText(text string, at formula.Place) bool {
	for m := range s.scope.Mentions(text, at.Sheet) {
		if m.Sheet == s.index && s.resizes(m.Area, m.Ranged) {
			return true
		}
	}
	for range s.sheet.Cells(s.Lines()) {
		return s.Count < 0
	}
	return false
}

// dependsOnPlace reports whether the result of a function or a name depends on where cells are.
func dependsOnPlace(call *formula.Call) (depends bool) {
	switch call.Name {
	case "COLUMN", "FORMULATEXT", "OFFSET", "ROW":
		return true
	case "CELL":
		return !slices.ContainsFunc(call.Args, func(x formula.Expr) bool {
			text, _ := x.(formula.Text)
			return strings.EqualFold(string(text), "filename")
		})
	case formula.Definition:
		formula.Walk(call, func(x formula.Expr, _ string) {
			r, ok := x.(*formula.Reference)
			depends = depends || ok && isRelative(r)
		})
	}
	return depends
}

func isRelative(r *formula.Reference) bool { return r.Area(a1.Whole.From) != r.Area(a1.Whole.To) }

func isOperator(name string) bool { return name == "" || name[0] < 'A' || name == "^" }

// remarkOnMisses tells where a formula follows as in Excel, and yet may no longer do what was meant.
func (s *splicer) remarkOnMisses(x formula.Expr, at formula.Place) {
	formula.Walk(x, func(x formula.Expr, caller string) {
		r, ok := x.(*formula.Reference)
		if !ok || !s.isHere(r) {
			return
		}
		area, line := r.Area(at.Ref), s.Axis.Of(at.Ref)
		first, last := s.Axis.Span(area)
		switch {
		case r.First < r.Last && last >= s.At:
			s.remark("not followed, since it reads the same cells on several sheets", at)
		case s.Count < 0 || !s.open || !s.moves(at):
		case first == s.At && first < last && last < line && slices.Contains(totals, caller), // a total that starts behind them
			line == s.At && area == s.Axis.With(at.Ref, line-1).Area() && isRelative(r): // a running balance
			s.remark(s.leftOutLabel(), at)
		}
	})
}
