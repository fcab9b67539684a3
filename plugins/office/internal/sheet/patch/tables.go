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
	p.Edit(Part{t.Part, t.Root}, SetAttr(t.Column(index), "name", strings.ReplaceAll(book.Escape(name), "\n", "_x000a_")))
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
			p.Edit(Part{part, root}, SetAttr(n, name, grown))
		}
	}
	growAttr(t.Part, t.Root, t.Root, "ref")
	growAttr(t.Part, t.Root, t.Root.Child("x:autoFilter"), "ref")

	sheet := p.Book.Sheets[t.Sheet]
	for _, name := range [...]string{"x:conditionalFormatting", "x:dataValidation"} {
		for n := range sheet.Frame.Descendants(name) {
			growAttr(sheet.Part, sheet.Frame, n, "sqref")
		}
	}
	for n := range sheet.Frame.Descendants("xm:sqref") {
		if n.Parent().Local() != "sparkline" { // which stands in one cell
			p.Edit(Frame(sheet), Slot{Node: n}.Set(grow(n.Text()))...)
		}
	}
}
