//go:build linux

// Package broker performs a confined process's file and socket calls for it,
// as far as a [Policy] allows. It holds no rules of its own.
//
// The process cannot write any file itself, and its seccomp filter stops each
// call that names a path. The broker copies the arguments once, resolves the
// path to a descriptor, asks the policy about that descriptor's real path, and
// acts through the descriptor. So nothing that the caller swaps meanwhile, in
// memory or on disk, changes what is acted on. A call is left to the kernel only
// when the decision rests on its registers alone, or [Config.Advisory] names it.
package broker

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A Config describes a broker. Only Policy is required.
type Config struct {
	Policy Policy
	// Inside reports whether a thread is one of the confined ones, or ESRCH if
	// there is no such thread. By default those are this process's descendants.
	Inside func(tid int) (bool, error)

	// MakingFolder is called just before a folder comes to be at a path, by a Create or by
	// [Move.ByFolderRename], and what it returns just after.
	MakingFolder func(path string, by Op) (done func(made bool))

	// SocketRecord is a folder in which brokers list the sockets that were bound
	// under them, so that each counts the others' as [File.Own].
	SocketRecord string
	// OtherRecords are more such folders, which are only read.
	OtherRecords []string
	// UnrecordedSockets is a folder whose sockets are never listed.
	UnrecordedSockets string

	// Advisory holds those of [Exec], [Stat] and [Listen] that the policy should
	// be asked about. The kernel then reads the call's arguments again, so a
	// hostile caller can outrun the answer. No real protection may rest on it.
	Advisory Op
}

// A Broker serves the processes under one seccomp filter.
type Broker struct {
	policy   Policy
	inside   func(tid int) (bool, error)
	handlers map[uintptr]handler
	proc     procfs

	makingFolder func(path string, by Op) (done func(made bool))

	listener listener
	pool     pool
	replays  *replays // nil where the kernel does not interrupt a received call

	appending atomic.Bool // a regular file has been opened to be added to
	deep      deepNames
	drafts    drafts
	terminals terminals
	sockets   socketRecord
	abstract  abstractRecord
}

// New prepares a broker.
func New(config Config) (*Broker, error) {
	proc, err := openProcfs()
	if err != nil {
		return nil, fmt.Errorf("the fence needs /proc: %w", err)
	}
	if config.Inside == nil {
		config.Inside = proc.isDescendant
	}
	if config.MakingFolder == nil {
		config.MakingFolder = func(string, Op) func(bool) { return func(bool) {} }
	}
	return &Broker{
		makingFolder: config.MakingFolder,
		policy:       config.Policy, inside: config.Inside, handlers: handlers(config.Advisory), proc: proc,
		sockets: socketRecord{folder: config.SocketRecord, others: config.OtherRecords, except: config.UnrecordedSockets, known: map[string]bool{}},
	}, nil
}

// AdoptTerminals lets any terminal among the program's files be opened again by name.
func (b *Broker) AdoptTerminals(files []*os.File) {
	for _, f := range files {
		b.terminals.adoptFile(f)
	}
}

// Calls lists the system calls that the filter must send to a broker whose
// [Config.Advisory] is given.
func Calls(advisory Op) []uintptr { return slices.Collect(maps.Keys(handlers(advisory))) }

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

// Wait returns once no process is left under the filter that is being served.
func (b *Broker) Wait() { b.pool.running.Wait() }

// work receives and answers calls, until none can come or the pool has too many workers.
func (b *Broker) work() {
	// Without a umask and working folder of its own, it could only act wrongly.
	if err := unix.Unshare(unix.CLONE_FS); err != nil {
		fatal(fmt.Errorf("unshare: %w", err))
	}
	blockSignals()
	w := new(worker)
	defer w.closeStatus()
	for {
		request, err := b.listener.receive()
		if errors.Is(err, errNoCallers) {
			return
		} else if err != nil {
			fatal(err)
		}
		b.pool.begin()
		b.serve(&call{Broker: b, request: request, worker: w, file: -1})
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
	b.drafts.settle()
	if b.replays != nil {
		b.replays.serve(c)
		return
	}
	if c.perform() {
		c.answer()
		c.release()
	}
}
