//go:build linux

package broker

import (
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// claim clears a new name for use: it is vacant, op is allowed there, and undo has been told.
func (c *call) claim(s slot, op policy.Op) error {
	if err := s.vacant(); err != nil {
		return err
	}
	if err := c.judge(op, s.path); err != nil {
		return err
	}
	return c.change(fence.Create, s.path, "")
}

// newName is claim for a file that gets a mode.
func (c *call) newName(r ref, op policy.Op) (slot, error) {
	s, err := c.slot(r)
	if err == nil {
		err = c.takeUmask()
	}
	if err == nil {
		err = c.claim(s, op)
	}
	return s, err
}

func (c *call) mkdir(r ref, mode uint32) error {
	s, err := c.newName(r, policy.Mkdir)
	if err != nil {
		return err
	}
	return unix.Mkdirat(s.dir, s.spelled, mode)
}

func (c *call) mknod(r ref, mode uint32) error {
	if kind := mode & unix.S_IFMT; kind == unix.S_IFCHR || kind == unix.S_IFBLK {
		return unix.EPERM
	}
	s, err := c.newName(r, policy.Write)
	if err != nil {
		return err
	}
	return unix.Mknodat(s.dir, s.spelled, mode, 0)
}

func (c *call) symlink(address uint64, r ref) error {
	target, err := c.text(address)
	if err != nil {
		return err
	}
	s, err := c.slot(r)
	if err != nil {
		return err
	}
	if err := c.claim(s, policy.Link); err != nil {
		return err
	}
	return unix.Symlinkat(target, s.dir, s.spelled)
}

func (c *call) link(from, to ref, flags int) error {
	if flags&^(unix.AT_SYMLINK_FOLLOW|unix.AT_EMPTY_PATH) != 0 {
		return unix.EINVAL
	}
	if from.flags = flags & unix.AT_EMPTY_PATH; flags&unix.AT_SYMLINK_FOLLOW == 0 {
		from.flags |= noFollow
	}
	n, err := c.node(from)
	if err != nil {
		return err
	}
	s, err := c.slot(to)
	if err != nil {
		return err
	}
	if err := s.vacant(); err != nil {
		return err
	}
	// Two callers try a link first and have another way: git copies from a
	// read-only repository, and libgit2 renames its config.
	if class, rule := c.paths.Classify(n.path); class == policy.ReadOnly && rule == c.paths.Spec().Bounds {
		return unix.EXDEV
	}
	if class, _ := c.paths.Classify(s.path); class == policy.GitConfig || n.is(unix.S_IFDIR) {
		return unix.EPERM
	}
	if err := c.judgeLeaf(policy.Link, n, s); err != nil {
		return err
	}
	existing := n.path
	if n.unlinked {
		existing = ""
	}
	if err := c.change(fence.Create, s.path, existing); err != nil {
		return err
	}
	return c.linkNode(n, s.dir, s.spelled)
}

// judgeLeaf judges giving a held file a new name. A regular file may be
// wherever one could be written.
func (c *call) judgeLeaf(op policy.Op, n node, to slot) error {
	test := op
	if n.is(unix.S_IFREG) {
		test = policy.Write
	}
	for _, name := range []string{n.path, to.path} {
		if reserved(name) {
			return unix.EACCES
		}
		if r := c.paths.Check(test, name); r != nil {
			r.Op = op
			return c.refuse(r)
		}
	}
	return nil
}

func (c *call) linkNode(n node, dir int, name string) error {
	return unix.Linkat(c.proc.ownFDs, strconv.Itoa(n.fd), dir, name, unix.AT_SYMLINK_FOLLOW)
}

func (c *call) unlink(r ref, flags int) error {
	if flags&^unix.AT_REMOVEDIR != 0 {
		return unix.EINVAL
	}
	s, err := c.slot(r)
	if err != nil {
		return err
	}
	var stat unix.Stat_t
	if err := unix.Fstatat(s.dir, s.name, &stat, noFollow); err != nil {
		return err
	}
	// The kind can change before the removal, but only to one that the fence
	// lets a command put there, and so remove.
	switch kind := stat.Mode & unix.S_IFMT; {
	case flags == 0 && kind == unix.S_IFDIR:
		err = unix.EISDIR
	case flags != 0 && kind != unix.S_IFDIR:
		err = unix.ENOTDIR
	case flags != 0:
		err = c.judge(policy.Rmdir, s.path)
	case kind == unix.S_IFLNK:
		if r := c.paths.Check(policy.Link, s.path); r != nil {
			r.Op = policy.Remove
			err = c.refuse(r)
		}
	case stat.Size > 0 || !c.isGitMarker(s.path):
		err = c.judge(policy.Remove, s.path)
	}
	if err == nil {
		err = c.change(fence.Remove, s.path, "")
	}
	if err != nil {
		return err
	}
	return unix.Unlinkat(s.dir, s.spelled, flags)
}
