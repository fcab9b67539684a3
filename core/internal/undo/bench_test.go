package undo

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/core/internal/fence"
)

// bothWays runs a benchmark with undo on and off.
func bothWays(b *testing.B, run func(*testing.B, *world)) {
	for _, state := range []string{"off", "on"} {
		b.Run(state, func(b *testing.B) {
			w := newWorld(b)
			w.cfg.Undo.Enabled, w.cfg.Undo.MaxMB = state == "on", 2048
			w.reopen()
			run(b, w)
		})
	}
}

func BenchmarkCommandThatChangesNothing(b *testing.B) {
	bothWays(b, func(b *testing.B, w *world) {
		for b.Loop() {
			w.Store = Open(w.cfg, w.coverage.Paths())
			w.run(func(*job) {})
		}
	})
}

func BenchmarkEditOf1MB(b *testing.B) {
	bothWays(b, func(b *testing.B, w *world) {
		text := strings.Repeat("line\n", 200e3)
		for i := 0; b.Loop(); i++ {
			recording := w.Begin(Meta{})
			w.must(recording.Save(fence.Change{Op: fence.Write, Path: w.path("a")}))
			w.put("a.new", fmt.Sprint(text, i))
			w.must(os.Rename(w.path("a.new"), w.path("a")))
			_, err := recording.Commit()
			w.must(err)
		}
	})
}

func BenchmarkCreate1000Files(b *testing.B) {
	bothWays(b, func(b *testing.B, w *world) {
		for b.Loop() {
			w.run(func(j *job) {
				j.mkdir(j.name)
				for i := range 1000 {
					j.write(fmt.Sprint(j.name, "/", i), "content")
					j.chmod(fmt.Sprint(j.name, "/", i), 0o644)
				}
			})
		}
	})
}

func BenchmarkRemove10000Files(b *testing.B) {
	bothWays(b, func(b *testing.B, w *world) {
		for b.Loop() {
			b.StopTimer()
			plantTree(w, 10000)
			b.StartTimer()
			w.run(func(j *job) { j.removeTree("tree") })
		}
	})
}

func BenchmarkSecondCheckpointOf10000Files(b *testing.B) {
	w := newWorld(b)
	w.cfg.Undo.MaxMB = 2048
	w.reopen()
	plantTree(w, 10000)
	for range 5 { // on a slow disk, one checkpoint does not get to every file
		w.checkpointed(w.root, []string{w.root}, func(*job) {})
	}
	b.Run("take", func(b *testing.B) {
		for b.Loop() {
			w.checkpoint("job", w.root, []string{w.root})
			w.must(os.Remove(w.dir + "/checkpoints/job"))
		}
	})
	b.Run("take and compare", func(b *testing.B) {
		for b.Loop() {
			w.checkpointed(w.root, []string{w.root}, func(*job) {})
		}
	})
}
