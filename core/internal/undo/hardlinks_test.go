package undo

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/sdk"
)

// linkedPair makes "one" and "two", hard links of a file that is older than any made next.
func linkedPair(w *world) *disk.Info {
	w.put("one", "old")
	w.must(os.Link(w.path("one"), w.path("two")))
	time.Sleep(20 * time.Millisecond) // births are timed by a coarse clock
	info, err := disk.Look(w.path("one"))
	w.must(err)
	return info
}

// reuse saves files as the user would until one gets the inode number of gone, and returns its name.
func reuse(t *testing.T, w *world, gone *disk.Info) string {
	for i := range 500 {
		name := fmt.Sprint("mine", i)
		w.put(name, "mine")
		if info := disk.Peek(w.path(name)); info.ID == gone.ID && info.Born != 0 {
			return name
		}
	}
	t.Skip("this file system did not hand the inode number out again, or tells no births")
	return ""
}

func TestAFileThatGetsAFreedInodeIsAnotherFile(t *testing.T) {
	for name, then := range map[string]func(j *job, mine string){
		"left alone":            func(*job, string) {},
		"edited by the command": func(j *job, mine string) { j.append(mine, " and more") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			gone, mine := linkedPair(w), ""
			w.undo(w.run(func(j *job) {
				j.append("one", "er")
				j.remove("one")
				j.remove("two")
				mine = reuse(t, w, gone)
				then(j, mine)
			}).ID)
			w.holds(mine, "mine")
			w.holds("one", "old")
			w.has(w.snapshot()["/two"], "links=2 /one")
		})
	}
}

func TestANameLinkedToAFreedInodeIsNotWrittenThrough(t *testing.T) {
	w := newWorld(t)
	gone, mine := linkedPair(w), ""
	w.undo(w.checkpointed(w.cfg.Home, []string{w.path("one"), w.path("two")}, func(j *job) {
		j.remove("one")
		j.remove("two")
		mine = reuse(t, w, gone)
		j.link(mine, "one")
	}).ID)
	w.holds(mine, "mine")
	w.holds("one", "old")
}

func TestALinkMadeLaterIsNotWrittenThrough(t *testing.T) {
	w := newWorld(t)
	linkedPair(w)
	id := w.run(func(j *job) { j.append("one", "er") }).ID
	w.must(os.Link(w.path("one"), w.path("backup")))
	w.fails(id, sdk.Conflict, "new hard link")
}

func TestLinksComeBackThoughTheirTimeWasKept(t *testing.T) {
	w := newWorld(t)
	was, before := linkedPair(w), w.snapshot()
	w.undo(w.run(func(j *job) {
		j.append("one", "er")
		w.must(disk.SetTime(j.announce(fence.Attr, "one"), was.MTime))
		j.rename("two", "three")
	}).ID)
	w.is(before, "after the undo")
}

func TestAConflictNamesTheLaterChangesThatStand(t *testing.T) {
	w := newWorld(t)
	w.put("lib/a", "0")
	write := func(name, text string) string { return w.run(func(j *job) { j.write(name, text) }).ID }
	first, undone := write("lib/a", "1"), write("lib/a", "2")
	undo, elsewhere, second := w.undo(undone), write("lib/b", ""), write("lib/a", "3")
	w.fails(first, sdk.Conflict, "/lib/a has changed since (by change "+second+")")
	moved := w.run(func(j *job) { j.rename("lib", "src") }).ID
	_, _, err := w.try(first)
	w.has(err.Error(), "(by change "+moved+", "+second+")")
	for _, id := range []string{undone, undo, elsewhere} {
		if strings.Contains(err.Error(), id) {
			t.Errorf("%s is blamed in: %v", id, err)
		}
	}
}
