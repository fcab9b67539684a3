package sheet

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/structure"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/validation"
)

// did notes a step for the report.
func (e *edit) did(format string, args ...any) { e.done = append(e.done, fmt.Sprintf(format, args...)) }

// report tells a model what the edit did, and what it may not have meant.
func (e *edit) report(path string) string {
	done, where := strings.Join(e.done, ", "), "on sheet"
	switch {
	case e.index == noSheetLeft:
		done, where = "deleted", "sheet"
	case e.added && done == "":
		done, where = "added", "sheet"
	case e.added:
		where = "on new sheet"
	case done == "":
		done = "nothing to do"
	}
	return strings.TrimSpace(fmt.Sprintf("%s: %s %s %q\n%s", path, done, where, e.name, &e.notes))
}

// cellName leaves out the sheet that is edited.
func (e *edit) cellName(at formula.Place) string {
	if at.Sheet == e.index {
		return at.String()
	}
	return e.book.Sheets[at.Sheet].Name + "!" + at.String()
}

// noteEffects notes what the operations did besides, except to the cells that are set anew.
func (e *edit) noteEffects() {
	seen := map[structure.Remark]bool{}
	for _, r := range e.effects.Remarks {
		if _, replaced := e.entries[r.At.Ref]; !seen[r] && (!replaced || r.At.Sheet != e.index) {
			e.notes.Add(r.Label, cmp.Or(r.Name, e.cellName(r.At)))
		}
		seen[r] = true
	}
}

// review notes the results of formulas, and the entries that may not do what was meant.
func (e *edit) review(ctx context.Context, all changes) {
	if e.noteResults(all); len(e.entries) == 0 {
		return
	}
	e.did("set %s", counted(len(e.entries), "cell"))
	merged, evaluate := e.sheet().Merged(), e.outcome.Evaluator(ctx)
	rules := validation.Of(e.sheet(), e.book.Epoch, func(text string, ref a1.Ref) []book.Value { return evaluate(text, e.place(ref)) })
	for _, ref := range slices.SortedFunc(maps.Keys(e.entries), a1.Ref.Compare) {
		if at := slices.IndexFunc(merged, func(a a1.Area) bool { return a.Contains(ref) && a.From != ref }); at >= 0 {
			e.notes.Add("out of sight, since merged cells show only their first", fmt.Sprintf("%s (in %s)", ref, merged[at]))
		}
		if rule := rules.Broken(ref, all[e.index][ref].Value); rule != "" {
			e.notes.Add("stored, though the sheet's validation asks for another value", fmt.Sprintf("%s (%s)", ref, drawing.Clip(rule, 200)))
		}
	}
}

func (e *edit) noteResults(all changes) {
	numbers := numfmt.New(e.book.Epoch)
	var stale []string
	for _, at := range slices.SortedFunc(maps.Keys(e.outcome.Results), formula.Place.Compare) {
		sheet, v, c := e.book.Sheets[at.Sheet], e.outcome.Results[at], all[at.Sheet][at.Ref]
		name, old := e.cellName(at), sheet.Cell(at.Ref)
		switch spill := e.outcome.Spills[at]; {
		case spill.Blocked != a1.Area{}:
			e.notes.Add("#SPILL!, since the cells that it needs are not free", fmt.Sprintf("%s (needs %s)", name, spill.Blocked))
			continue
		case spill.From != spill.To:
			e.notes.Add("spills", fmt.Sprintf("%s into %s", name, spill.Area))
		}
		switch {
		case v.Kind != book.None:
			code := e.book.Styles.Code(old.Style())
			if at.Sheet == e.index {
				code = cmp.Or(c.Code, e.ownCode(at.Ref))
			}
			e.notes.Add("recalculated", name+" = "+drawing.Clip(shown(v, code, numbers), 60))
		case c.Formula != "" || old.Formula != nil:
			stale = append(stale, name)
		}
	}
	for _, name := range stale {
		e.notes.Add("stale until a spreadsheet program opens the file", name)
	}
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
