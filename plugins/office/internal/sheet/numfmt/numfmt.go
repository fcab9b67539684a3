// Package numfmt shows numbers as a spreadsheet does under a format code such as
// #,##0.00 or d-mmm-yy.
package numfmt

import (
	"cmp"
	"math"
	"regexp"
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
	codes map[string][]section
	// Excelize knows the calendars and their languages, but formats only cells, so
	// each date passes through this workbook.
	scratch *excelize.File
	styles  map[string]int // in scratch, by code
}

const (
	scratchSheet, scratchCell = "Sheet1", "A1"
	maxCodeLength             = 255
	daysTo1904                = 1462
	lastDay                   = 2958465 // 31 December 9999
)

var elapsed = regexp.MustCompile(`(?i)\[(h+|m+|s+)\]`)

// New returns a formatter for a workbook with the given date system.
func New(epoch Epoch) *Formatter { return &Formatter{epoch: epoch, codes: map[string][]section{}} }

// Format shows x under the code, without padding. A number that the code cannot
// show, or would hide, comes in the General format.
func (f *Formatter) Format(x float64, code string) string {
	if code == General || code == "" || len(code) > maxCodeLength {
		return Plain(x)
	}
	if f.codes[code] == nil {
		f.codes[code] = sections(code)
	}
	var shown string
	switch s, value := choose(f.codes[code], x); {
	case s.symbols == "" || strings.Contains(s.mask, generalMark):
		shown = strings.ReplaceAll(reveal(s.mask), generalMark, Plain(value))
	case strings.IndexAny(s.symbols, slots+"%") == 0: // In a time, slots come after the seconds.
		shown = reveal(withDigits(s.mask, value))
	case value >= 0 && value <= lastDay+1:
		shown = f.date(value, s.code)
	case value < 0 && value >= -lastDay && strings.Contains(s.symbols, "h") && !strings.ContainsAny(s.symbols, "yd"):
		shown = "-" + cmp.Or(f.date(-value, s.code), Plain(-value))
	}
	return cmp.Or(strings.TrimSpace(shown), Plain(x))
}

// date gives "" for a code that excelize fails on.
func (f *Formatter) date(x float64, code string) (shown string) {
	defer func() {
		if recover() != nil {
			shown, f.scratch = "", nil
		}
	}()
	if f.scratch == nil {
		f.scratch, f.styles = excelize.NewFile(), map[string]int{}
	}
	// Excelize gets the first days of the other system wrong. Elapsed time has no epoch.
	if f.epoch == From1904 && !elapsed.MatchString(code) {
		x += daysTo1904
	}
	if f.styles[code] == 0 {
		f.styles[code], _ = f.scratch.NewStyle(&excelize.Style{CustomNumFmt: &code})
	}
	if f.scratch.SetCellFloat(scratchSheet, scratchCell, x, -1, 64) != nil ||
		f.scratch.SetCellStyle(scratchSheet, scratchCell, scratchCell, f.styles[code]) != nil {
		return ""
	}
	shown, _ = f.scratch.GetCellValue(scratchSheet, scratchCell)
	return shown
}
