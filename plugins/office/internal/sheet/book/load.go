package book

import (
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
	*xmltree.Scanner
	sheet     *Sheet
	at        a1.Ref // of the last cell, since rows and cells need not be numbered
	cells     []Cell // of the current row
	shared    map[int]*Formula
	unordered bool // whether any cell has come before its turn
}

func (l *loader) readSheet(from io.Reader, sheet *Sheet) (err error) {
	s := sheetLoader{loader: l, Scanner: xmltree.NewScanner(from), sheet: sheet, shared: map[int]*Formula{}}
	sheet.runs = map[a1.Ref][]Run{}
	var frame strings.Builder
	for s.Next() {
		frame.WriteString(s.Text())
		frame.WriteString(s.Tag())
		if s.Opens("sheetData") && !s.Ends("sheetData") && sheet.DataEnd == 0 {
			if err := s.readRows(); err != nil {
				return err
			}
			frame.WriteString(s.Tag())
		}
		if frame.Len() > opc.MaxPartSize {
			return errors.New("what it holds besides its cells is too long")
		}
	}
	if err := s.Finish(); err != nil {
		return err
	}
	l.text.total += 3 * frame.Len() // with its tree
	sheet.Frame, err = xmltree.Parse(frame.String())
	return err
}

func (s *sheetLoader) readRows() error {
	s.sheet.DataStart = s.End()
	for !s.Ends("sheetData") {
		if !s.Next() {
			return s.Err()
		}
		if s.Opens("row") {
			if err := s.readRow(); err != nil {
				return err
			}
		}
	}
	s.sheet.DataEnd = s.Start()
	slices.SortFunc(s.sheet.EmptyTexts, a1.Ref.Compare)
	slices.SortStableFunc(s.sheet.Rows, func(a, b Row) int { return a.N - b.N })
	return nil
}

func (s *sheetLoader) readRow() error {
	start := s.Start()
	s.at, s.cells = a1.Ref{Row: s.at.Row + 1}, s.cells[:0]
	var numbered, hidden bool
	for name, value := s.Attr(); name != ""; name, value = s.Attr() {
		if n := wholeNumber(value); name == "r" && n > 0 {
			s.at.Row, numbered = n, true
		} else if name == "hidden" {
			hidden = n == 1 || value == "true"
		}
	}
	for !s.Ends("row") {
		if !s.Next() {
			return s.Err()
		}
		if s.Opens("c") {
			if err := s.readCell(!numbered && s.at.Col == 0); err != nil {
				return err
			}
		}
	}
	if s.at.Row > a1.MaxRow {
		return fmt.Errorf("row %d lies outside a sheet", s.at.Row)
	}
	row := Row{N: s.at.Row, Start: start, End: s.End(), Cells: slices.Clone(s.cells), Hidden: hidden}
	if s.unordered {
		slices.SortStableFunc(row.Cells, func(a, b Cell) int { return a.Col() - b.Col() })
	}
	s.sheet.Rows = append(s.sheet.Rows, row)
	return s.count(len(row.Cells) + 2)
}

// storedAs is how a cell's text is to be read.
type storedAs uint8

const (
	asNumber storedAs = iota
	asShared
	asText
	asKept // text that is in the arena already
	asBool
	asError
	asDate
)

func storedType(t string) storedAs {
	switch t {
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
	stored, spills, standIn := asNumber, false, false
	s.at.Col++
	for name, value := s.Attr(); name != ""; name, value = s.Attr() {
		switch name {
		case "r":
			if ref, ok := a1.ParseRef(value); ok && numbersRow {
				s.at = ref
			} else if ok {
				s.at.Col, s.unordered = ref.Col, s.unordered || ref.Col < s.at.Col
			}
		case "s":
			c.style = int32(max(wholeNumber(value), 0)) //nolint:gosec // It has at most nine digits.
		case "t":
			stored = storedType(value)
		case "vm": // The true value, such as #SPILL!, is in another part.
			standIn = true
		case "cm":
			spills = wholeNumber(value) > 0
		}
	}
	if s.at.Col > a1.MaxCol || len(s.cells) > a1.MaxCol {
		return fmt.Errorf("row %d has more cells than a sheet has columns", s.at.Row)
	}
	c.col = uint16(s.at.Col) //nolint:gosec // Checked above.

	text, valued := "", false
	for !s.Ends("c") {
		var err error
		switch {
		case !s.Next():
			err = s.Err()
		case s.Opens("f"):
			c.Formula, err = s.readFormula(spills)
		case s.Opens("is"):
			var t richText
			t, err = s.richText(s.Scanner, "is")
			text, stored, valued = t.text, asKept, true
			s.keepRuns(t.runs)
		case s.Ends("v") && !valued:
			if valued = true; s.Closes("v") {
				text = unescape(s.Text())
			}
		}
		if err != nil {
			return err
		}
	}
	if valued && (!standIn || c.Formula == nil) {
		v, err := s.value(text, stored, c.Style())
		if err != nil {
			return err
		}
		c.kind, c.text = v.Kind, v.Text
	}
	if c.text != "" || c.Formula != nil {
		s.cells = append(s.cells, c)
	} else if c.kind == Text {
		s.sheet.EmptyTexts = append(s.sheet.EmptyTexts, s.at)
		return s.count(1)
	}
	return nil
}

func (s *sheetLoader) keepRuns(runs []Run) {
	if runs != nil {
		s.sheet.runs[s.at] = runs
		s.items += 2
	}
}

// value interprets a cell's text.
func (s *sheetLoader) value(whole string, stored storedAs, style int) (Value, error) {
	text := strings.TrimSpace(whole)
	switch {
	case stored == asText:
		return Value{Text, s.text.keep(whole)}, nil
	case stored == asKept:
		return Value{Text, whole}, nil
	case text == "":
		return Value{}, nil
	case stored == asShared:
		index := wholeNumber(text)
		if index < 0 || index >= len(s.strings) {
			return Value{}, errors.New("the text of cell " + s.at.String() + " is missing")
		}
		s.keepRuns(s.sharedRuns[index])
		s.book.Strings.Used[index] = true
		return Value{Text, s.strings[index]}, nil
	case stored == asBool:
		return BoolValue(text == "1" || strings.EqualFold(text, "true")), nil
	case stored == asError:
		return Value{Error, s.text.keep(text)}, nil
	case stored == asDate:
		return s.date(s.text.keep(text), style), nil
	}
	return Value{Number, s.text.keep(text)}, nil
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
	for name, value := s.Attr(); name != ""; name, value = s.Attr() {
		switch name {
		case "t":
			shared, fills = value == "shared", value == "array" || value == "dataTable"
		case "si":
			group = wholeNumber(value)
		case "ref":
			if area, ok := a1.ParseArea(value); ok {
				block = area
			}
		}
	}
	var text string
	if !s.Ends("f") {
		if !s.Next() {
			return nil, s.Err()
		}
		text = strings.TrimPrefix(s.text.keep(unescape(s.Text())), "=")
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

// wholeNumber reads an index, and gives -1 for anything else.
func wholeNumber(s string) int {
	if s = strings.TrimSpace(s); s == "" || len(s) > 9 {
		return -1
	}
	n := 0
	for _, c := range []byte(s) {
		if c < '0' || c > '9' {
			return -1
		}
		n = n*10 + int(c-'0')
	}
	return n
}
