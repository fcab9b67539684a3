package launcher

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/launcher/proctree"
	"github.com/paddock-mcp/paddock/core/internal/platform"
)

// A family is a running program and all that descends from it.
type family struct {
	pid    int
	tree   func() *proctree.Tree
	exited chan struct{} // closed when the program has ended
	status int           // valid from then on
	gone   chan struct{} // closed when its descendants have ended too
}

// program prepares argv to run in a session of its own, where it has no
// terminal and a signal to its group cannot reach the launcher. A bare name is
// looked up on env's PATH.
func program(argv []string, dir string, env []string) (*exec.Cmd, error) {
	path, err := lookPath(argv[0], dir, env)
	if err != nil {
		return nil, err
	}
	return &exec.Cmd{
		Path: path, Args: argv, Dir: dir, Env: append([]string{}, env...),
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}, nil
}

func lookPath(name, dir string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	search := "/usr/bin:/bin"
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			search = value
		}
	}
	for _, folder := range filepath.SplitList(search) {
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(dir, folder)
		}
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); err == nil && !info.IsDir() && info.Mode()&0o111 != 0 {
			return path, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}

// unconfined is the [fence.Starter] of a program that has no fence.
var unconfined fence.Starter = (*exec.Cmd).Start

// startFamily starts cmd. The mark is how its orphans are recognised where the
// launcher cannot adopt them.
func startFamily(cmd *exec.Cmd, start fence.Starter, mark string) (*family, error) {
	adopts := platform.Current().AdoptsOrphans && proctree.Adopt()
	cmd.Env = append(slices.Clip(cmd.Env), proctree.MarkVariable+"="+mark)
	if err := start(cmd); err != nil {
		return nil, err
	}
	f := &family{pid: cmd.Process.Pid, exited: make(chan struct{}), gone: make(chan struct{})}
	f.tree = func() *proctree.Tree {
		if self := os.Getpid(); !adopts {
			return &proctree.Tree{Parent: self, Since: self, Session: f.pid, Mark: mark}
		}
		return &proctree.Tree{Parent: os.Getpid()}
	}
	go func() {
		defer close(f.gone)
		f.reap()
		if !adopts {
			awaitEmpty(f.tree())
		}
	}()
	return f, nil
}

// reap collects children until there are none. The program's status comes from
// the kernel, so nothing that the program writes can pass for it.
func (f *family) reap() {
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return
		case pid == f.pid && !closed(f.exited):
			f.status = status.ExitStatus()
			if status.Signaled() {
				f.status = 128 + int(status.Signal())
			}
			close(f.exited)
		}
	}
}

// awaitEmpty stands in for wait4, for processes that are not our children.
func awaitEmpty(tree *proctree.Tree) {
	for pause := 5 * time.Millisecond; len(tree.Members()) > 0; pause = min(2*pause, time.Second) {
		time.Sleep(pause)
	}
}

// end ends the whole family, and returns when it has gone or will not.
func (f *family) end(ask ...unix.Signal) {
	f.tree().End(ask...)
	f.awaitExit(time.Second)
}

func (f *family) awaitExit(limit time.Duration) {
	select {
	case <-f.exited:
	case <-time.After(limit):
	}
}

// goneWithin waits a little for the family to end by itself.
func (f *family) goneWithin(limit time.Duration) bool {
	select {
	case <-f.gone:
		return true
	case <-time.After(limit):
		// On a busy machine, finding that nothing is left can itself take that long.
		return len(f.tree().Members()) == 0
	}
}

// exitStatus is the program's status. One that could not even be killed counts
// as killed.
func (f *family) exitStatus() int {
	if closed(f.exited) {
		return f.status
	}
	return 128 + int(unix.SIGKILL)
}

// waitAndCleanUp waits for the program to exit or for a request to stop, ends the rest
// of the family, and returns the program's status.
func (f *family) waitAndCleanUp(stop <-chan os.Signal) int {
	select {
	case <-f.exited:
		if f.goneWithin(10 * time.Millisecond) {
			return f.status
		}
	case <-stop:
	}
	f.end(unix.SIGTERM)
	return f.exitStatus()
}

// stopRequests delivers the signals that ask the launcher to end, and a SIGHUP
// when its parent dies.
func stopRequests(parent int) chan os.Signal {
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, unix.SIGTERM, unix.SIGINT, unix.SIGHUP)
	go func() {
		proctree.AwaitOrphaned(parent)
		stop <- unix.SIGHUP
	}()
	return stop
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
