package book

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A sheetLoader reads the cells of one sheet.
type sheetLoader struct {
	*loader
	*scanner
	sheet  *Sheet
	at     a1.Ref // of the last cell, since rows and cells need not be numbered
	cells  []Cell // of the current row
	shared map[int]*Formula
}

func (l *loader) readSheet(from io.Reader, sheet *Sheet) (err error) {
	s := sheetLoader{loader: l, scanner: newScanner(from), sheet: sheet, shared: map[int]*Formula{}}
	var frame strings.Builder
	for s.next() {
		frame.Write(s.source())
		if s.opens("sheetData") && !s.empty && sheet.DataEnd == 0 {
			if err := s.readRows(); err != nil {
				return err
			}
			frame.Write(s.source()[len(s.scanner.text()):])
		}
		if frame.Len() > opc.MaxPartSize {
			return errLongToken
		}
	}
	if err := s.finish(); err != nil {
		return err
	}
	l.text.total += 3 * frame.Len() // with its tree
	sheet.Frame, err = xmltree.Parse(frame.String())
	return err
}

func (s *sheetLoader) readRows() error {
	s.sheet.DataStart = s.end()
	for !s.ends("sheetData") {
		if !s.next() {
			return s.failure()
		}
		if s.opens("row") {
			if err := s.readRow(); err != nil {
				return err
			}
		}
	}
	s.sheet.DataEnd = s.start()
	slices.SortStableFunc(s.sheet.Rows, func(a, b Row) int { return a.N - b.N })
	return nil
}

func (s *sheetLoader) readRow() error {
	start := s.start()
	s.at, s.cells = a1.Ref{Row: s.at.Row + 1}, s.cells[:0]
	var numbered, hidden bool
	for name, value := s.attr(); name != nil; name, value = s.attr() {
		if n := wholeNumber(value); string(name) == "r" && n > 0 {
			s.at.Row, numbered = n, true
		} else if string(name) == "hidden" {
			hidden = n == 1 || string(value) == "true"
		}
	}
	for !s.ends("row") {
		if !s.next() {
			return s.failure()
		}
		if s.opens("c") {
			if err := s.readCell(!numbered && s.at.Col == 0); err != nil {
				return err
			}
		}
	}
	if s.at.Row > a1.MaxRow {
		return fmt.Errorf("row %d lies outside a sheet", s.at.Row)
	}
	row := Row{N: s.at.Row, Start: start, End: s.end(), Cells: slices.Clone(s.cells), Hidden: hidden}
	slices.SortStableFunc(row.Cells, func(a, b Cell) int { return a.Col() - b.Col() })
	s.sheet.Rows = append(s.sheet.Rows, row)
	return s.count(len(row.Cells) + 2)
}

// storedAs is how a cell's text is to be read.
type storedAs uint8

const (
	asNumber storedAs = iota
	asShared
	asText
	asBool
	asError
	asDate
)

func storedType(t []byte) storedAs {
	switch string(t) {
	case "s":
		return asShared
	case "str", "inlineStr":
		return asText
	case "b":
		return asBool
	case "e":
		return asError
	case "d":
		return asDate
	}
	return asNumber
}

// readCell reads the cell that has just opened. If it numbersRow, its name also
// tells which row this is.
func (s *sheetLoader) readCell(numbersRow bool) error {
	var c Cell
	stored, spills := asNumber, false
	s.at.Col++
	for name, value := s.attr(); name != nil; name, value = s.attr() {
		switch string(name) {
		case "r":
			if ref, ok := a1.ParseRef(value); ok && numbersRow {
				s.at = ref
			} else if ok {
				s.at.Col = ref.Col
			}
		case "s":
			c.style = int32(max(wholeNumber(value), 0)) //nolint:gosec // It has at most nine digits.
		case "t":
			stored = storedType(value)
		case "cm":
			spills = wholeNumber(value) > 0
		}
	}
	if s.at.Col > a1.MaxCol || len(s.cells) > a1.MaxCol {
		return fmt.Errorf("row %d has more cells than a sheet has columns", s.at.Row)
	}
	c.col = uint16(s.at.Col) //nolint:gosec // Checked above.

	s.scratch = s.scratch[:0]
	valued := false
	for !s.ends("c") {
		var err error
		switch {
		case !s.next():
			err = s.failure()
		case s.opens("f"):
			c.Formula, err = s.readFormula(spills)
		case s.opens("is"):
			s.scratch, err = richText(s.scanner, "is", s.scratch[:0])
			stored, valued = asText, true
		case s.ends("v") && !valued:
			if valued = true; s.closing {
				s.scratch = appendText(s.scratch, s.scanner.text())
			}
		}
		if err != nil {
			return err
		}
	}
	if valued {
		v, err := s.value(stored, c.Style())
		if err != nil {
			return err
		}
		c.kind, c.text = v.Kind, v.Text
	}
	if c.text != "" || c.Formula != nil {
		s.cells = append(s.cells, c)
	}
	return nil
}

// value interprets the text in scratch.
func (s *sheetLoader) value(stored storedAs, style int) (Value, error) {
	text := bytes.TrimSpace(s.scratch)
	switch {
	case stored == asText:
		return Value{Text, s.loader.text.keep(s.scratch)}, nil
	case len(text) == 0:
		return Value{}, nil
	case stored == asShared:
		index := wholeNumber(text)
		if index < 0 || index >= len(s.strings) {
			return Value{}, errors.New("the text of cell " + s.at.String() + " is missing")
		}
		return Value{Text, s.strings[index]}, nil
	case stored == asBool:
		return BoolValue(string(text) == "1" || strings.EqualFold(string(text), "true")), nil
	case stored == asError:
		return Value{Error, s.loader.text.keep(text)}, nil
	case stored == asDate:
		return s.date(string(text), style), nil
	}
	return Value{Number, s.loader.text.keep(text)}, nil
}

// date turns a date that is stored in ISO form into the number that its style
// expects. It stays text under any other style.
func (s *sheetLoader) date(iso string, style int) Value {
	if numfmt.IsDate(s.book.Styles.Code(style)) {
		bare := strings.TrimSuffix(iso, "Z")
		if t, err := time.Parse(time.TimeOnly, strings.TrimPrefix(bare, "T")); err == nil {
			return NumberValue(t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)).Hours() / 24)
		}
		for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly} {
			t, err := time.Parse(layout, bare)
			if serial, ok := s.book.Epoch.Serial(t); ok && err == nil {
				return NumberValue(serial)
			}
		}
	}
	return Value{Text, iso}
}

func (s *sheetLoader) readFormula(spills bool) (*Formula, error) {
	var (
		shared, fills bool
		group         int
		block         = s.at.Area()
	)
	for name, value := s.attr(); name != nil; name, value = s.attr() {
		switch string(name) {
		case "t":
			shared, fills = string(value) == "shared", string(value) == "array" || string(value) == "dataTable"
		case "si":
			group = wholeNumber(value)
		case "ref":
			if area, ok := a1.ParseArea(string(value)); ok {
				block = area
			}
		}
	}
	var text string
	if !s.empty {
		if !s.next() {
			return nil, s.failure()
		}
		text = strings.TrimPrefix(s.loader.text.keep(appendText(nil, s.scanner.text())), "=")
	}
	if text == "" && !fills {
		if shared {
			return s.shared[group], nil
		}
		return nil, nil
	}
	f := &Formula{Text: text, Origin: s.at, Shared: shared}
	if fills {
		f.Block, f.Spills = block, spills
	}
	if shared {
		s.shared[group] = f
	}
	return f, s.count(2)
}
