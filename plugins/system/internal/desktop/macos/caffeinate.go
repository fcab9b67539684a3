package macos

import (
	"context"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop"
	"github.com/paddock-mcp/paddock/sdk"
)

// Inhibit starts caffeinate, which by itself ends with this process or at the time limit.
func (Desktop) Inhibit(ctx context.Context, h desktop.Host, want desktop.Inhibition) (desktop.Hold, error) {
	args := []string{"-i", "-w", strconv.Itoa(os.Getpid())}
	if want.Display {
		args = append(args, "-d")
	}
	if want.For > 0 {
		args = append(args, "-t", strconv.Itoa(int(math.Ceil(want.For.Seconds()))))
	}
	p, err := start(ctx, h, "/usr/bin/caffeinate", args...)
	if err != nil {
		return nil, err
	}
	return caffeinate{p}, nil
}

type caffeinate struct{ process *desktop.Process }

// Check looks for the process's assertion in pmset's list.
func (c caffeinate) Check(ctx context.Context, h desktop.Host) (desktop.Effect, error) {
	var ended, unreadable bool
	owner := fmt.Sprintf("pid %d(", c.process.PID())
	listed := desktop.Eventually(ctx, readBackWait, func() bool {
		p, err := helper(ctx, h, "/usr/bin/pmset", "-g", "assertions")
		ended, unreadable = c.process.Ended(ctx, 0), err != nil || p.ExitCode() != 0
		return ended || unreadable || strings.Contains(p.Output(), owner)
	})
	switch {
	case ended:
		return desktop.Effect{}, sdk.Errorf(sdk.ActionUnverified, "%s", c.process.Failure())
	case unreadable:
		return desktop.Effect{Evidence: "caffeinate is running, but pmset could not be asked"}, nil
	case !listed:
		return desktop.Effect{}, sdk.Errorf(sdk.ActionUnverified, "caffeinate started, but pmset lists no assertion of it")
	}
	return desktop.Effect{Verified: true, Evidence: "pmset lists the assertion; a closed lid still sleeps on battery"}, nil
}

func (c caffeinate) Release(context.Context) (desktop.Effect, error) {
	c.process.Kill()
	return desktop.Effect{Verified: true, Evidence: "caffeinate has ended"}, nil
}
