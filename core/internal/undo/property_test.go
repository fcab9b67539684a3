package undo

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

func TestMain(m *testing.M) {
	// The command line can still ask for other seeds, and for more cases.
	if flag.Set("rapid.seed", "9") != nil || flag.Set("rapid.checks", "60") != nil || flag.Set("rapid.nofailfile", "true") != nil {
		panic("rapid's flags have changed")
	}
	if flag.Parse(); testing.Short() {
		_ = flag.Set("rapid.checks", "5") // as above
	}
	m.Run()
}

// furnish fills the world with few names, so that random operations often meet.
func furnish(w *world) {
	for _, name := range []string{"a/a", "a/b/a", "a/b/c", "b/a", "c"} {
		w.put(name, "first "+name)
	}
	w.must(os.Link(w.path("a/a"), w.path("b/c")))
	w.must(os.Symlink("../c", w.path("a/c")))
	w.must(os.Mkdir(w.path("b/b"), 0o700))
}

// drawName returns an existing name, or a new one in an existing folder. As with
// the broker's paths, none leads through a link.
func drawName(t *rapid.T, w *world) string {
	names := []string{}
	w.must(filepath.WalkDir(w.root, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			name := strings.TrimPrefix(path+"/", w.root+"/")
			names = append(names, name+"a", name+"b", name+"c")
		}
		return err
	}))
	return rapid.SampledFrom(names).Draw(t, "name")
}

func drawOperation(t *rapid.T, j *job, hardLinks bool) {
	name := drawName(t, j.world)
	info, _ := os.Lstat(j.path(name))
	content := func() string {
		return rapid.SampledFrom([]string{"", "x", "y", "first c", "longer text"}).Draw(t, "content")
	}
	ops := []string{"rename", "write", "rename", "append", "remove", "rm -r", "mkdir", "symlink", "chmod", "save", "link", "via temp", "append", "in place", "resize", "append and cut"}
	if rapid.IntRange(0, 20).Draw(t, "pause") == 7 {
		time.Sleep(40 * time.Millisecond) // long enough for the journal to stamp what it has
	}
	switch op := rapid.SampledFrom(ops).Draw(t, "op"); op {
	case "write":
		j.write(name, content())
	case "append":
		j.append(name, content())
	case "in place", "resize", "append and cut":
		drawEdit(t, j, name, op)
	case "remove":
		j.remove(name)
	case "rm -r":
		j.removeTree(name)
	case "mkdir":
		j.mkdir(name)
	case "symlink":
		j.symlink(rapid.SampledFrom([]string{"a", "../b", "nowhere"}).Draw(t, "target"), name)
	case "chmod":
		if info != nil && info.Mode()&os.ModeSymlink == 0 {
			j.chmod(name, rapid.SampledFrom([]os.FileMode{0o700, 0o755, 0o555}).Draw(t, "mode"))
		}
	case "rename":
		j.rename(name, drawName(t, j.world))
	case "save":
		j.write(name+".new", content())
		j.rename(name+".new", name)
		j.remove(name + ".new")
	case "link":
		if hardLinks && info != nil && info.Mode().IsRegular() {
			j.link(name, drawName(t, j.world))
		}
	case "via temp":
		if !hardLinks {
			j.rename(name, j.temp+"/x")
			j.rename(j.temp+"/x", drawName(t, j.world))
			removeAll(j.temp + "/x")
		}
	}
}

// drawEdit changes a file through a descriptor, near the edges of its pieces.
func drawEdit(t *rapid.T, j *job, name, op string) {
	at := rapid.SampledFrom([]int64{0, 3, record.Large - 1, record.Large + 9000, 2*record.Large + 5}).Draw(t, "offset")
	flag := 0
	if op == "append and cut" {
		flag = os.O_APPEND
	}
	f, err := j.open(name, flag)
	if err != nil {
		return
	}
	defer f.Close()
	switch op {
	case "in place":
		_, err = f.WriteAt([]byte("edit"), at)
	case "append and cut":
		_, err = f.WriteString("more")
		j.announce(fence.Write, name)
		fallthrough
	default:
		err = errors.Join(err, f.Truncate(at))
	}
	j.must(err)
}

// checkReversal makes some calls, undoes them in reverse, and then undoes the
// undos. Each step must give the tree that belongs there.
func checkReversal(t *rapid.T, w *world, call func() Summary) {
	var ids []string
	trees := []snapshot{w.snapshot()}
	for range rapid.IntRange(1, 4).Draw(t, "calls") {
		summary, now := call(), w.snapshot()
		if text := notes(summary); strings.Contains(text, "not saved") || strings.Count(text, "undo id") > 1 {
			t.Fatalf("%s", text)
		}
		if summary.ID != "" {
			ids, trees = append(ids, summary.ID), append(trees, now)
		} else if !maps.Equal(now, trees[len(trees)-1]) {
			w.is(trees[len(trees)-1], "a change has no id")
		}
	}
	calls := slices.Clone(ids)
	for i, id := range slices.Backward(ids) {
		ids[i] = w.undo(id)
		w.is(trees[i], fmt.Sprint("after undoing call ", i))
	}
	for i, id := range ids {
		if id != "" {
			w.undo(id)
		}
		w.is(trees[i+1], fmt.Sprint("after redoing call ", i))
	}
	for i, id := range slices.Backward(calls) {
		w.rewind(id)
		w.is(trees[i], fmt.Sprint("after rewinding, past the undos, to call ", i))
	}
}

// checkRewind makes some calls, takes the last few back at once, and undoes that.
func checkRewind(t *rapid.T, w *world, call func() Summary) {
	var ids []string
	var trees []snapshot
	for range rapid.IntRange(2, 6).Draw(t, "calls") {
		tree := w.snapshot()
		if id := call().ID; id != "" {
			ids, trees = append(ids, id), append(trees, tree)
		}
	}
	if len(ids) == 0 {
		return
	}
	first, last := rapid.IntRange(0, len(ids)-1).Draw(t, "first"), w.snapshot()
	redo := w.rewind(ids[first])
	w.is(trees[first], fmt.Sprint("after rewinding to call ", first))
	if redo != "" {
		w.undo(redo)
	}
	w.is(last, "after undoing the rewind")
}

// rewind returns the id of the undo, or "" if the changes come to nothing.
func (w *world) rewind(id string) string {
	w.Helper()
	_, summary, err := w.Undo(context.Background(), Request{ID: id, AndLater: true})
	if err != nil && !strings.Contains(err.Error(), "nothing left to undo") {
		shown, _ := w.Show(View{ID: id, AndLater: true})
		w.Fatalf("%v\n%s", err, shown)
	}
	return summary.ID
}

func TestAnyMixOfChangesIsRewoundAtOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, hardLinks := drawWorld(t)
		checkRewind(t, w, func() Summary { return drawCall(t, w, hardLinks) })
	})
}

// drawCall runs a short command, under a journal or a checkpoint.
func drawCall(t *rapid.T, w *world, hardLinks bool) Summary {
	operate := func(j *job) {
		for range rapid.IntRange(1, 5).Draw(t, "operations") {
			drawOperation(t, j, hardLinks)
		}
	}
	if rapid.Bool().Draw(t, "checkpoint") {
		return w.checkpointed(w.root, []string{w.root}, operate)
	}
	return w.run(operate)
}

func drawWorld(t *rapid.T) (w *world, hardLinks bool) {
	w = newWorld(t)
	furnish(w)
	if rapid.Bool().Draw(t, "large files") {
		w.putSparse("b/a", 2*record.Large+5)
		w.putSparse("c", record.Large+1)
	}
	if hardLinks = rapid.Bool().Draw(t, "hard links"); !hardLinks {
		w.must(os.Remove(w.path("b/c")))
	}
	return w, hardLinks
}

func TestCommandsUndoneInReverseGiveTheTreeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, hardLinks := drawWorld(t)
		checkReversal(t, w, func() Summary {
			return w.run(func(j *job) {
				for range rapid.IntRange(1, 12).Draw(t, "operations") {
					drawOperation(t, j, hardLinks)
				}
			})
		})
	})
}

func TestCheckpointedCommandsUndoneInReverseGiveTheTreeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, hardLinks := drawWorld(t)
		checkReversal(t, w, func() Summary {
			j := w.unseen()
			w.checkpoint(j.name, w.root, []string{w.root})
			for range rapid.IntRange(1, 8).Draw(t, "operations") {
				drawOperation(t, j, hardLinks)
			}
			return j.end()
		})
	})
}

func TestBatchesUndoneInReverseGiveTheTreeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, _ := drawWorld(t)
		checkReversal(t, w, func() Summary {
			recording, j := w.Begin(Meta{Tool: "tool"}), w.unseen()
			for range rapid.IntRange(1, 3).Draw(t, "batches") {
				name := drawName(t, w)
				path := w.path(name)
				switch rapid.SampledFrom([]string{"write", "remove", "move", "move and edit"}).Draw(t, "op") {
				case "write":
					w.must(recording.Save(fence.Change{Op: fence.Write, Path: path}))
					j.write(name, "written")
				case "remove":
					w.must(recording.Save(fence.Change{Op: fence.Remove, Path: path}))
					j.removeTree(name)
				case "move":
					to := drawName(t, w)
					w.must(recording.Save(fence.Change{Op: fence.Rename, Path: path, To: w.path(to)}))
					j.rename(name, to)
				default:
					if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
						continue
					}
					to := fmt.Sprint("new", w.jobs, len(w.snapshot()), "/deep/file")
					if _, err := os.Lstat(w.path(filepath.Dir(filepath.Dir(to)))); err == nil {
						continue
					}
					w.must(recording.Save(fence.Change{Op: fence.Rename, Path: path, To: w.path(to)}, fence.Change{Op: fence.Write, Path: w.path(to)}))
					w.must(os.MkdirAll(filepath.Dir(w.path(to)), 0o755))
					j.rename(name, to)
					j.write(to+".new", "edited")
					j.rename(to+".new", to)
				}
			}
			summary, err := recording.Commit()
			w.must(err)
			return summary
		})
	})
}
