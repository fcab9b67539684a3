package test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// These tests install for Cursor: Claude desktop's config is not edited while it
// runs, as it may on a developer's machine.
const cursorFile = ".cursor/mcp.json"

// worksAsWritten starts the entry that install wrote, with nothing but a home.
func worksAsWritten(t *testing.T, m *rig.Machine) {
	t.Helper()
	var file struct {
		McpServers struct {
			Paddock struct {
				Command string
				Args    []string
			}
		}
	}
	rig.Must(t, json.Unmarshal([]byte(m.Get(cursorFile)), &file))
	entry := file.McpServers.Paddock
	runsFenced(t, m, entry.Command, entry.Args...)
}

func runsFenced(t *testing.T, m *rig.Machine, program string, args ...string) {
	t.Helper()
	m.Env = map[string]string{"HOME": m.Home, "TMUX_TMPDIR": m.Temp}
	s := m.Attach(m.Command(context.Background(), program, args...))
	s.Initialize("2025-11-25")
	s.Run("echo hello > made; echo x > " + m.Outside + "/escaped").Exits(1).Has("; fenced)")
	s.Call("read_file", rig.Args{"path": "made"}).OK().Has("hello")
	m.Lacks(m.Outside + "/escaped")
}

func TestInstallCheckAgainAndRemove(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	const theirs = "{\n  \"mcpServers\": {\n    \"other\": {\"command\": \"x\"}\n  }\n}\n"
	m.Put("dotfiles/mcp.json", theirs)
	m.Sh("chmod 640 dotfiles/mcp.json; mkdir .cursor; ln -s ../dotfiles/mcp.json .cursor/")
	snapshot := func() string { return m.Sh("ls -lAR . | cksum; cat " + cursorFile) }

	before := snapshot()
	if report := succeeds(t, m.CLI("install", "--client", "cursor", "--check")); snapshot() != before || !strings.Contains(report, "would copy") {
		t.Fatalf("--check changed something, or said only %q", report)
	}
	succeeds(t, m.CLI("install", "--client", "cursor"))
	if backups := m.Sh("cat " + m.State + "/backups/*"); backups != theirs {
		t.Errorf("the backup is %q", backups)
	}
	if kept := m.Sh("ls -l dotfiles/mcp.json; readlink " + cursorFile); !strings.HasPrefix(kept, "-rw-r-----") {
		t.Errorf("the file is now %s", kept)
	}
	before = snapshot()
	if succeeds(t, m.CLI("install", "--client", "cursor")); snapshot() != before {
		t.Error("a second install changed something")
	}
	if report := succeeds(t, m.CLI("doctor")); !strings.Contains(report, "Cursor: starts "+m.Home) {
		t.Errorf("doctor says %s", report)
	}

	succeeds(t, m.CLI("install", "--client", "vscode"))
	succeeds(t, m.CLI("install", "--client", "vscode", "--remove"))
	worksAsWritten(t, m)
	succeeds(t, m.CLI("install", "--remove"))
	m.Holds(cursorFile, theirs)
	m.Lacks(".local/bin/paddock", ".local/share/paddock")
	if !m.Exists(".config/paddock/config.toml") || len(m.Audit("start")) == 0 {
		t.Error("the config or the state is gone")
	}
}

func TestInstallChangesNothingWhenItCannotFinish(t *testing.T) {
	t.Parallel()
	for reason, prepare := range map[string]func(*rig.Machine){
		"not valid JSON": func(m *rig.Machine) { m.Put(cursorFile, `{"mcpServers": {`) },
		"PADDOCK=1":      func(m *rig.Machine) { m.Env["PADDOCK"] = "1" },
		"netwerk":        func(m *rig.Machine) { m.Configure("netwerk = 1") },
		"in the way":     func(m *rig.Machine) { m.Put(".local/bin/paddock", "the user's") },
	} {
		m := rig.New(t)
		prepare(m)
		if exit := m.CLI("install", "--client", "cursor"); exit.Status != 1 || !strings.Contains(exit.Stderr, reason) {
			t.Errorf("want a failure for %q, got %+v", reason, exit)
		}
		m.Lacks(".local/share/paddock")
	}
}

func TestInstallWaitsForClaudeDesktopToQuit(t *testing.T) {
	rig.OnlyOn(t, "linux") // macOS kills a copy of its own programs
	m := rig.New(t)
	start := func(name string) {
		m.Sh("cp /bin/sleep " + name)
		standIn := m.Command(t.Context(), m.Path(name), "300")
		rig.Must(t, standIn.Start())
		t.Cleanup(func() { _ = standIn.Wait() })
	}
	start("claude")
	succeeds(t, m.CLI("install"))
	start("claude-desktop")
	if exit := m.CLI("install", "--remove"); exit.Status != 1 || !strings.Contains(m.Get(".config/Claude/claude_desktop_config.json"), "paddock") {
		t.Errorf("got %+v", exit)
	}
}

func TestImportedRestrictionsHold(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("wait_max_s = 20\n")
	m.Put("policy.json", `{"deny_words": ["standin"], "protected_writes": ["/[.]git$", "/locked[^/]*$"], "allow_outside_sandbox": false, "sandbox_exec": "x"}`)
	m.Env["LOCAL_TERMINAL_MCP_CONFIG"] = "policy.json"
	if report := succeeds(t, m.CLI("install", "--client", "cursor", "--import", "policy.json")); !strings.Contains(report, "sandbox_exec") {
		t.Errorf("the report is %s", report)
	}
	delete(m.Env, "LOCAL_TERMINAL_MCP_CONFIG")
	s := m.Start()
	s.Run("standin").Fails("refused")
	s.Run("true", rig.Args{"outside_sandbox": true, "why": "a test"}).Fails("refused")
	s.Call("write_file", rig.Args{"path": "locked.txt", "content": ""}).Fails("refused")
	s.Call("list_rules", nil).Has(`"wait_max_s":20`)
}

func TestInstallAwayFromTheCheckout(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a release")
	}
	t.Parallel()
	build := rig.New(t).Outside
	source := filepath.Join(build, "source")
	tool(t, build, nil, "git", "-c", "safe.directory=*", "clone", "-q", "file://"+rig.Root, source)
	tool(t, source, nil, "make", "dist", "SIGN_IDENTITY=", "SYSTEMS="+runtime.GOOS+"/"+runtime.GOARCH, "DIST="+build+"/dist")

	fromClone := rig.New(t)
	// The scratch home is for the install alone; Go keeps its own folders.
	env := strings.Fields(tool(t, source, nil, "sh", "-c", `for name in GOCACHE GOMODCACHE GOPATH GOENV; do echo $name=$(go env $name); done`))
	tool(t, source, append(env, "HOME="+fromClone.Home, "XDG_CONFIG_HOME=", "PADDOCK_CONFIG=", "PADDOCK="),
		"make", "install", "ARGS=--client cursor", "BUILDFLAGS=-buildvcs=false")
	rig.Must(t, os.RemoveAll(source))
	worksAsWritten(t, fromClone)

	fromArchive := rig.New(t)
	fromArchive.Sh("(cd " + build + "/dist && shasum -a 256 -c SHA256SUMS); tar xzf " + build + "/dist/*.tar.gz; grep -q PDFium paddock-*/NOTICES.txt;" +
		"paddock-*/paddock install --client cursor; rm -r paddock-*")
	worksAsWritten(t, fromArchive)

	// Claude desktop unpacks a bundle, with no execute bits, into a folder that the fence denies.
	fromBundle := rig.New(t)
	bundle := fromBundle.Path(".config/Claude/Claude Extensions/paddock")
	fromBundle.Sh("mkdir -p '" + bundle + "'; cd '" + bundle + "'; unzip -q " + build + "/dist/*.mcpb; chmod 600 launch.sh */paddock*")
	runsFenced(t, fromBundle, "/bin/sh", bundle+"/launch.sh")
}

func TestInstallNeverDropsAJail(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("work/policy.json", `{"network": false}`)
	if exit := m.CLI("install", "--client", "cursor", "--import", "work/policy.json", "--dir", "typo"); exit.Status != 1 || m.Exists(cursorFile) {
		t.Errorf("with a missing folder: %+v", exit)
	}
	m.Env["XDG_CONFIG_HOME"] = m.Path("xdg")
	succeeds(t, m.CLI("install", "--client", "cursor", "--dir", "work"))
	entry := m.Get(cursorFile)
	succeeds(t, m.CLI("install", "--client", "cursor"))
	m.Holds(cursorFile, entry)
	if report := succeeds(t, m.CLI("install", "--client", "cursor", "--profile", "standard")); !strings.Contains(report, "--dir ~/work --profile standard.") {
		t.Errorf("install does not name the flag that it kept: %s", report)
	}
	if got := m.Get(cursorFile); !strings.Contains(got, `"--dir"`) || !strings.Contains(got, `"standard"`) {
		t.Errorf("with a new profile: %s", got)
	}
}

func TestInstallFollowsAClientsHomeVariable(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Env["CODEX_HOME"], m.Env["COPILOT_HOME"] = m.Path("codex"), m.Path("copilot")
	const own = "# mine\nmodel = \"any\"\n"
	m.Put("codex/config.toml", own)
	m.Put("copilot/mcp-config.json", "{}")
	for client, file := range map[string]string{"codex": "codex/config.toml", "vscode": "copilot/mcp-config.json"} {
		if succeeds(t, m.CLI("install", "--client", client)); !strings.Contains(m.Get(file), "/paddock") {
			t.Errorf("%s holds %s", file, m.Get(file))
		}
	}
	succeeds(t, m.CLI("install", "--remove"))
	m.Holds("codex/config.toml", own)
}
