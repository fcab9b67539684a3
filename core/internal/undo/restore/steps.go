package restore

import (
	"context"
	"errors"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
)

// Each step announces itself, so an undo is journalled like any other change:
// it can be undone, even if its process is killed half-way.

func (x *execution) move(from, to string) error {
	x.Changing(fence.Change{Op: fence.Rename, Path: from, To: to})
	return x.withWriteAccess(func() error { return disk.Move(from, to) }, filepath.Dir(from), filepath.Dir(to), from)
}

func (x *execution) mkdir(path string, owner *disk.Info, mode uint32) error {
	x.Changing(fence.Change{Op: fence.Create, Path: path})
	if err := x.withWriteAccess(func() error { return disk.Mkdir(path) }, filepath.Dir(path)); err != nil {
		return err
	}
	_ = disk.Chown(path, owner) // only root may give a folder away
	return disk.Chmod(path, mode)
}

func (x *execution) rmdir(path string) error {
	x.Changing(fence.Change{Op: fence.Remove, Path: path})
	return x.withWriteAccess(func() error { return disk.Rmdir(path) }, filepath.Dir(path))
}

func (x *execution) chmod(path string, mode uint32) error {
	x.Changing(fence.Change{Op: fence.Attr, Path: path})
	return disk.Chmod(path, mode)
}

// moveToScratch takes anything but a folder out of the user's tree, into scratch.
func (x *execution) moveToScratch(path, aside string) error {
	x.Changing(fence.Change{Op: fence.Remove, Path: path})
	return x.withWriteAccess(func() error { return transfer(path, aside) }, filepath.Dir(path))
}

// moveFromScratch is the reverse of withdraw. It replaces nothing.
func (x *execution) moveFromScratch(prepared, path string) error {
	x.Changing(fence.Change{Op: fence.Create, Path: path})
	return x.withWriteAccess(func() error { return transfer(prepared, path) }, filepath.Dir(path))
}

func (x *execution) overwrite(content, path string, like *disk.Info) error {
	x.Changing(fence.Change{Op: fence.Write, Path: path})
	if err := disk.Chmod(path, like.Mode&0o777|0o200); err != nil && !errors.Is(err, unix.EPERM) {
		return err
	}
	if err := disk.Overwrite(content, path); err != nil {
		return err
	}
	return setMetadata(path, like)
}

// transfer moves anything but a folder, also between file systems.
func transfer(from, to string) error {
	err := disk.Move(from, to)
	if !errors.Is(err, unix.EXDEV) {
		return err
	}
	info, err := disk.Look(from)
	switch {
	case info == nil:
		return errors.Join(err, ErrChanged)
	case info.Kind == disk.File:
		_, err = disk.CopyPath(context.Background(), from, to)
	case info.Kind == disk.Symlink:
		err = disk.MakeSymlink(info.Target, to)
	default:
		return disk.Unlink(from) // a socket or FIFO holds nothing to keep
	}
	if err != nil {
		return err
	}
	if err = setMetadata(to, info); err == nil {
		err = disk.Unlink(from)
	}
	if err != nil {
		_ = disk.Unlink(to) // the first error is the one to report
	}
	return err
}

// setMetadata gives a file the owner, mode and time of another.
func setMetadata(path string, like *disk.Info) error {
	mode := like.Mode
	if disk.Chown(path, like) != nil {
		mode &^= unix.S_ISUID | unix.S_ISGID // they would now stand for someone else
	}
	if like.Kind != disk.File {
		return nil
	}
	err := errors.Join(disk.SetTime(path, like.MTime), disk.Chmod(path, mode))
	if errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOTSUP) {
		return nil // a file system with no modes, such as FAT
	}
	return err
}

// withWriteAccess takes a step that needs to write the given folders. If they are
// read-only, it opens them for just that long, as their owner could.
func (x *execution) withWriteAccess(step func() error, folders ...string) error {
	err := step()
	if !errors.Is(err, unix.EACCES) {
		return err
	}
	for _, path := range folders {
		if x.coverage.CheckRestore(policy.Attr, path) != nil {
			continue
		}
		folder, err := disk.OpenDir(path)
		if err != nil {
			continue
		}
		defer folder.Close()
		fd := int(folder.Fd())
		if info, err := disk.Stat(folder); err == nil && info.Mode&0o300 != 0o300 && unix.Fchmod(fd, info.Mode|0o300) == nil {
			defer func() { _ = unix.Fchmod(fd, info.Mode) }() // what worked a moment ago works again
		}
	}
	return step()
}
