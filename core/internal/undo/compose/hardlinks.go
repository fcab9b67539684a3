package compose

import (
	"cmp"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// An inode is a file apart from its names. A record shows a change to it under one
// name only, but all its hard links have that change.
type inode struct {
	// first is its state before any change, and content that before the first write.
	first, content *record.State
	last           *record.State
	names          []*node
}

// inodeOf returns what is known of the file in a state, or nil.
func (t *tree) inodeOf(state *record.State) *inode {
	if !state.Is(disk.File) {
		return nil
	}
	if f := t.inodes[state.ID]; f != nil && f.first.SameFile(&state.Info) {
		return f
	}
	return nil
}

// inherit gives a name that is met for the first time the past of its file.
func (t *tree) inherit(n *node) {
	if f := t.inodeOf(n.first); f != nil && (f.last.HasOtherLinks() || n.first.HasOtherLinks()) {
		first := *cmp.Or(f.content, n.first)
		first.Mode, first.Links = f.first.Mode, max(f.first.Links, n.first.Links)
		if n.first = &first; f.content != nil {
			n.saved = append(n.saved, f.content)
		}
	}
}

// share passes a change that was made through n on to the file's other names.
func (t *tree) share(n *node, fc record.FileChange) {
	if !fc.After.Is(disk.File) {
		return
	}
	inPlace := fc.Before.Is(disk.File) && fc.Before.SameFile(&fc.After.Info)
	f := t.inodeOf(fc.After)
	if f == nil {
		if f = (&inode{first: fc.After}); inPlace {
			f.first = fc.Before
		}
		t.inodes[fc.After.ID] = f
	}
	linked := fc.After.HasOtherLinks() || inPlace && fc.Before.HasOtherLinks()
	written := linked && inPlace && !fc.Survives()
	if written {
		f.content = cmp.Or(f.content, fc.Before)
	}
	for _, other := range f.names {
		if !linked || other == n || t.inodeOf(other.now) != f {
			continue
		}
		if other.now = fc.After; written && other.first.Is(disk.File) {
			other.saved = append(other.saved, fc.Before)
		}
	}
	if f.last = fc.After; !slices.Contains(f.names, n) {
		f.names = append(f.names, n)
	}
}

// addUnnamedLinks puts into the net change a name of each file that was altered only
// through links which the undo will not keep, such as one that the changes made.
func (t *tree) addUnnamedLinks(net *record.Builder, eligible func(path string) bool) {
	for _, f := range t.inodes {
		if f.content != nil && t.sameContent(f.content, f.last) {
			f.content = nil
		}
		if f.content == nil && (!f.last.HasOtherLinks() || f.first.Mode == f.last.Mode) {
			continue
		}
		keeps := func(fc record.FileChange) bool { return t.inodeOf(fc.Before) == f && t.inodeOf(fc.After) == f }
		if slices.ContainsFunc(net.FileChanges, keeps) {
			continue
		}
		if path, former := net.FindLink(f.last, eligible); path != "" {
			before, after := *cmp.Or(f.content, f.last), *f.last
			if before.Path, before.Mode, after.Path = former, f.first.Mode, path; f.content == nil {
				before.Blob = ""
			}
			net.FileChanges = append(net.FileChanges, record.FileChange{Before: &before, After: &after})
		}
	}
}
