package formula

import (
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
)

// maxParsed bounds the bytes of a formula with its names spelled out, since they
// can be circular.
const maxParsed = 3 * maxLength

// Parse reads the formula of a cell, with its names and tables turned into what
// they stand for. The result also serves the cells that share the formula. It is
// nil if the formula is malformed, or names a sheet or a column that is not there.
func (s *Scope) Parse(formula string, at Place) Expr {
	p := parser{scope: s, at: at, budget: maxParsed}
	if e := p.whole(formula, at.Ref); !p.failed {
		return e
	}
	return nil
}

type parser struct {
	scope  *Scope
	at     Place
	rest   string
	origin a1.Ref // for which rest is written
	budget int
	failed bool
}

func (p *parser) fail() Expr {
	p.rest, p.failed, p.budget = "", true, 0
	return nil
}

func (p *parser) whole(text string, origin a1.Ref) Expr {
	if p.budget -= len(text); p.budget < 0 {
		return p.fail()
	}
	outerRest, outerOrigin := p.rest, p.origin
	p.rest, p.origin = text, origin
	e := p.union()
	if p.skipSpace(); p.rest != "" || p.failed {
		return p.fail()
	}
	p.rest, p.origin = outerRest, outerOrigin
	return e
}

func (p *parser) skipSpace() {
	for p.rest != "" && p.rest[0] <= ' ' {
		p.rest = p.rest[1:]
	}
}

// take consumes the first of the signs that comes next, and gives it or "".
func (p *parser) take(signs ...string) string {
	p.skipSpace()
	for _, sign := range signs {
		if rest, ok := strings.CutPrefix(p.rest, sign); ok {
			p.rest = rest
			return sign
		}
	}
	return ""
}

func (p *parser) closing(sign string, e Expr) Expr {
	if p.take(sign) == "" {
		return p.fail()
	}
	return e
}

func apply(name string, args ...Expr) Expr { return &Call{name, args} }

func (p *parser) union() Expr {
	e := p.binary(0)
	for p.take(",") != "" {
		e = apply(Union, e, p.binary(0))
	}
	return e
}

// precedence lists the operators from the loosest to the tightest. All group to the left.
var precedence = [][]string{{"<=", ">=", "<>", "=", "<", ">"}, {"&"}, {"+", "-"}, {"*", "/"}, {"^"}}

func (p *parser) binary(level int) Expr {
	if level == len(precedence) {
		return p.unary()
	}
	e := p.binary(level + 1)
	for sign := p.take(precedence[level]...); sign != ""; sign = p.take(precedence[level]...) {
		e = apply(sign, e, p.binary(level+1))
	}
	return e
}

func (p *parser) unary() Expr {
	switch p.take("-", "+") {
	case "-":
		return apply(Negation, p.unary())
	case "+":
		return apply(Identity, p.unary())
	}
	e := p.span()
	for p.rest != "" && p.rest[0] == ' ' {
		if p.skipSpace(); p.rest != "" && (isWord(p.rest[0]) || p.rest[0] == '\'' || p.rest[0] == '(') {
			e = apply(Intersection, e, p.span())
		}
	}
	for p.take("%") != "" {
		e = apply("%", e)
	}
	return e
}

func (p *parser) span() Expr {
	e := p.primary()
	for strings.HasPrefix(p.rest, ":") {
		p.rest = p.rest[1:]
		e = apply(":", e, p.primary())
	}
	return e
}

func (p *parser) primary() Expr {
	switch p.take("(", "{") {
	case "(":
		return p.closing(")", apply(Brackets, p.union()))
	case "{":
		return p.closing("}", p.array())
	}
	if p.rest == "" {
		return p.fail()
	}
	t := firstOperand(p.rest)
	p.rest = p.rest[len(t.sheet)+len(t.text):]
	switch {
	case t.kind == function:
		return p.call(t)
	case t.text == "" && strings.HasPrefix(p.rest, "#"): // Sheet1!#REF!
		return p.primary()
	case strings.Contains(t.sheet, "["):
		return Foreign{}
	case t.kind == constant:
		return p.constant(t.text)
	case t.kind == reference:
		return p.reference(t)
	case t.kind == structured:
		return p.table(t.text)
	case t.kind == name:
		return p.name(t)
	}
	return p.fail()
}

func (p *parser) constant(text string) Expr {
	switch {
	case strings.HasPrefix(text, `"`):
		return Text(strings.ReplaceAll(text[1:len(text)-1], `""`, `"`))
	case strings.HasPrefix(text, "#"):
		return Error(strings.ToUpper(text))
	case strings.EqualFold(text, "TRUE"), strings.EqualFold(text, "FALSE"):
		return Bool(len(text) == len("TRUE"))
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return p.fail()
	}
	return Number(x)
}

func (p *parser) array() Expr {
	rows := Array{nil}
	for sign := ","; sign != ""; sign = p.take(",", ";") {
		if sign == ";" {
			rows = append(rows, nil)
		}
		negative := p.take("-", "+") == "-"
		item := p.primary()
		switch x := item.(type) {
		case Number:
			if negative {
				item = -x
			}
		case Text, Bool, Error:
		default:
			return p.fail()
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], item)
	}
	if slices.ContainsFunc(rows, func(row []Expr) bool { return len(row) != len(rows[0]) }) {
		return p.fail()
	}
	return rows
}

func (p *parser) call(t token) Expr {
	c := &Call{Name: t.sheet + strings.ToUpper(Display(t.text))}
	if definition, _ := p.scope.definition(t.text, p.at.Sheet); strings.Contains(definition, "LAMBDA(") {
		return p.fail() // It may read any cell.
	}
	if p.take("("); p.take(")") != "" {
		return c
	}
	for more := true; more; more = p.take(",") != "" {
		if p.skipSpace(); strings.HasPrefix(p.rest, ",") || strings.HasPrefix(p.rest, ")") {
			c.Args = append(c.Args, Omitted{})
		} else {
			c.Args = append(c.Args, p.binary(0))
		}
	}
	return p.closing(")", c)
}

func (p *parser) reference(t token) Expr {
	first, last, ok := p.scope.sheets(t.sheet, p.at.Sheet)
	if !ok {
		return p.fail()
	}
	r := &Reference{First: first, Last: last, origin: p.origin}
	from, to, two := strings.Cut(t.text, ":")
	r.from, _ = a1.ParseCorner(from)
	if r.to, r.Ranged = r.from, two; two {
		r.to, _ = a1.ParseCorner(to)
	}
	return r
}

func (p *parser) name(t token) Expr {
	sheet, _, _ := p.scope.sheets(t.sheet, p.at.Sheet)
	if definition, ok := p.scope.definition(t.text, sheet); ok {
		return apply(Definition, p.whole(definition, a1.Whole.From)) // It is stored as seen from A1.
	}
	if p.scope.table(t.text, p.at) != nil {
		return p.table(t.text + "[]")
	}
	return Variable(strings.ToUpper(Display(t.text)))
}

func (p *parser) table(text string) Expr {
	tableName, _, _ := strings.Cut(text, "[")
	table, selector := p.scope.table(tableName, p.at), text[len(tableName):]
	if table == nil {
		return p.fail()
	}
	area, ok := table.part(selector, p.at.Row)
	has := func(item string) bool { return strings.Contains(strings.ToLower(selector), "["+item+"]") }
	if !ok || has("#totals") && table.TotalRows == 0 || has("#headers") && table.HeaderRows == 0 {
		return p.fail()
	}
	corner := func(ref a1.Ref) a1.Corner { return a1.Corner{Ref: ref, FixedRow: !has("#this row"), FixedCol: true} }
	return &Reference{table.Sheet, table.Sheet, !has("#this row"), corner(area.From), corner(area.To), p.at.Ref}
}
