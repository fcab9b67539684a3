//go:build linux

package broker

import (
	"bytes"
	"encoding/binary"
	"errors"
	"net/netip"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/landlock"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/thread"
	"github.com/paddock-mcp/paddock/core/internal/policy"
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

func (a address) ip() (netip.AddrPort, bool) {
	switch {
	case a.family() == unix.AF_INET && len(a) >= 8:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(a[4:])), binary.BigEndian.Uint16(a[2:])), true
	case a.family() == unix.AF_INET6 && len(a) >= 24:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(a[8:])).Unmap(), binary.BigEndian.Uint16(a[2:])), true
	}
	return netip.AddrPort{}, false
}

// use calls bind or connect.
func (a address) use(nr uintptr, socket int) error {
	if _, _, errno := unix.Syscall(nr, uintptr(socket), uintptr(unsafe.Pointer(&a[0])), uintptr(len(a))); errno != 0 {
		return errno
	}
	return nil
}

// socketArguments takes the caller's socket itself, and copies the address.
func (c *call) socketArguments() (socket int, a address, err error) {
	pid, err := c.callerPID()
	if err != nil {
		return -1, nil, err
	}
	process, err := c.hold(unix.PidfdOpen(pid, 0))
	if err != nil {
		return -1, nil, err
	}
	if socket, err = c.hold(unix.PidfdGetfd(process, c.int(0), 0)); err != nil {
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
	if err := c.commit(); err != nil {
		return err
	}
	if err := a.use(unix.SYS_BIND, socket); err != nil || a.family() != unix.AF_UNIX {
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
	dir, err := c.origin(unix.AT_FDCWD, name)
	if err != nil {
		return err
	}
	s, err := c.place(dir, name)
	if err != nil {
		return err
	}
	umask, err := c.callerUmask()
	if err != nil {
		return err
	}
	if err := c.claim(s, policy.Write); errors.Is(err, unix.EEXIST) {
		return unix.EADDRINUSE
	} else if err != nil {
		return err
	}
	// Programs read the address back and hand it on, so it should be the whole path.
	spelled := s.path
	if name == s.name || len(spelled) >= maxSocketPath {
		spelled = s.name
	}
	before := coarseNow()
	if err := bindIn(s.dir, socket, spelled, umask); err != nil {
		return err
	}
	if c.plan.SocketDir == "" || !policy.Within(s.path, c.plan.SocketDir) {
		c.sockets.add(s, before)
	}
	return nil
}

// bindIn binds in the folder dir. bind has no *at form, and a folder on the
// way could be swapped for a link, so it runs on a thread that Landlock holds
// to dir. A folder with a guarded path below it is pinned, and cannot be swapped.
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
		return unixAddress(name).use(unix.SYS_BIND, socket)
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
		err = c.judgeHost(a)
	}
	if err == nil {
		err = c.commit()
	}
	if err != nil {
		return err
	}
	flags, err := unix.FcntlInt(uintptr(socket), unix.F_GETFL, 0)
	if err != nil {
		return err
	}
	if flags&unix.O_NONBLOCK != 0 {
		return a.use(unix.SYS_CONNECT, socket)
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
		return a.use(unix.SYS_CONNECT, socket)
	}
	return c.later(func() error {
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

// judgeHost holds a fence with allow_hosts to loopback, where its proxy is.
func (c *call) judgeHost(a address) error {
	peer, isIP := a.ip()
	switch {
	case !c.plan.Network:
		return unix.EACCES
	case !c.plan.Proxied(), isIP && (peer.Addr().IsLoopback() || peer.Addr().IsUnspecified()):
		return nil
	case isIP:
		c.report("connect", peer.String(), policy.Rule{Key: fence.RuleAllowHosts})
	}
	return unix.EACCES
}

// unixPeer returns an address for the very socket that it allowed. A desktop
// has too many sockets that run code for a list of those to refuse.
func (c *call) unixPeer(socket int, a address) (address, error) {
	name := a.unixPath()
	if name == "" {
		if c.abstract.leadsInside(socket, string(a[2:])) {
			return a, nil
		}
		// Clients of X11 and D-Bus try an abstract name first, and a path next.
		return nil, unix.ECONNREFUSED
	}
	dir, err := c.origin(unix.AT_FDCWD, name)
	if err != nil {
		return nil, err
	}
	n, err := c.find(dir, name, true)
	switch {
	case err != nil:
		return nil, err
	case !n.is(unix.S_IFSOCK):
		return nil, unix.ECONNREFUSED
	case c.mayConnect(n):
		return unixAddress(alias(n.fd)), nil
	case !resolvesHosts(n.path) && !resolvesUsers(n.path): // the C library does without them
		c.report("connect", n.path, policy.Rule{Key: fence.RuleAllowSockets})
	}
	return nil, unix.EACCES
}

func (c *call) mayConnect(n node) bool {
	in := func(folders ...string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return folder != "" && policy.Within(n.path, folder) })
	}
	switch {
	case in(c.plan.SocketDir):
		return true
	case in(c.plan.DenySockets...):
		return false
	case in(c.plan.AllowSockets...):
		return true
	case resolvesUsers(n.path): // systemd itself serves one of these, and obeys root
		return unix.Geteuid() != 0
	case resolvesHosts(n.path): // a look-up can carry data out
		return c.plan.Network && !c.plan.Proxied()
	}
	return c.sockets.has(n)
}

func resolvesUsers(path string) bool {
	return policy.Within(path, "/run/systemd/userdb") || path == "/var/lib/sss/pipes/nss"
}

func resolvesHosts(path string) bool {
	switch path {
	case "/run/nscd/socket", "/var/run/nscd/socket", "/run/systemd/resolve/io.systemd.Resolve", "/run/avahi-daemon/socket":
		return true
	}
	return false
}
