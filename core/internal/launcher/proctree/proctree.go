// Package proctree finds and ends every process that a command gave rise to,
// those that left its session or lost their parent included.
package proctree

import (
	"bytes"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// MarkVariable is the environment variable that holds a [Tree]'s mark.
const MarkVariable = "PADDOCK_JOB"

const (
	grace  = time.Second     // between asking a tree to end and killing it
	giveUp = 5 * time.Second // on processes that cannot be killed, such as setuid ones
)

// A Tree is a family of processes: those that any of its fields selects, and
// their descendants. Fields left at zero select nothing, and the calling
// process is never a member.
//
// Parent is enough while it lives and has called [Adopt] with success. Otherwise
// orphans are known only by their session or their mark.
type Tree struct {
	Parent  int    // its children
	Session int    // the members of this session
	Mark    string // processes that started with MarkVariable set to this

	// Since, if set, is a live process that is older than every member. It
	// spares reading the environment of all that came before.
	Since int

	// known keeps members, by pid and start, after what tied them to the tree
	// has gone.
	known map[int]int64
}

// process is one row of the system's process table. Zombies have none.
type process struct {
	pid, parent, session int
	start                int64 // in the system's own unit; with pid, it names one process for good
}

// Members lists the tree's live processes.
func (t *Tree) Members() []int {
	children := map[int][]process{}
	all := processes()
	var oldest int64
	if i := slices.IndexFunc(all, func(p process) bool { return p.pid == t.Since }); i >= 0 {
		oldest = all[i].start
	}
	var queue []process
	for _, p := range all {
		children[p.parent] = append(children[p.parent], p)
		if p.start >= oldest && t.selects(p) {
			queue = append(queue, p)
		}
	}
	var members []int
	t.known = map[int]int64{}
	for self := os.Getpid(); len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if _, seen := t.known[p.pid]; !seen && p.pid != self {
			t.known[p.pid] = p.start
			members = append(members, p.pid)
			queue = append(queue, children[p.pid]...)
		}
	}
	return members
}

func (t *Tree) selects(p process) bool {
	if start, ok := t.known[p.pid]; ok && start == p.start {
		return true
	}
	return t.Parent > 1 && p.parent == t.Parent ||
		t.Session > 1 && p.session == t.Session ||
		t.Mark != "" && hasMark(environment(p.pid), t.Mark)
}

func hasMark(environment []byte, mark string) bool {
	want := []byte(MarkVariable + "=" + mark)
	return slices.ContainsFunc(bytes.Split(environment, []byte{0}), func(entry []byte) bool {
		return bytes.Equal(entry, want)
	})
}

// End sends each member the given signals, allows a second for tidying up, and
// then kills what is left. It returns when the tree is gone, or when what
// remains has proved impossible to kill.
func (t *Tree) End(ask ...unix.Signal) {
	began, pause := time.Now(), time.Millisecond
	members := t.Members()
	for _, sig := range ask {
		signal(members, sig)
	}
	signal(members, unix.SIGCONT) // a stopped process cannot tidy up
	for len(members) > 0 && time.Since(began) < giveUp {
		if len(ask) == 0 || time.Since(began) >= grace {
			signal(members, unix.SIGKILL)
		}
		time.Sleep(pause)
		pause = min(2*pause, 50*time.Millisecond)
		members = t.Members()
	}
}

func signal(pids []int, sig unix.Signal) {
	for _, pid := range pids {
		_ = unix.Kill(pid, sig) // it may have ended since it was listed
	}
}
