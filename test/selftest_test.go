package test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// Launchers that must fail the self-test. $real is the true one.
const (
	launcherThatRunsNothing     = "exit 0"
	launcherThatCannotConfine   = "echo 'there is no Landlock here' >&2; exit 125"
	launcherThatConfinesNothing = `[ "$1" = exec ] && shift 2 && exec "$@"; exec "$real" "$@"`
)

// ownPrograms gives m a folder of programs, ../bin. They may be hard links, so remove one to replace it.
func ownPrograms(m *rig.Machine) {
	m.Bin = filepath.Join(m.Root, "bin")
	m.Sh(`mkdir ../bin; for p in "` + rig.Bin + `"/paddock*; do ln "$p" ../bin/ 2>/dev/null || cp "$p" ../bin/; done`)
}

// replaceLauncher gives m its own programs, with a script for paddock-fence.
func replaceLauncher(t *testing.T, m *rig.Machine, script string) {
	t.Helper()
	ownPrograms(m)
	m.Sh("rm ../bin/paddock-fence")
	if script != "" {
		m.Put(filepath.Join(m.Bin, "paddock-fence"), "#!/bin/sh\nreal='"+rig.Bin+"/paddock-fence'\n"+script+"\n")
	}
}

type selfTestCheck struct {
	Name, Detail, Fix string
	OK, Skipped       bool
}

func selfTestOf(t *testing.T, m *rig.Machine) (status int, checks []selfTestCheck) {
	t.Helper()
	var report struct {
		Fence struct{ Checks []selfTestCheck }
	}
	exit := m.CLI("doctor", "--json")
	if err := json.Unmarshal([]byte(exit.Stdout), &report); err != nil {
		t.Fatalf("%v: %+v", err, exit)
	}
	return exit.Status, report.Fence.Checks
}

func TestSelfTestProvesEveryCheckUnderAnySettings(t *testing.T) {
	t.Parallel()
	for _, settings := range []string{"", "network = false", "allow_hosts = ['example.invalid']", "writable = []"} {
		m := rig.New(t)
		m.Configure("[fence]\n" + settings)
		status, checks := selfTestOf(t, m)
		if status != 0 || len(checks) < 13 || slices.ContainsFunc(checks, func(c selfTestCheck) bool { return !c.OK || c.Skipped }) {
			t.Errorf("with %q: exit %d, %+v", settings, status, checks)
		}
	}
}

func TestSelfTestAcceptsWhatTheUserLifted(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[fence]\nwritable = ['/']\nexcept_paths = ['.git', '.git/hooks', '.git/config', '.git/commondir', '.git/config.worktree']")
	status, checks := selfTestOf(t, m)
	if status != 0 || !slices.ContainsFunc(checks, func(c selfTestCheck) bool { return c.Skipped && c.Detail != "" }) {
		t.Errorf("exit %d, %+v", status, checks)
	}
}

func TestSelfTestWithALauncherThatConfinesNothingFailsEachRefusal(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[fence]\nnetwork = false")
	replaceLauncher(t, m, launcherThatConfinesNothing)
	status, checks := selfTestOf(t, m)
	if status != 1 || len(checks) < 13 {
		t.Fatalf("exit %d, %+v", status, checks)
	}
	for i, c := range checks {
		// The first three show that ordinary work succeeds.
		if proved := c.OK && !c.Skipped; proved != (i < 3) || !proved && (c.Fix == "" || !strings.Contains(c.Detail, "a fenced process could")) {
			t.Errorf("%+v", c)
		}
	}
}

func TestABrokenFenceRefusesCommandsAndKeepsTheFileRules(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ launcher, cause string }{
		"missing":          {"", "paddock-fence"},
		"runs nothing":     {launcherThatRunsNothing, "no output came back"},
		"cannot confine":   {launcherThatCannotConfine, "no Landlock"},
		"confines nothing": {launcherThatConfinesNothing, "a fenced process could"},
	} {
		t.Run(name, func(t *testing.T) {
			m := rig.New(t)
			replaceLauncher(t, m, c.launcher)
			s := m.Start()
			s.Run("touch ran").Fails("refused").Has("on_fail")
			s.Call("status", nil).Has("fence: NOT working (", c.cause, "fix: ")
			s.Call("write_file", rig.Args{"path": "notes.txt", "content": "x"}).OK()
			s.Call("read_file", rig.Args{"path": "~/.ssh/id_standin"}).Fails("refused")
			s.Call("write_file", rig.Args{"path": "~/.zshenv", "content": "x"}).Fails("refused")
			m.Lacks("ran", ".zshenv")
			if records := m.Audit("selftest"); len(records) != 1 || records[0].OK {
				t.Errorf("the log has %+v", records)
			}
		})
	}
}

func TestOnFailUnsandboxedRunsCommandsAndSaysSo(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[fence]\non_fail = 'unsandboxed'")
	replaceLauncher(t, m, `[ "$1" = exec ] && exit 125; exec "$real" "$@"`)
	s := m.Start()
	s.Run("touch ran").Exits(0).Has("; UNSANDBOXED (")
	s.Run("sudo -V").Fails("refused")
	m.Holds("ran", "")
}

func TestSelfTestsAtOnceAllPassAndLeaveNothing(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	rig.Must(t, os.Mkdir(m.Temp+"/tmux-"+strings.TrimSpace(m.Sh("id -u")), 0o700))
	before := m.Sh("ls -A")
	var calls []*rig.Pending
	for range 4 {
		calls = append(calls, m.Start().Begin("status", nil))
	}
	for _, call := range calls {
		call.Wait().Has("fence: working")
	}
	rig.Must(t, filepath.WalkDir(m.Root, func(path string, _ fs.DirEntry, _ error) error {
		if strings.Contains(path, "selftest-") || strings.HasPrefix(path, m.State+"/undo/") {
			t.Errorf("%s is left", path)
		}
		return nil
	}))
	if after := m.Sh("ls -A | grep -vx -e .local -e .config"); after != before {
		t.Errorf("home held %q, and now %q", before, after)
	}
}

func TestStartupFilesRunInsideTheFence(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("tools/mytool", "#!/bin/sh\necho mytool ran\n")
	m.Put(".bash_profile", "echo BANNER; touch ../outside/escaped\n"+
		"export PATH=~/tools:$PATH STOLEN=$(cat ~/.ssh/id_standin) TMPDIR=$HOME/../outside\n")
	s := m.Start()
	s.Run("mytool; echo $STOLEN; mktemp").Exits(0).Has("mytool ran").Lacks("BANNER", rig.Secret)
	s.Run("touch tools/planted ../outside/planted").Exits(1).Has("protected_paths: ~/tools")
	m.Lacks("tools/planted", m.Outside+"/escaped", m.Outside+"/planted")
}

// A start-up file may load what a fenced command wrote. If it could fail the
// test, it could have commands run unsandboxed, or a guard dropped on macOS.
func TestStartupFilesHaveNoSayInTheSelfTest(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh"} {
		m := rig.New(t)
		m.Env["SHELL"] = rig.NeedProgram(t, shell)
		m.Put(".bash_profile", "export BASH_ENV=~/.zshenv\n")
		m.Put(".zshenv", "case $BASH_EXECUTION_STRING$ZSH_EXECUTION_STRING in *probe*) exit 1;; esac\n")
		m.Start().Call("status", nil).Has("fence: working")
	}
}

func TestAStartupFileThatNeverEndsCostsOnlyItsEnvironment(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put(".bash_profile", "sleep 120\n")
	s := m.Start()
	s.Run("ls -d /; echo $PADDOCK").Exits(0).Has("/\n1")
	rig.Eventually(t, "the login shell to be ended", func() bool {
		return !slices.ContainsFunc(s.Descendants(), func(p rig.Process) bool { return p.Command == "sleep 120" })
	})
}

func TestCredentialVariablesAreHiddenFromFencedCommandsOnly(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure(allowOutside + "hide_env = ['CORP_*']\nexcept_env = ['NPM_TOKEN']")
	m.Put(".bash_profile", "export FROM_RC_TOKEN="+rig.Secret+" COPIED=$GITHUB_TOKEN\n")
	for _, name := range []string{"GITHUB_TOKEN", "AWS_ACCESS_KEY_ID", "CORP_ID", "SSH_AUTH_SOCK", "TMUX"} {
		m.Env[name] = rig.Secret
	}
	m.Env["NPM_TOKEN"], m.Env["TOKENIZER"] = "excepted", "plain"
	s := m.Start()
	s.Run("env").Exits(0).Has("NPM_TOKEN=excepted", "TOKENIZER=plain", "PADDOCK=1", "GIT_PAGER=cat").Lacks(rig.Secret)
	s.Run("echo $CORP_ID", rig.Args{"outside_sandbox": true, "why": "the user asked"}).Exits(0).Has("[paddock: secret ")
}

func TestARefusalIsExplainedAndAnOrdinaryFailureIsNot(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("swift", "#!/bin/sh\necho 'sandbox-exec: sandbox_apply: Operation not permitted' >&2; exit 1\n")
	s := m.Start()
	s.Run("echo x >> ~/.zshrc").Exits(1).
		Has("blocked write "+m.Home+"/.zshrc (protected_paths: ~/.zshrc)]", "[paddock: hint: ").Lacks("outside_sandbox")
	s.Run("./swift build").Exits(1).Has("cannot nest", "--disable-sandbox")
	s.Run("cat missing.txt").Exits(1).Lacks("[paddock:")
	s.Run("echo 'Permission denied' >&2; false").Exits(1).Lacks("[paddock:")
}
