//go:build linux

package broker

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// A desk is what one worker keeps from call to call, to save time.
type desk struct {
	buffer [unix.PathMax]byte

	// status is /proc/TID/status of the last caller that needed it. It stays
	// bound to that thread, even if the id is used again.
	status int
	tid    uint32
}

func (d *desk) clear() {
	if d.tid != 0 {
		_ = unix.Close(d.status)
	}
	d.tid = 0
}

// callerStatus is valid until the desk's buffer is next used.
func (c *call) callerStatus() (status, error) {
	d := c.desk
	if d.tid == c.tid {
		if n, err := unix.Pread(d.status, d.buffer[:], 0); err == nil {
			return d.buffer[:n], nil
		}
	}
	d.clear()
	fd, err := unix.Openat(c.proc.root, strconv.Itoa(int(c.tid))+"/status", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	d.status, d.tid = fd, c.tid
	n, err := unix.Pread(fd, d.buffer[:], 0)
	return d.buffer[:max(n, 0)], err
}

// callerPID returns the process that the calling thread belongs to.
func (c *call) callerPID() (int, error) {
	s, err := c.callerStatus()
	return int(s.number("Tgid", 10)), err
}

func (c *call) callerUmask() (int, error) {
	s, err := c.callerStatus()
	return int(s.number("Umask", 8)), err
}

// takeUmask gives this worker the caller's umask. The kernel then applies it,
// or a folder's default ACL, as it would have for the caller.
func (c *call) takeUmask() error {
	umask, err := c.callerUmask()
	if err == nil {
		unix.Umask(umask)
	}
	return err
}
