package command

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/sdk"
)

const (
	// maxWhole bounds the output that travels with a command's outcome.
	maxWhole = 64 << 10
	// quick is less than it takes a model to learn of a job and ask about it.
	quick = 500 * time.Millisecond
	// The statuses that stand for a command which Paddock ended, as timeout(1)
	// and a shell would give them.
	statusTimedOut = 124
	statusKilled   = 137
)

func (s *service) Run(ctx context.Context, cmd sdk.Command) (sdk.Outcome, error) {
	var impatient <-chan time.Time
	if cmd.Wait > 0 {
		impatient = time.After(cmd.Wait)
	}
	d, err := s.admit(ctx, cmd, false)
	if err != nil {
		return sdk.Outcome{}, err
	}
	d.launch.Timeout = s.call.Limits().CommandTimeoutMax
	if cmd.Timeout > 0 {
		d.launch.Timeout = min(cmd.Timeout, d.launch.Timeout)
	}
	l, err := s.launcherOf(d)
	if err != nil {
		return sdk.Outcome{}, err
	}
	if err := s.enter(ctx, d, l.record); err != nil {
		l.dismiss()
		return sdk.Outcome{}, err
	}
	l.begin(d)
	defer close(l.released)
	defer s.prepareStandby(d) // not sooner, or the two would compete
	s.call.Defer(func() {
		if s.call.Cancelled() { // its caller will never learn the job's name
			l.stop()
		}
	})

	select {
	case <-l.answered:
		if l.died {
			abandon(l.record, l.complaint, true)
		}
	case <-impatient:
	case <-ctx.Done():
		l.stop()
		return sdk.Outcome{}, ctx.Err()
	}
	return s.outcome(ctx, d, l)
}

const seeDoctor = "the user can run `paddock doctor`"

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
	outcome.Whole = e.state.Over() && e.size+e.stderrSize <= int64(min(maxWhole, s.call.Config.MaxOutputChars/2))
	if outcome.Whole {
		output, outErr := e.readOutput(sdk.OutputRequest{Limit: int(e.size)})
		stderr, errErr := e.readOutput(sdk.OutputRequest{Stderr: true, Limit: int(e.stderrSize)})
		if err := cmp.Or(outErr, errErr); err != nil {
			return sdk.Outcome{}, err
		}
		outcome.Output, outcome.Stderr = output.Data, stderr.Data
	}
	tell := func(ledger *job.Ledger) error {
		ledger.Audited = ledger.Audited || e.state.Over() // in the call's own end record
		ledger.Forgotten = ledger.Forgotten || outcome.Whole
		outcome.Notes = slices.Concat(d.notes, s.tell(ctx, d.books, e, ledger))
		return nil
	}
	// The record of a quick command goes at once. Another call may have found a
	// slower one, and be waiting on it or stopping it.
	l.forget = outcome.Whole && e.state.Cause == "" && outcome.Job.Elapsed < quick
	var err error
	if l.forget {
		err = tell(new(job.Ledger))
	} else {
		err = e.record.Update(tell)
	}
	return outcome, errGone(d.meta.Name, err)
}
