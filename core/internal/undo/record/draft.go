package record

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/gitdir"
)

// A Draft turns what files were and what they are into a [Change].
type Draft struct {
	// Dir holds the blobs.
	Dir string
	Change
}

// Add enters one file's two states, unless they come to the same. A Before
// whose content was needed and has no blob becomes a gap, with the given reason.
func (d *Draft) Add(e Entry, unsaved string) {
	if e.Before.Is(disk.File) && e.After.Is(disk.File) && d.sameContent(e.Before, e.After) {
		e.Before.Blob, e.Before.Linked, e.Before.Hash, e.Before.MTime = "", false, e.After.Hash, e.After.MTime
	} else if e.Before.Is(disk.File) && e.Before.Blob == "" {
		e = d.lose(e, unsaved)
	} else if e.Before.Is(disk.Other) && !e.After.Is(disk.Other) {
		e = d.lose(e, "not a regular file")
	}
	if e.Before == nil || e.After == nil {
		e.Moved = false
	}
	if e.Before == nil && e.After == nil || e.Survives() && !e.Moved && e.Before.Mode == e.After.Mode {
		return
	}
	d.Entries = append(d.Entries, e)
}

func (d *Draft) sameContent(before, after *State) bool {
	switch {
	case before.Size != after.Size:
		return false
	case before.Blob != "" && before.Shared() && !before.SameFile(&after.Info):
		return false // the content may be equal, but the file has left its other links
	case before.Blob == "" || after.Hash == "":
		return before.ID == after.ID && before.MTime == after.MTime
	}
	if before.Hash == "" {
		before.Hash = disk.HashPath(filepath.Join(d.Dir, before.Blob))
	}
	return before.Hash == after.Hash
}

// lose records the gap, and returns what can still be undone of the entry. New
// content stays where the old cannot come back.
func (d *Draft) lose(e Entry, reason string) Entry {
	d.Gaps = append(d.Gaps, Gap{e.Before.Path, reason})
	if !e.After.Is(e.Before.Kind) {
		return Entry{After: e.After}
	}
	e.Before.Size, e.Before.MTime, e.Before.Hash = e.After.Size, e.After.MTime, e.After.Hash
	return e
}

// refreshed reports whether the entry is a git index that has the same things staged.
func (d *Draft) refreshed(e Entry) bool {
	if e.Before == nil || e.Before.Blob == "" || e.After == nil || e.After.Staged == "" || e.Moved {
		return false
	}
	return gitdir.Staged(filepath.Join(d.Dir, e.Before.Blob)) == e.After.Staged
}

// Finish puts the change in order. Refreshing git's index, by itself, is no change.
func (d *Draft) Finish() *Change {
	if !slices.ContainsFunc(d.Entries, func(e Entry) bool { return !d.refreshed(e) }) {
		d.Entries = nil
	}
	slices.SortStableFunc(d.Entries, func(a, b Entry) int { return cmp.Compare(a.Path(), b.Path()) })
	slices.SortFunc(d.Gaps, func(a, b Gap) int { return cmp.Compare(a.Path, b.Path) })
	d.Gaps = slices.Compact(d.Gaps)
	return &d.Change
}
