package undo

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/sdk"
)

const secret = "stand-in-for-a-key"

func TestALinkSwappedInLeadsNoUndoAstray(t *testing.T) {
	for name, swap := range map[string]func(w *world, guarded string) error{
		"for the folder": func(w *world, guarded string) error {
			return errors.Join(os.RemoveAll(w.path("lib")), os.Symlink(guarded, w.path("lib")))
		},
		"for the file": func(w *world, guarded string) error {
			return errors.Join(os.Remove(w.path("lib/rc")), os.Symlink(guarded+"/rc", w.path("lib/rc")))
		},
		"as a hard link": func(w *world, guarded string) error {
			return errors.Join(os.Remove(w.path("lib/rc")), os.Link(guarded+"/rc", w.path("lib/rc")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			guarded := w.cfg.Home + "/.config/fish"
			w.put(guarded+"/rc", "untouched")
			w.put("lib/rc", "other")
			w.put("lib/gone", "other")
			id := w.run(func(j *job) { j.write("lib/rc", "untouched"); j.remove("lib/gone") }).ID
			w.must(swap(w, guarded))
			_, _, _ = w.try(id)
			w.holds(guarded+"/rc", "untouched")
			if entries, _ := os.ReadDir(guarded); len(entries) != 1 {
				t.Errorf("the guarded folder holds %v", entries)
			}
		})
	}
}

func TestNothingDeniedIsSaved(t *testing.T) {
	w := newWorld(t)
	w.inputs.DenyPaths = []string{w.path("lib/key")}
	w.reopen()
	w.put("lib/key", secret)
	w.put(w.cfg.Home+"/.ssh/id", secret)
	w.must(os.Symlink(w.cfg.Home+"/.ssh", w.path("link")))
	check := func(what string) {
		if content, _ := w.stored(); strings.Contains(content, secret) {
			t.Fatalf("the secret is in the store, by %s", what)
		}
	}

	recording := w.Begin(Meta{})
	if err := recording.Save(fence.Change{Op: fence.Remove, Path: w.path("lib")}); !errors.Is(err, sdk.Refused) {
		t.Errorf("saving its folder gave %v", err)
	}
	check("a file tool")
	w.run(func(j *job) {
		j.announce(fence.Write, "lib/key")
		j.announce(fence.Write, "link/id") // as if the link had been swapped in after the broker's check
		j.announce(fence.Remove, "link/id")
		check("a journal")
	})
	w.checkpointed(w.root, []string{w.root, w.path("link"), w.path("link/id")}, func(*job) { check("a checkpoint") })
}

func TestTheRulesInForceNowApply(t *testing.T) {
	w := newWorld(t)
	w.put("a", secret)
	id := w.run(func(j *job) { j.write("a", "new") }).ID
	w.inputs.ProtectedPaths = []string{w.path("a")}
	w.reopen()
	w.fails(id, sdk.Refused, "protected_paths")

	w.inputs.DenyPaths = []string{w.path("a")}
	w.reopen()
	if shown, err := w.show(id, 1e4); err != nil || strings.Contains(shown, secret) {
		t.Errorf("the history shows %q, %v", shown, err)
	}
}

func TestProtectedWritesGoBackOnlyToTheirOwnPath(t *testing.T) {
	w := newWorld(t)
	w.put("repo/.git/config", "[core]")
	w.put("repo/.vscode/tasks.json", "{}")
	before := w.snapshot()
	w.undo(w.checkpointed(w.path("repo"), nil, func(j *job) { j.removeTree("repo") }).ID)
	w.is(before, "after the undo")

	w.put("notes", "text")
	id := w.run(func(j *job) { j.rename("notes", "moved") }).ID
	w.inputs.ProtectedWrites = []string{"**/notes"}
	w.reopen()
	w.fails(id, sdk.Refused, "protected_writes")
}

func TestACheckpointSaysWhatItMayNotPutBack(t *testing.T) {
	w := newWorld(t)
	w.inputs.ProtectedPaths = []string{w.path("rc")}
	w.reopen()
	w.put("rc", "old")
	summary := w.checkpointed(w.root, []string{w.root}, func(j *job) { j.write("rc", "new") })
	if w.has(notes(summary), w.path("rc")+" (the fence protects it)"); summary.ID != "" {
		t.Error("it has an undo id")
	}
}

func TestDirLimitsHistoryAndUndo(t *testing.T) {
	w := newWorld(t)
	w.put("in/a", "old")
	inside := w.run(func(j *job) { j.write("in/a", "new") }).ID
	across := w.run(func(j *job) { j.write("in/b", ""); j.write("elsewhere", secret) }).ID
	w.cfg.Jail = w.path("in")
	w.reopen()
	if history, _ := w.history(9); !strings.Contains(history, inside) || strings.Contains(history, across) {
		t.Errorf("the history is:\n%s", history)
	}
	if _, err := w.show(across, 1e4); !errors.Is(err, sdk.NotFound) {
		t.Errorf("showing it gave %v", err)
	}
	w.fails(across, sdk.NotFound)
	w.undo(inside)
}

func TestHomeInsideTempIsCoveredThoughItIsNoRoot(t *testing.T) {
	w := newWorld(t)
	w.inputs.Writable, w.inputs.Env = []string{"~/elsewhere"}, []string{"TMPDIR=" + w.path("tmp")}
	w.must(os.Mkdir(w.path("tmp"), 0o700))
	w.reopen()
	w.has(notes(w.run(func(j *job) { j.write("a", ""); j.write("tmp/b", "") })), "changed 1 file;")
}
