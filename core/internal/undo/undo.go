package undo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/policy/near"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/core/internal/undo/restore"
	"github.com/paddock-mcp/paddock/sdk"
)

// maxConflicts is how many conflicts a failure spells out.
const maxConflicts = 20

// A Request asks to take one change back.
type Request struct {
	ID string
	// Paths, if there are any, limit it to those files and folders. They are absolute.
	Paths  []string
	DryRun bool
}

// Undo takes a change back, all or nothing, and reports what it did. The
// summary is that of the undo itself, and is worth showing even with an error.
func (s *Store) Undo(ctx context.Context, req Request) (report string, summary Summary, err error) {
	// Two undos at once could each pass its checks and then spoil the other's.
	if release, err := disk.LockPath(filepath.Join(s.dir, changesFolder)); err == nil {
		defer release()
	}
	c, dir, release, err := s.open(req.ID)
	if err != nil {
		return "", summary, err
	}
	defer release()
	paths, notes := asRecorded(c, req.Paths)
	later := s.laterThan(c)
	plan, err := restore.New(c, dir, paths, s.coverage, later)
	if err == nil {
		err = s.checkPlan(c, plan, later)
	}
	if err != nil {
		return "", summary, err
	}
	if req.DryRun {
		return s.report(c, plan, "dry run: undoing change "+c.ID+" would do this, and nothing was done") + notes, summary, nil
	}
	if summary, err = s.apply(ctx, c, plan); err != nil {
		return "", summary, err
	}
	return s.report(c, plan, "undid change "+c.ID) + notes, summary, nil
}

// asRecorded spells each path as the record does. The record names a link itself,
// and a folder on the way may have become one since, so links are resolved no
// further than it takes to meet the change. notes has a line, after a line
// break, for each path that was read as a near one.
func asRecorded(c *record.Change, paths []string) (spelled []string, notes string) {
	if len(paths) == 0 {
		return nil, ""
	}
	known := map[string]bool{}
	for _, fc := range c.FileChanges {
		for _, side := range fc.Sides() {
			for path := range record.Parents(side.Path + "/") {
				known[path] = true
			}
		}
	}
	spelled = make([]string, len(paths))
	for i, path := range paths {
		if path = filepath.Clean(path); !known[path] {
			path = filepath.Join(policy.Real(filepath.Dir(path)), filepath.Base(path))
		}
		if !known[path] && known[policy.Real(path)] {
			path = policy.Real(path)
		}
		if _, err := os.Lstat(path); !known[path] && errors.Is(err, fs.ErrNotExist) {
			if found := near.Among(maps.Keys(known), path); found != path {
				path, notes = found, notes+"\n"+near.Note(path, show(found))
			}
		}
		spelled[i] = path
	}
	return spelled, notes
}

// checkPlan returns what forbids a plan, if anything does.
func (s *Store) checkPlan(c *record.Change, plan *restore.Plan, later laterChanges) error {
	switch {
	case len(plan.Unmatched) > 0:
		return sdk.Errorf(sdk.NotFound, "change %s saved nothing at %s", c.ID, showSome(plan.Unmatched)).
			WithHint("history with id=%s lists its files", c.ID)
	case plan.Refusal != nil:
		refused := sdk.Errorf(sdk.Refused, "nothing was undone: it would have to %s", show(plan.Refusal.Error()))
		refused.Rule = plan.Refusal.Rule.String()
		return refused.WithHint("paths restores only the files that you list")
	case len(plan.Conflicts) > 0:
		var lines strings.Builder
		for _, conflict := range plan.Conflicts[:min(len(plan.Conflicts), maxConflicts)] {
			fmt.Fprintf(&lines, "\n%s %s", show(conflict.Path), show(conflict.Reason))
			if ids := later.responsible(conflict.Causes); len(ids) > 0 {
				fmt.Fprintf(&lines, " (by change %s)", showSome(ids))
			}
		}
		if more := len(plan.Conflicts) - maxConflicts; more > 0 {
			fmt.Fprintf(&lines, "\nand %d more", more)
		}
		return sdk.Errorf(sdk.Conflict, "nothing was undone, because there is later work in the way of change %s:%s", c.ID, &lines).
			WithHint("undo the later changes first (see history), or list in paths only the files to restore")
	case len(plan.FileChanges()) == 0 && len(plan.ObjectsLeft) > 0:
		return sdk.Errorf(sdk.Conflict, "there is nothing left to undo of change %s but git's objects, which stay", c.ID)
	case len(plan.FileChanges()) == 0:
		return sdk.Errorf(sdk.Conflict, "there is nothing left to undo of change %s: its files are already as they were", c.ID)
	case slices.ContainsFunc(c.Gaps, func(g record.Gap) bool { return g.Reason != record.PackagesLeftOut }) && plan.Displaced() > s.maxBytes:
		// One of them may be the only copy of what could not be saved, as after a move to another disk.
		return sdk.Errorf(sdk.TooLarge, "nothing was undone: change %s was not saved in full, and the files that "+
			"undoing it would remove are too large to save (undo.max_mb)", c.ID).
			WithHint("paths restores only the files that you list")
	}
	return nil
}

func (s *Store) apply(ctx context.Context, c *record.Change, plan *restore.Plan) (Summary, error) {
	scratch, remove, err := s.scratch()
	if err != nil {
		return Summary{}, asUndoError(err)
	}
	rec := s.Begin(Meta{Tool: undoTool, Summary: undoOf + c.ID})
	err = plan.Apply(ctx, restore.Workspace{Scratch: scratch, Changing: rec.changing})
	remove()                   // first, so that the files which the journal kept by link have no other name
	summary, _ := rec.Commit() // the summary tells of a failure
	return summary, asUndoError(err)
}

func asUndoError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, restore.ErrPartial):
		return sdk.Errorf(sdk.Internal, "%v", err).WithHint("history shows the steps that were taken, as a change of their own")
	case errors.Is(err, restore.ErrChanged), errors.Is(err, fs.ErrExist), errors.Is(err, os.ErrNotExist),
		errors.Is(err, syscall.ELOOP), errors.Is(err, syscall.ENOTDIR):
		return sdk.Errorf(sdk.Conflict, "nothing was undone: %v", err).WithHint("something else is changing these files")
	case errors.Is(err, restore.ErrDamaged):
		return sdk.Errorf(sdk.Unavailable, "nothing was undone: %v", err).WithHint("paths restores only the files that you list")
	}
	return sdk.AsError(fmt.Errorf("nothing was undone: %w", err))
}

func (s *Store) report(c *record.Change, plan *restore.Plan, title string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s (%s)\n", title, count(record.Count(plan.FileChanges()), "file"))
	listFileChanges(&out, plan.FileChanges(), describeUndo)
	if len(plan.Staying) > 0 {
		fmt.Fprintf(&out, "keep      %s, for the caches or packages inside\n", showSome(plan.Staying))
	}
	if len(plan.ObjectsLeft) > 0 {
		fmt.Fprintf(&out, "keep      the new objects in %s, which later work may need; git gc clears unused ones\n", showSome(plan.ObjectsLeft))
	}
	if len(plan.Rewritten) > 0 {
		fmt.Fprintf(&out, "a program wrote to %s after its deletion, and that is included\n", showSome(plan.Rewritten))
	}
	s.listGaps(&out, c)
	return strings.TrimSuffix(out.String(), "\n")
}

func describeUndo(fc record.FileChange) string {
	switch {
	case fc.Before == nil:
		return "remove    " + showState(fc.After)
	case fc.Moved:
		return "move      " + showState(fc.After) + " back to " + showState(fc.Before)
	case fc.Survives():
		return fmt.Sprintf("mode      %s (back to %04o)", showState(fc.Before), fc.Before.Mode)
	default:
		return "restore   " + showState(fc.Before)
	}
}
