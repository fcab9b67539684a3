package compose

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// A tree mirrors the names that the changes so far have used.
type tree struct {
	dir     string // where the blobs are named from
	root    *node
	touched []*node
	change  string // the id of the one being replayed

	inodes map[disk.ID]*inode
}

// A place is a name in a folder.
type place struct {
	parent *node
	name   string
}

// A node is one file or folder, wherever it moves.
type node struct {
	firstPlace, at place
	origin         string // its path before the first change
	// children has nil for a name that has been given up, and removed the last node that ended there.
	children, removed map[string]*node

	// known says that a change touched the node itself, not only what is below it.
	known      bool
	first, now *record.State
	// saved are its states whose content was kept, oldest first.
	saved []*record.State
	// linked is the file that it was another hard link of, before any change touched it.
	// untouchedLink is such a node for this one.
	linked        *record.State
	untouchedLink *node
	trail         Trail
}

func (t *tree) touch(n *node) {
	n.known, t.touched = true, append(t.touched, n)
}

func (t *tree) interrupt(n *node) { n.trail.Interrupted = cmp.Or(n.trail.Interrupted, t.change) }

// find returns the node at path, or nil if the changes have left nothing there.
func (t *tree) find(path string) *node {
	n := t.root
	for name := range strings.SplitSeq(path[1:], "/") {
		if n = n.child(name); n == nil {
			break
		}
	}
	return n
}

// child is nil for a name that was given up, or is in a folder that has no past.
func (n *node) child(name string) *node {
	child, met := n.children[name]
	if !met && (!n.known || n.first.Is(disk.Dir)) {
		child = &node{firstPlace: place{n, name}, origin: n.origin + "/" + name}
		child.enter(child.firstPlace)
	}
	return child
}

// locate returns the node of a file that a record shows to be at path. It is a
// madeByOthers if the changes left nothing there, so that someone else has made it.
func (t *tree) locate(path string, kind disk.Kind) (n *node, madeByOthers bool) {
	if path == "/" {
		return t.root, false
	}
	at := t.place(path)
	if n = at.parent.child(at.name); n != nil {
		return n, false
	}
	return t.create(at, kind), true
}

func (t *tree) place(path string) place {
	dir := filepath.Dir(path)
	parent, madeByOthers := t.locate(dir, disk.Dir)
	if madeByOthers {
		if parent.now = parent.first; parent.first == nil {
			parent.now, parent.trail.Paths = &record.State{Info: disk.Info{Kind: disk.Dir}}, []string{dir}
			t.interrupt(parent)
		}
	}
	return place{parent, filepath.Base(path)}
}

// put gives a node, or a new one for nil, the path of a state.
func (t *tree) put(n *node, state *record.State) *node {
	at := t.place(state.Path)
	if missing := at.parent.children[at.name]; missing != nil { // someone else has removed it
		if missing.first != nil {
			t.interrupt(missing)
		}
		missing.remove()
	}
	if n == nil {
		return t.create(at, state.Kind)
	}
	n.enter(at)
	return n
}

// create takes a new file for the one last removed from its place, so that a
// deletion and its undo, or an editor's way of saving, come to one file change or none.
func (t *tree) create(at place, kind disk.Kind) *node {
	n := at.parent.removed[at.name]
	if n != nil && n.first != nil && n.first.Is(disk.Dir) == (kind == disk.Dir) {
		delete(at.parent.removed, at.name)
	} else {
		n = &node{}
		t.touch(n)
	}
	n.enter(at)
	return n
}

func (n *node) enter(at place) {
	if at.parent.children == nil {
		at.parent.children, at.parent.removed = map[string]*node{}, map[string]*node{}
	}
	n.at, at.parent.children[at.name] = at, n
}

func (n *node) leave() { n.at.parent.children[n.at.name] = nil }

func (n *node) remove() {
	n.leave()
	if n.now = nil; n.first != nil {
		n.at.parent.removed[n.at.name] = n
	}
}

// markLinkedTo records that n is a hard link of other, whose file is as given. It does
// nothing if n is nil, or a change has touched it.
func (n *node) markLinkedTo(other *node, file *record.State) {
	if n == nil || n.known {
		return
	}
	if n.linked = cmp.Or(n.linked, file); other.first != nil && other.first.SameFile(&file.Info) {
		n.linked, other.untouchedLink = cmp.Or(other.linked, n.linked), cmp.Or(other.untouchedLink, n)
	}
}

// path returns where a node is now, or "" if it or a folder above it is gone.
func (t *tree) path(n *node) string {
	var names []string
	for ; n != t.root; n = n.at.parent {
		if n.at.parent.children[n.at.name] != n || n.known && len(names) > 0 && !n.now.Is(disk.Dir) {
			return ""
		}
		names = append(names, n.at.name)
	}
	slices.Reverse(names)
	return "/" + strings.Join(names, "/")
}
