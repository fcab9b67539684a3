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

// Resolved is a formula with its names and tables turned into plain references.
type Resolved struct {
	// Text spells the formula with sheets called by [Alias].
	Text string
	// Reads lists the cells that the formula names.
	Reads []Range
	// Hidden is set if it may read other cells too, as INDIRECT does.
	Hidden bool
	// Foreign is set if it needs something that is not in the workbook.
	Foreign bool
}

// Alias is a name for a sheet that needs no quotes and looks like no cell.
func Alias(sheet int) string { return "Sheet_" + a1.Column(sheet+1) }

// Resolve works out what the formula in a cell depends on.
func (s *Scope) Resolve(formula string, at Place) Resolved {
	r := resolver{scope: s, at: at}
	r.formula(formula)
	r.Text = r.out.String()
	return r.Resolved
}

// maxNames bounds the names that one formula expands, since they can be circular.
const maxNames = 200

type resolver struct {
	Resolved
	scope *Scope
	at    Place
	out   strings.Builder
	names int
}

func (r *resolver) formula(formula string) {
	for t := range tokens(formula) {
		switch {
		case strings.Contains(t.sheet, "["): // another workbook
			r.Foreign = true
		case t.kind == reference:
			r.reference(t)
		case t.kind == name:
			r.name(t)
		case t.kind == structured:
			r.table(t.text)
		case t.kind == function:
			r.function(t)
		default:
			r.Hidden = r.Hidden || t.kind == unclosed || t.text == ":"
			r.out.WriteString(t.text)
		}
	}
}

func (r *resolver) function(t token) {
	bare := strings.ToUpper(Display(t.text))
	_, defined := r.scope.definition(t.text, r.at.Sheet)
	if defined || strings.Contains(bare, ":") || bare == "INDIRECT" || bare == "OFFSET" || bare == "ANCHORARRAY" {
		r.Hidden = true
	}
	r.out.WriteString(bare)
}

func (r *resolver) reference(t token) {
	first, last, ok := r.scope.sheets(t.sheet, r.at.Sheet)
	if !ok {
		r.Hidden = true
		return
	}
	area, _ := a1.ParseArea(t.text)
	for sheet := first; sheet <= last; sheet++ {
		r.Reads = append(r.Reads, Range{sheet, area})
	}
	if first != last {
		r.out.WriteString(Alias(first) + ":")
	}
	r.out.WriteString(Alias(last) + "!" + area.String())
}

func (r *resolver) name(t token) {
	sheet, _, _ := r.scope.sheets(t.sheet, r.at.Sheet)
	definition, ok := r.scope.definition(t.text, sheet)
	switch r.names++; {
	case r.names > maxNames || strings.Contains(t.text, ":"):
		r.Hidden = true
	case ok:
		// A name's relative references are stored as seen from A1.
		definition = Shift(definition, r.at.Row-1, r.at.Col-1)
		if whole := firstToken(definition + " "); len(whole.sheet)+len(whole.text) != len(definition) {
			definition = "(" + definition + ")"
		}
		r.formula(definition)
	case r.scope.table(t.text, r.at) != nil:
		r.table(t.text + "[]")
	default:
		r.Foreign = true
	}
}

func (r *resolver) table(text string) {
	tableName, _, _ := strings.Cut(text, "[")
	table := r.scope.table(tableName, r.at)
	if table == nil {
		r.Hidden = true
		return
	}
	area, ok := table.part(text[len(tableName):], r.at.Row)
	if !ok {
		r.Hidden = true
		return
	}
	r.Reads = append(r.Reads, Range{table.Sheet, area})
	r.out.WriteString(Alias(table.Sheet) + "!" + area.String())
}
