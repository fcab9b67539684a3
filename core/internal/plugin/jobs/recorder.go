package jobs

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/explain"
	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/undo"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

// A recorder writes a job's outcome to the audit log, and its changes to the undo
// store. It outlasts the call that made it, as the job may.
type recorder struct {
	stateDir string
	audit    *audit.Log
	undo     *undo.Store
	git      *job.Git // nil if jobs have no relay
	log      hclog.Logger
}

func (s *Service) recorder() recorder {
	cfg := s.call.Config
	return recorder{cfg.StateDir, s.call.Audit, undo.Open(cfg, s.call.Scope.Commands), s.scope.Git, s.runner.log}
}

// update records a job's exit and its last changes, if no server has yet.
func (rec recorder) update(snap *snapshot) {
	if snap.ledger.Settled || !snap.state.Over() && (snap.ledger.Audited || !snap.auditable()) {
		return
	}
	err := snap.record.Update(func(ledger *job.Ledger) error {
		rec.logExit(snap, ledger)
		if snap.state.Over() {
			rec.saveChanges(snap, ledger)
		}
		return nil
	})
	if err != nil {
		rec.log.Debug("cannot update a job's record", "job", snap.meta.Name, "error", err)
	}
}

// auditable reports whether the job has an outcome for the audit log. A
// session's is that of its command, as its shell may stay for days.
func (snap *snapshot) auditable() bool {
	return snap.state.Failure == nil && (snap.state.Over() || snap.meta.Terminal && snap.state.Status != nil)
}

func (rec recorder) logExit(snap *snapshot, ledger *job.Ledger) {
	if ledger.Audited || !snap.auditable() {
		return
	}
	err := rec.audit.Job(snap.meta.Call, snap.meta.Name, snap.status())
	if ledger.Audited = err == nil; err != nil {
		rec.log.Error("cannot write the audit log", "error", err)
	}
}

// saveChanges makes an undo record of what the job has changed since the last one.
func (rec recorder) saveChanges(snap *snapshot, ledger *job.Ledger) {
	if ledger.Settled {
		return
	}
	summary, err := rec.undo.Collect(snap.undoName(), undo.Meta{Tool: snap.meta.Tool, Summary: snap.title(), Why: cmp.Or(ledger.Why, snap.meta.Why), Ended: snap.state.Ended})
	if err != nil {
		rec.log.Warn("cannot record a job's changes for undo", "job", snap.meta.Name, "error", err)
	}
	ledger.Notes, ledger.Settled = append(ledger.Notes, summary.Notes()...), snap.state.Over()
	if summary.ID != "" {
		ledger.UndoID = summary.ID
	} else if snap.meta.Unsandboxed != "" && snap.meta.Checkpoint != "" && !snap.meta.Terminal && ledger.Settled {
		ledger.Notes = append(ledger.Notes, "[paddock: no undo: nothing changed in its folder or the paths that it names, and no others were watched]")
	}
	if snap.state.Cause == job.Lost {
		ledger.Notes = append(ledger.Notes, "[paddock: its launcher was killed, so it was ended; its status is unknown]")
	}
	if snap.state.Fault != "" && ledger.Settled {
		ledger.Notes = append(ledger.Notes, "[paddock: the end of its output was lost: "+snap.state.Fault+"]")
	}
}

// undoName is how the undo store knows the job.
func (snap *snapshot) undoName() string { return cmp.Or(snap.meta.Checkpoint, string(snap.record)) }

// title is how the job appears in undo's history.
func (snap *snapshot) title() string {
	if snap.meta.Terminal {
		return "session " + snap.meta.Name
	}
	return snap.meta.Command
}

// takeNotes gives the notes on a job that no call has given yet, and adds them to
// this call's audit record.
func (s *Service) takeNotes(rec recorder, snap *snapshot, ledger *job.Ledger) []string {
	rec.logExit(snap, ledger)
	rec.saveChanges(snap, ledger)
	if snap.meta.Unsandboxed == "" {
		from, to := snap.state.Busy()
		if from.Equal(snap.state.Started) { // that event follows the start
			from = snap.meta.Created
		}
		s.scope.NoteToolFolders(from, to)
	}
	if slices.ContainsFunc(snap.state.Denials[min(ledger.Denials, len(snap.state.Denials)):], func(d fence.Denial) bool { return d.Checkout }) {
		s.mendWorkTree(rec, snap, ledger)
	}
	for _, note := range snap.state.Notes[min(ledger.Noted, len(snap.state.Notes)):] {
		ledger.Notes, ledger.Noted = append(ledger.Notes, "[paddock: "+note+"]"), ledger.Noted+1
	}
	if ledger.UndoID != "" {
		s.call.NoteUndo(ledger.UndoID)
	}
	notes := slices.Concat(s.explain(snap, ledger), ledger.Notes)
	ledger.Notes, ledger.UndoID = nil, ""
	return notes
}

// mendWorkTree takes back a command in which git has left a work tree half changed. One that has
// outlived its call is left as it is, since other work may rest on it by now.
func (s *Service) mendWorkTree(rec recorder, snap *snapshot, ledger *job.Ledger) {
	if ledger.UndoID == "" && ledger.Settled && s.call.Config.Undo.Enabled {
		return // it has changed nothing
	}
	if ledger.UndoID != "" && ledger.Settled && snap.meta.Call == s.call.ID && !snap.meta.Terminal {
		_, summary, err := rec.undo.Undo(context.Background(), undo.Request{ID: ledger.UndoID, Why: "git could not change the whole work tree"})
		if err == nil {
			ledger.Notes = append(slices.DeleteFunc(ledger.Notes, func(note string) bool { return strings.Contains(note, ledger.UndoID) }),
				"[paddock: git could not change the whole work tree, so all that the command had changed was taken back, as change "+summary.ID+"]")
			ledger.UndoID = summary.ID
			return
		}
	}
	ledger.Notes = append(ledger.Notes, "[paddock: git could not change the whole work tree: undo this change, or see git status, before any commit]")
}

// explain says what the fence has newly refused a job.
func (s *Service) explain(snap *snapshot, ledger *job.Ledger) []string {
	if snap.meta.Unsandboxed != "" {
		return nil
	}
	c := explain.Command{Advisor: s.scope.Advisor(), Dir: snap.meta.Dir, Denials: snap.state.Denials[min(ledger.Denials, len(snap.state.Denials)):]}
	ledger.Denials += len(c.Denials)

	// A typed command's status is not known, so its output is always searched.
	c.Failed = snap.state.Status != nil && *snap.state.Status != 0 || snap.meta.Terminal && snap.state.Entered > 0
	if c.Failed || !c.Backend.ReportsDenials {
		if c.Output = snap.unexplained(false, &ledger.Output, snap.size) + snap.unexplained(true, &ledger.Stderr, snap.stderrSize); c.Output != "" {
			c.Plan = new(s.planFor(snap.meta))
		}
	}
	s.call.NoteBlocked(explain.Blocked(c)...)
	return explain.Notes(c)
}

// unexplained returns the end of what a stream holds past the offset *done, and
// moves that to size.
func (snap *snapshot) unexplained(stderr bool, done *int64, size int64) string {
	const clues = 16 << 10
	from := max(*done, size-clues)
	if from >= size {
		return ""
	}
	*done = size
	out, _ := snap.readOutput(jobctl.OutputRequest{Stderr: stderr, Offset: from, Limit: int(size - from)}) // it only serves guesses
	return string(out.Data) + "\n"
}
