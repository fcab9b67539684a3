package command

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

// A launched is a launcher that this process started. It waits in its fence until
// it is either dismissed, or begun and later released.
type launched struct {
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
	books    books
}

// launch makes a record and starts a launcher on it, in the draft's fence. It
// uses nothing of the draft's command.
func (r *Runner) launch(d *draft) (*launched, error) {
	fence := job.Launch{Plan: d.launch.Plan}
	fence.Undo.Store = d.launch.Undo.Store
	record, err := job.Create(jobsFolder(d.books.stateDir), "", fence)
	if err != nil {
		return nil, errNoRecord(err)
	}
	l := &launched{
		record: record, cmd: launcher.JobCommand(d.launcher, record),
		answered: make(chan struct{}), released: make(chan struct{}),
	}
	says, err := l.start()
	if err != nil {
		_ = record.Remove() // it would be pruned in time
		return nil, sdk.Errorf(sdk.Unavailable, "cannot start the launcher: %v", err).WithHint(seeDoctor)
	}

	watch := func() {
		l.wait(says)
		r.finish(l)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		l.stop()
		go watch()
	} else {
		r.launched[l] = true
		r.background.Go(watch)
	}
	return l, nil
}

// start returns the launcher's standard output and error, as one pipe.
func (l *launched) start() (*os.File, error) {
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

func (l *launched) wait(says *os.File) {
	defer says.Close()
	text, err := bufio.NewReaderSize(io.LimitReader(says, 64<<10), 64).ReadString(0)
	l.died, l.complaint = err != nil, strings.TrimSpace(text)
	close(l.answered)
	_, _ = io.Copy(io.Discard, says) // waiting here ties up no thread
	_ = l.cmd.Wait()                 // the record holds the outcome
}

// smallestPipe is what can be written to any empty pipe without waiting.
const smallestPipe = 4 << 10

// begin hands the launcher its command.
func (l *launched) begin(d *draft) {
	l.books = d.books
	rest := d.launch
	rest.Plan = nil
	message, _ := json.Marshal(rest) // it holds nothing that could fail
	send := func() {
		defer l.input.Close()
		_, _ = l.input.Write(message) // if the launcher has died, wait finds out
	}
	if len(message) <= smallestPipe {
		send()
	} else {
		go send()
	}
}

// dismiss ends a launcher that has not been given a command.
func (l *launched) dismiss() {
	_ = l.input.Close() // it may have died, and been closed for that
	l.forget = true
	close(l.released)
}

// stop works from the launcher's first instant, as its control FIFO does not.
func (l *launched) stop() {
	_ = l.cmd.Process.Signal(syscall.SIGTERM) // it may have ended
}

// finish completes the record of a job whose launcher has exited.
func (r *Runner) finish(l *launched) {
	r.mu.Lock()
	delete(r.launched, l)
	r.mu.Unlock()
	<-l.released
	if l.forget {
		_ = l.record.Remove() // it would be pruned in time
		return
	}
	abandon(l.record, l.complaint, true)
	if e, err := load(l.record); err == nil {
		l.books.update(e)
	}
	r.tidy(l.books, true)
}
