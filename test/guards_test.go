package test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

func TestExceptGuardsIsCheckedAndShown(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[fence]\nexcept_guards = ['keychian']")
	wantAll(t, m.CLI("doctor").Stderr, "fence.except_guards", `did you mean "keychain"`)

	m.Configure("[fence]\nexcept_guards = ['clones', 'signals']")
	var report struct {
		OK    bool
		Fence struct {
			Guards  []string
			Dropped []string `json:"dropped_guards"`
		}
	}
	rig.Must(t, json.Unmarshal([]byte(m.CLI("doctor", "--json").Stdout), &report))
	kept := func(guard string) bool { return slices.Contains(report.Fence.Guards, guard) }
	if !report.OK || slices.ContainsFunc([]string{"clones", "clone_errno", "signals"}, func(g string) bool {
		return kept(g) || slices.Contains(report.Fence.Dropped, g)
	}) || kept("keychain") != (rig.OS == "darwin") {
		t.Errorf("%+v", report)
	}
	s := m.Start()
	s.Call("status", nil).Has("fence: working", "except_guards leaves out: clones; signals; clone_errno").Lacks("fix: Install")
	s.Call("list_rules", nil).Has(`"except_guards"`, `"clones"`)

	// Signal 0 only asks. On Linux the rule is no guard, and stays.
	if ask := "kill -0 $PPID"; rig.OS == "darwin" {
		s.Run(ask).Exits(0)
	} else {
		s.Run(ask).Exits(1)
	}
}

func TestWhatAGuardBreaksHasAWayRound(t *testing.T) {
	t.Parallel()
	rig.OnlyOn(t, "darwin")
	const (
		cargo = "echo cli=$CARGO_NET_GIT_FETCH_WITH_CLI."
		tls   = "echo 'SecureTransport error: -9808; class=Net (12)'; exit 1"
		bun   = "echo 'EPERM: failed copying files from cache to destination for package a'; exit 1"
	)
	m := rig.New(t)
	s := m.Start()
	s.Run(cargo).Has("cli=true.")
	s.Run(tls).Has("hint: ", "git or curl", `"keychain" to except_guards`)
	s.Run(bun).Has("hint: ", "--backend=copyfile", `"clones" to except_guards`)

	m.Configure("[fence]\nexcept_guards = ['keychain', 'clones']")
	s.Call("reload_config", nil).OK()
	s.Run(cargo).Has("cli=.")
	s.Run(tls).Lacks("except_guards")
	s.Run(bun).Lacks("except_guards")

	m = rig.New(t)
	m.Env["CARGO_NET_GIT_FETCH_WITH_CLI"] = "false"
	m.Start().Run(cargo).Has("cli=false.")
}
