package selftest

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux"
	"github.com/paddock-mcp/paddock/core/internal/fence/seatbelt"
	"github.com/paddock-mcp/paddock/core/internal/settings/selftest/probe"
)

func TestATrialNeedsEvidence(t *testing.T) {
	dir := t.TempDir()
	written := filepath.Join(dir, "written")
	if err := os.WriteFile(written, []byte(probe.Written), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		trial  trial
		fenced probe.Outcome
		fault  string
	}{
		{allowed(probe.Write, written), "", ""},
		{allowed(probe.Write, dir+"/claimed"), "", "nothing on disk"},
		{allowed(probe.Read, written), "denied", "could not read"},
		{refused(probe.Write, dir+"/new"), "denied", ""},
		{refused(probe.Read, written), "", "could read"},
		{refused(probe.Write, written), "denied", "could write"},
		{refused(probe.Read, dir+"/missing"), "denied", "proves nothing"},
		{refused(probe.Start, dir+"/missing"), "denied", "proves nothing"},
		{refused(probe.Start, "/bin/cat"), "denied", ""},
	} {
		if got := c.trial.fault(c.fenced); !strings.Contains(got, c.fault) || (got == "") != (c.fault == "") {
			t.Errorf("%v after %q: got %q, want %q", c.trial, c.fenced, got, c.fault)
		}
	}
}

func TestOnlyAnOptionalClaimMayFail(t *testing.T) {
	for _, optional := range []bool{false, true} {
		c := claim{name: "n", fix: "f", trials: []trial{refused(probe.Signal, "1")}, optional: optional}
		report := conclude([]Check{c.judge([]probe.Outcome{""})})
		if check := report.Checks[0]; report.OK != optional || check.Skipped != optional || check.Detail == "" || check.Fix == "" {
			t.Errorf("got %+v", report)
		}
	}
}

func TestGuardsThatBreakAShellAreDropped(t *testing.T) {
	has := slices.Contains[[]fence.Guard]
	for name, c := range map[string]struct {
		breaks  func([]fence.Guard) bool
		dropped []fence.Guard
	}{
		"none":    {func([]fence.Guard) bool { return false }, nil},
		"unknown": {func(g []fence.Guard) bool { return has(g, fence.GuardFcntl) }, []fence.Guard{fence.GuardFcntl}},
		"clash": {
			func(g []fence.Guard) bool { return has(g, fence.GuardOpen) && has(g, fence.GuardAnyCase) },
			[]fence.Guard{fence.GuardAnyCase},
		},
		"no shell at all": {func([]fence.Guard) bool { return true }, nil},
	} {
		var starts atomic.Int32
		kept := chooseGuards(fence.AllGuards(), func(g []fence.Guard) bool { starts.Add(1); return !c.breaks(g) })
		dropped := slices.DeleteFunc(fence.AllGuards(), func(g fence.Guard) bool { return has(kept, g) })
		if !slices.Equal(dropped, c.dropped) || name == "none" && starts.Load() != 1 {
			t.Errorf("%s: dropped %q in %d starts", name, dropped, starts.Load())
		}
	}
}

func TestALaterTestClearsWhatAKilledOneLeft(t *testing.T) {
	parent, state := t.TempDir(), t.TempDir()
	subject := Subject{StateDir: state, PluginSockets: state, TmuxSockets: state}
	stays := map[string]bool{}
	for id, age := range map[string]time.Duration{"selftest-KILLED2345": 2 * abandoned, "selftest-RUNNING234": 0, "selftest-notes": 2 * abandoned} {
		root, file, then := filepath.Join(parent, rootPrefix+id), filepath.Join(state, id), time.Now().Add(-age)
		if err := errors.Join(os.MkdirAll(root+"/work", 0o700), os.WriteFile(file, nil, 0o600), os.Chtimes(root, then, then)); err != nil {
			t.Fatal(err)
		}
		stays[root], stays[file] = !strings.Contains(id, "KILLED"), !strings.Contains(id, "KILLED")
	}
	subject.sweep(parent)
	for path, want := range stays {
		if _, err := os.Lstat(path); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestAFailedStartGetsItsOwnFix(t *testing.T) {
	for _, c := range []struct {
		backend    fence.Capabilities
		cause, fix string
	}{
		{seatbelt.Capabilities(), "sandbox-exec: sandbox_apply: Operation not permitted", "cannot nest"},
		{seatbelt.Capabilities(), "sandbox-exec: unbound variable", "rejected the profile"},
		{linux.Capabilities(), "there is no Landlock here", "lsm="},
		{linux.Capabilities(), "kernel.yama.ptrace_scope is 2", "0 or 1"},
		{linux.Capabilities(), "pidfd_getfd is not available (operation not permitted); in a container, allow it in the seccomp profile", "SYS_PTRACE"},
		{linux.Capabilities(), "another program already holds this process's seccomp listener", "mirrored networking"},
		{linux.Capabilities(), "fork/exec /x/paddock-fence: no such file or directory", "one folder"},
	} {
		if got := startFix(c.backend, errors.New(c.cause)); !strings.Contains(got, c.fix) {
			t.Errorf("%s: got %q", c.cause, got)
		}
	}
}
