package undo

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// The label of an undo's own change is undoTool, then undoOf and the undone id.
const undoTool, undoOf = "undo", "of "

// reversalOf returns what a change undid. The first release said so only in the summary.
func reversalOf(label record.Label) record.Reversal {
	if label.Undid != nil {
		return *label.Undid
	}
	if id, ok := strings.CutPrefix(label.Summary, undoOf); ok && label.Tool == undoTool {
		return record.Reversal{Whole: []string{id}}
	}
	return record.Reversal{}
}

// laterChanges answers questions about the changes that were stored after a span began, and are no part of it.
// It reads them at the first question, as most undos ask none.
type laterChanges struct {
	all  func() []*record.Change // oldest first
	made func() map[string]bool
}

func (s *Store) laterThan(sp *span) laterChanges {
	all := sync.OnceValue(func() []*record.Change {
		own := map[string]bool{}
		for _, part := range sp.parts {
			own[part.ID] = true
		}
		return slices.DeleteFunc(s.since(endOf(sp.parts[0].Change)), func(c *record.Change) bool { return own[c.ID] || !s.visible(c.Head) })
	})
	return laterChanges{all, sync.OnceValue(func() map[string]bool {
		made := map[string]bool{}
		for _, c := range all() {
			for _, fc := range c.FileChanges {
				if fc.After != nil {
					made[fc.After.Path] = true
				}
			}
		}
		return made
	})}
}

// endOf returns when a change was over. A session's may be stored long after that.
func endOf(c *record.Change) time.Time {
	const slack = 20 * time.Millisecond // file times come from a coarse clock
	var last int64
	for _, fc := range c.FileChanges {
		if fc.After != nil {
			last = max(last, fc.After.CTime)
		}
	}
	if end := time.Unix(0, last).Add(slack); last > 0 && end.Before(c.At) {
		return end
	}
	return c.At
}

// Made implements [restore.Later].
func (l laterChanges) Made(path string) bool { return l.made()[path] }

// Removed implements [restore.Later].
func (l laterChanges) Removed(path string) bool { return len(l.responsible([]string{path})) > 0 }

// responsible returns the ids of the changes that made paths what they are,
// newest first. A change and its undo cancel out.
func (l laterChanges) responsible(paths []string) (ids []string) {
	var undone []string
	for _, c := range slices.Backward(l.all()) {
		isUndo := c.Tool == undoTool
		if slices.Contains(undone, c.ID) || !slices.ContainsFunc(c.FileChanges, func(fc record.FileChange) bool { return affects(fc, paths, isUndo) }) {
			continue
		}
		reversal := reversalOf(c.Label)
		of := slices.Concat(reversal.Whole, reversal.InPart)
		isEarlier := func(id string) bool {
			return !slices.ContainsFunc(l.all(), func(c *record.Change) bool { return c.ID == id })
		}
		if len(of) > 0 && !slices.ContainsFunc(of, isEarlier) {
			undone = append(undone, of...)
		} else {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// affects reports whether fc is at one of the paths, moves a folder above one,
// or removes something below one. An undo may also put that back.
func affects(fc record.FileChange, paths []string, isUndo bool) bool {
	for _, side := range fc.Sides() {
		for _, path := range paths {
			if side.Path == path || (fc.Moved || fc.After == nil) && policy.Within(path, side.Path) ||
				(isUndo || fc.After == nil) && policy.Within(side.Path, path) {
				return true
			}
		}
	}
	return false
}
