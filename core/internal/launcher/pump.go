package launcher

import (
	"errors"
	"sync"

	"golang.org/x/sys/unix"
)

// pipeSize is the capacity asked for in a busy pipe, and the most that Linux
// gives an ordinary user.
const pipeSize = 1 << 20

// A pump empties a non-blocking descriptor into a sink. Unlike io.Copy it can
// be flushed, which is what tells a command's last output from the later output
// of its background processes.
type pump struct {
	fd   int
	sink func([]byte)

	mu  sync.Mutex
	buf []byte
	eof bool
}

func startPump(fd int, sink func([]byte)) *pump {
	p := &pump{fd: fd, sink: sink, buf: make([]byte, 16<<10)}
	go func() {
		for more := true; more && await(fd, readable) == nil; {
			more = p.flush()
		}
	}()
	return p
}

// flush passes on all that had been written when it was called, and reports
// whether more may come.
func (p *pump) flush() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for moved := 0; moved < pipeSize && !p.eof; {
		n, err := unix.Read(p.fd, p.buf)
		switch {
		case errors.Is(err, unix.EINTR):
		case errors.Is(err, unix.EAGAIN):
			return true
		case n <= 0:
			p.eof = true
		default:
			p.sink(p.buf[:n])
			moved += n
			if n == len(p.buf) && n < pipeSize/4 {
				// Only a busy pipe is widened: the kernel rations the space among all of a user's.
				widenPipe(p.fd)
				p.buf = make([]byte, pipeSize/4)
			}
		}
	}
	return !p.eof
}

type direction bool

const readable, writable direction = false, true

// await blocks until fd is ready. It uses select, because macOS can neither poll
// nor kqueue every terminal.
func await(fd int, d direction) error {
	for {
		var set unix.FdSet
		set.Set(fd)
		read, write := &set, (*unix.FdSet)(nil)
		if d == writable {
			read, write = write, read
		}
		if _, err := unix.Select(fd+1, read, write, nil, nil); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// writeAll writes p to a descriptor that may be non-blocking.
func writeAll(fd int, p []byte) error {
	for len(p) > 0 {
		n, err := unix.Write(fd, p)
		switch {
		case err == nil:
			p = p[n:]
		case errors.Is(err, unix.EAGAIN):
			if err := await(fd, writable); err != nil {
				return err
			}
		case !errors.Is(err, unix.EINTR):
			return err
		}
	}
	return nil
}

// outputPipe makes a pipe whose reading end is non-blocking. The launcher
// starts one program only, so nothing can inherit the ends before they are marked.
func outputPipe() (r, w int, err error) {
	var ends [2]int
	if err := unix.Pipe(ends[:]); err != nil {
		return 0, 0, err
	}
	unix.CloseOnExec(ends[0])
	unix.CloseOnExec(ends[1])
	return ends[0], ends[1], unix.SetNonblock(ends[0], true)
}
