//go:build linux

package broker

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// A worker is what one serving thread keeps from call to call, to save time.
type worker struct {
	buffer [unix.PathMax]byte

	// status is /proc/TID/status of the last caller that needed it. It stays
	// bound to that thread, even if the id is used again.
	status     int
	tid        uint32
	statusText [4096]byte
}

func (w *worker) closeStatus() {
	if w.tid != 0 {
		_ = unix.Close(w.status)
	}
	w.tid = 0
}

// callerStatus reads the caller's status once a call, since the kernel takes long to write it.
func (c *call) callerStatus() (_ status, err error) {
	if c.status == nil {
		c.status, err = c.worker.readStatus(c.proc, c.tid)
	}
	return c.status, err
}

// readStatus gives a text that is valid until it is next called.
func (w *worker) readStatus(proc procfs, tid uint32) (status, error) {
	if w.tid == tid {
		if n, err := unix.Pread(w.status, w.statusText[:], 0); err == nil {
			return w.statusText[:n], nil
		}
	}
	w.closeStatus()
	fd, err := unix.Openat(proc.root, strconv.Itoa(int(tid))+"/status", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	w.status, w.tid = fd, tid
	n, err := unix.Pread(fd, w.statusText[:], 0)
	if err != nil {
		return nil, err
	}
	return w.statusText[:n], nil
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
