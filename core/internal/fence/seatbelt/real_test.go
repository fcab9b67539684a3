package seatbelt

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// The self-test drops a guard that does not compile, which would hide a mistake in one.
func TestEachGuardAndRegexCompiles(t *testing.T) {
	sandboxExec := enforcer(t)
	if broken := BrokenRegexes(t.Context(), commandPlan(), sandboxExec); len(broken) > 0 {
		t.Errorf("these do not compile: %+v", broken)
	}
	for _, guard := range fence.AllGuards() {
		t.Run(string(guard), func(t *testing.T) {
			plan := commandPlan()
			plan.Guards = []fence.Guard{fence.GuardClones, guard} // which one of them refines
			run(t, exec.Command("/usr/bin/true"), plan, sandboxExec)
		})
	}
}

// On a Mac this checks the model's assumptions. On Linux it checks the stand-in.
func TestTheProfileHoldsRealProcesses(t *testing.T) {
	sandboxExec := enforcer(t)
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{".ssh", ".config", "old/.claude"} {
		if err := os.MkdirAll(filepath.Join(home, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	script(t, home+"/.ssh/id", "")
	script(t, home+"/.zshrc", "")
	spec := policy.Build(policy.Inputs{Places: policy.MacPlaces(), Home: home, Writable: []string{"~"}})
	plan := &fence.Plan{Paths: spec, Home: home, Guards: fence.AllGuards()}
	onTerminal, clone := "script -q /dev/null true", "cp -c"
	if runtime.GOOS == "linux" {
		onTerminal, clone = "script -qec true /dev/null", "cp --reflink=auto"
	}
	expectations{
		"mkdir -p .config/tool old/.claude/notes": true, "stat .ssh": true, "cd /; cat <<END\nhere\nEND": true,
		"touch a; ln a b; mv b c; rm c": true, onTerminal: true,
		"mkdir -p node_modules/p/.vscode": true, "mkdir -p .cache/uv/sdists-v9; : > .cache/uv/sdists-v9/.git": true,

		"cat .ssh/id": false, clone + " .ssh/id copy": false, "ln .zshrc twin": false, "mv .config moved": false,
		"mkdir -p x; mv x .cargo": false, "mkdir -p y; mv y .claude": false, "mv old/.claude z": false, "ln -s a .npm": false,
		"mkdir .VSCode": false, "mkdir .vſcode": false, "mkdir -p 'new\nline'; touch 'new\nline/.envrc'": false,
	}.hold(t, "run", func(line string) bool {
		cmd := exec.Command("/bin/sh", "-ec", line)
		cmd.Dir, cmd.Env = home, []string{"PATH=/usr/bin:/bin"}
		_, err := try(t, cmd, plan, sandboxExec)
		return err == nil
	})
}

// A command that finds no launcher waiting waits while sandbox-exec compiles its profile.
func BenchmarkCompileAndStart(b *testing.B) {
	sandboxExec := enforcer(b)
	for name, guards := range map[string][]fence.Guard{"no guards": nil, "all guards": fence.AllGuards()} {
		b.Run(name, func(b *testing.B) {
			plan := commandPlan()
			plan.Guards = guards
			for b.Loop() {
				run(b, exec.Command("/usr/bin/true"), plan, sandboxExec)
			}
		})
	}
}
