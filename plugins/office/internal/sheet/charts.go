package sheet

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/chart"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/recalc"
	"github.com/paddock-mcp/paddock/sdk"
)

const maxTitle = 255

func (e *edit) addChart(ctx context.Context, o operation) error {
	if book.Length(o.Name) > maxTitle {
		return sdk.Errorf(sdk.InvalidArgument, "name: a title has at most %d characters", maxTitle)
	}
	if err := e.complete(ctx); err != nil {
		return err
	}
	spec := chart.Spec{Kind: cmp.Or(o.Chart, chart.Bar), Title: o.Name, Sheet: e.index}
	ranges := chart.Ranges(e.scope, o.Range, e.index)
	if ranges == nil || slices.ContainsFunc(ranges, func(r formula.Range) bool { return r.Sheet != ranges[0].Sheet }) {
		return sdk.Errorf(sdk.InvalidArgument, "range: %.80q is not cells of one sheet, like A1:C9, Data!A1:C9 or A1:A9,C1:C9", o.Range)
	}
	for _, r := range ranges {
		spec.Sheet, spec.Areas = r.Sheet, append(spec.Areas, r.Area)
	}
	added, err := chart.Add(e.patch, e.sheet(), spec)
	if err != nil {
		return err
	}
	e.did("added a %s chart of %s at %s", spec.Kind, drawing.Clip(strings.Join(added.Series, ", "), 200), added.At)
	for _, name := range added.LeftOut {
		e.notes.Add("not in the chart, which takes only numbers, and a pie only one series", drawing.Clip(name, 60))
	}
	return nil
}

// refreshCharts gives the charts the data that the edit has changed.
func (e *edit) refreshCharts(ctx context.Context, all changes) error {
	if len(all) == 0 && len(e.moved) == 0 {
		return nil
	}
	caches, err := chart.Outdated(e.patch, e.scope, func(r formula.Range) bool {
		for ref := range all[r.Sheet] {
			if r.Contains(ref) {
				return true
			}
		}
		return r.Sheet == e.index && slices.ContainsFunc(e.moved, r.Overlaps)
	})
	if err != nil || len(caches) == 0 {
		return err
	}
	if err := e.complete(ctx); err != nil {
		return err
	}
	evaluator := sync.OnceValue(func() func(string, formula.Place) []book.Value {
		return recalc.After(ctx, e.book, e.scope, nil).Evaluator(ctx)
	})
	chart.Refresh(e.patch, e.scope, caches, func(text string, at formula.Place) []book.Value { return evaluator()(text, at) })
	return nil
}
