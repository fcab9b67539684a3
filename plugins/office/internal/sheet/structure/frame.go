package structure

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// moveFrame moves what a sheet holds besides its cells, its rules and its drawings.
func (s *splicer) moveFrame() error {
	frame := patch.Frame(s.sheet)
	s.moveAll(frame, s.list)
	s.repeatMerges()
	for n := range patch.Elements(frame.Root) {
		switch {
		case n.Name() == "x:pane":
			s.movePane(n)
		case n.Name() == "x:brk" && n.Parent().Local() == [...]string{"rowBreaks", "colBreaks"}[s.Axis]:
			// A break is known by the line before it, and goes with the one behind it.
			if line, kept := s.Line(n.Int("id", 0) + 1); !kept || line == 1 {
				s.Remove(frame, n)
			} else {
				s.setNumber(frame, patch.Slot{Node: n, Attr: "id"}, line-1)
			}
		}
	}
	for _, kind := range [...]string{"comments", "threadedComment", "tableSingleCells", "namedSheetView"} {
		parts, err := s.Related(s.sheet.Part, kind)
		if err != nil {
			return err
		}
		for _, part := range parts {
			for n := range part.Root.All("x:singleXmlCell") {
				if ref, ok := a1.ParseRef(n.Attr("r")); ok && s.Alters(ref.Area()) {
					return refuse("%s is bound to an XML map", ref)
				}
			}
			s.moveAll(part, s.list)
		}
	}
	return nil
}

// lists are the elements whose area holds records.
var lists = []string{"table", "autoFilter", "sortState", "sortCondition", "nsvFilter"}

// moveAll moves every element of a part that belongs to some cells, and removes
// those whose cells are gone. list moves those that hold records.
func (s *splicer) moveAll(part patch.Part, list func(a1.Area) (a1.Area, bool)) {
	for n := range patch.Elements(part.Root) {
		move := s.Area
		switch local := n.Local(); {
		case local == "selection", local == "dataRef", ruleAround(n) != nil: // Where the cursor is does not matter.
			continue
		case local == "dimension":
			move = s.dimension
		case local == "mergeCell":
			move = s.merge
		case local == "filterColumn", local == "columnFilter":
			s.moveFilter(part, n)
		case local == "sqref":
			s.moveAreas(part, patch.Slot{Node: n}, move)
		case slices.Contains(lists, local):
			move = list
		}
		for _, name := range [...]string{"ref", "sqref", "r", "sourceRef"} {
			s.moveAreas(part, patch.Slot{Node: n, Attr: name}, move)
		}
	}
}

// moveAreas moves those in a slot. If none is left, what they belong to is removed.
func (s *splicer) moveAreas(part patch.Part, slot patch.Slot, move func(a1.Area) (a1.Area, bool)) {
	var areas []a1.Area
	old := a1.ParseAreas(slot.Text())
	for _, a := range old {
		if moved, kept := move(a); kept {
			areas = append(areas, moved)
		}
	}
	switch {
	case slices.Equal(areas, old):
	case len(areas) > 0:
		s.Edit(part, slot.Set(spell(areas))...)
	case slot.Attr == "":
		s.Remove(part, slot.Node.Parent())
	default:
		s.Remove(part, slot.Node)
	}
}

func spell(areas []a1.Area) string {
	texts := make([]string, len(areas))
	for i, a := range areas {
		texts[i] = a.String()
	}
	return strings.Join(texts, " ")
}

func (s *splicer) setNumber(part patch.Part, slot patch.Slot, n int) {
	s.Edit(part, slot.Set(strconv.Itoa(n))...)
}

func (s *splicer) dimension(a a1.Area) (a1.Area, bool) {
	if moved, kept := s.Extended(a); kept {
		return moved, true
	}
	return a1.Whole.From.Area(), true
}

func (s *splicer) merge(a a1.Area) (a1.Area, bool) {
	moved, kept := s.Area(a)
	return moved, kept && (moved.From != moved.To || a.From == a.To)
}

// repeatMerges gives new lines the merged cells of the one before them, if another
// line next to it has them too. A title that is merged over a list is thus left alone.
func (s *splicer) repeatMerges() {
	const maxRepeats = 10_000
	list, merged := s.sheet.Frame.Child("x:mergeCells"), s.sheet.Merged()
	var added []string
	for _, a := range merged {
		beside := func(line int) a1.Area { return s.Axis.WithSpan(a, line, line) }
		if !s.Adjoins(a) || s.Axis.Len(a) > 1 || !slices.Contains(merged, beside(s.At-2)) && !slices.Contains(merged, beside(s.At)) {
			continue
		}
		for line := s.At; line < s.At+min(s.Count, maxRepeats); line++ {
			added = append(added, fmt.Sprintf(`<%s ref="%s"/>`, list.Qualify("mergeCell"), beside(line)))
		}
	}
	if added != nil {
		s.Edit(patch.Frame(s.sheet), patch.SetAttr(list, "count", strconv.Itoa(len(merged)+len(added))), list.Append(strings.Join(added, "")))
	}
}

// moveFilter keeps the condition of a filter with its column, which it counts from the filter's first.
func (s *splicer) moveFilter(part patch.Part, n *xmltree.Node) {
	area, ok := a1.ParseArea(n.Parent().Attr("ref"))
	moved, _ := s.Area(area)
	if !ok || s.Axis != a1.Columns {
		return
	}
	if col, kept := s.Line(area.From.Col + n.Int("colId", 0)); kept {
		s.setNumber(part, patch.Slot{Node: n, Attr: "colId"}, col-moved.From.Col)
	} else {
		s.Remove(part, n)
	}
}

// movePane keeps the same lines frozen.
func (s *splicer) movePane(n *xmltree.Node) {
	frame, split := patch.Frame(s.sheet), [...]string{"ySplit", "xSplit"}
	frozen := n.Int(split[s.Axis], 0)
	area := s.Axis.WithSpan(a1.Whole, 1, frozen)
	if !strings.HasPrefix(n.Attr("state"), "frozen") || frozen < 1 || s.At > frozen {
		return
	}
	moved, kept := s.Area(area)
	if !kept && n.Int(split[s.Axis.Cross()], 0) == 0 {
		s.Edit(frame, n.Replace(""))
		for selection := range n.Parent().All("x:selection") { // They are those of its panes.
			s.Edit(frame, selection.Replace(""))
		}
		return
	}
	frozen = max(s.Axis.Of(moved.To), 1)
	s.setNumber(frame, patch.Slot{Node: n, Attr: split[s.Axis]}, frozen)
	if corner, ok := a1.ParseRef(n.Attr("topLeftCell")); ok {
		line, _ := s.Line(s.Axis.Of(corner))
		s.Edit(frame, patch.SetAttr(n, "topLeftCell", s.Axis.With(corner, max(line, frozen+1)).String()))
	}
}
