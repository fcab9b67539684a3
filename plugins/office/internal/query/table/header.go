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
			if len(r.cells) > widest && (apart || heads(r, below)) || narrow && apart && heads(r, below) {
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

// noteSecondHeader tells of the first row that seems to begin another table: after a gap and
// perhaps a title, it has only words, and the row below has a number or a date under one.
func (t *Table) noteSecondHeader() {
	var r row
	apart := false
	for i, index := range t.body[:max(len(t.body)-1, 0)] {
		above := r.number
		r = t.read(index, r)
		if apart = apart || i > 0 && r.number > above+1; !apart || len(r.cells) == 1 {
			continue
		}
		if !slices.ContainsFunc(t.typeCells(r).cells, isValue) && heads(r, []row{t.typeCells(t.read(t.body[i+1], row{}))}) {
			t.notef("row %d looks like the header of a second table, and both were read as one; choose by rowid, which is a row's number", r.number)
			return
		}
		apart = false
	}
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
