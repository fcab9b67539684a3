package fsop

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var errIntoItself = fmt.Errorf("a folder cannot be copied into itself: %w", unix.EINVAL)

// copy syncs the copy, and names it once it is whole. A folder whose source stays is
// the exception: syncing it is slow, and the fence's rules go by its files' real names.
func (t *transaction) copy(op Op, moving bool) error {
	info, err := os.Lstat(op.Path)
	switch {
	case err != nil:
		return err
	case exists(op.To):
		return unix.EEXIST
	case isInside(op.To, info):
		return errIntoItself
	}
	draft, staged := op.To, moving || !info.IsDir()
	if staged {
		draft = t.tempName(op.To)
	}
	c := copier{clone: t.sys.clone, sync: staged, links: map[identity]string{}, seen: map[string]fs.FileInfo{}}
	err = c.copy(op.Path, draft)
	if err == nil {
		err = c.unchanged()
	}
	if err == nil && staged {
		if err = t.renameNew(draft, op.To); err == nil {
			draft = op.To
			syncDir(filepath.Dir(op.To))
		}
	}
	if staged || c.madeFolder { // Otherwise someone else has taken the name.
		t.undo = append(t.undo, func() error { return discard(draft) })
	}
	return err
}

// isInside goes by identity, since a volume may take several spellings of a name.
func isInside(path string, folder fs.FileInfo) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Lstat(filepath.Dir(path)); err == nil && folder.IsDir() && os.SameFile(info, folder) {
			return true
		}
	}
	return false
}

// discard removes a copy, which may hold read-only folders.
func discard(root string) error {
	if !exists(root) {
		return nil
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the removal reports what this would
		}
		return nil
	})
	return removeAll(root)
}

// A copier copies a tree with its modes, times, extended attributes and links.
type copier struct {
	clone func(from, to string) error
	sync  bool

	madeFolder bool
	links      map[identity]string    // the copies of files with several names
	seen       map[string]fs.FileInfo // each source as it was before it was copied
}

func (c *copier) copy(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	c.seen[from] = info
	switch info.Mode().Type() {
	case fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case fs.ModeDir, 0:
	default:
		return &blame{from, ErrNotRegular}
	}
	if info.Mode().IsRegular() && info.Sys().(*syscall.Stat_t).Nlink > 1 {
		if first := c.links[identify(info)]; first != "" && os.Link(first, to) == nil {
			return nil
		}
		c.links[identify(info)] = to
	}
	if c.clone != nil && info.Mode().IsRegular() && c.clone(from, to) == nil {
		return nil
	}
	if err := c.copyContent(from, to, info); err != nil {
		if _, placed := errors.AsType[*blame](err); placed {
			return err
		}
		return &blame{"copying " + from, bare(err)}
	}
	_ = os.Chtimes(to, time.Time{}, info.ModTime()) // like the attributes, where the volume can
	return nil
}

func (c *copier) copyContent(from, to string, info fs.FileInfo) error {
	source, err := openRead(from)
	if err != nil {
		return err
	}
	defer source.Close()
	var target *os.File
	if info.IsDir() {
		if err = c.copyEntries(source, to); err == nil {
			target, err = openRead(to)
		}
	} else {
		target, _, err = namedDraft(to, "", 0o600)
	}
	if err != nil {
		return err
	}
	defer target.Close()
	if !info.IsDir() {
		if n, err := io.Copy(target, source); err != nil || n != info.Size() {
			return cmp.Or[error](err, &blame{from, ErrChanged})
		}
	}
	// As with mv, a failure passes: a memory stick has no owners or attributes. But a
	// program does not come to run as someone else.
	if resemble(target, source) != nil && info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0 {
		_ = target.Chmod(info.Mode().Perm())
	}
	if !c.sync {
		return nil
	}
	if err := unix.Fsync(int(target.Fd())); !unsupported(err) {
		return err
	}
	return nil
}

func (c *copier) copyEntries(dir *os.File, to string) error {
	names, err := dir.Readdirnames(-1)
	if err != nil {
		return err
	}
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	c.madeFolder = true
	for _, name := range names {
		if err := c.copy(filepath.Join(dir.Name(), name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return nil
}

// unchanged fails if a source was written to, or a folder gained an entry, during
// the copy, which would then match no state that the source was ever in.
func (c *copier) unchanged() error {
	for path, was := range c.seen {
		if now, err := os.Lstat(path); err != nil || now.Size() != was.Size() || !now.ModTime().Equal(was.ModTime()) {
			return &blame{path, ErrChanged}
		}
	}
	return nil
}
