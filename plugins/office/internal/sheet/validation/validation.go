// Package validation holds values to the rules that a sheet sets for its cells.
package validation

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/literal"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// An Evaluator gives the values that a formula has in a cell, or nil if it cannot tell.
type Evaluator func(formula string, ref a1.Ref) []book.Value

// Rules are those of one sheet.
type Rules struct {
	all      []rule
	epoch    numfmt.Epoch
	evaluate Evaluator
	long     map[string][]string // the items of lists from many cells, by their source
}

type rule struct {
	kind, operator string
	areas          []a1.Area
	formulas       []string // as the top left cell of the first area has them
}

// Of reads a sheet's rules. Those that refer to other sheets stand in an extension.
func Of(sheet *book.Sheet, epoch numfmt.Epoch, evaluate Evaluator) Rules {
	rules := Rules{epoch: epoch, evaluate: evaluate, long: map[string][]string{}}
	for n := range sheet.Frame.Descendants("x:dataValidation") {
		rules.add(n, n.Attr("sqref"))
	}
	for n := range sheet.Frame.Descendants("x14:dataValidation") {
		rules.add(n, n.Child("xm:sqref").Text())
	}
	return rules
}

func (rs *Rules) add(n *xmltree.Node, cells string) {
	r := rule{kind: n.Attr("type"), operator: cmp.Or(n.Attr("operator"), "between"), areas: a1.ParseAreas(cells)}
	for child := range n.Children() {
		if text := strings.TrimPrefix(strings.TrimSpace(child.Text()), "="); strings.HasPrefix(child.Local(), "formula") && text != "" {
			r.formulas = append(r.formulas, text)
		}
	}
	if r.formulas != nil {
		rs.all = append(rs.all, r)
	}
}

// Broken says what the cell's rule asks for, if v is known to break it, and otherwise "".
func (rs Rules) Broken(ref a1.Ref, v book.Value) string {
	at := slices.IndexFunc(rs.all, func(r rule) bool {
		return slices.ContainsFunc(r.areas, func(a a1.Area) bool { return a.Contains(ref) })
	})
	if at < 0 || v.Kind == book.None {
		return ""
	}
	r := rs.all[at]
	var formulas []string
	for _, f := range r.formulas {
		formulas = append(formulas, formula.Shift(f, ref.Row-r.areas[0].From.Row, ref.Col-r.areas[0].From.Col))
	}
	switch r.kind {
	case "list":
		return rs.list(v, formulas[0], ref)
	case "custom":
		if result := rs.evaluate(formulas[0], ref); len(result) == 1 && (result[0].Text == "0" || result[0].Kind == book.Error) {
			return "such that " + formula.Display(formulas[0])
		}
		return ""
	}
	return rs.bounded(r, v, formulas, ref)
}

func (rs Rules) list(v book.Value, source string, ref a1.Ref) string {
	const maxShown = 12
	var items []string
	// Excel minds the letter case in a list that is written out, and not in one from cells.
	matches := func(item string) bool { return strings.EqualFold(item, v.Text) }
	if inline, ok := strings.CutPrefix(source, `"`); ok {
		for item := range strings.SplitSeq(strings.ReplaceAll(strings.TrimSuffix(inline, `"`), `""`, `"`), ",") {
			items = append(items, strings.TrimSpace(item))
		}
		matches = func(item string) bool { return item == v.Text }
	} else {
		items = rs.items(source, ref)
	}
	if len(items) == 0 || slices.ContainsFunc(items, func(item string) bool {
		return matches(item) || v.Kind != book.Text && literal.Parse(item, literal.Point, rs.epoch).Value == v
	}) {
		return ""
	}
	if len(items) > maxShown {
		items = append(items[:maxShown:maxShown], "…")
	}
	return "one of " + strings.Join(items, " / ")
}

// items gives the texts of the cells that a list comes from, but for the empty ones.
func (rs Rules) items(source string, ref a1.Ref) []string {
	const many = 1000
	items, known := rs.long[source]
	if known {
		return items
	}
	values := rs.evaluate("("+source+`)&""`, ref)
	for _, v := range values {
		if v.Kind == book.Text && v.Text != "" {
			items = append(items, v.Text)
		}
	}
	if len(values) > many {
		rs.long[source] = items
	}
	return items
}

// kinds names what a rule with bounds measures, and gives the format of its bounds.
var kinds = map[string]struct{ noun, code string }{
	"whole": {"a whole number", ""}, "decimal": {"a number", ""}, "textLength": {"of a length", ""},
	"date": {"a date", numfmt.Date}, "time": {"a time", numfmt.Time},
}

// operators has the signs of the comparisons that pass, with the first bound or the only one.
var operators = map[string]struct{ words, passes string }{
	"between": {"between", ">="}, "notBetween": {"not between", "<"}, "equal": {"equal to", "="}, "notEqual": {"other than", "<>"},
	"greaterThan": {"above", ">"}, "lessThan": {"below", "<"}, "greaterThanOrEqual": {"of at least", ">="}, "lessThanOrEqual": {"of at most", "<="},
}

func (rs Rules) bounded(r rule, v book.Value, formulas []string, ref a1.Ref) string {
	kind, known := kinds[r.kind]
	op, knownOperator := operators[r.operator]
	if !known || !knownOperator {
		return ""
	}
	x, fits := v.Float()
	switch {
	case r.kind == "textLength" && fits:
		x = float64(len(numfmt.Plain(x)))
	case r.kind == "textLength":
		x, fits = float64(book.Length(v.Text)), true
	case r.kind == "whole":
		fits = fits && x == math.Trunc(x)
	}
	if !strings.HasSuffix(op.words, "between") {
		formulas = formulas[:1]
	}
	var shown []string
	within := true
	for i, f := range formulas {
		bound, ok := cmp.Or(rs.evaluate(f, ref)...).Float()
		switch {
		case !ok && fits:
			return ""
		case !ok:
			return kind.noun
		case i == 0:
			within = strings.IndexByte(op.passes, "<=>"[cmp.Compare(x, bound)+1]) >= 0
		case r.operator == "between":
			within = within && x <= bound
		default:
			within = within || x > bound
		}
		shown = append(shown, numfmt.New(rs.epoch).Format(bound, kind.code))
	}
	if fits && within {
		return ""
	}
	return kind.noun + " " + op.words + " " + strings.Join(shown, " and ")
}
