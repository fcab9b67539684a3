// Package numfmt shows numbers as a spreadsheet does under a format code such as
// #,##0.00 or d-mmm-yy.
package numfmt

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// Epoch is the day that a workbook counts its dates from.
type Epoch bool

// The two date systems.
const (
	From1900 Epoch = false
	From1904 Epoch = true
)

// Serial is the number that stands for a time. It fails for one before the
// first day that the date system gets right.
func (e Epoch) Serial(t time.Time) (float64, bool) {
	zero, first := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC), 61.0 // 1900 is wrongly taken for a leap year
	if e == From1904 {
		zero, first = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC), 0
	}
	days := float64(t.UnixMilli()-zero.UnixMilli()) / float64(24*time.Hour/time.Millisecond)
	return days, days >= first
}

// Plain shows a number in the General format, to the 15 digits that a
// spreadsheet keeps.
func Plain(x float64) string {
	short := strconv.FormatFloat(x, 'E', 14, 64)
	x, _ = strconv.ParseFloat(short, 64)
	switch size := math.Abs(x); {
	case size == 0:
		return "0"
	case size < 1e-9 || size >= 1e21:
		return strconv.FormatFloat(x, 'E', -1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// Formatter applies format codes. It is not safe for concurrent use.
type Formatter struct {
	epoch Epoch
	// Excelize formats only cells, so each number passes through this workbook.
	scratch *excelize.File
	codes   map[string]*format
}

type format struct {
	sections []section
	style    int // in scratch; 0 until it is needed
}

const (
	scratchSheet, scratchCell = "Sheet1", "A1"
	maxCodeLength             = 255
	lastDay                   = 2958465 // 31 December 9999
)

// New returns a formatter for a workbook with the given date system.
func New(epoch Epoch) *Formatter { return &Formatter{epoch: epoch, codes: map[string]*format{}} }

// Format shows x under the code, without padding. A number that the code cannot
// show, or would hide, comes in the General format.
func (f *Formatter) Format(x float64, code string) string {
	if code == General || code == "" || len(code) > maxCodeLength {
		return Plain(x)
	}
	known := f.codes[code]
	if known == nil {
		known = &format{sections: sections(code)}
		f.codes[code] = known
	}
	var shown string
	switch s, value := known.choose(x); {
	case !known.sections[0].conditional && strings.Trim(s.symbols, "?") == "" && (s.symbols == "" || x == 0):
		shown = strings.ReplaceAll(s.text, generalMark, Plain(value))
	case strings.ContainsAny(s.symbols, "yd") && (x < 0 || x > lastDay+1):
	case x == 0 && len(known.sections) > 2 && !known.sections[0].conditional: // Excelize would use the first section.
		shown = f.Format(x, s.code)
	default:
		shown = f.throughCell(x, code, known)
	}
	if shown = strings.TrimSpace(shown); shown == "" {
		return Plain(x)
	}
	return shown
}

// choose gives the section for x, and the value that it shows: a section for
// negative numbers writes its own sign.
func (k *format) choose(x float64) (section, float64) {
	switch {
	case x < 0 && len(k.sections) > 1 && k.sections[1].text != generalMark:
		return k.sections[1], -x
	case x == 0 && len(k.sections) > 2:
		return k.sections[2], x
	}
	return k.sections[0], x
}

// throughCell gives "" for a code that excelize fails on.
func (f *Formatter) throughCell(x float64, code string, known *format) (shown string) {
	defer func() {
		if recover() != nil {
			shown, f.scratch, f.codes = "", nil, map[string]*format{}
		}
	}()
	if f.scratch == nil {
		f.scratch = excelize.NewFile()
		if f.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(bool(f.epoch))}) != nil {
			return ""
		}
	}
	if known.style == 0 {
		known.style, _ = f.scratch.NewStyle(&excelize.Style{CustomNumFmt: &code})
	}
	if f.scratch.SetCellFloat(scratchSheet, scratchCell, x, -1, 64) != nil ||
		f.scratch.SetCellStyle(scratchSheet, scratchCell, scratchCell, known.style) != nil {
		return ""
	}
	shown, _ = f.scratch.GetCellValue(scratchSheet, scratchCell)
	return shown
}
