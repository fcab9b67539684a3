package undo

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/paddock-mcp/paddock/core/internal/undo/room"
	"github.com/paddock-mcp/paddock/sdk"
)

// onSmallDisk runs a test in a process whose temp folder is a file system of 20 MB,
// and so has a reserve of 2.
func onSmallDisk(t *testing.T, test func(*world)) {
	const variable = "UNDO_TEST_DISK"
	if dir := os.Getenv(variable); dir != "" {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=20m"); err != nil {
			t.Skipf("this user cannot mount a file system: %v", err)
		}
		t.Setenv("TMPDIR", dir)
		w := newWorld(t)
		w.cfg.Undo.MaxMB = 0
		w.reopen()
		test(w)
		return
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
	cmd.Env = append(os.Environ(), variable+"="+t.TempDir())
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		t.Fatalf("%s", out)
	} else if err != nil || bytes.Contains(out, []byte("--- SKIP")) {
		t.Skipf("this user can have no file system of their own: %v\n%s", err, out)
	}
}

func TestTheStoreStopsAtTheDisksReserve(t *testing.T) {
	onSmallDisk(t, func(w *world) {
		w.put("thesis", "years")
		w.putNoise("video", 5*mb)
		thesis, video := w.run(func(j *job) { j.remove("thesis") }), w.run(func(j *job) { j.remove("video") })

		w.putNoise("db", 9*mb+mb/2) // with a copy, it would leave 1 MB of an empty disk
		w.run(func(j *job) { j.edit("db", 0, "x"); j.wasRefused(room.ErrDiskFull) })
		if kept, _ := w.changes(); len(kept) != 2 {
			w.Fatalf("a change that cannot fit left %d others", len(kept))
		}

		w.must(os.Truncate(w.path("db"), 7*mb))
		w.has(notes(w.run(func(j *job) { j.edit("db", 0, "x") })), "undo id", "dropped 1 earlier change", video.ID)
		w.fails(video.ID, sdk.NotFound)
		w.undo(thesis.ID)
	})
}

func TestOnANearlyFullDiskALinkTakesNoRoom(t *testing.T) {
	onSmallDisk(t, func(w *world) {
		w.putNoise("video", 19*mb)
		w.put("note", "old")
		before := w.snapshot()
		edit := w.run(func(j *job) { j.write("note", "new") })
		w.undo(edit.ID)
		w.is(before, "after the undo")
		w.has(notes(w.run(func(j *job) { j.remove("video") })), "undo id")
	})
}
