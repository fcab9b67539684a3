package journal

import (
	"io/fs"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// Batch is [Journal.Changing] for the file tools, which announce all their
// changes before making the first. Here a removal takes a whole tree, a new
// name may need new parents, and a move may cross file systems.
func (j *Journal) Batch(changes []fence.Change) error {
	if j.settings.Store == "" || !slices.ContainsFunc(changes, func(c fence.Change) bool { return j.covers(c.Path) || j.covers(c.To) }) {
		return nil
	}
	a := &announcer{Journal: j, mayRefuse: true}
	changes = atPresentPaths(changes)
	err := a.record(changes, func() {
		j.active.resolveRenames(true)
		for _, c := range changes {
			a.announceWhole(c)
		}
		j.digestCopies(changes)
	})
	if err == nil && a.keptAny {
		a.sync()
	}
	return err
}

// sync makes what has been saved outlast a power cut. Syncs that run together share their waits for the disk.
func (a *announcer) sync() {
	const atOnce = 16
	var syncing errgroup.Group
	syncing.SetLimit(atOnce)
	add := func(path string) {
		syncing.Go(func() error { disk.Sync(path); return nil })
	}
	for _, blob := range a.copies {
		_ = filepath.WalkDir(blob, func(path string, _ fs.DirEntry, _ error) error { // a large one is a folder of pieces
			add(path)
			return nil
		})
	}
	segment := filepath.Join(a.dir, activeName)
	for _, path := range []string{filepath.Join(segment, logName), segment, a.dir, filepath.Dir(a.dir)} {
		add(path)
	}
	_ = syncing.Wait()
}

// digestCopies hashes what a batch has copied while its changes are being made,
// so that the reply need not wait for that. The store makes up for a lost digest.
func (j *Journal) digestCopies(changes []fence.Change) {
	s := j.active
	var blobs []string
	for _, c := range changes {
		if o := s.node(c.Path).was; o != nil && o.blob != "" && !o.linked && o.form == record.Whole && record.WorthSharing(o.Size) {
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

func (a *announcer) announceWhole(c fence.Change) {
	switch c.Op {
	case fence.Remove:
		a.announceTree(c.Path)
	case fence.Rename:
		parent := a.announceParents(c.To)
		if source := disk.Peek(c.Path); source != nil && parent != nil && source.Dev != parent.Dev {
			a.announceTransfer(c.Path, c.To, removed)
		} else {
			a.announce(c)
		}
	default:
		a.announceParents(c.Path)
		a.announce(c)
	}
}

// announceTree announces the removal of root and all below it.
func (a *announcer) announceTree(root string) {
	err := disk.Walk(root, func(path string, _ *disk.Info, err error) error {
		switch {
		case !a.covers(path):
			if path != root {
				a.notePackages(path)
			}
			return fs.SkipDir
		case err != nil:
			a.gap(path, err)
		case !a.coverage.Readable(path):
			a.gap(path, ErrDenied)
		default:
			a.touch(path, removed)
		}
		return a.refusal
	})
	if err != nil {
		a.gap(root, err)
	}
}

// announceParents announces the missing folders above path, and describes the nearest that exists.
func (a *announcer) announceParents(path string) *disk.Info {
	dir := filepath.Dir(path)
	info := disk.Peek(dir)
	if info == nil && dir != path {
		info = a.announceParents(dir)
		a.touch(dir, rewritten)
	}
	return info
}
