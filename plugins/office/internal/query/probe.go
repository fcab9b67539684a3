package query

import (
	"context"
	"errors"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock-mcp/paddock/plugins/office/internal/query/table"
)

// columnsUsed compiles a query, and gives the tables that it reads with the indexes
// of the columns that it needs. Only those are then typed, loaded and remarked on.
//
// It stands virtual tables in for the real ones, since the planner must tell these
// every column, where an authorizer does not hear of those in a natural join.
func columnsUsed(ctx context.Context, tables []*table.Table, sql string) (map[*table.Table][]int, error) {
	db, err := open(ctx)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	probes := make([]probe, len(tables))
	for i, t := range tables {
		//nolint:staticcheck // The method that replaces it needs Go 1.27.
		err := sqlite3.CreateModule(db, t.Name, nil, func(db *sqlite3.Conn, _, _, _ string, _ ...string) (*probe, error) {
			return &probes[i], db.DeclareVTab(definition(t, nil))
		})
		if err != nil {
			return nil, err
		}
	}
	stmt, err := prepare(db, sql)
	if err != nil {
		return nil, err
	}
	used := map[*table.Table][]int{}
	for i, t := range tables {
		if p := probes[i]; p.read {
			used[t] = nil
			for index := range min(len(t.Columns), maxColumns) {
				if p.columns>>min(index, 63)&1 == 1 { // The last bit stands for all that follow.
					used[t] = append(used[t], index)
				}
			}
		}
	}
	return used, stmt.Close()
}

// A probe is a virtual table that notes what the planner wants of it.
type probe struct {
	read    bool
	columns uint64
}

func (p *probe) BestIndex(plan *sqlite3.IndexInfo) error {
	p.read, p.columns = true, p.columns|plan.ColumnsUsed
	return nil
}

func (*probe) Open() (sqlite3.VTabCursor, error) { return nil, errors.ErrUnsupported }
