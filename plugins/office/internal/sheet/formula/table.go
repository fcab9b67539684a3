package formula

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
)

// Table is an area with named columns.
type Table struct {
	Name                  string
	Sheet                 int
	Area                  a1.Area
	HeaderRows, TotalRows int
	Columns               []string
}

// Data is the table without its header and its totals.
func (t *Table) Data() a1.Area {
	data := t.Area
	data.From.Row += t.HeaderRows
	data.To.Row -= t.TotalRows
	return data
}

// table finds the table with the name, or with no name the one around the cell.
func (s *Scope) table(name string, at Place) *Table {
	for i, t := range s.Tables {
		if name == "" && t.Sheet == at.Sheet && t.Area.Contains(at.Ref) || name != "" && strings.EqualFold(t.Name, name) {
			return &s.Tables[i]
		}
	}
	return nil
}

// part is the area that a selector such as [[#This Row],[Price]] means on a row.
func (t *Table) part(selector string, row int) (a1.Area, bool) {
	top, bottom := t.Area.From.Row, t.Area.To.Row
	data := []int{t.Data().From.Row, t.Data().To.Row}
	var rows, cols []int
	for _, item := range selectorItems(selector) {
		switch strings.ToLower(item) {
		case "#all":
			rows = append(rows, top, bottom)
		case "#data":
			rows = append(rows, data...)
		case "#headers":
			rows = append(rows, top)
		case "#totals":
			rows = append(rows, bottom)
		case "#this row":
			rows = append(rows, row)
		default:
			at := slices.IndexFunc(t.Columns, func(c string) bool { return strings.EqualFold(c, item) })
			if at < 0 {
				return a1.Area{}, false
			}
			cols = append(cols, t.Area.From.Col+at)
		}
	}
	if rows == nil {
		rows = data
	}
	if cols == nil {
		cols = []int{t.Area.From.Col, t.Area.To.Col}
	}
	area := a1.Area{
		From: a1.Ref{Row: slices.Min(rows), Col: slices.Min(cols)},
		To:   a1.Ref{Row: slices.Max(rows), Col: slices.Max(cols)},
	}
	return area, t.Area.Contains(area.From) && t.Area.Contains(area.To)
}

// selectorItems lists what stands in a selector's innermost brackets.
func selectorItems(selector string) []string {
	var items []string
	var item []byte
	open := false
	for i := 0; i < len(selector); i++ {
		switch c := selector[i]; {
		case c == '[':
			item, open = item[:0], true
		case c == ']':
			if open && len(item) > 0 {
				items = append(items, string(item))
			}
			open = false
		case c == '\'' && i+1 < len(selector):
			i++
			item = append(item, selector[i])
		default:
			item = append(item, c)
		}
	}
	return items
}

// NamesColumn reports whether the formula calls a column of the table by name.
func NamesColumn(formula, table, column string) bool {
	if !strings.Contains(formula, "[") {
		return false
	}
	for t := range tokens(formula) {
		named, _, _ := strings.Cut(t.text, "[")
		if t.kind == structured && (named == "" || strings.EqualFold(named, table)) &&
			slices.ContainsFunc(selectorItems(t.text), func(item string) bool { return strings.EqualFold(item, column) }) {
			return true
		}
	}
	return false
}
