// Package setup brings the fence up for one version of the settings.
//
// The order matters. The login shell's start-up files may load what a fenced
// command wrote, so they run inside a base plan. The environment that they
// leave shows which folders to protect in the full plan, and the self-test then
// proves that one.
package setup

import (
	"context"
	"os/exec"
	"runtime"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/selftest"
	"github.com/paddock-mcp/paddock/core/internal/launcher"
)

// A Fence is a set-up that is under way or finished.
type Fence struct {
	ready  *Ready
	tested chan struct{}
}

// Ready is the finished set-up. Its plans and paths are right even when the
// report says that the kernel does not enforce them.
type Ready struct {
	*Plans
	Report selftest.Report
	// LoginError says why commands get the server's environment in place of the
	// login shell's. It is empty when they do not.
	LoginError string
}

// Begin starts the set-up in the background. binDir holds Paddock's programs.
func Begin(cfg *config.Config, binDir string, log hclog.Logger) *Fence {
	f := &Fence{tested: make(chan struct{})}
	go f.run(context.Background(), cfg, binDir, log)
	return f
}

// Wait returns when the self-test has ended. Its only error is the context's.
func (f *Fence) Wait(ctx context.Context) (*Ready, error) {
	select {
	case <-f.tested:
		return f.ready, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (f *Fence) run(ctx context.Context, cfg *config.Config, binDir string, log hclog.Logger) {
	defer close(f.tested)
	base := survey(cfg, binDir).plans(nil)
	if runtime.GOOS == "darwin" {
		base.guards = selftest.WorkingGuards(ctx, base.subject())
	}

	env, err := login(ctx, base.Shell, base.env, func(argv []string, env environ) (*exec.Cmd, error) {
		plan := base.CommandPlan()
		plan.Env = env
		return launcher.Command(base.Launcher, plan, argv)
	})
	ready := &Ready{Plans: base.plans(env)}
	if err != nil {
		ready.LoginError = err.Error()
		log.Warn("the login shell gave no environment; commands get the server's", "error", err)
	}
	ready.Report = ready.test(ctx)
	f.ready = ready
}

func (p *Plans) test(ctx context.Context) selftest.Report {
	if p.foldersErr != nil {
		return selftest.Failed("Paddock's own folders can be made", p.foldersErr,
			"Make state_dir a folder that your user can write, and remove what is in the way.")
	}
	report := selftest.Run(ctx, p.subject())
	report.Features = features()
	if runtime.GOOS == "darwin" && report.OK {
		report.Guards = p.guards
		report.DroppedGuards = slices.DeleteFunc(fence.AllGuards(), func(g fence.Guard) bool {
			return slices.Contains(p.guards, g)
		})
	}
	return report
}

func (p *Plans) subject() selftest.Subject {
	return selftest.Subject{
		Launcher: p.Launcher, Shell: p.Shell, Plan: p.CommandPlan(),
		StateDir: p.stateDir, PluginSockets: p.socketRoot, TmuxSockets: tmuxFolders(p.server)[0],
	}
}
