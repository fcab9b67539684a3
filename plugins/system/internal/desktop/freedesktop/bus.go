package freedesktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/paddock-mcp/paddock/sdk"
)

const busWait = 10 * time.Second

// service is an object on a bus, and the interface to call on it.
type service struct {
	what        string // for people
	address     func() string
	name, iface string
	path        dbus.ObjectPath
}

var (
	notifications = service{
		"notification service", sessionBus, "org.freedesktop.Notifications", "org.freedesktop.Notifications", "/org/freedesktop/Notifications",
	}
	screenSaver = service{
		"screen saver", sessionBus, "org.freedesktop.ScreenSaver", "org.freedesktop.ScreenSaver", "/org/freedesktop/ScreenSaver",
	}
	logind = service{"logind", systemBus, "org.freedesktop.login1", "org.freedesktop.login1.Manager", "/org/freedesktop/login1"}
)

// sessionBus finds the bus without the library, which may start one or read an address from a file
// in the home folder. MCP clients often drop the variables, hence the last resort.
func sessionBus() string {
	runtimeDir := cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), fmt.Sprintf("/run/user/%d", os.Getuid()))
	return cmp.Or(os.Getenv("DBUS_SESSION_BUS_ADDRESS"), "unix:path="+dbus.EscapeBusAddressValue(filepath.Join(runtimeDir, "bus")))
}

func systemBus() string {
	return cmp.Or(os.Getenv("DBUS_SYSTEM_BUS_ADDRESS"), "unix:path=/var/run/dbus/system_bus_socket")
}

// client is a private connection to one service.
type client struct {
	service
	conn *dbus.Conn
}

// dial connects. The connection outlasts ctx, until it is closed.
func (s service) dial(ctx context.Context) (*client, error) {
	conn, err := dbus.Dial(s.address())
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, busWait)
		defer cancel()
		defer context.AfterFunc(ctx, func() { conn.Close() })()
		if err = conn.Auth(nil); err == nil {
			err = conn.Hello()
		}
		if err != nil {
			conn.Close()
		}
	}
	if err != nil {
		return nil, sdk.Errorf(sdk.Unavailable, "there is no D-Bus at %s to reach the %s on: %v", s.address(), s.what, err).
			WithHint("this tool needs a desktop session")
	}
	return &client{s, conn}, nil
}

func (c *client) close() { c.conn.Close() }

// call calls a method and stores its one result.
func (c *client) call(ctx context.Context, method string, result any, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, busWait)
	defer cancel()
	err := c.conn.Object(c.name, c.path).CallWithContext(ctx, c.iface+"."+method, 0, args...).Store(result)
	if err == nil {
		return nil
	}
	failure, _ := errors.AsType[dbus.Error](err)
	switch kind := strings.TrimPrefix(failure.Name, "org.freedesktop.DBus.Error."); {
	case errors.Is(err, context.DeadlineExceeded):
		return sdk.Errorf(sdk.Timeout, "the %s did not answer", c.what)
	case kind == "ServiceUnknown" || kind == "NameHasNoOwner" || strings.HasPrefix(kind, "Spawn."):
		return sdk.Errorf(sdk.Unavailable, "no %s (%s) is running", c.what, c.name).WithHint("this tool needs a desktop session")
	case kind == "AccessDenied" || kind == "InteractiveAuthorizationRequired":
		return sdk.Errorf(sdk.PermissionMissing, "the %s refused: %v", c.what, err).
			WithHint("the system usually allows this only to a user who is logged in at the machine")
	}
	return sdk.Errorf(sdk.ActionUnverified, "the %s failed at %s: %v", c.what, method, err)
}
