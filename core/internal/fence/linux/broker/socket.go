//go:build linux

package broker

import (
	"bytes"
	"encoding/binary"
	"errors"
	"net/netip"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence/linux/landlock"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/thread"
)

// An address is a struct sockaddr, of two bytes at least.
type address []byte

func (a address) family() int { return int(binary.NativeEndian.Uint16(a)) }

const maxSocketPath = 108

func unixAddress(path string) address {
	return append(binary.NativeEndian.AppendUint16(nil, unix.AF_UNIX), path...)
}

// unixPath returns the path in an AF_UNIX address, or "" for an abstract name.
func (a address) unixPath() string {
	path, _, _ := bytes.Cut(a[2:], []byte{0})
	return string(path)
}

// ip returns the zero value for an address of another family.
func (a address) ip() netip.AddrPort {
	switch {
	case a.family() == unix.AF_INET && len(a) >= 8:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(a[4:])), binary.BigEndian.Uint16(a[2:]))
	case a.family() == unix.AF_INET6 && len(a) >= 24:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(a[8:])), binary.BigEndian.Uint16(a[2:]))
	}
	return netip.AddrPort{}
}

// syscall calls bind or connect.
func (a address) syscall(nr uintptr, socket int) error {
	if _, _, errno := unix.Syscall(nr, uintptr(socket), uintptr(unsafe.Pointer(&a[0])), uintptr(len(a))); errno != 0 {
		return errno
	}
	return nil
}

// callerSocket takes a copy of the descriptor in the call's first argument.
func (c *call) callerSocket() (int, error) {
	pid, err := c.callerPID()
	if err != nil {
		return -1, err
	}
	process, err := c.hold(unix.PidfdOpen(pid, 0))
	if err != nil {
		return -1, err
	}
	return c.hold(unix.PidfdGetfd(process, c.int(0), 0))
}

// socketArguments takes the caller's socket itself, and copies the address.
func (c *call) socketArguments() (socket int, a address, err error) {
	if socket, err = c.callerSocket(); err != nil {
		return -1, nil, err
	}
	size := c.int(2)
	if size < 2 || size > 128 { // sockaddr_storage
		return -1, nil, unix.EINVAL
	}
	a, err = c.bytes(c.args[1], size)
	return socket, a, err
}

func (c *call) bind() error {
	socket, a, err := c.socketArguments()
	if err != nil {
		return err
	}
	if a.family() == unix.AF_UNIX && a.unixPath() != "" {
		return c.bindPath(socket, a.unixPath())
	}
	if err := c.policy.CheckAddress(Bind, a.ip()); err != nil {
		return err
	}
	if err := c.beginAct(); err != nil {
		return err
	}
	if err := a.syscall(unix.SYS_BIND, socket); err != nil || a.family() != unix.AF_UNIX {
		return err
	}
	name := string(a[2:])
	if name == "" { // the kernel chose one
		if bound, _ := unix.Getsockname(socket); bound != nil {
			if local, ok := bound.(*unix.SockaddrUnix); ok && local.Name != "" {
				name = "\x00" + local.Name[1:]
			}
		}
	}
	c.abstract.add(socket, name)
	return nil
}

func (c *call) bindPath(socket int, name string) error {
	dir, err := c.baseDir(unix.AT_FDCWD, name)
	if err != nil {
		return err
	}
	e, err := c.findEntry(dir, name)
	if err != nil {
		return err
	}
	umask, err := c.callerUmask()
	if err != nil {
		return err
	}
	if err := c.beginCreate(e, Create|Bind, e.planned(unix.S_IFSOCK|0o777)); errors.Is(err, unix.EEXIST) {
		return unix.EADDRINUSE
	} else if err != nil {
		return err
	}
	// Programs read the address back and hand it on, so it should be the whole path.
	spelled := e.path
	if name == e.name || len(spelled) >= maxSocketPath {
		spelled = e.name
	}
	before := coarseNow()
	if err := bindIn(e.dir, socket, spelled, umask); err != nil {
		return err
	}
	c.sockets.add(e, before)
	return nil
}

// bindIn binds in the folder dir. bind has no *at form, and a folder on the
// way could be swapped for a link, so it runs on a thread that Landlock holds
// to dir. A policy must keep in place each folder that has a guarded path below it.
func bindIn(dir, socket int, name string, umask int) error {
	return thread.Do(func() error {
		layer, err := landlock.New(landlock.MakeSocket, false)
		if err != nil {
			return err
		}
		defer layer.Close()
		if err := errors.Join(layer.GrantOpen(dir, landlock.MakeSocket), unix.Unshare(unix.CLONE_FS)); err != nil {
			return err
		}
		if err := errors.Join(layer.ApplyToThread(), unix.Fchdir(dir)); err != nil {
			return err
		}
		unix.Umask(umask)
		return unixAddress(name).syscall(unix.SYS_BIND, socket)
	})
}

func (c *call) connect() error {
	socket, a, err := c.socketArguments()
	if err != nil {
		return err
	}
	switch {
	case a.family() == unix.AF_UNIX:
		a, err = c.unixPeer(socket, a)
	case a.family() != unix.AF_UNSPEC: // which disconnects
		err = c.policy.CheckAddress(Connect, a.ip())
	}
	if err == nil {
		err = c.beginAct()
	}
	if err != nil {
		return err
	}
	flags, err := unix.FcntlInt(uintptr(socket), unix.F_GETFL, 0)
	if err != nil {
		return err
	}
	if flags&unix.O_NONBLOCK != 0 {
		return a.syscall(unix.SYS_CONNECT, socket)
	}
	return c.connectBlocking(socket, a)
}

// connectBlocking waits without blocking in the kernel, where the wait could
// not be cancelled.
func (c *call) connectBlocking(socket int, a address) error {
	var deadline time.Time
	if limit, err := unix.GetsockoptTimeval(socket, unix.SOL_SOCKET, unix.SO_SNDTIMEO); err == nil && limit.Nano() > 0 {
		deadline = time.Now().Add(time.Duration(limit.Nano()))
	}
	pending := false
	try := func() error {
		_ = unix.SetNonblock(socket, true)
		defer func() { _ = unix.SetNonblock(socket, false) }()
		return a.syscall(unix.SYS_CONNECT, socket)
	}
	return c.retryUntilDone(func() error {
		err := try()
		if errors.Is(err, unix.EINPROGRESS) { // on loopback it has finished already
			pending, err = true, try()
		}
		switch {
		case pending && errors.Is(err, unix.EISCONN):
			return nil
		case !errors.Is(err, unix.EALREADY) && (!errors.Is(err, unix.EAGAIN) || a.family() != unix.AF_UNIX):
			return err
		case deadline.IsZero() || time.Now().Before(deadline):
			return errWait
		case pending:
			return unix.EINPROGRESS
		}
		return err
	})
}

// unixPeer returns an address for the very socket that the policy allowed.
func (c *call) unixPeer(socket int, a address) (address, error) {
	name := a.unixPath()
	if name == "" {
		if c.abstract.leadsInside(socket, string(a[2:])) {
			return a, nil
		}
		// Clients of X11 and D-Bus try an abstract name first, and a path next.
		return nil, unix.ECONNREFUSED
	}
	dir, err := c.baseDir(unix.AT_FDCWD, name)
	if err != nil {
		return nil, err
	}
	f, err := c.findFile(dir, name, true)
	switch {
	case err != nil:
		return nil, err
	case !f.Is(unix.S_IFSOCK):
		return nil, unix.ECONNREFUSED
	}
	f.Own = c.sockets.has(f)
	return unixAddress(fdPath(f.fd)), c.policy.CheckFile(Connect, f)
}
