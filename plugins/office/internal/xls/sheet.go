package xls

import (
	"cmp"
	"errors"
	"math"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
)

// A sheetReader reads the records of one sheet.
type sheetReader struct {
	*workbook
	sheet *book.Sheet
	objects
	// last is the latest formula's cell. The records after it may hold its
	// formula and its text, so it is set only when another cell comes.
	last struct {
		ref a1.Ref
		book.Content
	}
	// groups holds the shared and array formulas, by the cell that names each.
	groups map[a1.Ref]*book.Formula
	err    error
}

func (w *workbook) readSheet(stream *records, sheet *book.Sheet) error {
	s := &sheetReader{workbook: w, sheet: sheet, groups: map[a1.Ref]*book.Formula{}}
	bof, ok := stream.next()
	if !ok || !bof.isBOF() {
		return errors.New("it is missing")
	}
	if bof.take(2); bof.u16() == chartStream {
		return s.readChart(stream)
	}
	for s.err == nil {
		r, ok := stream.next()
		switch {
		case !ok:
			return errTruncated
		case r.kind == recEOF:
			s.flush()
			return s.err
		case r.kind == recFilePass:
			return errPassword()
		case r.isBOF():
			s.err = s.readChart(stream)
		case !s.cell(&r) && !s.extra(&r):
			w.global(&r) // A file of one sheet has them here.
		}
	}
	return s.err
}

// cell reads a record, and reports true, if it is about what cells hold.
func (s *sheetReader) cell(r *record) bool {
	switch r.kind {
	case recNumber, recNumber2:
		s.set(r, func() book.Content { return s.number(r.float()) })
	case recRK:
		s.set(r, func() book.Content { return s.number(r.rk()) })
	case recInteger2:
		s.set(r, func() book.Content { return s.number(float64(r.u16())) })
	case recBoolErr, recBoolErr2:
		s.set(r, func() book.Content { return book.Content{Value: boolOrError(r.u8(), r.u8() != 0)} })
	case recLabel, recRString, recLabel2:
		s.set(r, func() book.Content { return s.label(r) })
	case recLabelSst:
		s.set(r, func() book.Content {
			index := r.u32()
			if index >= len(s.strings) {
				s.err = errors.New("the text of a cell is missing")
			}
			return at(s.strings, index)
		})
	case recMulRk:
		const item, end = 6, 2
		for ref := r.ref(); len(r.data) >= item+end && s.err == nil; ref.Col++ {
			style := s.style(r.u16())
			c := s.number(r.rk())
			c.Style = style
			s.err = s.Set(s.sheet, ref, c)
		}
	case recFormula, recFormula3, recFormula4:
		s.flush()
		s.readFormula(r)
	case recString, recString2:
		text := s.label(r).Value
		s.last.Value, s.calculated = text, s.calculated || text.Text != ""
	case recShrFmla, recArray:
		s.readGroup(r)
	case recRow:
		const hidden = 0x20
		row := r.u16() + 1
		if r.take(10); r.u8()&hidden != 0 {
			s.HideRow(s.sheet, row)
		}
	default:
		return false
	}
	return true
}

func (r *record) ref() a1.Ref { return a1.Ref{Row: r.u16() + 1, Col: r.u16() + 1} }

// place reads the fields that every cell starts with.
func (s *sheetReader) place(r *record) (ref a1.Ref, style int) {
	ref = r.ref()
	if r.kind < recFormula || r.kind == recFormula && s.version == 2 {
		const formatBits = 0x3F
		return ref, s.Style(s.code(int(at(r.take(3), 1)&formatBits)), book.Font{})
	}
	return ref, s.style(r.u16())
}

// set fills the cell that a record names, with what read takes from the rest of it.
func (s *sheetReader) set(r *record, read func() book.Content) {
	s.flush()
	ref, style := s.place(r)
	c := read()
	if r.short && c.Value.Kind != book.Text {
		s.err = errors.New("a cell's record is too short")
	}
	c.Style = style
	s.err = cmp.Or(s.err, s.Set(s.sheet, ref, c))
}

func (s *sheetReader) flush() {
	if s.last.ref != (a1.Ref{}) {
		if s.last.Value.Kind == book.None && s.last.Formula == nil {
			s.last.Formula = &book.Formula{Origin: s.last.ref} // which shows that its result is not known
		}
		s.err = cmp.Or(s.err, s.Set(s.sheet, s.last.ref, s.last.Content))
		s.last.ref = a1.Ref{}
	}
}

func (s *sheetReader) number(x float64) book.Content {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return book.Content{Value: book.Value{Kind: book.Error, Text: "#NUM!"}}
	}
	return book.Content{Value: book.Value{Kind: book.Number, Text: s.Keep(book.NumberValue(x).Text)}}
}

func (s *sheetReader) label(r *record) book.Content {
	length := r.u8
	if r.kind != recLabel2 && r.kind != recString2 {
		length = r.u16
	}
	return book.Content{Value: book.Value{Kind: book.Text, Text: s.Keep(s.text(r, length()))}}
}

var errorTexts = map[int]string{0x00: "#NULL!", 0x07: "#DIV/0!", 0x0F: "#VALUE!", 0x17: "#REF!", 0x1D: "#NAME?", 0x24: "#NUM!"}

func boolOrError(code int, isError bool) book.Value {
	if isError {
		return book.Value{Kind: book.Error, Text: cmp.Or(errorTexts[code], "#N/A")}
	}
	return book.BoolValue(code != 0)
}

func (s *sheetReader) readFormula(r *record) {
	ref, style := s.place(r)
	value := s.result(r.unsigned(8))
	s.calculated = s.calculated || value.Text != "" && value != book.NumberValue(0)
	s.last.ref, s.last.Content = ref, book.Content{Value: value, Style: style}
	if s.version < 8 {
		return
	}
	const calculateOnLoad = 2
	if r.u16()&calculateOnLoad != 0 && value == book.NumberValue(0) {
		s.last.Value = book.Value{}
	}
	r.take(4)
	size := r.u16()
	if at(r.data, 0) != ptgExp {
		s.last.Formula = s.formula(r, size, ref)
		return
	}
	r.take(1)
	first := r.ref()
	if s.groups[first] == nil {
		s.groups[first] = &book.Formula{Origin: ref} // The next record has its text.
	}
	if f := s.groups[first]; f.Shared || f.Origin == ref {
		s.last.Formula = f
	}
}

// result reads the value that is saved with a formula: a number, unless its top
// bits are all set. Text follows in another record.
func (s *sheetReader) result(bits uint64) book.Value {
	const boolean, failure = 1, 2
	switch kind := bits & 0xFF; {
	case bits>>48 != 0xFFFF:
		return s.number(math.Float64frombits(bits)).Value
	case kind == boolean || kind == failure:
		return boolOrError(int(bits>>16&0xFF), kind == failure)
	}
	return book.Value{Kind: book.Text}
}

// readGroup reads the formula that the last cell shares with others.
func (s *sheetReader) readGroup(r *record) {
	f := s.last.Formula
	if f == nil || f.Text != "" {
		return
	}
	top, bottom, left, right := r.u16(), r.u16(), r.u8(), r.u8()
	if r.take(2); r.kind == recArray {
		r.take(4)
		f.Block = area(top, bottom, left, right)
	}
	f.Shared = r.kind == recShrFmla
	if own := s.formula(r, r.u16(), f.Origin); own != nil {
		f.Text = own.Text
	}
}

// formula is nil if its tokens cannot be put into words.
func (s *sheetReader) formula(r *record, size int, origin a1.Ref) *book.Formula {
	if text, ok := s.decompile(r, size, origin); ok {
		return &book.Formula{Text: s.Keep(text), Origin: origin}
	}
	return nil
}

// area takes its edges as a file numbers them, from 0.
func area(top, bottom, left, right int) a1.Area {
	return a1.Area{From: a1.Ref{Row: top + 1, Col: left + 1}, To: a1.Ref{Row: bottom + 1, Col: right + 1}}
}
