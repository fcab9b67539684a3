package client

import (
	"os"

	"golang.org/x/sys/unix"
)

// programs lists the names of the user's running programs.
func programs() (names []string) {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid()) // with no list, nothing is known to run
	for _, process := range processes {
		names = append(names, unix.ByteSliceToString(process.Proc.P_comm[:]))
	}
	return names
}
