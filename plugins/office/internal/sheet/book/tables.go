package book

import (
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Table is a named table, with the part that defines it.
type Table struct {
	formula.Table
	Part string
	Root *xmltree.Node
}

// Column is the element that defines a column, which counts from 0.
func (t Table) Column(index int) *xmltree.Node {
	for column := range t.Root.Child("x:tableColumns").All("x:tableColumn") {
		if index--; index < 0 {
			return column
		}
	}
	return nil
}

// Tables reads the named tables of all sheets.
func (b *Book) Tables() ([]Table, error) {
	var tables []Table
	for index, s := range b.Sheets {
		if s.Frame.Child("x:tableParts") == nil {
			continue
		}
		rels, err := b.Package.Rels(s.Part)
		if err != nil {
			return nil, err
		}
		for _, rel := range rels.All("table") {
			root, err := b.Package.ParseOptional(rel.Target)
			if err != nil {
				return nil, err
			}
			area, ok := a1.ParseArea(root.Attr("ref"))
			if !ok {
				continue
			}
			t := Table{Part: rel.Target, Root: root, Table: formula.Table{
				Name: root.Attr("displayName"), Sheet: index, Area: area,
				HeaderRows: root.Int("headerRowCount", 1), TotalRows: root.Int("totalsRowCount", 0),
			}}
			for column := range root.Child("x:tableColumns").All("x:tableColumn") {
				t.Columns = append(t.Columns, unescapeCodes(column.Attr("name")))
			}
			tables = append(tables, t)
		}
	}
	return tables, nil
}

// Scope is what the names in the book's formulas refer to.
func (b *Book) Scope(tables []Table) *formula.Scope {
	scope := &formula.Scope{}
	for _, s := range b.Sheets {
		scope.Sheets = append(scope.Sheets, s.Name)
	}
	for n := range b.Root.Child("x:definedNames").Children() {
		scope.Define(n.Attr("name"), n.Int("localSheetId", formula.Everywhere), n.Text())
	}
	for _, t := range tables {
		scope.Tables = append(scope.Tables, t.Table)
	}
	return scope
}
