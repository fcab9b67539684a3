package checkpoint

import (
	"context"
	"maps"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// A span is one path's state before the first of several changes and after the last.
type span struct{ before, after *record.State }

// excludeOthers brings a manifest up to date with what other calls are known to have
// changed since it was taken, so that its job is not blamed for that too. A path
// that the job has also changed stays as it was. It reports whether it did anything.
func (mgr *Manager) excludeOthers(m *manifest, session bool) (changed bool) {
	spans := mgr.spans(m, session)
	if len(spans) == 0 {
		return false
	}
	for i := range m.Trees {
		t := &m.Trees[i]
		files := make(map[string]file, len(t.Files))
		for _, f := range t.Files {
			files[f.Path] = f
		}
		for path, s := range spans {
			var was *disk.Info
			if f, ok := files[path]; ok {
				was = &f.Info
			}
			if !t.holds(path) || !describes(s.before, was) {
				continue
			}
			if now, err := disk.Look(path); err == nil && describes(s.after, now) {
				changed = true
				if delete(files, path); now != nil {
					files[path] = file{Path: path, Info: *now}
				}
			}
		}
		t.Files = slices.Collect(maps.Values(files))
	}
	return changed
}

// spans passes over other checkpoints' changes unless this one is a session's.
// They only guess at their author, and a single command is the better guess.
func (mgr *Manager) spans(m *manifest, session bool) map[string]span {
	spans := map[string]span{}
	for _, c := range mgr.Since(m.Taken) {
		if len(c.Watched) > 0 && !session {
			continue
		}
		for _, fc := range c.FileChanges {
			if fc.Moved && fc.Before.Kind == disk.Dir {
				continue // its contents are not listed
			}
			if fc.Before != nil {
				s, known := spans[fc.Before.Path]
				if !known {
					s.before = fc.Before
				}
				spans[fc.Before.Path] = span{before: s.before}
			}
			if fc.After != nil {
				spans[fc.After.Path] = span{spans[fc.After.Path].before, fc.After}
			}
		}
	}
	return spans
}

func describes(state *record.State, info *disk.Info) bool {
	if state == nil || info == nil {
		return state == nil && info == nil
	}
	return state.ID == info.ID && state.Size == info.Size && state.MTime == info.MTime && state.Mode == info.Mode
}

// copyTrees makes the copies that a manifest's trees lack, and returns the room left.
func (mgr *Manager) copyTrees(ctx context.Context, name string, m *manifest) int64 {
	left := mgr.MaxBytes
	for i := range m.Trees {
		mgr.copyTree(ctx, name, &m.Trees[i], &left)
	}
	return left
}
