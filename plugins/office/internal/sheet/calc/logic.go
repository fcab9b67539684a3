package calc

import (
	"math"
	"slices"
)

var logic = family{
	"TRUE":  def("", func(*call) Value { return boolean(true) }),
	"FALSE": def("", func(*call) Value { return boolean(false) }),
	"NOT":   def("b", func(c *call) Value { return boolean(!c.flag(0)) }),
	"AND":   connective(func(trues, all int) bool { return trues == all }),
	"OR":    connective(func(trues, _ int) bool { return trues > 0 }),
	"XOR":   connective(func(trues, _ int) bool { return trues%2 == 1 }),

	"IF": def("bx|x", func(c *call) Value {
		switch {
		case c.flag(0):
			return c.chosen(1)
		case len(c.args) == 3:
			return c.chosen(2)
		}
		return boolean(false)
	}).with(wary),
	"IFS": def("(ex)", func(c *call) Value {
		vouch(len(c.args)%2 == 0)
		for i := 0; i < len(c.args); i += 2 {
			if toBool(c.args[i]) {
				return c.chosen(i + 1)
			}
		}
		return errNA
	}).with(wary),
	"SWITCH": def("v(ex)", switchCases).with(wary),
	"CHOOSE": def("n(x)", func(c *call) Value {
		require(c.whole(0) >= 1 && c.whole(0) < len(c.args), errValue)
		return c.chosen(c.whole(0))
	}).with(wary),
	"IFERROR": fallback(func(v Value) bool { return v.kind == failed }),
	"IFNA":    fallback(func(v Value) bool { return v == errNA }),
}

var information = family{
	"ISBLANK":   predicate(func(v Value) bool { return v.kind == blank }),
	"ISNUMBER":  predicate(func(v Value) bool { return v.kind == numeric }),
	"ISTEXT":    predicate(func(v Value) bool { return v.kind == textual }),
	"ISNONTEXT": predicate(func(v Value) bool { return v.kind != textual }),
	"ISLOGICAL": predicate(func(v Value) bool { return v.kind == logical }),
	"ISERROR":   predicate(func(v Value) bool { return v.kind == failed }),
	"ISERR":     predicate(func(v Value) bool { return v.kind == failed && v != errNA }),
	"ISNA":      predicate(func(v Value) bool { return v == errNA }),
	"ISEVEN":    parity(0),
	"ISODD":     parity(1),
	"ISREF":     def("g", func(c *call) Value { return boolean(c.args[0].isReference()) }),
	"ISFORMULA": def("p", func(c *call) Value {
		vouch(!c.args[0].isMany())
		return boolean(c.cells.Formula(c.grid(0).corner) != "")
	}),
	"NA": def("", func(*call) Value { return errNA }),
	"ERROR.TYPE": def("e", func(c *call) Value {
		require(c.args[0].kind == failed, errNA)
		at := slices.Index(classicErrors, c.args[0])
		vouch(at >= 0 && c.args[0] != errValue) // A file also stores #SPILL! and #CALC! as #VALUE!.
		return integer(at + 1)
	}),
	"TYPE": def("g", func(c *call) Value {
		vouch(!c.args[0].isMany() || !c.plain)
		if c.args[0].isMany() {
			return number(64)
		}
		return integer(max(1, map[kind]int{textual: 2, logical: 4, failed: 16}[c.args[0].At(0, 0).kind]))
	}),
	"N": def("g", func(c *call) Value { return number(c.only(0).num) }),
	"T": def("g", func(c *call) Value { return text(c.only(0).text) }),
}

// only gives the single value of an argument that Excel neither lifts over nor intersects.
func (c *call) only(i int) Value {
	vouch(!c.args[i].isMany())
	return c.args[i].At(0, 0).sound()
}

// chosen gives a branch as the result. An empty one is 0.
func (c *call) chosen(i int) Value {
	if v := c.branch(i); v.kind != omitted {
		return v
	}
	return number(0)
}

func connective(holds func(trues, all int) bool) *function {
	return def("(l)", func(c *call) Value {
		trues, all := 0, 0
		for i, arg := range c.args {
			for v := range c.grid(i).all() {
				vouch(v.kind != textual || arg.kind == gridded)
				if v.sound().kind != textual && v.kind != blank {
					trues, all = trues+int(boolean(v.num != 0).num), all+1
				}
			}
		}
		require(all > 0, errValue)
		return boolean(holds(trues, all))
	})
}

func switchCases(c *call) Value {
	i := 1
	for ; i+1 < len(c.args); i += 2 {
		subject, candidate := c.args[0], c.args[i].sound()
		if equal(subject, candidate) {
			vouch(subject.kind == candidate.kind) // Is a blank the same as 0 here?
			return c.chosen(i + 1)
		}
	}
	require(i < len(c.args), errNA)
	return c.args[i]
}

func fallback(applies func(Value) bool) *function {
	return def("ex", func(c *call) Value {
		if applies(c.args[0]) {
			return c.chosen(1)
		}
		return c.chosen(0)
	}).with(wary)
}

func predicate(holds func(Value) bool) *function {
	return def("e", func(c *call) Value { return boolean(holds(c.args[0])) })
}

func parity(remainder float64) *function {
	return def("d", func(c *call) Value { return boolean(math.Mod(math.Trunc(math.Abs(c.num(0))), 2) == remainder) })
}
