package command

import (
	"context"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/fence/explain"
	"github.com/paddock-mcp/paddock/core/internal/fence/setup"
	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/undo"
	"github.com/paddock-mcp/paddock/sdk"
)

// books are where a job's effects are entered, by a server and never by the
// launcher. They outlast the call that opened them.
type books struct {
	stateDir string
	audit    *audit.Log
	undo     *undo.Store
	log      hclog.Logger
}

func (s *service) books(fence *setup.Ready) books {
	cfg := s.call.Config
	return books{cfg.StateDir, s.call.Audit, undo.Open(cfg, fence.CommandPaths), s.log}
}

// update enters a job's exit and its last changes, if no server has yet.
func (b books) update(e *entry) {
	if e.ledger.Settled || !e.state.Over() && (e.ledger.Audited || !e.auditable()) {
		return
	}
	err := e.record.Update(func(ledger *job.Ledger) error {
		b.enterExit(e, ledger)
		if e.state.Over() {
			b.enterChanges(e, ledger)
		}
		return nil
	})
	if err != nil {
		b.log.Debug("cannot update a job's record", "job", e.meta.Name, "error", err)
	}
}

// auditable reports whether the job has an outcome for the audit log. A
// session's is that of its command, as its shell may stay for days.
func (e *entry) auditable() bool {
	return e.state.Failure == nil && (e.state.Over() || e.meta.Terminal && e.state.Status != nil)
}

func (b books) enterExit(e *entry, ledger *job.Ledger) {
	if ledger.Audited || !e.auditable() {
		return
	}
	err := b.audit.Job(e.meta.Call, e.meta.Name, e.status())
	if ledger.Audited = err == nil; err != nil {
		b.log.Error("cannot write the audit log", "error", err)
	}
}

// enterChanges makes an undo record of what the job has changed since the last one.
func (b books) enterChanges(e *entry, ledger *job.Ledger) {
	if ledger.Settled {
		return
	}
	summary, err := b.undo.Collect(string(e.record), undo.Meta{Tool: e.meta.Tool, Summary: e.title(), Ended: e.state.Ended})
	if err != nil {
		b.log.Warn("cannot record a job's changes for undo", "job", e.meta.Name, "error", err)
	}
	ledger.Notes, ledger.Settled = append(ledger.Notes, summary.Notes()...), e.state.Over()
	if summary.ID != "" {
		ledger.UndoID = summary.ID
	}
	if e.state.Cause == job.Lost {
		ledger.Notes = append(ledger.Notes, "[paddock: its launcher was killed, so it was ended; its status is unknown]")
	}
	if e.state.Fault != "" && ledger.Settled {
		ledger.Notes = append(ledger.Notes, "[paddock: the end of its output was lost: "+e.state.Fault+"]")
	}
}

// title is how the job appears in undo's history.
func (e *entry) title() string {
	if e.meta.Terminal {
		return "session " + e.meta.Name
	}
	return e.meta.Command
}

// tell gives the notes on a job that no call has given yet, and enters them in
// this call's audit record.
func (s *service) tell(ctx context.Context, b books, e *entry, ledger *job.Ledger) []string {
	b.enterExit(e, ledger)
	b.enterChanges(e, ledger)
	if ledger.UndoID != "" {
		s.call.NoteUndo(ledger.UndoID)
	}
	notes := slices.Concat(s.explain(ctx, e, ledger), ledger.Notes)
	ledger.Notes, ledger.UndoID = nil, ""
	return notes
}

// explain says what the fence has newly refused a job.
func (s *service) explain(ctx context.Context, e *entry, ledger *job.Ledger) []string {
	const clues = 16 << 10
	if e.meta.Unsandboxed != "" {
		return nil
	}
	c := explain.Command{Dir: e.meta.Dir, Denials: e.state.Denials[min(ledger.Denials, len(e.state.Denials)):]}
	ledger.Denials += len(c.Denials)

	// A typed command's status is not known, so its output is always searched.
	c.Failed = e.state.Status != nil && *e.state.Status != 0 || e.meta.Terminal && e.state.Entered > 0
	if c.Failed && e.size > ledger.Output {
		from := max(ledger.Output, e.size-clues)
		out, _ := e.readOutput(sdk.OutputRequest{Offset: from, Limit: int(e.size - from)}) // it only serves guesses
		c.Output, ledger.Output = string(out.Data), e.size
		if fence, err := s.call.Fence(ctx); err == nil {
			plan := fence.CommandPlan()
			c.Plan = &plan
		}
	}
	s.call.NoteBlocked(explain.Blocked(c)...)
	return explain.Notes(c)
}
