package record

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/pieces"
)

// A Builder turns what files were and what they are into a [Change].
type Builder struct {
	// Dir holds the blobs.
	Dir string
	Change
}

// Add adds one file's two states, unless they come to the same. A Before
// whose content was needed and has no blob becomes a gap, with the given reason.
func (b *Builder) Add(fc FileChange, unsaved string) {
	if was := fc.Before; was != nil && was.InAfter() && (!fc.After.Is(disk.File) || fc.After.ID != was.ID || fc.After.Size < was.Size) {
		was.Blob, was.Form = "", Whole
		fc = b.addGap(fc, "another program replaced it meanwhile")
	} else if was.Is(disk.File) && fc.After.Is(disk.File) && b.sameContent(was, fc.After) {
		was.Blob, was.Form, was.Linked, was.Hash, was.MTime = "", Whole, false, fc.After.Hash, fc.After.MTime
	} else if fc.Before.Is(disk.File) && fc.Before.Blob == "" {
		fc = b.addGap(fc, unsaved)
	} else if fc.Before.Is(disk.Other) && !fc.After.Is(disk.Other) {
		fc = b.addGap(fc, "not a regular file")
	}
	if fc.Before == nil || fc.After == nil {
		fc.Moved = false
	}
	if fc.Before == nil && fc.After == nil || fc.Survives() && !fc.Moved && fc.Before.Mode == fc.After.Mode {
		return
	}
	b.FileChanges = append(b.FileChanges, fc)
}

func (b *Builder) sameContent(before, after *State) bool {
	switch {
	case before.Size != after.Size:
		return false
	case before.Blob != "" && (before.HasOtherLinks() || after.HasOtherLinks()) && !before.SameFile(&after.Info):
		return false // the content may be equal, but the name has left its other links, or joined some
	case before.Form == Prefix:
		return before.ID == after.ID
	case before.Blob == "" || before.Linked && after.Hash == "":
		return before.ID == after.ID && before.MTime == after.MTime
	case after.Hash == "":
		return before.ID == after.ID && (before.Version() == after.Version() || b.stillHolds(after, before))
	}
	if before.Hash == "" {
		before.Hash = before.SavedHash(b.Dir)
	}
	return before.Hash == after.Hash
}

// stillHolds reports whether a file is as its state now describes, and has the saved content.
func (b *Builder) stillHolds(now, saved *State) bool {
	equal := disk.Equal
	if saved.Form == Pieces {
		equal = pieces.Equal
	}
	if !equal(filepath.Join(b.Dir, saved.Blob), now.Path) {
		return false
	}
	found := disk.Peek(now.Path)
	return found != nil && found.Version() == now.Version()
}

// addGap records the gap, and returns what can still be undone of fc. New
// content stays where the old cannot come back.
func (b *Builder) addGap(fc FileChange, reason string) FileChange {
	b.Gaps = append(b.Gaps, Gap{fc.Before.Path, reason})
	if !fc.After.Is(fc.Before.Kind) {
		return FileChange{After: fc.After}
	}
	fc.Before.Size, fc.Before.MTime, fc.Before.Hash = fc.After.Size, fc.After.MTime, fc.After.Hash
	return fc
}

// refreshed reports whether fc is a git index that has the same things staged.
func (b *Builder) refreshed(fc FileChange) bool {
	if fc.Before == nil || fc.Before.Blob == "" || fc.After == nil || fc.After.Staged == "" || fc.Moved {
		return false
	}
	return fc.Before.SavedStaged(b.Dir, fc.After.Path) == fc.After.Staged
}

// Finish puts the change in order. Refreshing git's index, by itself, is no change.
func (b *Builder) Finish() *Change {
	if !slices.ContainsFunc(b.FileChanges, func(fc FileChange) bool { return !b.refreshed(fc) }) {
		b.FileChanges = nil
	}
	slices.SortStableFunc(b.FileChanges, func(a, b FileChange) int { return cmp.Compare(a.Path(), b.Path()) })
	slices.SortFunc(b.Gaps, func(a, b Gap) int { return cmp.Compare(a.Path, b.Path) })
	b.Gaps = slices.Compact(b.Gaps)
	return &b.Change
}
