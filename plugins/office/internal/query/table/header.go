package table

import (
	"math"
	"slices"
	"strings"
)

// maxAbove is how many rows of titles and export details may stand above a header.
const maxAbove = 30

// A header tells where a table begins, in rows of its sample.
type header struct {
	above int    // the rows before the table
	data  int    // the first row of data
	names []Cell // nil if the table begins with its data
	upper row    // the first row of a header of two, which has the names that the second lacks
	units bool   // whether the row under the names gives units
}

// findHeader takes the first row that is about as wide as the data, unless a later
// one has the better claim.
func findHeader(sample []row) header {
	top, width := sample[:min(len(sample), maxAbove+1)], usualWidth(sample)
	at := max(slices.IndexFunc(top, func(r row) bool { return len(r.cells) > max(width/2, 1) }), 0)
	widest := len(top[at].cells)
	for i := at + 1; i < len(top); i++ {
		r, below := top[i], sample[i+1:]
		if !slices.ContainsFunc(r.cells, isValue) {
			apart := r.number > top[i-1].number+1
			// Details such as "Exported by: Ann" are as wide as a table of two columns.
			narrow := len(r.cells) == widest && widest <= 2
			if len(r.cells) > widest && (apart || heads(r, below)) || narrow && apart && heads(r, below) && !recurs(r, below[:1]) {
				at = i
			}
		}
		widest = max(widest, len(r.cells))
	}
	if isData(sample[at], sample[at+1:]) {
		return header{above: at, data: at}
	}
	h := header{above: at, data: at + 1, names: sample[at].cells}
	if at > 0 && len(sample[at-1].cells) > 1 && sample[at-1].number+1 == sample[at].number {
		h.upper = sample[at-1]
	}
	if h.units = h.data < len(sample) && givesUnits(sample[h.data], sample[h.data+1:]); h.units {
		h.data++
	}
	return h
}

// noteSecondHeader tells of the first row that seems to begin another table, after an
// empty row and perhaps a title.
func (t *Table) noteSecondHeader() {
	n := len(t.body)
	if n == 0 || t.read(t.body[n-1], row{}).number-t.read(t.body[0], row{}).number == n-1 {
		return // with no gap, the rows need not be read again
	}
	var r row
	apart := false
	for i, index := range t.body {
		above := r.number
		if r = t.read(index, r); i > 0 && r.number > above+1 && !apart {
			before := t.read(index-1, row{}) // it may have been left out, and not be empty
			apart = len(before.cells) == 0 || before.number < r.number-1
		}
		if !apart || len(r.cells) == 1 {
			continue
		}
		if t.beginsTable(t.typeCells(r), t.body[i+1:]) {
			t.notef("row %d looks like the header of a second table, and both were read as one; choose by rowid, which is a row's number", r.number)
			return
		}
		apart = false
	}
}

// beginsTable reports whether a row has only words, which the next rows do not repeat,
// and one of them above numbers or dates.
func (t *Table) beginsTable(r row, rest []int) bool {
	const enough = 5
	if slices.ContainsFunc(r.cells, isValue) {
		return false
	}
	var below []row
	for _, index := range rest[:min(len(rest), enough)] {
		below = append(below, t.typeCells(t.read(index, row{})))
	}
	return heads(r, below) && !recurs(r, below)
}

// recurs reports whether one of a row's values stands again below it, as a name would not.
func recurs(r row, below []row) bool {
	return slices.ContainsFunc(below, func(next row) bool {
		return slices.ContainsFunc(r.cells, func(c Cell) bool { return next.at(c.Col) == c.Value })
	})
}

// usualWidth is the median number of cells in the later half of the rows.
func usualWidth(rows []row) int {
	var widths []int
	for _, r := range rows[len(rows)/2:] {
		widths = append(widths, len(r.cells))
	}
	slices.Sort(widths)
	return widths[len(widths)/2]
}

func isValue(c Cell) bool { return c.Kind == Number || c.Kind == Moment }

// kindOf is the kind of most values in a column, which is Text unless it is clearly another.
func kindOf(col int, rows []row) Kind {
	var counts [Missing + 1]int
	for _, r := range rows {
		counts[r.at(col).Kind]++
	}
	switch {
	case counts[Number] > 2*(counts[Text]+counts[Moment]):
		return Number
	case counts[Moment] > 2*(counts[Text]+counts[Number]):
		return Moment
	}
	return Text
}

// heads reports whether a row has text above a column of numbers or dates.
func heads(r row, below []row) bool {
	return slices.ContainsFunc(r.cells, func(c Cell) bool { return c.Kind == Text && kindOf(c.Col, below) != Text })
}

// isData reports whether a first row is like the rows below it. Years, and numbers
// that count up from column to column, are names unless the next row has the same.
func isData(r row, below []row) bool {
	unlike := func(c Cell) bool { return isValue(c) && kindOf(c.Col, below) != c.Kind }
	if !slices.ContainsFunc(r.cells, isValue) || heads(r, below) || slices.ContainsFunc(r.cells, unlike) {
		return false
	}
	years, counting := scale(r)
	yearsBelow, countingBelow := scale(below[0])
	return (!years || yearsBelow) && (!counting || countingBelow)
}

// scale reports whether the values in a row are years, and whether they count up.
func scale(r row) (years, counting bool) {
	values := slices.DeleteFunc(slices.Clone(r.cells), func(c Cell) bool { return !isValue(c) })
	years, counting = len(values) > 0, len(values) > 1
	for i, c := range values {
		years = years && c.Number == math.Trunc(c.Number) && c.Number >= 1900 && c.Number <= 2100
		counting = counting && c.Kind == Number && c.Number == values[0].Number+float64(i)
	}
	return years, counting
}

// givesUnits reports whether a row has nothing but brackets, or text above numbers and dates.
func givesUnits(r row, below []row) bool {
	return len(below) > 0 && slices.ContainsFunc(r.cells, func(c Cell) bool { return c.Kind == Text }) &&
		!slices.ContainsFunc(r.cells, func(c Cell) bool {
			bracketed := strings.HasPrefix(c.Text, "(") && strings.HasSuffix(c.Text, ")") || strings.HasPrefix(c.Text, "[") && strings.HasSuffix(c.Text, "]")
			return isValue(c) || kindOf(c.Col, below) == Text && !bracketed
		})
}
