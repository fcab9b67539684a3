package formula

import (
	"cmp"
	"maps"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

// DateCode is the number format for a formula's result if that is a date or a
// time, and otherwise "". The column counts from 0 in a result of several.
// codeOf gives the format of the numbers in a range.
func DateCode(x Expr, at Place, column int, codeOf func(Range) string) string {
	return dating{at: at, column: column, codeOf: codeOf}.code(x)
}

type dating struct {
	at     Place
	column int
	codeOf func(Range) string
	bound  map[Variable]string // the codes of the names that LET has bound
}

// code adds up: days and times can be added to one date, but what lies between
// two dates is a plain number.
func (d dating) code(x Expr) string {
	var s sum
	switch d.add(&s, x, 1); {
	case s.date == "":
		return s.clock
	case s.dates != 1:
		return ""
	case s.clock != "" && !numfmt.HasTime(s.date):
		return numfmt.DateTime
	}
	return s.date
}

// A sum counts its dates, with their signs, and has the first code of a date and of a time.
type sum struct {
	dates       int
	date, clock string
}

func (d dating) add(s *sum, x Expr, sign int) {
	var code string
	switch x := x.(type) {
	case Variable:
		code = d.bound[x]
	case *Reference:
		area := x.Area(d.at.Ref)
		area.From.Col = min(area.From.Col+d.column, area.To.Col)
		area.To.Col = area.From.Col
		code = d.codeOf(Range{x.First, area})
	case *Call:
		switch x.Name {
		case "+", "-", Negation, Identity, Brackets, Definition:
			for i, arg := range x.Args {
				if x.Name == Negation || x.Name == "-" && i == 1 {
					sign = -sign
				}
				d.add(s, arg, sign)
			}
		default:
			code = d.call(x)
		}
	}
	if numfmt.HasDay(code) {
		s.dates, s.date = s.dates+sign, cmp.Or(s.date, code)
	} else if numfmt.HasTime(code) {
		s.clock = cmp.Or(s.clock, code)
	}
}

func (d dating) call(c *Call) string {
	arg := func(index int) Expr {
		if index >= 0 && index < len(c.Args) {
			return c.Args[index]
		}
		return Omitted{}
	}
	// among is the first code that every step-th argument has, from the first given.
	among := func(first, step int) (code string) {
		for i := first; i < len(c.Args) && code == ""; i += step {
			code = d.code(c.Args[i])
		}
		return code
	}
	last := arg(len(c.Args) - 1)
	switch c.Name {
	case "DATE", "DATEVALUE", "EDATE", "EOMONTH", "TODAY", "WORKDAY", "WORKDAY.INTL", "COUPNCD", "COUPPCD":
		return numfmt.Date
	case "NOW":
		return numfmt.DateTime
	case "TIME", "TIMEVALUE":
		return numfmt.Time
	case "ABS", "ANCHORARRAY", "AVERAGEIFS", "CEILING", "CHOOSEROWS", "DROP", "FILTER", "FLOOR", "LARGE", "MAXIFS", "MINIFS",
		"MROUND", "ROUND", "ROUNDDOWN", "ROUNDUP", "SINGLE", "SMALL", "SORT", "SORTBY", "TAKE", "TRANSPOSE", "UNIQUE":
		return d.code(arg(0))
	case "AVERAGE", "IFERROR", "IFNA", "MAX", "MEDIAN", "MIN", "VSTACK":
		return among(0, 1)
	case "CHOOSE", "IF":
		return among(1, 1)
	case "IFS":
		return among(1, 2)
	case "SWITCH":
		if code := among(2, 2); code != "" || len(c.Args)%2 == 1 {
			return code
		}
		return d.code(last)
	case "SEQUENCE", "XLOOKUP":
		return d.code(arg(2))
	case "LOOKUP":
		return d.code(last)
	case "INDEX":
		return d.inColumn(arg(0), arg(2))
	case "VLOOKUP":
		return d.inColumn(arg(1), arg(2))
	case "INT", "TRUNC":
		return codeIf(numfmt.HasDay(d.code(arg(0))), numfmt.Date)
	case "MOD":
		return codeIf(arg(1) == Number(1) && d.code(arg(0)) != "", numfmt.Time)
	case "SUM", "SUMIFS":
		code := d.code(arg(0))
		return codeIf(code != "" && !numfmt.HasDay(code), numfmt.Elapsed)
	case "LET":
		outer := d.bound
		d.bound = map[Variable]string{}
		maps.Copy(d.bound, outer)
		for i := 0; i+2 < len(c.Args); i += 2 {
			name, _ := c.Args[i].(Variable)
			d.bound[name] = d.code(c.Args[i+1])
		}
		return d.code(last)
	}
	return ""
}

// inColumn is the code of one column of some cells. It has to be given in figures, or left out.
func (d dating) inColumn(cells, column Expr) string {
	if n, isNumber := column.(Number); n >= 1 {
		d.column = int(min(n, a1.MaxCol)) - 1
	} else if !isNumber && column != (Omitted{}) {
		return ""
	}
	return d.code(cells)
}

func codeIf(applies bool, code string) string {
	if applies {
		return code
	}
	return ""
}
