//go:build linux

package broker

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// writeOp says what a descriptor opened with these flags can do to a regular file.
// One that can also read can be mapped, and so write anywhere.
func writeOp(flags int) Op {
	switch {
	case flags&unix.O_TRUNC != 0:
		return Truncate
	case appendsOnly(flags):
		return Append
	}
	return Write
}

func appendsOnly(flags int) bool {
	return flags&(unix.O_ACCMODE|unix.O_APPEND) == unix.O_WRONLY|unix.O_APPEND
}

// beginWrite is beginChangeOf for a regular file's content. It returns the file to
// act on, which is another if the policy has replaced this one.
func (c *call) beginWrite(op Op, f File) (File, error) {
	if op == Append {
		c.appending.Store(true)
	}
	if err := c.beginChangeOf(op, f); err != nil || op != Truncate || f.unlinked || f.Stat.Size == 0 {
		return f, err
	}
	now, err := c.findFile(unix.AT_FDCWD, f.Path, false)
	switch {
	case err != nil || now.Stat.Ino == f.Stat.Ino:
		return f, nil
	case now.Path != f.Path || !now.Is(unix.S_IFREG):
		return f, unix.EBUSY
	}
	return now, c.policy.CheckFile(Truncate, now)
}

// beginOutgrowingAppend precedes a call by which the descriptor in the first
// argument could do more than add to its file. If that is all that the policy has
// heard of, it now hears of a Write.
func (c *call) beginOutgrowingAppend() error {
	if !c.appending.Load() {
		return nil
	}
	data, err := c.proc.read(int(c.tid), "fdinfo/"+strconv.Itoa(c.int(0)))
	if err != nil || !appendsOnly(int(status(data).number("flags", 8))) {
		return nil // the kernel answers for a bad descriptor
	}
	f, err := c.resolveFile(c.fd(0))
	if err != nil || !f.Is(unix.S_IFREG) {
		return err
	}
	return c.beginChangeOf(Write, f)
}
