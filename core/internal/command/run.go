package command

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/launcher"
	"github.com/paddock-mcp/paddock/sdk"
)

const (
	// maxWhole bounds the output that travels with a command's outcome.
	maxWhole = 64 << 10
	// The statuses that stand for a command which Paddock ended, as timeout(1)
	// and a shell would give them.
	statusTimedOut = 124
	statusKilled   = 137
)

// A launched is a launcher that this process started.
type launched struct {
	record job.Record
	cmd    *exec.Cmd

	answered  chan struct{} // closed when the command's outcome is recorded, or the launcher has died
	died      bool          // it was the latter
	complaint string        // and this is what it said

	// released is closed when the call has done with the job. If forget is set
	// by then, the call has told all there is to tell.
	released chan struct{}
	forget   bool
}

// stop works from the launcher's first instant, as its control FIFO does not.
func (l *launched) stop() {
	_ = l.cmd.Process.Signal(syscall.SIGTERM) // it may have ended
}

func (s *service) Run(ctx context.Context, cmd sdk.Command) (sdk.Outcome, error) {
	var impatient <-chan time.Time
	if cmd.Wait > 0 {
		impatient = time.After(cmd.Wait)
	}
	d, err := s.admit(ctx, cmd, false)
	if err != nil {
		return sdk.Outcome{}, err
	}
	if d.launch.Timeout = s.call.Limits().CommandTimeoutMax; cmd.Timeout > 0 {
		d.launch.Timeout = min(cmd.Timeout, d.launch.Timeout)
	}
	record, err := s.record(ctx, d)
	if err != nil {
		return sdk.Outcome{}, err
	}
	l, err := s.launch(d, record)
	if err != nil {
		_ = record.Remove() // it would be pruned in time
		return sdk.Outcome{}, sdk.Errorf(sdk.Unavailable, "cannot start the launcher: %v", err).WithHint(seeDoctor)
	}
	defer close(l.released)
	s.call.Defer(func() {
		if s.call.Cancelled() { // its caller will never learn the job's name
			l.stop()
		}
	})

	select {
	case <-l.answered:
		if l.died {
			abandon(record, l.complaint, true)
		}
	case <-impatient:
	case <-ctx.Done():
		l.stop()
		return sdk.Outcome{}, ctx.Err()
	}
	return s.outcome(ctx, d, l)
}

const seeDoctor = "the user can run `paddock doctor`"

// launch starts a job's launcher, and looks after it to its end.
func (r *Runner) launch(d *draft, record job.Record) (*launched, error) {
	says, out, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer out.Close()
	l := &launched{
		record: record, cmd: launcher.JobCommand(d.launcher, record),
		answered: make(chan struct{}), released: make(chan struct{}),
	}
	l.cmd.Stdout, l.cmd.Stderr, l.cmd.Dir = out, out, "/"
	if err := l.cmd.Start(); err != nil {
		return nil, errors.Join(err, says.Close())
	}

	watch := func() {
		defer says.Close()
		text, err := bufio.NewReader(io.LimitReader(says, 64<<10)).ReadString(0)
		l.died, l.complaint = err != nil, strings.TrimSpace(text)
		close(l.answered)
		_, _ = io.Copy(io.Discard, says) // waiting here ties up no thread
		_ = l.cmd.Wait()                 // the record holds the outcome
		r.finish(l, d.books)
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

// finish completes the record of a job whose launcher has exited.
func (r *Runner) finish(l *launched, b books) {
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
		b.update(e)
	}
	r.tidy(b, true)
}

// outcome reports on a command at the end of the call's wait.
func (s *service) outcome(ctx context.Context, d *draft, l *launched) (sdk.Outcome, error) {
	e := &entry{record: l.record, meta: d.meta}
	if err := e.read(); err != nil {
		return sdk.Outcome{}, errGone(d.meta.Name, err)
	}
	if err := e.failure(); err != nil {
		l.forget = true
		return sdk.Outcome{}, err
	}
	if !e.state.Done.IsZero() {
		s.call.NoteExit(e.status())
	}
	outcome := sdk.Outcome{Job: e.job("")}
	if !e.state.Over() || e.size+e.stderrSize > int64(min(maxWhole, s.call.Config.MaxOutputChars/2)) {
		err := e.record.Update(func(ledger *job.Ledger) error {
			ledger.Audited = ledger.Audited || e.state.Over() // in the call's own end record
			outcome.Notes = s.tell(ctx, d.books, e, ledger)
			return nil
		})
		return outcome, errGone(d.meta.Name, err)
	}

	output, err := e.readOutput(sdk.OutputRequest{Limit: int(e.size)})
	if err != nil {
		return sdk.Outcome{}, err
	}
	stderr, err := e.readOutput(sdk.OutputRequest{Stderr: true, Limit: int(e.stderrSize)})
	outcome.Whole, outcome.Output, outcome.Stderr = true, output.Data, stderr.Data
	outcome.Notes = s.tell(ctx, d.books, e, &job.Ledger{Audited: true})
	l.forget = true
	return outcome, err
}
