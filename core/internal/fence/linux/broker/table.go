//go:build linux

package broker

import "golang.org/x/sys/unix"

// A handler performs one kind of call. Its error becomes the caller's errno.
type handler func(*call) error

// A ref is how a call names a file: by a path in the caller's memory, which
// starts at one of its descriptors, or by that descriptor alone.
type ref struct {
	dir     int
	address uint64
	flags   int // AT_SYMLINK_NOFOLLOW, AT_EMPTY_PATH
	noPath  bool
}

// path is argument i, from the working folder.
func (c *call) path(i int) ref { return ref{dir: unix.AT_FDCWD, address: c.args[i]} }

// at is argument i+1, from the descriptor in argument i.
func (c *call) at(i int) ref { return ref{dir: c.int(i), address: c.args[i+1]} }

// fd is the descriptor in argument i.
func (c *call) fd(i int) ref { return ref{dir: max(c.int(i), -1), noPath: true} }

func (r ref) with(flags int) ref {
	r.flags = flags
	return r
}

const noFollow = unix.AT_SYMLINK_NOFOLLOW

func handlers(advisory Op) map[uintptr]handler {
	table := map[uintptr]handler{
		unix.SYS_OPENAT:    func(c *call) error { return c.open(c.at(0), c.int(2), c.mode(3)) },
		unix.SYS_MKDIRAT:   func(c *call) error { return c.mkdir(c.at(0), c.mode(2)) },
		unix.SYS_MKNODAT:   func(c *call) error { return c.mknod(c.at(0), c.mode(2)) },
		unix.SYS_SYMLINKAT: func(c *call) error { return c.symlink(c.args[0], c.at(1)) },
		unix.SYS_LINKAT:    func(c *call) error { return c.link(c.at(0), c.at(2), c.int(4)) },
		unix.SYS_UNLINKAT:  func(c *call) error { return c.unlink(c.at(0), c.int(2)) },
		unix.SYS_RENAMEAT:  func(c *call) error { return c.rename(c.at(0), c.at(2), 0) },
		unix.SYS_RENAMEAT2: func(c *call) error { return c.rename(c.at(0), c.at(2), uint(uint32(c.args[4]))) },
		unix.SYS_TRUNCATE:  func(c *call) error { return c.truncate(c.path(0), int64(c.args[1])) },

		unix.SYS_FCHMOD:    func(c *call) error { return c.chmod(c.fd(0), c.mode(1)) },
		unix.SYS_FCHMODAT:  func(c *call) error { return c.chmod(c.at(0), c.mode(2)) },
		unix.SYS_FCHMODAT2: func(c *call) error { return c.chmod(c.at(0).with(c.int(3)), c.mode(2)) },
		unix.SYS_FCHOWN:    func(c *call) error { return c.chown(c.fd(0), c.int(1), c.int(2)) },
		unix.SYS_FCHOWNAT:  func(c *call) error { return c.chown(c.at(0).with(c.int(4)), c.int(2), c.int(3)) },
		unix.SYS_UTIMENSAT: func(c *call) error { return c.touch(c.at(0).with(c.int(3)), c.args[2], nanoseconds) },

		unix.SYS_SETXATTR:     func(c *call) error { return c.setXattr(c.path(0)) },
		unix.SYS_LSETXATTR:    func(c *call) error { return c.setXattr(c.path(0).with(noFollow)) },
		unix.SYS_FSETXATTR:    func(c *call) error { return c.setXattr(c.fd(0)) },
		unix.SYS_REMOVEXATTR:  func(c *call) error { return c.removeXattr(c.path(0)) },
		unix.SYS_LREMOVEXATTR: func(c *call) error { return c.removeXattr(c.path(0).with(noFollow)) },
		unix.SYS_FREMOVEXATTR: func(c *call) error { return c.removeXattr(c.fd(0)) },

		unix.SYS_BIND:    (*call).bind,
		unix.SYS_CONNECT: (*call).connect,
	}
	addLegacy(table)
	addAdvisory(table, advisory)
	return table
}
