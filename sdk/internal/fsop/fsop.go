// Package fsop changes files on behalf of sdk.Call.Apply, once the core has
// judged the paths, locked them and saved what undo needs.
//
// New content is written and synced under no name, or a temporary one, and then
// takes its place in one rename. What it displaces stays beside it until every
// operation has succeeded, so taking them back needs no disk space.
package fsop

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Kind is what an [Op] does.
type Kind string

// The kinds, with the meanings of sdk's constants.
const (
	Create    Kind = "create"
	Overwrite Kind = "overwrite"
	Append    Kind = "append"
	Remove    Kind = "remove"
	Rename    Kind = "rename"
	Copy      Kind = "copy"
	Mkdir     Kind = "mkdir"
)

// Op is an sdk.Change whose paths are real.
type Op struct {
	Kind     Kind
	Path     string
	To       string
	Data     []byte
	Perm     fs.FileMode
	MakeDirs bool
	Was      []byte
}

// The failures that no errno stands for. They come inside an *fs.PathError.
var (
	ErrChanged    = errors.New("it was changed by someone else meanwhile")
	ErrNotRegular = errors.New("it is not a regular file")
	ErrUnverified = errors.New("the change was made, but is not there when read back")
)

// Apply performs ops in order, and takes them all back if one fails. If it
// cannot, its error is an [ErrUnverified]. Temporary files lie beside the ops'
// paths, and their names start with tempPrefix.
func Apply(ops []Op, tempPrefix string) error {
	return (&transaction{sys: native(), prefix: tempPrefix}).run(ops)
}

// system holds the calls that differ between systems and between volumes.
type system struct {
	// exchange swaps two names, and renameNew renames unless the name is taken.
	// Both fail with errors.ErrUnsupported or EINVAL on a volume that cannot.
	exchange, renameNew func(from, to string) error
	// draft starts a file that will be called name. It may keep the file nameless
	// until publish is called, and may copy the metadata of like, unless that is "".
	draft func(name, like string, perm fs.FileMode) (f *os.File, publish func() error, err error)
	// clone, unless it is nil, copies a regular file with its metadata, sharing its blocks.
	clone func(from, to string) error
}

type transaction struct {
	sys    system
	prefix string

	undo    []func() error  // run in reverse after a failure
	cleanup []func() error  // run once all has succeeded
	open    []*os.File      // what those two need
	touched map[string]bool // the folders to sync
}

func (t *transaction) run(ops []Op) error {
	t.touched = map[string]bool{}
	defer func() {
		for _, f := range t.open {
			_ = f.Close() // they were only read
		}
	}()
	for i, op := range ops {
		if err := t.apply(op, i == len(ops)-1); err != nil {
			return t.rollBack(describe(op, err))
		}
	}
	var errs []error
	for _, step := range t.cleanup {
		errs = append(errs, step())
	}
	for dir := range t.touched {
		syncDir(dir)
	}
	if err := errors.Join(errs...); err != nil {
		return &incomplete{"the change was made only in part", err}
	}
	return nil
}

func (t *transaction) apply(op Op, last bool) error {
	target := cmp.Or(op.To, op.Path)
	if op.MakeDirs {
		if err := t.mkdirAll(filepath.Dir(target)); err != nil {
			return err
		}
	}
	t.touched[filepath.Dir(op.Path)], t.touched[filepath.Dir(target)] = true, true
	switch op.Kind {
	case Create, Overwrite, Append:
		return t.write(op, last)
	case Remove:
		return t.remove(op, last)
	case Rename:
		return t.rename(op, last)
	case Copy:
		return t.copy(op, false)
	case Mkdir:
		if info, err := os.Stat(op.Path); err == nil && !info.IsDir() {
			return unix.EEXIST
		}
		return t.mkdirAll(op.Path)
	}
	return fmt.Errorf("unknown kind of change: %w", unix.EINVAL)
}

func (t *transaction) rollBack(cause error) error {
	var errs []error
	for _, step := range slices.Backward(t.undo) {
		errs = append(errs, step())
	}
	if err := errors.Join(errs...); err != nil {
		return &incomplete{cause.Error() + ", and not all of the change could be taken back", err}
	}
	return cause
}

// incomplete reports that the disk holds neither the old state nor the new. It
// hides its cause from errors.Is, so that nobody takes it for a clean failure.
type incomplete struct {
	what  string
	cause error
}

func (e *incomplete) Error() string { return e.what + ": " + e.cause.Error() }
func (*incomplete) Unwrap() error   { return ErrUnverified }

// describe names the op's own paths in an error, in place of temporary ones.
func describe(op Op, err error) error {
	path := op.Path
	if op.To != "" {
		path += " to " + op.To
	}
	return &fs.PathError{Op: string(op.Kind), Path: path, Err: bare(err)}
}

// bare strips from err the paths that package os adds.
func bare(err error) error {
	if detail, ok := errors.AsType[*blame](err); ok {
		return detail
	}
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		return errno
	}
	return err
}

// blame is a failure that lies with a path other than the op's own.
type blame struct {
	path string
	err  error
}

func (b *blame) Error() string { return b.path + ": " + b.err.Error() }
func (b *blame) Unwrap() error { return b.err }

// tempName returns an unused name beside path.
func (t *transaction) tempName(path string) string {
	return filepath.Join(filepath.Dir(path), t.prefix+"-"+rand.Text()[:10])
}

func (t *transaction) mkdirAll(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case err == nil && info.IsDir():
		return nil
	case err == nil:
		return &blame{dir, unix.ENOTDIR}
	case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.ENOTDIR):
		return err
	}
	if err := t.mkdirAll(filepath.Dir(dir)); err != nil {
		return err
	}
	err = os.Mkdir(dir, 0o777)
	if err == nil {
		t.touched[filepath.Dir(dir)] = true
		t.undo = append(t.undo, func() error {
			_ = unix.Rmdir(dir) // it stays if someone else has put something in it
			return nil
		})
	}
	if info, statErr := os.Stat(dir); statErr == nil && info.IsDir() {
		return nil // made by us, or by another call at the same moment
	}
	if err == nil {
		return ErrUnverified
	}
	return err
}

// syncDir makes a folder's names durable, on the volumes that can.
func syncDir(dir string) {
	if fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0); err == nil {
		_ = unix.Fsync(fd)
		_ = unix.Close(fd)
	}
}

func unsupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL)
}
