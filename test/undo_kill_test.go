package test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

const manyFiles = 400

func nthFile(n int) string { return fmt.Sprintf("p/%03d.txt", n) }

func withManyFiles(t *testing.T) *rig.Machine {
	t.Helper()
	m := rig.New(t)
	for n := range manyFiles {
		m.Put(nthFile(n), "old")
	}
	return m
}

func overwriteMany(s *rig.Server) *rig.Pending {
	var files []rig.Args
	for n := range manyFiles {
		files = append(files, rig.Args{"path": nthFile(n), "content": "new"})
	}
	return s.Begin("write_files", rig.Args{"files": files, "mode": "overwrite"})
}

// killWhen kills those of the server's processes whose command has the text, as soon as begun holds.
func killWhen(t *testing.T, s *rig.Server, text string, call func() *rig.Pending, begun func() bool) *rig.Pending {
	t.Helper()
	s.Call("read_file", rig.Args{"path": ".zshrc"}).OK()
	victims := append(s.Descendants(), rig.Process{PID: s.Process.Pid, Command: "paddock"})
	pending := call()
	for !begun() && !pending.Answered() {
		runtime.Gosched() // a pause would let the call finish
	}
	for i := range victims {
		if p := victims[len(victims)-1-i]; strings.Contains(p.Command, text) {
			_ = syscall.Kill(p.PID, syscall.SIGKILL) // it may have just ended
			defer rig.Eventually(t, p.Command+" to end", func() bool { return !rig.Alive(p.PID) })
		}
	}
	return pending
}

// mustBeWhole fails unless all the files, from some number on, hold the same, and nothing else is there.
func mustBeWhole(t *testing.T, m *rig.Machine, from int) {
	t.Helper()
	entries, _ := os.ReadDir(m.Path("p"))
	if m.Exists("p") && len(entries) != manyFiles {
		t.Fatalf("the folder has %d entries", len(entries))
	}
	for n := from; n < manyFiles; n++ {
		if got, want := m.Get(nthFile(n)), m.Get(nthFile(from)); got != want {
			t.Fatalf("%s holds %q, and the first %q", nthFile(n), got, want)
		}
	}
}

func TestACallThatIsKilledLeavesAllOrNothing(t *testing.T) {
	t.Parallel()
	for _, victim := range []string{"paddock", "paddock-files"} {
		for _, tool := range []string{"write_files", "delete_path"} {
			t.Run(victim+" in "+tool, func(t *testing.T) {
				m := withManyFiles(t)
				s := m.Start()
				call := killWhen(t, s, victim, func() *rig.Pending {
					if tool == "write_files" {
						return overwriteMany(s)
					}
					return s.Begin(tool, rig.Args{"path": "p"})
				}, func() bool {
					return m.Get(nthFile(0)) != "old" || m.Get(nthFile(7)) != "old" || m.Get(nthFile(99)) != "old"
				})
				if victim == "paddock" {
					m.Start().Call("status", nil).OK()
				} else {
					call.Wait()
				}
				mustBeWhole(t, m, 0)
			})
		}
	}
}

func TestAnUndoThatIsKilledLeavesAllOrNothing(t *testing.T) {
	t.Parallel()
	m := withManyFiles(t)
	s := m.Start()
	change := overwriteMany(s).Wait().OK().Find(`undo id (\w+)`)
	killWhen(t, s, "paddock", func() *rig.Pending { return s.Begin("undo", rig.Args{"id": change}) },
		func() bool { return m.Get(nthFile(0)) == "old" })
	s = m.Start()
	s.Call("status", nil).OK()
	if mustBeWhole(t, m, 0); m.Get(nthFile(0)) == "new" {
		s.Call("undo", rig.Args{"id": change}).OK()
	}
	m.Holds(nthFile(manyFiles-1), "old")
}

func TestRecoveryLeavesWhatTheUserDidAfterTheKill(t *testing.T) {
	t.Parallel()
	m := withManyFiles(t)
	s := m.Start()
	killWhen(t, s, "paddock", func() *rig.Pending { return overwriteMany(s) }, func() bool { return m.Get(nthFile(3)) == "new" })
	m.Put(nthFile(0), "mine")
	m.Start().Call("status", nil).OK()
	m.Holds(nthFile(0), "mine")
	mustBeWhole(t, m, 1)
}

func TestRecoveryLeavesWhatTheUserDidToAHalfMadeCopy(t *testing.T) {
	t.Parallel()
	m := withManyFiles(t)
	s := m.Start()
	killWhen(t, s, "paddock", func() *rig.Pending { return s.Begin("copy_path", rig.Args{"from": "p", "to": "q"}) },
		func() bool { return m.Exists("q/007.txt") })
	m.Put("q/007.txt", "mine")
	m.Start().Call("status", nil).OK()
	m.Holds("q/007.txt", "mine")
	if left := strings.Count(m.Sh("find q -type f"), "\n"); left != 1 && left != manyFiles {
		t.Errorf("%d of %d files are left", left, manyFiles)
	}
}

func TestACancelledDeletionIsWholeOrNothing(t *testing.T) {
	t.Parallel()
	m := withManyFiles(t)
	s := m.Start()
	// A stopped plugin stands for a tree so large that the moment of grace runs out.
	s.Call("read_file", rig.Args{"path": ".zshrc"}).OK()
	processes := s.Descendants()
	call := s.Begin("delete_path", rig.Args{"path": "p"})
	for m.Exists(nthFile(0)) && m.Exists(nthFile(7)) && m.Exists(nthFile(99)) && !call.Answered() {
		runtime.Gosched()
	}
	for _, p := range processes {
		if program, _, _ := strings.Cut(p.Command, " "); strings.HasSuffix(program, "paddock-files") {
			rig.Must(t, syscall.Kill(p.PID, syscall.SIGSTOP))
		}
	}
	call.Cancel()
	rig.Eventually(t, "the call's end", func() bool { return len(m.Audit("end")) == 2 })
	mustBeWhole(t, m, 0)
}
