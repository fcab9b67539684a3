// Package feed joins the audit log and undo's history into one list, and gives it a page at a time.
package feed

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo"
)

// PageClient is the activity page's name in the log.
const PageClient = "activity page"

const (
	pageSize     = 100
	largestShown = 3
)

// A Feed reads only what is new each time. It is safe for concurrent use.
type Feed struct {
	home    string
	changes *undo.Store

	mu    sync.Mutex
	calls calls
}

// New returns the feed of the log in cfg's state folder, and of a store.
func New(cfg *config.Config, store *undo.Store) *Feed {
	return &Feed{home: policy.Real(cfg.Home), changes: store.Cached(), calls: newCalls(cfg)}
}

// A Row is a call, a change, or a call with its change. A job's change often has no call:
// it is stored later.
type Row struct {
	// Key names the row. Keys sort by time.
	Key    string      `json:"key"`
	At     time.Time   `json:"at"`
	Call   *Call       `json:"call,omitempty"`
	Change *undo.Entry `json:"change,omitempty"`
}

func keyOf(at time.Time, id string) string { return fmt.Sprintf("%015d-%s", at.UnixMilli(), id) }

func (r Row) day() string { return r.At.Local().Format(time.DateOnly) }

// A Kind selects rows. The zero value selects all.
type Kind string

// The kinds.
const (
	Changes  Kind = "changes"
	Problems Kind = "problems"
)

func (k Kind) has(r Row) bool {
	switch k {
	case Changes:
		return r.Change != nil
	case Problems:
		return r.Call != nil && r.Call.troubled()
	}
	return true
}

// A Query selects a page. Its zero value selects the latest rows.
type Query struct {
	// Folder keeps the calls that name something in it, and the changes that touch it. It is absolute.
	Folder string
	Kind   Kind
	// Day keeps one day, in local time: 2006-01-02.
	Day string
	// After is the key of the last row of the page before.
	After string
}

// A Page is the answer to a [Query].
type Page struct {
	// Rows come newest first. Skipped counts those on the pages before, and Total those on all.
	Rows    []Row `json:"rows"`
	Skipped int   `json:"skipped"`
	Total   int   `json:"total"`
	// Days and Folders are what else a query could select.
	Days    []string `json:"days"`
	Folders []string `json:"folders"`
	// Stored counts the changes that can be undone, and Largest has those that take most room.
	Stored  int          `json:"stored"`
	Largest []undo.Entry `json:"largest"`
}

// Page catches up with the log and the store, and answers a query.
func (f *Feed) Page(q Query, now time.Time) (Page, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	// The log comes first, so that the change which a call names is in the list.
	if err := f.calls.catchUp(now); err != nil {
		return Page{}, fmt.Errorf("cannot read the log: %w", err)
	}
	// A broken store lists nothing, and the page says so from its check.
	all, _ := f.changes.History(undo.Query{Limit: math.MaxInt})
	rows := join(f.calls.list, all.Entries)
	page := Page{Rows: []Row{}, Folders: f.folders(rows, q.Folder), Stored: len(all.Entries), Largest: largest(all.Entries)}

	inFolder := f.folderTest(q.Folder)
	for _, row := range rows {
		if !q.Kind.has(row) || !inFolder(row) {
			continue
		}
		day := row.day()
		if page.Days == nil || page.Days[len(page.Days)-1] != day {
			page.Days = append(page.Days, day)
		}
		if q.Day != "" && q.Day != day {
			continue
		}
		if page.Total++; q.After != "" && row.Key >= q.After {
			page.Skipped++
		} else if len(page.Rows) < pageSize {
			if row.Call != nil {
				row.Call = new(*row.Call) // the feed goes on changing its own
			}
			page.Rows = append(page.Rows, row)
		}
	}
	return page, nil
}

// join gives each call the change that it made, and every other change a row of its own.
// A call that only reports a job's change, as session_read does, has not made it.
func join(calls []*Call, changes []undo.Entry) []Row {
	unclaimed := make(map[string]*undo.Entry, len(changes))
	for i := range changes {
		unclaimed[changes[i].ID] = &changes[i]
	}
	rows := make([]Row, 0, len(calls))
	for _, call := range slices.Backward(calls) {
		row := Row{Key: call.key, At: call.at, Call: call}
		if change := unclaimed[call.undoID]; change != nil && change.Tool == call.Tool {
			row.Change = change
			delete(unclaimed, change.ID)
		}
		rows = append(rows, row)
	}
	for _, change := range unclaimed {
		rows = append(rows, Row{Key: keyOf(change.At, change.ID), At: change.At, Change: change})
	}
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(b.Key, a.Key) })
	return rows
}

func largest(changes []undo.Entry) (top []undo.Entry) {
	const worthFreeing = 1 << 20
	for _, change := range changes {
		if change.Bytes >= worthFreeing {
			top = append(top, change)
		}
	}
	slices.SortStableFunc(top, func(a, b undo.Entry) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return top[:min(len(top), largestShown)]
}
