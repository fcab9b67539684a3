// Package table finds the table in a sheet or a CSV file as people save them: its
// header, the rows that hold data, and the type of each column. Whatever it leaves
// out or cannot settle, it tells in a note.
package table

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/literal"
)

// A Grid is the cells of a sheet or of a CSV file.
type Grid interface {
	// Len is the number of rows, some of which may be empty.
	Len() int
	// Row gives the number that the user knows a row by, and appends its cells to
	// buf, in order. It may leave out those that hold nothing.
	Row(i int, buf []Cell) (number int, cells []Cell)
}

// A Cell is a value in a column, which counts from 0.
type Cell struct {
	Col int
	Value
}

// Kind is the type of a value.
type Kind uint8

// The kinds of value.
const (
	Null    Kind = iota
	Text         // from a grid, it may yet turn out to spell a number or a date
	Number       // TRUE and FALSE are 1 and 0
	Moment       // a date or a time, as ISO text
	Missing      // what stands in for a value, such as n/a or #DIV/0!
)

// A Value is what a cell holds. Every kind but Number has a Text.
type Value struct {
	Kind   Kind
	Number float64
	Text   string
}

// A Table is the part of a grid that holds data under named columns.
type Table struct {
	Name    string
	Columns []Column
	// Notes tell what was left out of the grid.
	Notes []string

	grid     Grid
	notation literal.Notation // of the table as a whole
	body     []int            // the rows of data, in the grid
}

// A Column has a name that is not empty, and that no other has in any letter case.
type Column struct {
	Name string
	col  int
}

// Find gives the table in a grid, or nil if that is empty. Numbers that are held as
// text are taken to be in the usual notation, unless they show another.
func Find(name string, g Grid, usual literal.Notation) *Table {
	t := &Table{Name: Normalize(name), grid: g}
	sample := t.sample(usual)
	if len(sample) == 0 {
		return nil
	}
	h := findHeader(sample)
	if h.above > 0 {
		t.notef("%s above row %d left out", rowCount(h.above), sample[h.above].number)
	}
	if h.names == nil {
		t.notef("there is no header row, so the columns are named by their letters")
	}
	if h.units {
		t.notef("row %d gives units, and was left out", sample[h.data-1].number)
	}
	first := g.Len()
	if h.data < len(sample) {
		first = sample[h.data].index
	}
	t.nameColumns(h, t.readBody(first, h.names))
	t.dropTotals()
	t.noteSecondHeader()
	return t
}

// A row is one that holds something, with its text tidied.
type row struct {
	index  int // in the grid
	number int
	cells  []Cell
}

// at gives the value in a column.
func (r row) at(col int) Value {
	if i, ok := slices.BinarySearchFunc(r.cells, col, func(c Cell, col int) int { return c.Col - col }); ok {
		return r.cells[i].Value
	}
	return Value{}
}

// read gives a row without its blank cells. It may reuse the memory of an earlier one.
func (t *Table) read(index int, earlier row) row {
	number, cells := t.grid.Row(index, earlier.cells[:0])
	filled := cells[:0]
	for _, c := range cells {
		if c.Kind == Text {
			c.Text = strings.TrimSpace(strings.TrimRight(c.Text, "\x00")) // Fixed-width exports pad with either.
		}
		if c.Kind == Number || c.Text != "" {
			filled = append(filled, c)
		}
	}
	return row{index, number, filled}
}

// rows yields the rows of data. Each is valid until the next.
func (t *Table) rows() iter.Seq[row] {
	return func(yield func(row) bool) {
		var r row
		for _, index := range t.body {
			if r = t.read(index, r); !yield(r) {
				return
			}
		}
	}
}

// sample gives the first rows, typed, and settles the table's notation by them.
func (t *Table) sample(usual literal.Notation) []row {
	const size = 200
	var rows []row
	var evidence literal.Evidence
	for i := 0; i < t.grid.Len() && len(rows) < size; i++ {
		r := t.read(i, row{})
		for _, c := range r.cells {
			if c.Kind == Text {
				evidence.Add(c.Text)
			}
		}
		if len(r.cells) > 0 {
			rows = append(rows, r)
		}
	}
	t.notation = evidence.Notation(usual)
	for _, r := range rows {
		t.typeCells(r)
	}
	return rows
}

// typeCells turns the text in a row into what it spells.
func (t *Table) typeCells(r row) row {
	for i, c := range r.cells {
		r.cells[i].Value, _ = interpret(c.Value, t.notation)
	}
	return r
}

// readBody takes in the rows from first on, less those that repeat the header, as
// joined exports do. It gives the number of the first row to fill each column.
func (t *Table) readBody(first int, names []Cell) (firstUse []int) {
	var r row
	repeats := 0
	for i := first; i < t.grid.Len(); i++ {
		switch r = t.read(i, r); {
		case len(r.cells) == 0:
		case len(names) > 1 && slices.Equal(r.cells, names):
			repeats++
		default:
			t.body = append(t.body, i)
			if more := r.cells[len(r.cells)-1].Col + 1 - len(firstUse); more > 0 {
				firstUse = append(firstUse, make([]int, more)...)
			}
			for _, c := range r.cells {
				if firstUse[c.Col] == 0 {
					firstUse[c.Col] = r.number
				}
			}
		}
	}
	if repeats > 0 {
		t.notef("%s left out for repeating the header", rowCount(repeats))
	}
	return firstUse
}

// nameColumns makes a column of each that has a name or data. One without a name
// gets its letter, and a name that is taken gets a number.
func (t *Table) nameColumns(h header, firstUse []int) {
	named, given := 0, map[string]bool{}
	for _, c := range h.names {
		named, given[strings.ToLower(nameOf(c.Value))] = c.Col+1, true
	}
	taken, told := map[string]bool{}, h.names == nil
	for col := range max(named, len(firstUse)) {
		base := nameOf(row{cells: h.names}.at(col))
		own := base != ""
		if !own && (col >= len(firstUse) || firstUse[col] == 0) {
			continue
		} else if !own {
			base = cmp.Or(nameOf(h.upper.at(col)), a1.Column(col+1))
		}
		name := base
		for n := 2; taken[strings.ToLower(name)] || given[strings.ToLower(name)] && (!own || name != base); n++ {
			name = fmt.Sprint(base, "_", n)
		}
		if col >= named && h.upper.at(col).Kind == Null && !told { // A separator in an unquoted field shifts the rest of its row.
			t.notef("row %d goes on past the header, into column %q", firstUse[col], name)
			told = true
		}
		taken[strings.ToLower(name)] = true
		t.Columns = append(t.Columns, Column{name, col})
	}
}

func nameOf(v Value) string { return Normalize(strings.Join(strings.Fields(v.String()), " ")) }

// Normalize gives text the Unicode form of a table's names and values, in which an
// accented letter has one spelling.
func Normalize(text string) string { return norm.NFC.String(text) }

func (t *Table) notef(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

func rowCount(n int) string {
	if n == 1 {
		return "1 row"
	}
	return fmt.Sprint(n, " rows")
}
