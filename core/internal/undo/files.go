package undo

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// maxListed is how many files of one change are named.
const maxListed = 100

// Files names some of a change's files, git's own last.
type Files struct {
	Listed []File `json:"listed"`
	// More counts the file changes after those, and Count the paths of them all.
	More  int `json:"more,omitempty"`
	Count int `json:"count"`
}

// A File is what a change did to one file, link or folder.
type File struct {
	Action Action `json:"action"`
	// Before is nil if it was [Created], and After if it was [Deleted].
	Before *Side `json:"before,omitempty"`
	After  *Side `json:"after,omitempty"`
}

// An Action is the main thing that was done to a file.
type Action string

// The actions. A file that was moved may have been modified too.
const (
	Created     Action = "created"
	Deleted     Action = "deleted"
	Moved       Action = "moved"
	ModeChanged Action = "mode"
	Modified    Action = "modified"
)

// A Side is a file before or after a change.
type Side struct {
	Path   string    `json:"path"`
	Kind   disk.Kind `json:"kind"`
	Mode   uint32    `json:"mode"`
	Size   int64     `json:"size"`
	Target string    `json:"target,omitempty"` // of a link
}

// filesOf lists the file changes from an offset on. rest holds those, less git's own.
func filesOf(changes []record.FileChange, offset int) (files Files, rest []record.FileChange) {
	var own, gits []record.FileChange
	for _, fc := range record.Notable(changes) {
		if inGit(fc.Path()) {
			gits = append(gits, fc)
		} else {
			own = append(own, fc)
		}
	}
	files.Count = record.Count(changes)
	own, gits = own[min(offset, len(own)):], gits[min(max(offset-len(own), 0), len(gits)):]
	listed := slices.Concat(own, gits)
	if offset == 0 { // a few of git's will do, unless more are asked for
		listed = listed[:len(own)+min(len(gits), namedInNote)]
	}
	for _, fc := range listed[:min(len(listed), maxListed)] {
		files.Listed = append(files.Listed, File{actionOf(fc), sideOf(fc.Before), sideOf(fc.After)})
	}
	files.More = len(own) + len(gits) - len(files.Listed)
	return files, own
}

// inGit reports whether path is one of git's own files, which nobody reads.
func inGit(path string) bool { return strings.Contains(path, "/.git/") }

func actionOf(fc record.FileChange) Action {
	switch {
	case fc.Before == nil:
		return Created
	case fc.After == nil:
		return Deleted
	case fc.Moved:
		return Moved
	case fc.Survives():
		return ModeChanged
	default:
		return Modified
	}
}

func sideOf(s *record.State) *Side {
	if s == nil {
		return nil
	}
	return &Side{s.Path, s.Kind, s.Mode, s.Size, s.Target}
}

// Gaps names the first of what a change did not save, and counts the rest.
type Gaps struct {
	Listed []record.Gap `json:"listed,omitempty"`
	More   int          `json:"more,omitempty"`
}

func (s *Store) gapsOf(c *record.Change, wanted func(path string) bool) Gaps {
	gaps := slices.DeleteFunc(slices.Clone(c.Gaps), func(g record.Gap) bool {
		return s.jail != "" && !policy.Within(g.Path, s.jail) || g.Path != "" && !wanted(g.Path)
	})
	listed := min(len(gaps), maxListed)
	return Gaps{gaps[:listed], len(gaps) - listed}
}
