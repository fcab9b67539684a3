package feed

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/secret/mask"
	"github.com/paddock-mcp/paddock/core/internal/undo"
)

// A world is a scratch home, with a log, a store and their feed.
type world struct {
	*testing.T
	feed  *Feed
	log   *audit.Log
	store *undo.Store
	home  string
}

func newWorld(t *testing.T) *world {
	home := policy.Real(t.TempDir())
	cfg := &config.Config{Home: home, DefaultCwd: home, StateDir: home + "/.state", Undo: config.Undo{Enabled: true, KeepDays: 7}}
	store := undo.Open(cfg, policy.Compile(policy.Build(policy.Inputs{Home: home, Writable: []string{"~"}, Own: []string{cfg.StateDir}})))
	return &world{t, New(cfg, store), audit.Open(cfg.StateDir, config.Audit{MaxMB: 10, Keep: 2}, mask.New(home)), store, home}
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// start logs the start of a call whose id and why are both name.
func (w *world) start(name, tool, args string) {
	w.must(w.log.Start(audit.Start{ID: name, Why: name, Tool: tool, Plugin: "shell", Args: json.RawMessage(args)}))
}

func (w *world) call(name, tool, args string, end audit.End) {
	w.start(name, tool, args)
	end.ID = name
	w.must(w.log.End(end))
}

// change makes some files, and returns the undo id.
func (w *world) change(name, tool string, files ...string) string {
	recording := w.store.Begin(undo.Meta{Tool: tool, Why: name})
	for _, file := range files {
		path := filepath.Join(w.home, file)
		w.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), recording.Save(fence.Change{Op: fence.Write, Path: path}), os.WriteFile(path, []byte(name), 0o644)))
	}
	summary, err := recording.Commit()
	w.must(err)
	return summary.ID
}

func (w *world) page(q Query) Page {
	page, err := w.feed.Page(q, time.Now())
	w.must(err)
	return page
}

// lists checks a page's rows, in any order. Each is its name, with a + if it has a change.
func (w *world) lists(q Query, want ...string) {
	w.Helper()
	var got []string
	for _, row := range w.page(q).Rows {
		switch {
		case row.Call == nil:
			got = append(got, "+"+row.Change.Why)
		case row.Change == nil:
			got = append(got, row.Call.Why)
		default:
			got = append(got, row.Call.Why+"+")
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		w.Errorf("%+v lists %q, want %q", q, got, want)
	}
}

func TestOutcomes(t *testing.T) {
	w := newWorld(t)
	w.call("done", "run", `{}`, audit.End{Result: audit.OK, Exit: new(0)})
	w.call("failed by its status", "run", `{}`, audit.End{Result: audit.OK, Exit: new(1)})
	w.call("failed with bad arguments", "read_file", `{"path": [1]}`, audit.End{Result: audit.Error})
	w.call("refused", "run", `[`, audit.End{Result: audit.Refused, Code: "refused"})
	w.call("asked", "run", `{}`, audit.End{Result: audit.Refused, Code: "approval_required"})
	w.call("job", "run", `{}`, audit.End{Result: audit.OK})
	w.call("failed as a job", "run", `{}`, audit.End{Result: audit.OK})
	w.start("stopped", "session_start", `{}`)
	w.must(errors.Join(w.log.Job("stopped", "server", 130), w.log.End(audit.End{ID: "stopped", Result: audit.OK})))
	w.start("running", "run", `{}`)
	w.page(Query{})
	w.must(w.log.Job("failed as a job", "run-1", 2))
	for _, row := range w.page(Query{}).Rows {
		if !strings.HasPrefix(row.Call.Why, string(row.Call.Outcome)) {
			t.Errorf("%q is %s", row.Call.Why, row.Call.Outcome)
		}
	}
	w.lists(Query{Kind: Problems}, "failed as a job", "failed by its status", "failed with bad arguments", "refused")

	later, err := w.feed.Page(Query{Kind: Problems}, time.Now().Add(24*time.Hour))
	if err != nil || later.Total != 6 {
		t.Errorf("a day later, the calls with no end should be problems too: %d, %v", later.Total, err)
	}
}

func TestChangesAndFolders(t *testing.T) {
	w := newWorld(t)
	both := w.change("both", "run", "code/app/src/a", "notes/b")
	w.call("both", "run", `{"command": "make"}`, audit.End{Result: audit.OK, Undo: both})
	w.call("report", "session_read", `{"name": "run-1"}`, audit.End{Result: audit.OK, Undo: w.change("job", "run", "code/apple/c")})
	w.call("read", "read_file", `{"path": "~/code/app/d"}`, audit.End{Result: audit.OK})
	w.must(w.log.Start(audit.Start{ID: "elsewhere", Why: "elsewhere", Tool: "stat", Dir: w.home + "/notes", Args: json.RawMessage(`{"path": "code/app"}`)}))
	w.must(w.log.Start(audit.Start{ID: "a look", Tool: "history", Client: PageClient}))

	w.lists(Query{}, "+job", "both+", "elsewhere", "read", "report")
	w.lists(Query{Kind: Changes}, "+job", "both+")
	w.lists(Query{Folder: w.home + "/code/app"}, "both+", "read")
	w.lists(Query{Folder: w.home + "/notes"}, "both+", "elsewhere")
	w.lists(Query{Day: "2001-01-01"})
	for chosen, want := range map[string]string{"": "/code /code/app /code/apple /notes /notes/code", w.home + "/code/app": "/code /code/app /code/app/src"} {
		if got := strings.ReplaceAll(strings.Join(w.page(Query{Folder: chosen}).Folders, " "), w.home, ""); got != want {
			t.Errorf("in %q it offers %s, want %s", chosen, got, want)
		}
	}
	_, err := w.store.Forget(both)
	w.must(err)
	w.lists(Query{}, "+job", "both", "elsewhere", "read", "report")
}

func TestPagesNeitherSkipNorRepeatWhileCallsArrive(t *testing.T) {
	w := newWorld(t)
	const calls = 2*pageSize + 1
	for i := range calls {
		w.start(fmt.Sprintf("a%03d", i), "stat", `{}`)
	}
	var seen []string
	for page := w.page(Query{}); len(page.Rows) > 0; page = w.page(Query{After: page.Rows[len(page.Rows)-1].Key}) {
		for _, row := range page.Rows {
			seen = append(seen, row.Call.Why)
		}
		w.start(fmt.Sprint("b", len(seen)), "stat", `{}`)
	}
	if slices.Reverse(seen); len(slices.Compact(seen)) != calls || !slices.IsSorted(seen) {
		t.Errorf("the pages hold %q", seen)
	}
}
