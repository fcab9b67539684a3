package sheet

import (
	"context"
	"fmt"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/calc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/literal"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/structure"
	"github.com/paddock-mcp/paddock/sdk"
)

// splice inserts or deletes lines. The later operations tell where the cells will find them.
func (e *edit) splice(ctx context.Context, s a1.Splice, later []operation) error {
	lines := s.Lines()
	for _, o := range later {
		lines, _ = o.splice.Area(lines)
	}
	total := s.Count > 0 && e.writesTotal(s.Axis, lines)
	if total {
		e.notes.Add("not taken in by other totals or charts, since it holds a total itself", spell(lines))
	}
	effects, err := structure.Splice(e.patch, e.index, s, !total)
	if err != nil {
		return err
	}
	e.take(effects, func(at formula.Place) (_ formula.Place, kept bool) {
		if kept = true; at.Sheet == e.index {
			at.Ref, kept = s.Ref(at.Ref)
		}
		return at, kept
	})
	e.moved = append(e.moved, s.Axis.WithSpan(a1.Whole, max(s.At-1, 1), s.Axis.Max()))
	if s.Count < 0 {
		e.did("deleted %s", spellLines(s))
		return nil
	}
	e.did("inserted %s", spellLines(s))
	if err := e.advance(ctx); err != nil {
		return err
	}
	if err := e.fillTables(s); err != nil {
		return err
	}
	e.noteUnfilled(s)
	return nil
}

func spellLines(s a1.Splice) string {
	if first, last, _ := strings.Cut(spell(s.Lines()), ":"); first == last {
		return fmt.Sprint(s.Axis, " ", first)
	}
	return fmt.Sprint(s.Axis, "s ", spell(s.Lines()))
}

// writesTotal reports whether the call gives one of some new lines no number, but
// a formula that adds up the lines before them.
func (e *edit) writesTotal(x a1.Axis, lines a1.Area) bool {
	totals, before := map[int]bool{}, x.Of(lines.From)-1
	for ref, text := range e.entered(true) {
		if !lines.Contains(ref) {
			continue
		}
		stored, _ := e.scope.Store(text, e.place(ref)) // A bad one is refused later.
		calc.Reads(e.scope.Parse(stored, e.place(ref)), e.place(ref), func(r formula.Range) {
			if r.Sheet == e.index && r.Contains(x.With(ref, before)) && x.Len(r.Area) > 1 && !r.Contains(ref) {
				totals[x.Of(ref)] = true
			}
		})
	}
	for ref, text := range e.entered(false) {
		if totals[x.Of(ref)] && literal.ParseInto("", text, literal.Point, e.book.Epoch).Kind == book.Number {
			delete(totals, x.Of(ref))
		}
	}
	return len(totals) > 0
}

// fillTables gives the new columns of a table their headers, and its new rows the formulas of its calculated columns.
func (e *edit) fillTables(s a1.Splice) error {
	first, last := s.Axis.Span(s.Lines())
	for _, t := range e.tables {
		if t.Sheet != e.index || !t.Area.Overlaps(s.Lines()) {
			continue
		}
		added := s.Axis.WithSpan(t.Area, first, last)
		if added.Cells() > patch.MaxCells {
			return sdk.Errorf(sdk.TooLarge, "table %s would gain more than %d cells", t.Name, patch.MaxCells).WithHint("insert fewer at a time")
		}
		for ref := range added.All() {
			index := ref.Col - t.Area.From.Col
			if s.Axis == a1.Rows {
				if text := e.columnFormula(t, ref, first-1); text != "" {
					e.cells[ref] = patch.Cell{Formula: text}
				}
			} else if ref.Row < t.Data().From.Row && index < len(t.Columns) {
				e.cells[ref] = patch.Cell{Value: book.Value{Kind: book.Text, Text: t.Columns[index]}}
			}
		}
	}
	return nil
}

// noteUnfilled tells of the columns whose formula is filled down to new rows, which do not get it.
func (e *edit) noteUnfilled(s a1.Splice) {
	if s.Axis != a1.Rows {
		return
	}
	for above, c := range e.sheet().Cells(a1.Whole.Rows(s.At-1, s.At-1)) {
		ref, before := s.Axis.With(above, s.At), s.Axis.With(above, s.At-2)
		f := e.sheet().Cell(before).Formula
		if _, filled := e.cells[ref]; !filled && f != nil && c.Formula != nil && formula.Copy(f.At(before), before, above) == c.Formula.At(above) {
			e.effects.Remarks = append(e.effects.Remarks, structure.Remark{Label: "empty, though the cells above have a formula", At: e.place(ref)})
		}
	}
}
