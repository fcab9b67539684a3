package jobs

import (
	"cmp"
	"context"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

// Run answers [sdk.Call.Run]: it sees a command through, and leaves no job behind.
func (s *Service) Run(ctx context.Context, cmd sdk.Command) (sdk.Outcome, error) {
	if err := s.mayRun(); err != nil {
		return sdk.Outcome{}, err
	}
	if s.readOnly {
		narrowed := *s
		narrowed.scope = s.scope.ReadOnly()
		s = &narrowed
	}
	// A command that outlived the call could not report what it had changed.
	if deadline, ok := ctx.Deadline(); ok {
		const toEnd = 4 * time.Second
		left := max(time.Until(deadline)-toEnd, time.Millisecond)
		cmd.Timeout = min(cmp.Or(max(cmd.Timeout, 0), left), left)
	}
	started, err := s.start(ctx, jobctl.Command{Command: cmd})
	if err != nil {
		return sdk.Outcome{}, err
	}
	s.call.Note(started.Notes...)
	outcome := sdk.Outcome{Exit: statusKilled, Output: started.Output, Stderr: started.Stderr}
	if exit := started.Job.Exit; exit != nil {
		outcome.Exit = *exit
	} else if started.Job.TimedOut {
		outcome.Exit, outcome.TimedOut = statusTimedOut, true
	}
	if started.Whole {
		return outcome, nil
	}
	return outcome, s.collect(ctx, started.Job.ID, &outcome)
}

func (s *Service) mayRun() error {
	switch cfg := s.call.Config; {
	case s.grant.Access == config.AccessUnsandboxed:
	case !s.grant.Commands:
		return dispatch.Refusal("commands = false", "this plugin may not run commands").
			WithHint("its author can declare Needs.Commands, which the user then grants with `paddock plugin add`")
	case cfg.Jail != "" && !cfg.AllowExec:
		return dispatch.Refusal(policy.KeyJail, "no command runs on a server for one folder").
			WithHint("the user can start it with --allow-exec")
	}
	return nil
}

// collect ends what a job has left running, reads its output and forgets it.
func (s *Service) collect(ctx context.Context, id string, outcome *sdk.Outcome) error {
	snap, err := s.stop(ctx, id)
	if err != nil {
		return err
	}
	output, outErr := snap.readOutput(jobctl.OutputRequest{Limit: sdk.MaxOutput})
	stderr, errErr := snap.readOutput(jobctl.OutputRequest{Stderr: true, Limit: sdk.MaxOutput})
	outcome.Output, outcome.Stderr = output.Data, stderr.Data
	outcome.Truncated = max(snap.size, snap.stderrSize) > sdk.MaxOutput
	return cmp.Or(outErr, errErr, snap.record.Update(func(ledger *job.Ledger) error {
		s.call.Note(s.takeNotes(s.recorder(), snap, ledger)...)
		ledger.Forgotten = true
		return nil
	}))
}
