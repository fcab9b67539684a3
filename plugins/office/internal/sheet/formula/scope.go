package formula

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
)

// Everywhere is the sheet of a name that is defined for the whole workbook.
const Everywhere = -1

// Place is a cell of a workbook. Sheets count from 0.
type Place struct {
	Sheet int
	a1.Ref
}

// Compare orders places by sheet, row and column.
func (p Place) Compare(q Place) int { return cmp.Or(p.Sheet-q.Sheet, p.Ref.Compare(q.Ref)) }

// Range is an area of a workbook.
type Range struct {
	Sheet int
	a1.Area
}

// Scope holds what a workbook's formulas can refer to.
type Scope struct {
	Sheets []string
	Tables []Table
	names  map[definedName]string
}

type definedName struct {
	upper string
	sheet int
}

// Define gives a name to a formula, on one sheet or [Everywhere].
func (s *Scope) Define(name string, sheet int, formula string) {
	if s.names == nil {
		s.names = map[definedName]string{}
	}
	s.names[definedName{strings.ToUpper(name), sheet}] = formula
}

func (s *Scope) definition(name string, sheet int) (string, bool) {
	name = strings.ToUpper(name)
	if formula, ok := s.names[definedName{name, sheet}]; ok {
		return formula, true
	}
	formula, ok := s.names[definedName{name, Everywhere}]
	return formula, ok
}

func (s *Scope) sheetIndex(name string) int {
	return slices.IndexFunc(s.Sheets, func(sheet string) bool { return strings.EqualFold(sheet, name) })
}

// sheets gives the sheets that a token's prefix names: one, or a run as in Jan:Dec!A1.
func (s *Scope) sheets(prefix string, own int) (first, last int, ok bool) {
	if prefix == "" {
		return own, own, true
	}
	from, to, run := strings.Cut(sheetName(prefix), ":")
	if !run {
		to = from
	}
	first, last = s.sheetIndex(from), s.sheetIndex(to)
	return min(first, last), max(first, last), first >= 0 && last >= 0
}

func sheetName(prefix string) string {
	name := strings.TrimSuffix(prefix, "!")
	if len(name) >= 2 && name[0] == '\'' {
		return strings.ReplaceAll(name[1:len(name)-1], "''", "'")
	}
	return name
}
