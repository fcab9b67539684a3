package structure

import (
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/sdk"
)

// A splicer inserts or deletes the lines of one sheet.
type splicer struct {
	*change
	a1.Splice
	intake
}

// Splice inserts or deletes rows or columns. If the new ones are for data, the lists
// that end right before them take them in.
func Splice(p *patch.Patch, sheet int, splice a1.Splice, forData bool) (Effects, error) {
	c, err := begin(p, sheet)
	if err != nil {
		return Effects{}, err
	}
	s := &splicer{change: c, Splice: splice, intake: intake{open: forData}}
	for _, step := range []func() error{
		s.checkCells, s.movePivots, s.moveTables, s.moveFormulas, s.moveFrame, s.moveRules, s.moveNotes, s.moveDrawings,
	} {
		if err := step(); err != nil {
			return Effects{}, err
		}
	}
	p.DropCalculationOrder()
	return s.Effects, nil
}

// checkCells refuses to push content off the sheet, or to cut through an array.
func (s *splicer) checkCells() error {
	for ref, cell := range s.sheet.Cells(a1.Whole) {
		if _, kept := s.Ref(ref); !kept && s.Count > 0 {
			return sdk.Errorf(sdk.InvalidArgument, "%s would be pushed off the sheet", ref)
		}
		f := cell.Formula
		if f == nil || f.Block.From != ref {
			continue
		}
		block := f.Block
		if f.Text == "" { // A data table goes with the inputs above it and beside it.
			block.From = a1.Ref{Row: max(ref.Row-1, 1), Col: max(ref.Col-1, 1)}
		}
		if s.Cuts(block) {
			return refuse("%s is filled by one array formula, which cannot be cut through", block).
				WithHint("clear the formula in %s first, and enter it again afterwards", ref)
		}
	}
	return nil
}

// movePivots moves the pivot tables on the sheet, and the areas that any of them read.
func (s *splicer) movePivots() error {
	pivots, err := s.Related(s.sheet.Part, "pivotTable")
	if err != nil {
		return err
	}
	for _, pivot := range pivots {
		location := pivot.Root.Child("x:location")
		area, _ := a1.ParseArea(location.Attr("ref"))
		if filters := location.Int("rowPageCount", 0); filters > 0 { // They stand above it, with a row between.
			area.From.Row = max(area.From.Row-filters-1, 1)
			area.To.Col = max(area.To.Col, area.From.Col+3*location.Int("colPageCount", 1)-2)
		}
		if s.Alters(area) {
			return refuse("pivot table %q fills %s, so %ss cannot be inserted or deleted there", pivot.Root.Attr("name"), area, s.Axis)
		}
		s.moveAreas(pivot, patch.Slot{Node: location, Attr: "ref"}, s.Area)
	}

	sources, err := s.sources()
	for _, source := range sources {
		area, found := s.reads(source)
		if !found {
			continue
		}
		if source.isPivot() {
			_, kept := s.Area(area)
			if _, headed := s.Ref(area.From); !kept || !headed && s.Axis == a1.Rows && source.Attr("name") == "" {
				return refuse("a pivot table reads %s, which would lose its headers", area)
			}
			if s.Alters(area) || s.takesIn(area) {
				s.remarkOn("not refreshed", "the pivot tables that read this sheet")
			}
		}
		s.moveAreas(source.part, patch.Slot{Node: source.Node, Attr: "ref"}, s.list)
	}
	return err
}

// like is the row whose formats new rows take: the one above, unless it heads a table.
func (s *splicer) like() int {
	for _, t := range s.tables {
		if t.Sheet == s.index && t.HeaderRows > 0 && t.Data().From.Row == s.At {
			return s.At
		}
	}
	return s.At - 1
}

func (s *splicer) moveFormulas() error {
	s.survey()
	return s.rewrite(patch.Move{Splice: s.Splice, Like: s.like()}, s.inCell, s.elsewhere)
}

// follow gives a formula of a sheet with its references moved. extends chooses
// those that take in the new lines, of the lists that these adjoin.
func (s *splicer) follow(text string, at formula.Place, extends func(formula.Mention) bool) string {
	return s.scope.Move(s.withoutColumns(text, at), at.Sheet, func(m formula.Mention) (a1.Area, bool) {
		switch {
		case m.Sheet != s.index, s.Axis.Of(m.From) == s.Axis.Max() && !s.Alters(m.Area):
			return m.Area, true
		case m.Ranged && s.open && s.isList(m.Area) && extends(m):
			return s.Extended(m.Area)
		}
		return s.Area(m.Area)
	})
}

func (s *splicer) inCell(text string, at formula.Place) string {
	took := false
	moved := s.follow(text, at, func(m formula.Mention) bool {
		takes := s.cellTakesIn(text, at, m)
		took = took || takes
		return takes
	})
	if took {
		s.remark(s.takenLabel(), at)
	}
	return moved
}

func (s *splicer) elsewhere(text string, at patch.Site) string {
	switch local := at.Node.Local(); {
	case local == "definedName":
		return s.inName(text, at)
	case local == "calculatedColumnFormula", ruleAround(at.Node) != nil:
		return text // It is written for a cell, so it goes with its table or its rule.
	case at.Node.Ancestor("c:chartSpace") != nil:
		return s.inChart(text, at)
	}
	place := formula.Place{Sheet: at.Sheet}
	for _, t := range s.tables {
		if t.Sheet == at.Sheet && t.Name == at.Node.Ancestor("x:table").Attr("displayName") {
			place.Ref = t.Area.To
		}
	}
	return s.follow(text, place, func(m formula.Mention) bool { return at.Node.Local() == "totalsRowFormula" || s.fixedList(m) })
}

// inName leaves alone what has no $, since in a name that is a distance from the cell that uses it.
func (s *splicer) inName(text string, at patch.Site) string {
	return s.scope.Move(s.withoutColumns(text, formula.Place{Sheet: at.Sheet}), at.Sheet, func(m formula.Mention) (a1.Area, bool) {
		fixedFirst, fixedLast := m.Fixed(s.Axis)
		if strings.HasPrefix(at.Node.Attr("name"), builtIn) { // No cell uses a print area.
			fixedFirst, fixedLast = true, true
		}
		first, last := s.Axis.Span(m.Area)
		switch {
		case m.Sheet != s.index:
		case fixedFirst && fixedLast && s.nameTakesIn(m):
			return s.Extended(m.Area)
		case fixedFirst && fixedLast:
			return s.Area(m.Area)
		case fixedFirst:
			first, _ = s.Line(first)
		case fixedLast:
			last, _ = s.Line(last)
		}
		return s.Axis.WithSpan(m.Area, first, last), true
	})
}
