//go:build linux

package broker

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func writes(flags int) bool { return flags&(unix.O_ACCMODE|unix.O_TRUNC) != 0 }

func (c *call) open(r ref, flags int, mode uint32) error {
	const exclusive = unix.O_CREAT | unix.O_EXCL
	if flags&unix.O_CREAT != 0 && flags&unix.O_DIRECTORY != 0 {
		return unix.EINVAL
	}
	dir, name, err := c.readRef(r)
	if err != nil {
		return err
	}
	if flags&(unix.O_CREAT|unix.O_TRUNC) != 0 && !c.hasFreeDescriptor() {
		return unix.EMFILE
	}
	c.fileFlags = flags & unix.O_CLOEXEC
	follow := flags&unix.O_NOFOLLOW == 0 && flags&exclusive != exclusive

	// Each round follows one dangling link, or loses one race to create.
	for range maxLinks + 1 {
		if flags&exclusive != exclusive && (flags&unix.O_CREAT == 0 || !strings.HasSuffix(name, "/")) {
			f, err := c.findFile(dir, name, follow)
			if err == nil {
				return c.openExisting(f, flags, mode)
			}
			if flags&unix.O_CREAT == 0 || !errors.Is(err, unix.ENOENT) {
				return err
			}
		}
		e, err := c.findEntry(dir, name)
		if err != nil {
			return err
		}
		if err = c.create(e, flags, mode); !errors.Is(err, unix.EEXIST) || flags&unix.O_EXCL != 0 {
			return err
		}
		var stat unix.Stat_t
		if follow && unix.Fstatat(e.dir, e.name, &stat, noFollow) == nil && stat.Mode&unix.S_IFMT == unix.S_IFLNK {
			dir = e.dir
			if name, err = linkTarget(e.dir, e.name, stat.Uid); err != nil {
				return err
			}
		}
	}
	return unix.ELOOP
}

// hasFreeDescriptor reports whether the caller has room for the file that it is
// opening. The kernel would only say so after the file had been made or emptied.
func (c *call) hasFreeDescriptor() bool {
	var limit unix.Rlimit
	if unix.Prlimit(int(c.tid), unix.RLIMIT_NOFILE, nil, &limit) != nil {
		return true
	}
	if s, err := c.callerStatus(); err != nil || s.number("FDSize", 10) < limit.Cur {
		return true // its table has not even grown to the limit
	}
	var stat unix.Stat_t
	for fd := int(min(limit.Cur, math.MaxInt32)) - 1; fd >= 0; fd-- { // the last is nearly always free
		if unix.Fstatat(c.proc.root, strconv.Itoa(int(c.tid))+"/fd/"+strconv.Itoa(fd), &stat, noFollow) != nil {
			return true
		}
	}
	return false
}

// returnFile makes a new descriptor the call's answer.
func (c *call) returnFile(fd int, err error) error {
	if _, err := c.hold(fd, err); err != nil {
		return err
	}
	c.file = fd
	return nil
}

// accessOps says what an open with these flags does to a file.
func accessOps(flags int) Op {
	switch {
	case !writes(flags):
		return Read
	case flags&unix.O_ACCMODE == unix.O_WRONLY:
		return Write
	}
	return Read | Write
}

// checkOpen asks the policy about an open. It may answer with a draft.
func (c *call) checkOpen(op Op, f File, flags int) (*Draft, error) {
	f.Caller = int(c.tid)
	err := c.policy.CheckFile(op|accessOps(flags), f)
	if draft, ok := errors.AsType[*Draft](err); ok {
		return draft, nil
	}
	return nil, err
}

func (c *call) create(e entry, flags int, mode uint32) error {
	if e.rawName != e.name {
		return unix.EISDIR
	}
	if err := e.checkAbsent(); err != nil {
		return err
	}
	draft, err := c.checkOpen(Create, e.planned(unix.S_IFREG|mode&^unix.S_IFMT), flags)
	if err != nil {
		return err
	}
	if err := c.takeUmask(); err != nil {
		return err
	}
	if err := c.beginChange(Create, e.path, ""); err != nil {
		return err
	}
	if draft != nil {
		held, err := c.hold(unix.Openat(e.dir, e.name, unix.O_CREAT|unix.O_EXCL|unix.O_NOFOLLOW|unix.O_CLOEXEC, mode))
		if err != nil {
			return err
		}
		return c.openDraft(draft, held, &e, flags)
	}
	c.closeFirst = executable(mode)
	return c.returnFile(unix.Openat(e.dir, e.name, flags|unix.O_EXCL|unix.O_NOFOLLOW|unix.O_CLOEXEC, mode))
}

// executable tells the files that the caller may run as soon as it has closed
// them. That fails with ETXTBSY while the broker still has one open to write.
func executable(mode uint32) bool { return mode&0o111 != 0 }

func (c *call) openExisting(f File, flags int, mode uint32) error {
	switch {
	case flags&unix.O_DIRECTORY != 0 && !f.Is(unix.S_IFDIR):
		return unix.ENOTDIR
	case f.Is(unix.S_IFLNK):
		return unix.ELOOP
	case flags&(unix.O_TMPFILE&^unix.O_DIRECTORY) != 0:
		return c.openUnnamed(f, flags, mode)
	case f.Is(unix.S_IFDIR) && (writes(flags) || flags&unix.O_CREAT != 0):
		return unix.EISDIR
	case f.Is(unix.S_IFCHR), f.Is(unix.S_IFBLK):
		return c.openDevice(f, flags)
	}
	draft, err := c.checkOpen(0, f, flags)
	if substitute, ok := errors.AsType[*Substitute](err); ok {
		return c.openSubstitute(substitute.Text)
	} else if err != nil {
		return err
	}
	switch {
	case !c.procAllows(f):
		return unix.EACCES
	case draft != nil:
		if err := c.beginChangeOf(Write, f); err != nil {
			return err
		}
		return c.openDraft(draft, f.fd, nil, flags)
	case f.Is(unix.S_IFIFO) && f.Path != "":
		return c.openFIFO(f, flags)
	case writes(flags) && f.Is(unix.S_IFREG):
		if f, err = c.beginWrite(writeOp(flags), f); err != nil {
			return err
		}
		c.closeFirst = executable(f.Stat.Mode)
	}
	return c.returnFile(c.proc.reopen(f.fd, flags))
}

func (c *call) openSubstitute(text []byte) error {
	fd, err := c.hold(unix.MemfdCreate("substitute", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING))
	if err != nil {
		return err
	}
	if n, err := unix.Pwrite(fd, text, 0); err != nil || n < len(text) {
		return unix.EIO
	}
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, unix.F_SEAL_WRITE|unix.F_SEAL_GROW|unix.F_SEAL_SHRINK); err != nil {
		return err
	}
	c.file = fd
	return nil
}

// beginChangeOf is beginChange for a file that may have no name to restore it under.
func (c *call) beginChangeOf(op Op, f File) error {
	if f.unlinked || f.Own { // a terminal goes when its processes do
		return c.beginAct()
	}
	return c.beginChange(op, f.Path, "")
}

// openUnnamed serves O_TMPFILE. The file counts as lying in its folder, and
// link can later give it a name.
func (c *call) openUnnamed(folder File, flags int, mode uint32) error {
	if err := c.policy.CheckFile(CreateUnnamed, folder); err != nil {
		return err
	}
	if err := c.takeUmask(); err != nil {
		return err
	}
	return c.returnFile(unix.Openat(folder.fd, ".", flags|unix.O_CLOEXEC, mode))
}

// openFIFO waits for the other end without blocking in the kernel, where the
// wait could not be cancelled.
func (c *call) openFIFO(f File, flags int) error {
	c.closeFirst = true // or the next to open it could take the broker for the other end
	access := flags & unix.O_ACCMODE
	if flags&unix.O_NONBLOCK != 0 || access == unix.O_RDWR {
		return c.returnFile(c.proc.reopen(f.fd, flags))
	}
	return c.retryUntilDone(func() error {
		if c.file < 0 {
			if err := c.returnFile(c.proc.reopen(f.fd, flags|unix.O_NONBLOCK)); errors.Is(err, unix.ENXIO) {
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
