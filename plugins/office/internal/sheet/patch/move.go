package patch

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// A Move is what happens to the cells of one sheet.
type Move struct {
	a1.Splice
	// Like is the row whose formats new rows take. New columns take those of the one before them.
	Like int
	// Formula gives the new text for the formula of a cell that stays.
	Formula func(text string, at a1.Ref) string
}

// MoveCells moves a sheet's cells and rewrites their formulas. It takes the place of [Sheet.Set].
func (p *Patch) MoveCells(sheet *book.Sheet, m Move) error {
	formulas := m.formulas(sheet)
	if len(formulas) == 0 && m.Count == 0 {
		return nil
	}
	w, err := p.Sheet(sheet)
	if err != nil {
		return err
	}
	data := w.source[sheet.DataStart:sheet.DataEnd]
	v := mover{Move: m, Scanner: xmltree.NewScanner(bytes.NewReader(data)), sheet: w, formulas: formulas}
	v.out.Grow(len(data) + len(data)/32)
	if err := v.rows(data); err != nil {
		return opc.Damaged(sheet.Part, err)
	}
	if m.Axis == a1.Columns {
		w.columns.splice(m.Splice)
		p.Edit(Frame(sheet), w.columns.edits()...)
	}
	p.setRows(sheet, v.out.String())
	return nil
}

// A newFormula replaces the text of a cell's.
type newFormula struct {
	text string
	own  bool // whether the cell leaves those that it shared a formula with
}

// formulas has those that change. Cells go on sharing one for as long as it fits them.
func (m Move) formulas(sheet *book.Sheet) map[a1.Ref]newFormula {
	changed, shared := map[a1.Ref]newFormula{}, map[*book.Formula]string{}
	for ref, c := range sheet.Cells(a1.Whole) {
		f := c.Formula
		to, kept := m.Ref(ref)
		if f == nil || !kept {
			continue
		}
		text := m.Formula(f.At(ref), ref)
		if ref == f.Origin {
			if f.Shared {
				shared[f] = text
			}
			if text != f.Text {
				changed[ref] = newFormula{text: text}
			}
			continue
		}
		if origin, kept := m.Ref(f.Origin); !kept || formula.Copy(shared[f], origin, to) != text {
			changed[ref] = newFormula{text, true}
		}
	}
	return changed
}

// A mover copies the content of sheetData tag by tag, since a tree of it could be too large.
type mover struct {
	Move
	*xmltree.Scanner
	sheet    *Sheet
	formulas map[a1.Ref]newFormula
	out      strings.Builder
	styled   int // how many cells have been added
}

func (v *mover) rows(data []byte) error {
	rows := slices.Clone(v.sheet.sheet.Rows)
	slices.SortFunc(rows, func(a, b book.Row) int { return a.Start - b.Start })
	due, end := v.Axis == a1.Rows && v.Count > 0, 0
	for len(rows) > 0 {
		if !v.next() {
			return v.Err()
		}
		if !v.Opens("row") {
			v.out.WriteString(v.Tag())
			continue
		}
		if due && rows[0].N >= v.At {
			due = false
			v.newRows()
		}
		if err := v.row(rows[0].N); err != nil {
			return err
		}
		rows, end = rows[1:], v.End()
	}
	if v.out.Write(data[end:]); due {
		v.newRows()
	}
	if v.styled > MaxCells {
		return sdk.Errorf(sdk.TooLarge, "more than %d new cells would need a format", MaxCells).WithHint("insert fewer at a time")
	}
	return nil
}

// next moves to the next tag, and copies the text before it.
func (v *mover) next() bool {
	found := v.Next()
	if found {
		v.out.WriteString(v.Text())
	}
	return found
}

// skip passes over the rest of the element that has just opened.
func (v *mover) skip(name string) error {
	for !v.Ends(name) {
		if !v.Next() {
			return v.Err()
		}
	}
	return nil
}

func (v *mover) row(n int) error {
	tag := v.Tag()
	if v.Axis == a1.Columns {
		tag = withoutAttr(tag, "spans")
	} else if to, kept := v.Line(n); !kept {
		return v.skip("row")
	} else if v.Count != 0 && n >= v.At {
		tag = withAttr(tag, "r", strconv.Itoa(to))
	}
	v.out.WriteString(tag)
	for at := (a1.Ref{Row: n}); !v.Ends("row"); {
		if !v.next() {
			return v.Err()
		}
		if !v.Opens("c") {
			v.out.WriteString(v.Tag())
		} else if err := v.cell(&at); err != nil {
			return err
		}
	}
	return nil
}

// cell copies the one that has just opened, and moves at on to it.
func (v *mover) cell(at *a1.Ref) error {
	at.Col++
	style := ""
	for name, value := v.Attr(); name != ""; name, value = v.Attr() {
		if name == "s" {
			style = ` s="` + value + `"`
		} else if ref, ok := a1.ParseRef(value); ok && name == "r" {
			at.Col = ref.Col
		}
	}
	to, kept := v.Ref(*at)
	if !kept {
		return v.skip("c")
	}
	if tag := v.Tag(); v.Count != 0 && v.Axis.Of(*at) >= v.At {
		start, end := findAttr(tag, "r")
		for _, piece := range [...]string{tag[:start], ` r="`, to.String(), `"`, tag[end:]} {
			v.out.WriteString(piece)
		}
	} else {
		v.out.WriteString(tag)
	}
	for !v.Ends("c") {
		if !v.next() {
			return v.Err()
		}
		if !v.Opens("f") {
			v.out.WriteString(v.Tag())
		} else if err := v.formula(*at); err != nil {
			return err
		}
	}
	if v.Axis == a1.Columns && v.Adjoins(at.Area()) && (style != "" || v.sheet.columns.at(at.Col).style != 0) {
		v.styled += v.Count
		for col := v.At; col < v.At+v.Count && v.styled <= MaxCells; col++ {
			v.newCell(a1.Ref{Row: at.Row, Col: col}, style)
		}
	}
	return nil
}

func (v *mover) formula(at a1.Ref) error {
	tag, end := v.Tag(), "</"+v.sheet.prefix+"f>"
	shared, ranged := false, false
	for name, value := v.Attr(); name != ""; name, value = v.Attr() {
		shared, ranged = shared || name == "t" && value == "shared", ranged || name == "ref"
		if area, ok := a1.ParseArea(value); ok && (name == "ref" || name == "r1" || name == "r2") {
			if moved, kept := v.Area(area); kept && moved != area {
				tag = withAttr(tag, name, moved.String())
			} else if !kept && name != "ref" { // A data table has lost an input cell.
				tag = withAttr(tag, "del"+name[1:], "1")
			}
		}
	}
	f, changed := v.formulas[at]
	// Excel passes over the text of a cell that does not head its group, and other programs do not.
	if f.own || changed && shared && !ranged {
		tag = withoutAttr(withoutAttr(withoutAttr(tag, "t"), "si"), "ref")
	}
	if !changed {
		v.out.WriteString(tag)
		return nil
	}
	v.out.WriteString(strings.TrimRight(tag, "/>") + ">" + book.Escape(f.text) + end)
	return v.skip("f")
}

// newRows writes empty rows with the height and the formats of another.
func (v *mover) newRows() {
	like := v.sheet.storedRow(v.Like)
	if like == nil {
		return
	}
	tag := strings.TrimRight(like.StartTag(), "/>") + ">"
	for _, name := range [...]string{"hidden", "collapsed"} {
		tag = withoutAttr(tag, name)
	}
	if width(like.Attr("ht"), 1) == 0 {
		tag = withoutAttr(withoutAttr(tag, "ht"), "customHeight")
	}
	var cols, styles []int
	for col, c := range cellsOf(like) {
		if style := c.Int("s", 0); col <= a1.MaxCol && style != v.sheet.inheritedStyle(col, styleOfRow(like)) {
			cols, styles = append(cols, col), append(styles, style)
		}
	}
	if v.styled += len(cols) * v.Count; v.styled > MaxCells {
		return
	}
	for row := v.At; row < v.At+v.Count; row++ {
		v.out.WriteString(withAttr(tag, "r", strconv.Itoa(row)))
		for i, col := range cols {
			v.newCell(a1.Ref{Row: row, Col: col}, ` s="`+strconv.Itoa(styles[i])+`"`)
		}
		v.out.WriteString(like.EndTag())
	}
}

func (v *mover) newCell(ref a1.Ref, style string) {
	v.out.WriteString("<" + v.sheet.prefix + `c r="` + ref.String() + `"` + style + "/>")
}
