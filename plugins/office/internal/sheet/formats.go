package sheet

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/sdk"
)

var colour = regexp.MustCompile(`^#?([0-9A-Fa-f]{6})$`)

// addFormat takes the look that an item of cells asks for.
func (e *edit) addFormat(area a1.Area, args cellArgs) error {
	look := patch.Look{Code: args.Format}
	if err := numfmt.Check(look.Code); err != nil {
		return sdk.Errorf(sdk.InvalidArgument, "cells: the format for %s is not a number format: %v", area, err).
			WithHint(`give a code such as #,##0.00, 0%%, yyyy-mm-dd or 0.0 "kg", with words in quotes`)
	}
	if look.Code != "" && numfmt.IsGeneral(look.Code) {
		look.Code = numfmt.General
	}
	if args.Bold != nil {
		if look.Weight = patch.Regular; *args.Bold {
			look.Weight = patch.Bold
		}
	}
	if match := colour.FindStringSubmatch(args.Fill); match != nil {
		look.Fill = strings.ToUpper(match[1])
	} else if look.Fill = args.Fill; args.Fill != "" && args.Fill != patch.NoFill {
		return sdk.Errorf(sdk.InvalidArgument, "cells: the fill for %s is %.40q, and not like #FFFF00 or none", area, args.Fill)
	}
	e.formats = append(e.formats, patch.Format{Area: area, Look: look})
	return nil
}

// givenCode is the number format that the call asks for a cell, or "".
func (e *edit) givenCode(ref a1.Ref) string {
	for _, f := range slices.Backward(e.formats) {
		if f.Code != "" && f.Contains(ref) {
			return f.Code
		}
	}
	return ""
}

// format comes after the cells have their values, which a column has to be wide enough for.
func (e *edit) format(ctx context.Context) error {
	if len(e.formats) == 0 {
		return nil
	}
	if err := e.complete(ctx); err != nil {
		return err
	}
	grid, err := e.patch.Sheet(e.sheet())
	if err != nil {
		return err
	}
	if len(e.formats) == 1 {
		e.did("formatted %s", spell(e.formats[0].Area))
	} else {
		e.did("formatted %s", counted(len(e.formats), "range"))
	}
	return grid.Format(e.formats)
}

// spell names an area, and whole rows and columns as 2:5 and A:C.
func spell(a a1.Area) string {
	from, to := a1.Corner{Ref: a.From}, a1.Corner{Ref: a.To}
	switch {
	case a1.Columns.Len(a) == a1.MaxCol:
		from.Col, to.Col = 0, 0
	case a1.Rows.Len(a) == a1.MaxRow:
		from.Row, to.Row = 0, 0
	default:
		return a.String()
	}
	return from.String() + ":" + to.String()
}
