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
	"github.com/paddock-mcp/paddock/core/internal/undo/compose"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/core/internal/undo/restore"
	"github.com/paddock-mcp/paddock/sdk"
)

// maxConflicts is how many conflicts a failure spells out.
const maxConflicts = 20

// A Request asks to take a change back.
type Request struct {
	ID string
	// AndLater takes all later changes back with it.
	AndLater bool
	// Paths, if there are any, limit it to those files and folders. They are absolute.
	Paths  []string
	DryRun bool
	// Why is shown in the history.
	Why string
}

// A Report says what an undo did, or would do.
type Report struct {
	Span   Span `json:"span"`
	DryRun bool `json:"dry_run,omitempty"`
	// Files are the file changes that are taken back: each goes from its After to its Before.
	Files Files `json:"files"`
	// Gaps are what does not come back.
	Gaps Gaps `json:"gaps"`
	// Staying, ObjectsLeft and Rewritten are as in [restore.Plan].
	Staying     []string     `json:"staying,omitempty"`
	ObjectsLeft []string     `json:"objects_left,omitempty"`
	Rewritten   []string     `json:"rewritten,omitempty"`
	Respelled   []Respelling `json:"respelled,omitempty"`
}

// A Respelling is a path of a request, and the one in the record that it was taken for.
type Respelling struct {
	Asked string `json:"asked"`
	Found string `json:"found"`
}

// Undo takes a change back, all or nothing, and reports what it did. The
// summary is that of the undo itself, and is worth showing even with an error.
func (s *Store) Undo(ctx context.Context, req Request) (report Report, summary Summary, err error) {
	if req.AndLater {
		s.catchUp()
	}
	// Two undos at once could each pass its checks and then spoil the other's.
	if release, err := disk.LockPath(filepath.Join(s.dir, changesFolder)); err == nil {
		defer release()
	}
	c, release, err := s.open(req.ID, req.AndLater)
	if err != nil {
		return report, summary, err
	}
	defer release()
	paths, respelled := asRecorded(c.Change, req.Paths)
	later := s.laterThan(c)
	plan, err := restore.New(c.Change, c.dir, paths, s.coverage, later)
	if err == nil {
		err = s.checkPlan(c, plan, later)
	}
	if err != nil {
		return report, summary, err
	}
	if !req.DryRun {
		if summary, err = s.apply(ctx, c, plan, req.Why); err != nil {
			return report, summary, err
		}
	}
	return s.report(c, plan, req.DryRun, respelled), summary, nil
}

// asRecorded spells each path as the record does. The record names a link itself,
// and a folder on the way may have become one since, so links are resolved no
// further than it takes to meet the change. Respelled has the paths
// that were read as a near one.
func asRecorded(c *record.Change, paths []string) (spelled []string, respelled []Respelling) {
	if len(paths) == 0 {
		return nil, nil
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
				path, respelled = found, append(respelled, Respelling{path, found})
			}
		}
		spelled[i] = path
	}
	return spelled, respelled
}

// checkPlan returns what forbids a plan, if anything does.
func (s *Store) checkPlan(c *span, plan *restore.Plan, later laterChanges) error {
	var conflicts []restore.Conflict
	for _, trail := range c.interrupted(plan.Chosen) {
		conflicts = append(conflicts, restore.Conflict{Path: trail.Paths[len(trail.Paths)-1], Reason: interruptedBefore + trail.Interrupted})
	}
	conflicts = append(conflicts, plan.Conflicts...)
	// Of several changes, what was made and removed again has left only a trail.
	unmatched := slices.DeleteFunc(plan.Unmatched, func(path string) bool {
		return slices.ContainsFunc(c.trails, func(t compose.Trail) bool { return policy.Within(t.Paths[0], path) })
	})
	switch {
	case len(unmatched) > 0:
		return sdk.Errorf(sdk.NotFound, "%s saved nothing at %s", c, showSome(unmatched)).
			WithHint("history with id=%s lists its files", c.ID)
	case plan.Refusal != nil:
		refused := sdk.Errorf(sdk.Refused, "nothing was undone: it would have to %s", show(plan.Refusal.Error()))
		refused.Rule = plan.Refusal.Rule.String()
		return refused.WithHint("paths restores only the files that you list")
	case len(conflicts) > 0:
		var lines strings.Builder
		for _, conflict := range conflicts[:min(len(conflicts), maxConflicts)] {
			fmt.Fprintf(&lines, "\n%s %s", show(conflict.Path), show(conflict.Reason))
			if ids := later.responsible(conflict.Causes); len(ids) > 0 {
				fmt.Fprintf(&lines, " (by change %s)", showSome(ids))
			}
		}
		if more := len(conflicts) - maxConflicts; more > 0 {
			fmt.Fprintf(&lines, "\nand %d more", more)
		}
		hint := "undo the later changes first, or all at once with and_later (see history), or list in paths only the files to restore"
		if len(c.parts) > 1 {
			hint = "start from a change after that work (see history), or list in paths only the other files"
		}
		return sdk.Errorf(sdk.Conflict, "nothing was undone, because there is later work in the way of %s:%s", c, &lines).WithHint("%s", hint)
	case len(plan.FileChanges()) == 0 && len(plan.ObjectsLeft) > 0:
		return sdk.Errorf(sdk.Conflict, "there is nothing left to undo of %s but git's objects, which stay", c)
	case len(plan.FileChanges()) == 0:
		return sdk.Errorf(sdk.Conflict, "there is nothing left to undo of %s: the files are already as they were", c)
	case slices.ContainsFunc(c.Gaps, func(g record.Gap) bool { return g.Reason != record.PackagesLeftOut }) && plan.Displaced() > s.maxBytes:
		// One of them may be the only copy of what could not be saved, as after a move to another disk.
		return sdk.Errorf(sdk.TooLarge, "nothing was undone: %s was not saved in full, and the files that "+
			"undoing it would remove are too large to save (undo.max_mb)", c).
			WithHint("paths restores only the files that you list")
	}
	return nil
}

func (s *Store) apply(ctx context.Context, c *span, plan *restore.Plan, why string) (Summary, error) {
	scratch, remove, err := s.scratch()
	if err != nil {
		return Summary{}, asUndoError(err)
	}
	rec := s.Begin(Meta{Tool: undoTool, Summary: undoOf + strings.TrimPrefix(c.String(), "change "), Why: why, undid: new(c.reversal(plan.Chosen))})
	if err = rec.Intend(); err == nil {
		err = plan.Apply(ctx, restore.Workspace{Scratch: scratch, Changing: rec.changing})
	}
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

func (s *Store) report(c *span, plan *restore.Plan, dryRun bool, respelled []Respelling) Report {
	files, _ := filesOf(plan.FileChanges(), 0)
	return Report{
		Span: c.Span, DryRun: dryRun, Files: files, Gaps: s.gapsOf(c.Change, plan.Chosen),
		Staying: plan.Staying, ObjectsLeft: plan.ObjectsLeft, Rewritten: plan.Rewritten, Respelled: respelled,
	}
}
