package command

import (
	"cmp"
	"context"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/launcher"
	"github.com/paddock-mcp/paddock/core/internal/launcher/proctree"
	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules"
	"github.com/paddock-mcp/paddock/sdk"
)

const allowRule = "commands.allow"

// onlyAllowed reports whether the user lists the commands that may run. A shell
// would then be a way around the list.
func (s *service) onlyAllowed() bool { return len(s.call.Config.Commands.Allow) > 0 }

func (s *service) NewTerminal(ctx context.Context, t sdk.Terminal) (sdk.Pane, error) {
	if !ValidName(t.Name) {
		return sdk.Pane{}, sdk.Errorf(sdk.InvalidArgument, "name must be 1 to 40 letters, digits, _ and -")
	}
	fence, err := s.call.Fence(ctx)
	if err != nil {
		return sdk.Pane{}, err
	}
	var d *draft
	args := launcher.PaneArgs
	switch {
	case t.Follow > 0:
		args, d = launcher.FollowArgs, &draft{
			meta:     job.Meta{Terminal: true, Call: s.call.ID, Tool: s.call.Tool, Unsandboxed: "not started by Paddock"},
			launch:   job.Launch{Follow: t.Follow, Stdin: t.Shown},
			launcher: launcherFor(fence), books: s.books(fence),
		}
	case t.Line == "" && s.onlyAllowed():
		return sdk.Pane{}, dispatch.Refusal(allowRule, "a session needs a command while only some commands are allowed").
			WithHint("give one that list_rules shows as allowed")
	default:
		if d, err = s.admit(ctx, sdk.Command{Line: t.Line, Dir: t.Dir}, true); err != nil {
			return sdk.Pane{}, err
		}
		if !s.onlyAllowed() {
			d.launch.Shell = interactive(fence.Shell, d.launch.Plan != nil)
		}
	}
	record, err := job.Create(jobsFolder(d.books.stateDir), t.Name, d.launch)
	if err != nil {
		return sdk.Pane{}, errNoRecord(err)
	}
	if err := s.enter(ctx, d, record); err != nil {
		_ = record.Remove() // it would be pruned in time
		return sdk.Pane{}, err
	}
	if len(d.notes) > 0 {
		_ = record.Update(func(ledger *job.Ledger) error { // the session is worth more than a note
			ledger.Notes = d.notes
			return nil
		})
	}
	e := entry{record: record, meta: d.meta}
	return sdk.Pane{Job: e.job(fence.Fingerprint()), Argv: args(d.launcher, record)}, nil
}

func (s *service) CheckInput(ctx context.Context, id, input string) error {
	if err := s.mayAct(); err != nil {
		return err
	}
	e, fence, err := s.find(ctx, id)
	if err != nil {
		return err
	}
	if err := s.mayTypeInto(e, fence.Fingerprint(), input); err != nil {
		return err
	}

	dir := cmp.Or(proctree.Dir(e.state.PID), e.meta.Dir, s.call.Dir)
	rules := s.rulesFor(fence)
	entered, _ := edit(e.ledger.Typed, input)
	judge := func(text string) cmdrules.Verdict { return rules.JudgeTyped(text, dir) }
	if err := s.obey(ctx, strictest(readings(e.ledger.Input, input, e.state.Prompt), input, judge)); err != nil {
		return withPieces(err, e.ledger.Open+e.ledger.Typed)
	}
	if strings.TrimSpace(entered) != "" {
		s.checkpoint(ctx, s.books(fence), e.record, e.meta, dir, func() []string { return rules.NamedPaths(entered, dir) })
		if e.state.Prompt { // elsewhere it is no command, and may be a password
			s.announce(e.meta, audit.Mask(entered))
		}
	}
	return errGone(e.meta.Name, e.record.Update(func(ledger *job.Ledger) error {
		ledger.Input = after(e.ledger.Input, input, e.state.Prompt)
		return nil
	}))
}

func (s *service) mayTypeInto(e *entry, fingerprint, input string) error {
	const rule = "outside_sandbox"
	name, reason := e.meta.Name, e.unsandboxed(fingerprint)
	s.call.NoteHow(how(reason))
	switch {
	case !e.meta.Terminal || e.state.Over():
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
