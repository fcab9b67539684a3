// Package patch changes a workbook by splicing its XML, so that every byte it
// has no reason to touch stays as it was.
package patch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Cell is a cell's new content.
type Cell struct {
	// Value is the cell's value, or its formula's result.
	Value book.Value
	// Formula replaces the cell's formula. If it is empty the cell has none,
	// unless KeepFormula is set.
	Formula     string
	KeepFormula bool
	// Code is a number format for the cell, in case its own does not suit.
	Code string
}

// A sheetWriter rewrites the rows of one sheet.
type sheetWriter struct {
	sheet  *book.Sheet
	cells  map[a1.Ref]Cell
	styles *styles
	prefix string // of the sheet's elements, with its colon
	merged []a1.Area
	widths map[int]int // that the new dates need, by column
}

// SetCells changes cells of one sheet. Call it once for a sheet.
func (p *Patch) SetCells(sheet *book.Sheet, cells map[a1.Ref]Cell) error {
	source, err := p.book.Package.Read(sheet.Part)
	if err != nil {
		return err
	}
	data := sheet.Frame.Child("x:sheetData")
	w := sheetWriter{sheet: sheet, cells: cells, styles: &p.styles, prefix: data.Qualify(""), merged: sheet.Merged(), widths: map[int]int{}}
	refs := slices.SortedFunc(maps.Keys(cells), a1.Ref.Compare)
	rows, err := w.rows(source, refs)
	if err != nil {
		return opc.Damaged(sheet.Part, err)
	}
	p.edit(sheet.Part, sheet.Frame, append(w.widen(), data.Append(rows))...)

	if dimension := sheet.Frame.Child("x:dimension"); dimension != nil {
		old, ok := a1.ParseArea(dimension.Attr("ref"))
		grown := old
		for _, ref := range refs {
			grown = grown.Union(ref.Area())
		}
		if ok && grown != old {
			p.edit(sheet.Part, sheet.Frame, setAttr(dimension, "ref", grown.String()))
		}
	}
	return nil
}

// rows gives the new content of sheetData.
func (w *sheetWriter) rows(source []byte, refs []a1.Ref) (string, error) {
	var edits []xmltree.Edit
	for len(refs) > 0 {
		count := 1
		for count < len(refs) && refs[count].Row == refs[0].Row {
			count++
		}
		edit, err := w.row(source, refs[:count])
		if err != nil {
			return "", err
		}
		edits, refs = append(edits, edit), refs[count:]
	}
	slices.SortStableFunc(edits, func(a, b xmltree.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })

	var out strings.Builder
	out.Grow(w.sheet.DataEnd - w.sheet.DataStart + 64*len(w.cells))
	at := w.sheet.DataStart
	for _, e := range edits {
		out.Write(source[at:e.Start])
		out.WriteString(e.XML)
		at = e.End
	}
	out.Write(source[at:w.sheet.DataEnd])
	return out.String(), nil
}

// row is the edit that sets some cells of one row, making the row if need be.
func (w *sheetWriter) row(source []byte, refs []a1.Ref) (xmltree.Edit, error) {
	n := refs[0].Row
	edit := xmltree.Edit{Start: w.sheet.DataEnd, End: w.sheet.DataEnd}
	old := fmt.Sprintf(`<%srow r="%d"/>`, w.prefix, n)
	switch later := w.sheet.RowsIn(a1.Area{From: refs[0], To: a1.Whole.To}); {
	case len(later) > 0 && later[0].N == n:
		edit.Start, edit.End = later[0].Start, later[0].End
		old = string(source[edit.Start:edit.End])
	case len(later) > 0:
		edit.Start, edit.End = later[0].Start, later[0].Start
	}
	row, err := xmltree.Parse(old)
	if err != nil {
		return edit, err
	}

	var edits []xmltree.Edit
	col, stored := 0, len(refs)
	for c := range row.Children() {
		col++
		if ref, ok := a1.ParseRef(c.Attr("r")); ok {
			col = ref.Col
		}
		if c.Local() != "c" { // the extensions, which come last
			col = a1.MaxCol + 1
		}
		for ; len(refs) > 0 && refs[0].Col <= col; refs = refs[1:] {
			if refs[0].Col == col {
				edits = append(edits, c.Replace(w.cell(refs[0], row, c)))
				stored--
			} else {
				edits = append(edits, c.Before(w.cell(refs[0], row, nil)))
			}
		}
	}
	var added strings.Builder
	for _, ref := range refs {
		added.WriteString(w.cell(ref, row, nil))
	}
	edit.XML = xmltree.Splice(row, append(edits, row.Append(added.String()))...)
	if stored > 0 { // The row's note of which columns it uses may no longer hold.
		edit.XML = withoutAttr(edit.XML, "spans")
	}
	return edit, nil
}

// cell is the XML that takes the place of old, which is nil for a new cell.
func (w *sheetWriter) cell(ref a1.Ref, row, old *xmltree.Node) string {
	c := w.cells[ref]
	style := old.Int("s", 0)
	if old == nil {
		style = w.inheritedStyle(ref, row)
	}
	var attrs, f string
	if c.Formula != "" {
		f = fmt.Sprintf("<%sf>%s</%[1]sf>", w.prefix, book.Escape(c.Formula))
	}
	for child := range old.Children() {
		if c.KeepFormula && child.Local() == "f" {
			f = child.XML()
			if metadata := old.Int("cm", 0); metadata > 0 { // It marks a formula that spills.
				attrs = fmt.Sprintf(` cm="%d"`, metadata)
			}
		}
	}
	shown := w.styles.showing(style, c.Code)
	if shown != style && numfmt.HasDay(c.Code) {
		w.needWidth(ref, c.Code)
	}
	return cellXML(w.prefix, ref, shown, attrs, f, c.Value)
}

// inheritedStyle is the style that an empty cell shows: its row's, or its column's.
func (w *sheetWriter) inheritedStyle(ref a1.Ref, row *xmltree.Node) int {
	if row.Bool("customFormat") {
		return row.Int("s", 0)
	}
	for col := range w.sheet.Frame.Child("x:cols").Children() {
		if col.Int("min", 0) <= ref.Col && ref.Col <= col.Int("max", 0) {
			return col.Int("style", 0)
		}
	}
	return 0
}

// ValueXML is the element for a cell that holds a plain value.
func ValueXML(ref a1.Ref, style int, v book.Value) string { return cellXML("", ref, style, "", "", v) }

func cellXML(prefix string, ref a1.Ref, style int, attrs, f string, v book.Value) string {
	if style > 0 {
		attrs += ` s="` + strconv.Itoa(style) + `"`
	}
	element := func(name, attrs, content string) string {
		return "<" + prefix + name + attrs + ">" + content + "</" + prefix + name + ">"
	}
	text := book.Escape(v.Text)
	content := f + element("v", "", text)
	switch {
	case v.Kind == book.None:
		content = f
	case v.Kind == book.Bool:
		attrs += ` t="b"`
	case v.Kind == book.Error:
		attrs += ` t="e"`
	case v.Kind == book.Text && f != "":
		attrs += ` t="str"`
	case v.Kind == book.Text:
		attrs += ` t="inlineStr"`
		content = element("is", "", element("t", ` xml:space="preserve"`, text))
	}
	return element("c", ` r="`+ref.String()+`"`+attrs, content)
}
