package calc

import (
	"math"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

var operators = family{
	"+": binaryOf(func(a, b float64) float64 { return a + b }),
	"-": binaryOf(func(a, b float64) float64 { return a - b }),
	"*": binaryOf(func(a, b float64) float64 { return a * b }),
	"/": binaryOf(divide),
	"^": binaryOf(power),
	"%": unaryOf(func(x float64) float64 { return x / 100 }),
	"&": def("tt", func(c *call) Value { return text(c.str(0) + c.str(1)) }),

	"=":  def("vv", func(c *call) Value { return boolean(equal(c.args[0], c.args[1])) }),
	"<>": def("vv", func(c *call) Value { return boolean(!equal(c.args[0], c.args[1])) }),
	"<":  comparison("<"),
	"<=": comparison("<="),
	">":  comparison(">"),
	">=": comparison(">="),

	formula.Negation:   unaryOf(func(x float64) float64 { return -x }),
	formula.Identity:   def("e", first),
	formula.Brackets:   def("g", first).with(transparent),
	formula.Definition: def("a", first).with(transparent),

	":":                  def("pp", span).with(spills | volatile),
	formula.Intersection: def("pp", intersection).with(spills),
	formula.Union:        def("gg", union).with(transparent),
}

// lastOperations take the place of + and - at the end of a formula.
var lastOperations = family{
	"+": binaryOf(settled),
	"-": binaryOf(func(a, b float64) float64 { return settled(a, -b) }),
}

func first(c *call) Value { return c.args[0] }

func unaryOf(f func(float64) float64) *function {
	return def("n", func(c *call) Value { return number(f(c.num(0))) })
}

func binaryOf(f func(a, b float64) float64) *function {
	return def("nn", func(c *call) Value { return number(f(c.num(0), c.num(1))) })
}

func divide(a, b float64) float64 {
	require(b != 0, errDiv)
	return a / b
}

func power(x, y float64) float64 {
	require(x != 0 || y != 0, errNum)
	require(x != 0 || y > 0, errDiv)
	if root := significant(1 / y); x < 0 && math.Abs(math.Mod(root, 2)) == 1 { // an odd root
		return -math.Pow(-x, y)
	}
	return math.Pow(x, y)
}

func equal(a, b Value) bool {
	if a.kind == textual && b.kind == textual {
		return same(a, b)
	}
	return compare(a, b) == 0
}

// meets reports whether the outcome of a comparison is what a sign such as <= asks for.
func meets(outcome int, sign string) bool {
	wanted := "<=>"[outcome+1]
	return sign[0] == wanted || sign[len(sign)-1] == wanted
}

func comparison(sign string) *function {
	return def("vv", func(c *call) Value { return boolean(meets(compare(c.args[0], c.args[1]), sign)) })
}

func span(c *call) Value {
	a, b := c.grid(0), c.grid(1)
	require(a.corner.Sheet == b.corner.Sheet, errValue)
	return c.reference(a.corner.Sheet, a.area().Union(b.area()))
}

func intersection(c *call) Value {
	a, b := c.grid(0).asRange(), c.grid(1).asRange()
	require(a.Sheet == b.Sheet, errValue)
	from := a1.Ref{Row: max(a.From.Row, b.From.Row), Col: max(a.From.Col, b.From.Col)}
	to := a1.Ref{Row: min(a.To.Row, b.To.Row), Col: min(a.To.Col, b.To.Col)}
	require(from.Row <= to.Row && from.Col <= to.Col, errNull)
	return c.reference(a.Sheet, a1.Area{From: from, To: to})
}

func union(c *call) Value {
	a, b := *c.grid(0), c.grid(1)
	vouch(a.cells != nil && b.cells != nil && a.corner.Sheet == b.corner.Sheet)
	a.others = append(append(append([]Value{}, a.others...), b.value()), b.others...)
	return a.value()
}
