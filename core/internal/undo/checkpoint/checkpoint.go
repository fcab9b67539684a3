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
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/core/internal/undo/scope"
)

// The store's folders for manifests and for copies.
const (
	Manifests = "checkpoints"
	Trees     = "trees"
)

const (
	// timeLimit bounds how long a checkpoint delays its command.
	timeLimit = 2 * time.Second
	maxRoots  = 64
)

// A Keeper takes and compares the checkpoints of one store.
type Keeper struct {
	Store string
	// MaxBytes bounds the copies for one job.
	MaxBytes int64
	Scope    *scope.Scope
	// Since returns the changes stored after a time, oldest first.
	Since func(time.Time) []*record.Change
	// Added is what the copies that this keeper made cost.
	Added int64
}

type manifest struct {
	Version int
	Taken   time.Time
	Trees   []tree
	// Skipped are the roots that were too large to list in time.
	Skipped []string
	// Renewed says that the job has been compared before.
	Renewed bool
}

// A tree is what one root held. It is empty if the root did not exist.
type tree struct {
	Root  string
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

// Take records the git work tree that holds cwd, and the named paths, for the
// job with this name. A job that has a checkpoint keeps it, and adds to it.
func (k *Keeper) Take(ctx context.Context, name, cwd string, named []string) error {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	release, err := k.hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	m, err := k.load(name)
	if errors.Is(err, fs.ErrNotExist) {
		m = &manifest{Version: record.Version, Taken: time.Now()}
	} else if err != nil {
		return err
	}
	room := k.MaxBytes - m.cost()
	if now := time.Now(); k.absorb(m, true) {
		m.Taken, room = now, k.refresh(ctx, name, m)
	}
	for _, root := range k.roots(cwd, named) {
		if m.covers(root) || slices.Contains(m.Skipped, root) || len(m.Trees) == maxRoots {
			continue
		}
		if t, err := k.list(ctx, root); err != nil {
			m.Skipped = append(m.Skipped, root)
		} else {
			k.copyTree(ctx, name, &t, &room)
			m.Trees = append(m.Trees, t)
		}
	}
	return k.save(name, m)
}

// Lock keeps every checkpoint from changing, if none is changing now.
func (k *Keeper) Lock() (release func(), err error) {
	return disk.TryHold(filepath.Join(k.Store, Manifests))
}

func (k *Keeper) hold(ctx context.Context) (func(), error) {
	if err := os.MkdirAll(filepath.Join(k.Store, Manifests), 0o700); err != nil {
		return nil, err
	}
	for {
		release, err := k.Lock()
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return release, err
		}
		select {
		case <-ctx.Done():
			return nil, errors.New("other checkpoints took all the time")
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// roots returns the places to watch, outer ones before those inside them.
func (k *Keeper) roots(cwd string, named []string) (roots []string) {
	if tree := k.workTree(cwd); tree != "" {
		named = append([]string{tree}, named...)
	}
	for _, path := range named {
		if !filepath.IsAbs(path) {
			continue
		}
		// A command may remove a link as well as write through it.
		dir, _ := policy.Resolve(filepath.Dir(filepath.Clean(path)))
		target, _ := policy.Resolve(path)
		for _, root := range []string{target, filepath.Join(dir, filepath.Base(path))} {
			if filepath.IsAbs(root) && k.watchable(root) {
				roots = append(roots, firstMissing(root))
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(roots), func(root string) bool {
		return slices.ContainsFunc(roots, func(other string) bool { return other != root && policy.Within(root, other) })
	})
}

func (k *Keeper) watchable(path string) bool {
	return !k.Scope.HoldsHome(path) && k.Scope.Covers(path) && k.Scope.Editable(path)
}

func (k *Keeper) workTree(cwd string) string {
	cwd, err := policy.Resolve(cwd)
	if err != nil {
		return ""
	}
	for dir := range record.Parents(filepath.Join(cwd, ".git")) {
		if info, _ := disk.Look(filepath.Join(dir, ".git")); info != nil {
			return dir
		}
	}
	return ""
}

// firstMissing widens a path to the outermost folder that making it would make.
func firstMissing(path string) string {
	for dir := range record.Parents(path) {
		if info, err := disk.Look(dir); info != nil || err != nil {
			break
		}
		path = dir
	}
	return path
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
	return slices.ContainsFunc(trees, func(t tree) bool { return policy.Within(path, t.Root) })
}

func (k *Keeper) manifestPath(name string) string {
	return filepath.Join(k.Store, Manifests, filepath.Base(name))
}

func (k *Keeper) copiesDir(root string) string {
	sum := sha256.Sum256([]byte(root))
	return filepath.Join(k.Store, Trees, hex.EncodeToString(sum[:12]))
}

func (k *Keeper) load(name string) (*manifest, error) {
	data, err := os.ReadFile(k.manifestPath(name))
	if err != nil {
		return nil, err
	}
	m := new(manifest)
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(m); err != nil {
		return nil, err
	}
	return m, record.CheckVersion(m.Version)
}

func (k *Keeper) save(name string, m *manifest) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(m); err != nil {
		return err
	}
	return record.WriteFile(k.manifestPath(name), data.Bytes())
}

// others returns the trees of every job's checkpoint but the named one's.
func (k *Keeper) others(name string) (trees []tree) {
	entries, _ := os.ReadDir(filepath.Join(k.Store, Manifests))
	for _, entry := range entries {
		if entry.Name() == filepath.Base(name) {
			continue
		}
		if m, err := k.load(entry.Name()); err == nil {
			trees = append(trees, m.Trees...)
		}
	}
	return trees
}

// InUse returns the folders of copies that some job's checkpoint still needs.
func (k *Keeper) InUse() map[string]bool {
	dirs := map[string]bool{}
	for _, t := range k.others("") {
		dirs[k.copiesDir(t.Root)] = true
	}
	return dirs
}
