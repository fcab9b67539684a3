package sheet

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// renameColumns keeps each table's column names the same as its header cells,
// without which Excel takes the workbook for damaged.
func (e *edit) renameColumns() error {
	for _, t := range e.tables {
		if t.Sheet != e.index || t.HeaderRows == 0 {
			continue
		}
		names := map[string]bool{}
		for i, name := range t.Columns {
			ref := a1.Ref{Row: t.Area.From.Row, Col: t.Area.From.Col + i}
			if c, edited := e.cells[ref]; edited {
				if err := e.checkRename(t, ref, name); err != nil {
					return err
				}
				name = c.Value.Text
				e.patch.RenameColumn(t, i, name)
			}
			if names[strings.ToLower(name)] {
				return sdk.Errorf(sdk.InvalidArgument, "cells: table %s would have two columns named %q", t.Name, name)
			}
			names[strings.ToLower(name)] = true
		}
	}
	return nil
}

func (e *edit) checkRename(t book.Table, ref a1.Ref, old string) error {
	v := e.cells[ref].Value
	if v.Kind != book.Text {
		return sdk.Errorf(sdk.InvalidArgument, "cells: %s names a column of table %s, so it must hold text", ref, t.Name)
	}
	if !strings.EqualFold(v.Text, old) && e.anyFormula(func(f string) bool { return formula.NamesColumn(f, t.Name, old) }) {
		return sdk.Errorf(sdk.Unsupported, "%s names column %q of table %s, which formulas refer to by that name", ref, old, t.Name).
			WithHint("rename it in a spreadsheet program, which updates the formulas")
	}
	return nil
}

func (e *edit) anyFormula(matches func(string) bool) bool {
	for _, s := range e.book.Sheets {
		for _, c := range s.Cells(a1.Whole) {
			if c.Formula != nil && matches(c.Formula.Text) {
				return true
			}
		}
	}
	return slices.ContainsFunc(slices.Collect(e.book.Root.Child("x:definedNames").Children()),
		func(n *xmltree.Node) bool { return matches(n.Text()) })
}

// isHeader reports whether a cell names a column of a table, and so holds text whatever is typed.
func (e *edit) isHeader(ref a1.Ref) bool {
	return slices.ContainsFunc(e.tables, func(t book.Table) bool {
		return t.Sheet == e.index && t.Area.Contains(ref) && ref.Row < t.Data().From.Row
	})
}
