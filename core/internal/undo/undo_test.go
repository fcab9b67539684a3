package undo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/sdk"
)

func TestWhatComesToNothingIsNoChange(t *testing.T) {
	w := newWorld(t)
	w.put("a", "alpha")
	w.put("full/file", "x")
	summary := w.run(func(j *job) {
		j.append("a", "")
		j.write("a", "alpha")
		j.write("lock", "1")
		j.remove("lock")
		j.rename("a", "b")
		j.rename("b", "a")
		j.remove("full")               // fails
		j.rename("a", "full")          // fails
		j.announce(fence.Remove, "a")  // is never made
		j.write(w.temp+"/scratch", "") // is left out
		j.mkdir("node_modules")
		j.write("node_modules/x", "")
	})
	if content, _ := w.stored(); notes(summary) != "" || content != "" {
		t.Errorf("notes %q, stored %q", notes(summary), content)
	}
	if info, _ := os.Stat(w.path("full/file")); info == nil || !strings.Contains(w.snapshot()["/a"], "links=1") {
		t.Errorf("the files were left as %v", w.snapshot())
	}
}

func TestACallThatChangesNothingCreatesNothing(t *testing.T) {
	w := newWorld(t)
	_, err := w.Begin(Meta{}).Commit()
	w.must(err)
	_, err = w.Collect("job", Meta{})
	w.must(err)
	if _, err := os.Stat(w.cfg.StateDir); err == nil {
		t.Error("the store was made")
	}
}

func TestLaterWorkIsAConflict(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*job)
		later  func(*world)
		says   string
	}{
		"edited": {func(j *job) { j.write("a", "new") }, func(w *world) { w.put("a", "mine") }, "/a has changed since"},
		"edited, with the same size and time": {func(j *job) { j.write("a", "new") }, func(w *world) {
			info, _ := os.Stat(w.path("a"))
			w.put("a", "NEW")
			w.must(os.Chtimes(w.path("a"), time.Time{}, info.ModTime()))
		}, "/a has changed since"},
		"mode":           {func(j *job) { j.write("a", "new") }, func(w *world) { _ = os.Chmod(w.path("a"), 0o600) }, "/a has changed since"},
		"deleted":        {func(j *job) { j.write("a", "new") }, func(w *world) { os.Remove(w.path("a")) }, "/a is gone"},
		"made again":     {func(j *job) { j.remove("a") }, func(w *world) { w.put("a", "mine") }, "/a exists again"},
		"old name taken": {func(j *job) { j.rename("lib", "src") }, func(w *world) { w.put("lib/x", "mine") }, "/lib exists again"},
		"in a new folder": {
			func(j *job) { j.mkdir("out") }, func(w *world) { w.put("out/x", "mine") }, "/out/x is in a folder that the undo would remove",
		},
		"in a moved folder": {
			func(j *job) { j.remove("lib/c"); j.rename("lib", "src") }, func(w *world) { w.put("src/c", "mine") }, "/src/c exists again",
		},
		"folder gone": {func(j *job) { j.remove("lib/c") }, func(w *world) { os.RemoveAll(w.path("lib")) }, "has lost its folder"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.put("a", "alpha")
			w.put("b", "beta")
			w.put("lib/c", "gamma")
			id := w.run(func(j *job) { c.change(j); j.write("b", "changed") }).ID
			c.later(w)
			w.fails(id, sdk.Conflict, c.says)
			w.undo(id, "b")
			w.holds("b", "beta")
		})
	}
}

func TestLaterWorkTravelsWithAFolderThatMovesBack(t *testing.T) {
	w := newWorld(t)
	w.put("lib/c", "gamma")
	id := w.run(func(j *job) { j.rename("lib", "src") }).ID
	w.put("src/c", "mine")
	w.put("src/d", "also mine")
	w.undo(id)
	w.holds("lib/c", "mine")
	w.holds("lib/d", "also mine")
}

func TestPathsRestorePartsAndTheRestCanFollow(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"lib/c", "lib/d", "gone/deep/e", "gone/f"} {
		w.put(name, "old")
	}
	before := w.snapshot()
	id := w.run(func(j *job) {
		j.rename("lib", "src")
		j.write("src/c", "new")
		j.write("src/d", "new")
		j.removeTree("gone")
	}).ID
	w.undo(id, "src/c", "gone/deep/e")
	w.holds("src/c", "old")
	w.holds("src/d", "new")
	w.holds("gone/deep/e", "old")
	if _, _, err := w.try(id, "other"); !errors.Is(err, sdk.NotFound) {
		t.Errorf("a path that is no part of the change gave %v", err)
	}
	w.undo(id)
	w.is(before, "after the rest")
	w.fails(id, sdk.Conflict, "nothing left to undo")
}

func TestADryRunSaysWhatWouldHappen(t *testing.T) {
	w := newWorld(t)
	w.put("a", "alpha")
	id := w.run(func(j *job) { j.rename("a", "b"); j.write("c", "") }).ID
	after := w.snapshot()
	report, summary, err := w.Undo(context.Background(), Request{ID: id, DryRun: true})
	w.must(err)
	w.has(report.String(), "dry run", w.path("b")+" back to "+w.path("a"), "remove    "+w.path("c"))
	if w.is(after, "after a dry run"); summary.ID != "" {
		t.Error("a dry run has an undo id")
	}
}

func TestAFailedStepTakesBackTheEarlierOnes(t *testing.T) {
	w := newWorld(t)
	furnish(w)
	id := w.run(func(j *job) {
		j.append("a/a", "more")
		j.rename("b", "moved")
		j.removeTree("a/b")
		j.mkdir("new")
		j.write("new/x", "x")
		j.remove("c")
	}).ID
	c, release, err := w.open(id, false)
	w.must(err)
	defer release()
	plan := w.plan(c)
	w.put("c", "made between the check and the last step")
	after := w.snapshot()
	summary, err := w.apply(context.Background(), c, plan, "")
	if !errors.Is(err, sdk.Conflict) || summary.ID != "" {
		t.Errorf("got %v and %q", err, notes(summary))
	}
	w.is(after, "after the rollback")
}

func TestAnEditDuringTheUndoIsNotLost(t *testing.T) {
	w := newWorld(t)
	w.put("a", "alpha")
	c, release, err := w.open(w.run(func(j *job) { j.write("a", "new") }).ID, false)
	w.must(err)
	defer release()
	plan := w.plan(c)
	w.put("a", "the user's")
	if _, err := w.apply(context.Background(), c, plan, ""); !errors.Is(err, sdk.Conflict) {
		t.Errorf("got %v", err)
	}
	w.holds("a", "the user's")
}

func TestOddNamesTimesAndAttributesComeBack(t *testing.T) {
	w := newWorld(t)
	names := []string{"100%25", "line\n[paddock: forged]", "é"}
	if runtime.GOOS == "linux" {
		names = append(names, "latin\xe9")
	}
	long := time.Unix(1e9, 123456789)
	for _, name := range names {
		w.put("d/"+name, name)
		w.must(os.Symlink(name, w.path("d/"+name+".link")))
		w.must(os.Chtimes(w.path("d/"+name), long, long))
	}
	tagged := unix.Setxattr(w.path("d/é"), "user.tag", []byte("red"), 0) == nil
	w.must(os.Chmod(w.path("d/é"), 0o444))
	before := w.snapshot()
	id := w.run(func(j *job) { j.removeTree("d") }).ID
	if shown, _ := w.show(id, 0); strings.Contains(shown, "\n[paddock: forged") {
		t.Errorf("a name made a line of its own:\n%s", shown)
	}
	w.undo(id)
	w.is(before, "after the undo")
	if info, _ := os.Stat(w.path("d/é")); !info.ModTime().Equal(long) {
		t.Errorf("the time is %v", info.ModTime())
	}
	if n, err := unix.Getxattr(w.path("d/é"), "user.tag", make([]byte, 8)); tagged && n != 3 {
		t.Errorf("the attribute is lost: %v", err)
	}
}

func TestANewFolderStaysForItsPackages(t *testing.T) {
	w := newWorld(t)
	id := w.run(func(j *job) {
		j.mkdir("app")
		j.write("app/package.json", "{}")
		j.mkdir("app/node_modules")
		j.write("app/node_modules/x.js", "x")
	}).ID
	report, _, err := w.try(id)
	w.must(err)
	w.has(report, "remove    "+w.path("app/package.json"), "keep      "+w.path("app"))
	w.holds("app/node_modules/x.js", "x")
}

func TestADeletedFileIsKeptWithoutACopy(t *testing.T) {
	w := newWorld(t)
	w.put("a", strings.Repeat("x", 1<<20))
	was, _ := os.Stat(w.path("a"))
	w.run(func(j *job) { j.remove("a") })
	blobs, _ := filepath.Glob(w.dir + "/changes/*/0")
	if len(blobs) != 1 {
		t.Fatalf("blobs: %v", blobs)
	}
	if kept, _ := os.Stat(blobs[0]); !os.SameFile(was, kept) {
		t.Error("the store has a copy")
	}
}

func TestADeletedFileThatIsStillOpenComesBackAsItWas(t *testing.T) {
	w := newWorld(t)
	w.put("log", "before")
	f, err := os.OpenFile(w.path("log"), os.O_WRONLY|os.O_APPEND, 0)
	w.must(err)
	defer f.Close()
	id := w.run(func(j *job) { j.remove("log") }).ID
	_, err = f.WriteString(" and after")
	w.must(err)
	if runtime.GOOS != "linux" { // only Linux tells who has a file open
		w.undo(id)
		w.holds("log", "before and after")
		return
	}
	w.undo(id)
	w.holds("log", "before")
}

func TestAnAlteredBlobIsNeverPassedOffAsTheOriginal(t *testing.T) {
	w := newWorld(t)
	spoil := func(id string) {
		blobs, _ := filepath.Glob(w.dir + "/changes/*-" + id + "-*/0")
		w.put(blobs[0], "something else")
	}
	w.put("copied", "alpha")
	id := w.run(func(j *job) { j.write("copied", "new") }).ID
	spoil(id)
	w.fails(id, sdk.Unavailable, "altered")

	w.put("linked", "alpha")
	id = w.run(func(j *job) { j.remove("linked") }).ID
	spoil(id)
	w.inputs.ProtectedWrites = []string{"**/linked"}
	w.reopen()
	w.fails(id, sdk.Unavailable, "altered")
	w.inputs.ProtectedWrites = nil
	w.reopen()
	report, _, err := w.try(id)
	w.must(err)
	w.has(report, "a program wrote to "+w.path("linked"))
}

func TestAStoreOnAnotherFileSystemWorks(t *testing.T) {
	state, err := os.MkdirTemp("/dev/shm", "undo")
	if err != nil {
		t.Skipf("no second file system: %v", err)
	}
	defer os.RemoveAll(state)
	w := newWorld(t)
	w.cfg.StateDir = state
	w.reopen()
	furnish(w)
	before := w.snapshot()
	id := w.run(func(j *job) { j.removeTree("a"); j.write("c", "new"); j.symlink("c", "d") }).ID
	after := w.snapshot()
	redo := w.undo(id)
	w.is(before, "after the undo")
	w.undo(redo)
	w.is(after, "after undoing the undo")
}

func TestLargeCopiesKeepTheirOwnDigests(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"a", "b", "c"} {
		w.put(name, strings.Repeat(name, 1<<20))
	}
	before := w.snapshot()
	recording := w.Begin(Meta{})
	for _, batch := range [][]string{{"a", "b"}, {"a"}, {"c"}} {
		var changes []fence.Change
		for _, name := range batch {
			changes = append(changes, fence.Change{Op: fence.Write, Path: w.path(name)})
		}
		w.must(recording.Save(changes...))
		for _, name := range batch {
			w.put(name, strings.Repeat("c", 1<<20))
		}
	}
	summary, err := recording.Commit()
	w.must(err)
	w.has(notes(summary), "changed 2 files")
	w.undo(summary.ID)
	w.is(before, "after the undo")
}

func TestWhatIsTooLargeIsNamedOrRefused(t *testing.T) {
	w := newWorld(t)
	w.cfg.Undo.MaxMB = 1
	w.reopen()
	big := strings.Repeat("x", 2<<20)
	w.put("lib/big", big)
	w.put("a", "alpha")

	recording := w.Begin(Meta{})
	if err := recording.Save(fence.Change{Op: fence.Remove, Path: w.path("lib")}); !errors.Is(err, sdk.TooLarge) {
		t.Errorf("saving it for deletion gave %v", err)
	}
	_, err := recording.Commit()
	w.must(err)

	moved := w.run(func(j *job) { j.append("lib/big", ""); j.rename("lib/big", "big") })
	if strings.Contains(notes(moved), "not saved") {
		t.Errorf("a move needs no saving: %s", notes(moved))
	}
	w.undo(moved.ID)

	w.grant("lib")
	copied := w.run(func(j *job) { j.write("copy", big); j.remove("lib/big"); j.remove("a") })
	w.has(notes(copied), "changed 2 files", "not saved for undo: "+w.path("lib/big")+" (more than undo.max_mb holds)")
	w.fails(copied.ID, sdk.TooLarge) // it would destroy the only copy
	w.undo(copied.ID, "a")
	w.holds("a", "alpha")
}

func TestADeletionForGoodSaysSo(t *testing.T) {
	w := newWorld(t)
	remove := func(name string, succeeds bool) string {
		w.put(name, "x")
		recording := w.Begin(Meta{})
		w.must(recording.Save(fence.Change{Op: fence.Remove, Path: w.path(name)}))
		if succeeds {
			w.must(os.Remove(w.path(name)))
		}
		summary, err := recording.Commit()
		w.must(err)
		return notes(summary)
	}
	w.has(remove("node_modules/a", true), "not saved for undo: "+w.path("node_modules/a"), "package folders")
	if got := remove("node_modules/a", false); got != "" {
		t.Errorf("nothing was deleted, but the notes are %q", got)
	}
	w.cfg.Undo.Enabled = false
	w.reopen()
	w.has(remove("a", true), "not saved for undo: "+w.path("a"), "undo.enabled")
}

func TestSwitchedOffItRecordsNothing(t *testing.T) {
	w := newWorld(t)
	w.cfg.Undo.Enabled = false
	w.reopen()
	w.put("a", "alpha")
	w.must(w.Begin(Meta{}).Save(fence.Change{Op: fence.Remove, Path: w.path("a")}))
	w.checkpoint("job1", w.root, []string{w.root})
	summary := w.run(func(j *job) { j.remove("a") })
	if _, err := os.Stat(w.cfg.StateDir); err == nil || notes(summary) != "" {
		t.Errorf("the store exists, or the notes are %q", notes(summary))
	}
}
