package calc

import (
	"slices"
	"sort"
)

var lookups = family{
	"VLOOKUP": def("vgn|b", func(c *call) Value { return c.tableLookup((*grid).column) }).with(wary),
	"HLOOKUP": def("vgn|b", func(c *call) Value { return c.tableLookup((*grid).row) }).with(wary),
	"LOOKUP":  def("va|a", vectorLookup),
	"MATCH": def("vg|n", func(c *call) Value {
		vouch(c.args[1].sound().kind == gridded)
		require(c.grid(1).isVector(), errNA)
		return integer(1 + c.match(c.args[0], c.grid(1), max(-1, min(c.wholeOr(2, 1), 1))))
	}),
	"XMATCH": def("va|nn", func(c *call) Value {
		at := c.search(c.args[0], c.grid(1), c.option(2, 0), c.option(3, 1))
		require(at >= 0, errNA)
		return integer(at + 1)
	}),
	"XLOOKUP": def("vaa|xnn", extendedLookup),
}

// match gives the position of a key as MATCH finds it, or raises #N/A: exactly, or
// in a list that rises (1) or falls (-1).
func (c *call) match(key Value, list *grid, direction int) int {
	require(!key.isEmpty() || direction != 0, errNA)
	at := -1
	switch {
	case key.isEmpty(): // Excel finds nothing here, or else a 0.
		vouch(c.approximate(number(0), list, direction) < 0)
	case direction == 0:
		at = c.find(like(key, true), list, false)
	default:
		at = c.approximate(key, list, direction)
	}
	require(at >= 0, errNA)
	return at
}

// find gives the position of the first or last item that passes a test, or -1.
func (c *call) find(test criterion, list *grid, last bool) int {
	count, position := list.size(), func(i int) int { return i }
	if rows, ok := c.candidates(list, test.equals); ok {
		count, position = len(rows), func(i int) int { return int(rows[i]) }
	} else if !test.matches(list.rest) {
		count = list.held.size()
	}
	for i := range count {
		if last {
			i = count - 1 - i
		}
		if test.matches(list.item(position(i))) {
			return position(i)
		}
	}
	return -1
}

// approximate gives the last position that does not lie beyond the key, or -1. In
// a list that is out of order, Excel's answer depends on where its search happens
// to look, so there is one only if every path leads to it.
func (c *call) approximate(key Value, list *grid, direction int) int {
	l := c.ladderOf(list, key.kind)
	side := func(rung int) int { return direction * order(list.item(rung), key) }
	inOrder := direction > 0 && l.rising || direction < 0 && l.falling
	vouch(inOrder || slices.IsSortedFunc(l.rungs, func(a, b int) int { return side(a) - side(b) }))
	n := sort.Search(len(l.rungs), func(i int) bool { return side(l.rungs[i]) > 0 })
	if n == 0 {
		return -1
	}
	if n > 1 && side(l.rungs[n-2]) == 0 { // Of equal items, only those that touch are passed through.
		start := sort.Search(n, func(i int) bool { return side(l.rungs[i]) == 0 })
		vouch(direction > 0 && l.rungs[n-1]-l.rungs[start] == n-1-start)
	}
	return l.rungs[n-1]
}

func (c *call) tableLookup(line func(*grid, int) Value) Value {
	vouch(c.args[1].sound().kind == gridded)
	table, n := c.grid(1), c.whole(2)
	keys := line(table, 0).grid
	at := c.match(c.args[0], keys, c.wholeOr(3, 1))
	require(n >= 1, errValue)
	require(n <= table.size()/keys.size(), errRef)
	return line(table, n-1).grid.item(at)
}

func vectorLookup(c *call) Value {
	table := c.grid(1)
	keys, results := table.column(0), table.column(table.cols-1)
	if table.cols > table.rows {
		keys, results = table.row(0), table.row(table.rows-1)
	}
	if c.given(2) {
		results = c.grid(2).value()
	}
	at := c.match(c.args[0], keys.grid, 1)
	vouch(results.grid.isVector() && at < results.grid.size())
	return results.grid.item(at)
}

// search gives the position of a key as XMATCH finds it, or -1.
func (c *call) search(key Value, list *grid, matchMode, searchMode int) int {
	vouch(matchMode != 3) // a regular expression
	require(list.isVector() && matchMode >= -1 && matchMode <= 2 && searchMode != 0 && searchMode >= -2 && searchMode <= 2, errValue)
	if key.isEmpty() {
		key = empty
	}
	at := c.find(like(key, matchMode == 2), list, searchMode < 0)
	if searchMode%2 == 0 { // A binary search finds the same in a list that is in order and has the key once.
		l := c.ladderOf(list, key.kind)
		vouch(matchMode != 2 && len(l.rungs) == list.size() && (searchMode > 0 && l.rising || searchMode < 0 && l.falling))
		vouch(at == c.find(like(key, false), list, searchMode > 0))
	}
	if at >= 0 || matchMode%2 == 0 {
		return at
	}
	vouch(key.kind != blank)
	if l := c.ladderOf(list, key.kind); l.rising {
		n := sort.Search(len(l.rungs), func(i int) bool { return order(list.item(l.rungs[i]), key) > 0 }) + min(matchMode, 0)
		if n >= 0 && n < len(l.rungs) {
			return c.search(list.item(l.rungs[n]), list, 0, searchMode)
		}
	}
	var nearest Value
	ofOtherKind := false
	for v := range list.all() {
		switch {
		case v.kind == failed || order(v, key) != matchMode:
		case v.kind != key.kind:
			ofOtherKind = true
		case !nearest.Known() || order(nearest, v) == matchMode:
			nearest = v
		}
	}
	if !nearest.Known() {
		vouch(!ofOtherKind && list.held == list.shape)
		return -1
	}
	return c.search(nearest, list, 0, searchMode)
}

func extendedLookup(c *call) Value {
	keys, results := c.grid(1), c.grid(2)
	line := results.row
	if keys.cols > 1 || keys.size() == 1 && results.rows > 1 {
		line = results.column
		require(keys.cols == results.cols, errValue)
	} else {
		require(keys.rows == results.rows, errValue)
	}
	if at := c.search(c.args[0], keys, c.option(4, 0), c.option(5, 1)); at >= 0 {
		return line(at)
	}
	if len(c.args) > 3 {
		if v := c.branch(3); v.kind != omitted {
			return v
		}
	}
	return errNA
}
