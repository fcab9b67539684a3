package patch

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// RenameColumn changes the name of a table's column, which counts from 0.
func (p *Patch) RenameColumn(t book.Table, index int, name string) {
	p.edit(t.Part, t.Root, setAttr(t.Column(index), "name", strings.ReplaceAll(book.Escape(name), "\n", "_x000a_")))
}

// GrowTable makes a table longer, and with it its filter and the validations and
// conditional formats that end in its last row. It changes no cell.
func (p *Patch) GrowTable(t book.Table, rows int) {
	last := t.Data().To.Row
	grow := func(cells string) string {
		var grown []string
		for _, a := range a1.ParseAreas(cells) {
			if t.Area.Contains(a.To) && a.To.Row >= last && a.From.Col >= t.Area.From.Col {
				if a.To.Row += rows; a.From.Row > last { // in the totals row
					a.From.Row += rows
				}
			}
			grown = append(grown, a.String())
		}
		if slices.Equal(a1.ParseAreas(strings.Join(grown, " ")), a1.ParseAreas(cells)) {
			return cells
		}
		return strings.Join(grown, " ")
	}
	growAttr := func(part string, root, n *xmltree.Node, name string) {
		if grown := grow(n.Attr(name)); grown != n.Attr(name) {
			p.edit(part, root, setAttr(n, name, grown))
		}
	}
	growAttr(t.Part, t.Root, t.Root, "ref")
	growAttr(t.Part, t.Root, t.Root.Child("x:autoFilter"), "ref")

	sheet := p.book.Sheets[t.Sheet]
	for _, name := range [...]string{"x:conditionalFormatting", "x:dataValidation"} {
		for n := range sheet.Frame.Descendants(name) {
			growAttr(sheet.Part, sheet.Frame, n, "sqref")
		}
	}
	for n := range sheet.Frame.Descendants("xm:sqref") {
		if n.Parent().Local() != "sparkline" { // which stands in one cell
			p.rewriteText(sheet.Part, sheet.Frame, n, grow)
		}
	}
}

// RewriteFormulas changes the formulas that stand outside cells: those of names,
// tables, validations, conditional formats and charts. Each is given with the
// index of its sheet, which is -1 for a name.
func (p *Patch) RewriteFormulas(tables []book.Table, change func(formula string, sheet int) string) error {
	rewrite := func(part string, root *xmltree.Node, sheet int, names ...string) {
		for _, name := range names {
			for n := range root.Descendants(name) {
				p.rewriteText(part, root, n, func(text string) string { return change(text, sheet) })
			}
		}
	}
	rewrite(p.book.Package.Main, p.book.Root, -1, "x:definedName")
	for _, t := range tables {
		rewrite(t.Part, t.Root, t.Sheet, "x:calculatedColumnFormula", "x:totalsRowFormula")
	}
	for index, sheet := range p.book.Sheets {
		rewrite(sheet.Part, sheet.Frame, index, "x:formula", "x:formula1", "x:formula2", "xm:f")
		charts, err := p.related([]string{sheet.Part}, "drawing", "chart")
		if err != nil {
			return err
		}
		for _, part := range charts {
			root, err := p.book.Package.ParseOptional(part)
			if err != nil {
				return err
			}
			rewrite(part, root, index, "c:f")
		}
	}
	return nil
}

// related follows relationships of these kinds in turn, and gives the parts at the end.
func (p *Patch) related(parts []string, kinds ...string) ([]string, error) {
	for _, kind := range kinds {
		var next []string
		for _, part := range parts {
			rels, err := p.book.Package.Rels(part)
			if err != nil {
				return nil, err
			}
			for _, rel := range rels.All(kind) {
				next = append(next, rel.Target)
			}
		}
		parts = next
	}
	return parts, nil
}

func (p *Patch) rewriteText(part string, root, n *xmltree.Node, change func(string) string) {
	if text := change(n.Text()); text != n.Text() {
		p.edit(part, root, n.Replace(n.StartTag()+xmltree.Escape(text)+n.EndTag()))
	}
}
