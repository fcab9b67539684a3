package seatbelt

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
)

// sealDescriptors keeps this process's descriptors, past the standard three,
// from its children. Seatbelt's path rules do not apply to a file that is already
// open, and a client may have leaked some to us. A Cmd's ExtraFiles still pass.
func sealDescriptors() error {
	folder, err := os.Open("/dev/fd")
	if err != nil {
		return fmt.Errorf("cannot list the open descriptors: %w", err)
	}
	defer folder.Close()
	names, err := folder.Readdirnames(-1)
	for _, name := range names {
		if fd, _ := strconv.Atoi(name); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}
