package undo

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/sdk"
)

func needBroker(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux keeps a journal for commands")
	}
}

func idsIn(summary Summary) (ids []string) {
	for _, match := range regexp.MustCompile(`undo id (\w+)`).FindAllStringSubmatch(notes(summary), -1) {
		ids = append(ids, match[1])
	}
	return ids
}

func TestASessionIsCollectedInParts(t *testing.T) {
	w := newWorld(t)
	w.put("a", "0")
	j := w.start()
	j.write("a", "1")
	first := j.sofar()
	if quiet := j.sofar(); notes(quiet) != "" {
		t.Errorf("a change was told twice: %s", notes(quiet))
	}
	j.write("a", "2")
	second := j.end()
	w.fails(first.ID, sdk.Conflict)
	w.undo(second.ID)
	w.holds("a", "1")
	w.undo(first.ID)
	w.holds("a", "0")
}

func TestAFileThatStaysOpenIsFollowedAcrossCollections(t *testing.T) {
	needBroker(t)
	w := newWorld(t)
	w.put("log", "0")
	j := w.start()
	f, err := j.open("log", os.O_APPEND)
	w.must(err)
	j.write("other", "")
	j.awaitOutcome("other", 1)
	fmt.Fprint(f, "1")
	first := j.sofar()
	fmt.Fprint(f, "2")
	w.must(f.Close())
	w.undo(j.end().ID)
	w.holds("log", "01")
	w.undo(first.ID)
	w.holds("log", "0")
}

func TestAnEditBeforeALateCollectionIsLaterWork(t *testing.T) {
	needBroker(t)
	w := newWorld(t)
	w.put("a", "0")
	j := w.start()
	j.write("a", "the session's")
	j.awaitOutcome("a", 1)
	w.put("a", "the user's")
	w.fails(j.end().ID, sdk.Conflict, "has changed since")
}

func TestAnEditBetweenTwoOfASessionsSplitsItsChange(t *testing.T) {
	needBroker(t)
	w := newWorld(t)
	w.put("a", "0")
	j := w.start()
	j.write("a", "first")
	j.awaitOutcome("a", 1)
	w.put("a", "the user's")
	j.write("a", "second")
	ids := idsIn(j.end())
	if len(ids) != 2 {
		t.Fatalf("ids: %v", ids)
	}
	w.undo(ids[1])
	w.holds("a", "the user's")
	w.fails(ids[0], sdk.Conflict)
}

func TestAChangeThatIsSlowToHappenIsNotStampedEarly(t *testing.T) {
	needBroker(t)
	w := newWorld(t)
	w.put("a", "alpha")
	w.put("lib/c", "gamma")
	before := w.snapshot()
	j := w.start()
	j.announce(fence.Remove, "a")
	j.write("lib/c", "new")
	w.must(j.journal.Changing(fence.Change{Op: fence.Rename, Path: w.path("lib"), To: w.path("src")}))
	j.write("other", "")
	j.awaitOutcome("other", 1)
	w.must(os.Remove(w.path("a")))
	w.must(os.Rename(w.path("lib"), w.path("src")))
	w.undo(j.end().ID)
	w.is(before, "after the undo")
}

func TestAnExchangeIsUndone(t *testing.T) {
	w := newWorld(t)
	furnish(w)
	before := w.snapshot()
	w.undo(w.run(func(j *job) {
		w.must(j.journal.Changing(fence.Change{Op: fence.Rename, Path: w.path("a"), To: w.path("c")}))
		w.must(j.journal.Changing(fence.Change{Op: fence.Rename, Path: w.path("c"), To: w.path("a")}))
		for _, move := range [][2]string{{"a", "t"}, {"c", "a"}, {"t", "c"}} {
			w.must(os.Rename(w.path(move[0]), w.path(move[1])))
		}
		j.write("c/b/a", "new")
	}).ID)
	w.is(before, "after the undo")
}

func TestAJobThatNobodyCollectsReachesTheHistory(t *testing.T) {
	w := newWorld(t)
	w.put("a", "alpha")
	j := w.start()
	j.remove("a")
	if _, err := w.Latest(); err == nil {
		t.Error("a job was cut short while it was busy")
	}
	w.must(j.journal.Close())
	history, err := w.history(5)
	w.must(err)
	w.has(history, "run: a command", w.path("a"))
	id, err := w.Latest()
	w.must(err)
	if told := j.end(); told.ID != id {
		t.Errorf("the job's next reply says %q, not %s", notes(told), id)
	}
	if left, _ := os.ReadDir(w.dir + "/journals"); len(left) > 0 {
		t.Errorf("journals remain: %v", left)
	}
}

func TestACheckpointCoversTheWorkTreeAndTheNamedPaths(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"repo/.git/HEAD", "repo/lib/a", "repo/node_modules/m", "named", "unnamed"} {
		w.put(name, "old")
	}
	summary := w.checkpointed(w.path("repo/lib"), []string{w.path("named"), w.path("new/deep"), w.cfg.Home, "/"}, func(j *job) {
		j.removeTree("repo")
		j.write("named", "new")
		j.write("unnamed", "new")
		w.put("new/deep", "new")
	})
	w.has(notes(summary), "changed 4 files", "changed during this command", w.path("repo"))
	w.undo(summary.ID)
	w.holds("repo/.git/HEAD", "old")
	w.holds("named", "old")
	w.holds("unnamed", "new")
	if shot := w.snapshot(); shot["/new"] != "" || shot["/repo/node_modules"] != "" {
		t.Errorf("the tree is %v", shot)
	}
}

func TestACheckpointTakesOnlyTheTopOfHome(t *testing.T) {
	w := newWorld(t)
	home := w.cfg.Home
	w.put(home+"/.git/HEAD", "dotfiles")
	w.put(home+"/loose", "old")
	w.put("a", "private")
	reach := w.checkpoint("job", home, []string{home, "/"})
	for path, closed := range map[string]bool{w.path("a"): true, home + "/.git/HEAD": true, home + "/loose": false, home + "/new/a": false} {
		if reach.Closes(path) != closed {
			t.Errorf("%s: closed = %t", path, !closed)
		}
	}
	w.put(home+"/loose", "new")
	w.put(home+"/new/a", "new")
	summary, err := w.Collect("job", Meta{Ended: time.Now()})
	w.must(err)
	w.undo(summary.ID)
	w.holds(home+"/loose", "old")
	if content, _ := w.stored(); strings.Contains(content, "private") || disk.Peek(home+"/new") != nil {
		t.Errorf("notes %q, stored %q", notes(summary), content)
	}
}

func TestWhatACheckpointCannotSaveIsClosed(t *testing.T) {
	w := newWorld(t)
	w.cfg.Undo.MaxMB = 1
	w.reopen()
	var named []string
	for i := range 200 {
		w.put(fmt.Sprint("big/", i), strings.Repeat("x", 20<<10))
		named = append(named, w.path(fmt.Sprint("big/", i)))
	}
	w.put("a/small", "old")
	reach := w.checkpoint("job", w.path("a"), named)
	if len(reach.Open)+len(reach.Closed) > 64 || reach.Closes(w.path("a/small")) || !reach.Closes(named[0]) || !reach.Closes(named[199]) {
		t.Errorf("got %q", reach)
	}
}

func TestCheckpointsShareTheirCopies(t *testing.T) {
	w := newWorld(t)
	w.put("a", "first")
	w.put("big", strings.Repeat("x", 1<<20))
	named := []string{w.root}
	slow := w.unseen()
	w.checkpoint(slow.name, w.root, named)
	slow.write("a", "other")
	if quiet := w.checkpointed(w.root, named, func(*job) {}); notes(quiet) != "" {
		t.Errorf("no change says %q", notes(quiet))
	}
	if _, size := w.stored(); size > 3<<19 {
		t.Errorf("the store holds %d bytes", size)
	}
	first := slow.sofar()
	slow.write("a", "third")
	w.undo(slow.end().ID)
	w.holds("a", "other")
	w.undo(first.ID)
	w.holds("a", "first")
}

func TestACheckpointPassesOverWhatChangedAfterTheJob(t *testing.T) {
	w := newWorld(t)
	w.put("a", "old")
	w.checkpoint("job", w.root, []string{w.root})
	w.put("a", "the user's")
	summary, err := w.Collect("job", Meta{Ended: time.Now().Add(-time.Hour)})
	if err != nil || summary.ID != "" {
		t.Errorf("got %q, %v", notes(summary), err)
	}
}

func TestACheckpointNamesWhatItHadNoRoomFor(t *testing.T) {
	w := newWorld(t)
	w.cfg.Undo.MaxMB = 1
	w.reopen()
	w.put("a", "old")
	w.put("big", strings.Repeat("x", 1<<20))
	summary := w.checkpointed(w.root, []string{w.root}, func(j *job) { j.write("a", "new"); j.write("big", "new") })
	w.has(notes(summary), "changed 1 file;", "not saved for undo: "+w.path("big"))
	w.undo(summary.ID)
	w.holds("a", "old")
	w.holds("big", "new")
}

func TestAWriteThroughAnotherLinkReopensAStampedFile(t *testing.T) {
	needBroker(t)
	w := newWorld(t)
	w.put("a", "alpha")
	before := w.snapshot()
	w.undo(w.run(func(j *job) {
		j.link("a", "b")
		j.awaitOutcome("a", 1)
		j.append("b", " and more")
	}).ID)
	w.is(before, "after the undo")
}

func TestASessionsCheckpointIsNotBlamedForOtherCalls(t *testing.T) {
	w := newWorld(t)
	w.put("a", "0")
	w.put("b", "0")
	session := w.unseen()
	send := func() { w.checkpoint(session.name, w.root, []string{w.root}) }
	send()
	edit := w.run(func(j *job) { j.write("a", "edited"); j.mkdir("new"); j.write("new/c", ""); j.remove("b") })
	if idle := session.sofar(); idle.ID != "" {
		t.Fatalf("an idle session says %s", notes(idle))
	}
	w.undo(edit.ID)
	w.checkpointed(w.root, []string{w.root}, func(j *job) { j.write("a", "by another command") })
	send()
	session.write("a", "the session's")
	summary := session.end()
	w.has(notes(summary), "changed 1 file;")
	w.undo(summary.ID)
	w.holds("a", "by another command")
	w.holds("b", "0")
}

// The journal looks at finished files beside the job, which here never pauses.
func TestAJobThatOutrunsTheLooksIsUndoneWhole(t *testing.T) {
	needBroker(t)
	w := newWorld(t)
	w.put("shared", "0")
	before := w.snapshot()
	j := w.start()
	j.link("shared", "twin")
	for round := range 30 {
		dir := fmt.Sprint("new", round)
		j.mkdir(dir)
		for i := range 40 {
			j.write(fmt.Sprint(dir, "/", i), strings.Repeat("x", 20_000))
		}
		j.append([]string{"shared", "twin"}[round%2], "1")
		if round >= 4 {
			old := fmt.Sprint("new", round-4)
			f, err := j.open(old+"/0", os.O_APPEND|syscall.O_NONBLOCK) // which a look's lease would fail
			w.must(err)
			fmt.Fprint(f, "more")
			w.must(f.Close())
			j.rename(old, old+"-moved")
		}
	}
	ids := idsIn(j.end())
	if len(ids) != 1 {
		t.Fatalf("the job's own changes were taken for another's: %v", ids)
	}
	w.undo(ids[0])
	w.is(before, "after the undo")
}

func TestAFileIsNotStampedWhileAWriteThroughAnotherLinkIsUnderWay(t *testing.T) {
	needBroker(t)
	w := newWorld(t)
	w.put("a", "0")
	j := w.start()
	j.link("a", "b")
	j.append("b", "1")
	slow := j.announce(fence.Append, "a")
	j.write("other", "")
	j.awaitOutcome("other", 1)
	w.must(os.WriteFile(slow, []byte("012"), 0))
	j.append("b", "3")
	if ids := idsIn(j.end()); len(ids) != 1 {
		t.Fatalf("the job's own write was taken for another's: %v", ids)
	}
}
