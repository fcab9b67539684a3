//go:build linux

package broker

import (
	"errors"
	"path"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

func writes(flags int) bool { return flags&(unix.O_ACCMODE|unix.O_TRUNC) != 0 }

func (c *call) open(r ref, flags int, mode uint32) error {
	const exclusive = unix.O_CREAT | unix.O_EXCL
	if flags&unix.O_CREAT != 0 && flags&unix.O_DIRECTORY != 0 {
		return unix.EINVAL
	}
	dir, name, err := c.start(r)
	if err != nil {
		return err
	}
	c.fileFlags = flags & unix.O_CLOEXEC
	follow := flags&unix.O_NOFOLLOW == 0 && flags&exclusive != exclusive

	// Each round follows one dangling link, or loses one race to create.
	for range maxLinks + 1 {
		if flags&exclusive != exclusive && (flags&unix.O_CREAT == 0 || !strings.HasSuffix(name, "/")) {
			n, err := c.find(dir, name, follow)
			if err == nil {
				return c.openExisting(n, flags, mode)
			}
			if flags&unix.O_CREAT == 0 || !errors.Is(err, unix.ENOENT) {
				return err
			}
		}
		s, err := c.place(dir, name)
		if err != nil {
			return err
		}
		if err = c.create(s, flags, mode); !errors.Is(err, unix.EEXIST) || flags&unix.O_EXCL != 0 {
			return err
		}
		var stat unix.Stat_t
		if follow && unix.Fstatat(s.dir, s.name, &stat, noFollow) == nil && stat.Mode&unix.S_IFMT == unix.S_IFLNK {
			dir = s.dir
			if name, err = linkTarget(s.dir, s.name, stat.Uid); err != nil {
				return err
			}
		}
	}
	return unix.ELOOP
}

// give makes a new descriptor the call's answer.
func (c *call) give(fd int, err error) error {
	if _, err := c.hold(fd, err); err != nil {
		return err
	}
	c.file = fd
	return nil
}

func (c *call) create(s slot, flags int, mode uint32) error {
	if s.spelled != s.name {
		return unix.EISDIR
	}
	if err := s.vacant(); err != nil {
		return err
	}
	if c.isGitMarker(s.path) {
		flags = c.markerFlags(s.path, flags)
	} else if err := c.judge(policy.Write, s.path); err != nil {
		return err
	}
	if err := c.takeUmask(); err != nil {
		return err
	}
	if err := c.change(fence.Create, s.path, ""); err != nil {
		return err
	}
	c.closeFirst = executable(mode)
	return c.give(unix.Openat(s.dir, s.name, flags|unix.O_EXCL|unix.O_NOFOLLOW|unix.O_CLOEXEC, mode))
}

// executable tells the files that the caller may run as soon as it has closed
// them. That fails with ETXTBSY while the broker still has one open to write.
func executable(mode uint32) bool { return mode&0o111 != 0 }

func (c *call) openExisting(n node, flags int, mode uint32) error {
	switch {
	case flags&unix.O_DIRECTORY != 0 && !n.is(unix.S_IFDIR):
		return unix.ENOTDIR
	case n.is(unix.S_IFLNK):
		return unix.ELOOP
	case flags&(unix.O_TMPFILE&^unix.O_DIRECTORY) != 0:
		return c.openUnnamed(n, flags, mode)
	case n.is(unix.S_IFDIR) && (writes(flags) || flags&unix.O_CREAT != 0):
		return unix.EISDIR
	case n.is(unix.S_IFCHR), n.is(unix.S_IFBLK):
		return c.openDevice(n, flags)
	case writes(flags) && n.stat.Size == 0 && c.isGitMarker(n.path):
		flags = c.markerFlags(n.path, flags)
	}
	op := policy.Read
	if writes(flags) {
		op = policy.Write
	}
	if err := c.judge(op, n.path); err != nil {
		return err
	}
	switch {
	case !c.mayReadProc(n):
		return unix.EACCES
	case n.is(unix.S_IFIFO) && n.path != "":
		return c.openFIFO(n, flags)
	case writes(flags) && n.is(unix.S_IFREG):
		if err := c.changeNode(fence.Write, n); err != nil {
			return err
		}
		c.closeFirst = executable(n.stat.Mode)
	}
	return c.give(c.proc.reopen(n.fd, flags))
}

// changeNode is change for a file that may have no name to restore it under.
func (c *call) changeNode(op fence.ChangeOp, n node) error {
	if n.unlinked {
		return c.commit()
	}
	return c.change(op, n.path, "")
}

// openUnnamed serves O_TMPFILE. The file counts as lying in its folder, and
// link can later give it a name.
func (c *call) openUnnamed(folder node, flags int, mode uint32) error {
	if r := c.paths.Check(policy.Write, path.Join(folder.path, "#0")); r != nil {
		r.Path = folder.path
		return c.refuse(r)
	}
	if err := c.takeUmask(); err != nil {
		return err
	}
	return c.give(unix.Openat(folder.fd, ".", flags|unix.O_CLOEXEC, mode))
}

// openFIFO waits for the other end without blocking in the kernel, where the
// wait could not be cancelled.
func (c *call) openFIFO(n node, flags int) error {
	c.closeFirst = true // or the next to open it could take the broker for the other end
	access := flags & unix.O_ACCMODE
	if flags&unix.O_NONBLOCK != 0 || access == unix.O_RDWR {
		return c.give(c.proc.reopen(n.fd, flags))
	}
	return c.later(func() error {
		if c.file < 0 {
			if err := c.give(c.proc.reopen(n.fd, flags|unix.O_NONBLOCK)); errors.Is(err, unix.ENXIO) {
				return errWait // no reader yet
			} else if err != nil {
				return err
			}
		}
		if access == unix.O_RDONLY && !hadWriter(c.file) {
			return errWait
		}
		return unix.SetNonblock(c.file, false)
	})
}

// hadWriter reports whether a FIFO has been opened for writing since fd was
// opened. It consumes nothing.
func hadWriter(fd int) bool {
	var scratch [2]int
	if unix.Pipe2(scratch[:], unix.O_CLOEXEC) != nil {
		return false
	}
	defer unix.Close(scratch[0])
	defer unix.Close(scratch[1])
	if n, err := unix.Tee(fd, scratch[1], 1, unix.SPLICE_F_NONBLOCK); n > 0 || errors.Is(err, unix.EAGAIN) {
		return true
	}
	n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0) // one that came and went
	return n > 0
}
