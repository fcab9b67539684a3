//go:build linux

package thread

import (
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// DropCapabilities makes root as weak as any user. Under no_new_privs, exec
// does not give them back. call is [syscall.RawSyscall] for the calling thread,
// or [syscall.AllThreadsSyscall].
func DropCapabilities(call func(nr, a, b, c uintptr) (uintptr, uintptr, syscall.Errno)) error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held, none [2]unix.CapUserData
	if err := unix.Capget(&header, &held[0]); err != nil || held == none {
		return err
	}
	var pins runtime.Pinner // call takes them as plain numbers
	defer pins.Unpin()
	pins.Pin(&header)
	pins.Pin(&none)
	if _, _, errno := call(unix.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&none)), 0); errno != 0 {
		return errno
	}
	return nil
}
