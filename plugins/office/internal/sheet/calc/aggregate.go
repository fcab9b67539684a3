package calc

import (
	"iter"
	"slices"
	"strings"
)

var aggregates = family{
	"SUM": def("(l)", func(c *call) Value {
		if v := c.args[0]; len(c.args) == 1 && v.kind == gridded && v.grid.isLargeRange() && v.grid.cols == 1 {
			return number(c.runningSum(v.grid))
		}
		terms := slices.DeleteFunc(slices.Clone(c.args), Value.isEmpty)
		return number(sum(slices.Collect(c.numbers(terms))))
	}),
	"SUMSQ":      aggregate(func(xs []float64) float64 { return sumOf(xs, square) }),
	"PRODUCT":    aggregate(product),
	"AVERAGE":    aggregate(mean),
	"MIN":        aggregate(least),
	"MAX":        aggregate(greatest),
	"AVERAGEA":   aggregateAll(mean),
	"MINA":       aggregateAll(least),
	"MAXA":       aggregateAll(greatest),
	"COUNT":      def("(l)", countNumbers),
	"COUNTA":     def("(l)", countValues),
	"COUNTBLANK": def("r", func(c *call) Value { return c.countWhere([]Value{c.args[0], text("")}) }),
	"SUMPRODUCT": def("(a)", sumProduct),
	"SUBTOTAL":   def("n(l)", subtotal),
	"AGGREGATE":  def("nna|(g)", aggregateByNumber),
}

// numbers yields what SUM adds up: the numbers in ranges and arrays, and whatever
// stands for a number among the other arguments. An error is raised.
func (c *call) numbers(args []Value) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for _, arg := range args {
			if arg.kind != gridded {
				vouch(arg.kind != blank) // Is one that VLOOKUP has found 0, or nothing?
				if !yield(c.toNumber(arg)) {
					return
				}
				continue
			}
			for v := range arg.grid.all() {
				if v.sound().counts() && !yield(v.num) {
					return
				}
			}
		}
	}
}

func aggregate(f func([]float64) float64) *function {
	return def("(l)", func(c *call) Value { return number(f(slices.Collect(c.numbers(c.args)))) })
}

// aggregateAll also takes the booleans in a range, and its text as 0.
func aggregateAll(f func([]float64) float64) *function {
	return def("(l)", func(c *call) Value {
		var xs []float64
		for _, arg := range c.args {
			if arg.kind != gridded {
				xs = append(xs, c.toNumber(arg))
				continue
			}
			for v := range arg.grid.all() {
				if v.sound().kind != blank {
					vouch(v.kind == numeric || arg.isReference())
					xs = append(xs, v.num)
				}
			}
		}
		return number(f(xs))
	})
}

func sum(xs []float64) (total float64) {
	for _, x := range xs {
		total = settled(total, x)
	}
	return total
}

func sumOf(xs []float64, f func(float64) float64) (total float64) {
	for _, x := range xs {
		total += f(x)
	}
	return total
}

func square(x float64) float64 { return x * x }

func mean(xs []float64) float64 { return divide(sum(xs), float64(len(xs))) }

func product(xs []float64) float64 {
	result := float64(min(len(xs), 1))
	for _, x := range xs {
		result *= x
	}
	return result
}

func least(xs []float64) float64 {
	if len(xs) == 0 {
		return 0
	}
	return slices.Min(xs)
}

func greatest(xs []float64) float64 {
	if len(xs) == 0 {
		return 0
	}
	return slices.Max(xs)
}

func count(args []Value, counts func(v Value, inGrid bool) bool) Value {
	n := 0
	for _, arg := range args {
		if arg.kind != gridded {
			n += int(boolean(counts(arg, false)).num)
			continue
		}
		for v := range arg.grid.all() {
			n += int(boolean(counts(v, true)).num)
		}
	}
	return integer(n)
}

func countNumbers(c *call) Value {
	return count(c.args, func(v Value, inGrid bool) bool {
		if v.kind == textual && !inGrid {
			_, read := c.calendar.readNumber(v.text)
			vouch(read != perhaps)
			return read == yes
		}
		return v.counts() || !inGrid && v.kind == logical
	})
}

func countValues(c *call) Value {
	for _, arg := range c.args {
		if arg.isReference() {
			continue
		}
		// Whether a blank that a function has passed on still counts as one depends on the function.
		vouch(count([]Value{arg}, func(v Value, _ bool) bool { return v.kind == blank }).num == 0)
		vouch(arg.kind != gridded || arg.grid.rest.kind != blank || arg.grid.held == arg.grid.shape)
	}
	return count(c.args, func(v Value, _ bool) bool { return v.kind != blank })
}

func sumProduct(c *call) Value {
	var held shape
	grids := make([]*grid, len(c.args))
	for i, arg := range c.args {
		grids[i] = c.grid(i)
		require(grids[i].shape == grids[0].shape, errValue)
		vouch(arg.isMany() || arg.At(0, 0).sound().kind == numeric || arg.kind == gridded && len(c.args) == 1)
		held = held.union(grids[i].held)
	}
	term := func(row, col int) float64 {
		result := 1.0
		for _, g := range grids {
			if v := g.at(row, col).sound(); v.kind == numeric {
				result *= v.num
			} else {
				result = 0
			}
		}
		return result
	}
	total, whole := 0.0, grids[0].shape
	for row, col := range held.positions() {
		total += term(row, col)
	}
	if held != whole {
		total += float64(whole.size()-held.size()) * term(whole.rows-1, whole.cols-1)
	}
	return number(total)
}

// numbered lists the functions that SUBTOTAL and AGGREGATE call by number.
var numbered = []string{
	1: "AVERAGE", "COUNT", "COUNTA", "MAX", "MIN", "PRODUCT", "STDEV.S", "STDEV.P", "SUM", "VAR.S", "VAR.P",
	"MEDIAN", "MODE.SNGL", "LARGE", "SMALL", "PERCENTILE.INC", "QUARTILE.INC", "PERCENTILE.EXC", "QUARTILE.EXC",
}

// A sieve says what a subtotal leaves out.
type sieve struct{ hidden, filtered, subtotals, errors bool }

// sift gives a column of the items that pass.
func (c *call) sift(args []Value, s sieve) Value {
	var kept []Value
	for _, arg := range args {
		g := arg.asGrid()
		for row, col := range g.filled().positions() {
			if g.cells != nil && c.leavesOut(g, row, col, s) {
				continue
			}
			if v := g.at(row, col); v.kind != blank && (v.kind != failed || !s.errors) {
				kept = append(kept, v)
			}
		}
	}
	return array(shape{len(kept), 1}, func(row, _ int) Value { return kept[row] })
}

func (c *call) leavesOut(g *grid, row, col int, s sieve) bool {
	at := g.place(row, col)
	if state := c.cells.Visibility(at); state != Shown {
		vouch(s.hidden || state == HiddenByHand || state == HiddenByFilter && s.filtered)
		if s.hidden || state == HiddenByFilter {
			return true
		}
	}
	source := strings.ToUpper(c.cells.Formula(at))
	return s.subtotals && (strings.Contains(source, "SUBTOTAL(") || strings.Contains(source, "AGGREGATE("))
}

func (c *call) callByNumber(n int, args ...Value) Value {
	return (&call{evaluation: c.evaluation, args: args}).apply(functions[numbered[n]])
}

func subtotal(c *call) Value {
	n := c.whole(0)
	require(n >= 1 && n <= 11 || n >= 101 && n <= 111, errValue)
	vouch(!slices.ContainsFunc(c.args[1:], func(v Value) bool { return !v.sound().isReference() }))
	return c.callByNumber(n%100, c.sift(c.args[1:], sieve{hidden: n > 100, filtered: true, subtotals: true}))
}

func aggregateByNumber(c *call) Value {
	n, options := c.whole(0), c.whole(1)
	require(n >= 1 && n < len(numbered) && options >= 0 && options <= 7, errValue)
	s := sieve{hidden: options&1 != 0, errors: options&2 != 0, subtotals: options&4 == 0}
	if functions[numbered[n]].repeat > 0 {
		vouch(!slices.ContainsFunc(c.args[2:], func(v Value) bool { return !v.isReference() }))
		return c.callByNumber(n, c.sift(c.args[2:], s))
	}
	vouch(len(c.args) == 4 && !c.args[3].isMany())
	return c.callByNumber(n, c.sift(c.args[2:3], s), c.args[3].At(0, 0))
}
