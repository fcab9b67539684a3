package patch

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// baseWidth is that of a column in a sheet that names none, in digits and without its margins.
const baseWidth = 8

// A column is a col element, which describes a stretch of columns.
type column struct {
	first, last int
	width       float64
	style       int
	xml         string
}

func (c column) part(first, last int) column {
	c.first, c.last = first, last
	c.xml = withAttr(withAttr(c.xml, "max", strconv.Itoa(last)), "min", strconv.Itoa(first))
	return c
}

// columns is a sheet's list of them.
type columns struct {
	frame        *xmltree.Node
	stored, list []column
	usual        column
}

func columnsOf(sheet *book.Sheet) *columns {
	all := &columns{frame: sheet.Frame}
	format := sheet.Frame.Child("x:sheetFormatPr")
	all.usual.width = width(format.Attr("defaultColWidth"), float64(format.Int("baseColWidth", baseWidth)+1))
	all.usual.xml = "<" + sheet.Frame.Child("x:sheetData").Qualify("col") + "/>"
	for list := range sheet.Frame.All("x:cols") {
		for n := range list.Children() {
			all.stored = append(all.stored, column{n.Int("min", 0), n.Int("max", 0), width(n.Attr("width"), all.usual.width), n.Int("style", 0), n.XML()})
		}
	}
	all.list = slices.Clone(all.stored)
	return all
}

func width(attribute string, otherwise float64) float64 {
	if w, err := strconv.ParseFloat(attribute, 64); err == nil {
		return w
	}
	return otherwise
}

// at is the stretch that a column was in before any change.
func (all *columns) at(col int) column { return all.find(all.stored, col) }

func (all *columns) find(list []column, col int) column {
	if at := slices.IndexFunc(list, func(c column) bool { return c.first <= col && col <= c.last }); at >= 0 {
		return list[at]
	}
	return all.usual
}

// put describes some columns anew.
func (all *columns) put(c column) {
	list := []column{c}
	for _, old := range all.list {
		if old.last < c.first || old.first > c.last {
			list = append(list, old)
			continue
		}
		if old.first < c.first {
			list = append(list, old.part(old.first, c.first-1))
		}
		if old.last > c.last {
			list = append(list, old.part(c.last+1, old.last))
		}
	}
	all.list = list
}

// restyle gives columns the style that change makes of their own.
func (all *columns) restyle(first, last int, change func(style int) int) {
	for first <= last {
		c, end := all.find(all.list, first), last
		for _, other := range all.list {
			if other.first > first {
				end = min(end, other.first-1)
			}
		}
		if c == all.usual { // Excel hides a listed column that has no width.
			c.xml = withAttr(c.xml, "width", fmt.Sprint(c.width))
		} else {
			end = min(end, c.last)
		}
		c.style = change(c.style)
		c.xml = withAttr(c.xml, "style", strconv.Itoa(c.style))
		all.put(c.part(first, end))
		first = end + 1
	}
}

// splice moves the columns. New ones are like the one before them, but not hidden.
func (all *columns) splice(s a1.Splice) {
	all.list = nil
	for _, c := range all.stored {
		moved, kept := s.Extended(a1.Columns.WithSpan(a1.Whole, c.first, min(c.last, a1.MaxCol)))
		if kept && (moved.From.Col != c.first || moved.To.Col != c.last) {
			c = c.part(moved.From.Col, moved.To.Col)
		}
		if kept {
			all.list = append(all.list, c)
		}
	}
	like := all.at(s.At - 1)
	if n, _ := xmltree.Parse(like.xml); s.Count > 0 && (n.Bool("hidden") || n.Bool("collapsed") || like.width == 0) {
		if like.xml = withoutAttr(withoutAttr(like.xml, "hidden"), "collapsed"); like.width == 0 {
			like.xml = withAttr(like.xml, "width", fmt.Sprint(all.usual.width))
		}
		all.put(like.part(s.At, s.At+s.Count-1))
	}
}

func (all *columns) edits() []xmltree.Edit {
	if slices.Equal(all.list, all.stored) {
		return nil
	}
	var edits []xmltree.Edit
	for list := range all.frame.All("x:cols") {
		edits = append(edits, list.Replace(""))
	}
	if len(all.list) == 0 {
		return edits
	}
	slices.SortStableFunc(all.list, func(a, b column) int { return a.first - b.first })
	var content strings.Builder
	for _, c := range all.list {
		content.WriteString(c.xml)
	}
	data := all.frame.Child("x:sheetData")
	return append(edits, data.Before(fmt.Sprintf("<%s>%s</%[1]s>", data.Qualify("cols"), content.String())))
}

// A shown is the numbers of one column that have been given one format.
type shown struct {
	col  int
	code string
}

type extremes struct{ low, high float64 }

// needWidth notes that a cell has been given a number format. A number that does
// not fit its column shows as ###.
func (w *Sheet) needWidth(ref a1.Ref, v book.Value, code string) {
	x, _ := v.Float()
	old, known := w.numbers[shown{ref.Col, code}]
	if now := (extremes{min(old.low, x), max(old.high, x)}); (!known || now != old) &&
		!slices.ContainsFunc(w.merged, func(a a1.Area) bool { return a.Contains(ref) }) {
		w.numbers[shown{ref.Col, code}] = now
	}
}

// widen makes room in the columns that are too narrow.
func (w *Sheet) widen() {
	const widestDay = 45_196.9 // a Wednesday in September
	widths, formatter := map[int]int{}, numfmt.New(w.patch.Book.Epoch)
	for s, numbers := range w.numbers {
		if numfmt.HasDay(s.code) {
			numbers = extremes{widestDay, widestDay}
		}
		for _, x := range [...]float64{numbers.low, numbers.high} {
			widths[s.col] = max(widths[s.col], utf8.RuneCountInString(formatter.Format(x, s.code))+1)
		}
	}
	for _, col := range slices.Sorted(maps.Keys(widths)) {
		if c := w.columns.find(w.columns.list, col); c.width < float64(widths[col]) {
			c = c.part(col, col)
			c.xml = withAttr(withAttr(c.xml, "width", strconv.Itoa(widths[col])), "customWidth", "1")
			w.columns.put(c)
		}
	}
}
