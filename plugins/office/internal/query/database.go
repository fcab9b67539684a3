package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/stats"
	"github.com/ncruces/go-sqlite3/ext/unicode"

	"github.com/paddock-mcp/paddock/plugins/office/internal/query/table"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/sdk"
)

const (
	maxColumns = 2000     // SQLite's own limit
	maxValue   = 16 << 20 // bytes in one text that a query makes
)

// ask runs a query over tables, and writes its result to r.
func ask(ctx context.Context, tables []*table.Table, sql string, within limits, r *reply) (err error) {
	defer func() {
		// The library panics when SQLite runs out of memory.
		if p := recover(); fmt.Sprint(p) == sqlite3.NOMEM.Error() {
			err = sdk.Errorf(sdk.TooLarge, "the query needs more than %d MB of memory, and was stopped", within.memory>>20).
				WithHint("select fewer columns, and check that each join has its condition")
		} else if p != nil {
			panic(p)
		}
	}()
	ctx = sqlite3.WithMaxMemory(ctx, within.memory)
	used, err := columnsUsed(ctx, tables, sql)
	if err != nil {
		return explain(err, tables)
	}
	db, err := open(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	integers := false
	for _, t := range tables {
		indexes, isUsed := used[t]
		if !isUsed { // The query may still ask what tables there are.
			if err := db.Exec(definition(t, nil)); err != nil {
				return err
			}
			continue
		}
		selection, err := t.Select(ctx, indexes)
		if err != nil {
			return err
		}
		if err := load(db, t, indexes, selection); err != nil {
			return err
		}
		for _, note := range slices.Concat(t.Notes, selection.Notes) {
			r.note("%s: %s", t.Name, note)
		}
		if len(t.Columns) > maxColumns {
			r.note("%s: only the first %d of its %d columns can be queried", t.Name, maxColumns, len(t.Columns))
		}
		integers = integers || slices.Contains(selection.Types, table.Integers)
	}
	if integers && strings.Contains(sql, "/") && !strings.Contains(sql, ".0") {
		r.note("SQLite divides whole numbers without a fraction: 7 / 2 is 3, and 7 * 1.0 / 2 is 3.5")
	}

	timed, cancel := context.WithTimeout(ctx, within.time)
	defer cancel()
	db.SetInterrupt(timed)
	if err = run(db, sql, r); errors.Is(err, sqlite3.INTERRUPT) {
		return sdk.Errorf(sdk.Timeout, "the query ran for more than %v, and was stopped", within.time).
			WithHint("check that each join has its condition, and that a recursive query ends")
	}
	return explain(err, tables)
}

// open gives an empty database that keeps everything in memory.
func open(ctx context.Context) (*sqlite3.Conn, error) {
	db, err := sqlite3.OpenContext(ctx, ":memory:")
	if err != nil {
		return nil, err
	}
	db.SetInterrupt(ctx)
	db.Limit(sqlite3.LIMIT_ATTACHED, 0)
	db.Limit(sqlite3.LIMIT_LENGTH, maxValue)
	err = errors.Join(db.Exec("PRAGMA temp_store = memory; PRAGMA journal_mode = off"), unicode.Register(db), stats.Register(db), registerSums(db))
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

var (
	errWrites  = sdk.Errorf(sdk.InvalidArgument, "sql must be a SELECT: query_table only reads, and only this file").WithHint("edit_sheet and edit_file make changes")
	errSeveral = sdk.Errorf(sdk.InvalidArgument, "sql must be one statement").WithHint("combine queries with UNION ALL, or make several calls")
)

// prepare compiles the user's query. From then on, the database only reads.
func prepare(db *sqlite3.Conn, sql string) (*sqlite3.Stmt, error) {
	err := db.SetAuthorizer(func(action sqlite3.AuthorizerActionCode, name, _, _, _ string) sqlite3.AuthorizerReturnCode {
		switch action {
		case sqlite3.AUTH_SELECT, sqlite3.AUTH_READ, sqlite3.AUTH_FUNCTION, sqlite3.AUTH_RECURSIVE:
			return sqlite3.AUTH_OK
		case sqlite3.AUTH_PRAGMA:
			if strings.EqualFold(name, "table_info") || strings.EqualFold(name, "table_list") {
				return sqlite3.AUTH_OK
			}
		}
		return sqlite3.AUTH_DENY
	})
	if err != nil {
		return nil, err
	}
	stmt, rest, err := db.Prepare(sql)
	if err != nil {
		return nil, err
	}
	switch next, _, err := db.Prepare(rest); {
	case stmt == nil || !stmt.ReadOnly(): // The authorizer is not asked about VACUUM.
		return nil, errors.Join(errWrites, stmt.Close(), next.Close())
	case next != nil || err != nil:
		return nil, errors.Join(errSeveral, stmt.Close(), next.Close())
	}
	return stmt, nil
}

// definition creates a table. Its columns have these types, by name, or else none.
func definition(t *table.Table, types map[string]table.Type) string {
	var columns []string
	for _, c := range t.Columns[:min(len(t.Columns), maxColumns)] {
		column := sqlite3.QuoteIdentifier(c.Name)
		if typ, ok := types[c.Name]; ok {
			column += [...]string{table.Texts: " TEXT", table.Integers: " INTEGER", table.Reals: " REAL", table.Moments: " TEXT"}[typ]
		}
		columns = append(columns, column)
	}
	return fmt.Sprintf("CREATE TABLE %s (%s)", sqlite3.QuoteIdentifier(t.Name), strings.Join(columns, ", "))
}

// load creates a table and fills the selected columns. A row's rowid is its number.
func load(db *sqlite3.Conn, t *table.Table, indexes []int, s *table.Selection) error {
	names, types := []string{"_rowid_"}, map[string]table.Type{}
	for i, index := range indexes {
		name := t.Columns[index].Name
		names, types[name] = append(names, sqlite3.QuoteIdentifier(name)), s.Types[i]
	}
	if err := db.Exec(definition(t, types) + "; BEGIN"); err != nil {
		return err
	}
	insert, _, err := db.Prepare(fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)",
		sqlite3.QuoteIdentifier(t.Name), strings.Join(names, ", "), strings.Repeat(", ?", len(indexes))))
	if err != nil {
		return err
	}
	defer insert.Close()
	for number, values := range s.Rows() {
		err := insert.BindInt(1, number)
		for i := 0; i < len(values) && err == nil; i++ {
			err = bind(insert, 2+i, values[i])
		}
		if err != nil {
			return err
		}
		if err := insert.Exec(); err != nil {
			return err
		}
	}
	return db.Exec("COMMIT")
}

func bind(stmt *sqlite3.Stmt, at int, v table.Value) error {
	switch v.Kind {
	case table.Null:
		return stmt.BindNull(at)
	case table.Number:
		return stmt.BindFloat(at, v.Number)
	}
	return stmt.BindText(at, v.Text)
}

func run(db *sqlite3.Conn, sql string, r *reply) error {
	stmt, err := prepare(db, sql)
	if err != nil {
		return err
	}
	defer stmt.Close()
	cells := make([]string, stmt.ColumnCount())
	for i := range cells {
		cells[i] = stmt.ColumnName(i)
	}
	r.header(cells)
	for stmt.Step() {
		for i := range cells {
			switch stmt.ColumnType(i) {
			case sqlite3.FLOAT: // to a spreadsheet's 15 digits, at which 0.1 + 0.2 is 0.3
				cells[i] = numfmt.Plain(stmt.ColumnFloat(i))
			case sqlite3.BLOB:
				cells[i] = fmt.Sprintf("x'%x'", stmt.ColumnRawBlob(i))
			default:
				cells[i] = stmt.ColumnText(i)
			}
		}
		if !r.row(cells) {
			break
		}
	}
	return stmt.Err()
}

// explain words SQLite's objection to a query, with the names that it could have used.
func explain(err error, tables []*table.Table) error {
	if errors.Is(err, sqlite3.AUTH) {
		return errWrites
	} else if errors.Is(err, sqlite3.TOOBIG) {
		return sdk.Errorf(sdk.TooLarge, "the query makes a value of more than %d MB, and was stopped", maxValue>>20)
	} else if _, ok := errors.AsType[*sqlite3.Error](err); !ok {
		return err
	}
	var lines []string
	for _, t := range tables {
		lines = append(lines, strings.TrimPrefix(definition(t, nil), "CREATE TABLE "))
	}
	return sdk.Errorf(sdk.InvalidArgument, "sql: %s", strings.TrimPrefix(err.Error(), sqlite3.ERROR.Error()+": ")).
		WithHint("the tables and their columns are\n%s", strings.Join(lines, "\n"))
}
