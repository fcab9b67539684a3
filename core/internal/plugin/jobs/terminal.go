package jobs

import (
	"cmp"
	"context"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/launcher"
	"github.com/paddock-mcp/paddock/core/internal/launcher/proctree"
	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

const allowRule = "commands.allow"

// onlyAllowed reports whether the user lists the commands that may run. A shell
// would then be a way around the list.
func (s *Service) onlyAllowed() bool { return len(s.call.Config.Commands.Allow) > 0 }

// NewTerminal answers [jobctl.NewTerminal].
func (s *Service) NewTerminal(ctx context.Context, t jobctl.Terminal) (jobctl.Pane, error) {
	if !ValidName(t.Name) {
		return jobctl.Pane{}, sdk.Errorf(sdk.InvalidArgument, "name must be 1 to 40 letters, digits, _ and -")
	}
	if err := s.mayAct(); err != nil && t.Follow == 0 {
		return jobctl.Pane{}, err
	}
	var c *command
	var err error
	args := launcher.PaneArgs
	switch {
	case t.Follow > 0:
		args, c = launcher.FollowArgs, &command{
			meta:     job.Meta{Terminal: true, Call: s.call.ID, Tool: s.call.Tool, Unsandboxed: "not started by Paddock"},
			launch:   job.Launch{Command: job.Command{Follow: t.Follow, Stdin: t.Shown}},
			launcher: s.launcherArgs(), recorder: s.recorder(),
		}
	case t.Line == "" && s.onlyAllowed():
		return jobctl.Pane{}, dispatch.Refusal(allowRule, "a session needs a command while only some commands are allowed").
			WithHint("give one that list_rules shows as allowed")
	default:
		if c, err = s.admit(ctx, sdk.Command{Line: t.Line, Dir: t.Dir, WillChange: t.WillChange}, true); err != nil {
			return jobctl.Pane{}, err
		}
		if !s.onlyAllowed() {
			c.launch.Shell = interactive(s.call.Config.Commands.Shell, c.launch.Plan)
		}
	}
	record, err := job.Create(jobsFolder(c.recorder.stateDir), t.Name, c.launch)
	if err != nil {
		return jobctl.Pane{}, errNoRecord(err)
	}
	if err := s.register(ctx, c, record); err != nil {
		_ = record.Remove() // it would be pruned in time
		return jobctl.Pane{}, err
	}
	if len(c.notes) > 0 {
		_ = record.Update(func(ledger *job.Ledger) error { // the session is worth more than a note
			ledger.Notes = c.notes
			return nil
		})
	}
	snap := snapshot{record: record, meta: c.meta}
	return jobctl.Pane{Job: snap.job(s.scope.Fingerprint), Argv: args(c.launcher, record)}, nil
}

// CheckInput answers [jobctl.CheckInput].
func (s *Service) CheckInput(ctx context.Context, id, input string) error {
	if err := s.mayAct(); err != nil {
		return err
	}
	snap, err := s.find(id)
	if err != nil {
		return err
	}
	if err := s.mayTypeInto(snap, s.scope.Fingerprint, input); err != nil {
		return err
	}

	dir := cmp.Or(proctree.Dir(snap.state.PID), snap.meta.Dir, s.call.Dir)
	rules := s.scope.Rules()
	entered, _ := applyKeys(snap.ledger.Typed, input)
	s.call.LearnSecretsNear(rules.Places(entered, dir)...)
	judge := func(text string) cmdrules.Verdict { return rules.JudgeTyped(text, dir) }
	if err := s.enforce(ctx, strictest(possibleLines(snap.ledger.Input, input, snap.state.Prompt), input, judge)); err != nil {
		return withPieces(err, snap.ledger.Open+snap.ledger.Typed)
	}
	if strings.TrimSpace(entered) != "" {
		if err := s.checkpointTyped(ctx, snap, entered, dir); err != nil {
			return err
		}
		if snap.state.Prompt { // elsewhere it is no command, and may be a password
			s.announce(snap.meta, s.call.Audit.Mask(entered))
		}
	}
	return errGone(snap.meta.Name, snap.record.Update(func(ledger *job.Ledger) error {
		ledger.Input = pendingAfter(snap.ledger.Input, input, snap.state.Prompt)
		if s.call.Why != "" || snap.state.Prompt && snap.ledger.Typed == "" {
			ledger.Why = s.call.Audit.Mask(s.call.Why)
		}
		return nil
	}))
}

func (s *Service) mayTypeInto(snap *snapshot, fingerprint, input string) error {
	const rule = "outside_sandbox"
	name, reason := snap.meta.Name, snap.unsandboxed(fingerprint)
	s.call.NoteHow(how(reason))
	switch {
	case !snap.meta.Terminal || snap.state.Over():
		return sdk.Errorf(sdk.NotFound, "%s has no terminal to type into", name)
	case reason != "" && !s.call.Outside:
		return dispatch.Refusal(rule, "session %s counts as unsandboxed (%s), so every send needs outside_sandbox and a why", name, reason).
			WithHint("unless the user asked for work outside the fence, start a fenced session and use that")
	case reason == "" && s.call.Outside:
		return dispatch.Refusal(rule, "session %s is fenced, and nothing typed into it can leave the fence", name).
			WithHint("send it without outside_sandbox")
	case s.onlyAllowed() && input != string(interrupt):
		return dispatch.Refusal(allowRule, "a session takes only the key C-c while only some commands are allowed").
			WithHint("use run or session_start for an allowed command")
	}
	return nil
}

// withPieces adds to a refusal that the line's earlier pieces are still there.
func withPieces(err error, pieces string) error {
	if e := sdk.AsError(err); e.Code == sdk.Refused && pieces != "" {
		return e.WithHint("%s", strings.TrimPrefix(e.Hint+"; the start of the line is still typed, and key=C-c clears it", "; "))
	}
	return err
}
