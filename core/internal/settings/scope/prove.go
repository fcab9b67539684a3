package scope

import (
	"context"
	"os/exec"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/launcher"
	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/settings/login"
	"github.com/paddock-mcp/paddock/core/internal/settings/selftest"
)

// Prove makes the scope for cfg, and runs the self-test on it. binDir holds
// Paddock's programs.
//
// The order matters. The login shell's start-up files may load what a fenced
// command wrote, so they run in a first scope that knows nothing of them. The
// environment that they leave shows which folders the real scope must protect.
func Prove(ctx context.Context, cfg *config.Config, binDir string) *Scope {
	first := newMachine(cfg, binDir).scope(nil)
	first.guards = selftest.WorkingGuards(ctx, first.subject())
	env, err := login.Capture(ctx, cfg.Commands.Shell, first.env, func(argv []string, env login.Env) (*exec.Cmd, error) {
		plan := first.CommandPlan()
		plan.Env = env
		return launcher.Command(first.Launcher, plan, argv)
	})
	s := first.scope(env)
	if err != nil {
		s.LoginError = err.Error()
	}
	s.Proof = s.selfTest(ctx)
	return s
}

func (s *Scope) selfTest(ctx context.Context) selftest.Report {
	if s.foldersErr != nil {
		return selftest.Failed("Paddock's own folders can be made", s.foldersErr,
			"Make state_dir a folder that your user can write, and remove what is in the way.")
	}
	backend := platform.Current().Fence
	report := selftest.Run(ctx, s.subject())
	report.Features = backend.Features()
	if report.OK {
		report.Guards = s.guards
		report.DroppedGuards = slices.DeleteFunc(slices.Clone(backend.Guards), func(g fence.Guard) bool {
			return slices.Contains(s.guards, g)
		})
	}
	return report
}

func (s *Scope) subject() selftest.Subject {
	return selftest.Subject{
		Backend: platform.Current().Fence.Capabilities, Launcher: s.Launcher, Shell: s.Config.Commands.Shell, Plan: s.CommandPlan(),
		StateDir: s.stateDir, PluginSockets: s.socketRoot, TmuxSockets: tmuxFolders(s.server)[0],
	}
}
