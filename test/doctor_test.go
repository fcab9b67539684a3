package test

import (
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// rejectTerminals is a sandbox-exec that cannot compile the regex for terminals.
const rejectTerminals = `case $2 in *'ttys[0-9]+'*) echo "sandbox-exec: bad regex, under $(pwd)" >&2; exit 65 ;; esac`

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestDoctorNamesARegexThatDoesNotCompile(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	wrapSandboxExec(t, m, rejectTerminals)
	const named = "^/dev/ttys[0-9]+$, which stands for terminals"
	wantAll(t, m.CLI("doctor").Stdout, named, "doctor --report")
	m.Start().Run("touch ran").Fails("refused").Has(named)
	m.Lacks("ran")
}

func TestDoctorBlamesNoRegexForAnotherFailure(t *testing.T) {
	t.Parallel()
	for script, fix := range map[string]string{
		"echo 'sandbox-exec: unbound variable' >&2; exit 65":                       "rejected the profile",
		"echo 'sandbox-exec: sandbox_apply: Operation not permitted' >&2; exit 71": "cannot nest",
	} {
		m := rig.New(t)
		wrapSandboxExec(t, m, script)
		if status, checks := selfTestOf(t, m); status != 1 || len(checks) != 1 || !strings.Contains(checks[0].Fix, fix) {
			t.Errorf("exit %d, %+v", status, checks)
		}
	}
}

func TestThePublicReportHoldsNothingPrivate(t *testing.T) {
	t.Parallel()
	const marker = "zebra"
	for name, c := range map[string]struct {
		spoil func(*testing.T, *rig.Machine)
		want  []string
	}{
		"working": {func(*testing.T, *rig.Machine) {}, []string{
			"built with go1.", "kernel ", " cores", "shell: ", "tmux: ", "deny_paths 1", "fence: working", "ok   a denied folder cannot be read",
			"leaves out: typing", "login capture: ", "self-test: ", "a fenced command", "FAIL a third party's",
		}},
		"leaking": {
			func(t *testing.T, m *rig.Machine) { replaceLauncher(t, m, launcherThatConfinesNothing) },
			[]string{"fence: NOT working", "FAIL a denied folder cannot be read: a fenced process could read"},
		},
		"no start": {
			func(t *testing.T, m *rig.Machine) {
				replaceLauncher(t, m, "echo 'open "+m.Home+"/zebra: Permission denied' >&2; exit 125")
			},
			[]string{"exit status 125; permission denied"},
		},
		"built-in regex": {
			func(t *testing.T, m *rig.Machine) { wrapSandboxExec(t, m, rejectTerminals) },
			[]string{"do not compile: ^/dev/ttys[0-9]+$", "the profile: "},
		},
		"own regex": {
			func(t *testing.T, m *rig.Machine) {
				wrapSandboxExec(t, m, `case $2 in *975318642*) echo "$2" >&2; exit 65 ;; esac`)
			},
			[]string{"FAIL a regex that the fence needs compiles"},
		},
		"bad config": {func(_ *testing.T, m *rig.Machine) { m.Configure("zebra = 1") }, []string{"cannot start"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			shell := filepath.Join(m.Root, "zebra-shell")
			rig.Must(t, os.Symlink("/bin/bash", shell))
			for _, name := range []string{"USER", "LOGNAME", "HOSTNAME", "ZEBRA", "LANG"} {
				m.Env[name] = marker
			}
			m.Put(".bash_profile", "echo zebra >&2; exit 3\n")
			m.Configure(`
				[fence]
				writable = ['~', '~/zebra']
				deny_paths = ['~/zebra/denied']
				protected_paths = ['~/zebra/protected']
				protected_writes = ['**/*.zebra975318642']
				except_paths = ['~/zebra']
				except_guards = ['typing']
				allow_hosts = ['zebra.invalid']
				allow_sockets = ['~/zebra.sock']
				hide_env = ['ZEBRA']
				[commands]
				shell = '` + shell + `'
				except_programs = ['zebra']
				[plugins.shell]
				tmux = '~/zebra-tmux'
				[plugins.zebra]
				path = '~/zebra-plugin'
				sha256 = '` + strings.Repeat("0", 64) + `'
				settings = {zebra = 'zebra'}`)
			c.spoil(t, m)
			exit := m.CLI("doctor", "--report")
			wantAll(t, exit.Stdout, c.want...)
			if exit.Stderr != "" || !strings.HasPrefix(exit.Stdout, "```\nPaddock ") || !strings.HasSuffix(exit.Stdout, "\n```\n") {
				t.Errorf("not one block: %+v", exit)
			}
			private := []string{marker, regexp.QuoteMeta(filepath.Base(m.Root)), "/tmp", "/var", "~/"}
			// A name such as "runner" or "root" may be an ordinary word too.
			if host, err := os.Hostname(); err == nil && len(host) > 8 {
				private = append(private, regexp.QuoteMeta(host))
			}
			if me, err := user.Current(); err == nil && len(me.HomeDir) > 1 {
				private = append(private, regexp.QuoteMeta(me.HomeDir))
			}
			if found := regexp.MustCompile("(?i)" + strings.Join(private, "|")).FindString(exit.Stdout); found != "" {
				t.Errorf("%q is in:\n%s", found, exit.Stdout)
			}
		})
	}
}
