package sheet

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/chart"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/structure"
	"github.com/paddock-mcp/paddock/sdk"
)

type operationArgs struct {
	Op    string     `json:"op" enum:"insert_rows,delete_rows,insert_columns,delete_columns,rename_sheet,delete_sheet,add_chart" jsonschema:"Applies to sheet"`
	Range string     `json:"range,omitempty" jsonschema:"5:6 or C:D; a chart's data with headers"`
	Name  string     `json:"name,omitempty" jsonschema:"New name, or chart title"`
	Chart chart.Kind `json:"chart,omitempty" enum:"bar,line,pie,scatter" jsonschema:"Default: bar"`
}

const (
	renameSheet = "rename_sheet"
	deleteSheet = "delete_sheet"
	addChart    = "add_chart"
)

// An operation is an item of operations.
type operation struct {
	operationArgs
	number int       // from 1
	splice a1.Splice // if it inserts or deletes lines
}

// failed says which operation an error is about.
func (o operation) failed(err error) error {
	if err == nil {
		return nil
	}
	explained := *sdk.AsError(err)
	explained.Message = fmt.Sprintf("operation %d (%s): %s", o.number, o.Op, explained.Message)
	return &explained
}

// parseOperations gives those that come before the cells are set, and the charts that wait
// for the cells, which may be their data.
func parseOperations(args editArgs) (first, charts []operation, err error) {
	for i, item := range args.Operations {
		o := operation{operationArgs: item, number: i + 1}
		if err := o.parse(); err != nil {
			return nil, nil, o.failed(err)
		}
		switch {
		case o.Op == deleteSheet && (o.number < len(args.Operations) || len(args.Cells) > 0):
			return nil, nil, o.failed(sdk.Errorf(sdk.InvalidArgument, "nothing can come after it, since all of a call applies to the one sheet"))
		case o.Op == addChart:
			charts = append(charts, o)
		default:
			first, charts = append(append(first, charts...), o), nil
		}
	}
	return first, charts, nil
}

func (o *operation) parse() error {
	verb, lines, _ := strings.Cut(o.Op, "_")
	switch {
	case o.Name != "" && o.Op != renameSheet && o.Op != addChart:
		return sdk.Errorf(sdk.InvalidArgument, "it takes no name").WithHint("the argument sheet says which sheet is meant")
	case o.Range != "" && lines == "sheet":
		return sdk.Errorf(sdk.InvalidArgument, "it takes no range")
	case o.Op == renameSheet:
		return checkSheetName(o.Name)
	case o.Op == deleteSheet, o.Op == addChart:
		return nil
	}
	axis, example := a1.Rows, "5:6"
	if lines == "columns" {
		axis, example = a1.Columns, "C:D"
	}
	start, end, two := strings.Cut(strings.TrimSpace(o.Range), ":")
	if !two {
		end = start
	}
	from, okFrom := a1.ParseCorner(start)
	to, okTo := a1.ParseCorner(end)
	if !okFrom || !okTo || axis.Cross().Of(from.Ref) != 0 || axis.Cross().Of(to.Ref) != 0 {
		return sdk.Errorf(sdk.InvalidArgument, "range: %.40q is not whole %s, like %s", o.Range, lines, example)
	}
	first, last := axis.Span(from.Area().Union(to.Area()))
	if o.splice = (a1.Splice{Axis: axis, At: first, Count: last - first + 1}); verb == "delete" {
		o.splice.Count = -o.splice.Count
	}
	return nil
}

func checkSheetName(name string) error {
	if name == "" || book.SheetName(name) != name || strings.EqualFold(name, "History") {
		return sdk.Errorf(sdk.InvalidArgument, "a sheet cannot be named %.80q", name).
			WithHint(`a name has 1 to %d characters, none of \ / ? * [ ] :, no ' or space at either end, and is not History`, book.MaxSheetName)
	}
	return nil
}

// operate runs operations in order, each on the workbook that the one before it left.
func (e *edit) operate(ctx context.Context, operations []operation) error {
	for i, o := range operations {
		if err := e.settle(ctx); err != nil {
			return err
		}
		var err error
		switch {
		case o.Op == renameSheet:
			err = e.rename(o.Name)
		case o.Op == deleteSheet:
			err = e.deleteSheet()
		case !e.sheet().IsGrid():
			err = noCells(e.sheet())
		case o.Op == addChart:
			err = e.addChart(ctx, o)
		default:
			err = e.splice(ctx, o.splice, operations[i+1:])
		}
		if err != nil {
			return o.failed(err)
		}
	}
	return nil
}

// settle stores what an operation has put into tables, and goes on to the workbook that results.
func (e *edit) settle(ctx context.Context) error {
	if len(e.cells) > 0 {
		if err := e.apply(changes{e.index: e.cells}); err != nil {
			return err
		}
		for ref, c := range e.cells {
			if c.Formula != "" {
				e.effects.Doubted = append(e.effects.Doubted, e.place(ref))
			}
		}
		e.cells = map[a1.Ref]patch.Cell{}
	}
	return e.advance(ctx)
}

// take adds the effects of an operation to those of earlier ones, and moves them all to where their cells go.
func (e *edit) take(effects structure.Effects, move func(formula.Place) (formula.Place, bool)) {
	all := structure.Effects{}
	for _, at := range slices.Concat(e.effects.Doubted, effects.Doubted) {
		if moved, kept := move(at); kept {
			all.Doubted = append(all.Doubted, moved)
		}
	}
	for _, r := range slices.Concat(e.effects.Remarks, effects.Remarks) {
		kept := true
		if r.Name == "" {
			r.At, kept = move(r.At)
		}
		if kept {
			all.Remarks = append(all.Remarks, r)
		}
	}
	e.effects = all
}

func (e *edit) rename(name string) error {
	if other := e.book.Sheet(name); other != nil && other != e.sheet() {
		return sdk.Errorf(sdk.AlreadyExists, "there is a sheet %q already", other.Name)
	}
	effects, err := structure.Rename(e.patch, e.index, name)
	e.take(effects, func(at formula.Place) (formula.Place, bool) { return at, true })
	e.did("changed the name from %q", e.sheet().Name)
	e.name = name
	return err
}

func (e *edit) deleteSheet() error {
	effects, err := structure.Delete(e.patch, e.index)
	gone := e.index
	e.take(effects, func(at formula.Place) (formula.Place, bool) {
		kept := at.Sheet != gone
		if at.Sheet > gone {
			at.Sheet--
		}
		return at, kept
	})
	e.index, e.moved = noSheetLeft, nil
	return err
}
