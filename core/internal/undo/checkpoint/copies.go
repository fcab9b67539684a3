package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// clockTick exceeds the step of the clock that file systems take their times
// from. A file can change again within one step and keep its change time.
const clockTick = 12 * time.Millisecond

// copyName names the copy of one version of a file. It ends with the size, so
// that [Size] needs only a listing.
func copyName(info *disk.Info) string {
	name := make([]byte, 0, 64)
	for _, n := range []uint64{info.Dev, info.Ino, uint64(info.CTime), uint64(info.MTime)} {
		name = append(strconv.AppendUint(name, n, 36), '-')
	}
	return string(strconv.AppendInt(name, info.Size, 10))
}

// Size returns what a folder of copies counts against the store's limit.
func Size(dir string) (total int64) {
	for name := range names(dir) {
		size, _ := strconv.ParseInt(name[strings.LastIndexByte(name, '-')+1:], 10, 64)
		total += record.Cost(size)
	}
	return total
}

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

// copyTree makes the copies that a tree lacks, while room lasts, and
// removes those that no checkpoint wants any more.
func (mgr *Manager) copyTree(ctx context.Context, job string, t *tree, room *int64) {
	dir := mgr.copiesDir(t.Root)
	unwanted := names(dir)
	var missing []*file
	for i := range t.Files {
		if f := &t.Files[i]; f.Info.Kind == disk.File {
			name := copyName(&f.Info)
			f.Unsaved = ""
			if _, ok := unwanted[name]; ok {
				unwanted[name] = false
				*room -= record.Cost(f.Info.Size)
			} else {
				missing = append(missing, f)
			}
		}
	}
	mgr.discard(job, t.Root, unwanted)
	if len(missing) > 0 {
		mgr.copyFiles(ctx, dir, missing, room)
	}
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
				delete(unwanted, copyName(&f.Info))
			}
		}
	}
	for name := range unwanted {
		os.Remove(filepath.Join(mgr.copiesDir(root), name))
	}
}

// copyFiles starts with what git cannot bring back, and with the small files.
func (mgr *Manager) copyFiles(ctx context.Context, dir string, files []*file, room *int64) {
	late := func(f *file) int { return strings.Count(f.Path, "/.git/objects/") }
	slices.SortFunc(files, func(a, b *file) int {
		return cmp.Or(cmp.Compare(late(a), late(b)), cmp.Compare(a.Info.Size, b.Info.Size))
	})
	folderErr := os.MkdirAll(dir, 0o700)
	for _, f := range files {
		var err error
		switch cost := record.Cost(f.Info.Size); {
		case folderErr != nil:
			err = folderErr
		case f.Info.Remote:
			err = errors.New("its content is not on this disk")
		case cost > *room:
			err = errors.New("more than undo.max_mb holds")
		case ctx.Err() != nil:
			err = ctx.Err()
		case !mgr.Coverage.Restorable(f.Path):
			err = errors.New("the fence protects it")
		default:
			if err = copyFile(ctx, dir, f); err == nil {
				*room, mgr.Added = *room-cost, mgr.Added+cost
			}
		}
		if err != nil {
			f.Unsaved = disk.Cause(err).Error()
		}
	}
}

func copyFile(ctx context.Context, dir string, f *file) error {
	if age := time.Since(time.Unix(0, f.Info.CTime)); age.Abs() < clockTick {
		time.Sleep(clockTick - age)
	}
	in, _, err := disk.Open(f.Path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer in.Close()
	// A name that is never wanted, so that a copy cut short by a crash gets discarded.
	partial, name := filepath.Join(dir, "partial"), copyName(&f.Info)
	if err := disk.Copy(ctx, in, partial); err != nil {
		return err
	}
	if now, err := disk.Stat(in); err != nil || copyName(now) != name {
		os.Remove(partial)
		return errors.New("it was changing during the checkpoint")
	}
	if err := disk.Move(partial, filepath.Join(dir, name)); err != nil {
		os.Remove(partial)
		if !errors.Is(err, os.ErrExist) { // another hard link has made the copy
			return err
		}
	}
	return nil
}
