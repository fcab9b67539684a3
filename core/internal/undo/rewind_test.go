package undo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/sdk"
)

func (w *world) entries(q Query) (entries []Entry) {
	w.Helper()
	list, err := w.History(q)
	w.must(err)
	return list.Entries
}

func idsOf(entries []Entry) (ids []string) {
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	return ids
}

func TestTheNetDiffFollowsAFileThroughItsMoves(t *testing.T) {
	w := newWorld(t)
	w.put("a", "0\n")
	first := w.run(func(j *job) { j.append("a", "1\n"); j.mkdir("lib"); j.write("draft", "x") }).ID
	w.run(func(j *job) { j.rename("a", "lib/b"); j.remove("draft") })
	w.run(func(j *job) { j.write("lib/b", "0\n2\n"); j.rename("lib", "src") })
	detail, err := w.Show(View{ID: first, AndLater: true, Budget: 1e4})
	w.must(err)
	want := "change " + first + " and the 2 after it, taken together: 1 file\nmoved     a to src/b\n\n--- a\n+++ src/b\n@@ -1,1 +1,2 @@\n 0\n+2"
	if got := strings.ReplaceAll(detail.String(), w.root+"/", ""); got != want {
		t.Errorf("it shows:\n%s\nwant:\n%s", got, want)
	}
	after := w.snapshot()
	report, _, err := w.Undo(context.Background(), Request{ID: first, AndLater: true, DryRun: true})
	w.must(err)
	if f := report.Files.Listed; len(f) != 1 || f[0].Action != Moved || f[0].Before.Path != w.path("a") || report.Span.Later != 2 {
		t.Errorf("the dry run is %+v", report)
	}
	w.is(after, "after a dry run")
}

func TestAnAppendIsRewoundWhateverBecameOfItsFile(t *testing.T) {
	for name, later := range map[string]func(*job){
		"appended":  func(j *job) { j.append("log", "more") },
		"deleted":   func(j *job) { j.remove("log") },
		"emptied":   func(j *job) { j.write("log", "short") },
		"rewritten": func(j *job) { j.writeWith(0, "log", "over the start") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.put("log", strings.Repeat("line\n", record.Large/4))
			before := w.snapshot()
			first := w.run(func(j *job) { j.append("log", "first\n") }).ID
			w.run(later)
			w.rewind(first)
			w.is(before, "after the rewind")
		})
	}
}

func TestHistoryMarksWhatIsUndone(t *testing.T) {
	w := newWorld(t)
	one := w.run(func(j *job) { j.write("a", "1") }).ID
	two := w.run(func(j *job) { j.write("a", "2"); j.write("b", "2") }).ID
	marks := func(want ...string) {
		t.Helper()
		var got []string
		for _, e := range slices.Backward(w.entries(Query{Limit: 9})) {
			if e.Undone != nil {
				got = append(got, fmt.Sprint(e.ID, *e.Undone))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("the marks are %q, want %q", got, want)
		}
	}
	_, undo, err := w.Undo(context.Background(), Request{ID: one, AndLater: true, Paths: []string{w.path("a")}})
	w.must(err)
	marks(fmt.Sprint(one, Undone{undo.ID, false}), fmt.Sprint(two, Undone{undo.ID, true}))
	redo := w.undo(undo.ID)
	marks(fmt.Sprint(undo.ID, Undone{redo, false}))
}

func TestHistorySelectsByPathAndTime(t *testing.T) {
	w := newWorld(t)
	w.put("p/a", "0")
	w.put("pp/a", "0")
	inside := w.run(func(j *job) { j.write("p/a", "1") }).ID
	beside := w.run(func(j *job) { j.write("pp/a", "1"); j.write("other", "") }).ID
	since := time.Now()
	moved := w.run(func(j *job) { j.rename("p", "q") }).ID
	for q, want := range map[Query][]string{
		{Limit: 9, Path: w.path("p")}:                {moved, inside},
		{Limit: 9, Path: w.path("p/a")}:              {moved, inside},
		{Limit: 1, Path: w.path("pp")}:               {beside},
		{Limit: 9, Path: w.path("nothing")}:          nil,
		{Limit: 9, Since: since}:                     {moved},
		{Limit: 9, Since: since, Path: w.path("pp")}: nil,
	} {
		if got := idsOf(w.entries(q)); !slices.Equal(got, want) {
			t.Errorf("%+v gives %q, want %q", q, got, want)
		}
	}
}

func TestHistoryIsWholeWhateverItsIndexHolds(t *testing.T) {
	w := newWorld(t)
	var want []string
	for i := range 6 {
		want = slices.Insert(want, 0, w.run(func(j *job) { j.write("a", fmt.Sprint(i)) }).ID)
	}
	index, err := os.ReadFile(w.dir + "/" + latestName)
	w.must(err)
	for _, content := range []string{string(index), string(index[len(index)/2:]), string(index[:len(index)-30]), "", "\x00\nnoise\n"} {
		w.put(w.dir+"/"+latestName, content)
		if got := idsOf(w.entries(Query{Limit: 9})); !slices.Equal(got, want) {
			t.Errorf("with the index %q, the history is %q, want %q", content, got, want)
		}
	}
}

// The user's text must survive any rewind, which is else a conflict that changes nothing.
func TestARewindNeverTakesTheUsersWork(t *testing.T) {
	const mine = "the user's own"
	rapid.Check(t, func(t *rapid.T) {
		w, hardLinks := drawWorld(t)
		var ids []string
		calls := func() {
			for range rapid.IntRange(1, 3).Draw(t, "calls") {
				if id := drawCall(t, w, hardLinks).ID; id != "" {
					ids = append(ids, id)
				}
			}
		}
		calls()
		name := w.path(drawName(t, w))
		if info, err := os.Lstat(name); len(ids) == 0 || err == nil && !info.Mode().IsRegular() || os.WriteFile(name, []byte(mine), 0o644) != nil {
			return
		}
		calls()
		last := w.snapshot()
		_, _, err := w.Undo(context.Background(), Request{ID: ids[0], AndLater: true})
		if errors.Is(err, sdk.Conflict) {
			w.is(last, "after a conflict")
			return
		}
		w.must(err)
		w.has(fmt.Sprint(w.snapshot()), mine)
	})
}
