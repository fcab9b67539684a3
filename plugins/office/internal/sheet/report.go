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
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/validation"
)

// report tells a model what the edit did, and what it may not have meant.
func (e *edit) report(path string) string {
	verb := "sheet"
	if e.added {
		verb = "new sheet"
	}
	return strings.TrimSpace(fmt.Sprintf("%s: set %s on %s %q\n%s", path, counted(len(e.entries), "cell"), verb, e.sheet().Name, &e.notes))
}

// review notes the results of formulas, and the entries that may not do what was meant.
func (e *edit) review(ctx context.Context, all changes) {
	e.noteResults(all)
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
		name, old := at.String(), sheet.Cell(at.Ref)
		if at.Sheet != e.index {
			name = sheet.Name + "!" + name
		}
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
