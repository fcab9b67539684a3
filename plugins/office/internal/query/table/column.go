package table

import (
	"context"
	"fmt"
	"iter"
	"math"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/literal"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

// Type is what most of a column's values are.
type Type uint8

// The types of column.
const (
	Texts    Type = iota // every value is its text, as it is written
	Integers             // a text that is no number stays text, here and below
	Reals
	Moments
)

// A Selection is some of a table's columns, typed.
type Selection struct {
	Types []Type
	// Notes tell of values that may not be what a query expects.
	Notes []string

	table   *Table
	columns []survey
}

// Select types the columns with these indexes, by all of their values.
func (t *Table) Select(ctx context.Context, indexes []int) (*Selection, error) {
	s := &Selection{table: t, columns: make([]survey, len(indexes))}
	for i, index := range indexes {
		s.columns[i].Column = t.Columns[index]
	}
	// Whether 1,234 is a thousand may show only in the column's last row.
	evidence := make([]literal.Evidence, len(indexes))
	for r := range t.rows() {
		for i := range s.columns {
			if v := r.at(s.columns[i].col); v.Kind == Text {
				evidence[i].Add(v.Text)
			}
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	for i := range s.columns {
		s.columns[i].notation = evidence[i].Notation(t.notation)
	}
	for r := range t.rows() {
		for i := range s.columns {
			s.columns[i].add(r.number, r.at(s.columns[i].col))
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	for i := range s.columns {
		c := &s.columns[i]
		s.Types = append(s.Types, c.settle())
		for _, note := range c.notes(s.Types[i]) {
			s.Notes = append(s.Notes, fmt.Sprintf("column %q %s", c.Name, note))
		}
	}
	return s, nil
}

// Rows yields each row's number and its values, which are valid until the next.
// None of them is [Missing].
func (s *Selection) Rows() iter.Seq2[int, []Value] {
	return func(yield func(int, []Value) bool) {
		values := make([]Value, len(s.columns))
		for r := range s.table.rows() {
			for i := range s.columns {
				values[i] = s.Types[i].convert(r.at(s.columns[i].col), s.columns[i].notation)
			}
			if !yield(r.number, values) {
				return
			}
		}
	}
}

func (t Type) convert(v Value, n literal.Notation) Value {
	if t != Texts {
		v, _ = interpret(v, n)
	}
	switch {
	case v.Kind == Null || v.Kind == Missing:
		return Value{}
	case v.Kind == Text || t == Texts || t == Moments:
		return Value{Kind: Text, Text: Normalize(v.String())}
	}
	return v
}

// A survey counts the kinds of value in a column.
type survey struct {
	Column
	notation literal.Notation

	numbers, moments, texts tally
	missing, errors         tally // as text, and as a workbook's own
	codes                   tally // that a number would spoil, such as 007
	marks, orders           tally // that can be read in two ways
	assumed                 tally // that were read in the likelier of two
	fractions               bool
	code, unit              string // the last number format seen, and the first currency
	otherUnits              tally
	serials                 tally // numbers that would be dates of our time to a spreadsheet
	spellings               spellings
}

// A tally counts cells, and remembers the first.
type tally struct {
	count, row int
	first      Value
}

func (t *tally) add(row int, v Value) {
	if t.count++; t.count == 1 {
		t.row, t.first = row, v
	}
}

func (t tally) String() string {
	if t.count == 1 {
		return fmt.Sprintf("%q in row %d", t.first.Brief(), t.row)
	}
	return fmt.Sprintf("%q in row %d, and %d more", t.first.Brief(), t.row, t.count-1)
}

func (s *survey) add(row int, written Value) {
	v, how := interpret(written, s.notation)
	switch v.Kind {
	case Number:
		s.numbers.add(row, written)
		s.fractions = s.fractions || v.Number != math.Trunc(v.Number) || math.Abs(v.Number) > 1<<53
		s.addUnit(row, written, how.Code)
		if v.Number >= 20_000 && v.Number < 60_000 {
			s.serials.add(row, written)
		}
	case Moment:
		s.moments.add(row, written)
	case Text:
		s.texts.add(row, written)
		s.spellings.add(row, written)
	case Missing:
		if written.Kind == Missing {
			s.errors.add(row, written)
		} else {
			s.missing.add(row, written)
		}
	}
	switch how.Remark {
	case literal.Identifier:
		s.codes.add(row, written)
	case literal.UnclearMark:
		s.marks.add(row, written)
	case literal.UnclearOrder:
		s.orders.add(row, written)
	case literal.Thousands:
		s.assumed.add(row, written)
	}
}

func (s *survey) addUnit(row int, written Value, code string) {
	if code == s.code || !strings.Contains(code, `"`) {
		return
	}
	if unit := numfmt.Unit(code); s.unit == "" || unit == s.unit {
		s.code, s.unit = code, unit
	} else {
		s.otherUnits.add(row, written)
	}
}

// settle gives the column's type. One value that would be spoiled or guessed at
// keeps them all as text, so that they can be converted alike.
func (s *survey) settle() Type {
	switch {
	case s.codes.count > 0 && !s.fractions, s.marks.count > 0, s.orders.count > 0:
		return Texts
	case s.numbers.count+s.moments.count < max(s.texts.count, 1):
		return Texts
	case s.moments.count > s.numbers.count:
		return Moments
	case s.fractions:
		return Reals
	}
	return Integers
}

func (s *survey) notes(t Type) (notes []string) {
	tell := func(cells tally, format string) {
		if cells.count > 0 {
			notes = append(notes, fmt.Sprintf(format, cells))
		}
	}
	tell(s.errors, "has NULL for %v")
	switch t {
	case Texts:
		if unclear := s.marks.count + s.orders.count; s.numbers.count+s.moments.count+unclear >= s.texts.count-unclear {
			tell(s.marks, "is text, since the decimal mark is unclear: %v; convert it with replace()")
			tell(s.orders, "is text, since the order of day and month is unclear: %v; rearrange it with substr()")
		}
		if others := s.spellings.others; others.count > 0 {
			notes = append(notes, fmt.Sprintf("has other spellings of a value, which SQL tells apart: %q is also %v", s.spellings.usual.Brief(), others))
		}
		return notes
	case Moments:
		tell(s.texts, "has text among its dates: %v")
		tell(s.numbers, "has numbers among its dates: %v")
	default:
		tell(s.texts, "has text among its numbers, which compares as greater than any: %v")
		tell(s.moments, "has dates among its numbers: %v")
		if name := strings.ToLower(s.Name); s.serials.count == s.numbers.count && (strings.Contains(name, "date") || strings.Contains(name, "datum")) {
			tell(s.serials, "has numbers that may be a spreadsheet's dates: %v; date(x + 2415018.5) converts them")
		}
	}
	tell(s.missing, "has NULL for %v")
	tell(s.assumed, "was read with a thousands separator: %v")
	tell(s.otherUnits, "mixes currencies, which were not converted: %v")
	return notes
}
