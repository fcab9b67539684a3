package journal

import (
	"io/fs"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// An effect is what a change does to the file that a name holds.
type effect int

const (
	linkedTo  effect = iota // gets another name
	moved                   // leaves this name for another that is covered
	modeSet                 // gets another mode or attributes
	appended                // gets more content
	rewritten               // gets other content
	emptied                 // loses all its content
	removed                 // loses this name
	exported                // moves to where its changes are not seen
)

// An announcer records changes in a locked journal's active segment.
type announcer struct {
	*Journal
	// mayRefuse says that the changes can still be stopped.
	mayRefuse bool
	// refusal names the first file that cannot be saved. Nothing is recorded after it.
	refusal error
	// keptAny says that content has been saved, and copies are the blobs that are no mere links.
	keptAny bool
	copies  []string
}

// refuses reports whether a failure to save path stops the changes.
func (a *announcer) refuses(path string, err error) bool {
	if a.refusal == nil && a.mayRefuse && !a.coverage.MayGoUnsaved(path) {
		a.refusal = &fs.PathError{Op: "save", Path: path, Err: disk.Cause(err)}
	}
	return a.refusal != nil
}

// refusesAll is refuses for changes that cannot be recorded at all.
func (a *announcer) refusesAll(changes []fence.Change, err error) bool {
	return slices.ContainsFunc(changes, func(c fence.Change) bool {
		return a.covers(c.Path) && a.refuses(c.Path, err) || c.Op == fence.Rename && a.covers(c.To) && a.refuses(c.To, err)
	})
}

func (a *announcer) announce(c fence.Change) {
	switch c.Op {
	case fence.Rename:
		a.announceRename(c.Path, c.To)
	case fence.Remove:
		a.touch(c.Path, removed)
	case fence.Attr:
		a.touch(c.Path, modeSet)
	case fence.Append:
		a.touch(c.Path, appended)
	case fence.Truncate:
		a.touch(c.Path, emptied)
	default:
		a.touch(c.To, linkedTo)
		a.touch(c.Path, rewritten)
	}
}

func (a *announcer) announceRename(from, to string) {
	if !a.covers(from) || !a.covers(to) {
		a.announceTransfer(from, to, exported)
		return
	}
	source, info := a.touch(from, moved)
	_, replaced := a.touch(to, removed)
	// A new file needs no following: it only has to be gone from wherever it ends up.
	if a.refusal == nil && info != nil && (source.was != nil || info.Kind == disk.Dir) && (replaced == nil || replaced.ID != info.ID) {
		a.active.add(&event{Op: opRename, Path: from, To: to, Info: info})
	}
}

// announceTransfer records a move that cannot be followed, as the removal of one
// tree and the making of another.
func (a *announcer) announceTransfer(from, to string, source effect) {
	err := disk.Walk(from, func(path string, _ *disk.Info, err error) error {
		arrival := to + path[len(from):]
		switch {
		case !a.covers(path) && !a.covers(arrival) || !a.coverage.Readable(path):
			a.notePackages(path)
			return fs.SkipDir
		case err != nil:
			a.gap(path, err)
		default:
			a.touch(path, source)
			a.touch(arrival, removed)
		}
		return a.refusal
	})
	if err != nil {
		a.gap(from, err)
	}
}

func (a *announcer) gap(path string, err error) {
	if a.covers(path) && !a.refuses(path, err) {
		a.active.add(&event{Op: opGap, Path: path, Reason: disk.Cause(err).Error()})
	}
}

// notePackages logs a gap if path, which is about to go, is a package folder
// that is not known to be the segment's own work.
func (a *announcer) notePackages(path string) {
	if a.coverage.IsPackageFolder(path) && disk.Peek(path) != nil && a.active.node(path).newParent() == nil {
		a.active.add(&event{Op: opGap, Path: path, Reason: record.PackagesLeftOut})
	}
}

// touch notes what path holds, and saves its content if that is at stake.
func (a *announcer) touch(path string, does effect) (*node, *disk.Info) {
	if a.refusal != nil || !a.covers(path) {
		if does >= removed {
			a.notePackages(path)
		}
		return nil, nil
	}
	s := a.active
	info, err := disk.Look(path)
	if err != nil {
		a.gap(path, err)
		return nil, nil
	}
	at := s.node(path)
	if s.look.outdatedBy(at, info, does) {
		s.endLook()
	}
	s.add(&event{
		Op: opTouch, Path: path, Info: info,
		Leaving: does == moved || does >= removed, Alters: does >= modeSet && does < removed,
	})
	if o := s.originalOf(at, info); o != nil && o.atStake(does) {
		a.keep(path, info, o, does)
	}
	return at, info
}

// atStake reports whether what has been saved of the file falls short for an effect.
func (o *original) atStake(does effect) bool {
	switch {
	case does < appended:
		return false
	case o.linked: // not enough once the file lives on to be written
		return does != removed
	case o.form == record.Prefix:
		return does != appended
	}
	return !o.needed
}
