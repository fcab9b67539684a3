// Package query is the tool query_table. Each call copies the columns that its
// query reads into a new SQLite database in memory, which can open no file.
package query

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/guard"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/query/table"
	"github.com/paddock-mcp/paddock/sdk"
)

// limits bound one query, once its tables are loaded.
type limits struct {
	time   time.Duration
	memory int64 // in bytes, with the tables
}

var standard = limits{time: 20 * time.Second, memory: 384 << 20}

type arguments struct {
	Path  string `json:"path" jsonschema:"A workbook, CSV or TSV file"`
	SQL   string `json:"sql" jsonschema:"One SQLite SELECT. Each sheet is a table of its name; a CSV is data"`
	Limit int    `json:"limit" default:"200" min:"1" jsonschema:"Rows"`
}

// Tool is query_table.
func Tool(g guard.Guard, converted *cache.Cache) sdk.Tool { return tool(g, converted, standard) }

func tool(g guard.Guard, converted *cache.Cache, bounds limits) sdk.Tool {
	return sdk.NewTool("query_table",
		"Sum, filter or join tables of any size with SQL. Columns are named by the header row; dates are ISO text. An error lists tables and columns.",
		sdk.ReadOnly, func(ctx context.Context, c *sdk.Call, in arguments) (string, error) {
			return guard.Run(ctx, g, func(ctx context.Context) (string, error) {
				file, err := c.Resolve(ctx, in.Path)
				if err != nil {
					return "", err
				}
				tables, err := readTables(ctx, c, converted, file.Path)
				if err != nil {
					return "", err
				}
				r := &reply{limit: in.Limit, room: c.Limits().MaxOutputChars}
				within := limits{min(bounds.time, max(c.Limits().Wait, time.Second)), bounds.memory}
				if err := ask(ctx, tables, table.Normalize(in.SQL), within, r); err != nil {
					return "", err
				}
				return r.String(), nil
			})
		})
}

// A reply is a query's result as a Markdown table, and the notes on it.
type reply struct {
	limit int // of rows
	room  int // the characters that are left

	lines, notes []string
	rows         int
}

// maxNotes keeps a query over every column of a messy table from filling the reply with notes.
const maxNotes = 12

// note comes before any row, so that rows are what gets cut.
func (r *reply) note(format string, args ...any) {
	if len(r.notes) > maxNotes {
		return
	} else if len(r.notes) == maxNotes {
		format, args = "there are more notes; select fewer columns to see them", nil
	}
	text := bracketed(format, args...)
	r.notes, r.room = append(r.notes, text), r.room-utf8.RuneCountInString(text)-1
}

func bracketed(format string, args ...any) string {
	return "[paddock: " + fmt.Sprintf(format, args...) + "]"
}

func (r *reply) header(names []string) {
	r.lines = markdown.TableLines([][]string{names})
	r.room -= utf8.RuneCountInString(strings.Join(r.lines, "\n"))
}

// row reports whether the row fitted. The first always does, even if Paddock must cut it.
func (r *reply) row(cells []string) bool {
	const forLastNote = 200
	line := markdown.Row(cells)
	switch r.room -= utf8.RuneCountInString(line) + 1; {
	case r.rows == r.limit:
		r.lines = append(r.lines, "", bracketed("cut at the limit of %d rows, and there are more; raise limit, or page with OFFSET", r.limit))
	case r.rows > 0 && r.room < forLastNote:
		r.lines = append(r.lines, "", bracketed("cut after %d rows to fit the reply, and there are more; select less, or page with OFFSET", r.rows))
	default:
		r.lines, r.rows = append(r.lines, line), r.rows+1
		return true
	}
	return false
}

func (r *reply) String() string {
	text := strings.Join(r.lines, "\n")
	if r.rows == 0 {
		text += "\n\n(no rows)"
	}
	if len(r.notes) > 0 {
		text += "\n\n" + strings.Join(r.notes, "\n")
	}
	return text
}
