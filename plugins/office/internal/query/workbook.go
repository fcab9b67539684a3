package query

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/query/table"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

func workbookTables(ctx context.Context, converted *cache.Cache, path string, data []byte) ([]*table.Table, error) {
	b, err := sheet.Open(ctx, converted, path, data)
	if err != nil {
		return nil, err
	}
	var tables []*table.Table
	for _, s := range b.Sheets {
		tables = append(tables, table.Find(s.Name, newSheetGrid(b, s), english))
	}
	return tables, nil
}

// A sheetGrid is a sheet as a [table.Grid].
type sheetGrid struct {
	book    *book.Book
	sheet   *book.Sheet
	numbers *numfmt.Formatter
	readers map[int]func(float64) table.Value // of the numbers in each style
	// labels are the cells that are merged with those below them and hold no amount,
	// by the rows that they reach down into. Each stands for all of its rows.
	labels map[int][]table.Cell
}

func newSheetGrid(b *book.Book, s *book.Sheet) *sheetGrid {
	g := &sheetGrid{b, s, numfmt.New(b.Epoch), map[int]func(float64) table.Value{}, map[int][]table.Cell{}}
	for _, area := range s.Merged() {
		if v := g.value(s.Cell(area.From)); v.Kind == table.Text || v.Kind == table.Moment {
			for _, row := range s.RowsIn(area) {
				if len(row.Cells) > 0 && len(row.CellsIn(a1.Ref{Row: row.N, Col: area.From.Col}.Area())) == 0 {
					g.labels[row.N] = append(g.labels[row.N], table.Cell{Col: area.From.Col - 1, Value: v})
				}
			}
		}
	}
	return g
}

func (g *sheetGrid) Len() int { return len(g.sheet.Rows) }

func (g *sheetGrid) Row(i int, buf []table.Cell) (int, []table.Cell) {
	row := g.sheet.Rows[i]
	for _, c := range row.Cells {
		buf = append(buf, table.Cell{Col: c.Col() - 1, Value: g.value(c)})
	}
	if labels := g.labels[row.N]; labels != nil {
		buf = append(buf, labels...)
		slices.SortFunc(buf, func(a, b table.Cell) int { return a.Col - b.Col })
	}
	return row.N, buf
}

func (g *sheetGrid) value(c book.Cell) table.Value {
	switch v := c.Value(); v.Kind {
	case book.None:
		return table.Value{Kind: table.Missing, Text: "[stale]"}
	case book.Error:
		return table.Value{Kind: table.Missing, Text: v.Text}
	case book.Bool:
		return table.Value{Kind: table.Text, Text: strings.ToUpper(strconv.FormatBool(v == book.BoolValue(true)))}
	case book.Number:
		if x, ok := v.Float(); ok {
			if g.readers[c.Style()] == nil {
				g.readers[c.Style()] = g.reader(g.book.Styles.Code(c.Style()))
			}
			return g.readers[c.Style()](x)
		}
	}
	return table.Value{Kind: table.Text, Text: c.Value().Text}
}

// reader tells what a number is under a format: a date, a code that is padded with
// zeros, or just the number.
func (g *sheetGrid) reader(code string) func(float64) table.Value {
	switch {
	case numfmt.IsDate(code):
		dated := numfmt.HasDay(code) || !numfmt.HasTime(code)
		return func(x float64) table.Value { return table.FromSerial(x, dated, g.book.Epoch) }
	case strings.HasPrefix(code, "00") && strings.Trim(code, `0\- `) == "":
		return func(x float64) table.Value {
			if x != float64(int64(x)) {
				return table.Value{Kind: table.Number, Number: x}
			}
			return table.Value{Kind: table.Text, Text: g.numbers.Format(x, code)}
		}
	}
	return func(x float64) table.Value { return table.Value{Kind: table.Number, Number: x} }
}
