// Package disk is the only way that undo touches the user's files. It follows no link
// in any component of a path, so a link that is swapped in cannot lead an operation
// away from the path that was judged.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// inParent calls do with the folder that holds path, opened without following any
// link, and the last name of path.
func inParent(op, path string, do func(dir int, name string) error) error {
	dir, err := openPath(filepath.Dir(path), folderFlags)
	if err == nil {
		err = retry(func() error { return do(dir, filepath.Base(path)) })
		unix.Close(dir)
	}
	return pathError(op, path, err)
}

func openPath(path string, flags int) (fd int, err error) {
	err = retry(func() (err error) {
		fd, err = openWithoutLinks(path, flags|unix.O_CLOEXEC)
		return err
	})
	return fd, err
}

func pathError(op, path string, err error) error {
	if _, named := errors.AsType[*fs.PathError](err); err == nil || named {
		return err
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

func retry(do func() error) error {
	for {
		if err := do(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// Look describes the file at path. It returns nil when there is none, which
// includes a path that leads through a link or a file.
func Look(path string) (*Info, error) {
	info, err := look(path)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
		return nil, nil
	}
	return info, pathError("stat", path, err)
}

// LookIn describes a file in an open folder of the store.
func LookIn(dir *os.File, name string) (*Info, error) { return statAt(int(dir.Fd()), name) }

// Peek is [Look] that takes what cannot be reached, and the empty path, as absent.
func Peek(path string) *Info {
	if path == "" {
		return nil
	}
	info, _ := Look(path)
	return info
}

// Exists reports whether [Peek] finds anything at path.
func Exists(path string) bool { return Peek(path) != nil }

func lookAt(dir int, name string) (*Info, error) {
	info, err := statAt(dir, name)
	if err != nil {
		return nil, err
	}
	if info.Kind == Symlink {
		target := make([]byte, unix.PathMax)
		n, err := unix.Readlinkat(dir, name, target)
		if err != nil {
			return nil, err
		}
		info.Target = string(target[:n])
	}
	return info, nil
}

// Stat describes an open file.
func Stat(f *os.File) (*Info, error) {
	info, err := statAt(int(f.Fd()), "")
	if err != nil {
		return nil, &fs.PathError{Op: "stat", Path: f.Name(), Err: err}
	}
	return info, nil
}

func open(path string, flag int) (*os.File, error) {
	fd, err := openPath(path, flag|unix.O_NOCTTY)
	if err != nil {
		return nil, pathError("open", path, err)
	}
	return os.NewFile(uintptr(fd), path), nil
}

// Open opens the regular file at path. It never waits for a FIFO.
func Open(path string, flag int) (*os.File, *Info, error) {
	f, err := open(path, flag|unix.O_NONBLOCK)
	if err != nil {
		return nil, nil, err
	}
	info, err := Stat(f)
	if err == nil && info.Kind != File {
		err = &fs.PathError{Op: "open", Path: path, Err: errors.New("not a regular file")}
	}
	if err != nil {
		f.Close()
		return nil, nil, err
	}
	return f, info, nil
}

// OpenDir opens the folder at path.
func OpenDir(path string) (*os.File, error) { return open(path, unix.O_RDONLY|unix.O_DIRECTORY) }

// A Child is one entry of a folder.
type Child struct {
	Path string
	*Info
}

// List describes what the folder at path holds, in order of name.
func List(path string) ([]Child, error) {
	dir, err := OpenDir(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(-1)
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	fd, children := int(dir.Fd()), make([]Child, 0, len(names))
	for _, name := range names {
		child := Child{Path: filepath.Join(path, name)}
		if child.Info, err = lookAt(fd, name); err == nil {
			children = append(children, child)
		} else if !errors.Is(err, unix.ENOENT) {
			return nil, &fs.PathError{Op: "stat", Path: child.Path, Err: err}
		}
	}
	return children, nil
}

// Walk visits path and everything below it, each folder before its contents.
// A folder that cannot be listed is visited a second time, with the error.
// Visit returns [fs.SkipDir] to pass over a file's contents, if it has any.
func Walk(path string, visit func(path string, info *Info, err error) error) error {
	info, err := Look(path)
	if info == nil {
		return err
	}
	return walk(Child{path, info}, visit)
}

func walk(at Child, visit func(string, *Info, error) error) error {
	err := visit(at.Path, at.Info, nil)
	var children []Child
	if err == nil && at.Kind == Dir {
		if children, err = List(at.Path); err != nil {
			err = visit(at.Path, at.Info, err)
		}
	}
	for _, child := range children {
		if err = walk(child, visit); err != nil {
			break
		}
	}
	if errors.Is(err, fs.SkipDir) {
		return nil
	}
	return err
}

// Mkdir makes a folder that only its owner can use.
func Mkdir(path string) error {
	return inParent("mkdir", path, func(dir int, name string) error { return unix.Mkdirat(dir, name, 0o700) })
}

// Rmdir removes an empty folder.
func Rmdir(path string) error {
	return inParent("rmdir", path, func(dir int, name string) error { return unix.Unlinkat(dir, name, unix.AT_REMOVEDIR) })
}

// Unlink removes anything but a folder.
func Unlink(path string) error {
	return inParent("remove", path, func(dir int, name string) error { return unix.Unlinkat(dir, name, 0) })
}

// MakeSymlink makes a symbolic link to target at path.
func MakeSymlink(target, path string) error {
	return inParent("symlink", path, func(dir int, name string) error { return unix.Symlinkat(target, dir, name) })
}

// Chmod sets the mode of anything but a symbolic link.
func Chmod(path string, mode uint32) error {
	return inParent("chmod", path, func(dir int, name string) error { return chmodAt(dir, name, mode) })
}

// Chown sets the owner and group of path to those in like.
func Chown(path string, like *Info) error {
	return inParent("chown", path, func(dir int, name string) error {
		return unix.Fchownat(dir, name, int(like.UID), int(like.GID), unix.AT_SYMLINK_NOFOLLOW)
	})
}

// SetTime sets the time when path was last modified.
func SetTime(path string, mtime int64) error {
	t := unix.NsecToTimespec(mtime)
	return inParent("utimes", path, func(dir int, name string) error {
		return unix.UtimesNanoAt(dir, name, []unix.Timespec{t, t}, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// Link makes to a hard link of from.
func Link(from, to string) error {
	return inParents("link", from, to, func(fromDir int, from string, toDir int, to string) error {
		return unix.Linkat(fromDir, from, toDir, to, 0)
	})
}

// Move renames from to to, and fails rather than replace anything.
func Move(from, to string) error {
	return inParents("rename", from, to, func(fromDir int, from string, toDir int, to string) error {
		err := renameExclusive(fromDir, from, toDir, to)
		if !errors.Is(err, unix.EINVAL) && !errors.Is(err, unix.ENOTSUP) {
			return err
		}
		// This file system cannot refuse by itself.
		if _, err := lookAt(toDir, to); err == nil {
			return unix.EEXIST
		}
		return unix.Renameat(fromDir, from, toDir, to)
	})
}

// Supplant puts an empty file with the same owner, mode and extended attributes in
// the place of the one at path, which info describes. To its users that is a
// truncation, so it fails if they could not write the file, or have it open. The new
// file is made at staging.
func Supplant(path string, info *Info, staging string) error {
	old, found, err := Open(path, os.O_RDWR)
	if err != nil {
		return err
	}
	defer old.Close()
	if found.ID != info.ID || !unshared(old) {
		return &fs.PathError{Op: "replace", Path: path, Err: unix.EBUSY}
	}
	err = Create(staging, old, func(f *os.File) error {
		return errors.Join(f.Chown(int(found.UID), int(found.GID)), unix.Fchmod(int(f.Fd()), found.Mode))
	})
	if err != nil {
		return err
	}
	if err = inParents("rename", staging, path, unix.Renameat); err != nil {
		_ = Unlink(staging) // the first error is the one to report
	}
	return err
}

func inParents(op, from, to string, do func(int, string, int, string) error) error {
	return inParent(op, from, func(fromDir int, fromName string) error {
		return inParent(op, to, func(toDir int, toName string) error { return do(fromDir, fromName, toDir, toName) })
	})
}

// Cause strips an error of its operation and path.
func Cause(err error) error {
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		return errno
	}
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		return named.Err
	}
	return err
}

// IgnoreMissing returns err, unless it says that a file does not exist.
func IgnoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Sync writes a file of the store to the disk, or a folder's list of names, where the
// volume can. On macOS that is the drive's cache, which the next full sync empties.
func Sync(path string) {
	if fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
		_ = unix.Fsync(fd)
		unix.Close(fd)
	}
}
