//go:build linux

package broker

import (
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// Device numbers, from the kernel's devices.txt.
const (
	ttyMajor, ttyMinor, ptmxMinor = 5, 0, 2
	ptsMajor                      = 136
)

func (c *call) openDevice(f File, flags int) error {
	is := func(major, minor uint32) bool { return f.Is(unix.S_IFCHR) && f.Stat.Rdev == unix.Mkdev(major, minor) }
	switch {
	case is(ttyMajor, ttyMinor):
		return c.openOwnTerminal(flags)
	case is(ttyMajor, ptmxMinor):
		return c.openNewTerminal(f, flags)
	}
	return c.reopenDevice(f, flags)
}

func (c *call) reopenDevice(f File, flags int) error {
	if err := c.policy.CheckFile(accessOps(flags), f); err != nil {
		return err
	}
	return c.returnFile(c.proc.reopen(f.fd, flags))
}

// openOwnTerminal serves /dev/tty, which to the kernel would mean the broker's.
func (c *call) openOwnTerminal(flags int) error {
	k, err := c.proc.procStat(int(c.tid))
	if err != nil {
		return err
	}
	device := uint64(uint32(k.terminal))
	if unix.Major(device) != ptsMajor {
		return unix.ENXIO
	}
	f, err := c.findFile(unix.AT_FDCWD, terminalPath(unix.Minor(device)), false)
	if err != nil {
		return unix.ENXIO
	}
	f.Path = "/dev/tty"
	return c.reopenDevice(f, flags)
}

func (c *call) openNewTerminal(f File, flags int) error {
	f.Path = "/dev/ptmx" // it has a second name, in /dev/pts
	if err := c.reopenDevice(f, flags); err != nil {
		return err
	}
	number, err := unix.IoctlGetUint32(c.file, unix.TIOCGPTN)
	if err == nil {
		c.terminals.adopt(terminalPath(number))
	}
	return err
}

func terminalPath(number uint32) string { return "/dev/pts/" + strconv.Itoa(int(number)) }

// terminals are the ones that the tree was given or has made. A number is used
// again once its terminal has closed, perhaps by the user's next window, so
// each is held by a descriptor, which shows when it has gone.
type terminals struct {
	mu   sync.Mutex
	held map[uint64]int // by device number
}

func (t *terminals) adoptFile(f *os.File) {
	// Not f.Fd, which would put the file in blocking mode.
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			var stat unix.Stat_t
			if unix.Fstat(int(fd), &stat) == nil && unix.Major(stat.Rdev) == ptsMajor {
				t.adopt(fdPath(int(fd)))
			}
		})
	}
}

func (t *terminals) adopt(path string) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	var stat unix.Stat_t
	_ = unix.Fstat(fd, &stat) // if it fails, no device has the number 0
	t.mu.Lock()
	defer t.mu.Unlock()
	if old, ok := t.held[stat.Rdev]; ok {
		_ = unix.Close(old)
	} else if t.held == nil {
		t.held = map[uint64]int{}
	}
	t.held[stat.Rdev] = fd
}

func (t *terminals) has(f File) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	fd, ok := t.held[f.Stat.Rdev]
	var stat unix.Stat_t
	return ok && unix.Fstat(fd, &stat) == nil && stat.Nlink > 0 && stat.Dev == f.Stat.Dev
}
