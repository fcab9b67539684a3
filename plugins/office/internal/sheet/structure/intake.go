package structure

import (
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

// An intake knows which ranges take in the lines that are inserted right behind them.
type intake struct {
	open bool // whether any does
	// held has the formulas that read such a range in step with another that does not
	// grow, and pinned the named ranges among them.
	held   map[formula.Place]bool
	pinned map[formula.Range]bool
}

func (s *splicer) takenLabel() string { return "takes in the new " + s.Axis.String() + "s" }

func (s *splicer) leftOutLabel() string { return "leaves out the new " + s.Axis.String() + "s" }

// isList reports whether an area runs up to the new lines, and is not one that only lies beside them.
func (s *splicer) isList(a a1.Area) bool {
	across := s.Axis.Cross()
	return s.Adjoins(a) && across.Len(a) < across.Max() && (s.Axis.Len(a) > 1 || a.From == a.To)
}

// takesIn reports whether a list of records, such as a table, takes in the new lines.
func (s *splicer) takesIn(a a1.Area) bool { return s.open && s.Axis == a1.Rows && s.Adjoins(a) }

// list is what becomes of a list of records.
func (s *splicer) list(a a1.Area) (moved a1.Area, kept bool) {
	if s.takesIn(a) {
		return s.Extended(a)
	}
	return s.Area(a)
}

// fixedList is true of rows that are meant wherever the formula stands.
func (s *splicer) fixedList(m formula.Mention) bool {
	_, fixed := m.Fixed(s.Axis)
	return fixed && s.Axis == a1.Rows
}

func (s *splicer) nameTakesIn(m formula.Mention) bool {
	return m.Ranged && s.takesIn(m.Area) && s.isList(m.Area) && !s.pinned[m.Range]
}

// cellTakesIn reports whether a list in a cell's formula takes in the new lines. It does
// not in a running total, whose ranges end at each cell's own line. A new column is
// often of another kind than its neighbours, so only a total right behind it takes it in.
func (s *splicer) cellTakesIn(text string, at formula.Place, m formula.Mention) bool {
	sheet := s.Book.Sheets[at.Sheet]
	if block := sheet.Cell(at.Ref).Formula.Block; s.held[at] || block.From != block.To || s.Axis == a1.Columns && (at.Sheet != s.index || at.Col != s.At) {
		return false
	}
	if _, fixed := m.Fixed(s.Axis); fixed {
		return true
	}
	return !slices.ContainsFunc([]int{-1, 1}, func(step int) bool {
		next := s.Axis.With(at.Ref, s.Axis.Of(at.Ref)+step)
		f := sheet.Cell(next).Formula
		return f != nil && formula.Copy(f.At(next), next, at.Ref) == text
	})
}

// totals are the functions that read each of their ranges by itself.
var totals = []string{"AGGREGATE", "AVERAGE", "COUNT", "COUNTA", "MAX", "MEDIAN", "MIN", "PRODUCT", "SUBTOTAL", "SUM"}

// A pairing is the lists that one formula reads in step.
type pairing struct {
	at      formula.Place
	lists   []formula.Range
	unequal bool // whether one of them is as long as a range that does not grow
}

func (s *splicer) pairing(at formula.Place, x formula.Expr) pairing {
	p := pairing{at: at}
	if !s.open || s.Count < 0 {
		return p
	}
	var others []int // lengths
	formula.Walk(x, func(x formula.Expr, caller string) {
		r, ok := x.(*formula.Reference)
		if !ok || slices.Contains(totals, caller) {
			return
		}
		switch area := r.Area(at.Ref); {
		case s.Axis.Len(area) == 1:
		case r.First == s.index && r.Last == s.index && s.isList(area):
			p.lists = append(p.lists, formula.Range{Sheet: s.index, Area: area})
		default:
			others = append(others, s.Axis.Len(area))
		}
	})
	p.unequal = slices.ContainsFunc(p.lists, func(r formula.Range) bool { return slices.Contains(others, s.Axis.Len(r.Area)) })
	return p
}

// hold keeps ranges that are read in step at one length. A name serves many
// formulas, so one that is held holds the others that use it.
func (s *splicer) hold(pairings []pairing) {
	s.held, s.pinned = map[formula.Place]bool{}, map[formula.Range]bool{}
	named := map[formula.Range]bool{}
	for n := range s.Book.Root.Child("x:definedNames").Children() {
		for m := range s.scope.Mentions(n.Text(), formula.Everywhere) {
			named[m.Range], s.pinned[m.Range] = true, !s.nameTakesIn(m)
		}
	}
	for more := true; more; {
		more = false
		for _, p := range pairings {
			if s.held[p.at] || !p.unequal && !slices.ContainsFunc(p.lists, func(r formula.Range) bool { return s.pinned[r] }) {
				continue
			}
			s.held[p.at], more = true, true
			s.remark(s.leftOutLabel(), p.at)
			for _, r := range p.lists {
				s.pinned[r] = named[r]
			}
		}
	}
}
