// Package structure inserts and deletes rows and columns, and renames and deletes
// sheets, so that all that refers to them follows. It calculates nothing.
package structure

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// Effects is what a change means for the rest of a workbook. Its places are those from before the change.
type Effects struct {
	// Doubted lists the formulas whose saved result may no longer hold.
	Doubted []formula.Place
	Remarks []Remark
}

// A Remark tells of a cell, or of something that has a name.
type Remark struct {
	Label string
	At    formula.Place
	Name  string
}

const (
	brokenLabel = "now " + formula.Broken + ", since what it referred to is deleted"
	textLabel   = "not followed, since it has the address as text"
)

// builtIn starts the names that Excel defines, such as the print area.
const builtIn = "_xlnm."

// A change is one operation on one sheet.
type change struct {
	*patch.Patch
	Effects
	index   int
	sheet   *book.Sheet
	tables  []book.Table
	scope   *formula.Scope
	deleted bool                  // whether the sheet goes
	dropped map[*xmltree.Node]int // how many series each plot has lost
}

func begin(p *patch.Patch, index int) (*change, error) {
	if p.Book.Rels.First("revisionHeaders").ID != "" {
		return nil, sdk.Errorf(sdk.Unsupported, "the workbook is shared and keeps a history of changes, which would no longer fit it").
			WithHint("stop sharing it in Excel first")
	}
	tables, err := p.Book.Tables()
	c := &change{Patch: p, index: index, sheet: p.Book.Sheets[index], tables: tables, scope: p.Book.Scope(tables), dropped: map[*xmltree.Node]int{}}
	if p.Book.Rels.First("vbaProject").ID != "" {
		c.remarkOn("not followed", "the workbook's macros")
	}
	return c, err
}

func (c *change) remark(label string, at formula.Place) {
	c.Remarks = append(c.Remarks, Remark{Label: label, At: at})
}

func (c *change) remarkOn(label, name string) {
	if r := (Remark{Label: label, Name: name}); !slices.Contains(c.Remarks, r) {
		c.Remarks = append(c.Remarks, r)
	}
}

// eachFormula visits the formulas in cells. x is nil for one that cannot be parsed.
func (c *change) eachFormula(visit func(at formula.Place, f *book.Formula, x formula.Expr)) {
	shared := map[*book.Formula]formula.Expr{}
	for index, sheet := range c.Book.Sheets {
		for ref, cell := range sheet.Cells(a1.Whole) {
			f := cell.Formula
			if f == nil {
				continue
			}
			x, known := shared[f]
			if !known {
				if x = c.scope.Parse(f.Text, formula.Place{Sheet: index, Ref: f.Origin}); f.Shared {
					shared[f] = x
				}
			}
			visit(formula.Place{Sheet: index, Ref: ref}, f, x)
		}
	}
}

// hasTextAddress reports whether a formula may name the sheet's cells in a text, which nothing can follow.
func (c *change) hasTextAddress(at formula.Place, text string) bool {
	return (strings.Contains(text, "INDIRECT(") || strings.Contains(text, `HYPERLINK("#`)) &&
		(at.Sheet == c.index || strings.Contains(strings.ToLower(text), strings.ToLower(c.sheet.Name)))
}

// rewrite gives every formula of the workbook its new text, while the cells of the sheet move.
func (c *change) rewrite(move patch.Move, inCell func(string, formula.Place) string, elsewhere func(string, patch.Site) string) error {
	for index, sheet := range c.Book.Sheets {
		var m patch.Move
		if index == c.index && c.deleted {
			continue
		} else if index == c.index {
			m = move
		}
		m.Formula = func(old string, ref a1.Ref) string {
			at := formula.Place{Sheet: index, Ref: ref}
			text := inCell(old, at)
			if breaks(old, text) {
				c.remark(brokenLabel, at)
				c.Doubted = append(c.Doubted, at)
			}
			return text
		}
		if err := c.MoveCells(sheet, m); err != nil {
			return err
		}
	}
	return c.RewriteFormulas(func(old string, at patch.Site) string {
		text := elsewhere(old, at)
		switch {
		case !breaks(old, text):
		case at.Node.Name() == "c:f":
			c.breakChart(text, at)
		default:
			c.remarkOn(brokenLabel, c.describe(at))
		}
		return text
	})
}

func breaks(old, text string) bool {
	return strings.Count(text, formula.Broken) > strings.Count(old, formula.Broken)
}

// describe names what holds a formula outside the cells.
func (c *change) describe(at patch.Site) string {
	if at.Sheet == formula.Everywhere {
		return "the name " + strings.TrimPrefix(at.Node.Attr("name"), builtIn)
	}
	kind := "a shape"
	for n := at.Node; n != nil; n = n.Parent() {
		if known, ok := holders[n.Local()]; ok {
			kind = known
		}
	}
	return kind + " on " + c.Book.Sheets[at.Sheet].Name
}

var holders = map[string]string{
	"chartSpace": "a chart", "conditionalFormatting": "a conditional format", "dataValidation": "a validation",
	"hyperlink": "a link", "Relationship": "a link", "sparkline": "a sparkline", "table": "a table",
}

// A source is cells that a pivot table or a consolidation reads.
type source struct {
	part patch.Part
	*xmltree.Node
}

// sources lists those in this workbook. Each has a name, or a sheet and an area.
func (c *change) sources() (all []source, err error) {
	parts, err := c.Related(c.Main().Name, "pivotCacheDefinition")
	for _, sheet := range c.Book.Sheets {
		parts = append(parts, patch.Frame(sheet))
	}
	for _, part := range parts {
		for _, name := range [...]string{"x:worksheetSource", "x:rangeSet", "x:dataRef"} {
			for n := range part.Root.Descendants(name) {
				if n.Rel("id") == "" {
					all = append(all, source{part, n})
				}
			}
		}
	}
	return all, err
}

// reads gives the cells of the sheet that a source reads, if it reads any.
func (c *change) reads(s source) (area a1.Area, found bool) {
	if s.Attr("name") == "" {
		area, found = a1.ParseArea(s.Attr("ref"))
		return area, found && c.isNamed(s)
	}
	formula.Walk(c.scope.Parse(s.Attr("name"), formula.Place{Sheet: c.index, Ref: a1.Whole.From}), func(x formula.Expr, caller string) {
		if r, ok := x.(*formula.Reference); ok && r.First == c.index && caller == "" {
			area, found = r.Area(a1.Whole.From), true
		}
	})
	return area, found
}

// isNamed reports whether a source gives the name of the sheet.
func (c *change) isNamed(s source) bool { return strings.EqualFold(s.Attr("sheet"), c.sheet.Name) }

func (s source) isPivot() bool { return s.Local() != "dataRef" }

// hasSlicers reports whether the workbook has slicers or timelines, which know
// tables, their columns and sheets by number.
func (c *change) hasSlicers() bool {
	return c.Book.Rels.First("slicerCache").ID != "" || c.Book.Rels.First("timelineCache").ID != ""
}

// refuse is the error for what cannot be done safely.
func refuse(format string, args ...any) *sdk.Error {
	return sdk.Errorf(sdk.Unsupported, format, args...)
}
