package sheet

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/calc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
)

// A growth is rows that join a table.
type growth struct {
	book.Table     // as it was
	rows       int // how many
	// lift is how far above the place where they were written they go. It is not 0
	// for rows that were written below a totals row, which has to stay the last.
	lift int
}

// join makes the rows that are written right below a table a part of it. The
// table and all that refers to it grow first, in a patch of their own, so that
// the rest of the edit finds the rows inside.
func (e *edit) join(ctx context.Context, index int) error {
	t := e.tables[index]
	if t.Sheet != e.index || t.Data().To.Row < t.Data().From.Row {
		return nil
	}
	g := growth{Table: t}
	if g.rows = e.countRecords(g); g.rows == 0 && t.TotalRows > 0 {
		g.lift = t.TotalRows
		g.rows = e.countRecords(g)
	}
	if g.rows == 0 {
		if e.written(t, t.Area.To.Row+1) != nil {
			e.notes.Add("not taken into the table above", fmt.Sprintf("row %d (table %s is %s)", t.Area.To.Row+1, t.Name, t.Area))
		}
		return nil
	}

	e.patch.GrowTable(t, g.rows)
	if err := e.follow(g); err != nil {
		return err
	}
	if err := e.advance(ctx); err != nil {
		return err
	}
	e.liftEntries(g)
	e.fill(g, e.tables[index])

	text := fmt.Sprintf("%s is now %s", t.Name, e.tables[index].Area)
	if last := t.Data().To.Row + g.rows; t.TotalRows > 0 {
		text += fmt.Sprintf(" (what was written ends in row %d, and the totals have moved to row %d)", last, last+1)
	}
	e.notes.Add("table grown", text)
	return nil
}

// written lists the cells below a table's columns that the edit fills in a row.
func (e *edit) written(t book.Table, row int) (refs []a1.Ref) {
	for ref := range t.Area.Rows(row, row).All() {
		if e.entries[ref].text != "" {
			refs = append(refs, ref)
		}
	}
	return refs
}

// countRecords counts the rows of data that were written below the table's own, as far as there is room.
func (e *edit) countRecords(g growth) (count int) {
	merged := e.sheet().Merged()
	for ; g.Area.To.Row+count < a1.MaxRow; count++ {
		taken := g.Area.Rows(g.Area.To.Row+count+1, g.Area.To.Row+count+1)
		free := !slices.ContainsFunc(merged, taken.Overlaps) &&
			!slices.ContainsFunc(e.tables, func(t book.Table) bool { return t.Sheet == e.index && t.Area.Overlaps(taken) })
		// What the row held must all give way, and to more than a corrected footnote.
		for ref := range e.sheet().Cells(taken) {
			_, replaced := e.entries[ref]
			free = free && replaced && g.TotalRows == 0 && len(e.written(g.Table, ref.Row)) > 1
		}
		if !free || !e.isRecord(g, g.Data().To.Row+g.lift+count+1) {
			break
		}
	}
	return count
}

// isRecord tells a row of data from a total under the table. At a totals row it
// takes more than one cell, which is rather a label or a footnote.
func (e *edit) isRecord(g growth, row int) bool {
	refs := e.written(g.Table, row)
	if len(refs) == 0 || g.TotalRows > 0 && len(refs) < min(2, len(g.Columns)) {
		return false
	}
	label := a1.Ref{Row: row, Col: g.Area.From.Col}
	if row == g.Area.To.Row && (refs[0] != label || e.entries[label].text == e.sheet().Cell(label).Value().Text) {
		return false // The totals keep their label, so they are only corrected.
	}
	return !slices.ContainsFunc(refs, func(ref a1.Ref) bool { return e.entries[ref].isFormula && e.isTotal(g, e.entries[ref].text, ref) })
}

// isTotal reports whether a formula reads all the data above its cell, or the table's totals.
func (e *edit) isTotal(g growth, typed string, ref a1.Ref) bool {
	grown := g.Table.Table
	grown.Area.To.Row, grown.TotalRows = ref.Row, 0
	scope := *e.scope
	scope.Tables = append([]formula.Table{grown}, scope.Tables...)
	stored, _ := scope.Store(typed, e.place(ref)) // A bad one is refused later.
	found := strings.Contains(strings.ToLower(stored), "[#totals]")
	calc.Reads(scope.Parse(stored, e.place(ref)), e.place(ref), func(r formula.Range) {
		sums := r.From.Row <= g.Data().From.Row && r.To.Row > r.From.Row && r.Contains(a1.Ref{Row: g.Data().To.Row, Col: ref.Col})
		found = found || r.Sheet == e.index && (sums || g.lift > 0 && r.From.Row == g.Area.To.Row && g.Area.Contains(r.From))
	})
	return found
}

// follow rewrites the workbook's formulas as Excel does: a range that holds all
// the data of some columns takes in the new rows, and one in the totals row goes with it.
func (e *edit) follow(g growth) error {
	first, last := g.Data().From.Row, g.Data().To.Row
	// A formula that was filled down a column means its own rows, unless it has fixed them.
	rewrite := func(text string, sheet int, filled func() bool) string {
		if !strings.Contains(text, strconv.Itoa(last)) && !strings.Contains(text, strconv.Itoa(g.Area.To.Row)) {
			return text
		}
		return e.scope.MoveRows(text, sheet, func(r formula.Range, fixed bool) (top, bottom int) {
			switch top, bottom = r.From.Row, r.To.Row; {
			case r.Sheet != g.Sheet || r.From.Col < g.Area.From.Col || !g.Area.Contains(r.To):
			case top > last:
				return top + g.rows, bottom + g.rows
			case bottom > last, bottom == last && top <= first && top < bottom && (fixed || !filled()):
				return top, bottom + g.rows
			}
			return top, bottom
		})
	}
	for index, sheet := range e.book.Sheets {
		if err := e.patch.MoveCells(sheet, patch.Move{Formula: func(text string, ref a1.Ref) string {
			return rewrite(text, index, func() bool {
				above := a1.Ref{Row: ref.Row - 1, Col: ref.Col}
				f := sheet.Cell(above).Formula
				return index == g.Sheet && g.Data().Contains(ref) || f != nil && formula.Shift(f.At(above), 1, 0) == text
			})
		}}); err != nil {
			return err
		}
	}
	return e.patch.RewriteFormulas(func(text string, at patch.Site) string {
		return rewrite(text, at.Sheet, func() bool { return true })
	})
}

// liftEntries moves the new rows above the totals, with the references to them.
func (e *edit) liftEntries(g growth) {
	if g.lift == 0 {
		return
	}
	written := g.Area.Rows(g.Area.To.Row+1, g.Area.To.Row+g.rows)
	move := func(ref a1.Ref) a1.Ref {
		if written.Contains(ref) {
			ref.Row -= g.lift
		} else if g.Area.Contains(ref) && !g.Data().Contains(ref) && ref.Row > g.Area.From.Row {
			ref.Row += g.rows
		}
		return ref
	}
	entries := map[a1.Ref]entry{}
	for ref, n := range e.entries {
		if n.isFormula {
			n.text = e.scope.MoveRows(n.text, e.index, func(r formula.Range, _ bool) (top, bottom int) {
				if from, to := move(r.From), move(r.To); r.Sheet == e.index && from.Row <= to.Row {
					return from.Row, to.Row
				}
				return r.From.Row, r.To.Row
			})
		}
		entries[move(ref)] = n
	}
	e.entries = entries
	for i, f := range e.formats {
		if written.Contains(f.From) && written.Contains(f.To) {
			e.formats[i].Area = a1.Area{From: move(f.From), To: move(f.To)}
		}
	}
}

// fill gives the new rows the formats of the row above and the formulas of
// calculated columns, and moves the totals below them. Entries go over that.
func (e *edit) fill(g growth, grown book.Table) {
	last := g.Data().To.Row
	for ref := range g.Area.Rows(last+1, last+g.rows).All() {
		e.cells[ref] = patch.Cell{Like: a1.Ref{Row: last, Col: ref.Col}, Formula: e.columnFormula(grown, ref, last)}
	}
	for ref := range g.Area.Rows(last+1, g.Area.To.Row).All() {
		old := e.sheet().Cell(ref)
		c := patch.Cell{Like: ref, Value: old.Value()}
		if old.Formula != nil {
			c = patch.Cell{Like: ref, Formula: old.Formula.At(ref)}
		}
		e.cells[a1.Ref{Row: ref.Row + g.rows, Col: ref.Col}] = c
	}
}

// columnFormula is the formula that a table gives a new cell: the one that it declares
// for the column, or else the one that the two rows up to last have in common.
func (e *edit) columnFormula(t book.Table, ref a1.Ref, last int) string {
	first := t.Data().From.Row
	if declared := t.Column(ref.Col - t.Area.From.Col).Child("x:calculatedColumnFormula").Text(); declared != "" {
		return formula.Shift(declared, ref.Row-first, 0)
	}
	from := func(row int) string {
		if f := e.sheet().Cell(a1.Ref{Row: row, Col: ref.Col}).Formula; f != nil {
			return formula.Shift(f.At(a1.Ref{Row: row, Col: ref.Col}), ref.Row-row, 0)
		}
		return ""
	}
	if text := from(last); text == from(max(last-1, first)) {
		return text
	}
	return ""
}
