package formula

import (
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
)

// bareName matches the names of sheets that need no quotes, unless they look like a cell.
var (
	bareName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	r1c1     = regexp.MustCompile(`(?i)^([RC]\d.*|R|C|RC\d*|TRUE|FALSE)$`)
)

// Prefix is what stands before a reference to a sheet, or to a run from one sheet to another.
func Prefix(sheets ...string) string {
	text := strings.Join(sheets, ":")
	if slices.ContainsFunc(sheets, func(name string) bool {
		return isCell(name) || !bareName.MatchString(name) || r1c1.MatchString(name)
	}) {
		text = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return text + "!"
}

// Absolute spells a reference to an area of a sheet that stays the same wherever it stands.
func Absolute(sheet string, a a1.Area) string {
	fixed := a1.Corner{Ref: a1.Whole.From, FixedRow: true, FixedCol: true}
	return Prefix(sheet) + Mention{from: fixed, to: fixed}.spell(a)
}

// RenameSheet gives a formula as it reads once a sheet has another name.
func (s *Scope) RenameSheet(formula string, sheet int, name string) string {
	return s.rewriteSheets(formula, sheet, func(t token, first, last int) token {
		names := []string{s.Sheets[first], s.Sheets[last]}
		names[slices.Index([]int{first, last}, sheet)] = name
		t.sheet = Prefix(names[:min(last-first+1, 2)]...)
		return t
	})
}

// DeleteSheet gives a formula as it reads once a sheet is gone. A run of sheets
// that ends there ends at the next one.
func (s *Scope) DeleteSheet(formula string, sheet int) string {
	return s.rewriteSheets(formula, sheet, func(t token, first, last int) token {
		switch {
		case first < last && first == sheet:
			first++
		case first < last:
			last--
		case t.text == "" || t.kind == function: // Sheet1!#REF! has its error as a token of its own.
			return token{text: t.text}
		default:
			return token{text: Broken}
		}
		t.sheet = Prefix([]string{s.Sheets[first], s.Sheets[last]}[:min(last-first+1, 2)]...)
		return t
	})
}

// rewriteSheets changes the tokens that name the sheet, alone or as one end of a run.
func (s *Scope) rewriteSheets(formula string, sheet int, change func(t token, first, last int) token) string {
	if !strings.Contains(formula, "!") {
		return formula
	}
	return rewrite(formula, func(t token) token {
		if first, last, ok := s.sheets(t.sheet, Everywhere); ok && (first == sheet || last == sheet) {
			return change(t, first, last)
		}
		return t
	})
}

// DeleteColumns gives a formula as it reads once a table has lost the columns from
// first to last, which count from 0. inside is set for a formula in that table.
func (t *Table) DeleteColumns(formula string, inside bool, first, last int) string {
	return rewrite(formula, func(operand token) token {
		named, selector, _ := strings.Cut(operand.text, "[")
		if operand.kind != structured && operand.kind != name || strings.Contains(operand.sheet, "[") ||
			!strings.EqualFold(named, t.Name) && (named != "" || !inside) {
			return operand
		}
		var items []string
		from, to := len(t.Columns), -1
		for _, item := range selectorItems("[" + selector) {
			if at := slices.IndexFunc(t.Columns, func(c string) bool { return strings.EqualFold(c, item) }); at >= 0 {
				from, to = min(from, at), max(to, at)
			} else {
				items = append(items, "["+item+"]")
			}
		}
		gone := func(column int) bool { return first <= column && column <= last }
		switch {
		case last-first+1 == len(t.Columns), gone(from) && gone(to):
			return token{text: Broken}
		case gone(from):
			from = last + 1
		case gone(to):
			to = first - 1
		default:
			return operand
		}
		span := "[" + inSelector.Replace(t.Columns[from]) + "]:[" + inSelector.Replace(t.Columns[to]) + "]"
		operand.text = named + "[" + strings.Join(append(items, span), ",") + "]"
		return operand
	})
}

var inSelector = strings.NewReplacer("[", "'[", "]", "']", "#", "'#", "'", "''", "@", "'@")
