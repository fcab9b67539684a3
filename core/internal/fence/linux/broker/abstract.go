//go:build linux

package broker

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// An abstractName is an address that has no file. The kernel keeps a set of
// them for each type of socket, so one name can mean two sockets.
type abstractName struct {
	name string // with its leading NUL
	kind int
}

// abstractRecord knows the abstract names that sockets bound inside this fence
// still hold. Before Linux 6.12, nothing else closes the names outside.
type abstractRecord struct {
	mu     sync.Mutex
	inodes map[abstractName]uint64
	// watch is an epoll set of those sockets. It does not keep them open, and
	// drops each as it closes, when anyone may take its name.
	watch int
}

// add records a socket that has just been bound. If that fails, it cannot be reached.
func (r *abstractRecord) add(socket int, name string) {
	kind, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TYPE)
	var stat unix.Stat_t
	if err != nil || unix.Fstat(socket, &stat) != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.inodes == nil {
		if r.watch, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC); err != nil {
			return
		}
		r.inodes = map[abstractName]uint64{}
	}
	if unix.EpollCtl(r.watch, unix.EPOLL_CTL_ADD, socket, new(unix.EpollEvent)) == nil {
		r.inodes[abstractName{name, kind}] = stat.Ino
	}
}

// leadsInside reports whether a socket that connects to name reaches one of the fence's own.
func (r *abstractRecord) leadsInside(socket int, name string) bool {
	kind, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TYPE)
	r.mu.Lock()
	defer r.mu.Unlock()
	inode, bound := r.inodes[abstractName{name, kind}]
	if err != nil || !bound {
		return false
	}
	watched, _ := os.ReadFile("/proc/self/fdinfo/" + strconv.Itoa(r.watch))
	return bytes.Contains(watched, fmt.Appendf(nil, " ino:%x ", inode))
}
