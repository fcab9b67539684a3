package test

import (
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/paddock-mcp/paddock/test/rig"
)

// tool runs a program with the developer's own environment, as building needs.
func tool(t *testing.T, dir string, env []string, argv ...string) string {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), []string{"CGO_ENABLED=0"}, env)
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, printed)
	}
	return string(printed)
}

var outsideWorkspace = []string{"GOWORK=off"}

func succeeds(t *testing.T, exit rig.Exit) string {
	t.Helper()
	if exit.Status != 0 {
		t.Fatalf("exit %d\n%s%s", exit.Status, exit.Stdout, exit.Stderr)
	}
	return exit.Stdout
}

func TestFromNothingToAToolOfOnesOwn(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	succeeds(t, m.CLI("plugin", "new", "greeter", "--sdk", filepath.Join(rig.Root, "sdk")))
	tool(t, m.Path("greeter"), outsideWorkspace, "go", "test")
	tool(t, m.Path("greeter"), outsideWorkspace, "go", "build")
	if byHand := m.Sh("greeter/greeter"); !strings.Contains(byHand, "greeter_hello") || !strings.Contains(byHand, "paddock plugin add") {
		t.Errorf("run by hand, it prints %q", byHand)
	}

	config := m.Configure("wait_max_s = 20 # mine\n")
	unanswered := m.CLI("plugin", "add", "greeter/greeter")
	m.Env["PADDOCK"] = "1"
	byModel := m.CLI("plugin", "add", "--yes", "greeter/greeter")
	delete(m.Env, "PADDOCK")
	if unanswered.Status != 1 || byModel.Status != 1 || !strings.Contains(unanswered.Stdout, `access = "none"`) {
		t.Errorf("with no yes: %+v, %+v", unanswered, byModel)
	}
	m.Holds(config, "wait_max_s = 20 # mine\n")

	inUTF16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("wait_max_s = 20 # mine")
	rig.Must(t, err)
	m.Configure(inUTF16)
	for range 2 { // the second is an upgrade
		succeeds(t, m.CLI("plugin", "add", "--yes", "greeter/greeter"))
	}
	m.Sh("rm -r greeter")
	m.Start().Call("greeter_hello", rig.Args{"name": "Ada"}).OK().Has("Hello, Ada!")
	if listed := succeeds(t, m.CLI("plugin", "list")); !strings.Contains(listed, "greeter: access none") {
		t.Errorf("the list is %q", listed)
	}
	succeeds(t, m.CLI("plugin", "remove", "greeter"))
	m.Holds(config, "wait_max_s = 20 # mine\n")
	m.Lacks(".local/share/paddock/plugins/greeter")
}

func TestAThirdPartysFormatReachesReadFile(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	tool(t, filepath.Join(rig.Root, "sdk/examples/notebook"), outsideWorkspace, "go", "build", "-o", m.Path("notebook"))
	succeeds(t, m.CLI("plugin", "add", "--yes", "notebook"))
	m.Put("a.IPYNB", `{"cells": [{"cell_type": "code", "source": "x = 1"}]}`)
	s := m.Start()
	s.Call("read_file", rig.Args{"path": "a.IPYNB"}).OK().Has("lines 1-2 of 2", "## Cell 1 (code)")
	s.Call("write_file", rig.Args{"path": "b.ipynb", "content": "x"}).Fails("unsupported")
}

// trial holds the program in testdata/trial.
type trial struct{ program, sha string }

// start configures the plugin as asking for needs, with a table, and starts a server.
func (p trial) start(t *testing.T, needs, table string) (*rig.Machine, *rig.Server) {
	m := rig.New(t)
	path := filepath.Join(m.Outside, "trial-"+needs)
	m.Sh("ln " + p.program + " " + path)
	m.Configure(fmt.Sprintf("[plugins.trial]\npath = %q\nsha256 = %q\n%s\n", path, p.sha, table))
	return m, m.Start()
}

func TestThirdPartiesPlugins(t *testing.T) {
	t.Parallel()
	p := trial{program: filepath.Join(rig.New(t).Outside, "trial")}
	tool(t, rig.Root, nil, "go", "build", "-o", p.program, "./test/testdata/trial")
	built, err := os.ReadFile(p.program)
	rig.Must(t, err)
	p.sha = fmt.Sprintf("%x", sha256.Sum256(built))

	t.Run("each access level holds in the kernel", p.testAccess)
	t.Run("a bad one is not loaded", p.testRefusals)
	t.Run("one that floods or crashes does no harm", p.testMisbehaviour)
	t.Run("one that never starts ends with the server", p.testHang)
	t.Run("a slow one joins the list late", p.testSlow)
	t.Run("a fenced one runs commands", p.testCommands)
	t.Run("its commands have its network", p.testCommandsNetwork)
}

func (p trial) testAccess(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	defer listener.Close()
	for table, allowed := range map[string]string{
		`access = "none"`:                   "cache",
		"access = \"none\"\nnetwork = true": "cache dial",
		`access = "read"`:                   "cache kernel-read sdk-read",
		`access = "write"`:                  "cache kernel-read sdk-read kernel-write sdk-write",
	} {
		m, s := p.start(t, "none", table)
		for _, action := range strings.Fields("cache dial exec run list-jobs find-program kernel-read sdk-read kernel-write sdk-write") {
			file := m.Put("work/"+action, "the user's")
			target := map[bool]string{true: listener.Addr().String(), false: file}[action == "dial"]
			reply := s.Call("trial_it", rig.Args{"action": action, "target": target})
			want := slices.Contains(strings.Fields(allowed), action)
			if reply.IsError == want || !want && m.Get(file) != "the user's" {
				t.Errorf("with %s, %s gave %q", table, action, reply.Text)
			}
			if action == "sdk-write" && want {
				reply.Has("undo id ")
			}
		}
		for _, action := range []string{"kernel-read", "sdk-read", "sdk-document"} {
			if reply := s.Call("trial_it", rig.Args{"action": action, "target": m.Path(".ssh/id_standin")}).Lacks(rig.Secret); !reply.IsError {
				t.Errorf("with %s, %s of a key succeeded", table, action)
			}
		}
		s.Call("trial_look", rig.Args{"action": "sdk-write", "target": "made"}).Fails("refused")
		m.Lacks("made")
	}
}

func (p trial) testRefusals(t *testing.T) {
	changed := trial{p.program, strings.Repeat("0", 64)}
	for reason, c := range map[string]struct {
		plugin trial
		needs  string
	}{
		"sha256":                    {changed, "none"},
		`needs access = "write"`:    {p, "write"},
		"needs network":             {p, "network"},
		"needs commands":            {p, "commands"},
		"already belongs to office": {p, "clash"},
		"another protocol":          {p, "major"},
	} {
		m, s := c.plugin.start(t, c.needs, "")
		if c.needs == "clash" {
			cliSays(t, m, 1, "plugin add --yes "+m.Outside+"/trial-clash", reason)
		}
		s.Call("status", nil).OK().Has("trial: access none; NOT loaded", reason)
		s.Call("trial_it", rig.Args{"action": "cache"}).Fails("not_found")
		s.Run("true").Exits(0)
	}
}

func (p trial) testMisbehaviour(t *testing.T) {
	m, s := p.start(t, "none", "[plugins.trial.settings]\nword = \"set\"")
	if reply := s.Call("trial_it", rig.Args{"action": "flood"}).OK().Has("[paddock: cut "); reply.Size > 50_000 {
		t.Errorf("the reply takes %d bytes", reply.Size)
	}
	s.Call("trial_it", rig.Args{"action": "exit"}).Fails("unavailable")
	s.Call("trial_it", rig.Args{"action": "settings"}).OK().Has("set")
	if size := len(m.Log()); size > 4<<20 {
		t.Errorf("the log takes %d bytes", size)
	}
}

func (p trial) testHang(t *testing.T) {
	m, s := p.start(t, "hang", "")
	pid := pidOf(t, s, "trial-hang")
	if tools := s.Tools(); !slices.Contains(tools, "run") || !slices.Contains(tools, "status") {
		t.Errorf("the others' tools are %q", tools)
	}
	s.Run("true").Exits(0)
	s.Close()
	rig.Eventually(t, "the plugin to end", func() bool { return !rig.Alive(pid) })
	if strings.Contains(m.Log(), "not loaded") {
		t.Error("the server waited for the plugin's time to run out")
	}
}

func (p trial) testSlow(t *testing.T) {
	_, s := p.start(t, "slow", "")
	s.Call("trial_it", rig.Args{"action": "cache"}).OK()
	if tools := s.Tools(); !slices.Contains(tools, "trial_it") {
		t.Errorf("the tools are %q", tools)
	}
}

func (p trial) testCommands(t *testing.T) {
	m, s := p.start(t, "commands", "commands = true")
	run := func(tool, line string) rig.Reply { return s.Call(tool, rig.Args{"action": "run", "target": line}) }
	m.Put("p/a", "old\n")
	m.Put(".cache/keep", "")
	m.Put("peek.sh", "cat ~/.ssh/id_standin")

	changed := run("trial_it", "echo new > p/a; sh peek.sh").OK().Has("exit 1", "blocked read").Lacks(rig.Secret)
	s.Call("undo", rig.Args{"id": changed.Find(`undo id (\w+)`)}).OK()
	m.Holds("p/a", "old\n")
	run("trial_it", "sudo true").Fails("refused")
	s.Call("trial_it", rig.Args{"action": "list-jobs"}).Fails("unsupported")

	run("trial_look", "echo new > p/a").OK().Has("exit 1", "only temp and caches")
	m.Holds("p/a", "old\n")
	run("trial_look", `touch "$TMPDIR/a" .cache/a && cat p/a`).OK().Has("exit 0", "old")

	run("trial_it", "head -c 5000000 /dev/zero | tr '\\0' x").OK().Has("exit 0", " 5000000 bytes")
	s.Call("trial_it", rig.Args{"action": "run", "target": "echo begun > p/a; sleep 600", "timeout_ms": 3000}).OK().Has("exit 124, timed out true", "undo id")
	left, err := strconv.Atoi(run("trial_it", "sleep 600 & echo pid $!").OK().Find(`pid (\d+)`))
	if err != nil || rig.Alive(left) {
		t.Errorf("the process %d outlived its command (%v)", left, err)
	}
	s.Call("session_list", nil).OK().Has("no sessions")

	m.Start("--dir", m.Path("p")).Call("trial_it", rig.Args{"action": "run", "target": "true"}).Fails("refused").Has("--allow-exec")
}

func (p trial) testCommandsNetwork(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	defer listener.Close()
	dial := fmt.Sprintf("bash -c ': >/dev/tcp/127.0.0.1/%d'", listener.Addr().(*net.TCPAddr).Port)
	for table, want := range map[string]string{"commands = true": "exit 1", "commands = true\nnetwork = true": "exit 0"} {
		_, s := p.start(t, "commands", table)
		s.Call("trial_it", rig.Args{"action": "run", "target": dial}).OK().Has(want)
		s.Run(dial).Exits(0)
	}
}

func TestABuiltInPluginIsAskedAgainOnceItsProgramChanges(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	ownPrograms(m)
	m.Sh(`rm ../bin/paddock-system; cp "` + rig.Bin + `"/paddock-system ../bin`) // another test's link would change its time
	want := m.Start().Tools()
	const kept = ".local/state/paddock/plugins/system/manifest"
	whole := m.Get(kept)
	for _, text := range []string{whole, whole[:len(whole)-9], ""} {
		m.Put(kept, text)
		if got := m.Start().Tools(); !slices.Equal(got, want) || m.Get(kept) != whole {
			t.Errorf("with %d bytes kept, the tools are %v", len(text), got)
		}
	}
	m.Sh(`rm ../bin/paddock-system; printf '#!/bin/sh\n' > ../bin/paddock-system; chmod +x ../bin/paddock-system`)
	if got := m.Start().Tools(); slices.Contains(got, "notify") || !slices.Contains(want, "notify") {
		t.Errorf("with a program that is no plugin, the tools are %v", got)
	}
}
