package calc

import (
	"slices"
	"strconv"
	"strings"
)

var arrays = family{
	"TRANSPOSE":  def("g", transpose).with(spills),
	"SEQUENCE":   def("n|nnn", sequence).with(spills),
	"FILTER":     def("aa|a", filter).with(spills),
	"UNIQUE":     def("a|bb", func(c *call) Value { return c.byRows(c.flag(1), c.uniqueRows) }).with(spills),
	"SORT":       def("a|nnb", func(c *call) Value { return c.byRows(c.flag(3), c.sortedRows) }).with(spills),
	"SORTBY":     def("aa|(na)", sortBy).with(spills),
	"TAKE":       trimming(func(n, size int) (int, int) { return boundsOf(n, size, n >= 0) }),
	"DROP":       trimming(func(n, size int) (int, int) { return boundsOf(n, size, n < 0) }),
	"CHOOSEROWS": def("a(a)", func(c *call) Value { return c.byRows(false, c.chosenRows) }).with(spills),
	"CHOOSECOLS": def("a(a)", func(c *call) Value { return c.byRows(true, c.chosenRows) }).with(spills),
	"VSTACK":     def("(a)", func(c *call) Value { return stack(c.args, func(g *grid) *grid { return g }) }).with(spills),
	"HSTACK":     def("(a)", func(c *call) Value { return stack(c.args, (*grid).transposed) }).with(spills),
	"TOCOL":      def("a|nb", func(c *call) Value { return c.flattened().value() }).with(spills),
	"TOROW":      def("a|nb", func(c *call) Value { return c.flattened().transposed().value() }).with(spills),
	"MMULT":      def("aa", matrixProduct).with(spills),
}

func transpose(c *call) Value {
	vouch(!c.plain || !c.args[0].isReference())
	return c.grid(0).transposed().value()
}

func sequence(c *call) Value {
	s, start, step := shape{c.option(0, 1), c.option(1, 1)}, 1.0, 1.0
	require(s.rows >= 0 && s.cols >= 0, errValue)
	require(s.size() > 0, errCalc)
	if c.given(2) {
		start = c.num(2)
	}
	if c.given(3) {
		step = c.num(3)
	}
	return array(s, func(row, col int) Value { return number(start + float64(row*s.cols+col)*step) })
}

// byRows gives the rows of the first argument that pick chooses, or else its columns.
func (c *call) byRows(columns bool, pick func(*grid) []int) Value {
	g := c.grid(0)
	if columns {
		g = g.transposed()
	}
	rows := pick(g)
	require(len(rows) > 0, errCalc)
	picked := array(shape{len(rows), g.cols}, func(row, col int) Value { return g.at(rows[row], col) })
	if columns {
		return picked.grid.transposed().value()
	}
	return picked
}

func filter(c *call) Value {
	g, tests := c.grid(0), c.grid(1)
	columns := tests.cols != 1 || tests.rows != g.rows
	vouch(tests.size() > 1 || !columns || g.cols == 1)
	require(!columns || tests.rows == 1 && tests.cols == g.cols, errValue)
	var kept []int
	for i := range tests.size() {
		if i == tests.held.size() && !toBool(tests.rest) {
			break
		}
		if toBool(tests.item(i)) {
			kept = append(kept, i)
		}
	}
	if len(kept) == 0 && c.given(2) {
		return c.args[2]
	}
	return c.byRows(columns, func(*grid) []int { return kept })
}

func (c *call) uniqueRows(g *grid) []int {
	var firsts []int
	seen, repeated := map[string]int{}, map[int]bool{}
	for row := range min(g.rows, g.held.rows+2) { // The rows that are not held are all alike.
		var key strings.Builder
		for col := range g.cols {
			v := g.at(row, col)
			key.WriteString(strconv.Itoa(int(v.kind)) + strconv.FormatFloat(v.num, 'b', -1, 64) + strconv.Quote(fold(v.text)))
		}
		if at, ok := seen[key.String()]; ok {
			repeated[at] = true
		} else {
			seen[key.String()], firsts = row, append(firsts, row)
		}
	}
	return slices.DeleteFunc(firsts, func(row int) bool { return c.flag(2) && repeated[row] })
}

type sortKey struct {
	list      *grid
	direction int
}

// inOrder gives positions in the order of the keys. Blanks come last either way.
func (c *call) inOrder(keys ...sortKey) []int {
	positions := make([]int, keys[0].list.size())
	for i := range positions {
		positions[i] = i
	}
	for _, key := range keys {
		require(key.direction == 1 || key.direction == -1, errValue)
	}
	slices.SortStableFunc(positions, func(i, j int) int {
		c.step()
		for _, key := range keys {
			a, b := key.list.item(i), key.list.item(j)
			vouch(a.kind != failed && b.kind != failed)
			if outcome := order(a, b); outcome != 0 && (a.kind == blank || b.kind == blank) {
				return outcome
			} else if outcome != 0 {
				return outcome * key.direction
			}
		}
		return 0
	})
	return positions
}

func (c *call) sortedRows(g *grid) []int {
	col := c.option(1, 1)
	require(col >= 1 && col <= g.cols, errValue)
	return c.inOrder(sortKey{g.column(col - 1).grid, c.option(2, 1)})
}

func sortBy(c *call) Value {
	g, columns := c.grid(0), c.grid(1).cols > 1
	wanted := shape{g.rows, 1}
	if columns {
		wanted = shape{1, g.cols}
	}
	var keys []sortKey
	for i := 1; i < len(c.args); i += 2 {
		require(c.grid(i).shape == wanted, errValue)
		keys = append(keys, sortKey{c.grid(i), c.option(i+1, 1)})
	}
	return c.byRows(columns, func(*grid) []int { return c.inOrder(keys...) })
}

func (c *call) chosenRows(g *grid) (rows []int) {
	for i := 1; i < len(c.args); i++ {
		vouch(c.grid(i).isVector() && c.grid(i).held == c.grid(i).shape)
		for v := range c.grid(i).all() {
			vouch(v.sound().kind == numeric)
			require(v.num >= 1 && v.num <= float64(g.rows) || v.num <= -1 && -v.num <= float64(g.rows), errValue)
			if v.num < 0 {
				rows = append(rows, g.rows+int(v.num))
			} else {
				rows = append(rows, int(v.num)-1)
			}
		}
	}
	return rows
}

// boundsOf cuts a run n items from its start, or -n from its end, and gives the
// start and the length of the part before the cut, or of that after it.
func boundsOf(n, size int, before bool) (start, length int) {
	if n < 0 {
		n += size
	}
	if n = max(0, min(n, size)); before {
		return 0, n
	}
	return n, size - n
}

func trimming(bounds func(n, size int) (start, length int)) *function {
	return def("an|n", func(c *call) Value {
		g := c.grid(0)
		row, col, s := 0, 0, g.shape
		if c.given(1) {
			row, s.rows = bounds(c.whole(1), g.rows)
		}
		if c.given(2) {
			col, s.cols = bounds(c.whole(2), g.cols)
		}
		require(s.size() > 0, errCalc)
		return g.part(row, col, s)
	}).with(spills)
}

// stack puts arrays below one another, each turned before and the whole turned after.
func stack(args []Value, turn func(*grid) *grid) Value {
	type line struct {
		grid *grid
		row  int
	}
	var lines []line
	cols := 0
	for _, arg := range args {
		vouch(arg.kind != failed && arg.kind != omitted)
		g := turn(arg.asGrid())
		vouch(len(lines) < maxItems)
		for row := range g.rows {
			lines = append(lines, line{g, row})
		}
		cols = max(cols, g.cols)
	}
	return turn(array(shape{len(lines), cols}, func(row, col int) Value {
		if l := lines[row]; col < l.grid.cols {
			return l.grid.at(l.row, col)
		}
		return errNA
	}).grid).value()
}

// flattened gives the items as one column, without blanks (1), errors (2) or both (3).
func (c *call) flattened() *grid {
	g, ignored := c.grid(0), c.whole(1)
	require(ignored >= 0 && ignored <= 3, errValue)
	if c.flag(2) {
		g = g.transposed()
	}
	vouch(ignored&1 != 0 || g.filled() == g.shape)
	items := slices.DeleteFunc(slices.Collect(g.all()), func(v Value) bool {
		return v.kind == blank && ignored&1 != 0 || v.kind == failed && ignored&2 != 0
	})
	require(len(items) > 0, errCalc)
	return array(shape{len(items), 1}, func(row, _ int) Value { return items[row] }).grid
}

func matrixProduct(c *call) Value {
	a, b := c.grid(0), c.grid(1)
	require(a.cols == b.rows, errValue)
	return array(shape{a.rows, b.cols}, func(row, col int) Value {
		total := 0.0
		for i := range a.cols {
			c.step()
			x, y := a.at(row, i).sound(), b.at(i, col).sound()
			require(x.kind == numeric && y.kind == numeric, errValue)
			total += x.num * y.num
		}
		return number(total)
	})
}
