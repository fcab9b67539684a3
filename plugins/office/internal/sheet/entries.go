package sheet

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/literal"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/notes"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/sdk"
)

// An entry is what was asked for a cell.
type entry struct {
	text      string
	isFormula bool
}

// add takes one item of cells. A later one for the same cell wins.
func (e *edit) add(args cellArgs) error {
	area, ok := a1.ParseArea(strings.TrimSpace(args.Cell))
	if !ok {
		return sdk.Errorf(sdk.InvalidArgument, "cells: %.40q is not one cell from A1 to %s, or a range", args.Cell, a1.Whole.To)
	}
	if args.Format != "" || args.Bold != nil || args.Fill != "" {
		if err := e.addFormat(area, args); err != nil || args.Formula == "" && args.Value == nil {
			return err
		}
	}
	switch ref := area.From; {
	case args.Formula == "" && args.Value == nil, args.Formula != "" && args.Value != nil && *args.Value != "":
		return sdk.Errorf(sdk.InvalidArgument, "cells: %s needs either a value or a formula, or a format", spell(area))
	case ref != area.To:
		return sdk.Errorf(sdk.InvalidArgument, "cells: a value or a formula goes in one cell, and %s is a range", spell(area))
	case args.Formula != "":
		e.entries[ref] = entry{args.Formula, true}
	case book.Length(*args.Value) > literal.MaxLength:
		return sdk.Errorf(sdk.TooLarge, "cells: the value for %s is longer than the %d characters that a cell holds", ref, literal.MaxLength)
	default:
		e.entries[ref] = entry{text: *args.Value}
	}
	return nil
}

// entered yields the formulas or the values among the entries, row after row.
func (e *edit) entered(formulas bool) iter.Seq2[a1.Ref, string] {
	return func(yield func(a1.Ref, string) bool) {
		for _, ref := range slices.SortedFunc(maps.Keys(e.entries), a1.Ref.Compare) {
			if n := e.entries[ref]; n.isFormula == formulas && !yield(ref, n.text) {
				return
			}
		}
	}
}

// ownCode is the number format of a cell of the sheet, unless its new content brings another.
func (e *edit) ownCode(ref a1.Ref) string {
	return cmp.Or(e.givenCode(ref), e.book.Styles.Code(e.grid.Style(cmp.Or(e.cells[ref].Like, ref))))
}

// typingCode is the format that a cell's text is typed into. A percentage that comes
// in the same call only says how the number shows, so 1.5 is 150%.
func (e *edit) typingCode(ref a1.Ref) string {
	if given := e.givenCode(ref); given != "" && numfmt.IsPercent(given) {
		return numfmt.General
	}
	return e.ownCode(ref)
}

// storeValues types each value by its cell's format and by the values that come with it.
func (e *edit) storeValues() error {
	var evidence literal.Evidence
	for ref, text := range e.entered(false) {
		if literal.ParseInto(e.typingCode(ref), text, literal.Point, e.book.Epoch).Kind == book.Number {
			evidence.Add(text)
		}
	}
	for ref, text := range e.entered(false) {
		own := e.typingCode(ref)
		l := literal.ParseInto(own, text, evidence.Notation(literal.Point), e.book.Epoch)
		if text != "" && e.isHeader(ref) {
			l = literal.Literal{Value: book.Value{Kind: book.Text, Text: text}}
		}
		c := patch.Cell{Value: l.Value, Like: e.cells[ref].Like}
		if !numfmt.Suits(own, l.Code) && e.givenCode(ref) == "" {
			c.Code = l.Code
		}
		if e.cells[ref] = c; l.Remark != "" {
			e.notes.Add(string(l.Remark), notes.Quote(ref.String(), text))
		}
	}
	return nil
}

func (e *edit) storeFormulas() error {
	for ref, text := range e.entered(true) {
		stored, err := e.scope.Store(text, e.place(ref))
		if err != nil {
			return sdk.Errorf(sdk.InvalidArgument, "cells: the formula for %s is not valid: %v", ref, err)
		}
		e.cells[ref] = patch.Cell{Formula: stored, Like: e.cells[ref].Like}
	}
	return nil
}

// checkBlocks refuses, as Excel does, to change only part of an array formula.
// One that spills goes with its first cell, and gives way to any other.
func (e *edit) checkBlocks() error {
	for _, cell := range e.sheet().Cells(a1.Whole) {
		f := cell.Formula
		if f == nil || f.Block.From == f.Block.To || f.Spills {
			continue
		}
		inside := 0
		for ref := range e.cells {
			if f.Block.Contains(ref) {
				inside++
			}
		}
		if inside > 0 && inside < f.Block.Cells() {
			return sdk.Errorf(sdk.InvalidArgument, "cells: %s is filled by one array formula, so a part of it cannot be changed", f.Block).
				WithHint("set all of its cells in one call; an empty value clears a cell")
		}
	}
	return nil
}
