package launcher

import "golang.org/x/sys/unix"

// The terminal ioctls whose names differ between systems.
const (
	getTermios  = unix.TIOCGETA
	setTermios  = unix.TIOCSETA
	inputQueued = 0x4004667f // FIONREAD in <sys/filio.h>
)

// maxLine is safely below the 1,024 bytes that a terminal holds of one line.
const maxLine = 1000

// widenPipe does nothing: macOS widens a busy pipe by itself.
func widenPipe(int) {}
