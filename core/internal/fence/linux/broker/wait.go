//go:build linux

package broker

import (
	"bytes"
	"errors"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence/linux/thread"
)

// erestartsys makes the kernel run the caller's signal handler, and then
// restart the call or fail it with EINTR, as the handler asks.
const erestartsys = unix.Errno(512)

// retryUntilDone makes a call wait, off the worker, until try returns anything but
// errWait. try must not block for long, so that the wait can be cancelled.
func (c *call) retryUntilDone(try func() error) error {
	c.retry = try
	return try()
}

func (c *call) waitInBackground() {
	thread.Go(func() {
		defer c.release()
		blockSignals()
		for pause := 50 * time.Microsecond; errors.Is(c.err, errWait); pause = min(2*pause, 20*time.Millisecond) {
			time.Sleep(pause)
			if !c.listener.waiting(c.id) {
				return
			}
			// Signals are read first. The writer of a FIFO can write, exit and raise
			// SIGCHLD between the two steps, and giving up then would drop its data.
			interruption := c.interruption(pause)
			if c.err = c.retry(); errors.Is(c.err, errWait) {
				c.err = interruption
			}
		}
		c.answer()
	})
}

// interruption ends a wait when the caller has a signal to handle, which the
// kernel holds back while the broker has its call.
func (c *call) interruption(pause time.Duration) error {
	s, err := c.proc.status(int(c.tid))
	if err != nil {
		return err
	}
	blocked := s.number("SigBlk", 16)
	own, shared := s.number("SigPnd", 16)&^blocked, s.number("ShdPnd", 16)&^blocked
	switch {
	case own != 0, shared != 0 && s.number("Threads", 10) == 1:
		return erestartsys
	case shared != 0:
		// Another thread may be about to take it; then only EINTR is a valid answer.
		time.Sleep(pause)
		if s, err = c.proc.status(int(c.tid)); err == nil && s.number("ShdPnd", 16)&shared != 0 {
			return unix.EINTR
		}
	}
	return errWait
}

// replays serves kernels before 5.19, where a signal can interrupt a call that
// the broker has already performed. The caller then makes it again, and must
// get the first result rather than, say, EEXIST.
type replays [64]struct {
	sync.Mutex // held throughout a call, so that its repeat cannot overtake it
	lost       map[uint32]*call
}

func (r *replays) serve(c *call) {
	shard := &r[int(c.tid)%len(r)]
	shard.Lock()
	defer shard.Unlock()

	lost := shard.lost[c.tid]
	delete(shard.lost, c.tid)
	if lost != nil && lost.repeatedBy(c) {
		lost.id = c.id
		c = lost
	} else {
		if lost != nil {
			lost.release()
		}
		if !c.perform() {
			return
		}
	}
	if c.answer() || !c.acted {
		c.release()
		return
	}
	if shard.lost == nil {
		shard.lost = map[uint32]*call{}
	}
	shard.lost[c.tid] = c
}

func (c *call) repeatedBy(next *call) bool {
	if c.nr != next.nr || c.args != next.args {
		return false
	}
	for _, was := range c.copies {
		now := make([]byte, len(was.data))
		if next.read(was.address, now) != nil || !bytes.Equal(now, was.data) {
			return false
		}
	}
	return true
}
