package calc

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

// A param says what a function takes in one place.
type param byte

// The params that take one value. They are coerced in order, and lifted over.
const (
	aNumber  param = 'n'
	aStrict  param = 'd' // a number for the former Analysis ToolPak, which takes no boolean and no range
	aText    param = 't'
	aBool    param = 'b'
	aValue   param = 'v' // anything but an error
	anything param = 'e'
)

// The params that are passed as they are.
const (
	aGrid     param = 'g'
	aList     param = 'l' // a grid, or several from a union or a run of sheets
	anArray   param = 'a' // a grid, worked out as in an array formula even in a plain one
	aRange    param = 'r' // a reference
	anAddress param = 'p' // a reference that may hold the formula's own cell
	aSource   param = 'i' // an array, or a reference that may hold the formula's own cell
	aBranch   param = 'x' // evaluated only if it is chosen
)

func (p param) isSingle() bool {
	return p == aNumber || p == aValue || p == aText || p == anything || p == aBool || p == aStrict
}

type traits uint8

const (
	// spills marks a function that may give many values.
	spills traits = 1 << iota
	// volatile marks one that depends on more than the cells that it names.
	volatile
	// wary marks one that an array parameter around it does not reliably lift,
	// unless the whole formula is an array formula.
	wary
	// transparent marks one that gives back its argument.
	transparent
)

type function struct {
	name             string
	params           []param
	required, repeat int // repeat counts the last params, which may come again and again
	traits           traits
	do               func(*call) Value
}

// letters leaves only those of a signature.
var letters = strings.NewReplacer("|", "", "(", "", ")", "")

// def defines a function. The signature has a letter for each param; the optional
// ones follow a |, and those that repeat stand in brackets.
func def(signature string, do func(*call) Value) *function {
	required, _, _ := strings.Cut(signature, "|")
	_, repeated, _ := strings.Cut(signature, "(")
	return &function{
		params: []param(letters.Replace(signature)), do: do,
		required: len(letters.Replace(required)), repeat: len(letters.Replace(repeated)),
	}
}

func (f *function) with(t traits) *function {
	f.traits |= t
	return f
}

func (f *function) is(t traits) bool { return f.traits&t != 0 }

func (f *function) takes(args int) bool {
	return args >= f.required && (args <= len(f.params) || f.repeat > 0)
}

func (f *function) param(i int) param {
	if n := len(f.params); i >= n {
		i = n - f.repeat + (i-n)%f.repeat
	}
	return f.params[i]
}

// modeOf gives the mode of an argument, in a call that is evaluated in mode m.
func (f *function) modeOf(i int, m mode, plain bool) mode {
	switch {
	case f.param(i) == anArray || f.param(i) == aSource:
		return lifting
	case plain && m == lifting && f.is(wary):
		return undecided
	}
	return m
}

type family map[string]*function

// functions holds the operators and every function but LET.
var functions = family{}

func init() {
	for _, f := range []family{
		operators, mathematics, aggregates, statistics, conditionals, logic, information,
		lookups, references, arrays, texts, conversions, dates, finance,
	} {
		for name, function := range f {
			functions[name], function.name = function, name
		}
	}
	for synonym, name := range synonyms {
		functions[synonym] = functions[name]
	}
}

// Functions lists the functions that are calculated, in order.
func Functions() []string {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(functions)), func(name string) bool { return operators[name] != nil })
	return slices.Sorted(slices.Values(append(names, "LET")))
}

// A call is what a function is given.
type call struct {
	*evaluation
	args     []Value
	mode     mode
	branches []formula.Expr // from which the args that are still unknown come
}

func (e *evaluation) call(f *function, exprs []formula.Expr, m mode) Value {
	vouch(f.takes(len(exprs)))
	c := &call{evaluation: e, args: make([]Value, 0, len(exprs)), mode: m, branches: exprs}
	var single []int // the args that take one value
	many := false
	for i, x := range exprs {
		p, m := f.param(i), f.modeOf(i, m, e.plain)
		if p == aBranch {
			c.args, c.mode = append(c.args, Value{}), m
			continue
		}
		v := e.eval(x, m)
		if p.isSingle() {
			vouch(p != aStrict || !v.isReference() || !v.isMany())
			_, computed := x.(*formula.Call)
			e.lifted = e.lifted || computed && v.isReference() && v.isMany()
			v = e.operand(v, m)
			single, many = append(single, len(c.args)), many || v.isMany()
		}
		c.args = append(c.args, v)
		if v.isReference() && !p.isSingle() && !f.is(transparent) {
			c.admit(v.grid, p)
		}
	}
	if many {
		return c.lift(f, slices.Clone(single))
	}
	return c.apply(f)
}

// admit takes a reference as an argument, with the further areas that it may have.
func (c *call) admit(g *grid, p param) {
	vouch(g.others == nil || p == aList)
	circular := func(v Value) bool { return v.grid.corner.Sheet == c.at.Sheet && v.grid.area().Contains(c.at.Ref) }
	vouch(p == anAddress || p == aSource || !circular(g.value()) && !slices.ContainsFunc(g.others, circular))
	c.args = append(c.args, g.others...)
}

// lift applies the function to each item of the given args, and of its branches.
func (c *call) lift(f *function, over []int) Value {
	hasBranches := false
	for i, arg := range c.args {
		if !arg.Known() {
			c.args[i], over, hasBranches = c.operand(c.branch(i), lifting), append(over, i), true
		}
	}
	vouch(!c.plain || !f.is(wary) || hasBranches)
	operands := make([]Value, len(over))
	for k, i := range over {
		operands[k] = c.args[i]
	}
	return lift(operands, func(items []Value) Value {
		for k, i := range over {
			c.args[i] = items[k]
		}
		v := c.apply(f)
		vouch(!v.isMany() && (!v.isReference() || !f.is(volatile))) // no arrays of arrays, or of references
		if v = v.At(0, 0); v.kind == blank && hasBranches && f.is(wary) {
			v.kind = omitted
		}
		return v
	})
}

func (c *call) apply(f *function) (result Value) {
	defer catch(&result)
	c.step()
	for i, v := range c.args {
		switch p := f.param(i); {
		case v.kind == omitted && p.isSingle():
		case p == aNumber, p == aStrict:
			require(p == aNumber || v.kind != logical, errValue)
			c.args[i] = number(c.toNumber(v))
		case p == aText:
			c.args[i] = text(toText(v))
		case p == aBool:
			c.args[i] = boolean(toBool(v))
		case p == aValue:
			v.sound()
		case p == aRange, p == anAddress:
			vouch(v.sound().isReference())
		}
	}
	return c.remembered(f)
}

func (c *call) branch(i int) Value {
	if !c.args[i].Known() {
		return c.eval(c.branches[i], c.mode)
	}
	return c.args[i]
}

// arg gives an argument, which is omitted if the call ends before it.
func (c *call) arg(i int) Value {
	if i >= len(c.args) {
		return Value{kind: omitted}
	}
	return c.args[i]
}

func (c *call) given(i int) bool { return c.arg(i).kind != omitted }

func (c *call) num(i int) float64 { return c.arg(i).num }

func (c *call) str(i int) string { return c.arg(i).text }

func (c *call) flag(i int) bool { return c.num(i) != 0 }

func (c *call) grid(i int) *grid { return c.arg(i).asGrid() }

// whole gives an argument without its fraction, within bounds that no product overflows.
func (c *call) whole(i int) int {
	return int(max(-math.MaxInt32, min(significant(c.num(i)), math.MaxInt32)))
}

// wholeOr gives usual if the call ends before the argument. An empty one is 0,
// as it is in the older functions.
func (c *call) wholeOr(i, usual int) int {
	if i >= len(c.args) {
		return usual
	}
	return c.whole(i)
}

// option gives usual for an empty argument too, as the newer functions do.
func (c *call) option(i, usual int) int {
	if !c.given(i) {
		return usual
	}
	return c.whole(i)
}
