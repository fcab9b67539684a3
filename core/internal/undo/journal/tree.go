package journal

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// A tree mirrors the part of the file system that a segment has touched. It
// does no I/O: it is the sum of the segment's events, whoever replays them.
//
// An announced change may fail, so the tree assumes no outcome. A node knows
// what it held at first, and the disk says what it holds in the end. Only a
// rename alters the tree's shape, once it is seen to have happened.
type tree struct {
	root *node
	// touched lists the known nodes, and unfinished those whose outcome is open.
	touched    []*node
	unfinished map[*node]struct{}
	// recent holds the last nodes touched, whose changes may not be made yet.
	recent    []*node
	originals map[disk.ID]*original
	// names finds the nodes that a regular file was found in when their outcomes were logged.
	names map[disk.ID][]*node
	// altering holds the last change announced to each file that has several names.
	altering  map[disk.ID]announcement
	renames   []*rename // announced, and not yet seen to have happened
	announced int
	gaps      []record.Gap
	blobs     int
	digests   map[string]string // by blob
	saved     int64             // what the blobs cost
}

// recentNodes exceeds the number of changes that a broker makes at once.
const recentNodes = 16

// A place is a name in a folder.
type place struct {
	parent *node
	name   string
}

// A node is one name. When its file is renamed it moves, with the nodes below.
type node struct {
	at       place // zero once a rename has replaced it
	home     place // where it began
	origin   string
	children map[string]*node

	known bool      // touched itself, not only the parent of what was
	was   *original // nil if the name was vacant

	announcement // the last

	// finished says that the outcome of the last announcement is logged.
	finished bool
	now      *record.State // the outcome, with no path
}

// An announcement is the news of a change: when it came, what was there, and whether that was to go.
type announcement struct {
	when    time.Time
	seen    *disk.Info
	leaving bool
}

// An original is a file as the segment first met it. Hard links share one.
type original struct {
	disk.Info
	blob    string
	form    record.Form
	cost    int64
	linked  bool
	needed  bool   // a change to its content, or its removal, was announced
	altered bool   // a change to the file itself was, not only to a name
	unsaved string // why it has no blob
}

// A rename is the announced move of a node.
type rename struct {
	number int
	node   *node
	to     place
	id     disk.ID
	when   time.Time
}

func newTree() *tree {
	return &tree{
		root: &node{}, unfinished: map[*node]struct{}{},
		originals: map[disk.ID]*original{}, names: map[disk.ID][]*node{}, digests: map[string]string{},
		altering: map[disk.ID]announcement{},
	}
}

// node returns the node at path, adding it and its parents if need be.
func (t *tree) node(path string) *node {
	s := t.root
	for name := range strings.SplitSeq(path[1:], "/") {
		s = s.child(name)
	}
	return s
}

func (s *node) child(name string) *node {
	child := s.children[name]
	if child == nil {
		child = &node{home: place{s, name}, origin: s.origin + "/" + name}
		child.put(child.home)
	}
	return child
}

func (s *node) put(at place) {
	if at.parent.children == nil {
		at.parent.children = map[string]*node{}
	}
	s.at, at.parent.children[at.name] = at, s
}

// path returns where a node is now, or "" if it or a parent has been replaced.
func (t *tree) path(s *node) string {
	var names []string
	for ; s != t.root; s = s.at.parent {
		if s == nil {
			return ""
		}
		names = append(names, s.at.name)
	}
	slices.Reverse(names)
	return "/" + strings.Join(names, "/")
}

// target returns where a rename leads, or "" if that place is gone.
func (t *tree) target(r *rename) string {
	if dir := t.path(r.to.parent); dir != "" {
		return filepath.Join(dir, r.to.name)
	}
	return ""
}

// newParent returns the folder above s that the segment made, if there is one.
// Nothing below such a folder has a past.
func (s *node) newParent() *node {
	for p := s.at.parent; p != nil; p = p.at.parent {
		if p.known {
			if p.was != nil && p.was.Kind == disk.Dir {
				return nil
			}
			return p
		}
	}
	return nil
}

func (s *node) within(other *node) bool {
	for ; s != nil; s = s.at.parent {
		if s == other {
			return true
		}
	}
	return false
}

// shows reports whether the change is evident in found.
func (a announcement) shows(found *disk.Info) bool {
	switch {
	case a.seen == nil || found == nil:
		return a.seen != found
	case a.leaving:
		return a.seen.ID != found.ID
	default:
		return *a.seen != *found
	}
}

func (t *tree) apply(e *event, when time.Time) {
	switch e.Op {
	case opTouch:
		t.touch(t.node(e.Path), e, when)
	case opKeep:
		t.keep(e)
	case opDigest:
		t.digests[e.Blob] = e.Hash
	case opRename:
		t.announced++
		t.renames = append(t.renames, &rename{t.announced, t.node(e.Path), t.node(e.To).at, e.Info.ID, when})
	case opMoved, opStayed:
		if i := slices.IndexFunc(t.renames, func(r *rename) bool { return r.number == e.Number }); i >= 0 {
			if e.Op == opMoved {
				t.move(t.renames[i], when)
			}
			t.renames = slices.Delete(t.renames, i, i+1)
		}
	case opOutcome:
		t.setOutcome(t.node(e.Path), e)
	case opGap:
		t.gaps = append(t.gaps, record.Gap{Path: e.Path, Reason: e.Reason})
	}
}

func (t *tree) touch(s *node, e *event, when time.Time) {
	if !s.known && e.Info != nil && s.newParent() == nil {
		s.was = t.original(e.Info)
	}
	if e.Info != nil && e.Alters {
		if o := t.originalOf(s, e.Info); o != nil {
			o.altered = true
		}
		// The file's other hard links change with it.
		for _, other := range t.names[e.Info.ID] {
			if other.finished && other.now != nil && other.now.SameFile(e.Info) {
				t.open(other, e.Info, false, when)
			}
		}
		delete(t.names, e.Info.ID)
		if e.Info.HasOtherLinks() {
			t.altering[e.Info.ID] = announcement{when: when, seen: e.Info}
		}
	}
	t.open(s, e.Info, e.Leaving, when)
}

func (t *tree) setOutcome(s *node, e *event) {
	s.finished, s.now = true, nil
	if e.Info != nil {
		s.now = &record.State{Info: *e.Info, Hash: e.Hash, Staged: e.Staged}
	}
	if e.Info.Is(disk.File) {
		t.names[e.Info.ID] = append(t.names[e.Info.ID], s)
	}
	delete(t.unfinished, s)
}

// open marks a node as about to change.
func (t *tree) open(s *node, seen *disk.Info, leaving bool, when time.Time) {
	if !s.known {
		s.known, t.touched = true, append(t.touched, s)
	}
	s.announcement, s.finished = announcement{when, seen, leaving}, false
	t.unfinished[s] = struct{}{}
	t.recent = append(t.recent[max(0, len(t.recent)+1-recentNodes):], s)
}

func (t *tree) original(info *disk.Info) *original {
	if o := t.originals[info.ID]; o != nil && info.Kind == disk.File && o.SameFile(info) && (o.HasOtherLinks() || info.HasOtherLinks()) {
		return o
	}
	o := &original{Info: *info}
	if info.Kind == disk.File {
		t.originals[info.ID] = o
	}
	return o
}

// originalOf returns what found, the file now in s, was at first. It is nil
// for a file that the segment made.
func (t *tree) originalOf(s *node, found *disk.Info) *original {
	if !found.Is(disk.File) {
		return nil
	}
	for _, o := range []*original{s.was, t.originals[found.ID]} {
		// An overlay file system gives a file a new birth at its first change. It is known
		// all the same if the store links to it or, before its removal, by its name or a new link.
		if o != nil && o.Kind == disk.File && o.ID == found.ID &&
			(o.SameFile(found) || o.linked || (!o.needed || o.form == record.Prefix) && (o == s.was || found.Links > o.Links)) {
			return o
		}
	}
	return nil
}

func (t *tree) keep(e *event) {
	o := t.originalOf(t.node(e.Path), e.Info)
	if o == nil {
		return
	}
	if o.form != record.Prefix {
		o.Size, o.MTime = e.Info.Size, e.Info.MTime
	}
	t.blobs, t.saved = t.blobs+1, t.saved+e.Cost-o.cost
	o.needed, o.blob, o.form, o.cost, o.linked, o.unsaved = true, e.Blob, e.Form, e.Cost, e.Linked, e.Reason
}

func (t *tree) move(r *rename, when time.Time) {
	s := r.node
	if r.to.parent.within(s) {
		return
	}
	if from := s.at; from.parent != nil {
		delete(from.parent.children, from.name)
		t.open(from.parent.child(from.name), s.seen, true, when)
	}
	if replaced := r.to.parent.children[r.to.name]; replaced != nil {
		replaced.at = place{}
	}
	s.put(r.to)
	t.open(s, nil, false, when)
}
