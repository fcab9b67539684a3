//go:build linux

package main

import (
	"encoding/gob"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence/linux/broker"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/filter"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/landlock"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/thread"
	"github.com/paddock-mcp/paddock/core/internal/rehearsal/sbpl"
)

// confine puts the calling thread under the profile, and keeps the goroutine on
// it. The other threads end when this one executes a program.
func confine(source profileSource, profile *sbpl.Profile) error {
	runtime.LockOSThread()
	abi, err := landlock.Current()
	if errors.Is(err, unix.EOPNOTSUPP) { // the filter's answer: sandboxes do not nest
		return unix.EPERM
	} else if err != nil {
		return errors.New("the stand-in needs a kernel with Landlock")
	}
	if scope, err := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope"); err == nil && strings.TrimSpace(string(scope)) != "0" {
		return errors.New("the stand-in needs kernel.yama.ptrace_scope set to 0")
	}
	// Root becomes as weak as a Mac's user, and so does the supervisor that acts for it.
	if err := errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), thread.DropCapabilities(syscall.RawSyscall)); err != nil {
		return err
	}

	setup := supervisorSetup{Source: source, Mark: newMark(), Killable: abi.Refers()}
	control, err := startSupervisor()
	if err != nil {
		return err
	}
	defer control.Close()
	if err := gob.NewEncoder(control).Encode(setup); err != nil {
		return err
	}
	if err := awaitSupervisor(control); err != nil {
		return err
	}
	if err := errors.Join(setup.Mark.take(), forbidWrites(abi)); err != nil {
		return err
	}
	listener, err := filter.New(filterOptions(profile)).Install(setup.Killable)
	if err != nil {
		return err
	}
	// Once this copy is closed, a supervisor that has died fails every call instead of hanging it.
	err = unix.Sendmsg(int(control.Fd()), []byte{0}, unix.UnixRights(listener), nil, 0)
	return errors.Join(err, unix.Close(listener))
}

// forbidWrites leaves the supervisor as the only way to change a file, and keeps
// a debugger from reaching outside.
func forbidWrites(abi landlock.ABI) error {
	layer, err := landlock.New(abi.Writes(), false)
	if err != nil {
		return err
	}
	defer layer.Close()
	// For TIOCGPTPEER, which opens the other end of a terminal that the caller made.
	return errors.Join(layer.Grant("/dev/pts", landlock.WriteFile), layer.ApplyToThread())
}

// filterOptions sends to the supervisor only what the profile may deny, because
// each call that goes there is slow, and can fail with EINTR.
func filterOptions(profile *sbpl.Profile) filter.Options {
	return filter.Options{
		Brokered: broker.Calls(advisory(profile)), BrokerPID: os.Getpid(),
		Listings: profile.MayDeny("file-read-data"), RestartAfterChild: true,
		Signals: profile.MayDeny("signal"),
		NoForks: !profile.Allows("process-fork", sbpl.Request{}),
		// A datagram names its peer where the broker cannot see it. So unless every
		// host is in reach, there is only TCP.
		Network: true, Proxied: !profile.Allows("network-outbound", sbpl.Request{Host: sbpl.OtherHost}),
	}
}

// advisory lists the operations that the broker cannot perform, and only asks about.
func advisory(profile *sbpl.Profile) broker.Op {
	ops := broker.Exec // whatever the profile says, a setuid program never starts
	if profile.MayDeny("file-read-metadata") {
		ops |= broker.Stat
	}
	if profile.MayDeny("network-inbound") {
		ops |= broker.Listen
	}
	return ops
}

// A mark tells the processes of one sandbox from all others, even when they have
// lost their parent and left their session. It is kept as the limit on file
// locks, which children inherit, anyone can read, and Linux has long ignored.
type mark uint64

func newMark() mark { return mark(1<<62 | rand.Uint64N(1<<62)) }

// take marks this process and its later descendants.
func (m mark) take() error {
	if err := unix.Prlimit(0, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: uint64(m), Max: uint64(m)}, nil); err != nil {
		return fmt.Errorf("the stand-in needs no hard limit on file locks (%s)", describe(err))
	}
	return nil
}

// carriedBy reports whether a thread has the mark, or ESRCH if there is no such thread.
func (m mark) carriedBy(tid int) (bool, error) {
	var limit unix.Rlimit
	if err := unix.Prlimit(tid, unix.RLIMIT_LOCKS, nil, &limit); errors.Is(err, unix.ESRCH) {
		return false, err
	}
	return limit.Max == uint64(m), nil
}
