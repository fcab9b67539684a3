package structure

import (
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// Rename gives a sheet a name that is allowed, and that no other has.
func Rename(p *patch.Patch, sheet int, name string) (Effects, error) {
	c, err := begin(p, sheet)
	if err != nil {
		return Effects{}, err
	}
	p.Edit(p.Main(), patch.SetAttr(c.entry(), "name", book.Escape(name)))
	sources, err := c.sources()
	if err != nil {
		return Effects{}, err
	}
	for _, source := range sources {
		if c.isNamed(source) {
			p.Edit(source.part, patch.SetAttr(source.Node, "sheet", book.Escape(name)))
		}
	}
	if err := c.renamePivotCharts(name); err != nil {
		return Effects{}, err
	}
	err = c.followSheet(func(text string) string { return c.scope.RenameSheet(text, sheet, name) }, func(formula.Expr) bool { return false })
	return c.Effects, err
}

// entry is the sheet's element in the workbook's list.
func (c *change) entry() *xmltree.Node {
	return slices.Collect(c.Book.Root.Child("x:sheets").All("x:sheet"))[c.index]
}

// renamePivotCharts follows where charts name their pivot table, as in [Book.xlsx]Sheet1!Pivot1.
func (c *change) renamePivotCharts(name string) error {
	for _, sheet := range c.Book.Sheets {
		charts, err := c.Related(sheet.Part, "drawing", "chart")
		if err != nil {
			return err
		}
		for _, part := range charts {
			slot := patch.Slot{Node: part.Root.Child("c:pivotSource", "c:name")}
			c.Edit(part, slot.Set(strings.Replace(slot.Text(), "]"+c.sheet.Name+"!", "]"+name+"!", 1))...)
		}
	}
	return nil
}

// naming are the functions whose result depends on the names or the order of sheets.
var naming = []string{"CELL", "FORMULATEXT", "INDIRECT", "SHEET", "SHEETS"}

// followSheet rewrites every formula, and doubts those that have a part for which affected holds.
func (c *change) followSheet(follow func(string) string, affected func(formula.Expr) bool) error {
	c.eachFormula(func(at formula.Place, f *book.Formula, x formula.Expr) {
		doubted := false
		formula.Walk(x, func(x formula.Expr, _ string) {
			call, ok := x.(*formula.Call)
			doubted = doubted || affected(x) || ok && slices.Contains(naming, call.Name)
		})
		if doubted {
			c.Doubted = append(c.Doubted, at)
		}
		if c.hasTextAddress(formula.Place{Sheet: formula.Everywhere}, f.Text) {
			c.remark(textLabel, at)
		}
	})
	err := c.rewrite(patch.Move{}, func(text string, _ formula.Place) string { return follow(text) }, func(text string, at patch.Site) string {
		if c.deleted && (at.Sheet == c.index || at.Node.Int("localSheetId", formula.Everywhere) == c.index) {
			return text
		}
		return follow(text)
	})
	if err != nil {
		return err
	}
	// The file's properties list the sheets and their names once more, which is optional.
	properties, err := c.Related("", "extended-properties")
	for _, part := range properties {
		for n := range part.Root.Children() {
			if n.Local() == "HeadingPairs" || n.Local() == "TitlesOfParts" {
				c.Remove(part, n)
			}
		}
	}
	return err
}

// Delete deletes a sheet, with all that only it used.
func Delete(p *patch.Patch, sheet int) (Effects, error) {
	c, err := begin(p, sheet)
	if err != nil {
		return Effects{}, err
	}
	if !slices.ContainsFunc(p.Book.Sheets, func(s *book.Sheet) bool { return s != c.sheet && !s.Hidden }) {
		return Effects{}, sdk.Errorf(sdk.InvalidArgument, "%q is the only sheet that shows, and a workbook needs one", c.sheet.Name)
	}
	if err := c.deletePivots(); err != nil {
		return Effects{}, err
	}
	c.deleted = true
	p.Remove(p.Main(), c.entry())
	p.DropCalculationOrder()
	c.renumber()
	err = c.followSheet(func(text string) string {
		for _, t := range c.tables {
			if t.Sheet == sheet {
				text = t.DeleteColumns(text, false, 0, len(t.Columns)-1)
			}
		}
		return c.scope.DeleteSheet(text, sheet)
	}, func(x formula.Expr) bool {
		r, ok := x.(*formula.Reference)
		return x == nil || ok && r.First <= sheet && sheet <= r.Last
	})
	return c.Effects, err
}

// deletePivots removes the data that only the sheet's pivot tables use, and
// refuses to leave one on another sheet without its source.
func (c *change) deletePivots() error {
	own, others := map[string]bool{}, map[string]bool{}
	for _, sheet := range c.Book.Sheets {
		caches, err := c.Related(sheet.Part, "pivotTable", "pivotCacheDefinition")
		if err != nil {
			return err
		}
		for _, cache := range caches {
			own[cache.Name], others[cache.Name] = own[cache.Name] || sheet == c.sheet, others[cache.Name] || sheet != c.sheet
		}
	}
	rels, err := c.Draft.Rels(c.sheet.Part)
	if err != nil {
		return err
	}
	if c.hasSlicers() && slices.ContainsFunc([]string{"pivotTable", "table", "slicer", "timeline"}, func(kind string) bool { return rels.First(kind).ID != "" }) {
		return refuse("%q has a slicer, or a table that one may control", c.sheet.Name)
	}
	sources, err := c.sources()
	for _, source := range sources {
		switch _, reads := c.reads(source); {
		case !reads:
		case others[source.part.Name]:
			return refuse("a pivot table on another sheet reads %q", c.sheet.Name).WithHint("delete that sheet first")
		case !source.isPivot():
			c.Remove(source.part, source.Node)
		}
	}
	for n := range c.Book.Root.Child("x:pivotCaches").Children() {
		if cache := c.Book.Rels.ByID(n.Rel("id")).Target; own[cache] && !others[cache] {
			c.Remove(c.Main(), n)
		}
	}
	return err
}

// renumber mends what knows sheets by their place in the workbook.
func (c *change) renumber() {
	set := func(n *xmltree.Node, name string, index int) {
		if index > c.index {
			index--
		}
		if n.Attr(name) != "" || index > 0 {
			c.Edit(c.Main(), patch.Slot{Node: n, Attr: name}.Set(strconv.Itoa(index))...)
		}
	}
	for n := range c.Book.Root.Child("x:definedNames").Children() {
		if index := n.Int("localSheetId", formula.Everywhere); index == c.index {
			c.Remove(c.Main(), n)
		} else {
			set(n, "localSheetId", index)
		}
	}
	shown := slices.IndexFunc(c.Book.Sheets, func(s *book.Sheet) bool { return s != c.sheet && !s.Hidden })
	for view := range c.Book.Root.Child("x:bookViews").Children() {
		active := view.Int("activeTab", 0)
		if active == c.index {
			// Sheets that are selected together are edited together, so the view goes to one that is.
			active = slices.IndexFunc(c.Book.Sheets, func(s *book.Sheet) bool {
				return s != c.sheet && !s.Hidden && s.Frame.Child("x:sheetViews", "x:sheetView").Bool("tabSelected")
			})
			if active < 0 {
				active = shown
			}
		}
		set(view, "activeTab", active)
		set(view, "firstSheet", min(view.Int("firstSheet", 0), active))
	}
	for view := range c.Book.Root.Child("x:customWorkbookViews").Children() {
		if view.Attr("activeSheetId") == c.entry().Attr("sheetId") {
			other := slices.Collect(c.Book.Root.Child("x:sheets").All("x:sheet"))[shown]
			c.Edit(c.Main(), patch.SetAttr(view, "activeSheetId", other.Attr("sheetId")))
		}
	}
}
