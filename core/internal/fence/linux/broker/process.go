//go:build linux

package broker

import (
	"encoding/binary"
	"net/netip"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// checkRegisters decides the calls whose arguments are all numbers. The caller
// cannot change those, so the kernel can be left to perform them.
func (c *call) checkRegisters() error {
	switch c.nr {
	case unix.SYS_SOCKET:
		return continueUnless(c.policy.CheckAddress(NewSocket, netip.AddrPort{}))
	case unix.SYS_EXECVE, unix.SYS_EXECVEAT:
		return continueUnless(c.policy.CheckProcess(Exec, Target{Self: true, Inside: true}))
	case unix.SYS_RT_SIGACTION: // nothing is decided, so it does not matter what the kernel reads
		c.addRestartFlag(c.args[1])
		return errContinue
	case unix.SYS_KILL:
		if c.int(1) == 0 {
			return c.checkTarget(Probe, c.int(0))
		}
		return c.checkTarget(Signal, c.int(0))
	case unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO, unix.SYS_PRLIMIT64:
		if c.int(0) <= 0 {
			return unix.EINVAL
		} else if c.nr == unix.SYS_PRLIMIT64 {
			return c.checkTarget(Limit, c.int(0))
		}
		return c.checkTarget(Signal, c.int(0))
	case unix.SYS_FTRUNCATE, unix.SYS_FALLOCATE:
		return continueUnless(c.beginOutgrowingAppend())
	case unix.SYS_FCNTL:
		if c.int(1) == unix.F_SETFL {
			return continueUnless(c.beginOutgrowingAppend())
		} else if c.int(2) == 0 { // F_SETOWN, where 0 means nobody
			return errContinue
		}
		return c.checkTarget(Signal, c.int(2))
	}
	return unix.ENOSYS
}

// addRestartFlag sets SA_RESTART in a struct sigaction in the caller's memory. A
// call that the signal interrupts on its way to the broker is then made again,
// instead of failing with EINTR. If the flag cannot be set, it is done without.
func (c *call) addRestartFlag(address uint64) {
	const flagsOffset, saRestart = 8, 0x10000000
	flags := make([]byte, 4)
	if address == 0 || c.read(address+flagsOffset, flags) != nil || c.beginAct() != nil {
		return
	}
	binary.NativeEndian.PutUint32(flags, binary.NativeEndian.Uint32(flags)|saRestart)
	local := []unix.Iovec{{Base: &flags[0], Len: uint64(len(flags))}}
	_, _ = unix.ProcessVMWritev(int(c.tid), local, []unix.RemoteIovec{{Base: uintptr(address + flagsOffset), Len: len(flags)}}, 0)
}

// continueUnless leaves a call to the kernel, unless it has been refused.
func continueUnless(refusal error) error {
	if refusal != nil {
		return refusal
	}
	return errContinue
}

// checkTarget asks the policy about a process or a group, numbered as in kill(2).
func (c *call) checkTarget(op Op, id int) (err error) {
	t := Target{ID: id}
	switch {
	case c.isCaller(id):
		t.Self, t.Inside = true, true
	case id > 0:
		t.Inside, err = c.inside(id)
	case id == 0:
		var caller procStat
		if caller, err = c.proc.procStat(int(c.tid)); err == nil {
			t.Inside, err = c.groupInside(caller.group)
		}
	case id < -1:
		t.Inside, err = c.groupInside(-id)
	}
	if err != nil {
		return err
	}
	return continueUnless(c.policy.CheckProcess(op, t))
}

// isCaller reports whether id names the calling thread, or its process. The
// thread that installed the filter can belong to the broker, which is outside.
func (c *call) isCaller(id int) bool {
	if id == int(c.tid) {
		return true
	}
	pid, err := c.callerPID()
	return err == nil && id > 0 && id == pid && pid != c.proc.pid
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
		if inside, err := c.inside(pid); err == nil && !inside {
			return false, nil
		}
		members++
	}
	if members == 0 {
		return false, unix.ESRCH
	}
	return true, nil
}
