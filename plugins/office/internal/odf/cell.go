package odf

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A cellStyle is what a style's name stands for.
type cellStyle struct {
	format
	code   string
	isDate bool
	index  int // in the book
}

func (s *spreadsheet) cellStyle(name string) cellStyle {
	style, known := s.cellStyles[name]
	if !known {
		style.format = s.styles.apply(format{}, "table-cell", name)
		style.hidden = false // A cell shows its text whatever this says.
		style.code = s.styles.numberCode(s.styles.setting("table-cell", name, "data-style-name"))
		style.isDate, style.index = numfmt.IsDate(style.code), s.Style(style.code, style.Font)
		s.cellStyles[strings.Clone(name)] = style
	}
	return style
}

var errorText = regexp.MustCompile(`^(#[A-Z/0]+[!?]?|Err:\d+)$`)

// cell reads a cell's value, which is stored apart from the text that shows it.
func (s *spreadsheet) cell(tc *xmltree.Node, at a1.Ref, styleName string) book.Content {
	style := s.cellStyle(styleName)
	text, runs := s.text(tc, at, style.format)
	c := book.Content{Style: style.index}
	if stored := tc.Attr("formula"); stored != "" {
		c.Formula = &book.Formula{Text: s.Keep(excelFormula(stored)), Origin: at}
		if tc.Attr("number-matrix-rows-spanned") != "" {
			c.Formula.Block = span(tc, at, "matrix-")
		}
	}
	kind := tc.Attr("value-type")
	x, code, isNumber := number(tc, kind)
	switch {
	case c.Formula != nil && errorText.MatchString(text):
		c.Value = book.Value{Kind: book.Error, Text: text}
	case isNumber:
		// A value's type holds even if its style does not show it.
		if c.Value = book.NumberValue(x); code != "" && (numfmt.IsGeneral(style.code) || kind != "percentage" && !style.isDate) {
			c.Style = s.Style(code, style.Font)
		}
	case kind == "boolean" && tc.Attr("boolean-value") != "":
		c.Value = book.BoolValue(strings.EqualFold(tc.Attr("boolean-value"), "true") || tc.Bool("boolean-value"))
	case kind == "date": // before the days that a workbook can count
		c.Value = book.Value{Kind: book.Text, Text: cmp.Or(strings.Replace(tc.Attr("date-value"), "T", " ", 1), text)}
	case strings.Contains(tc.StartTag(), ":string-value="):
		c.Value = book.Value{Kind: book.Text, Text: cmp.Or(tc.Attr("string-value"), text)}
	case tc.Child("text:p") != nil:
		c.Value, c.Runs = book.Value{Kind: book.Text, Text: text}, runs
	}
	c.Value.Text = s.Keep(c.Value.Text)
	return c
}

var duration = regexp.MustCompile(`^(-?)P(?:(\d+)D)?(?:T(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?)?$`)

// number reads a value that a workbook keeps as a number. The code is the number
// format that shows its type, or "".
func number(tc *xmltree.Node, kind string) (x float64, code string, ok bool) {
	switch kind {
	case "float", "currency", "percentage":
		if kind == "percentage" {
			code = "0.00%"
		}
		x, err := strconv.ParseFloat(strings.TrimSpace(tc.Attr("value")), 64)
		return x, code, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
	case "date":
		for _, layout := range []string{time.DateOnly, "2006-01-02T15:04:05", time.RFC3339, "2006-01-02T15:04", "2006-01-02Z07:00"} {
			if t, err := time.Parse(layout, tc.Attr("date-value")); err == nil {
				_, offset := t.Zone() // which spreadsheets leave out
				x, ok = numfmt.From1900.Serial(t.Add(time.Duration(offset) * time.Second))
				if code = numfmt.Date; x != math.Trunc(x) {
					code = numfmt.DateTime + ":ss"
				}
				return x, code, ok
			}
		}
	case "time":
		m := duration.FindStringSubmatch(tc.Attr("time-value"))
		if m == nil {
			return 0, "", false
		}
		for i, seconds := range []float64{24 * 60 * 60, 60 * 60, 60, 1} {
			count, _ := strconv.ParseFloat(m[2+i], 64)
			x += count * seconds
		}
		if x /= 24 * 60 * 60; m[1] == "-" {
			x = -x
		}
		return x, numfmt.Elapsed + ":ss", !math.IsInf(x, 0)
	}
	return 0, "", false
}
