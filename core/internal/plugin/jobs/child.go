package jobs

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/launcher"
	"github.com/paddock-mcp/paddock/sdk"
)

// A child is a launcher process that this server started. It enters its fence and
// waits for a command. Its owner must either discard it, or send it a command and
// close released when the call is over.
type child struct {
	record job.Record
	cmd    *exec.Cmd
	input  io.WriteCloser

	answered  chan struct{} // closed when the command's outcome is recorded, or the launcher has died
	died      bool          // it was the latter
	complaint string        // and this is what it said

	// released is closed when the call has done with the job. If forget is set
	// by then, the call has told all there is to tell.
	released chan struct{}
	forget   bool
	recorder recorder
}

// launch makes a record and starts a launcher on it, for a command like c
// but with the given confinement. It does not send it the command.
func (r *Runner) launch(c *command, confinement job.Confinement) (*child, error) {
	record, err := job.Create(jobsFolder(c.recorder.stateDir), "", job.Launch{Confinement: confinement})
	if err != nil {
		return nil, errNoRecord(err)
	}
	l := &child{
		record: record, cmd: launcher.JobCommand(c.launcher, record),
		answered: make(chan struct{}), released: make(chan struct{}),
	}
	var says *os.File
	stopGit, err := launcher.ServeGit(record, confinement)
	if err == nil {
		if says, err = l.start(); err != nil {
			stopGit()
		}
	}
	if err != nil {
		_ = record.Remove() // it would be pruned in time
		return nil, sdk.Errorf(sdk.Unavailable, "cannot start the launcher: %v", err).WithHint(seeDoctor)
	}

	watch := func() {
		l.wait(says)
		stopGit()
		r.finish(l)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		l.stop()
		go watch()
	} else {
		r.children[l] = true
		r.background.Go(watch)
	}
	return l, nil
}

// start returns the launcher's standard output and error, as one pipe.
func (l *child) start() (*os.File, error) {
	says, out, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer out.Close()
	l.cmd.Stdout, l.cmd.Stderr, l.cmd.Dir = out, out, "/"
	if l.input, err = l.cmd.StdinPipe(); err == nil {
		err = l.cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, says.Close())
	}
	return says, nil
}

func (l *child) wait(says *os.File) {
	defer says.Close()
	text, err := bufio.NewReaderSize(io.LimitReader(says, 64<<10), 64).ReadString(0)
	l.died, l.complaint = err != nil, strings.TrimSpace(text)
	close(l.answered)
	_, _ = io.Copy(io.Discard, says) // waiting here ties up no thread
	_ = l.cmd.Wait()                 // the record holds the outcome
}

// smallestPipe is what can be written to any empty pipe without waiting.
const smallestPipe = 4 << 10

// send hands the launcher its command.
func (l *child) send(c *command) {
	l.recorder = c.recorder
	message, _ := json.Marshal(c.launch.Command) // it holds nothing that could fail
	write := func() {
		defer l.input.Close()
		_, _ = l.input.Write(message) // if the launcher has died, wait finds out
	}
	if len(message) <= smallestPipe {
		write()
	} else {
		go write()
	}
}

// discard ends a launcher that has not been given a command.
func (l *child) discard() {
	_ = l.input.Close() // it may have died, and been closed for that
	l.forget = true
	close(l.released)
}

// stop works from the launcher's first instant, as its control FIFO does not.
func (l *child) stop() {
	_ = l.cmd.Process.Signal(syscall.SIGTERM) // it may have ended
}

// finish completes the record of a job whose launcher has exited.
func (r *Runner) finish(l *child) {
	r.mu.Lock()
	delete(r.children, l)
	r.mu.Unlock()
	<-l.released
	if l.forget {
		_ = l.record.Remove() // it would be pruned in time
		return
	}
	closeLost(l.record, l.complaint, true)
	if snap, err := load(l.record); err == nil {
		l.recorder.update(snap)
	}
	r.schedulePruning(l.recorder, true)
}
