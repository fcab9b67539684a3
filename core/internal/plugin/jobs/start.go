package jobs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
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

// Start answers [jobctl.Start].
func (s *Service) Start(ctx context.Context, cmd jobctl.Command) (jobctl.Outcome, error) {
	if err := s.mayAct(); err != nil {
		return jobctl.Outcome{}, err
	}
	return s.start(ctx, cmd)
}

func (s *Service) start(ctx context.Context, cmd jobctl.Command) (jobctl.Outcome, error) {
	var impatient <-chan time.Time
	if cmd.Wait > 0 {
		impatient = time.After(cmd.Wait)
	}
	c, err := s.admit(ctx, cmd.Command, false)
	if err != nil {
		return jobctl.Outcome{}, err
	}
	c.launch.Timeout = s.call.Limits().CommandTimeoutMax
	if cmd.Timeout > 0 {
		c.launch.Timeout = min(cmd.Timeout, c.launch.Timeout)
	}
	l, err := s.runner.launcherOf(c)
	if err != nil {
		return jobctl.Outcome{}, err
	}
	if err := s.register(ctx, c, l.record); err != nil {
		l.discard()
		return jobctl.Outcome{}, err
	}
	l.send(c)
	defer close(l.released)
	defer s.runner.scheduleStandbys(c) // not sooner, or the two would compete
	s.call.Defer(func() {
		if s.call.Cancelled() { // its caller will never learn the job's name
			l.stop()
		}
	})

	select {
	case <-l.answered:
		if l.died {
			closeLost(l.record, l.complaint, true)
		}
	case <-impatient:
	case <-ctx.Done():
		l.stop()
		return jobctl.Outcome{}, ctx.Err()
	}
	return s.outcome(c, l)
}

const seeDoctor = "the user can run `paddock doctor`"

// outcome reports on a command at the end of the call's wait.
func (s *Service) outcome(c *command, l *child) (jobctl.Outcome, error) {
	snap := &snapshot{record: l.record, meta: c.meta}
	if err := snap.read(); err != nil {
		return jobctl.Outcome{}, errGone(c.meta.Name, err)
	}
	if err := snap.failure(); err != nil {
		l.forget = true
		return jobctl.Outcome{}, err
	}
	if !snap.state.Done.IsZero() {
		s.call.NoteExit(snap.status())
	}
	outcome := jobctl.Outcome{Job: snap.job("")}
	outcome.Whole = snap.state.Over() && snap.size+snap.stderrSize <= int64(min(maxWhole, s.call.Config.MaxOutputChars/2))
	if outcome.Whole {
		output, outErr := snap.readOutput(jobctl.OutputRequest{Limit: int(snap.size)})
		stderr, errErr := snap.readOutput(jobctl.OutputRequest{Stderr: true, Limit: int(snap.stderrSize)})
		if err := cmp.Or(outErr, errErr); err != nil {
			return jobctl.Outcome{}, err
		}
		outcome.Output, outcome.Stderr = output.Data, stderr.Data
	}
	report := func(ledger *job.Ledger) error {
		ledger.Audited = ledger.Audited || snap.state.Over() // in the call's own end record
		ledger.Forgotten = ledger.Forgotten || outcome.Whole
		outcome.Notes = slices.Concat(c.notes, s.takeNotes(c.recorder, snap, ledger))
		return nil
	}
	// The record of a quick command goes at once. Another call may have found a
	// slower one, and be waiting on it or stopping it.
	l.forget = outcome.Whole && snap.state.Cause == "" && outcome.Job.Elapsed < quick
	var err error
	if l.forget {
		err = report(new(job.Ledger))
	} else {
		err = snap.record.Update(report)
	}
	return outcome, errGone(c.meta.Name, err)
}
