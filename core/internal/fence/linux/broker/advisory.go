//go:build linux

package broker

import (
	"net/netip"

	"golang.org/x/sys/unix"
)

// addAdvisory adds the handlers for [Config.Advisory].
func addAdvisory(t map[uintptr]handler, ops Op) {
	const walkFlags = noFollow | unix.AT_EMPTY_PATH
	if ops&Exec != 0 {
		t[unix.SYS_EXECVE] = func(c *call) error { return c.advise(Exec, c.path(0)) }
		t[unix.SYS_EXECVEAT] = func(c *call) error { return c.advise(Exec, c.at(0).with(c.int(4)&walkFlags)) }
	}
	if ops&Listen != 0 {
		t[unix.SYS_LISTEN] = (*call).adviseListen
	}
	if ops&Stat != 0 {
		t[unix.SYS_NEWFSTATAT] = func(c *call) error { return c.advise(Stat, c.at(0).with(c.int(3)&noFollow)) }
		t[unix.SYS_STATX] = func(c *call) error { return c.advise(Stat, c.at(0).with(c.int(2)&noFollow)) }
		t[unix.SYS_FACCESSAT] = func(c *call) error { return c.advise(Stat, c.at(0)) }
		t[unix.SYS_FACCESSAT2] = t[unix.SYS_NEWFSTATAT]
		t[unix.SYS_READLINKAT] = func(c *call) error { return c.advise(Stat, c.at(0).with(noFollow)) }
		addLegacyStats(t)
	}
}

// advise asks the policy about the file that a call names, and leaves the call
// to the kernel. So does a path that leads nowhere, such as fstat's empty one.
func (c *call) advise(op Op, r ref) error {
	f, err := c.resolveFile(r)
	if err != nil {
		return errContinue
	}
	return continueUnless(c.policy.CheckFile(op, f))
}

// adviseListen asks the policy about the address that the socket is bound to.
func (c *call) adviseListen() error {
	socket, err := c.callerSocket()
	if err != nil {
		return err
	}
	bound, _ := unix.Getsockname(socket) // the kernel will say what is wrong with it
	switch a := bound.(type) {
	case *unix.SockaddrInet4:
		err = c.policy.CheckAddress(Listen, netip.AddrPortFrom(netip.AddrFrom4(a.Addr), uint16(a.Port)))
	case *unix.SockaddrInet6:
		err = c.policy.CheckAddress(Listen, netip.AddrPortFrom(netip.AddrFrom16(a.Addr), uint16(a.Port)))
	case *unix.SockaddrUnix:
		if dir, dirErr := c.baseDir(unix.AT_FDCWD, a.Name); dirErr == nil {
			if f, findErr := c.findFile(dir, a.Name, true); findErr == nil && f.Is(unix.S_IFSOCK) {
				err = c.policy.CheckFile(Listen, f)
			}
		}
	}
	return continueUnless(err)
}
