package calc

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

const (
	// largeRange is the number of cells from which remembering beats reading again.
	largeRange = 64
	// maxRemembered bounds the items that are remembered. Past it, all is forgotten.
	maxRemembered = 3_000_000
)

// memory keeps a column of formulas over one large range from reading all of it
// for each formula.
type memory struct {
	results map[string]Value         // by function and arguments
	indexes map[formula.Place]*index // by the top of a column
	totals  map[formula.Place]total  // likewise
	sorted  map[formula.Range][]float64
	ladders map[ladderKey]*ladder
	codes   map[string][][]element
	items   int
}

// reserve makes room for n more items.
func (m *memory) reserve(n int) {
	if m.items += n; m.items > maxRemembered || m.results == nil {
		*m = memory{
			results: map[string]Value{}, indexes: map[formula.Place]*index{}, totals: map[formula.Place]total{},
			sorted: map[formula.Range][]float64{}, ladders: map[ladderKey]*ladder{}, codes: map[string][][]element{}, items: n,
		}
	}
}

func (g *grid) isLargeRange() bool { return g.cells != nil && g.held.size() >= largeRange }

func (g *grid) asRange() formula.Range { return formula.Range{Sheet: g.corner.Sheet, Area: g.area()} }

// isRepeatable reports whether the values of its arguments alone decide a function's result.
func (f *function) isRepeatable() bool {
	return !f.is(volatile|transparent) && !slices.ContainsFunc(f.params, func(p param) bool { return p == aBranch || p == anAddress || p == aSource })
}

// remembered calls a function, unless it has had the same large ranges before.
func (c *call) remembered(f *function) Value {
	isLarge := func(v Value) bool { return v.kind == gridded && v.grid.isLargeRange() }
	if !slices.ContainsFunc(c.args, isLarge) || !f.isRepeatable() {
		return f.do(c)
	}
	key := append(make([]byte, 0, 128), f.name...)
	for _, v := range c.args {
		numbers := []int{int(v.kind), len(v.text)}
		if v.isReference() {
			numbers = append(numbers, v.grid.corner.Sheet, v.grid.corner.Row, v.grid.corner.Col, v.grid.rows, v.grid.cols)
		} else if v.kind == gridded {
			return f.do(c)
		}
		for _, n := range numbers {
			key = binary.AppendVarint(key, int64(n))
		}
		key = append(binary.AppendUvarint(key, math.Float64bits(v.num)), v.text...)
	}
	v, ok := c.results[string(key)]
	if !ok {
		if v = f.do(c); v.kind != gridded {
			c.reserve(4)
			c.results[string(key)] = v
		}
	}
	return v
}

// An index finds the rows of a column that hold a value. It grows with the ranges
// that start at its top, as those of COUNTIF(A$2:A2,A2) do.
type index struct {
	rows  map[indexKey][]int32
	count int // of the rows that it covers
}

// An indexKey is the same for values that a lookup or a criterion takes for equal.
type indexKey struct {
	num  float64
	text string
}

func (c *Calculator) keyOf(v Value) indexKey {
	if v.kind == textual {
		if x, read := c.calendar.readNumber(v.text); read == yes {
			return indexKey{num: x}
		}
	}
	return indexKey{v.num, fold(v.text)}
}

// fold gives the same text for those that differ only in case.
func fold(s string) string { return strings.ToLower(strings.ToUpper(s)) }

// candidates gives, in order, the rows of a column that may equal v, which is not
// blank. It fails unless v is known, and the range is large and has been searched before.
func (c *Calculator) candidates(g *grid, v Value) ([]int32, bool) {
	if !v.Known() || !g.isLargeRange() || g.cols != 1 {
		return nil, false
	}
	ix := c.indexes[g.corner]
	if ix == nil {
		c.reserve(4)
		c.indexes[g.corner] = &index{rows: map[indexKey][]int32{}}
		return nil, false
	}
	c.reserve(max(g.held.rows-ix.count, 0))
	for ; ix.count < g.held.rows; ix.count++ {
		if item := g.at(ix.count, 0); item.kind != blank {
			key := c.keyOf(item)
			ix.rows[key] = append(ix.rows[key], int32(ix.count))
		}
	}
	rows := ix.rows[c.keyOf(v)]
	within, _ := slices.BinarySearch(rows, int32(g.rows))
	return rows[:within], true
}

// A total is the sum of the first rows of a column.
type total struct {
	rows int
	sum  float64
}

// runningSum adds up a large column, going on from the last sum that started at
// its top, as those of SUM(B$2:B2) do.
func (c *Calculator) runningSum(g *grid) float64 {
	t := c.totals[g.corner]
	if t.rows > g.held.rows {
		t = total{}
	}
	for ; t.rows < g.held.rows; t.rows++ {
		if v := g.at(t.rows, 0).sound(); v.kind == numeric {
			t.sum = settled(t.sum, v.num)
		}
	}
	c.reserve(2)
	c.totals[g.corner] = t
	return t.sum
}

// ascending gives the numbers of an argument in order. They must not be changed.
func (c *call) ascending(i int) []float64 {
	v := c.args[i]
	if v.kind != gridded || !v.grid.isLargeRange() {
		return slices.Sorted(c.numbers(c.args[i : i+1]))
	}
	xs, ok := c.sorted[v.grid.asRange()]
	if !ok {
		xs = slices.Sorted(c.numbers(c.args[i : i+1]))
		c.reserve(len(xs))
		c.sorted[v.grid.asRange()] = xs
	}
	return xs
}

// A ladder is what an approximate search sees of a row or a column: the positions
// of the items of one kind.
type ladder struct {
	rungs           []int
	rising, falling bool
}

type ladderKey struct {
	formula.Range
	kind kind
}

func (c *Calculator) ladderOf(g *grid, k kind) *ladder {
	key := ladderKey{g.asRange(), k}
	if l := c.ladders[key]; l != nil && g.isLargeRange() {
		return l
	}
	l := &ladder{rising: true, falling: true}
	var last Value
	length := g.held.size()
	if g.rest.kind == k {
		length = g.size()
	}
	for i := range length {
		if v := g.item(i); v.kind == k {
			if last.Known() {
				step := order(v, last)
				l.rising, l.falling = l.rising && step >= 0, l.falling && step <= 0
			}
			l.rungs, last = append(l.rungs, i), v
		}
	}
	if g.isLargeRange() {
		c.reserve(len(l.rungs))
		c.ladders[key] = l
	}
	return l
}
