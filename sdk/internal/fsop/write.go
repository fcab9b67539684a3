package fsop

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// maxHeld is the size of the largest file that is kept in memory so that it can
// be put back.
const maxHeld = 256 << 20

func (t *transaction) write(op Op, last bool) error {
	info, err := os.Lstat(op.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && op.Was != nil:
		return ErrChanged
	case errors.Is(err, fs.ErrNotExist):
		return t.create(op)
	case err != nil:
		return err
	case op.Kind == Create:
		return unix.EEXIST
	case info.IsDir():
		return unix.EISDIR
	case !info.Mode().IsRegular():
		return ErrNotRegular
	case op.Kind == Append:
		return t.append(op)
	}
	// A rename would replace a read-only file, which a command's write does not.
	if err := unix.Access(op.Path, unix.W_OK); err != nil {
		return err
	}
	if info.Sys().(*syscall.Stat_t).Nlink == 1 {
		if err := t.replace(op, last); !errors.Is(err, errNoLikeness) {
			return err
		}
	}
	return t.rewrite(op)
}

func (t *transaction) create(op Op) error {
	temp, made, err := t.stage(op.Path, bytes.NewReader(op.Data), nil, op.Perm)
	if err != nil {
		return err
	}
	if err := t.renameNew(temp, op.Path); err != nil {
		_ = os.Remove(temp)
		return err
	}
	t.undo = append(t.undo, whileOurs(op.Path, made, func() error { return os.Remove(op.Path) }))
	return verify(op.Path, made)
}

// replace puts a new file in the place of the old one.
func (t *transaction) replace(op Op, last bool) error {
	old, err := openRead(op.Path)
	if err != nil {
		return err
	}
	defer func() {
		if !slices.Contains(t.open, old) {
			old.Close()
		}
	}()
	temp, made, err := t.stage(op.Path, bytes.NewReader(op.Data), old, op.Perm)
	if err != nil {
		return err
	}
	if err = expect(op.Path, op.Was); err == nil {
		err = t.sys.exchange(temp, op.Path)
	}
	switch {
	case unsupported(err):
		if err = os.Rename(temp, op.Path); err != nil {
			break
		}
		fallthrough
	case err == nil && !exists(temp): // some of macOS's volumes rename when told to swap
		if !last {
			t.open = append(t.open, old)
			t.undo = append(t.undo, whileOurs(op.Path, made, func() error { return t.restore(op.Path, old) }))
		}
		return verify(op.Path, made)
	case err == nil:
		t.undo = append(t.undo, whileOurs(op.Path, made, func() error { return os.Rename(temp, op.Path) }))
		t.cleanup = append(t.cleanup, func() error { return os.Remove(temp) })
		// This second look sees even a change made in the instant since the first.
		return cmp.Or(expect(temp, op.Was), verify(op.Path, made))
	}
	_ = os.Remove(temp)
	return err
}

// restore brings back a file that has lost its name but is still open.
func (t *transaction) restore(path string, old *os.File) error {
	info, err := old.Stat()
	if err != nil {
		return err
	}
	temp, _, err := t.stage(path, io.NewSectionReader(old, 0, info.Size()), old, 0)
	if err != nil {
		return err
	}
	return os.Rename(temp, path)
}

// rewrite changes a file in place, for one that has other names, or that a new
// file could not be made to resemble. It grows the file before it touches the
// old bytes, so a full disk leaves them whole.
func (t *transaction) rewrite(op Op) error {
	f, info, err := openToChange(op, os.O_RDWR)
	if err != nil {
		return err
	}
	defer f.Close()
	if info.Size() > maxHeld {
		return unix.EFBIG
	}
	old, err := io.ReadAll(f)
	if err != nil {
		return err
	}
	shared := min(len(old), len(op.Data))
	if _, err := f.WriteAt(op.Data[shared:], int64(shared)); err != nil {
		return errors.Join(err, f.Truncate(int64(len(old))))
	}
	t.undo = append(t.undo, func() error {
		f, _, err := openToChange(Op{Path: op.Path}, os.O_RDWR)
		if err != nil {
			return err
		}
		defer f.Close()
		return fill(f, old, len(old))
	})
	if err := fill(f, op.Data, shared); err != nil {
		return err
	}
	return t.setPerm(f, info, op.Perm)
}

// fill writes the first n bytes of data, and checks that f then holds all of it.
func fill(f *os.File, data []byte, n int) error {
	if _, err := f.WriteAt(data[:n], 0); err != nil {
		return err
	}
	if err := cmp.Or(f.Truncate(int64(len(data))), f.Sync()); err != nil {
		return err
	}
	return compare(f, bytes.NewReader(data), ErrUnverified)
}

func (t *transaction) append(op Op) error {
	f, info, err := openToChange(op, os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return err
	}
	defer f.Close()
	n, err := f.Write(op.Data)
	end := info.Size() + int64(n)
	t.undo = append(t.undo, func() error {
		// What someone else has added since must not be cut off with ours.
		if now, err := os.Lstat(op.Path); err != nil || now.Size() != end {
			return &blame{op.Path, ErrChanged}
		}
		return os.Truncate(op.Path, info.Size())
	})
	if err = cmp.Or(err, f.Sync()); err != nil {
		return err
	}
	if now, err := os.Lstat(op.Path); err != nil || now.Size() < end {
		return ErrUnverified
	}
	return t.setPerm(f, info, op.Perm)
}

func (t *transaction) setPerm(f *os.File, was fs.FileInfo, perm fs.FileMode) error {
	if perm == 0 {
		return nil
	}
	if err := f.Chmod(perm); err != nil {
		return err
	}
	t.undo = append(t.undo, func() error { return os.Chmod(f.Name(), was.Mode()) })
	return nil
}

func openToChange(op Op, flag int) (*os.File, fs.FileInfo, error) {
	if err := expect(op.Path, op.Was); err != nil {
		return nil, nil, err
	}
	f, err := os.OpenFile(op.Path, flag|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		f.Close()
		return nil, nil, cmp.Or(err, ErrNotRegular)
	}
	return f, info, nil
}
