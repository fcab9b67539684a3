package calc

import (
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
)

var conditionals = family{
	"COUNTIF":    def("re", countIfs),
	"COUNTIFS":   def("(re)", countIfs),
	"SUMIF":      def("re|r", aggregateIf(sum)),
	"AVERAGEIF":  def("re|r", aggregateIf(mean)),
	"SUMIFS":     def("r(re)", aggregateIfs(sum)),
	"AVERAGEIFS": def("r(re)", aggregateIfs(mean)),
	"MINIFS":     def("r(re)", aggregateIfs(least)),
	"MAXIFS":     def("r(re)", aggregateIfs(greatest)),
}

// wildcards compiles text in which * and ? stand for any characters and for one,
// unless they follow a ~. It is nil for text that has none of the three.
func wildcards(pattern, before, after string) *regexp.Regexp {
	if !strings.ContainsAny(pattern, "*?~") {
		return nil
	}
	var source strings.Builder
	escaped := false
	for _, r := range pattern {
		switch {
		case escaped || r != '~' && r != '*' && r != '?':
			vouch(!escaped || r == '~' || r == '*' || r == '?')
			source.WriteString(regexp.QuoteMeta(string(r)))
		case r == '*':
			source.WriteString(".*")
		case r == '?':
			source.WriteString(".")
		}
		escaped = r == '~' && !escaped
	}
	compiled, err := regexp.Compile("(?is)" + before + source.String() + after)
	vouch(err == nil && !escaped)
	return compiled
}

// A criterion is a test of cells, such as ">=5" or "North*".
type criterion struct {
	matches func(Value) bool
	// equals is known if all that match are filed under it in an index.
	equals Value
}

// like is the test for a value, with or without wildcards.
func like(v Value, withWildcards bool) criterion {
	if v.kind == textual && withWildcards {
		if pattern := wildcards(v.text, "^", "$"); pattern != nil {
			return criterion{matches: func(cell Value) bool { return cell.kind == textual && pattern.MatchString(cell.text) }}
		}
	}
	test := criterion{matches: func(cell Value) bool { return same(cell, v) }}
	if v.kind != blank {
		test.equals = v
	}
	return test
}

func (c *Calculator) criterion(v Value) criterion {
	if v.isEmpty() {
		v = number(0)
	}
	sign, read := "", no
	if v.kind == textual {
		for _, s := range []string{"<=", ">=", "<>", "<", ">", "="} {
			if sign == "" && strings.HasPrefix(v.text, s) {
				sign = s
			}
		}
		v, read = c.typed(v.text[len(sign):])
	}
	test := like(v, true)
	switch equal := test.matches; {
	case v == text("") && sign == "":
		return criterion{matches: func(cell Value) bool { return cell == v || cell.kind == blank }}
	case v == text("") && (sign == "=" || sign == "<>"):
		test = like(empty, false)
	case sign != "" && sign != "=" && sign != "<>":
		vouch(read != perhaps && v.kind != failed)
		return criterion{matches: func(cell Value) bool {
			return cell.kind == v.kind && v != text("") && meets(order(cell, v), sign)
		}}
	case read == perhaps: // Whatever Excel makes of it, it makes the same of equal text.
		test = criterion{matches: func(cell Value) bool {
			vouch(cell.kind != numeric)
			return equal(cell)
		}}
	case v.kind == numeric && sign != "<>": // Text that reads as the number is equal to it, and yet unequal too.
		test.matches = func(cell Value) bool {
			if cell.kind == textual {
				cell, _ = c.typed(cell.text)
			}
			return equal(cell)
		}
	}
	if sign == "<>" {
		return criterion{matches: func(cell Value) bool { return !test.matches(cell) }}
	}
	return test
}

// typed gives the value that the text of a criterion stands for.
func (c *Calculator) typed(s string) (Value, reading) {
	if b, ok := readBool(s); ok {
		return boolean(b), no
	}
	if strings.HasPrefix(s, "#") && slices.Contains(classicErrors, failure(strings.ToUpper(s))) {
		return failure(strings.ToUpper(s)), no
	}
	if !strings.ContainsAny(s, "*?") {
		if x, read := c.calendar.readNumber(s); read == yes {
			return number(x), yes
		} else if read == perhaps {
			return text(s), perhaps
		}
	}
	return text(s), no
}

type condition struct {
	grid *grid
	criterion
}

// conditions reads pairs of a range and its criterion.
func (c *call) conditions(args []Value, s shape) []condition {
	vouch(len(args)%2 == 0)
	var all []condition
	for pair := range slices.Chunk(args, 2) {
		require(pair[0].grid.shape == s, errValue)
		all = append(all, condition{pair[0].grid, c.criterion(pair[1])})
	}
	return all
}

// eachMatch passes on the positions within a shape at which all conditions hold.
func (c *call) eachMatch(all []condition, within shape, found func(row, col int)) {
	var fewest []int32
	indexed := false
	for _, cond := range all {
		if rows, ok := c.candidates(cond.grid, cond.equals); ok && (!indexed || len(rows) < len(fewest)) {
			fewest, indexed = rows, true
		}
	}
	if indexed {
		for _, row := range fewest {
			if holdAt(all, int(row), 0) {
				found(int(row), 0)
			}
		}
		return
	}
	for row, col := range within.positions() {
		if holdAt(all, row, col) {
			found(row, col)
		}
	}
}

func holdAt(all []condition, row, col int) bool {
	for i := range all {
		if !all[i].matches(all[i].grid.at(row, col)) {
			return false
		}
	}
	return true
}

func countIfs(c *call) Value { return c.countWhere(c.args) }

func (c *call) countWhere(args []Value) Value {
	whole, held, n := args[0].grid.shape, shape{}, 0
	all := c.conditions(args, whole)
	for _, cond := range all {
		held = held.union(cond.grid.held)
	}
	c.eachMatch(all, held, func(int, int) { n++ })
	if held != whole && holdAt(all, whole.rows-1, whole.cols-1) {
		n += whole.size() - held.size()
	}
	return integer(n)
}

func (c *call) numbersWhere(g *grid, args []Value) (xs []float64) {
	c.eachMatch(c.conditions(args, g.shape), g.held, func(row, col int) {
		if v := g.at(row, col).sound(); v.kind == numeric {
			xs = append(xs, v.num)
		}
	})
	return xs
}

func aggregateIfs(f func([]float64) float64) func(*call) Value {
	return func(c *call) Value { return number(f(c.numbersWhere(c.grid(0), c.args[1:]))) }
}

// aggregateIf takes the last range in the shape of the first.
func aggregateIf(f func([]float64) float64) func(*call) Value {
	return func(c *call) Value {
		g := c.grid(0)
		if c.given(2) {
			g = c.grid(2).part(0, 0, g.shape).grid
			vouch(a1.Whole.Contains(g.area().To))
		}
		return number(f(c.numbersWhere(g, c.args[:2])))
	}
}
