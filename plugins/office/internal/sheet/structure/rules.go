package structure

import (
	"cmp"
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// ruleAround is the validation or conditional formatting that an element is, or is in.
func ruleAround(n *xmltree.Node) *xmltree.Node {
	for n != nil && n.Local() != "dataValidation" && n.Local() != "conditionalFormatting" {
		n = n.Parent()
	}
	return n
}

// moveRules moves the validations and conditional formats of every sheet. New lines get those of the one before them.
func (s *splicer) moveRules() error {
	for index, sheet := range s.Book.Sheets {
		for n := range patch.Elements(sheet.Frame) {
			if ruleAround(n) == n {
				s.moveRule(index, n)
			}
		}
	}
	return nil
}

// A variant is a rule's formulas, with the cells that they hold for.
type variant struct {
	formulas []string // as if written for A1
	areas    []a1.Area
}

// moveRule rewrites a validation, or the conditional formats of some cells. As in Excel, a rule
// is divided if its formulas, which are written for its top left cell, come to differ among its cells.
func (s *splicer) moveRule(sheet int, holder *xmltree.Node) {
	frame, where := patch.Frame(s.Book.Sheets[sheet]), patch.Slot{Node: holder, Attr: "sqref"}
	if n := holder.Child("xm:sqref"); n != nil {
		where = patch.Slot{Node: n}
	}
	areas := a1.ParseAreas(where.Text())
	if len(areas) == 0 {
		return
	}
	rules := []*xmltree.Node{holder}
	if holder.First().Local() == "cfRule" {
		rules = slices.DeleteFunc(slices.Collect(holder.Children()), func(n *xmltree.Node) bool { return n.Local() != "cfRule" })
	}
	edits := func(rule *xmltree.Node, v variant) (edits []xmltree.Edit) {
		for i, slot := range patch.Formulas(rule) {
			text := formula.Copy(v.formulas[i], a1.Whole.From, topLeft(v.areas))
			if edits = append(edits, slot.Set(text)...); breaks(slot.Text(), text) {
				s.remarkOn(brokenLabel, s.describe(patch.Site{Sheet: sheet, Node: rule}))
			}
		}
		return edits
	}
	place := func(v variant) []xmltree.Edit {
		if slices.Equal(v.areas, areas) {
			return nil
		}
		return where.Set(spell(v.areas))
	}

	all := make([][]variant, len(rules))
	for i, rule := range rules {
		all[i] = s.variants(sheet, patch.Formulas(rule), areas)
	}
	switch {
	case len(all[0]) == 0:
		s.Remove(frame, holder)
	case !slices.ContainsFunc(all, func(variants []variant) bool { return len(variants) > 1 }):
		s.Edit(frame, place(all[0][0])...)
		for i, rule := range rules {
			s.Edit(frame, edits(rule, all[i][0])...)
		}
	default:
		var copies []string
		for i, rule := range rules {
			for j, v := range all[i] {
				changes := slices.Concat(place(v), edits(rule, v), without(rules, rule))
				if j > 0 { // A copy has no id.
					changes = append(changes, patch.RemoveAttr(rule, "id"), patch.RemoveAttr(rule, "xr:uid"))
				}
				copies = append(copies, edited(holder, changes))
			}
		}
		s.Replace(frame, holder, copies)
	}
}

func without(rules []*xmltree.Node, kept *xmltree.Node) (edits []xmltree.Edit) {
	for _, rule := range rules {
		if rule != kept {
			edits = append(edits, rule.Replace(""))
		}
	}
	return edits
}

// edited is an element with edits made inside it.
func edited(n *xmltree.Node, edits []xmltree.Edit) string {
	slices.SortStableFunc(edits, func(a, b xmltree.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	xml, start := n.XML(), n.Before("").Start
	for _, e := range slices.Backward(edits) {
		xml = xml[:e.Start-start] + e.XML + xml[e.End-start:]
	}
	return xml
}

func topLeft(areas []a1.Area) a1.Ref {
	all := areas[0]
	for _, a := range areas {
		all = all.Union(a)
	}
	return all.From
}

// variants gives what becomes of a rule on a sheet. There are none if its cells are gone.
func (s *splicer) variants(sheet int, slots []patch.Slot, areas []a1.Area) (all []variant) {
	origin, move := topLeft(areas), s.Splice
	if sheet != s.index {
		move = a1.Splice{}
	}
	cuts := s.cuts(sheet, slots, origin)
	for _, area := range areas {
		for first, last := s.Axis.Span(area); first <= last; {
			end := last
			if at, _ := slices.BinarySearch(cuts, first+1); at < len(cuts) {
				end = min(end, cuts[at]-1)
			}
			band, from := s.Axis.WithSpan(area, first, end), s.Axis.With(origin, first)
			first = end + 1
			moved, kept := move.Extended(band)
			if !kept {
				continue
			}
			to, _ := move.Ref(from)
			formulas := make([]string, len(slots))
			for i, slot := range slots {
				text := s.follow(formula.Copy(slot.Text(), origin, from), formula.Place{Sheet: sheet}, s.fixedList)
				formulas[i] = formula.Copy(text, to, a1.Whole.From)
			}
			at := slices.IndexFunc(all, func(v variant) bool { return slices.Equal(v.formulas, formulas) })
			if at < 0 {
				at, all = len(all), append(all, variant{formulas: formulas})
			}
			all[at].add(s.Axis, moved, band.From != area.From)
		}
	}
	return all
}

// add gives the variant more cells. A band that continues an area joins the one before it.
func (v *variant) add(x a1.Axis, band a1.Area, continues bool) {
	if n := len(v.areas); continues && n > 0 {
		if last := &v.areas[n-1]; x.WithSpan(*last, x.Of(last.To)+1, x.Of(band.To)) == band {
			last.To = band.To
			return
		}
	}
	v.areas = append(v.areas, band)
}

// cuts lists, in order, the lines at which a rule's cells or their references pass an edge of the splice.
func (s *splicer) cuts(sheet int, slots []patch.Slot, origin a1.Ref) []int {
	first, last := s.Axis.Span(s.Lines())
	cuts := []int{first, last + 1}
	for _, slot := range slots {
		for m := range s.scope.Mentions(slot.Text(), sheet) {
			for _, corner := range [...]a1.Ref{m.From, m.To} {
				distance := s.Axis.Of(corner) - s.Axis.Of(origin)
				// A reference wraps around the sheet, so in row 1 the row above is the last.
				cuts = append(cuts, first-distance, last+1-distance, first-distance+s.Axis.Max(), last+1-distance+s.Axis.Max())
			}
		}
	}
	slices.Sort(cuts)
	return cuts
}
