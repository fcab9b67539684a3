package tools

import (
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// kernelSpelling gives the path under which Seatbelt would see a file or folder.
func kernelSpelling(path string) (string, error) {
	file, err := os.OpenFile(path, unix.O_EVTONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	// unix.FcntlInt takes no pointer, and a stack could move under a number.
	var name [unix.PathMax]byte
	if _, _, errno := syscall.Syscall(syscall.SYS_FCNTL, file.Fd(), unix.F_GETPATH, uintptr(unsafe.Pointer(&name))); errno != 0 {
		return "", &os.PathError{Op: "fcntl", Path: path, Err: errno}
	}
	return unix.ByteSliceToString(name[:]), nil
}
