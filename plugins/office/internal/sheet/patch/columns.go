package patch

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// defaultWidth is that of a column in a sheet that names none, in digits.
const defaultWidth = 9

// needWidth notes that a cell has been given a number format. A number that does
// not fit its column shows as ###.
func (w *Sheet) needWidth(ref a1.Ref, c Cell) {
	x, ok := c.Value.Float()
	if !ok {
		x = 45_000 // A date is as wide as any other.
	}
	if !slices.ContainsFunc(w.merged, func(a a1.Area) bool { return a.Contains(ref) }) {
		w.widths[ref.Col] = max(w.widths[ref.Col], utf8.RuneCountInString(w.numbers.Format(x, c.Code))+1)
	}
}

// widen gives the edits that make room in the columns that are too narrow.
func (w *Sheet) widen() []xmltree.Edit {
	frame := w.sheet.Frame
	usual := width(frame.Child("x:sheetFormatPr").Attr("defaultColWidth"), defaultWidth)
	cols := frame.Child("x:cols")
	var list []column
	for n := range cols.Children() {
		list = append(list, column{n.Int("min", 0), n.Int("max", 0), width(n.Attr("width"), usual), n.XML()})
	}
	widened := false
	for _, col := range slices.Sorted(maps.Keys(w.widths)) {
		at := slices.IndexFunc(list, func(c column) bool { return c.first <= col && col <= c.last })
		old := column{col, col, usual, "<" + w.prefix + "col/>"}
		if at >= 0 {
			old = list[at]
		}
		if old.width >= float64(w.widths[col]) {
			continue
		}
		if at >= 0 {
			list = slices.Delete(list, at, at+1)
		}
		wide := old.part(col, col)
		wide.xml = withAttr(withAttr(wide.xml, "width", strconv.Itoa(w.widths[col])), "customWidth", "1")
		list, widened = append(list, old.part(old.first, col-1), wide, old.part(col+1, old.last)), true
	}
	if !widened {
		return nil
	}
	slices.SortStableFunc(list, func(a, b column) int { return a.first - b.first })
	var content strings.Builder
	for _, c := range list {
		if c.first <= c.last {
			content.WriteString(c.xml)
		}
	}
	xml := fmt.Sprintf("<%scols>%s</%[1]scols>", w.prefix, content.String())
	if cols == nil {
		return []xmltree.Edit{frame.Child("x:sheetData").Before(xml)}
	}
	return []xmltree.Edit{cols.Replace(xml)}
}

// A column is a col element, which describes a stretch of columns.
type column struct {
	first, last int
	width       float64
	xml         string
}

func (c column) part(first, last int) column {
	return column{first, last, c.width, withAttr(withAttr(c.xml, "max", strconv.Itoa(last)), "min", strconv.Itoa(first))}
}

func width(attribute string, otherwise float64) float64 {
	if w, err := strconv.ParseFloat(attribute, 64); err == nil {
		return w
	}
	return otherwise
}
