package tools

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/godbus/dbus/v5"

	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop/desktoptest"
	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop/freedesktop"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

// startBus runs a private dbus-daemon as both the session and the system bus.
func startBus(t *testing.T) (*dbus.Conn, *sdktest.Client) {
	daemon, err := exec.LookPath("dbus-daemon")
	if err != nil && os.Getenv("CI") == "true" && runtime.GOOS == "linux" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("dbus-daemon is not installed")
	}
	h := desktoptest.New(t)
	cmd := exec.Command(daemon, "--nofork", "--print-address", "--config-file", h.Put(h.System+"/bus.conf", `<busconfig>
		<listen>unix:tmpdir=/tmp</listen>
		<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
	</busconfig>`, 0o600))
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait() })
	address, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	address = strings.TrimSpace(address)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", address)
	t.Setenv("DBUS_SYSTEM_BUS_ADDRESS", address)
	conn, err := dbus.Connect(address)
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn, sdktest.Start(t, Plugin(freedesktop.New()), nil)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve offers methods under a well-known name, at the path that the name implies.
func serve(t *testing.T, conn *dbus.Conn, name, iface string, methods map[string]any) {
	check(t, conn.ExportMethodTable(methods, dbus.ObjectPath("/"+strings.ReplaceAll(name, ".", "/")), iface))
	_, err := conn.RequestName(name, 0)
	check(t, err)
}

func TestWithNoDesktop(t *testing.T) {
	note := args{"title": "a", "message": "b"}
	t.Run("no bus", func(t *testing.T) {
		desktoptest.New(t)
		c := sdktest.Start(t, Plugin(freedesktop.New()), nil)
		fails(t, c, "notify", note, sdk.Unavailable, "D-Bus")
		fails(t, c, "keep_awake", nil, sdk.Unavailable, "logind")
		succeeds(t, c, "keep_awake", args{"mode": "off"}, "is off")
	})
	t.Run("no services", func(t *testing.T) {
		_, c := startBus(t)
		fails(t, c, "notify", note, sdk.Unavailable, "org.freedesktop.Notifications")
		fails(t, c, "keep_awake", nil, sdk.Unavailable, "org.freedesktop.login1")
	})
}

func TestNotificationTextStaysText(t *testing.T) {
	conn, c := startBus(t)
	const name, text = "org.freedesktop.Notifications", `-a <b>"é"</b> & \`
	shown := make(chan [2]string, 1)
	offer := func(id uint32, capabilities ...string) {
		serve(t, conn, name, name, map[string]any{
			"GetCapabilities": func() ([]string, *dbus.Error) { return capabilities, nil },
			"Notify": func(_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
				shown <- [2]string{title, body}
				return id, nil
			},
		})
	}
	for capability, body := range map[string]string{"body": text, "body-markup": `-a &lt;b&gt;"é"&lt;/b&gt; &amp; \`} {
		offer(7, capability)
		succeeds(t, c, "notify", args{"title": text, "message": text}, "verified: true")
		if got := <-shown; got != [2]string{text, body} {
			t.Errorf("with %s: %q", capability, got)
		}
	}
	offer(0, "body")
	fails(t, c, "notify", args{"title": "a", "message": "b"}, sdk.ActionUnverified, "no id")
}

type inhibitor struct {
	What, Who, Why, Mode string
	UID, PID             uint32
}

// logind, like the real one, holds an inhibitor until each copy of its descriptor is closed.
type logind struct {
	mu     sync.Mutex
	held   []inhibitor
	copies []*os.File // its own, which can go only once the reply is sent
	hidden bool
}

func (l *logind) inhibit(what, who, why, mode string) (dbus.UnixFD, *dbus.Error) {
	watched, given, err := os.Pipe()
	if err != nil {
		return 0, dbus.MakeFailedError(err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held, l.copies = append(l.held, inhibitor{What: what, Who: who, Why: why, Mode: mode}), append(l.copies, given)
	go func() {
		defer watched.Close()
		_, _ = io.Copy(io.Discard, watched)
		l.mu.Lock()
		defer l.mu.Unlock()
		l.held = slices.DeleteFunc(l.held, func(i inhibitor) bool { return i.Why == why })
	}()
	return dbus.UnixFD(given.Fd()), nil
}

func (l *logind) list() ([]inhibitor, *dbus.Error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, file := range l.copies {
		file.Close()
	}
	if l.copies = nil; l.hidden {
		return nil, nil
	}
	return slices.Clone(l.held), nil
}

func (l *logind) await(t *testing.T, want string) {
	t.Helper()
	desktoptest.Await(t, "logind holds "+want, func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		var held []string
		for _, i := range l.held {
			held = append(held, i.What+"/"+i.Mode)
		}
		return strings.Join(held, " ") == want
	})
}

func (l *logind) serve(t *testing.T, conn *dbus.Conn) {
	serve(t, conn, "org.freedesktop.login1", "org.freedesktop.login1.Manager", map[string]any{"Inhibit": l.inhibit, "ListInhibitors": l.list})
}

func TestTheInhibitorLastsAsLongAsAsked(t *testing.T) {
	conn, c := startBus(t)
	l := &logind{}
	l.serve(t, conn)

	succeeds(t, c, "keep_awake", nil, "until the server exits", "verified: true")
	l.await(t, "sleep/block")
	succeeds(t, c, "keep_awake", args{"mode": "status"}, "is on", "verified: true")

	// A program that starts meanwhile must not inherit the inhibitor.
	app := exec.Command("/bin/sleep", "60")
	check(t, app.Start())
	defer func() { _, _ = app.Process.Kill(), app.Wait() }()
	succeeds(t, c, "keep_awake", args{"mode": "off"}, "is off", "verified: true")
	l.await(t, "")

	succeeds(t, c, "keep_awake", args{"hours": 1e-4}, "is on until")
	l.await(t, "")
	succeeds(t, c, "keep_awake", args{"mode": "status"}, "is off")
}

func TestTheDisplayIsKeptOnByTheScreenSaver(t *testing.T) {
	conn, c := startBus(t)
	l := &logind{}
	l.serve(t, conn)
	succeeds(t, c, "keep_awake", args{"display": true}, "verified: false", "display may still sleep")

	const name = "org.freedesktop.ScreenSaver"
	callers := make(chan dbus.Sender, 1)
	serve(t, conn, name, name, map[string]any{"Inhibit": func(caller dbus.Sender, _, _ string) (uint32, *dbus.Error) {
		callers <- caller
		return 1, nil
	}})
	succeeds(t, c, "keep_awake", args{"display": true}, "verified: true")
	l.await(t, "sleep:idle/block")
	caller := <-callers
	left := func() bool {
		return conn.BusObject().Call("org.freedesktop.DBus.GetNameOwner", 0, string(caller)).Err != nil
	}
	if left() {
		t.Error("the connection that holds the screen is closed")
	}
	succeeds(t, c, "keep_awake", args{"mode": "off"})
	desktoptest.Await(t, "the screen is let go", left)
}

func TestAnInhibitorThatDoesNotHoldIsReported(t *testing.T) {
	conn, c := startBus(t)
	l := &logind{hidden: true}
	l.serve(t, conn)
	fails(t, c, "keep_awake", nil, sdk.ActionUnverified, "does not list")
	l.await(t, "")

	serve(t, conn, "org.freedesktop.login1", "org.freedesktop.login1.Manager", map[string]any{
		"Inhibit": func(_, _, _, _ string) (dbus.UnixFD, *dbus.Error) {
			return 0, dbus.NewError("org.freedesktop.DBus.Error.AccessDenied", []any{"Permission denied"})
		},
	})
	fails(t, c, "keep_awake", nil, sdk.PermissionMissing, "Permission denied")
}
