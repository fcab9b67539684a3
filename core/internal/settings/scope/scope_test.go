package scope

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/settings/login"
	"github.com/paddock-mcp/paddock/sdk"
)

// A scratch is a home, with a sibling that no fence can write.
type scratch struct {
	t             *testing.T
	home, outside string
}

func newScratch(t *testing.T) scratch {
	t.Helper()
	root, err := os.MkdirTemp("/var/tmp", "ps")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(root) })
	root = policy.Real(root)
	s := scratch{t, root + "/home", root + "/outside"}
	must(t, errors.Join(os.Mkdir(s.home, 0o700), os.Mkdir(s.outside, 0o700)))
	for _, name := range []string{"PADDOCK_CONFIG", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "ZDOTDIR", "TMPDIR"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", s.home)
	t.Setenv("SHELL", "/bin/bash")
	t.Setenv("PATH", "/usr/bin:/bin")
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s scratch) put(path, content string) string {
	must(s.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)))
	return path
}

func (s scratch) config(toml string, opts config.Options) *config.Config {
	opts.Path = s.put(s.home+"/.config/paddock/config.toml", toml)
	cfg, err := config.Load(opts)
	must(s.t, err)
	return cfg
}

func (s scratch) scope(toml string, env ...string) *Scope {
	return newMachine(s.config(toml, config.Options{}), s.outside).scope(env)
}

func writes(plan fence.Plan, path string) bool {
	return policy.Compile(plan.Paths).Check(policy.Write, path) == nil
}

func reads(plan fence.Plan, path string) bool {
	return policy.Compile(plan.Paths).Check(policy.Read, path) == nil
}

func TestThePathsHoldWhenTheLauncherIsMissing(t *testing.T) {
	s := newScratch(t)
	t.Setenv("PATH", s.home+"/tools:/usr/bin:/bin")
	s.put(s.home+"/.bash_profile", "touch ~/ran-unfenced\n")
	ready := Prove(t.Context(), s.config("[fence]\ndeny_paths = ['~/diary']", config.Options{}), s.home+"/programs")
	if r := ready.Proof; r.OK || !strings.Contains(r.Reason, "paddock-fence") || r.Checks[0].Fix == "" || ready.LoginError == "" {
		t.Errorf("got %+v", r)
	}
	for name, allowed := range map[string]bool{
		"notes": true, "diary": false, ".ssh/id": false, ".zshrc": false, "tools/ls": false,
		"programs/paddock-fence": false, "programs/paddock-files": false, ".local/state/paddock/x": false,
	} {
		if got := ready.Files.Check(policy.Write, s.home+"/"+name) == nil; got != allowed {
			t.Errorf("write %s: allowed = %v", name, got)
		}
	}
	if _, err := os.Stat(s.home + "/ran-unfenced"); err == nil {
		t.Error("the login shell ran with no fence")
	}
}

func TestCommandsLoseCredentialsAndPagers(t *testing.T) {
	env := newScratch(t).scope("[fence]\nhide_env = ['CORP_*']\nexcept_env = ['NPM_*', 'TMUX']",
		login.Env{
			"GITHUB_TOKEN=x", "db_password=x", "AWS_SECRET_ACCESS_KEY=x", "AWS_ACCESS_KEY_ID=x", "CORP_ID=x", "TMUX=x", "TMUX_PANE=x",
			"SSH_AUTH_SOCK=x", "PWD=x", "PAGER=x", "TOKENIZER=kept", "NPM_TOKEN=kept",
		}.ForCommands()...).CommandPlan().Env
	if slices.ContainsFunc(env, func(entry string) bool { return strings.HasSuffix(entry, "=x") }) {
		t.Errorf("got %q", env)
	}
	for _, want := range []string{"TOKENIZER=kept", "NPM_TOKEN=kept", "PADDOCK=1", "GIT_PAGER=cat"} {
		if !slices.Contains(env, want) {
			t.Errorf("%s is missing from %q", want, env)
		}
	}
}

func TestTheLoginEnvironmentGuardsMoreButGrantsNothing(t *testing.T) {
	s := newScratch(t)
	env := login.Env{"PATH=" + s.home + "/tools:/bin", "ZDOTDIR=" + s.home + "/z", "TMPDIR=" + s.outside, "XDG_CACHE_HOME=" + s.outside}
	plan := s.scope("", env...).CommandPlan()
	if writes(plan, s.home+"/tools/ls") || writes(plan, s.home+"/z/.zshrc") {
		t.Error("what the login shell names is not protected")
	}
	jailed := newMachine(s.config("", config.Options{Dir: s.home, AllowExec: true}), s.outside).scope(env).CommandPlan()
	if writes(plan, s.outside+"/x") || writes(jailed, s.outside+"/x") || login.Env(plan.Env).Get("TMPDIR") == s.outside {
		t.Error("the login shell widened the fence, or left TMPDIR where it cannot be written")
	}
}

func TestWithNoTMPDIRCommandsGetThePerUserTemp(t *testing.T) {
	s := newScratch(t)
	m := newMachine(s.config("", config.Options{}), s.outside)
	m.temp = []string{s.outside + "/"}
	for entry, want := range map[string]string{"A=b": s.outside + "/", "TMPDIR=" + s.home: s.home} {
		plan := m.scope(login.Env{entry}).CommandPlan()
		if got := login.Env(plan.Env).Get("TMPDIR"); got != want || !writes(plan, s.outside+"/x") {
			t.Errorf("after %s, TMPDIR is %q", entry, got)
		}
	}
}

func TestPluginsGetOnlyTheirGrant(t *testing.T) {
	s := newScratch(t)
	t.Setenv("EDITOR", "vi")
	sc, cache := s.scope("[fence]\nnetwork = false"), s.home+"/.local/state/paddock/plugins/p/cache"
	for access, want := range map[config.Access][2]bool{
		config.AccessNone: {false, false}, config.AccessRead: {true, false}, config.AccessWrite: {true, true}, "": {false, false},
	} {
		plan := sc.PluginPlan(PluginRights{Program: s.outside + "/p", Access: access, Network: true, CacheDir: cache})
		if got := [2]bool{reads(plan, s.home+"/a"), writes(plan, s.home+"/a")}; got != want {
			t.Errorf("%s: reads and writes = %v", access, got)
		}
		if !writes(plan, cache+"/x") || !reads(plan, s.outside+"/p") || reads(plan, s.home+"/.ssh/id") || reads(plan, cache+"2") {
			t.Errorf("%s: wrong about its own files, or the denied ones", access)
		}
		if plan.Network || plan.MayMakeGuardedParents || !plan.NoPrograms || plan.SocketRecord != "" || login.Env(plan.Env).Get("EDITOR") != "" {
			t.Errorf("%s: got %+v", access, plan)
		}
	}
}

func TestTheFileToolsAreJudgedByTheCore(t *testing.T) {
	s := newScratch(t)
	sc := s.scope("")
	if !sc.PluginPlan(PluginRights{Builtin: true}).MayMakeGuardedParents || sc.CommandPlan().MayMakeGuardedParents {
		t.Error("only Paddock's own plugins are judged")
	}
}

func TestDirConfinesTheFileToolsMoreThanCommands(t *testing.T) {
	s := newScratch(t)
	project := filepath.Dir(s.put(s.home+"/project/a", ""))
	sc := newMachine(s.config("", config.Options{Dir: project, AllowExec: true}), s.outside).scope(nil)
	command, files := sc.CommandPlan(), sc.PluginPlan(PluginRights{Access: config.AccessWrite})
	for path, want := range map[string][3]bool{
		project + "/b": {true, true, true}, s.home + "/.cache/x": {true, false, false},
		policy.Real("/tmp/x"): {true, false, false}, s.home + "/other": {false, false, false},
	} {
		if got := [3]bool{writes(command, path), writes(files, path), sc.Files.Check(policy.Read, path) == nil}; got != want {
			t.Errorf("%s: commands write, file tools write, file tools read = %v", path, got)
		}
	}
}

func TestNarrowedScopes(t *testing.T) {
	s := newScratch(t)
	whole := s.scope("[fence]\nallow_sockets = ['/run/docker.sock']")
	offline, readOnly := whole.Offline().CommandPlan(), whole.ReadOnly().CommandPlan()
	if offline.Network || offline.AllowSockets != nil || !writes(offline, s.home+"/a") {
		t.Errorf("offline: %+v", offline)
	}
	if !readOnly.Network || writes(readOnly, s.home+"/a") || !writes(readOnly, s.home+"/.cache/a") || !writes(readOnly, policy.Real("/tmp/a")) {
		t.Errorf("read-only: %+v", readOnly)
	}
	// A server that a wider command left listening would lend its rights.
	plan := whole.CommandPlan()
	if !plan.Network || !writes(plan, s.home+"/a") || plan.SocketRecord == offline.SocketRecord || plan.SocketRecord == readOnly.SocketRecord {
		t.Errorf("the whole scope: %+v", plan)
	}
}

func TestFindProgramSkipsWhatACommandCouldReplace(t *testing.T) {
	s := newScratch(t)
	s.put(s.home+"/first/tool", "")
	s.put(s.home+"/first/only", "")
	trusted := s.put(s.outside+"/tool", "")
	must(t, errors.Join(
		os.Symlink(s.home+"/first/tool", s.outside+"/into-home"),
		os.Symlink(s.outside, s.home+"/hop"),
		os.Symlink(s.home+"/hop/tool", s.outside+"/through-home"),
		os.Symlink("tool", s.outside+"/alias"),
	))
	s.put(s.home+"/.local/bin/guarded", "")
	t.Setenv("PATH", ".:"+s.home+"/first:"+s.home+"/hop:"+s.outside+":"+s.home+"/.local/bin")
	sc := s.scope("", "PATH=/bin")
	for name, want := range map[string]string{
		"tool": trusted, trusted: trusted, "alias": s.outside + "/alias", "guarded": s.home + "/.local/bin/guarded",
		"only": "", "into-home": "", "through-home": "", s.home + "/first/tool": "", "first/tool": "", "no-such-program": "",
	} {
		if got, err := sc.FindProgram(name); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestCheckHostNamesTheRule(t *testing.T) {
	s := newScratch(t)
	for _, c := range []struct{ toml, host, rule string }{
		{"", "a.test", ""}, {"network = false", "localhost", "network"},
		{"allow_hosts = ['*.a.test']", "www.a.test", ""}, {"allow_hosts = ['*.a.test']", "b.test", "allow_hosts"},
	} {
		err := s.scope("[fence]\n" + c.toml).CheckHost(c.host)
		if (err == nil) != (c.rule == "") || err != nil && (!errors.Is(err, sdk.Refused) || !strings.Contains(err.Error(), c.rule)) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestTheFingerprintFollowsWhatConfines(t *testing.T) {
	s := newScratch(t)
	plain := s.scope("").Fingerprint
	for toml, same := range map[string]bool{
		"max_output_chars = 5000": true, "[fence]\nnetwork = false": false,
		"[fence]\ndeny_paths = ['~/a']": false, "[fence]\nhide_env = ['A']": false,
		"[fence]\nexcept_guards = []": true, "[fence]\nexcept_guards = ['keychain']": false,
	} {
		if got := s.scope(toml, "PATH=/other").Fingerprint; (got == plain) != same {
			t.Errorf("%q: got %s against %s", toml, got, plain)
		}
	}
	// Sessions store it, so a new key must not change it for a config without that key.
	if got := s.scope("[fence]\nwritable = []").Fingerprint; got != "1658870ccf04214d" {
		t.Errorf("got %s", got)
	}
}

func TestTheSocketRootIsShortPrivateAndDenied(t *testing.T) {
	s := newScratch(t)
	for state, inState := range map[string]bool{s.home + "/s": true, s.home + "/" + strings.Repeat("long", 20): false} {
		sc := s.scope("state_dir = '" + state + "'")
		root, err := SocketRoot(sc.Config)
		must(t, err)
		info, err := os.Stat(root)
		must(t, err)
		plan := sc.CommandPlan()
		if policy.Within(root, state) != inState || info.Mode().Perm() != 0o700 || reads(plan, root+"/x") || !slices.Contains(plan.DenySockets, root) {
			t.Errorf("got %s, %v", root, info.Mode())
		}
	}
	must(t, os.Symlink(s.outside, s.home+"/planted"))
	if privateFolder(s.home+"/planted") == nil {
		t.Error("a link passed for a private folder")
	}
}
