//go:build linux

package broker

import (
	"os"

	"golang.org/x/sys/unix"
)

// Landlock covers none of these calls but truncate, and a read-only descriptor
// is enough for them. So their fd forms come here too.

// resolveFor finds a file, and asks the policy whether op may be done to it.
func (c *call) resolveFor(op Op, r ref) (File, error) {
	f, err := c.resolveFile(r)
	if err != nil {
		return f, err
	}
	return f, c.policy.CheckFile(op, f)
}

func (c *call) truncate(r ref, size int64) error {
	f, err := c.resolveFile(r)
	switch {
	case err != nil:
		return err
	case f.Is(unix.S_IFDIR):
		return unix.EISDIR
	case !f.Is(unix.S_IFREG), size < 0:
		return unix.EINVAL
	}
	if err := c.policy.CheckFile(Truncate, f); err != nil {
		return err
	}
	op := Write
	if size == 0 {
		op = Truncate
	}
	if f, err = c.beginWrite(op, f); err != nil {
		return err
	}
	return unix.Truncate(fdPath(f.fd), size)
}

func (c *call) chmod(r ref, mode uint32) error {
	f, err := c.resolveFile(r)
	if err != nil {
		return err
	}
	f.NewMode = mode
	if err := c.policy.CheckFile(Chmod, f); err != nil {
		return err
	}
	if f.Is(unix.S_IFLNK) {
		return unix.EOPNOTSUPP
	}
	if err := c.beginChangeOf(Chmod, f); err != nil {
		return err
	}
	return unix.Chmod(fdPath(f.fd), mode)
}

func (c *call) chown(r ref, uid, gid int) error {
	f, err := c.resolveFor(Chown, r)
	if err == nil {
		err = c.beginAct()
	}
	if err != nil {
		return err
	}
	return unix.Fchownat(f.fd, "", uid, gid, unix.AT_EMPTY_PATH)
}

// A precision is the nanoseconds in the smaller unit of a pair of times.
type precision int64

const (
	seconds      precision = 0
	microseconds precision = 1000
	nanoseconds  precision = 1
)

func (c *call) touch(r ref, address uint64, unit precision) error {
	r.noPath = r.address == 0 && r.dir != unix.AT_FDCWD // futimens
	times, err := c.times(address, unit)
	if err != nil {
		return err
	}
	f, err := c.resolveFile(r)
	if err != nil || f.Path == os.DevNull { // scripts touch it when it stands in for a log
		return err
	}
	if err := c.policy.CheckFile(SetTimes, f); err != nil {
		return err
	}
	if err := c.beginAct(); err != nil {
		return err
	}
	return unix.UtimesNanoAt(f.fd, "", times, unix.AT_EMPTY_PATH)
}

// times copies the times of access and change. nil means now.
func (c *call) times(address uint64, unit precision) ([]unix.Timespec, error) {
	if address == 0 {
		return nil, nil
	}
	var t [4]int64
	if unit == seconds {
		err := c.words(address, t[:2])
		return []unix.Timespec{{Sec: t[0]}, {Sec: t[1]}}, err
	}
	err := c.words(address, t[:])
	return []unix.Timespec{{Sec: t[0], Nsec: t[1] * int64(unit)}, {Sec: t[2], Nsec: t[3] * int64(unit)}}, err
}

// maxXattr is the kernel's XATTR_SIZE_MAX.
const maxXattr = 64 << 10

func (c *call) setXattr(r ref) error {
	if c.args[3] > maxXattr {
		return unix.E2BIG
	}
	value, err := c.bytes(c.args[2], int(c.args[3]))
	if err != nil {
		return err
	}
	return c.xattr(r, func(path, name string) error { return unix.Setxattr(path, name, value, c.int(4)) })
}

func (c *call) removeXattr(r ref) error { return c.xattr(r, unix.Removexattr) }

// xattr is announced as a change, since an ACL sets the mode.
func (c *call) xattr(r ref, act func(path, name string) error) error {
	name, err := c.text(c.args[1])
	if err != nil {
		return err
	}
	op := SetXattr
	if name == "system.posix_acl_access" {
		op = SetACL
	}
	f, err := c.resolveFor(op, r)
	if err != nil {
		return err
	}
	if err := c.beginChangeOf(op, f); err != nil {
		return err
	}
	return act(fdPath(f.fd), name)
}
