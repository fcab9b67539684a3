// Package sheet reads, writes and edits Excel workbooks.
package sheet

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/compose"
	"github.com/paddock-mcp/paddock/sdk"
)

// Format is the format of .xlsx and .xlsm files.
func Format(converted *cache.Cache) sdk.Format {
	return sdk.Format{
		Name:       "Excel",
		Extensions: []string{".xlsx", ".xlsm"},
		Read: func(ctx context.Context, c *sdk.Call, r sdk.ReadRequest) (sdk.Excerpt, error) {
			data, err := opc.ReadFile(ctx, c, r.Path)
			if err != nil {
				return sdk.Excerpt{}, err
			}
			return read(ctx, converted, data, r)
		},
		Write: func(ctx context.Context, c *sdk.Call, r sdk.WriteRequest) ([]byte, error) {
			data, remarks, err := compose.Workbook(r.Content, opc.MacroEnabled(r.Path))
			if err == nil && remarks != "" {
				err = c.Note(ctx, filepath.Base(r.Path)+": "+remarks)
			}
			return data, err
		},
		Edit: func(context.Context, *sdk.Call, sdk.EditRequest) (sdk.Edited, error) {
			return sdk.Edited{}, sdk.Errorf(sdk.Unsupported, "a workbook is not edited as text").WithHint("use edit_sheet")
		},
	}
}

func read(ctx context.Context, converted *cache.Cache, data []byte, r sdk.ReadRequest) (sdk.Excerpt, error) {
	if r.Pages != "" || r.AsImage {
		return sdk.Excerpt{}, sdk.Errorf(sdk.InvalidArgument, "pages and as_image do not apply to a workbook").
			WithHint("choose cells with sheet and range")
	}
	b, err := Open(ctx, converted, r.Path, data)
	if err != nil {
		return sdk.Excerpt{}, err
	}
	s, err := choose(b, r.Sheet, strings.TrimSpace(r.Range))
	if err != nil {
		return sdk.Excerpt{}, err
	}
	l, err := cache.Get(converted, data, fmt.Sprint(variant(r.Path), s), func() (*layout, error) { return layOut(ctx, b, s) })
	if err != nil {
		return sdk.Excerpt{}, err
	}
	return l.excerpt(b, r), nil
}

// A selection is what a read asks for.
type selection struct {
	sheet  string // all of them if empty
	area   a1.Area
	ranged bool // whether the area was given, which shows formulas too
}

func choose(b *book.Book, sheet, cells string) (selection, error) {
	s := selection{sheet: sheet, area: a1.Whole, ranged: cells != ""}
	if at := strings.LastIndexByte(cells, '!'); at >= 0 {
		s.sheet, cells = strings.ReplaceAll(strings.Trim(cells[:at], "'"), "''", "'"), cells[at+1:]
	}
	if s.ranged {
		var ok bool
		if s.area, ok = a1.ParseArea(cells); !ok {
			return s, sdk.Errorf(sdk.InvalidArgument, "range: %.40q is not like B4, A1:C9, A:C or 2:5", cells)
		}
		if first := firstSheet(b); s.sheet == "" && first != nil {
			s.sheet = first.Name
		}
	}
	if s.sheet != "" && b.Sheet(s.sheet) == nil {
		return s, noSheet(b, s.sheet)
	}
	return s, nil
}

func noSheet(b *book.Book, name string) *sdk.Error {
	var names []string
	for _, s := range b.Sheets {
		names = append(names, fmt.Sprintf("%q", s.Name))
	}
	return sdk.Errorf(sdk.NotFound, "there is no sheet %q; the workbook has %s", name, strings.Join(names, ", "))
}
