package test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// allowOutside starts a config under which nobody is asked. More keys of [fence] may follow.
const allowOutside = "[fence]\noutside_sandbox = \"allow\"\n"

const requestID = `paddock approve (\w+)`

// grant has a person approve a request, and returns its id.
func grant(t *testing.T, m *rig.Machine, s *rig.Server, access rig.Args, flags ...string) string {
	t.Helper()
	access["why"] = "the user asked"
	id := s.Call("request_access", access).Fails("approval_required").Find(requestID)
	succeeds(t, m.CLI(append([]string{"approve", id}, flags...)...))
	s.Call("request_access", access).OK()
	return id
}

func TestOnlyAPersonLetsACallLeaveTheFence(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[commands]\nask = [\"^touch\"]\n")
	s, made := m.Start(), m.Outside+"/made"
	leave := func() rig.Reply {
		return s.Run("touch "+made, rig.Args{"outside_sandbox": true, "why": "the user asked"})
	}
	id := leave().Fails("approval_required").Has("outside the fence", "commands.ask").Find(requestID)
	s.Run(m.Bin + "/paddock approve " + id).Lacks("; exit 0;")
	if exit := m.CLI("approve", id, "--always"); exit.Status == 0 {
		t.Error("leaving the fence was granted for good")
	}
	leave().Fails("approval_required")
	m.Lacks(made)
	succeeds(t, m.CLI("approve", id))
	leave().Exits(0)
	leave().Fails("approval_required")
}

func TestATimedGrantOpensOnePathForOneServer(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Sh("ln -s .zshrc link")
	s := m.Start()
	s.Call("session_start", rig.Args{"name": "old"}).OK()
	s.Call("request_access", rig.Args{"write": []string{"link"}, "why": "x"}).Fails("approval_required").Has(m.Path(".zshrc"))
	grant(t, m, s, rig.Args{"write": []string{"link"}})
	before := m.Get(".zshrc")
	s.Call("undo", rig.Args{"id": undoIDOf(s.Run("echo x >> ~/.zshrc").Exits(0).Has("; fenced)"))}).OK()
	s.Call("write_file", rig.Args{"path": ".zshrc", "content": before, "mode": "overwrite"}).OK()
	s.Run("touch ~/.zshenv").Exits(1)
	s.Call("session_send", rig.Args{"name": "old", "text": "echo x >> ~/.zshrc"}).OK().Has("(fenced)")
	m.Start().Run("echo x >> ~/.zshrc").Exits(1)
	m.Holds(".zshrc", before)
}

func TestAStandingGrantLastsUntilItIsDenied(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put(".npmrc", "//registry.example.invalid/:_authToken="+rig.Secret+"\n")
	m.Put(".bash_profile", "export DEPLOY_TOKEN="+rig.Secret+" PATH=$PATH:/from/login\n")
	id := grant(t, m, m.Start(), rig.Args{"read": []string{"~/.npmrc"}, "env": []string{"DEPLOY_TOKEN", "PATH"}}, "--always")
	later := m.Start()
	later.Call("status", nil).Has(id, ".npmrc")
	later.Run("echo $PATH").Has("/from/login")
	opens := func() bool {
		file, variable := leaks(m, later, `cat "${NPM_CONFIG_USERCONFIG:-.npmrc}"`), leaks(m, later, "echo $DEPLOY_TOKEN")
		if file != variable || leaks(m, later, "cat .ssh/*") {
			t.Errorf("the file is open: %v; the variable: %v", file, variable)
		}
		return file
	}
	if !opens() {
		t.Error("the grant opens nothing")
	}
	if succeeds(t, m.CLI("deny", id)); opens() {
		t.Error("the grant outlasted its denial")
	}
}

func TestSomeAccessIsNeverOffered(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure(allowOutside + "deny_paths = [\"~/private\"]\nhide_env = [\"MINE\"]\n")
	s := m.Start()
	ask := func(s *rig.Server, argument, item string) rig.Reply {
		return s.Call("request_access", rig.Args{argument: []string{item}, "why": "x"})
	}
	for _, path := range []string{"/", "~", "~/.config/paddock", m.State, m.Bin + "/paddock", "~/private/a"} {
		ask(s, "write", path).Fails("refused")
	}
	ask(s, "env", "MINE").Fails("refused")
	ask(s, "connect", "example.invalid/path").Fails("invalid_argument")
	m.Put(".config/acme/token", rig.Secret)
	if ask(s, "write", "~/.config/acme").OK(); leaks(m, s, "cat .config/acme/token") {
		t.Error("to write a folder opened a credential in it")
	}
	m.Configure("[fence]\noutside_sandbox = \"deny\"\n")
	ask(m.Start(), "write", "~/.zshrc").Fails("refused")
}

func TestTheRequestThatAHintSpellsOutIsEnough(t *testing.T) {
	t.Parallel()
	for i, line := range []string{
		"echo x >> ~/.zshrc",
		"echo x > ~/.gdbinit",
		"cat ~/.acme/token",
		"echo x >> ~/.acme/init.lua",
		"sed -i.bak s/a/b/ ~/.acme/init.lua",
		"mkdir ~/.acme/plugins && touch ~/.acme/plugins/a",
		"mkdir -p ~/.config/pip && echo x > ~/.config/pip/pip.conf",
		"mkdir -p ~/.local/bin && cp /bin/sh ~/.local/bin/tool",
		"git config --global user.name Ada",
		"echo {} > ~/app/.vscode/launch.json",
		"echo true > ~/app/.git/hooks/pre-commit",
		"touch $OUTSIDE/a",
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			m.Configure(allowOutside)
			m.Put(".acme/token", rig.Secret)
			putShared(t, m, ".acme/init.lua", "a\n")
			m.Sh("git init -q app; mkdir app/.vscode")
			// In a script, so that it is the fence that refuses.
			m.Put("try.sh", strings.ReplaceAll(line, "$OUTSIDE", m.Outside))
			s := m.Start()
			try := func() rig.Reply { return s.Run("bash try.sh", rig.Args{"will_change": []string{"~", m.Outside}}) }
			access := rig.Args{"why": "the hint said so"}
			rig.Must(t, json.Unmarshal([]byte(try().Lacks("; exit 0;").Find(`request_access (\{.*\}) with a why`)), &access))
			s.Call("request_access", access).OK()
			t.Log(line, access)
			try().Exits(0)
		})
	}
}
