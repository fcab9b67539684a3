package journal

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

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
	rewritten               // gets other content
	removed                 // loses this name
	exported                // moves to where its changes are not seen
)

// ErrDenied says that a file must not enter the store.
var ErrDenied = errors.New("deny_paths covers it")

var (
	errTooLarge = errors.New("more than undo.max_mb holds")
	errReplaced = errors.New("it was replaced while being saved")
	errRemote   = errors.New("its content is not on this disk")
)

// announce records one change in the active segment.
func (j *Journal) announce(c fence.Change) {
	switch c.Op {
	case fence.Rename:
		j.announceRename(c.Path, c.To)
	case fence.Remove:
		j.touch(c.Path, removed)
	case fence.Attr:
		j.touch(c.Path, modeSet)
	default:
		j.touch(c.To, linkedTo)
		j.touch(c.Path, rewritten)
	}
}

func (j *Journal) announceRename(from, to string) {
	if !j.covers(from) || !j.covers(to) {
		j.announceTransfer(from, to, exported)
		return
	}
	s := j.active
	source, info := j.touch(from, moved)
	_, replaced := j.touch(to, removed)
	// A new file needs no following: it only has to be gone from wherever it ends up.
	if info != nil && (source.was != nil || info.Kind == disk.Dir) && (replaced == nil || replaced.ID != info.ID) {
		s.add(&event{Op: opRename, Path: from, To: to, Info: info})
	}
}

// announceTransfer records a move that cannot be followed, as the removal of one
// tree and the making of another.
func (j *Journal) announceTransfer(from, to string, source effect) {
	err := disk.Walk(from, func(path string, _ *disk.Info, err error) error {
		arrival := to + path[len(from):]
		switch {
		case !j.covers(path) && !j.covers(arrival) || !j.coverage.Readable(path):
			j.notePackages(path)
			return fs.SkipDir
		case err != nil:
			j.gap(path, err)
		default:
			j.touch(path, source)
			j.touch(arrival, removed)
		}
		return nil
	})
	if err != nil {
		j.gap(from, err)
	}
}

func (j *Journal) gap(path string, err error) {
	if j.covers(path) {
		j.active.add(&event{Op: opGap, Path: path, Reason: disk.Cause(err).Error()})
	}
}

// notePackages logs a gap if path, which is about to go, is a package folder
// that is not known to be the segment's own work.
func (j *Journal) notePackages(path string) {
	if j.coverage.IsPackageFolder(path) && disk.Peek(path) != nil && j.active.node(path).newParent() == nil {
		j.active.add(&event{Op: opGap, Path: path, Reason: record.PackagesLeftOut})
	}
}

// touch notes what path holds, and saves its content if that is at stake.
func (j *Journal) touch(path string, does effect) (*node, *disk.Info) {
	if !j.covers(path) {
		if does >= removed {
			j.notePackages(path)
		}
		return nil, nil
	}
	s := j.active
	info, err := disk.Look(path)
	if err != nil {
		j.gap(path, err)
		return nil, nil
	}
	s.add(&event{
		Op: opTouch, Path: path, Info: info,
		Leaving: does == moved || does >= removed, Alters: does == modeSet || does == rewritten,
	})
	at := s.node(path)
	// A link is no longer enough once the file lives on to be written.
	if o := s.originalOf(at, info); o != nil && does >= rewritten && (!o.needed || o.linked && does != removed) {
		j.keep(path, info, o, does)
	}
	return at, info
}

// keep saves the content of the regular file at path.
func (j *Journal) keep(path string, info *disk.Info, o *original, does effect) {
	s := j.active
	e := &event{Op: opKeep, Path: path, Info: info, Blob: strconv.Itoa(s.blobs)}
	blob := filepath.Join(s.dir, e.Blob)
	if o.linked {
		os.Remove(filepath.Join(s.dir, o.blob))
	}
	var err error
	switch {
	case !j.coverage.Readable(path):
		err = ErrDenied
	case !o.linked && record.Cost(info.Size) > j.room():
		err = errTooLarge
	case does == removed && j.link(path, info, blob):
		e.Linked = true
	case info.Remote:
		err = errRemote
	default:
		err = copyOf(path, info, blob)
	}
	if err != nil {
		e.Blob, e.Reason = "", disk.Cause(err).Error()
	}
	s.add(e)
}

func (j *Journal) room() int64 { return j.settings.MaxBytes - j.spent - j.active.saved }

// link keeps a file that is about to be deleted by giving it a name in the
// store. It declines whenever the file could still be written: through another
// link or a descriptor. It never trusts that with a file that only undo may write.
func (j *Journal) link(path string, info *disk.Info, blob string) bool {
	if info.HasOtherLinks() || !j.coverage.Writable(path) || !info.Remote && writers(path) == disk.Busy || disk.Link(path, blob) != nil {
		return false
	}
	if kept := disk.Peek(blob); kept == nil || kept.ID != info.ID {
		os.Remove(blob)
		return false
	}
	return true
}

func writers(path string) disk.Use {
	f, _, err := disk.Open(path, os.O_RDONLY)
	if err != nil {
		return disk.Unknown
	}
	defer f.Close()
	return disk.Writers(f)
}

func copyOf(path string, info *disk.Info, blob string) error {
	copied, err := disk.CopyPath(context.Background(), path, blob)
	if err == nil && copied.ID != info.ID {
		os.Remove(blob)
		return errReplaced
	}
	return err
}
