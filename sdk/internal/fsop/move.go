package fsop

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func (t *transaction) remove(op Op, last bool) error {
	info, err := os.Lstat(op.Path)
	if err != nil {
		return err
	}
	if err := cmp.Or(expect(op.Path, op.Was), removable(op.Path, info)); err != nil {
		return err
	}
	// With nothing left that could fail, there is no need to set it aside; and a
	// fence lets some things be removed that it does not let be renamed.
	switch {
	case last && info.IsDir():
		t.cleanup = append(t.cleanup, func() error { return removeAll(op.Path) })
		return nil
	case last:
		return removeAll(op.Path)
	}
	aside := t.tempName(op.Path)
	if err := t.renameNew(op.Path, aside); err != nil {
		return err
	}
	t.undo = append(t.undo, func() error { return t.renameNew(aside, op.Path) })
	t.cleanup = append(t.cleanup, func() error { return removeAll(aside) })
	return expect(aside, op.Was)
}

func removeAll(path string) error {
	if err := os.RemoveAll(path); err != nil || !exists(path) {
		return err
	}
	return ErrUnverified
}

// removable looks for what would stop a removal halfway: a folder that may not
// be changed, or another volume mounted inside.
func removable(root string, info fs.FileInfo) error {
	parent := filepath.Dir(root)
	if err := unix.Access(parent, unix.W_OK); err != nil || !info.IsDir() {
		return err
	}
	outer, err := os.Lstat(parent)
	if err != nil {
		return err
	}
	writable := parent
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if dir := filepath.Dir(path); err == nil && dir != writable {
			if err := unix.Access(dir, unix.W_OK|unix.X_OK); err != nil {
				return &blame{dir, err}
			}
			writable = dir
		}
		if err == nil && entry.IsDir() {
			if info, err = entry.Info(); err == nil && identify(info).device != identify(outer).device {
				return &blame{path, errMounted}
			}
		}
		if err != nil {
			return &blame{path, bare(err)}
		}
		return nil
	})
}

var errMounted = fmt.Errorf("another volume is mounted there: %w", unix.EINVAL)

func (t *transaction) rename(op Op, last bool) error {
	info, err := os.Lstat(op.Path)
	if err != nil {
		return err
	}
	if err := expect(op.Path, op.Was); err != nil {
		return err
	}
	err = t.renameNew(op.Path, op.To)
	if errors.Is(err, unix.EXDEV) {
		return t.moveAcross(op, info, last)
	} else if err != nil {
		return err
	}
	t.undo = append(t.undo, func() error { return t.renameNew(op.To, op.Path) })
	return verify(op.To, info)
}

// renameNew never replaces, except that a file may change the case of its name
// on a volume that ignores case.
func (t *transaction) renameNew(from, to string) error {
	err := t.sys.renameNew(from, to)
	if !unsupported(err) && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if exists(to) && !sameEntry(from, to) {
		return unix.EEXIST
	}
	return unix.Rename(from, to)
}

// sameEntry reports whether two different spellings are one name in one folder.
func sameEntry(from, to string) bool {
	if from == to || !strings.EqualFold(from, to) {
		return false
	}
	a, errA := os.Lstat(from)
	b, errB := os.Lstat(to)
	return errA == nil && errB == nil && os.SameFile(a, b) && (a.IsDir() || a.Sys().(*syscall.Stat_t).Nlink == 1)
}

// moveAcross copies to another volume, and removes the source once the copy is
// whole and has its name.
func (t *transaction) moveAcross(op Op, info fs.FileInfo, last bool) error {
	if exists(op.To) {
		return unix.EEXIST
	}
	if err := removable(op.Path, info); err != nil {
		return err
	}
	if err := t.copy(op, true); err != nil {
		return err
	}
	return t.remove(Op{Path: op.Path}, last)
}

type identity struct{ device, inode uint64 }

func identify(info fs.FileInfo) identity {
	stat := info.Sys().(*syscall.Stat_t)
	return identity{uint64(stat.Dev), stat.Ino} //nolint:unconvert,nolintlint // Dev is an int32 on macOS
}
