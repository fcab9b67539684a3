package scope

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/launcher"
	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/settings/login"
	"github.com/paddock-mcp/paddock/core/internal/settings/selftest"
)

// Prove makes the scope for cfg, and runs the self-test on it. binDir holds
// Paddock's programs.
//
// The order matters. The login shell's start-up files may load what a fenced
// command wrote, so they run in a first scope that knows nothing of them and has
// no network. The environment that they leave shows which folders the real scope
// must protect.
func Prove(ctx context.Context, cfg *config.Config, binDir string) *Scope {
	first := newMachine(cfg, binDir).scope(nil)
	surveyor := first.surveyAhead()
	var took selftest.Timings
	lap := stopwatch()
	first.guards = selftest.WorkingGuards(ctx, first.subject())
	took.Guards = lap()
	state, err := login.Capture(ctx, cfg.Commands.Shell, first.env, func(argv []string, env login.Env) (*exec.Cmd, error) {
		plan := first.Offline().CommandPlan()
		plan.Env = env
		return launcher.Command(first.Launcher, plan, argv)
	})
	took.Login = lap()
	first.Definitions = state.Definitions.Hide(cfg.Fence)
	first.unhidden = state.Env
	first.loaded = first.loads(state)
	first.makeShared()
	s := first.scope(state.Env)
	s.addGit(state.GitExecPath)
	s.survey = &survey{surveyor: (<-surveyor).For(s.Commands.Spec())}
	s = s.Current()
	if err != nil {
		s.LoginError = err.Error()
	}
	s.Proof = s.selfTest(ctx)
	took.Checks = lap()
	s.Proof.Took = took
	return s
}

// stopwatch returns a function that gives the time since it was last called.
func stopwatch() func() time.Duration {
	last := time.Now()
	return func() time.Duration {
		began := last
		last = time.Now()
		return last.Sub(began)
	}
}

func (s *Scope) selfTest(ctx context.Context) selftest.Report {
	if s.foldersErr != nil {
		return selftest.Failed("Paddock's own folders can be made", s.foldersErr,
			"Make state_dir a folder that your user can write, and remove what is in the way.")
	}
	subject := s.subject()
	report := selftest.Run(ctx, subject)
	report.Features, report.ExceptedGuards = subject.Backend.Features(), subject.Excepted
	if report.OK {
		report.Guards, report.DroppedGuards = s.guards, subject.Dropped()
	}
	return report
}

// TimeCommand measures a fenced command that does nothing.
func (s *Scope) TimeCommand(ctx context.Context) (time.Duration, error) {
	return selftest.TimeCommand(ctx, s.subject())
}

// exceptedGuards are those of except_guards, and any that only refines one of them.
func (m machine) exceptedGuards() []fence.Guard {
	named := func(g fence.Guard) bool { return slices.Contains(m.Config.Fence.ExceptGuards, string(g)) }
	return slices.DeleteFunc(fence.AllGuards(), func(g fence.Guard) bool {
		return !named(g) && (g != fence.GuardCloneErrno || !named(fence.GuardClones))
	})
}

// withWorkarounds adds the variables that the guards in force call for.
func (m machine) withWorkarounds(env login.Env) login.Env {
	for _, guard := range m.guards {
		for _, entry := range platform.Current().Fence.Workarounds[guard] {
			if name, _, _ := strings.Cut(entry, "="); env.Get(name) == "" {
				env = env.With(entry)
			}
		}
	}
	return env
}

// StockPlan is the commands' fence for a made-up user with the default settings.
// Nothing in it is private.
func StockPlan() *fence.Plan {
	const home = "/Users/someone"
	spec := policy.Build(policy.Inputs{Places: platform.Current().Places, Home: home, Writable: []string{home}})
	return &fence.Plan{Version: fence.Version, Paths: spec, Network: true, Home: home}
}

func (s *Scope) subject() selftest.Subject {
	return selftest.Subject{
		Backend: platform.Current().Fence, Excepted: s.exceptedGuards(),
		Launcher: s.Launcher, Shell: s.Config.Commands.Shell, Plan: s.CommandPlan(),
		StateDir: s.stateDir, PluginSockets: s.socketRoot, TmuxSockets: tmuxFolders(s.server)[0],
	}
}
