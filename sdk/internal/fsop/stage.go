package fsop

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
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
	errs = append(errs, copyAttributes(int(f.Fd()), int(like.Fd())))
	if have, err = f.Stat(); err != nil || have.Mode() != want.Mode() {
		errs = append(errs, f.Chmod(want.Mode()))
	}
	return errors.Join(errs...)
}

// copyAttributes makes the extended attributes of to equal to those of from.
// On Linux these include the access control list, which to may have inherited.
func copyAttributes(to, from int) error {
	want, errWant := attributes(from)
	have, errHave := attributes(to)
	errs := []error{errWant, errHave}
	for name, value := range want {
		if now, ok := have[name]; !ok || !bytes.Equal(now, value) {
			errs = append(errs, unix.Fsetxattr(to, name, value, 0))
		}
	}
	const acl = "system.posix_acl_access"
	if have[acl] != nil && want[acl] == nil {
		errs = append(errs, unix.Fremovexattr(to, acl))
	}
	return errors.Join(errs...)
}

// attributes leaves out those that the system keeps for itself, and would not
// let anyone copy.
func attributes(fd int) (map[string][]byte, error) {
	list, err := sized(func(buf []byte) (int, error) { return unix.Flistxattr(fd, buf) })
	if unsupported(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	values := map[string][]byte{}
	for name := range strings.SplitSeq(string(list), "\x00") {
		switch name {
		case "", "com.apple.provenance", "com.apple.macl", "security.ima", "security.evm", "security.capability":
			continue
		}
		if values[name], err = sized(func(buf []byte) (int, error) { return unix.Fgetxattr(fd, name, buf) }); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// sized makes a call that tells how large its buffer must be when given none.
func sized(get func([]byte) (int, error)) ([]byte, error) {
	n, err := get(nil)
	if err != nil || n == 0 {
		return nil, err
	}
	buf := make([]byte, n)
	n, err = get(buf)
	return buf[:max(n, 0)], err
}
