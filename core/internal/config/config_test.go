package config

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"

	"github.com/paddock-mcp/paddock"
)

// scratchHome gives the test a home folder, and none of the variables that Load reads.
func scratchHome(t testing.TB) string {
	t.Helper()
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if strings.HasPrefix(name, "LOCAL_TERMINAL_") || strings.HasSuffix(name, "_COMMANDS") ||
			name == "PADDOCK_CONFIG" || name == "XDG_CONFIG_HOME" {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	return home
}

func write(t testing.TB, text string) Options {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mine.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Options{Path: path}
}

func mustLoad(t testing.TB, opts Options) *Config {
	t.Helper()
	c, err := Load(opts)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func mustFail(t *testing.T, opts Options, words ...string) {
	t.Helper()
	c, err := Load(opts)
	if err == nil || c != nil {
		t.Fatalf("Load gave %+v, %v; want only an error", c, err)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q is missing from: %v", word, err)
		}
	}
}

func asJSON(t *testing.T, c *Config) string {
	t.Helper()
	data, err := json.Marshal([]any{c.Profile, c.StateDir, c.DefaultCwd, c.WaitMaxS, c.MaxOutputChars, c.Fence, c.Commands, c.Audit, c.Undo, c.Plugins})
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestDefaultsApplyWithNoFile(t *testing.T) {
	home := scratchHome(t)
	c := mustLoad(t, Options{})
	if c.FileExists || c.Path != home+"/.config/paddock/config.toml" {
		t.Errorf("file %s, exists %v", c.Path, c.FileExists)
	}
	got := asJSON(t, c)
	for _, want := range []string{
		`"full"`, `"` + home + `/.local/state/paddock"`, `"writable":["` + home + `"]`,
		`"outside_sandbox":"ask"`, `"timeout_max_sec":600`, `"allow":[]`, `"files":{"enabled":true,"access":"write"}`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%s is missing from %s", want, got)
		}
	}
	if strings.Contains(got, "null") {
		t.Errorf("a list is nil: %s", got)
	}
	if settings := string(c.Plugins["shell"].Settings); settings != `{"tmux":"tmux","tmux_socket":"paddock"}` {
		t.Errorf("shell's settings: %s", settings)
	}
	for name, same := range map[string]*Config{
		"Defaults":         Defaults(Options{}),
		"the template":     mustLoad(t, write(t, Template())),
		"the default file": mustLoad(t, write(t, paddock.DefaultConfig)),
	} {
		if asJSON(t, same) != got {
			t.Errorf("%s differs: %s", name, asJSON(t, same))
		}
	}
}

func TestTemplateSetsNothing(t *testing.T) {
	meta, err := toml.Decode(Template(), new(struct{}))
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range meta.Keys() {
		if meta.Type(key...) != "Hash" {
			t.Errorf("%s is set", key)
		}
	}
}

func TestWhereTheFileIsFound(t *testing.T) {
	home := scratchHome(t)
	t.Setenv("XDG_CONFIG_HOME", "relative")
	if got := mustLoad(t, Options{}).Path; got != home+"/.config/paddock/config.toml" {
		t.Errorf("a relative XDG_CONFIG_HOME gave %s", got)
	}
	t.Setenv("XDG_CONFIG_HOME", home+"/x")
	if got := mustLoad(t, Options{}).Path; got != home+"/x/paddock/config.toml" {
		t.Errorf("XDG_CONFIG_HOME gave %s", got)
	}
	if err := os.MkdirAll(home+"/x/paddock", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("moved", home+"/x/paddock/config.toml"); err != nil {
		t.Fatal(err)
	}
	mustFail(t, Options{}, "cannot be read")

	t.Setenv("PADDOCK_CONFIG", "~/missing.toml")
	mustFail(t, Options{}, home+"/missing.toml", "no such file")
	mustFail(t, Options{Path: home}, "cannot be read")
	if c := mustLoad(t, write(t, "wait_max_s = 7")); c.WaitMaxS != 7 || !c.FileExists {
		t.Errorf("the flag did not win: %+v", c)
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	home := scratchHome(t)
	const text = "# café\r\n[fence]\r\ndeny_paths = [\r\n  \"~/Privé/\",\r\n]\r\n"
	utf16 := func(order unicode.Endianness) string {
		s, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	for name, saved := range map[string]string{
		"CRLF":     text,
		"CR":       strings.ReplaceAll(text, "\n", ""),
		"BOM":      "\ufeff" + text,
		"UTF-16LE": utf16(unicode.LittleEndian),
		"UTF-16BE": utf16(unicode.BigEndian),
	} {
		t.Run(name, func(t *testing.T) {
			if got := mustLoad(t, write(t, saved)).Fence.DenyPaths; !slices.Equal(got, []string{home + "/Privé"}) {
				t.Errorf("deny_paths = %q", got)
			}
		})
	}
}

// Read as Windows-1252, these files would deny a folder of another name.
func TestAnyOtherByteIsAnErrorThatNamesItsLine(t *testing.T) {
	scratchHome(t)
	for name, saved := range map[string]string{
		"in a comment":       "[fence]\r\n# Ada\x92s\r\ndeny_paths = ['~/Privé']",
		"in a path":          "[fence]\rdeny_paths = ['~/Priv\xe9']",
		"after a BOM":        "\ufeff[fence]\n# \x92",
		"half a UTF-16 pair": "\xff\xfe\n\x00#\x00\x00\xd8\n\x00",
	} {
		t.Run(name, func(t *testing.T) { mustFail(t, write(t, saved), "mine.toml, line 2", "UTF-8") })
	}
}

func TestMistakesNameThePlaceAndTheFix(t *testing.T) {
	scratchHome(t)
	for text, words := range map[string][]string{
		"[fence]\nnetwerk = false":                  {"line 2", "fence.netwerk", "did you mean fence.network?"},
		"[fence]\nNetwork = false":                  {"line 2", "did you mean fence.network?"},
		"\n[fense]\nnetwork = false":                {"line 2", "did you mean fence?"},
		"network = false":                           {"line 1", "belongs under [fence]"},
		"[undo]\nprofile = 'readonly'":              {"line 2", "top of the file"},
		"fence.network = 'no'":                      {"line 1", "fence.network", "true or false"},
		"fence = false":                             {"[fence]"},
		"[[fence]]\nnetwork = false":                {"a list", "[fence]"},
		"wait_max_s = '5'":                          {"wait_max_s", "whole number"},
		"wait_max_s = 0":                            {"out of range"},
		"profile = 'read-only'":                     {"profile", `"readonly"`},
		"profile = readonly":                        {"line 1", "not valid TOML"},
		"profile\u00a0= 'full'":                     {"line 1", "non-breaking"},
		"profile = “readonly”":                      {"curly"},
		"[fence]\n[undo]\n[fence]":                  {"line 3", "move these keys"},
		"wait_max_s = 2.0":                          {"line 1", "decimal", "whole number"},
		"profile = 'full'\nprofile = 'full'":        {"line 2", "only one"},
		`{"allow": []}`:                             {"--import"},
		"version = 2\nfuture = true":                {"line 1", "update Paddock"},
		"state_dir = '~'":                           {"state_dir", "of its own"},
		"default_cwd = '$HOME/src'":                 {"default_cwd", "absolute"},
		"[fence]\nwritable = ['~ada']":              {"fence.writable", "absolute"},
		"[fence]\noutside_sandbox = false":          {"fence.outside_sandbox", "string"},
		"[fence]\noutside_sandbox = 'never'":        {`"deny"`},
		"[fence]\noutside_sandbox = ''":             {`"deny"`},
		"[fence]\nallow_hosts = ['https://a.b']":    {"fence.allow_hosts", "no scheme"},
		"[fence]\nprotected_writes = ['**/[a']":     {"fence.protected_writes", "glob"},
		"[fence]\nhide_env = ['[A']":                {"fence.hide_env", "glob"},
		"[commands]\nallow = '^ls'":                 {"commands.allow", "list"},
		"[commands]\nallow = ['ls', 3]":             {"commands.allow", "string"},
		"[commands]\nallow = ['']":                  {"commands.allow", "empty"},
		"[commands]\n\ndeny = ['(?!x)']":            {"line 3", "commands.deny", "(?!x)", "RE2"},
		"[commands]\ndeny = [\"rm\\s\"]":            {"line 2", "single quotes"},
		"[commands]\ndeny = [\"rm\\b\"]":            {"line 2", "single quotes"},
		"[commands]\ndeny_programs = ['git push']":  {"commands.deny"},
		"[commands]\nexcept_programs = ['sudo']":    {"commands.except_programs", "never"},
		"[commands]\nshell = '/no/such/shell'":      {"commands.shell", "/no/such/shell"},
		"[plugins]\nshell = false":                  {"[plugins.shell]"},
		"[plugins.shel]\nenabled = false":           {"line 1", "did you mean plugins.shell?"},
		"[plugins.files]\naccess = 'unsandboxed'":   {"plugins.files.access", "unknown key"},
		"[plugins.shell]\ntmux_socket = '../other'": {"plugins.shell.tmux_socket"},
		"[plugins.count]\npath = '/opt/count'":      {"plugins.count.sha256", "plugin add"},
	} {
		t.Run(text, func(t *testing.T) { mustFail(t, write(t, text), append(words, "mine.toml")...) })
	}
}

func TestThirdPartyPlugin(t *testing.T) {
	home := scratchHome(t)
	c := mustLoad(t, write(t, "[plugins.count]\npath = '~/count'\nsha256 = '"+strings.Repeat("AB", 32)+"'\n"+
		"[plugins.count.settings]\nkey = 'hush'\nsizes = [1, 2]\n"))
	p := c.Plugins["count"]
	if !p.Enabled || p.Access != AccessNone || p.Network || p.Path != home+"/count" || p.SHA256 != strings.Repeat("ab", 32) {
		t.Errorf("plugin: %+v", p)
	}
	if string(p.Settings) != `{"key":"hush","sizes":[1,2]}` || strings.Contains(asJSON(t, c), "hush") {
		t.Errorf("settings %s, listed as %s", p.Settings, asJSON(t, c))
	}
}

func TestOutsideSandboxAsksUnlessSet(t *testing.T) {
	scratchHome(t)
	for text, want := range map[string]Outside{"": OutsideAsk, "fence.outside_sandbox = 'allow'": OutsideAllow} {
		if got := mustLoad(t, write(t, text)).Fence.OutsideSandbox; got != want {
			t.Errorf("%s: %s, want %s", text, got, want)
		}
	}
}

func TestVariablesWinOverTheFile(t *testing.T) {
	home := scratchHome(t)
	opts := write(t, "max_output_chars = 900\n[commands]\nallow = ['old']\ndeny = ['kept']")
	t.Setenv("ALLOW_COMMANDS", "^ls, x{1,3},[,],")
	t.Setenv("DENY_COMMANDS", "added")
	t.Setenv("LOCAL_TERMINAL_MAX_OUTPUT", "500")
	t.Setenv("LOCAL_TERMINAL_DEFAULT_CWD", "~/src")
	t.Setenv("LOCAL_TERMINAL_SHELL", "sh")
	t.Setenv("LOCAL_TERMINAL_TIMEOUT_MAX", "")
	c := mustLoad(t, opts)
	if !slices.Equal(c.Commands.Allow, []string{"^ls", "x{1,3}", "[,]"}) || !slices.Equal(c.Commands.Deny, []string{"kept", "added"}) ||
		c.MaxOutputChars != 500 || c.DefaultCwd != home+"/src" || c.Commands.Shell != "/bin/sh" || len(c.EnvOverrides) != 5 {
		t.Errorf("got %+v", c)
	}

	t.Setenv("ALLOW_COMMANDS", "")
	c = mustLoad(t, opts)
	if len(c.Commands.Allow) != 1 || regexp.MustCompile(c.Commands.Allow[0]).MatchString("any\nthing") || c.Fence.OutsideSandbox != OutsideAsk {
		t.Errorf("an empty ALLOW_COMMANDS gave %q and %s", c.Commands.Allow, c.Fence.OutsideSandbox)
	}

	for name, word := range map[string]string{
		"DENY_COMMANDS": "regex", "LOCAL_TERMINAL_TIMEOUT_DEFAULT": "number", "LOCAL_TERMINAL_MCP_CONFIG": "install --import",
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, "(")
			mustFail(t, opts, name, word)
		})
	}
}

func TestDirClosesEveryOtherWay(t *testing.T) {
	home := scratchHome(t)
	if err := os.Symlink(home, home+"/link"); err != nil {
		t.Fatal(err)
	}
	opts := write(t, "[fence]\noutside_sandbox = 'allow'\non_fail = 'unsandboxed'\nwritable = ['/opt']")
	opts.Dir = "~/link"
	for _, opts.AllowExec = range []bool{false, true} {
		c := mustLoad(t, opts)
		if c.Jail != home || c.DefaultCwd != home || !slices.Equal(c.Fence.Writable, []string{home}) ||
			c.Fence.OutsideSandbox != OutsideDeny || c.Fence.OnFail != OnFailRefuse ||
			c.Plugins["system"].Enabled || c.Plugins["shell"].Enabled != opts.AllowExec {
			t.Errorf("got %+v", c)
		}
	}
	for _, dir := range []string{"/", "/usr/..", "~/missing", opts.Path} {
		mustFail(t, Options{Dir: dir}, "--dir")
	}
	mustFail(t, Options{Profile: "open"}, "--profile", "readonly")
}

func TestReload(t *testing.T) {
	scratchHome(t)
	old := mustLoad(t, Options{})
	next := mustLoad(t, write(t, "profile = 'readonly'\nlist_compat_tools = true\nwait_max_s = 3\nplugins.shell.enabled = false"))

	if got, want := RestartRequired(old, next), []string{"profile", "list_compat_tools", "plugins.shell.enabled"}; !slices.Equal(got, want) {
		t.Errorf("RestartRequired = %q, want %q", got, want)
	}
	if kept := KeepStartup(old, next); kept.Profile != ProfileFull || kept.WaitMaxS != 3 || !kept.Plugins["shell"].Enabled {
		t.Errorf("KeepStartup = %+v", kept)
	}
	if got := RestartRequired(old, old); got == nil || len(got) > 0 {
		t.Errorf("with no change: %#v", got)
	}
	// Mending a bad file must not leave the server with the stand-in's wider access.
	if kept := KeepStartup(Defaults(Options{}), next); kept.Profile != ProfileReadonly || kept.Plugins["shell"].Enabled {
		t.Errorf("after a stand-in: %+v", kept)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(paddock.DefaultConfig)
	f.Add("[plugins.a]\npath = '/a'\nsettings = {x = nan}\n[[audit]]")
	f.Fuzz(func(t *testing.T, text string) {
		c := builtIn(Options{})
		err := c.decode(text)
		if err == nil {
			err = c.check()
		}
		if err != nil && (err.Problem == "" || lineOf(text, err.Key) > strings.Count(text, "\n")+2) {
			t.Errorf("a useless error: %+v", err)
		}
	})
}
