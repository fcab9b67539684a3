//go:build linux

package broker

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// beginCreate prepares to make the file f: the name is not taken,
// and the policy has agreed and been told. EEXIST comes before a refusal, so
// that mkdir -p works through folders that it could not make.
func (c *call) beginCreate(e entry, op Op, f File) error {
	if err := e.checkAbsent(); err != nil {
		return err
	}
	f.Caller = int(c.tid)
	if err := c.policy.CheckFile(op, f); err != nil {
		return err
	}
	return c.beginChange(Create, e.path, "")
}

// newEntry is beginCreate for a file whose mode the umask narrows.
func (c *call) newEntry(r ref, mode uint32) (entry, error) {
	e, err := c.resolveEntry(r)
	if err == nil {
		err = c.takeUmask()
	}
	if err == nil {
		err = c.beginCreate(e, Create, e.planned(mode))
	}
	return e, err
}

func (c *call) mkdir(r ref, mode uint32) error {
	e, err := c.newEntry(r, unix.S_IFDIR|mode&^unix.S_IFMT)
	if err != nil {
		return err
	}
	done := c.makingFolder(e.path, Create)
	err = unix.Mkdirat(e.dir, e.rawName, mode)
	done(err == nil)
	return err
}

func (c *call) mknod(r ref, mode uint32) error {
	switch mode & unix.S_IFMT {
	case 0:
		mode |= unix.S_IFREG
	case unix.S_IFREG, unix.S_IFIFO, unix.S_IFSOCK:
	case unix.S_IFCHR, unix.S_IFBLK, unix.S_IFDIR:
		return unix.EPERM
	default:
		return unix.EINVAL
	}
	e, err := c.newEntry(r, mode)
	if err != nil {
		return err
	}
	return unix.Mknodat(e.dir, e.rawName, mode, 0)
}

func (c *call) symlink(address uint64, r ref) error {
	target, err := c.text(address)
	if err != nil {
		return err
	}
	e, err := c.resolveEntry(r)
	if err != nil {
		return err
	}
	f := e.planned(unix.S_IFLNK | 0o777)
	f.Target = target
	if err := c.beginCreate(e, Create, f); err != nil {
		return err
	}
	return unix.Symlinkat(target, e.dir, e.rawName)
}

func (c *call) link(from, to ref, flags int) error {
	if flags&^(unix.AT_SYMLINK_FOLLOW|unix.AT_EMPTY_PATH) != 0 {
		return unix.EINVAL
	}
	if from.flags = flags & unix.AT_EMPTY_PATH; flags&unix.AT_SYMLINK_FOLLOW == 0 {
		from.flags |= noFollow
	}
	f, err := c.resolveFile(from)
	if err != nil {
		return err
	}
	e, err := c.resolveEntry(to)
	if err != nil {
		return err
	}
	if err := e.checkAbsent(); err != nil {
		return err
	}
	if err := c.policy.CheckLink(f, e.path); err != nil {
		return err
	}
	existing := f.Path
	if f.unlinked {
		existing = ""
	}
	if err := c.beginChange(Create, e.path, existing); err != nil {
		return err
	}
	return c.linkFile(f, e.dir, e.rawName)
}

func (c *call) linkFile(f File, dir int, name string) error {
	return unix.Linkat(c.proc.ownFDs, strconv.Itoa(f.fd), dir, name, unix.AT_SYMLINK_FOLLOW)
}

func (c *call) unlink(r ref, flags int) error {
	if flags&^unix.AT_REMOVEDIR != 0 {
		return unix.EINVAL
	}
	e, err := c.resolveEntry(r)
	if err != nil {
		return err
	}
	// Another file can take its place before the removal. A policy must let a
	// caller remove whatever it lets it put there.
	switch f, statErr := e.stat(); {
	case statErr != nil:
		err = statErr
	case flags == 0 && f.Is(unix.S_IFDIR):
		err = unix.EISDIR
	case flags != 0 && !f.Is(unix.S_IFDIR):
		err = unix.ENOTDIR
	default:
		f.Caller = int(c.tid)
		err = c.policy.CheckFile(Remove, f)
	}
	if err == nil {
		err = c.beginChange(Remove, e.path, "")
	}
	if err != nil {
		return err
	}
	return unix.Unlinkat(e.dir, e.rawName, flags)
}
