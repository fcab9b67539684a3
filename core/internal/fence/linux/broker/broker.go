//go:build linux

// Package broker performs a fenced process's file and socket calls for it.
//
// The process cannot write any file itself, and its filter stops each call that
// names a path. The broker copies the arguments once, resolves the path to a
// descriptor, judges that descriptor's real path, and acts through the
// descriptor. So nothing that the caller swaps meanwhile, in memory or on disk,
// changes what is acted on. A call is let through to the kernel only when the
// decision rests on its registers alone.
//
// One invariant makes this safe with no lock, even between the brokers of
// different commands: no fenced call changes the class of an existing file. A
// descriptor that was judged stays as judged, wherever it is moved. The one
// exception is a folder that enters a package folder during another call, which
// can shed or gain only the patterns that are lifted there.
package broker

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// A Broker serves one process tree, all of which descends from this process.
type Broker struct {
	plan     *fence.Plan
	paths    *policy.Paths
	observer fence.Observer
	handlers map[uintptr]handler
	proc     procfs

	listener listener
	pool     pool
	replays  *replays // nil where the kernel does not interrupt a received call

	terminals terminals
	sockets   socketRecord
	abstract  abstractRecord
	started   atomic.Bool // the first program has been let through
}

// New prepares a broker.
func New(plan *fence.Plan, paths *policy.Paths, observer fence.Observer) (*Broker, error) {
	proc, err := openProcfs()
	if err != nil {
		return nil, fmt.Errorf("the fence needs /proc: %w", err)
	}
	return &Broker{
		plan: plan, paths: paths, observer: observer, handlers: handlers(), proc: proc,
		sockets: socketRecord{folder: plan.SocketRecord, known: map[string]bool{}},
	}, nil
}

// AdoptTerminals lets any terminal among the program's files be opened again by name.
func (b *Broker) AdoptTerminals(files []*os.File) {
	for _, f := range files {
		b.terminals.adoptFile(f)
	}
}

// Calls lists the system calls that the filter must send to the broker.
func (b *Broker) Calls() []uintptr { return slices.Collect(maps.Keys(b.handlers)) }

// Serve answers the listener's calls in the background, until no process is
// left under its filter. killable says how the filter was installed.
func (b *Broker) Serve(fd int, killable bool) error {
	b.listener = listener(fd)
	if err := b.listener.prepare(); err != nil {
		return err
	}
	if !killable {
		b.replays = new(replays)
	}
	b.pool.start(b.work)
	return nil
}

// work is one worker's life.
func (b *Broker) work() {
	// Without a umask and working folder of its own, it could only act wrongly.
	if err := unix.Unshare(unix.CLONE_FS); err != nil {
		fatal(fmt.Errorf("unshare: %w", err))
	}
	blockSignals()
	desk := new(desk)
	defer desk.clear()
	for {
		request, err := b.listener.receive()
		if errors.Is(err, errNoCallers) {
			return
		} else if err != nil {
			fatal(err)
		}
		b.pool.begin()
		b.serve(&call{Broker: b, request: request, desk: desk, file: -1})
		if !b.pool.end() {
			return
		}
	}
}

// fatal ends the broker. Every brokered call then fails with ENOSYS.
func fatal(err error) {
	fmt.Fprintln(os.Stderr, "paddock-fence: the broker stopped:", err)
	os.Exit(125)
}

func (b *Broker) serve(c *call) {
	if b.replays != nil {
		b.replays.serve(c)
		return
	}
	if c.perform() {
		c.answer()
		c.release()
	}
}

// report tells the observer of a denial each time. Only the observer knows
// where one of a session's commands ends, and so what is a repeat.
func (b *Broker) report(op, target string, rule policy.Rule) {
	b.observer.Denied(fence.Denial{Op: op, Target: target, Rule: rule})
}
