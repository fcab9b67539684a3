//go:build linux

package broker

import (
	"bytes"
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A call is one stopped system call, from its arrival to its answer.
type call struct {
	*Broker
	request
	worker *worker // valid only on the thread that received the call
	status status  // likewise

	held   []int    // descriptors to close at the end
	copies []copied // what was read from the caller, kept only for replays
	acted  bool     // doing it again would give another result

	// The answer is err, or else file, or else value.
	err       error
	value     int
	file      int
	fileFlags int
	// closeFirst makes the broker drop the file before the caller wakes. It
	// costs a second round trip.
	closeFirst bool
	// retry, when set with errWait, is tried until it gives another result.
	retry func() error
}

type copied struct {
	address uint64
	data    []byte
}

// The results of a handler that are no errno.
var (
	errContinue = errors.New("the kernel performs the call")
	errWait     = errors.New("the call has to wait")
)

// perform runs the call's handler. It returns false if the call has to wait,
// and will be answered from another thread.
func (c *call) perform() bool {
	if handle, ok := c.handlers[uintptr(c.nr)]; ok {
		c.err = handle(c)
	} else {
		c.err = c.checkRegisters()
	}
	if errors.Is(c.err, errWait) {
		c.waitInBackground()
		return false
	}
	return true
}

// answer wakes the caller, and reports whether it was still there. If not, it
// can be called again for the same call's repeat.
func (c *call) answer() bool {
	if c.err == nil && c.file >= 0 {
		flags := uint32(unix.SECCOMP_ADDFD_FLAG_SEND)
		if c.closeFirst {
			flags = 0
		}
		number, err := c.listener.addFile(c.id, c.file, c.fileFlags, flags)
		switch {
		case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ESRCH):
			return false
		case err == nil && !c.closeFirst:
			return true
		}
		c.file, c.value, c.err = -1, number, err
	}
	c.release() // the caller's own close of a socket or file should be the last

	r := response{id: c.id, value: int64(c.value)}
	if errors.Is(c.err, errContinue) {
		r.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	} else if errno, ok := errors.AsType[unix.Errno](c.err); ok {
		r.errno = -int32(errno)
	} else if c.err != nil {
		r.errno = -int32(unix.EIO)
	}
	return c.listener.send(r) == nil
}

// hold keeps a new descriptor until the call ends.
func (c *call) hold(fd int, err error) (int, error) {
	if err == nil {
		c.held = append(c.held, fd)
	}
	return fd, err
}

func (c *call) release() {
	for _, fd := range c.held {
		_ = unix.Close(fd)
	}
	c.held = nil
}

// beginAct comes after the last read of the caller's memory and before acting
// for it. It confirms that the thread id has meant the same caller all along.
func (c *call) beginAct() error {
	if !c.listener.waiting(c.id) {
		return unix.ESRCH
	}
	c.acted = true
	return nil
}

// beginChange is beginAct for an act that the policy must hear of first.
func (c *call) beginChange(op Op, path, to string) error {
	if err := c.beginAct(); err != nil {
		return err
	}
	// The worker has a caller's umask, which must not apply to what the policy
	// saves for undo: perl -i, for one, makes its temporary file under 0177.
	defer unix.Umask(unix.Umask(0o077))
	return c.policy.Changing(op, path, to)
}

// int reads an argument that the kernel takes as a C int.
func (c *call) int(i int) int { return int(int32(c.args[i])) }

// mode reads an argument that the kernel takes as a umode_t.
func (c *call) mode(i int) uint32 { return uint32(uint16(c.args[i])) }

// read fills data from the caller's memory.
func (c *call) read(address uint64, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	local := []unix.Iovec{{Base: &data[0], Len: uint64(len(data))}}
	remote := []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}
	n, err := unix.ProcessVMReadv(int(c.tid), local, remote, 0)
	if err == nil && n < len(data) {
		return unix.EFAULT
	} else if errors.Is(err, unix.EPERM) {
		_ = c.policy.CheckProcess(Serve, Target{ID: int(c.tid), Self: true, Inside: true})
	}
	return err
}

// bytes copies an argument of known size.
func (c *call) bytes(address uint64, size int) ([]byte, error) {
	data := make([]byte, size)
	if err := c.read(address, data); err != nil {
		return nil, err
	}
	c.remember(address, data)
	return data, nil
}

// words copies an array of 64-bit numbers.
func (c *call) words(address uint64, words []int64) error {
	return c.read(address, unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words)))
}

// text copies a C string, in pieces that never cross into another page.
func (c *call) text(address uint64) (string, error) {
	const piece, page = 256, 4096
	buffer := c.worker.buffer[:]
	for n := 0; n < len(buffer); {
		at := address + uint64(n)
		next := buffer[n:min(n+max(piece, n), n+page-int(at%page), len(buffer))]
		if err := c.read(at, next); err != nil {
			return "", err
		}
		if end := bytes.IndexByte(next, 0); end >= 0 {
			c.remember(address, buffer[:n+end+1])
			return string(buffer[:n+end]), nil
		}
		n += len(next)
	}
	return "", unix.ENAMETOOLONG
}

func (c *call) remember(address uint64, data []byte) {
	if c.replays != nil {
		c.copies = append(c.copies, copied{address, bytes.Clone(data)})
	}
}
