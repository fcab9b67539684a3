// Package patch changes a workbook by splicing its XML, so that every byte it
// has no reason to touch stays as it was.
package patch

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Cell is a cell's new content.
type Cell struct {
	// Value is the cell's value, or its formula's result.
	Value book.Value
	// Formula replaces the cell's formula. If it is empty the cell has none.
	Formula string
	// KeepFormula leaves the cell's formula as it is, apart from a new text in
	// Formula or a new area in Spill. It also marks a cell that a formula spills into.
	KeepFormula bool
	// Spill, unless it is zero, makes the formula a dynamic array that fills this area.
	Spill a1.Area
	// Like, unless it is zero, is a cell whose style this one takes.
	Like a1.Ref
	// Code, unless it is empty, is a number format in place of the style's.
	Code string
}

// Sheet changes the cells of one sheet.
type Sheet struct {
	patch  *Patch
	sheet  *book.Sheet
	source []byte
	prefix string // of the sheet's elements, with its colon
	merged []a1.Area
	styles map[int]rowStyles // of the rows that were asked about

	columns  *columns
	cells    map[a1.Ref]Cell
	rowLooks map[int]Look
	numbers  map[shown]extremes
}

// Sheet opens a sheet of the workbook. Call it once for a sheet.
func (p *Patch) Sheet(sheet *book.Sheet) (*Sheet, error) {
	if calculated := func(r book.Row) bool { return r.End == 0 }; slices.ContainsFunc(sheet.Rows, calculated) { // See [book.Book.Fill].
		stored := *sheet
		stored.Rows, sheet = slices.DeleteFunc(slices.Clone(sheet.Rows), calculated), &stored
	}
	source, err := p.Book.Package.Read(sheet.Part)
	return &Sheet{
		patch: p, sheet: sheet, source: source, prefix: sheet.Frame.Child("x:sheetData").Qualify(""), merged: sheet.Merged(),
		styles: map[int]rowStyles{}, columns: columnsOf(sheet), numbers: map[shown]extremes{},
	}, err
}

// Set changes cells. Call it once.
func (w *Sheet) Set(cells map[a1.Ref]Cell) error {
	w.cells = cells
	for _, c := range cells {
		if c.Spill != (a1.Area{}) {
			if _, err := w.patch.spillMark(); err != nil {
				return err
			}
		}
	}
	return w.write(slices.SortedFunc(maps.Keys(cells), a1.Ref.Compare), w.cell)
}

// A cellWriter gives the XML that takes the place of old, which is nil for a new cell.
type cellWriter func(ref a1.Ref, row, old *xmltree.Node) string

// write replaces or adds the cells, which are in order.
func (w *Sheet) write(refs []a1.Ref, cell cellWriter) error {
	p, sheet := w.patch, w.sheet
	rows, err := w.rows(refs, cell)
	if err != nil {
		return opc.Damaged(sheet.Part, err)
	}
	w.widen()
	p.Edit(Frame(sheet), w.columns.edits()...)
	p.setRows(sheet, rows)

	if dimension := sheet.Frame.Child("x:dimension"); dimension != nil {
		old, ok := a1.ParseArea(dimension.Attr("ref"))
		grown := old
		for _, ref := range refs {
			grown = grown.Union(ref.Area())
		}
		if ok && grown != old {
			p.Edit(Frame(sheet), SetAttr(dimension, "ref", grown.String()))
		}
	}
	return nil
}

// rows gives the new content of sheetData.
func (w *Sheet) rows(refs []a1.Ref, cell cellWriter) (string, error) {
	var edits []xmltree.Edit
	size := w.sheet.DataEnd - w.sheet.DataStart
	for len(refs) > 0 {
		count := 1
		for count < len(refs) && refs[count].Row == refs[0].Row {
			count++
		}
		edit, err := w.row(refs[:count], cell)
		if err != nil {
			return "", err
		}
		edits, refs, size = append(edits, edit), refs[count:], size+len(edit.XML)-(edit.End-edit.Start)
	}
	slices.SortStableFunc(edits, func(a, b xmltree.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })

	var out strings.Builder
	out.Grow(size)
	at := w.sheet.DataStart
	for _, e := range edits {
		out.Write(w.source[at:e.Start])
		out.WriteString(e.XML)
		at = e.End
	}
	out.Write(w.source[at:w.sheet.DataEnd])
	return out.String(), nil
}

// row is the edit that sets some cells of one row, making the row if need be.
func (w *Sheet) row(refs []a1.Ref, cell cellWriter) (xmltree.Edit, error) {
	n := refs[0].Row
	edit := xmltree.Edit{Start: w.sheet.DataEnd, End: w.sheet.DataEnd}
	old := fmt.Sprintf(`<%srow r="%d"/>`, w.prefix, n)
	switch later := w.sheet.RowsIn(a1.Area{From: refs[0], To: a1.Whole.To}); {
	case len(later) > 0 && later[0].N == n:
		edit.Start, edit.End = later[0].Start, later[0].End
		old = string(w.source[edit.Start:edit.End])
	case len(later) > 0:
		edit.Start, edit.End = later[0].Start, later[0].Start
	}
	row, err := xmltree.Parse(old)
	if err != nil {
		return edit, err
	}

	var edits []xmltree.Edit
	stored := len(refs)
	for col, c := range cellsOf(row) {
		for ; len(refs) > 0 && refs[0].Col <= col; refs = refs[1:] {
			if refs[0].Col == col {
				edits = append(edits, c.Replace(cell(refs[0], row, c)))
				stored--
			} else {
				edits = append(edits, c.Before(cell(refs[0], row, nil)))
			}
		}
	}
	var added strings.Builder
	for _, ref := range refs {
		added.WriteString(cell(ref, row, nil))
	}
	edit.XML = xmltree.Splice(row, append(edits, row.Append(added.String()))...)
	if stored > 0 { // The row's note of which columns it uses may no longer hold.
		edit.XML = withoutAttr(edit.XML, "spans")
	}
	if look, ok := w.rowLooks[n]; ok {
		style := w.patch.styles.with(styleOfRow(row)[0], look)
		edit.XML = withAttr(withAttr(edit.XML, "customFormat", "1"), "s", strconv.Itoa(style))
	}
	return edit, nil
}

// cell is the [cellWriter] of [Sheet.Set].
func (w *Sheet) cell(ref a1.Ref, row, old *xmltree.Node) string {
	c := w.cells[ref]
	e := element{prefix: w.prefix, ref: ref, style: old.Int("s", 0), value: c.Value, result: c.Formula != "" || c.KeepFormula}
	if c.Like != (a1.Ref{}) {
		e.style = w.Style(c.Like)
	} else if old == nil {
		e.style = w.inheritedStyle(ref.Col, styleOfRow(row))
	}
	if c.Code != "" {
		e.style = w.patch.styles.with(e.style, Look{Code: c.Code})
		w.needWidth(ref, c.Value, c.Code)
	}
	if c.Formula != "" {
		e.formula = e.tag("f", "", book.Escape(c.Formula))
	}
	for f := range old.Children() {
		// Excel may mark the cells of an array with an empty formula, which goes with their value.
		if c.KeepFormula && f.Local() == "f" && (c.Value.Kind != book.None || w.sheet.Cell(ref).Formula != nil) {
			if e.formula, e.mark = f.XML(), old.Int("cm", 0); c.Formula != "" {
				e.formula = f.StartTag() + book.Escape(c.Formula) + f.EndTag()
			}
		}
	}
	if c.Spill != (a1.Area{}) && e.formula != "" {
		e.formula, e.mark = withAttr(withAttr(e.formula, "ref", c.Spill.String()), "t", "array"), w.patch.mark
	}
	return e.xml()
}

// cellsOf yields the elements in a row with their columns. Its extensions come behind the last.
func cellsOf(row *xmltree.Node) iter.Seq2[int, *xmltree.Node] {
	return func(yield func(int, *xmltree.Node) bool) {
		col := 0
		for c := range row.Children() {
			col++
			if ref, ok := a1.ParseRef(c.Attr("r")); ok {
				col = ref.Col
			}
			if c.Local() != "c" {
				col = a1.MaxCol + 1
			}
			if !yield(col, c) {
				return
			}
		}
	}
}
