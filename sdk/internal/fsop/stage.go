package fsop

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/sdk/xattr"
)

var (
	// errNoLikeness reports that no new file can stand in for an old one: its
	// folder is read-only, or its owner or attributes cannot be given.
	errNoLikeness = errors.New("its owner or attributes cannot be kept")
	// errUnnamed reports that a draft was written, but could not get its name.
	errUnnamed = errors.New("the new file could not be named")
)

// stage writes content to a temporary name beside path, synced and read back.
// The file resembles like, if that is given, and has perm, if that is not zero.
func (t *transaction) stage(path string, content io.ReaderAt, like *os.File, perm fs.FileMode) (string, fs.FileInfo, error) {
	temp := t.tempName(path)
	made, err := writeDraft(t.sys, temp, content, like, perm)
	if errors.Is(err, errUnnamed) {
		made, err = writeDraft(system{draft: namedDraft}, temp, content, like, perm)
	}
	if err != nil && exists(temp) {
		_ = os.Remove(temp)
	}
	return temp, made, err
}

func writeDraft(sys system, name string, content io.ReaderAt, like *os.File, perm fs.FileMode) (fs.FileInfo, error) {
	model, initial := "", cmp.Or(perm, 0o666)
	if like != nil {
		model, initial = like.Name(), 0o600
	}
	f, publish, err := sys.draft(name, model, initial)
	if like != nil && errors.Is(err, fs.ErrPermission) {
		return nil, errNoLikeness
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	if _, err := io.Copy(f, io.NewSectionReader(content, 0, math.MaxInt64)); err != nil {
		return nil, err
	}
	if like != nil {
		if err := resemble(f, like); errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
			return nil, err
		} else if err != nil {
			return nil, errNoLikeness
		}
	}
	if perm != 0 {
		if err := f.Chmod(perm); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(f.Sync(), compare(f, content, ErrUnverified)); err != nil {
		return nil, err
	}
	if publish != nil && publish() != nil {
		return nil, errUnnamed
	}
	return f.Stat()
}

func namedDraft(name, _ string, perm fs.FileMode) (*os.File, func() error, error) {
	f, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
	return f, nil, err
}

// resemble gives f the owner, extended attributes and mode of like. It does all
// that it can, even after an error.
func resemble(f, like *os.File) error {
	want, err := like.Stat()
	if err != nil {
		return err
	}
	have, err := f.Stat()
	if err != nil {
		return err
	}
	var errs []error
	if a, b := want.Sys().(*syscall.Stat_t), have.Sys().(*syscall.Stat_t); a.Uid != b.Uid || a.Gid != b.Gid {
		errs = append(errs, f.Chown(int(a.Uid), int(a.Gid)))
	}
	errs = append(errs, xattr.Copy(f, like))
	if have, err = f.Stat(); err != nil || have.Mode() != want.Mode() {
		errs = append(errs, f.Chmod(want.Mode()))
	}
	return errors.Join(errs...)
}
