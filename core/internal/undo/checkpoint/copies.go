package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/room"
)

// partialName is that of the copy being made. The others are named by [disk.Info.Version].
const partialName = "partial"

func names(dir string) map[string]bool {
	var list []string
	if f, err := os.Open(dir); err == nil {
		list, _ = f.Readdirnames(-1) // a copy that is missed is made again
		f.Close()
	}
	set := make(map[string]bool, len(list))
	for _, name := range list {
		set[name] = true
	}
	return set
}

// copyTree makes the copies that a tree lacks, while bytes are left, and
// removes those that no checkpoint wants any more.
func (mgr *Manager) copyTree(ctx context.Context, job string, t *tree, left *int64) {
	dir := mgr.copiesDir(t.Root)
	unwanted := names(dir)
	mgr.own[dir] = true
	delete(unwanted, room.ClonesMark)
	var missing []*file
	for i := range t.Files {
		if f := &t.Files[i]; f.Info.Kind == disk.File {
			name := f.Info.Version()
			f.Unsaved = ""
			if _, ok := unwanted[name]; ok {
				unwanted[name] = false
				*left -= f.cost()
			} else {
				missing = append(missing, f)
			}
		}
	}
	if len(missing) > 0 {
		mgr.copyFiles(ctx, dir, missing, left)
	}
	mgr.discard(job, t.Root, unwanted) // only now, as a new copy may share an old one's pieces
	now := time.Now()
	_ = os.Chtimes(dir, now, now) // only the order of pruning depends on it
}

func (mgr *Manager) discard(job, root string, unwanted map[string]bool) {
	maps.DeleteFunc(unwanted, func(_ string, spare bool) bool { return !spare })
	if len(unwanted) == 0 {
		return
	}
	for _, t := range mgr.others(job) {
		if t.Root == root {
			for _, f := range t.Files {
				delete(unwanted, f.Info.Version())
			}
		}
	}
	for name := range unwanted {
		os.RemoveAll(filepath.Join(mgr.copiesDir(root), name))
	}
}

// copyFiles starts with what git cannot bring back, and with the small files.
func (mgr *Manager) copyFiles(ctx context.Context, dir string, files []*file, left *int64) {
	late := func(f *file) int { return strings.Count(f.Path, "/.git/objects/") }
	slices.SortFunc(files, func(a, b *file) int {
		return cmp.Or(cmp.Compare(late(a), late(b)), cmp.Compare(a.Info.Size, b.Info.Size))
	})
	folderErr := errors.Join(os.MkdirAll(dir, 0o700), os.RemoveAll(filepath.Join(dir, partialName)))
	mgr.room.Cloned = false
	for _, f := range files {
		var err error
		switch cost := f.cost(); {
		case folderErr != nil:
			err = folderErr
		case f.Info.Remote:
			err = errors.New("its content is not on this disk")
		case cost > *left:
			err = room.ErrOverLimit
		case ctx.Err() != nil:
			err = ctx.Err()
		case !mgr.Coverage.Restorable(f.Path):
			err = errors.New("the fence protects it")
		default:
			if err = mgr.copyFile(ctx, dir, f); err == nil {
				*left -= cost
			}
		}
		if err != nil {
			f.Unsaved = disk.Cause(err).Error()
		}
	}
	if mgr.room.Cloned {
		_ = os.WriteFile(filepath.Join(dir, room.ClonesMark), nil, 0o600) // without it, they are dropped sooner
	}
}

func (mgr *Manager) copyFile(ctx context.Context, dir string, f *file) error {
	f.Info.AwaitTick()
	in, _, err := disk.Open(f.Path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer in.Close()
	partial, name := filepath.Join(dir, partialName), f.Info.Version()
	if _, err := mgr.room.Copy(ctx, in, f.Info.Size, partial); err != nil {
		return err
	}
	if now, err := disk.Stat(in); err != nil || now.Version() != name {
		os.RemoveAll(partial)
		return errors.New("it was changing during the checkpoint")
	}
	if err := disk.Move(partial, filepath.Join(dir, name)); err != nil {
		os.RemoveAll(partial)
		if !errors.Is(err, os.ErrExist) { // another hard link has made the copy
			return err
		}
	}
	return nil
}
