package server

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// TakeStdio moves the protocol's streams to descriptors that no child inherits,
// and leaves /dev/null as standard input and the log as standard output. So
// nothing else can read a request, or spoil a reply by printing.
func TakeStdio() (in, out *os.File, err error) {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return nil, nil, err
	}
	defer null.Close()
	in, inErr := replace(unix.Stdin, int(null.Fd()))
	out, outErr := replace(unix.Stdout, unix.Stderr)
	return in, out, errors.Join(inErr, outErr)
}

// replace points fd at another file, and returns the one that it had.
func replace(fd, with int) (*os.File, error) {
	private, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(private), "mcp"), unix.Dup2(with, fd)
}
