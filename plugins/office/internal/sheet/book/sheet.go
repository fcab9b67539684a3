package book

import (
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Sheet is a worksheet or a chart sheet.
type Sheet struct {
	Name   string
	Part   string
	Hidden bool
	// Frame is the part's tree with its sheetData element emptied, whose content
	// lay from DataStart up to DataEnd.
	Frame              *xmltree.Node
	DataStart, DataEnd int
	// Rows holds every stored row, even an empty one, in rising order.
	Rows []Row
	// EmptyTexts lists, in order, the cells that look blank but hold "". Only
	// formulas can tell the difference.
	EmptyTexts []a1.Ref
	// Extras is nil unless the sheet comes from a [Builder], and so has no Part or Frame.
	Extras *Extras

	runs map[a1.Ref][]Run
}

// Row is a stored row, with those of its cells that have a value or a formula.
type Row struct {
	N          int
	Start, End int // in the part
	Cells      []Cell
	Hidden     bool
}

// Kind is the type of a cell's value.
type Kind uint8

// The kinds of value. A formula whose result is not known has None.
const (
	None Kind = iota
	Number
	Text
	Bool
	Error
)

// Value is what a cell holds. The Text of a Number is as it is stored, and that
// of a Bool is 1 or 0.
type Value struct {
	Kind Kind
	Text string
}

// NumberValue is the value that stores x.
func NumberValue(x float64) Value { return Value{Number, strconv.FormatFloat(x, 'G', -1, 64)} }

// BoolValue is the value that stores b.
func BoolValue(b bool) Value {
	if b {
		return Value{Bool, "1"}
	}
	return Value{Bool, "0"}
}

// Float is the value as a number. It fails unless it is a finite one.
func (v Value) Float() (float64, bool) {
	x, err := strconv.ParseFloat(v.Text, 64)
	return x, v.Kind == Number && err == nil && !math.IsInf(x, 0) && !math.IsNaN(x)
}

// Cell is a stored cell. Its fields are narrow because there may be millions.
type Cell struct {
	text    string
	Formula *Formula
	style   int32
	col     uint16
	kind    Kind
}

// Col is the cell's column.
func (c Cell) Col() int { return int(c.col) }

// Style is the index of the cell's style.
func (c Cell) Style() int { return int(c.style) }

// Value is the cell's value, or the result that was saved with its formula.
func (c Cell) Value() Value { return Value{c.kind, c.text} }

// Formula is a formula as it is stored. Cells that were filled from one another
// point to the same one.
type Formula struct {
	Text   string // without the leading =
	Origin a1.Ref // the cell that holds Text
	Shared bool
	// Block is the area that an array formula or a data table fills, or zero.
	Block a1.Area
	// Spills is set for an array formula whose Block follows the size of its result.
	Spills bool
}

// At is the formula's text as the cell at ref has it.
func (f *Formula) At(ref a1.Ref) string {
	return formula.Shift(f.Text, ref.Row-f.Origin.Row, ref.Col-f.Origin.Col)
}

// IsGrid reports whether the sheet has cells, which a chart sheet does not.
func (s *Sheet) IsGrid() bool { return s.Extras != nil || s.Frame.Child("x:sheetData") != nil }

// RowsIn gives the stored rows that cross the area.
func (s *Sheet) RowsIn(a a1.Area) []Row {
	return between(s.Rows, a.From.Row, a.To.Row, func(r Row, n int) int { return r.N - n })
}

// CellsIn gives the row's cells in the area's columns.
func (r Row) CellsIn(a a1.Area) []Cell {
	if a.From.Col == 1 && a.To.Col == a1.MaxCol {
		return r.Cells
	}
	return between(r.Cells, a.From.Col, a.To.Col, func(c Cell, col int) int { return c.Col() - col })
}

func between[T any](sorted []T, first, last int, compare func(T, int) int) []T {
	from, _ := slices.BinarySearchFunc(sorted, first, compare)
	count, _ := slices.BinarySearchFunc(sorted[from:], last+1, compare)
	return sorted[from : from+count]
}

// Cells yields the cells of the area that hold something, row after row.
func (s *Sheet) Cells(a a1.Area) iter.Seq2[a1.Ref, Cell] {
	return func(yield func(a1.Ref, Cell) bool) {
		for _, row := range s.RowsIn(a) {
			for _, c := range row.CellsIn(a) {
				if !yield(a1.Ref{Row: row.N, Col: c.Col()}, c) {
					return
				}
			}
		}
	}
}

// Cell is the cell at ref, and zero if it holds nothing.
func (s *Sheet) Cell(ref a1.Ref) Cell {
	for _, c := range s.Cells(ref.Area()) {
		return c
	}
	return Cell{}
}

// Value is the value of the cell at ref, be it empty text.
func (s *Sheet) Value(ref a1.Ref) Value {
	if _, found := slices.BinarySearchFunc(s.EmptyTexts, ref, a1.Ref.Compare); found {
		return Value{Kind: Text}
	}
	return s.Cell(ref).Value()
}

// Merged lists the areas whose cells are shown as one.
func (s *Sheet) Merged() []a1.Area {
	if s.Extras != nil {
		return s.Extras.Merged
	}
	var areas []a1.Area
	for n := range s.Frame.Child("x:mergeCells").Children() {
		if a, ok := a1.ParseArea(n.Attr("ref")); ok {
			areas = append(areas, a)
		}
	}
	return areas
}
