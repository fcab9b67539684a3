package prompt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/godbus/dbus/v5"
	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/launcher/proctree"
)

// SessionBus gives the socket of the desktop's D-Bus: a path, "@" and an abstract
// name, or "" for a bus on the network, which fenced processes can reach too.
// MCP clients often drop the variables, hence the last resort.
func SessionBus() string {
	addresses := os.Getenv("DBUS_SESSION_BUS_ADDRESS")
	if addresses == "" {
		return filepath.Join(cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), fmt.Sprint("/run/user/", os.Getuid())), "bus")
	}
	for address := range strings.SplitSeq(addresses, ";") {
		for pair := range strings.SplitSeq(strings.TrimPrefix(address, "unix:"), ",") {
			key, value, _ := strings.Cut(pair, "=")
			switch name, _ := dbus.UnescapeBusAddressValue(value); key { // a bad one leads to no socket
			case "path":
				return name
			case "abstract":
				return "@" + name
			}
		}
	}
	return ""
}

var errFenced = errors.New("a fenced process speaks for the desktop")

// checkUnfenced fails for a process that may be in a fence. Each of those stays a
// descendant of its launcher. The pid 0 stands for a process outside our
// namespace, where no fenced one is.
func checkUnfenced(pid int) error {
	if pid != 0 && !proctree.IsOutside(pid) {
		return errFenced
	}
	return nil
}

// dialBus connects to the session bus. Its socket may lie in temp, where a fenced
// process could put its own, so the kernel is asked who wrote each message.
func dialBus(ctx context.Context) (*dbus.Conn, error) {
	dialer := net.Dialer{Control: func(_, _ string, raw syscall.RawConn) (err error) {
		return cmp.Or(raw.Control(func(fd uintptr) { err = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_PASSCRED, 1) }), err)
	}}
	socket, err := dialer.DialContext(ctx, "unix", SessionBus())
	if err != nil {
		return nil, err
	}
	conn, err := dbus.NewConn(vetted{socket.(*net.UnixConn)})
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err = conn.Auth(nil); err == nil {
		err = conn.Hello()
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// vetted reads only what an unfenced process wrote.
type vetted struct{ *net.UnixConn }

func (v vetted) Read(p []byte) (int, error) {
	control := make([]byte, unix.CmsgSpace(unix.SizeofUcred))
	n, size, _, _, err := v.ReadMsgUnix(p, control)
	if err != nil {
		return 0, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) == 0 {
		return 0, errFenced
	}
	writer, err := unix.ParseUnixCredentials(&messages[0])
	if err == nil {
		err = checkUnfenced(int(writer.Pid))
	}
	if err != nil {
		return 0, err
	}
	return n, nil
}
