//go:build linux

package broker

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// listener is the descriptor on which a filter's calls arrive. The structs
// below are those of seccomp_unotify(2).
type listener int

type request struct {
	id   uint64
	tid  uint32
	_    uint32 // flags
	nr   int32
	_    uint32 // arch, which the filter has checked
	_    uint64 // instruction pointer
	args [6]uint64
}

type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

type addFD struct {
	id      uint64
	flags   uint32
	source  uint32
	_       uint32 // the number to give it
	fdFlags uint32
}

var errNoCallers = errors.New("no process is left under the filter")

func (l listener) ioctl(op uintptr, arg unsafe.Pointer) (int, error) {
	n, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), op, uintptr(arg))
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

func (l listener) prepare() error {
	// No call has this id, so a kernel that knows the flag says ENOENT.
	if _, err := l.addFile(0, int(l), 0, unix.SECCOMP_ADDFD_FLAG_SEND); !errors.Is(err, unix.ENOENT) {
		return fmt.Errorf("this kernel's seccomp cannot hand a file to a process (%w); it takes Linux 5.14 or later", err)
	}
	// Since Linux 6.6, caller and broker can take turns on one CPU.
	_ = unix.IoctlSetInt(int(l), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	return nil
}

func (l listener) receive() (request, error) {
	for {
		var r request
		_, err := l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&r))
		if !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.EINTR) {
			return r, err
		}
		// Either this caller gave up, or the last one has gone.
		state := []unix.PollFd{{Fd: int32(l)}}
		if _, _ = unix.Poll(state, 0); state[0].Revents&unix.POLLHUP != 0 {
			return r, errNoCallers
		}
	}
}

// waiting reports whether the caller still waits for this call. If so, its
// thread id has meant the same thread all along.
func (l listener) waiting(id uint64) bool {
	_, err := l.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&id))
	return err == nil
}

func (l listener) send(r response) error {
	_, err := l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r))
	return err
}

// addFile gives the caller a copy of fd, and returns the copy's number.
func (l listener) addFile(id uint64, fd, fdFlags int, flags uint32) (int, error) {
	arg := addFD{id: id, flags: flags, source: uint32(fd), fdFlags: uint32(fdFlags)}
	return l.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&arg))
}

// blockSignals must be called on every thread that answers calls. A signal
// during addFile, and the runtime sends its own, would wake the caller with
// the result 0 and no file.
func blockSignals() {
	var set unix.Sigset_t
	set.Val[0] = ^uint64(0)
	for _, fault := range []unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGILL} {
		set.Val[0] &^= 1 << (fault - 1)
	}
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &set, nil) // it fails only on a bad argument
}
