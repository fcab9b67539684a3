// Package compose sums up changes that followed one another as one net change,
// which is shown and undone like any other.
//
// It replays their records on a tree of names. Each file thereby keeps its first
// state and gets its last, through every move of it or of a folder above it.
package compose

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// A Part is one of the changes, and the name of its folder.
type Part struct {
	*record.Change
	Folder string
}

// A Trail is what became of one file.
type Trail struct {
	// Paths are the names that it had before the changes and after them, or else its last.
	Paths []string
	// Changes are the ids of those that touched it, in order.
	Changes []string
	// Interrupted, unless empty, is the id of the first change which found that
	// someone else had been at the file since the one before. Undoing both would
	// take back that work too.
	Interrupted string
}

// Changes returns the net change of parts, which come oldest first, and each file's trail.
// Their folders are in dir, and the net change names its blobs from there.
// Eligible says where other hard links of a file may be looked for.
func Changes(dir string, parts []Part, eligible func(path string) bool) (*record.Change, []Trail) {
	t := &tree{dir: dir, root: &node{}, inodes: map[disk.ID]*inode{}}
	net := record.Builder{Dir: dir}
	for _, part := range parts {
		t.replay(part)
		net.Gaps, net.Watched = append(net.Gaps, part.Gaps...), append(net.Watched, part.Watched...)
	}
	var trails []Trail
	for _, n := range t.touched {
		fc := t.sum(n)
		if fc.Before != nil || fc.After != nil {
			n.trail.Paths = nil
		}
		for _, side := range fc.Sides() {
			n.trail.Paths = append(n.trail.Paths, side.Path)
		}
		trails = append(trails, n.trail)
		if len(fc.Sides()) > 0 && (!fc.Survives() || fc.Moved || fc.Before.Mode != fc.After.Mode) {
			net.FileChanges = append(net.FileChanges, fc)
		}
	}
	t.addUnnamedLinks(&net, eligible)
	net.FindOtherLinks(eligible, func(disk.ID) bool { return false })
	slices.Sort(net.Watched)
	net.Watched = slices.Compact(net.Watched)
	c := net.Finish()
	c.Summarize()
	return c, trails
}

// replay takes out what a change removed or moved, and then puts in what it made or moved.
func (t *tree) replay(part Part) {
	t.change = part.ID
	nodes := make([]*node, len(part.FileChanges))
	changes := make([]record.FileChange, len(part.FileChanges))
	for i, fc := range part.FileChanges {
		fc.Before, fc.After = inFolder(fc.Before, part.Folder), inFolder(fc.After, part.Folder)
		if changes[i] = fc; fc.Before != nil {
			nodes[i] = t.nodeBefore(fc)
		}
	}
	for i, fc := range changes {
		if fc.OtherLink != "" {
			t.find(fc.OtherLink).markLinkedTo(nodes[i], fc.Before)
		}
	}
	for i, fc := range changes {
		if fc.After == nil {
			nodes[i].remove()
		} else if fc.Moved {
			nodes[i].leave()
		}
	}
	for i, fc := range changes { // in order of path, so folders come before their contents
		if fc.After != nil && (fc.Before == nil || fc.Moved) {
			nodes[i] = t.put(nodes[i], fc.After)
		}
		n := nodes[i]
		n.now, n.trail.Paths, n.trail.Changes = fc.After, []string{fc.Path()}, append(n.trail.Changes, part.ID)
		t.share(n, fc)
	}
}

func inFolder(state *record.State, folder string) *record.State {
	if state == nil || state.Blob == "" {
		return state
	}
	moved := *state
	moved.Blob = filepath.Join(folder, state.Blob)
	return &moved
}

// nodeBefore returns the node of the file that fc is about to change.
func (t *tree) nodeBefore(fc record.FileChange) *node {
	found := *fc.Before
	if fc.Survives() {
		found.Staged = fc.After.Staged
	}
	n, madeByOthers := t.locate(found.Path, found.Kind)
	switch {
	case !n.known:
		t.touch(n)
		n.first = &found
		t.inherit(n)
	case (madeByOthers || !t.same(n.now, &found)) && (n.at != n.firstPlace || !t.same(n.first, &found)):
		t.interrupt(n) // but whoever only put the file back as it first was loses nothing
	}
	if n.first.Is(disk.File) && found.Blob != "" {
		n.saved = append(n.saved, &found)
	}
	return n
}

// same reports whether two states that were recorded at different times are alike.
func (t *tree) same(a, b *record.State) bool {
	if a == nil || a.Kind != b.Kind || a.Mode != b.Mode || a.Target != b.Target {
		return false
	}
	if staged := cmp.Or(a.Staged, b.Staged); staged != "" && t.staged(a) == staged && t.staged(b) == staged {
		return true
	}
	return a.Kind != disk.File || t.sameContent(a, b)
}

func (t *tree) staged(s *record.State) string {
	if s.Staged != "" || s.Blob == "" {
		return s.Staged
	}
	return s.SavedStaged(t.dir, "")
}

func (t *tree) sameContent(a, b *record.State) bool {
	if a.Size != b.Size {
		return false
	}
	for _, s := range []*record.State{a, b} {
		if s.Hash == "" && s.Blob != "" && s.Size <= record.MaxHashed {
			s.Hash = s.SavedHash(t.dir)
		}
	}
	if a.Hash == "" || b.Hash == "" {
		return a.MTime == b.MTime
	}
	return a.Hash == b.Hash
}

// sum returns what all the changes have done to one file.
func (t *tree) sum(n *node) (fc record.FileChange) {
	if path := t.path(n); path != "" {
		after := *n.now
		after.Path, fc.After = path, &after
	} else if n.now != nil && n.first != nil {
		n.trail.Interrupted = cmp.Or(n.trail.Interrupted, t.change) // its folder went, and no record says that it did
	}
	if n.first == nil {
		return fc
	}
	before := *n.first
	if len(n.saved) > 0 { // until then it was only moved, or given another mode
		before = *n.saved[0]
		before.ID, before.Born, before.Links, before.Mode = n.first.ID, n.first.Born, n.first.Links, n.first.Mode
		if i := slices.IndexFunc(n.saved, func(s *record.State) bool { return !s.InAfter() }); i > 0 {
			before.TakeFrom(n.saved[i])
		} else if i < 0 && !fc.After.Is(disk.File) {
			before.Blob, before.Form = "", record.Whole
		}
	}
	if n.linked != nil && before.Kind == disk.File {
		before.ID, before.Born, before.Links = n.linked.ID, n.linked.Born, max(before.Links, n.linked.Links)
	}
	before.Path, fc.Before, fc.Moved = n.origin, &before, fc.After != nil && n.at != n.firstPlace
	if n.untouchedLink != nil && !n.untouchedLink.known {
		fc.OtherLink = n.untouchedLink.origin
	}
	if before.Kind != disk.File {
		return fc
	}
	switch {
	case before.Blob == "" && !fc.After.Is(disk.File):
		fc.Before, fc.Moved = nil, false
	case before.Blob == "" || fc.After.Is(disk.File) && !relinked(&before, fc.After) && t.sameContent(&before, fc.After):
		mode, links := before.Mode, before.Links
		before = *fc.After
		before.Path, before.Mode, before.Links, before.Blob, fc.OtherLink = n.origin, mode, links, "", ""
	}
	return fc
}

// relinked reports whether a name has left its other hard links, or joined others.
func relinked(before, after *record.State) bool {
	return (before.HasOtherLinks() || after.HasOtherLinks()) && !before.SameFile(&after.Info)
}
