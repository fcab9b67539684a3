package undo

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/sdk"
)

func TestOfLikeChangesTheOldestGoWhole(t *testing.T) {
	w := newWorld(t)
	w.cfg.Undo.MaxMB = 2
	w.reopen()
	var ids []string
	for i := range 12 {
		a, b := fmt.Sprint("a", i), fmt.Sprint("b", i)
		w.put(a, strings.Repeat(a, 1e5))
		w.put(b, strings.Repeat(b, 1e5))
		ids = append(ids, w.run(func(j *job) { j.remove(a); j.write(b, "") }).ID)
		if _, size := w.stored(); size > 2<<20 {
			t.Fatalf("the store holds %d bytes", size)
		}
	}
	w.fails(ids[0], sdk.NotFound)
	w.cfg.Undo.MaxMB = 64 // the undos must not push anything out
	w.reopen()
	kept, _ := w.changes()
	for i := len(ids) - len(kept); i < len(ids); i++ {
		w.undo(ids[i])
		w.holds(fmt.Sprint("b", i), strings.Repeat(fmt.Sprint("b", i), 1e5))
	}
	if len(kept) < 2 {
		t.Errorf("%d changes were kept", len(kept))
	}
}

func TestEqualContentIsStoredOnceUntilItExpires(t *testing.T) {
	w := newWorld(t)
	content := strings.Repeat("x", 1<<20)
	for range 4 {
		w.put("a", content)
		w.run(func(j *job) { j.write("a", "") })
	}
	w.checkpointed(w.root, []string{w.root}, func(*job) {})
	if _, size := w.stored(); size > 3<<19 {
		t.Errorf("the store holds %d bytes", size)
	}
	w.maxAge = -time.Second
	w.Sweep()
	if _, size := w.stored(); size > 1<<10 {
		t.Errorf("after their time, %d bytes are left", size)
	}
}

func TestManyJobsAndServersShareAStore(t *testing.T) {
	w := newWorld(t)
	const jobs, rounds = 4, 15
	var group sync.WaitGroup
	ids := make([][]string, jobs)
	for n := range jobs {
		w.put(fmt.Sprint(n), "start")
	}
	before := w.snapshot()
	for n := range jobs {
		j := w.start()
		group.Go(func() {
			for i := range rounds {
				j.write(fmt.Sprint(n), fmt.Sprint(i))
				j.write(fmt.Sprint(n, "-", i), "")
				if i%4 == 0 {
					ids[n] = append(ids[n], idsIn(j.sofar())...)
				}
				w.Sweep()
			}
			ids[n] = append(ids[n], idsIn(j.end())...)
		})
	}
	group.Wait()
	for _, own := range ids {
		group.Go(func() {
			for i := range own {
				w.undo(own[len(own)-1-i])
			}
		})
	}
	group.Wait()
	w.is(before, "after all the undos")
}

// A task is what another process is to do in a world.
type task struct {
	Home, State, Root string
	Inputs            policy.Inputs
	Undo              string // the id to undo, in place of deleting the tree
	Full              bool   // no file can grow
}

// TestOtherProcess is the body of the processes that the tests below start.
func TestOtherProcess(t *testing.T) {
	var todo task
	if json.Unmarshal([]byte(os.Getenv("UNDO_TEST_TASK")), &todo) != nil {
		t.Skip("runs only as a child of other tests")
	}
	w := &world{reporter: t, root: todo.Root, inputs: todo.Inputs, jobs: 100}
	w.cfg = &config.Config{Home: todo.Home, StateDir: todo.State, Undo: config.Undo{Enabled: true, MaxMB: 64, KeepDays: 7}}
	w.reopen()
	if todo.Full {
		signal.Ignore(syscall.SIGXFSZ)
		w.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{}))
	}
	fmt.Println("ready")
	if todo.Undo != "" {
		_, _, err := w.try(todo.Undo)
		fmt.Println(err)
		return
	}
	j := w.start()
	j.rename("tree", "moved")
	j.removeTree("moved")
	_ = j.journal.Close()
	summary, _ := w.Collect(j.name, Meta{Ended: time.Now()})
	fmt.Println(notes(summary))
}

// spawn starts a task, and returns when it is about to begin.
func (w *world) spawn(todo task) (*exec.Cmd, *bufio.Reader) {
	todo.Home, todo.State, todo.Root, todo.Inputs = w.cfg.Home, w.cfg.StateDir, w.root, w.inputs
	encoded, _ := json.Marshal(todo)
	cmd := exec.Command(os.Args[0], "-test.run=^TestOtherProcess$")
	cmd.Env = append(os.Environ(), "UNDO_TEST_TASK="+string(encoded))
	pipe, err := cmd.StdoutPipe()
	w.must(err)
	w.must(cmd.Start())
	w.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	out := bufio.NewReader(pipe)
	_, err = out.ReadString('\n')
	w.must(err)
	return cmd, out
}

func plantTree(w *world, files int) {
	for i := range files {
		w.put(fmt.Sprintf("tree/%d/%d", i/100, i), fmt.Sprint("content ", i))
	}
}

func TestAKillAtAnyMomentLosesNothing(t *testing.T) {
	w := newWorld(t)
	plantTree(w, 120)
	whole := w.snapshot()
	// killAfter returns the change that the killed task left, if any.
	killAfter := func(wait time.Duration, todo task) string {
		earlier, _ := w.Latest()
		cmd, _ := w.spawn(todo)
		time.Sleep(wait)
		_, _ = cmd.Process.Kill(), cmd.Wait()
		if id, _ := w.Latest(); id != earlier {
			return id
		}
		return ""
	}
	for wait := 250 * time.Microsecond; wait < 100*time.Millisecond; wait *= 2 {
		if id := killAfter(wait, task{}); id != "" {
			deleted := w.snapshot()
			if interrupted := killAfter(wait, task{Undo: id}); interrupted != "" {
				w.undo(interrupted)
			}
			w.is(deleted, fmt.Sprint("after undoing an undo that was killed at ", wait))
			w.undo(id)
		}
		w.is(whole, fmt.Sprint("after undoing a job that was killed at ", wait))
	}
}

func TestAFullDiskStopsCommandsAndSpoilsNoUndo(t *testing.T) {
	w := newWorld(t)
	plantTree(w, 3)
	w.put("a", "alpha")
	id := w.run(func(j *job) { j.write("a", "new"); j.write("b", "new") }).ID
	said := func(todo task) string {
		_, out := w.spawn(todo)
		text, _ := out.ReadString(0)
		return text
	}

	after := w.snapshot()
	w.has(said(task{Undo: id, Full: true}), "nothing was undone")
	w.is(after, "after an undo with no room")

	said(task{Full: true})
	w.is(after, "after a command with no room")
	w.undo(id)
	w.holds("a", "alpha")
}
