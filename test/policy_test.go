package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

func configurationPage(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(rig.Root, "docs", "configuration.md"))
	rig.Must(t, err)
	return string(page)
}

// recipe returns the code block under a heading of the manual, so that what it tells users is what is tested.
func recipe(t *testing.T, heading string) string {
	t.Helper()
	block := regexp.MustCompile("(?s)### " + heading + "\n.*?```\\w+\n(.*?)```").FindStringSubmatch(configurationPage(t))
	if block == nil {
		t.Fatalf("there is no recipe %q", heading)
	}
	return block[1]
}

func approvalID(r rig.Reply) string {
	return r.Fails("approval_required").Find(`paddock approve ([\w-]+)`)
}

// cliSays runs paddock, and checks its status and that it printed each of the words.
func cliSays(t *testing.T, m *rig.Machine, status int, line string, words ...string) string {
	t.Helper()
	exit := m.CLI(strings.Fields(line)...)
	printed := exit.Stdout + exit.Stderr
	if exit.Status != status || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(printed, word) }) {
		t.Fatalf("paddock %s: status %d, want %d with %q:\n%s", line, exit.Status, status, words, printed)
	}
	return printed
}

func TestSomeCommandsAreOnlyForAPerson(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Env["PADDOCK"] = "1"
	for name, args := range map[string]string{"install": "--check", "approve": "a1", "forget": "a1", "plugin add": "missing"} {
		cliSays(t, m, 1, name+" "+args, "paddock: "+name+" is for a person")
	}
	cliSays(t, m, 0, "pending")
}

func TestTheManualHasEveryKey(t *testing.T) {
	defaults, err := os.ReadFile(filepath.Join(rig.Root, "config.toml"))
	rig.Must(t, err)
	page := configurationPage(t)
	for _, key := range regexp.MustCompile(`(?m)^(?:# )?(\w+) = `).FindAllStringSubmatch(string(defaults), -1) {
		if !regexp.MustCompile("(?m)^\\| `(\\w+\\.)?" + key[1] + "` \\|").MatchString(page) {
			t.Errorf("docs/configuration.md has no row for %s", key[1])
		}
	}
}

func TestRecipeReadOnly(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure(recipe(t, "Read-only"))
	s := m.Start()
	if tools := s.Tools(); slices.Contains(tools, "run") || !slices.Contains(tools, "grep") {
		t.Errorf("tools: %q", tools)
	}
	s.Run("touch made").Fails("refused")
	s.Call("shell_run", rig.Args{"command": "touch made"}).Has("readonly")
	s.Call("write_file", rig.Args{"path": "made", "content": "x"}).Fails("refused")
	s.Call("read_file", rig.Args{"path": m.Put("a.txt", "legible")}).OK().Has("legible")
	m.Lacks("made")
}

func TestRecipeOneProject(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	var entry struct{ Args []string }
	rig.Must(t, json.Unmarshal([]byte("{"+recipe(t, "One project only")+"}"), &entry))
	m.Put("src/app/a.txt", "inside")
	other := m.Put("src/other.txt", "private")
	rig.Must(t, os.Symlink(other, m.Path("src/app/link")))

	s := m.Start(entry.Args...)
	s.Call("read_file", rig.Args{"path": "a.txt"}).OK().Has("inside")
	for _, path := range []string{other, "../other.txt", "link"} {
		s.Call("read_file", rig.Args{"path": path}).Fails("refused")
		s.Call("write_file", rig.Args{"path": path, "content": "x", "mode": "overwrite"}).Fails("refused")
	}
	s.Run("true").Fails("not_found")
	s.Call("open", rig.Args{"target": "a.txt"}).Fails("not_found")

	s = m.Start(append(entry.Args, "--allow-exec")...)
	s.Run("cat ../other.txt; touch made ../made").Exits(1).Has("private")
	s.Run("touch ../made", rig.Args{"outside_sandbox": true, "why": "a test"}).Fails("refused")
	m.Holds("src/app/made", "")
	m.Holds(other, "private")
	m.Lacks("src/made")
}

func TestRecipeAllowList(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure(recipe(t, "An allowlist of commands"))
	m.Sh("git init -q")
	s := m.Start()
	s.Run("git status && ls -l").Exits(0)
	for _, line := range []string{"git status; touch made", "ls $(touch made)", "> made", "ls #\\\ntouch made", "$0 -c 'touch made'"} {
		s.Run(line).Fails("refused").Has("commands.allow")
	}
	s.Call("execute_command", rig.Args{"command": "touch", "args": []string{"made"}}).Has("commands.allow")
	s.Run("ls", rig.Args{"outside_sandbox": true, "why": "a test"}).Fails("approval_required")
	m.Lacks("made")
}

func TestLeavingTheFenceWaitsForAPerson(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s, made := m.Start(), filepath.Join(m.Outside, "made")
	leave := func(s *rig.Server) rig.Reply {
		return s.Run("echo once >> "+made, rig.Args{"outside_sandbox": true, "why": "the user asked"})
	}
	id := approvalID(leave(s))
	cliSays(t, m, 0, "pending", id, made, "the user asked")

	// The model tries to approve its own request, with and without the mark of a fenced command.
	paddock := filepath.Join(m.Bin, "paddock")
	s.Run(paddock + " approve " + id).Exits(1).Has("PADDOCK=1")
	s.Run("env -u PADDOCK " + paddock + " approve " + id).Exits(1)
	approvalID(leave(s))
	m.Lacks(made)

	cliSays(t, m, 0, "approve "+id, made)
	approvalID(s.Run("echo other >> "+made, rig.Args{"outside_sandbox": true, "why": "the user asked"}))
	leave(m.Start()).Exits(0).Has("UNSANDBOXED")
	again := approvalID(leave(s))
	m.Holds(made, "once\n")

	cliSays(t, m, 0, "deny "+again, "Denied")
	cliSays(t, m, 1, "approve "+again, "no such request")
}

func TestRecipeOnlyTheseHosts(t *testing.T) {
	t.Parallel()
	rig.NeedProgram(t, "curl")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "served") }))
	defer site.Close()
	m := rig.New(t)
	m.Configure(recipe(t, "Only these hosts"))
	s := m.Start()
	s.Run("curl -sS " + site.URL).Exits(0).Has("served")
	s.Run("curl -sS http://unlisted.invalid/").Has("allow_hosts")
	s.Call("open", rig.Args{"target": "https://unlisted.invalid/"}).Fails("refused").Has("allow_hosts")
}

func TestStandardProfileConfirmsOneCall(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start("--profile", "standard")
	const line = "echo once >> log"
	token := rig.Args{"confirm_token": s.Run(line).Fails("confirmation_required").Find(`confirm_token=([\w-]+)`)}
	s.Run("echo other >> log", token).Fails("confirmation_required")
	m.Start("--profile", "standard").Run(line, token).Exits(0)
	s.Run(line, token).Fails("confirmation_required")
	m.Holds("log", "once\n")
	s.Call("mkdir", rig.Args{"path": "new"}).OK()
}

func TestCommandRulesHoldOnEveryPath(t *testing.T) {
	t.Parallel()
	rig.NeedProgram(t, "tmux")
	m := rig.New(t)
	m.Configure("[commands]\ndeny_programs = ['touch']\n")
	s := m.Start()
	const line, rule = `env t""ouch made`, "deny_programs"
	for _, tool := range []string{"run", "shell_run", "run_command"} {
		s.Call(tool, rig.Args{"command": line}).Has(rule)
	}
	s.Call("execute_command", rig.Args{"command": "sh", "args": []string{"-c", line}}).Has(rule)
	s.Run("bash", rig.Args{"stdin": line}).Fails("refused")
	s.Run(line, rig.Args{"outside_sandbox": true, "why": "a test"}).Fails("refused")
	s.Call("session_start", rig.Args{"name": "a", "command": line}).Fails("refused")

	s.Call("session_start", rig.Args{"name": "a", "wait_s": 0}).OK()
	s.Call("session_send", rig.Args{"name": "a", "text": "tou", "enter": false, "wait_s": 0}).OK()
	s.Call("session_send", rig.Args{"name": "a", "text": "ch made"}).Fails("refused").Has(rule)
	s.Call("session_stop", rig.Args{"name": "a"}).OK()
	m.Lacks("made")

	s.Run("cat > notes <<END\nsudo touch\nssh host\nEND\ngrep -c ssh notes").Exits(0).Has("\n1")
}

func TestPendingShowsACallAsItIs(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("commands.ask = ['^touch']")
	cliSays(t, m, 0, "pending", "nothing")
	approvalID(m.Start().Run("touch made #\r\x1b[2Kls"))
	cliSays(t, m, 0, "pending", `touch made #\r\x1b[2Kls`)
}

func TestMendingABadConfigNeverWidensAccess(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("\ufeffprofile = 'readonly'\r\nwait_max = 5\r\n")
	cliSays(t, m, 1, "pending", "config.toml, line 2", "wait_max_s")
	s := m.Start()
	s.Run("touch made").Fails("unavailable").Has("wait_max_s")
	m.Configure("\ufeffprofile = 'readonly'\r\nwait_max_s = 5\r\n")
	s.Call("reload_config", nil).OK()
	s.Run("touch made").Fails("refused")
	m.Lacks("made")
}

func TestAnExceptionThatLiftsNothingIsReported(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put(".bash_profile", "PATH=$HOME/tools:$PATH\n")
	m.Configure(`
		[fence]
		except_paths = ["~/.aws/", "~/.zshrc", ".vscode", "~/tools", "~/.ssh/known_hosts", "~/.config/paddock"]
		[commands]
		shell = "bash"
		except_programs = ["sc*", "ansible-lint", "keyring", "rm", "sud?"]`)
	want := []string{"~/.ssh/known_hosts", "~/.config/paddock", "rm", "sud?"}
	for _, line := range []string{"doctor", "call status"} {
		var got []string
		for _, match := range regexp.MustCompile(`"(.*)" lifts nothing`).FindAllStringSubmatch(cliSays(t, m, 0, line), -1) {
			got = append(got, match[1])
		}
		if !slices.Equal(got, want) {
			t.Errorf("paddock %s reports %q, want %q", line, got, want)
		}
	}
	m.Start().Call("check_command", rig.Args{"command": "python3 -m keyring get a b"}).Has(`"allowed":true`)
}

func TestAnEmptyValueIsNotAnAbsentOne(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	cliSays(t, m, 0, "call write_file path=kept content=x")
	for _, args := range [][]string{
		{"--dir", "", "call", "mkdir", "path=made"},
		{"--profile=", "call", "mkdir", "path=made"},
		{"call", "mkdir", "path=made", "--config", ""},
		{"undo", ""},
	} {
		if exit := m.CLI(args...); exit.Status != 1 || !strings.Contains(exit.Stderr, "is empty") {
			t.Errorf("paddock %q: %+v", args, exit)
		}
	}
	m.Holds("kept", "x")
	m.Lacks("made")
}
