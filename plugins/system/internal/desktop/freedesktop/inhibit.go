package freedesktop

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop"
	"github.com/paddock-mcp/paddock/sdk"
)

const releaseWait = 3 * time.Second

var inhibitors atomic.Int64

// inhibitor lasts while its descriptor is open, and the screen saver's while its connection is. So
// neither can outlive this process.
type inhibitor struct {
	logind *client
	lock   *os.File
	// reason tells this inhibitor from others in logind's list.
	reason string

	screen *client
	// screenErr is why the display is not kept on, though that was asked for.
	screenErr error
}

// Inhibit takes an inhibitor from logind, and for the display one from the screen saver.
func (Desktop) Inhibit(ctx context.Context, _ desktop.Host, want desktop.Inhibition) (desktop.Hold, error) {
	service, err := logind.dial(ctx)
	if err != nil {
		return nil, err
	}
	// Desktops take "idle" to mean that the screen must stay on as well.
	what := "sleep"
	if want.Display {
		what = "sleep:idle"
	}
	in := &inhibitor{logind: service, reason: fmt.Sprintf("Asked to keep awake (%d/%d)", os.Getpid(), inhibitors.Add(1))}
	fd := dbus.UnixFD(-1)
	if err := service.call(ctx, "Inhibit", &fd, what, appName, in.reason, "block"); err != nil {
		service.close()
		return nil, err
	}
	syscall.CloseOnExec(int(fd)) // or an app that is opened later would keep the machine awake
	in.lock = os.NewFile(uintptr(fd), "inhibitor")
	if want.Display {
		in.screen, in.screenErr = inhibitScreenSaver(ctx, in.reason)
	}
	return in, nil
}

func inhibitScreenSaver(ctx context.Context, reason string) (*client, error) {
	service, err := screenSaver.dial(ctx)
	if err != nil {
		return nil, err
	}
	var cookie uint32
	if err := service.call(ctx, "Inhibit", &cookie, appName, reason); err != nil {
		service.close()
		return nil, err
	}
	return service, nil
}

func (in *inhibitor) Check(ctx context.Context, _ desktop.Host) (desktop.Effect, error) {
	switch listed, err := in.listed(ctx); {
	case err != nil:
		return desktop.Effect{Evidence: "logind gave an inhibitor, but " + err.Error()}, nil
	case !listed:
		return desktop.Effect{}, sdk.Errorf(sdk.ActionUnverified, "logind does not list the inhibitor")
	case in.screenErr != nil:
		return desktop.Effect{Evidence: "logind lists the inhibitor, but the display may still sleep: " + in.screenErr.Error()}, nil
	}
	return desktop.Effect{Verified: true, Evidence: "logind lists the inhibitor"}, nil
}

func (in *inhibitor) Release(ctx context.Context) (desktop.Effect, error) {
	defer in.logind.close()
	in.lock.Close()
	if in.screen != nil {
		in.screen.close()
	}
	var err error
	gone := desktop.Eventually(ctx, releaseWait, func() (gone bool) {
		var listed bool
		listed, err = in.listed(ctx)
		return !listed
	})
	switch {
	case err != nil:
		return desktop.Effect{Evidence: "the inhibitor is closed, but " + err.Error()}, nil
	case !gone:
		return desktop.Effect{}, sdk.Errorf(sdk.ActionUnverified, "the inhibitor is closed, but logind still lists it")
	}
	return desktop.Effect{Verified: true, Evidence: "logind no longer lists the inhibitor"}, nil
}

// listing is an item of logind's ListInhibitors.
type listing struct {
	What, Who, Why, Mode string
	UID, PID             uint32
}

func (in *inhibitor) listed(ctx context.Context) (bool, error) {
	var all []listing
	err := in.logind.call(ctx, "ListInhibitors", &all)
	return slices.ContainsFunc(all, func(l listing) bool { return l.Who == appName && l.Why == in.reason }), err
}
