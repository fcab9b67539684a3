//go:build linux

package broker

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// judgeRegisters decides the calls whose arguments are all numbers. The caller
// cannot change those, so only these may be let through to the kernel.
func (c *call) judgeRegisters() error {
	switch c.nr {
	case unix.SYS_SOCKET: // the filter sends only those that are to be refused
		c.report("use", "the network", policy.Rule{Key: fence.RuleNetwork, Entry: "false"})
		return unix.EACCES
	case unix.SYS_EXECVE, unix.SYS_EXECVEAT:
		if c.started.CompareAndSwap(false, true) {
			return errLetThrough
		}
		c.report("start", "a program", policy.Rule{Key: policy.KeyAccess, Entry: "no programs"})
		return unix.EACCES
	case unix.SYS_KILL:
		return c.reach(c.int(0), c.int(1) != 0)
	case unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO, unix.SYS_PRLIMIT64:
		if c.int(0) <= 0 {
			return unix.EINVAL
		}
		return c.reach(c.int(0), c.nr != unix.SYS_PRLIMIT64)
	case unix.SYS_FCNTL: // F_SETOWN, where 0 means nobody
		if c.int(2) == 0 {
			return errLetThrough
		}
		return c.reach(c.int(2), true)
	}
	return unix.ENOSYS
}

// reach lets a call through if its target, as kill(2) reads it, is inside.
func (c *call) reach(target int, note bool) error {
	var inside bool
	var err error
	switch {
	case target == int(c.tid):
		inside = true
	case target > 0:
		inside, err = c.proc.inside(target)
	case target == 0:
		var k kin
		if k, err = c.proc.kin(int(c.tid)); err == nil {
			inside, err = c.groupInside(k.group)
		}
	case target < -1:
		inside, err = c.groupInside(-target)
	}
	switch {
	case err != nil:
		return err
	case inside:
		return errLetThrough
	case note:
		c.report("signal", "process "+strconv.Itoa(target), policy.Rule{Key: fence.RuleSignals})
	}
	return unix.EPERM
}

// groupInside reports whether every member of a process group is inside.
func (c *call) groupInside(group int) (bool, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return false, err
	}
	members := 0
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if its, err := unix.Getpgid(pid); err != nil || its != group {
			continue
		}
		if inside, err := c.proc.inside(pid); err == nil && !inside {
			return false, nil
		}
		members++
	}
	if members == 0 {
		return false, unix.ESRCH
	}
	return true, nil
}
