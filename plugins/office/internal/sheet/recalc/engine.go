package recalc

import (
	"math"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

// The bounds on the engine's memory. Excelize allocates every cell above and to
// the left of one that is set, and far more for each cell of an area that is read.
const (
	maxCells = 700_000
	maxRead  = 65_000
	maxHeld  = 150_000
)

// probe is the sheet that asks for the type of a result, which excelize gives
// only as text.
const probe = "Sheet1"

// An engine calculates one formula at a time, over cells that hold plain values.
type engine struct {
	epoch  numfmt.Epoch
	file   *excelize.File // nil until it is needed
	held   map[formula.Place]book.Value
	extent []a1.Ref // the furthest row and column of each sheet
	cells  int      // within those extents
}

func newEngine(sheets int, epoch numfmt.Epoch) *engine {
	return &engine{epoch: epoch, held: map[formula.Place]book.Value{}, extent: make([]a1.Ref, sheets)}
}

func (e *engine) affords(reads []formula.Range) bool {
	cells := 0
	for _, r := range reads {
		// Excelize ends whole rows and columns at the last cell that is set.
		if r.To.Row == a1.MaxRow {
			r.To.Row = max(r.From.Row, e.extent[r.Sheet].Row)
		}
		if r.To.Col == a1.MaxCol {
			r.To.Col = max(r.From.Col, e.extent[r.Sheet].Col)
		}
		if cells += r.Cells(); cells > maxRead || !e.reach(formula.Place{Sheet: r.Sheet, Ref: a1.Whole.From}) {
			return false
		}
	}
	return true
}

// reach makes room for a cell, if the bounds allow.
func (e *engine) reach(at formula.Place) bool {
	old := e.extent[at.Sheet]
	grown := a1.Ref{Row: max(old.Row, at.Row), Col: max(old.Col, at.Col)}
	cells := e.cells - old.Row*old.Col + grown.Row*grown.Col
	if cells > maxCells || len(e.held) > maxHeld {
		return false
	}
	if e.file == nil {
		e.file = excelize.NewFile()
		if e.file.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(bool(e.epoch))}) != nil {
			return false
		}
	}
	if old.Row == 0 {
		if _, err := e.file.NewSheet(formula.Alias(at.Sheet)); err != nil {
			return false
		}
		if e.file.SetCellDefault(formula.Alias(at.Sheet), "A1", "") != nil { // or a whole column would have no end
			return false
		}
	}
	e.extent[at.Sheet], e.cells = grown, cells
	return true
}

// hold makes a cell hold v. It fails for an error, which excelize cannot be given.
func (e *engine) hold(at formula.Place, v book.Value) bool {
	if e.held[at] == v {
		return v.Kind != book.Error
	}
	if !e.reach(at) {
		return false
	}
	var content any
	switch x, isNumber := v.Float(); {
	case isNumber:
		content = x
	case v.Kind == book.Text:
		content = v.Text
	case v.Kind == book.Bool:
		content = v == book.BoolValue(true)
	case v.Kind != book.None:
		return false
	}
	e.held[at] = v
	return e.file.SetCellValue(formula.Alias(at.Sheet), at.String(), content) == nil
}

// calculate gives the result of a formula that stands at a place, or none.
func (e *engine) calculate(at formula.Place, f formula.Resolved) (v book.Value) {
	defer func() {
		if recover() != nil {
			v, e.cells = book.Value{}, maxCells+1 // Excelize may still hold a lock, so it gets no more work.
		}
	}()
	sheet, cell := formula.Alias(at.Sheet), at.String()
	if !e.reach(at) || !e.affords(f.Reads) || e.file.SetCellFormula(sheet, cell, formula.WithBooleanConditions(f.Text)) != nil {
		return book.Value{}
	}
	e.held[at] = book.Value{Kind: book.Error} // so that it is set afresh when it is read

	result, err := e.file.CalcCellValue(sheet, cell, excelize.Options{RawCellValue: true})
	if err != nil {
		// Other errors are as likely to mean that excelize lacks a feature.
		for _, code := range []string{"#DIV/0!", "#N/A"} {
			if result == code || err.Error() == code {
				return book.Value{Kind: book.Error, Text: code}
			}
		}
		return book.Value{}
	}
	return e.typed(result, sheet+"!"+cell)
}

func (e *engine) typed(result, cell string) book.Value {
	// The mark also keeps excelize from tidying text that looks like a number.
	if e.file.SetCellFormula(probe, "A1", `IF(TYPE(`+cell+`)=2,"t"&`+cell+`,"")`) != nil {
		return book.Value{}
	}
	marked, _ := e.file.CalcCellValue(probe, "A1")
	text, isText := strings.CutPrefix(marked, "t")
	x, err := strconv.ParseFloat(result, 64)
	switch {
	case len(result) > 1 && result[0] == '#': // an error that excelize has turned into text
		return book.Value{}
	case isText:
		return book.Value{Kind: book.Text, Text: text}
	case result == "TRUE" || result == "FALSE":
		return book.BoolValue(result == "TRUE")
	case err == nil && !math.IsInf(x, 0) && !math.IsNaN(x):
		return book.NumberValue(x)
	}
	return book.Value{}
}
