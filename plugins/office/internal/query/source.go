package query

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/query/table"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/delimited"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/literal"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/charset"
)

// english is the notation of numbers that nothing else settles.
var english = literal.Notation{Decimal: '.', Grouping: literal.Assumed}

// readTables gives the tables of a file, of which there is at least one.
func readTables(ctx context.Context, c *sdk.Call, converted *cache.Cache, path string) ([]*table.Table, error) {
	var read func(ctx context.Context, converted *cache.Cache, path string, data []byte) ([]*table.Table, error)
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case slices.Contains([]string{".csv", ".tsv", ".tab", ".txt"}, extension):
		read = delimitedTables
	case sheet.IsWorkbook(path):
		read = workbookTables
	}
	data, err := opc.ReadFile(ctx, c, path)
	if err != nil {
		return nil, err
	} else if read == nil {
		return nil, sdk.Errorf(sdk.Unsupported, "%s is not a workbook, nor a CSV or TSV file", path).WithHint("read_file shows the tables in a document")
	}
	tables, err := read(ctx, converted, path, data)
	if tables = slices.DeleteFunc(tables, func(t *table.Table) bool { return t == nil }); err == nil && len(tables) == 0 {
		err = sdk.Errorf(sdk.InvalidArgument, "%s is empty, so it has no table", path)
	}
	return tables, err
}

func delimitedTables(_ context.Context, converted *cache.Cache, _ string, data []byte) ([]*table.Table, error) {
	r, err := cache.Get(converted, data, "", func() (*records, error) { return parseRecords(data) })
	if err != nil {
		return nil, err
	}
	t := table.Find("data", r, r.usual)
	if t != nil && r.remark != "" {
		t.Notes = append(t.Notes, r.remark)
	}
	return []*table.Table{t}, nil
}

// records are those of a CSV or TSV file. They are a [table.Grid].
type records struct {
	rows   [][]string
	usual  literal.Notation
	remark string
	size   int
}

func parseRecords(data []byte) (*records, error) {
	r := &records{usual: english}
	encoding, bom := charset.FromBOM(data)
	if head := data[:min(len(data), 1024)]; bom == 0 {
		if bytes.Count(head, []byte{0}) > len(head)/8 || bytes.HasPrefix(head, []byte("PK\x03\x04")) {
			return nil, sdk.Errorf(sdk.Unsupported, "the file is binary, and not the text that its name says").
				WithHint("a workbook needs its own extension, and UTF-16 a byte order mark")
		}
		var certainty charset.Certainty
		if encoding, certainty, _ = charset.Detect(bytes.NewReader(data)); certainty != charset.Known { // Bytes never fail to be read.
			r.remark = fmt.Sprint("the encoding was guessed: ", encoding)
		}
	}
	text := string(encoding.Decode(data[bom:]))
	rows, separator, err := delimited.Parse(delimited.Unfenced(text))
	if err != nil {
		return nil, sdk.Errorf(sdk.Unsupported, "the file is damaged: %v", err)
	}
	if separator == ';' {
		r.usual = literal.Notation{Decimal: ','}
	}
	r.rows, r.size = rows, len(text)
	for _, row := range rows {
		r.size += 24 + 16*cap(row)
	}
	return r, nil
}

// Size implements cache.Value.
func (r *records) Size() int { return r.size }

func (r *records) Len() int { return len(r.rows) }

func (r *records) Row(i int, buf []table.Cell) (int, []table.Cell) {
	for col, field := range r.rows[i] {
		buf = append(buf, table.Cell{Col: col, Value: table.Value{Kind: table.Text, Text: field}})
	}
	return i + 1, buf
}
