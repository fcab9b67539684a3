//go:build linux

package broker

import (
	"os"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// Devices lists the devices, and folders of them, that can be opened. The rest
// are closed even to reading: a disk holds every secret, and a console shows them.
func Devices() []string {
	devices := []string{
		"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/ptmx", "/dev/pts",
		// For computing on a GPU.
		"/dev/kfd", "/dev/dxg", "/dev/nvidiactl", "/dev/nvidia-uvm",
	}
	for i := range 8 {
		devices = append(devices, "/dev/nvidia"+strconv.Itoa(i), "/dev/dri/renderD"+strconv.Itoa(128+i))
	}
	return devices
}

// Device numbers, from the kernel's devices.txt.
const (
	ttyMajor, ttyMinor, ptmxMinor = 5, 0, 2
	ptsMajor                      = 136
)

func (c *call) openDevice(n node, flags int) error {
	is := func(major, minor uint32) bool { return n.is(unix.S_IFCHR) && n.stat.Rdev == unix.Mkdev(major, minor) }
	switch {
	case is(ttyMajor, ttyMinor):
		return c.openOwnTerminal(flags)
	case is(ttyMajor, ptmxMinor):
		return c.openNewTerminal(n, flags)
	case c.terminals.has(n), n.path == os.DevNull, slices.Contains(Devices(), n.path):
		return c.give(c.proc.reopen(n.fd, flags))
	}
	c.report("open", n.path, policy.Rule{Key: "devices"})
	return unix.EACCES
}

// openOwnTerminal serves /dev/tty, which to the kernel would mean the broker's.
func (c *call) openOwnTerminal(flags int) error {
	k, err := c.proc.kin(int(c.tid))
	if err != nil {
		return err
	}
	device := uint64(uint32(k.terminal))
	if unix.Major(device) != ptsMajor {
		return unix.ENXIO
	}
	n, err := c.find(unix.AT_FDCWD, terminalPath(unix.Minor(device)), false)
	if err != nil || !c.terminals.has(n) {
		return unix.ENXIO
	}
	return c.give(c.proc.reopen(n.fd, flags))
}

func (c *call) openNewTerminal(n node, flags int) error {
	if err := c.give(c.proc.reopen(n.fd, flags)); err != nil {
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
				t.adopt(alias(int(fd)))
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

func (t *terminals) has(n node) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	fd, ok := t.held[n.stat.Rdev]
	var stat unix.Stat_t
	return ok && unix.Fstat(fd, &stat) == nil && stat.Nlink > 0 && stat.Dev == n.stat.Dev
}
