//go:build linux

package broker

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// beginCreate prepares to make a file of the given mode: the name is not taken,
// and the policy has agreed and been told. EEXIST comes before a refusal, so
// that mkdir -p works through folders that it could not make.
func (c *call) beginCreate(s entry, op Op, mode uint32) error {
	if err := s.checkAbsent(); err != nil {
		return err
	}
	if err := c.policy.CheckFile(op, s.planned(mode)); err != nil {
		return err
	}
	return c.beginChange(Create, s.path, "")
}

// newEntry is beginCreate for a file whose mode the umask narrows.
func (c *call) newEntry(r ref, mode uint32) (entry, error) {
	s, err := c.resolveEntry(r)
	if err == nil {
		err = c.takeUmask()
	}
	if err == nil {
		err = c.beginCreate(s, Create, mode)
	}
	return s, err
}

func (c *call) mkdir(r ref, mode uint32) error {
	s, err := c.newEntry(r, unix.S_IFDIR|mode&^unix.S_IFMT)
	if err != nil {
		return err
	}
	return unix.Mkdirat(s.dir, s.rawName, mode)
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
	s, err := c.newEntry(r, mode)
	if err != nil {
		return err
	}
	return unix.Mknodat(s.dir, s.rawName, mode, 0)
}

func (c *call) symlink(address uint64, r ref) error {
	target, err := c.text(address)
	if err != nil {
		return err
	}
	s, err := c.resolveEntry(r)
	if err != nil {
		return err
	}
	if err := c.beginCreate(s, Create, unix.S_IFLNK|0o777); err != nil {
		return err
	}
	return unix.Symlinkat(target, s.dir, s.rawName)
}

func (c *call) link(from, to ref, flags int) error {
	if flags&^(unix.AT_SYMLINK_FOLLOW|unix.AT_EMPTY_PATH) != 0 {
		return unix.EINVAL
	}
	if from.flags = flags & unix.AT_EMPTY_PATH; flags&unix.AT_SYMLINK_FOLLOW == 0 {
		from.flags |= noFollow
	}
	n, err := c.resolveFile(from)
	if err != nil {
		return err
	}
	s, err := c.resolveEntry(to)
	if err != nil {
		return err
	}
	if err := s.checkAbsent(); err != nil {
		return err
	}
	if err := c.policy.CheckLink(n, s.path); err != nil {
		return err
	}
	existing := n.Path
	if n.unlinked {
		existing = ""
	}
	if err := c.beginChange(Create, s.path, existing); err != nil {
		return err
	}
	return c.linkFile(n, s.dir, s.rawName)
}

func (c *call) linkFile(n File, dir int, name string) error {
	return unix.Linkat(c.proc.ownFDs, strconv.Itoa(n.fd), dir, name, unix.AT_SYMLINK_FOLLOW)
}

func (c *call) unlink(r ref, flags int) error {
	if flags&^unix.AT_REMOVEDIR != 0 {
		return unix.EINVAL
	}
	s, err := c.resolveEntry(r)
	if err != nil {
		return err
	}
	// Another file can take its place before the removal. A policy must let a
	// caller remove whatever it lets it put there.
	switch f, statErr := s.stat(); {
	case statErr != nil:
		err = statErr
	case flags == 0 && f.Is(unix.S_IFDIR):
		err = unix.EISDIR
	case flags != 0 && !f.Is(unix.S_IFDIR):
		err = unix.ENOTDIR
	default:
		err = c.policy.CheckFile(Remove, f)
	}
	if err == nil {
		err = c.beginChange(Remove, s.path, "")
	}
	if err != nil {
		return err
	}
	return unix.Unlinkat(s.dir, s.rawName, flags)
}
