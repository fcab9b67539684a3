package launcher

import "golang.org/x/sys/unix"

// The terminal ioctls whose names differ between systems.
const (
	getTermios  = unix.TCGETS
	setTermios  = unix.TCSETS
	inputQueued = unix.TIOCINQ
)

// maxLine is safely below the 4,095 bytes that a terminal holds of one line.
const maxLine = 4000

func widenPipe(fd int) {
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, pipeSize) // a narrow pipe is only slower
}
