package structure

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
)

func (s *splicer) moveTables() error {
	for _, t := range s.tables {
		part := patch.Part{Name: t.Part, Root: t.Root}
		s.moveColumnFormulas(t, part)
		if t.Sheet != s.index {
			continue
		}
		if err := s.checkTable(t); err != nil {
			return err
		}
		if _, kept := s.Area(t.Area); !kept {
			if err := s.deleteTable(t); err != nil {
				return err
			}
			continue
		}
		if err := s.moveTable(t, part); err != nil {
			return err
		}
	}
	return nil
}

func (s *splicer) checkTable(t book.Table) error {
	_, kept := s.Area(t.Area)
	_, headed := s.Ref(t.Area.From)
	_, filled := s.Area(t.Data())
	switch {
	case !s.Alters(t.Area):
	case s.Count < 0 && (!kept || s.Axis == a1.Columns) && s.hasSlicers():
		return refuse("table %s would lose columns that a slicer may use", t.Name)
	case !kept:
	case s.Axis == a1.Columns && t.Root.Attr("tableType") != "" && t.Root.Attr("tableType") != "worksheet":
		return refuse("table %s (%s) gets its columns from a query or an XML map", t.Name, t.Area)
	case s.Axis == a1.Rows && t.HeaderRows > 0 && !headed:
		return refuse("row %d holds the headers of table %s, and can only go with all of it (%s)", t.Area.From.Row, t.Name, t.Area)
	case s.Axis == a1.Rows && !filled:
		return refuse("table %s (%s) must keep a row of data", t.Name, t.Area).WithHint("leave one row, and clear its cells")
	}
	return nil
}

func (s *splicer) deleteTable(t book.Table) error {
	rels, err := s.Draft.Rels(s.sheet.Part)
	for n := range s.sheet.Frame.Child("x:tableParts").Children() {
		if rels.ByID(n.Rel("id")).Target == t.Part {
			s.Remove(patch.Frame(s.sheet), n)
		}
	}
	s.remarkOn("also deleted", "table "+t.Name)
	return err
}

func (s *splicer) moveTable(t book.Table, part patch.Part) error {
	move := s.Area
	if s.Axis == a1.Rows && s.Adjoins(t.Data()) && (s.open || t.TotalRows > 0) {
		move = s.Extended
		s.remarkOn(s.takenLabel(), "table "+t.Name)
	}
	queries, err := s.Related(t.Part, "queryTable")
	for _, part := range append(queries, part) {
		s.moveAll(part, move)
	}
	if _, kept := s.Ref(t.Area.To); s.Axis == a1.Rows && t.TotalRows > 0 && !kept {
		s.Edit(part, patch.RemoveAttr(t.Root, "totalsRowCount"))
	}
	if s.Axis == a1.Rows || !s.Alters(t.Area) {
		return err
	}
	if s.Count > 0 {
		s.addColumns(t, part)
		return err
	}
	col := t.Area.From.Col
	for n := range t.Root.Child("x:tableColumns").All("x:tableColumn") {
		if _, kept := s.Line(col); !kept {
			s.Remove(part, n)
		}
		col++
	}
	return err
}

// addColumns names new columns as Excel does. Their header cells have yet to be set.
func (s *splicer) addColumns(t book.Table, part patch.Part) {
	list, id, number := t.Root.Child("x:tableColumns"), 0, 0
	for n := range list.Children() {
		id = max(id, n.Int("id", 0))
	}
	var added strings.Builder
	for range s.Count {
		name := ""
		for name == "" || slices.ContainsFunc(t.Columns, func(c string) bool { return strings.EqualFold(c, name) }) {
			number++
			name = fmt.Sprint("Column", number)
		}
		id++
		fmt.Fprintf(&added, `<%s id="%d" name="%s"/>`, list.Qualify("tableColumn"), id, name)
	}
	if next := t.Column(s.At - t.Area.From.Col); next != nil {
		s.Edit(part, next.Before(added.String()), patch.SetAttr(list, "count", strconv.Itoa(len(t.Columns)+s.Count)))
	}
}

// moveColumnFormulas rewrites those of calculated columns, which are written for the first row of data.
func (s *splicer) moveColumnFormulas(t book.Table, part patch.Part) {
	for index := range t.Columns {
		slot := patch.Slot{Node: t.Column(index).Child("x:calculatedColumnFormula")}
		first := a1.Ref{Row: t.Data().From.Row, Col: t.Area.From.Col + index}
		from, to, top := first, first, first
		if t.Sheet == s.index {
			if _, kept := s.Ref(first); !kept && s.Axis == a1.Rows {
				from.Row = s.Lines().To.Row + 1
			}
			to, _ = s.Ref(from)
			top, _ = s.Ref(first)
			if s.Axis == a1.Rows && s.At == first.Row && t.HeaderRows > 0 {
				top = first
			}
		}
		if slot.Node != nil {
			moved := s.follow(formula.Copy(slot.Text(), first, from), formula.Place{Sheet: t.Sheet, Ref: first}, s.fixedList)
			s.Edit(part, slot.Set(formula.Copy(moved, to, top))...)
		}
	}
}

// withoutColumns gives a formula without its references by name to the tables and the columns that are deleted.
func (s *splicer) withoutColumns(text string, at formula.Place) string {
	for _, t := range s.tables {
		if t.Sheet != s.index || s.Count > 0 || !s.Alters(t.Area) {
			continue
		}
		lines := s.Lines()
		if s.Axis == a1.Columns || !s.Cuts(t.Area) {
			first, last := max(lines.From.Col, t.Area.From.Col), min(lines.To.Col, t.Area.To.Col)
			text = t.DeleteColumns(text, at.Sheet == t.Sheet && t.Area.Contains(at.Ref), first-t.Area.From.Col, last-t.Area.From.Col)
		}
	}
	return text
}
