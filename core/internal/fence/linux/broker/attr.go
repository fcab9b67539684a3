//go:build linux

package broker

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// Landlock covers none of these calls but truncate, and a read-only descriptor
// is enough for them. So their fd forms come here too.

// adjustable finds a file whose attributes may be changed.
func (c *call) adjustable(r ref) (node, error) {
	n, err := c.node(r)
	if err != nil {
		return n, err
	}
	return n, c.judgeAttr(&n)
}

func (c *call) judgeAttr(n *node) error {
	if n.is(unix.S_IFCHR) && c.terminals.has(*n) {
		n.unlinked = true // it goes with the tree, so there is nothing to undo
		return nil
	}
	return c.judge(policy.Attr, n.path)
}

func (c *call) truncate(r ref, size int64) error {
	n, err := c.node(r)
	switch {
	case err != nil:
		return err
	case n.is(unix.S_IFDIR):
		return unix.EISDIR
	case !n.is(unix.S_IFREG), size < 0:
		return unix.EINVAL
	}
	if err := c.judge(policy.Write, n.path); err != nil {
		return err
	}
	if err := c.changeNode(fence.Write, n); err != nil {
		return err
	}
	return unix.Truncate(alias(n.fd), size)
}

func (c *call) chmod(r ref, mode uint32) error {
	n, err := c.adjustable(r)
	if err != nil {
		return err
	}
	if n.is(unix.S_IFLNK) {
		return unix.EOPNOTSUPP
	}
	if rule, ok := c.staysSearchable(n); ok && mode&searchable != searchable {
		return c.refuse(&policy.Refusal{Op: policy.Attr, Path: n.path, Rule: rule})
	}
	if err := c.changeNode(fence.Attr, n); err != nil {
		return err
	}
	return unix.Chmod(alias(n.fd), mode)
}

const searchable = unix.S_IRUSR | unix.S_IXUSR

// staysSearchable tells the folders above denied and protected paths. Were one
// closed, the next rules could not follow the links in it, or to it, and would
// leave their targets unguarded.
func (c *call) staysSearchable(n node) (policy.Rule, bool) {
	if !n.is(unix.S_IFDIR) {
		return policy.Rule{}, false
	}
	class, rule := c.paths.Classify(n.path)
	return rule, class == policy.Pinned && rule.Key != policy.KeyProtectedWrites
}

func (c *call) chown(r ref, uid, gid int) error {
	n, err := c.adjustable(r)
	if err == nil {
		err = c.commit()
	}
	if err != nil {
		return err
	}
	return unix.Fchownat(n.fd, "", uid, gid, unix.AT_EMPTY_PATH)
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
	n, err := c.node(r)
	if err != nil || n.path == os.DevNull { // scripts touch it when it stands in for a log
		return err
	}
	if err := c.judgeAttr(&n); err != nil {
		return err
	}
	if err := c.commit(); err != nil {
		return err
	}
	return unix.UtimesNanoAt(n.fd, "", times, unix.AT_EMPTY_PATH)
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

// xattr counts as a change for undo, since an ACL sets the mode.
func (c *call) xattr(r ref, act func(path, name string) error) error {
	name, err := c.text(c.args[1])
	if err != nil {
		return err
	}
	n, err := c.adjustable(r)
	if err != nil {
		return err
	}
	if _, ok := c.staysSearchable(n); ok && name == "system.posix_acl_access" {
		return unix.EOPNOTSUPP // programs then use chmod
	}
	if err := c.changeNode(fence.Attr, n); err != nil {
		return err
	}
	return act(alias(n.fd), name)
}
