//go:build linux

package broker

import (
	"errors"
	"math/rand/v2"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// rename upholds the invariant. The kernel moves whatever is in a slot at that
// moment, so it is only asked to where a folder, with anything in it, would be
// fine too. Elsewhere the one file that was judged is moved by its descriptor.
func (c *call) rename(fromRef, toRef ref, flags uint) error {
	if flags != 0 && flags != unix.RENAME_NOREPLACE && flags != unix.RENAME_EXCHANGE {
		return unix.EINVAL
	}
	from, err := c.slot(fromRef)
	if err != nil {
		return err
	}
	to, err := c.slot(toRef)
	if err != nil {
		return err
	}
	kind, err := from.kind()
	if err != nil {
		return err
	}
	if flags == unix.RENAME_NOREPLACE {
		if err := to.vacant(); err != nil {
			return err
		}
	}
	if reserved(from.path) || reserved(to.path) {
		return unix.EACCES
	}
	fromClass, _ := c.paths.Classify(from.path)
	toClass, _ := c.paths.Classify(to.path)
	if fromClass != policy.Free || toClass != policy.Free {
		return c.moveLeaf(from, to, flags)
	}

	// Fewer patterns apply in a package folder. EXDEV makes mv copy file by
	// file, and each is then judged.
	leaves, enters := c.paths.InPackageFolder(from.path), c.paths.InPackageFolder(to.path)
	switch {
	case leaves == enters:
	case flags == unix.RENAME_EXCHANGE:
		return unix.EXDEV
	case kind != unix.S_IFDIR && leaves:
		return c.moveLeaf(from, to, flags)
	case kind == unix.S_IFDIR && (leaves || c.paths.CheckRename(from.path, to.path) != nil):
		return unix.EXDEV
	}
	if err := c.announceRename(from, to, flags); err != nil {
		return err
	}
	return unix.Renameat2(from.dir, from.spelled, to.dir, to.spelled, flags)
}

// announceRename tells undo of an exchange as a move in each direction.
func (c *call) announceRename(from, to slot, flags uint) error {
	if flags != unix.RENAME_EXCHANGE {
		return c.change(fence.Rename, from.path, to.path)
	}
	if _, err := to.kind(); err != nil {
		return err
	}
	if err := c.change(fence.Rename, from.path, to.path); err != nil {
		return err
	}
	return c.change(fence.Rename, to.path, from.path)
}

// moveLeaf moves what is not a folder, by link and unlink.
func (c *call) moveLeaf(from, to slot, flags uint) error {
	n, err := c.find(from.dir, from.name, false)
	if err != nil {
		return err
	}
	n.path = from.path // the name that will be removed, even if the file has left it
	if class, rule := c.paths.Classify(to.path); class == policy.GitConfig && n.is(unix.S_IFREG) && flags != unix.RENAME_EXCHANGE {
		return c.publishConfig(n, from, to, flags, rule)
	}
	if err := c.judgeLeaf(policy.Rename, n, to); err != nil {
		return err
	}
	switch kind, _ := to.kind(); {
	case n.is(unix.S_IFDIR):
		return unix.EXDEV
	case flags == unix.RENAME_EXCHANGE: // as on a file system that cannot
		return unix.EINVAL
	case from.spelled != from.name, to.spelled != to.name:
		return unix.ENOTDIR
	case from.path == to.path:
		return nil
	case kind == unix.S_IFLNK: // replacing a link removes it
		if err := c.judge(policy.Rename, to.path); err != nil {
			return err
		}
	}
	if err := c.change(fence.Rename, from.path, to.path); err != nil {
		return err
	}
	return replace(from, to, flags, func(staged string) error {
		err := c.linkNode(n, to.dir, staged)
		if errors.Is(err, unix.EPERM) { // the file system has no hard links
			return unix.EXDEV
		}
		return err
	})
}

// replace stands in for a rename. stage makes the new file beside to, under a
// reserved name.
func replace(from, to slot, flags uint, stage func(name string) error) error {
	staged := reservedPrefix + strconv.FormatUint(rand.Uint64(), 36)
	// It also stays behind when it and to are already links to one file.
	defer func() { _ = unix.Unlinkat(to.dir, staged, 0) }()
	if err := stage(staged); err != nil {
		return err
	}
	if err := unix.Renameat2(to.dir, staged, to.dir, to.name, flags); err != nil {
		return err
	}
	return unix.Unlinkat(from.dir, from.name, 0)
}
