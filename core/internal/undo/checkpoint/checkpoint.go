// Package checkpoint serves commands whose changes no broker announces. It
// copies the likely places beforehand, and compares them afterwards.
//
// Each watched tree has a folder of copies, which later checkpoints reuse. A
// copy is named for its file's inode and change time, so it never goes stale;
// it only stops being wanted. A job's manifest lists what its trees held.
package checkpoint

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/coverage"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/core/internal/undo/room"
)

// Manifests is the store's folder for them.
const Manifests = "checkpoints"

// A Manager takes and compares the checkpoints of one store.
type Manager struct {
	Store string
	// MaxBytes bounds the copies for one job.
	MaxBytes int64
	Coverage *coverage.Coverage
	// Since returns the changes stored after a time, oldest first.
	Since func(time.Time) []*record.Change

	// While it has the lock: the room that its copies take, and their folders.
	room room.Room
	own  map[string]bool
}

type manifest struct {
	Version int
	Taken   time.Time
	Trees   []tree
	// Renewed says that the job has been compared before.
	Renewed bool
}

// A tree is what one root held. It is empty if the root did not exist.
type tree struct {
	Root string
	// Top marks the tree of home's loose files and new names. Apart are the
	// folders that were there before it, and are no part of it.
	Top   bool
	Apart []string
	Files []file
	// Unlisted are the folders whose contents are unknown.
	Unlisted []string
	// Packages are the package folders in it, which are left out.
	Packages []string
}

type file struct {
	Path string
	Info disk.Info
	// Unsaved says why a regular file has no copy.
	Unsaved string
}

func (f *file) cost() int64 { return record.CostOf(f.Path, f.Info.Size) }

// Create saves what a request asks for, however long that takes, for the job with
// this name. A job that has a checkpoint keeps it, and adds to it. If ctx ends
// first, the next attempt finds the copies that this one made.
func (mgr *Manager) Create(ctx context.Context, name string, request Request) (Saved, error) {
	roots := mgr.roots(request)
	release, err := mgr.waitForLock(ctx)
	if err != nil {
		return Saved{}, err
	}
	defer release()
	m, err := mgr.load(name)
	if errors.Is(err, fs.ErrNotExist) {
		m = &manifest{Version: record.Version, Taken: time.Now()}
	} else if err != nil {
		return Saved{}, err
	}
	left := mgr.MaxBytes - m.cost()
	if now := time.Now(); mgr.excludeOthers(m, true) {
		m.Taken, left = now, mgr.copyTrees(ctx, name, m)
	}
	for _, t := range mgr.emptyTrees(request, roots) {
		if !mgr.Coverage.Covers(t.Root) || m.covers(t.Root) {
			continue
		}
		if t, err = mgr.list(ctx, t); err != nil {
			return Saved{}, err
		}
		mgr.copyTree(ctx, name, &t, &left)
		m.Trees = append(m.Trees, t)
	}
	if err := ctx.Err(); err != nil {
		return Saved{}, err
	}
	return mgr.saved(m, roots), mgr.save(name, m)
}

func (mgr *Manager) lock() (release func(), err error) {
	return disk.TryLockPath(filepath.Join(mgr.Store, Manifests))
}

// LockTrees serves [room.Room.LockTrees].
func (mgr *Manager) LockTrees() (needed map[string]bool, release func()) {
	release, err := mgr.lock()
	if err != nil {
		return nil, nil
	}
	return mgr.inUse(), release
}

func (mgr *Manager) waitForLock(ctx context.Context) (func(), error) {
	if err := os.MkdirAll(filepath.Join(mgr.Store, Manifests), 0o700); err != nil {
		return nil, err
	}
	for {
		if release, err := mgr.lock(); err == nil {
			mgr.own, mgr.room = map[string]bool{}, room.Room{Store: mgr.Store}
			mgr.room.LockTrees = func() (map[string]bool, func()) { return mgr.inUse(), func() {} }
			return func() { mgr.room.AddCopiesToUsage(); release() }, nil
		} else if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// cost is that of the manifest's copies.
func (m *manifest) cost() (total int64) {
	for _, t := range m.Trees {
		for _, f := range t.Files {
			if f.Unsaved == "" {
				total += f.cost()
			}
		}
	}
	return total
}

func (m *manifest) covers(path string) bool { return covered(m.Trees, path) }

func covered(trees []tree, path string) bool {
	return slices.ContainsFunc(trees, func(t tree) bool { return t.holds(path) })
}

func (t *tree) holds(path string) bool {
	return policy.Within(path, t.Root) && !slices.ContainsFunc(t.Apart, func(dir string) bool { return policy.Within(path, dir) })
}

func (mgr *Manager) manifestPath(name string) string {
	return filepath.Join(mgr.Store, Manifests, filepath.Base(name))
}

func (mgr *Manager) copiesDir(root string) string {
	sum := sha256.Sum256([]byte(root))
	return filepath.Join(mgr.Store, room.CheckpointCopies, hex.EncodeToString(sum[:12]))
}

func (mgr *Manager) load(name string) (*manifest, error) {
	data, err := os.ReadFile(mgr.manifestPath(name))
	if err != nil {
		return nil, err
	}
	m := new(manifest)
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(m); err != nil {
		return nil, err
	}
	return m, record.CheckVersion(m.Version)
}

func (mgr *Manager) save(name string, m *manifest) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(m); err != nil {
		return err
	}
	return record.WriteFile(mgr.manifestPath(name), data.Bytes())
}

// others returns the trees of every job's checkpoint but the named one's.
func (mgr *Manager) others(name string) (trees []tree) {
	entries, _ := os.ReadDir(filepath.Join(mgr.Store, Manifests))
	for _, entry := range entries {
		if entry.Name() == filepath.Base(name) {
			continue
		}
		if m, err := mgr.load(entry.Name()); err == nil {
			trees = append(trees, m.Trees...)
		}
	}
	return trees
}

// inUse returns the folders of copies that some job's checkpoint still needs.
func (mgr *Manager) inUse() map[string]bool {
	dirs := map[string]bool{}
	maps.Copy(dirs, mgr.own)
	for _, t := range mgr.others("") {
		dirs[mgr.copiesDir(t.Root)] = true
	}
	return dirs
}
