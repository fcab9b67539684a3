package patch

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// MaxCells bounds the cells that one change adds or gives a style.
const MaxCells = 1 << 20

// A Look is a change to a style. What is zero stays as it is.
type Look struct {
	Code   string // of a number format
	Weight Weight
	Fill   string // RRGGBB, or [NoFill]
}

// NoFill takes a fill away.
const NoFill = "none"

// Weight is that of a font.
type Weight uint8

// The weights.
const (
	Regular Weight = iota + 1
	Bold
)

func (l Look) over(under Look) Look {
	return Look{cmp.Or(l.Code, under.Code), cmp.Or(l.Weight, under.Weight), cmp.Or(l.Fill, under.Fill)}
}

// A Format is a look for an area.
type Format struct {
	a1.Area
	Look
}

// Format changes how cells look, and not what they hold. A later format goes over
// an earlier one. Call it once, and not with [Sheet.Set].
func (w *Sheet) Format(formats []Format) error {
	looks, count := map[a1.Ref]Look{}, 0
	w.rowLooks = map[int]Look{}
	for _, f := range formats {
		for _, area := range w.formatLines(f) {
			if count += area.Cells(); count > MaxCells {
				return sdk.Errorf(sdk.TooLarge, "cells: more than %d cells would be formatted", MaxCells).WithHint("format fewer at a time")
			}
			for ref := range area.All() {
				looks[ref] = f.over(looks[ref])
			}
		}
	}
	return w.write(slices.SortedFunc(maps.Keys(looks), a1.Ref.Compare), func(ref a1.Ref, row, old *xmltree.Node) string {
		xml, style := old.XML(), old.Int("s", 0)
		if old == nil {
			xml, style = "<"+w.prefix+`c r="`+ref.String()+`"/>`, w.inheritedStyle(ref.Col, styleOfRow(row))
		}
		look := looks[ref]
		code := cmp.Or(look.Code, w.patch.styles.Code(style))
		if v := w.sheet.Value(ref); v.Kind == book.Number && !numfmt.IsGeneral(code) && (look.Code != "" || look.Weight == Bold) {
			w.needWidth(ref, v, code)
		}
		return withAttr(xml, "s", strconv.Itoa(w.patch.styles.with(style, look)))
	})
}

// formatLines gives whole rows and columns the look themselves, so that it holds
// for cells to come. It returns the cells that need it one by one.
func (w *Sheet) formatLines(f Format) (cells []a1.Area) {
	wholeRows, wholeColumns := a1.Columns.Len(f.Area) == a1.MaxCol, a1.Rows.Len(f.Area) == a1.MaxRow
	if wholeColumns {
		w.columns.restyle(f.From.Col, f.To.Col, func(style int) int { return w.patch.styles.with(style, f.Look) })
	}
	if wholeRows {
		f.To.Col = w.lastColumn(f.Area)
	}
	if !wholeColumns {
		for row := f.From.Row; wholeRows && row <= f.To.Row; row++ {
			w.rowLooks[row] = f.over(w.rowLooks[row])
		}
		return []a1.Area{f.Area}
	}
	for _, row := range w.sheet.Rows {
		cells = append(cells, f.Rows(row.N, row.N))
	}
	return cells
}

// lastColumn is the last in which any row of an area stores a cell, even an empty one.
func (w *Sheet) lastColumn(a a1.Area) int {
	last := 1
	for _, row := range w.sheet.RowsIn(a) {
		for col := range cellsOf(w.storedRow(row.N)) {
			if col <= a1.MaxCol {
				last = max(last, col)
			}
		}
	}
	return last
}
