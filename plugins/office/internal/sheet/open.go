package sheet

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/odf"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/posing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/recalc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xls"
)

// openers holds the reader of each kind of workbook, by its extension.
var openers = map[string]func(context.Context, []byte) (*book.Book, error){
	".xlsx": book.Open, ".xlsm": book.Open, ".xltx": book.Open, ".ods": odf.Spreadsheet, ".xls": openXLS,
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// IsWorkbook reports whether [Open] reads files with the path's extension.
func IsWorkbook(path string) bool { return openers[extension(path)] != nil }

// Open gives the workbook in data for reading, with the results of its formulas.
// The path's extension tells its format, which is Excel's own if nothing else.
func Open(ctx context.Context, converted *cache.Cache, path string, data []byte) (*book.Book, error) {
	return cache.Get(converted, data, variant(path), func() (*book.Book, error) {
		open := book.Open
		if IsWorkbook(path) {
			open = openers[extension(path)]
		}
		b, err := open(ctx, data)
		if err != nil {
			return nil, err
		}
		return b, recalc.Complete(ctx, b)
	})
}

// variant is part of a cache key. A result that the file lacks may depend on the day.
func variant(path string) string { return extension(path) + time.Now().Format(time.DateOnly) }

// openXLS also reads what programs save under that extension in other formats.
func openXLS(ctx context.Context, data []byte) (*book.Book, error) {
	b, err := xls.Open(ctx, data)
	switch {
	case !errors.Is(err, xls.ErrOther):
		return b, err
	case posing.Is(data):
		return posing.Open(ctx, data)
	}
	return book.Open(ctx, data) // which says what else it is
}
