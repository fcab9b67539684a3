package journal

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// Batch is [Journal.Changing] for the file tools, which announce all their
// changes before making the first. Here a removal takes a whole tree, a new
// name may need new parents, and a move may cross file systems.
//
// It fails if something that is to be removed cannot be saved. Nothing should
// then be changed.
func (j *Journal) Batch(changes []fence.Change) error {
	if j.settings.Store == "" || !slices.ContainsFunc(changes, func(c fence.Change) bool { return j.covers(c.Path) || j.covers(c.To) }) {
		return nil
	}
	changes = atPresentPaths(changes)
	var removals []string
	for _, c := range changes {
		if c.Op == fence.Remove {
			paths, err := j.listTree(c.Path)
			if err != nil {
				return err
			}
			removals = append(removals, paths...)
		}
	}
	var unsaved error
	err := j.write(func() {
		j.active.resolveRenames(true)
		for _, c := range changes {
			j.announceWhole(c)
		}
		unsaved = j.keepAll(removals)
		j.digestCopies(changes)
	})
	if len(removals) > 0 && err != nil {
		return &fs.PathError{Op: "save", Path: removals[0], Err: disk.Cause(err)}
	}
	return unsaved
}

// digestCopies hashes what a batch has copied while its changes are being made,
// so that the reply need not wait for that. The store makes up for a lost digest.
func (j *Journal) digestCopies(changes []fence.Change) {
	s := j.active
	var blobs []string
	for _, c := range changes {
		if o := s.node(c.Path).was; o != nil && o.blob != "" && !o.linked && record.WorthSharing(o.Size) {
			blobs = append(blobs, o.blob)
		}
	}
	j.digesting.Go(func() {
		for _, blob := range blobs {
			hash := disk.HashPath(filepath.Join(s.dir, blob))
			j.mu.Lock()
			j.resume(func() {
				if j.active == s { // in a later segment, the name is another blob's
					s.add(&event{Op: opDigest, Blob: blob, Hash: hash})
				}
			})
			j.mu.Unlock()
		}
	})
}

// atPresentPaths renames each change's subject to where it is before the batch begins.
func atPresentPaths(changes []fence.Change) []fence.Change {
	present := slices.Clone(changes)
	for i := range present {
		for _, earlier := range slices.Backward(changes[:i]) {
			if path := present[i].Path; earlier.Op == fence.Rename && policy.Within(path, earlier.To) {
				present[i].Path = earlier.Path + path[len(earlier.To):]
			}
		}
	}
	return present
}

// listTree returns the paths at and below root, without the contents of those
// left out, if the store can hold them.
func (j *Journal) listTree(root string) (paths []string, err error) {
	room, counted := j.settings.MaxBytes, map[disk.ID]bool{}
	err = disk.Walk(root, func(path string, info *disk.Info, err error) error {
		switch {
		case !j.covers(path):
			if path != root {
				paths = append(paths, path) // for the gap, if it is a package folder
			}
			return fs.SkipDir
		case err != nil:
			return err
		case !j.coverage.Readable(path):
			return &fs.PathError{Op: "save", Path: path, Err: ErrDenied}
		}
		if !counted[info.ID] {
			counted[info.ID], room = true, room-record.Cost(info.Size)
		}
		if room < 0 {
			return &fs.PathError{Op: "save", Path: root, Err: errTooLarge}
		}
		paths = append(paths, path)
		return nil
	})
	return paths, err
}

func (j *Journal) keepAll(paths []string) error {
	for _, path := range paths {
		at, info := j.touch(path, removed)
		if o := j.active.originalOf(at, info); o != nil && o.blob == "" {
			return &fs.PathError{Op: "save", Path: path, Err: errors.New(o.unsaved)}
		}
	}
	return nil
}

func (j *Journal) announceWhole(c fence.Change) {
	switch c.Op {
	case fence.Remove:
	case fence.Rename:
		parent := j.announceParents(c.To)
		if source := disk.Peek(c.Path); source != nil && parent != nil && source.Dev != parent.Dev {
			j.announceTransfer(c.Path, c.To, removed)
		} else {
			j.announce(c)
		}
	default:
		j.announceParents(c.Path)
		j.announce(c)
	}
}

// announceParents announces the missing folders above path, and describes the nearest that exists.
func (j *Journal) announceParents(path string) *disk.Info {
	dir := filepath.Dir(path)
	info := disk.Peek(dir)
	if info == nil && dir != path {
		info = j.announceParents(dir)
		j.touch(dir, rewritten)
	}
	return info
}
