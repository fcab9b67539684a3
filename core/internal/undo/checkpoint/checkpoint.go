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
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/coverage"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// The store's folders for manifests and for copies.
const (
	Manifests = "checkpoints"
	Trees     = "trees"
)

// A Manager takes and compares the checkpoints of one store.
type Manager struct {
	Store string
	// MaxBytes bounds the copies for one job.
	MaxBytes int64
	Coverage *coverage.Coverage
	// Since returns the changes stored after a time, oldest first.
	Since func(time.Time) []*record.Change
	// Added is what the copies that this manager made cost.
	Added int64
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
	room := mgr.MaxBytes - m.cost()
	if now := time.Now(); mgr.excludeOthers(m, true) {
		m.Taken, room = now, mgr.copyTrees(ctx, name, m)
	}
	for _, t := range mgr.emptyTrees(request, roots) {
		if !mgr.Coverage.Covers(t.Root) || m.covers(t.Root) {
			continue
		}
		if t, err = mgr.list(ctx, t); err != nil {
			return Saved{}, err
		}
		mgr.copyTree(ctx, name, &t, &room)
		m.Trees = append(m.Trees, t)
	}
	if err := ctx.Err(); err != nil {
		return Saved{}, err
	}
	return mgr.saved(m, roots), mgr.save(name, m)
}

// Lock keeps every checkpoint from changing, if none is changing now.
func (mgr *Manager) Lock() (release func(), err error) {
	return disk.TryLockPath(filepath.Join(mgr.Store, Manifests))
}

func (mgr *Manager) waitForLock(ctx context.Context) (func(), error) {
	if err := os.MkdirAll(filepath.Join(mgr.Store, Manifests), 0o700); err != nil {
		return nil, err
	}
	for {
		release, err := mgr.Lock()
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return release, err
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
				total += record.Cost(f.Info.Size)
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
	return filepath.Join(mgr.Store, Trees, hex.EncodeToString(sum[:12]))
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

// InUse returns the folders of copies that some job's checkpoint still needs.
func (mgr *Manager) InUse() map[string]bool {
	dirs := map[string]bool{}
	for _, t := range mgr.others("") {
		dirs[mgr.copiesDir(t.Root)] = true
	}
	return dirs
}
