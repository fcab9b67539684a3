package launcher

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/launcher/proctree"
)

// PaneArgs is the program for a tmux pane in which the record's job will run,
// until it ends or the pane closes.
func PaneArgs(launcher []string, record job.Record) []string {
	return slices.Concat(launcher, []string{"pane", string(record)})
}

// FollowArgs is the program that records a pane which someone else started. It
// takes the pane's output on its standard input.
func FollowArgs(launcher []string, record job.Record) []string {
	return slices.Concat(launcher, []string{"follow", string(record)})
}

// runPane runs the job in a second launcher, and stands where the server stands
// for a command: if either of the two is killed, the other ends the tree.
func runPane(record job.Record) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	if launch, err := record.Launch(); err == nil { // if not, the second launcher says why
		stop, err := ServeGit(record, launch.Confinement)
		if err != nil {
			return 0, err
		}
		defer stop()
	}
	// Whatever preceded "pane DIR" leads to Main again.
	cmd := JobCommand(append([]string{self}, os.Args[1:len(os.Args)-2]...), record)
	cmd.SysProcAttr = nil // it needs the pane's terminal
	cmd.Stdin, cmd.Stdout = os.Stdin, os.Stdout
	return watchOver(cmd, record)
}

// watchOver runs a job's launcher, and completes what it leaves undone.
func watchOver(cmd *exec.Cmd, record job.Record) (int, error) {
	complaints, stderr, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	cmd.Stderr = stderr
	stop := stopRequests(os.Getppid())
	f, err := startFamily(cmd, unconfined, string(record))
	_ = stderr.Close()
	if err != nil {
		return 0, err
	}
	complaint := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(io.LimitReader(complaints, 4<<10)) // a part of it will do
		complaint <- text
	}()
	select {
	case <-f.exited:
	case <-stop:
		_ = cmd.Process.Signal(unix.SIGTERM) // it may have ended already
		f.awaitExit(10 * time.Second)
	}
	f.end()

	state, err := record.State()
	if err != nil || state.Over() {
		return f.exitStatus(), nil // a missing record was stopped and forgotten
	}
	return f.exitStatus(), record.Lose(state, func() string { return string(<-complaint) })
}

// runFollow spools its input as the output of a terminal that it did not start.
func runFollow(record job.Record) error {
	launch, err := record.Launch()
	if err != nil {
		return err
	}
	s, err := supervise(record, launch, make(chan os.Signal, 1))
	if err != nil {
		return err
	}
	spool, err := s.spool(job.OutputFile)
	if err != nil {
		return err
	}
	spool([]byte(launch.Stdin))
	s.note(job.Event{Kind: job.Started, PID: launch.Follow, Pane: launch.Follow})

	hungUp := make(chan struct{})
	go func() {
		defer close(hungUp)
		relay(os.Stdin, spool)
	}()
	var cause job.Cause
	select {
	case <-hungUp:
	case <-s.stop:
		cause = job.Stopped
		(&proctree.Tree{Session: launch.Follow}).End(unix.SIGHUP, unix.SIGTERM)
	}
	return s.log.Add(job.Event{Kind: job.Ended, Cause: cause})
}

// relay hands all that r gives to sink.
func relay(r io.Reader, sink func([]byte)) {
	for buf := make([]byte, 16<<10); ; {
		n, err := r.Read(buf)
		if err != nil {
			return
		}
		sink(buf[:n])
	}
}
