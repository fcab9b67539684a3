package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

func TestCompatibilityToolsKeepTheirShapes(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	const line = "echo out; echo err >&2; exit 3"
	const end = `}\z`
	s.Call("shell_run", rig.Args{"command": line}).OK().Find(fmt.Sprintf(
		`\A{"ok":false,"exit_code":3,"stdout":"out\\n","stderr":"err\\n","cwd":%q,"command":%q,"truncated":false,"duration_sec":[\d.]+`, m.Home, line) + end)
	s.Call("shell_run", rig.Args{"command": "true"}).Has(`{"ok":true,"exit_code":0,`)
	s.Call("run_command", rig.Args{"command": line}).OK().Find(fmt.Sprintf(`\A{"command":%q,"exitCode":3,"timedOut":false,"output":"out\\nerr\\n"`, line) + end)
	s.Call("execute_command", rig.Args{"command": "cat", "args": []string{"-", "$HOME; *"}, "stdin": "in\r\n"}).OK().Find(
		`\A{"stdout":"in\\r\\n","stderr":"\S*cat: '?\$HOME; \*.*","exitCode":1,"timedOut":false,"truncated":false,"durationMs":\d+` + end)
	s.Call("execute_command", rig.Args{"command": "no-such-program"}).Fails("not_found")
}

func TestExecuteCommandExpandsHomeOnlyInTheProgramsPath(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("say", "#!/bin/sh\necho \"$1\"\n")
	m.Sh("chmod +x say")
	m.Start().Call("execute_command", rig.Args{"command": "~/say", "args": []string{"~/x"}}).OK().Has(`"stdout":"~/x\n"`)
}

func TestCompatibilityToolsWaitForTheEnd(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("wait_max_s = 1\n")
	s := m.Start()
	slow := s.Begin("shell_run", rig.Args{"command": "sleep 1.5; echo end"})
	s.Call("shell_run", rig.Args{"command": "sleep 100", "timeout": 1}).OK().Has(`{"ok":false,"exit_code":null,`, `"error":"timed out after 1s"`)
	s.Call("run_command", rig.Args{"command": "sleep 100", "timeoutMs": 50}).OK().Has(`"exitCode":null,"timedOut":true`)
	slow.Wait().Has(`"stdout":"end\n"`)
}

func TestCompatibilityToolsClampTheirTimeOuts(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[commands]\ntimeout_default_sec = 1\ntimeout_max_sec = 2\n")
	s := m.Start()
	s.Call("shell_run", rig.Args{"command": "sleep 100", "timeout": 0}).OK().Has("timed out after 1s")
	s.Call("shell_run", rig.Args{"command": "sleep 100", "timeout": 1e12}).OK().Has("timed out after 2s")
	s.Call("run_command", rig.Args{"command": "sleep 100", "timeoutMs": -1}).OK().Has(`"timedOut":true`)
}

func TestCompatibilityToolsPassNotesOn(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("kept", "text")
	s := m.Start()
	id := s.Call("execute_command", rig.Args{"command": "rm", "args": []string{"kept"}}).Find(`"notes":.*undo id (\w+)`)
	s.Call("undo", rig.Args{"id": id}).OK()
	m.Holds("kept", "text")
	s.Call("shell_run", rig.Args{"command": "touch " + m.Outside + "/made"}).Find(`"notes":.*blocked \w+ \S+/made`)
	name := s.Call("run_command", rig.Args{"command": "sleep 100 &"}).Find(`"notes":.*go on as (` + jobName + `)`)
	s.Call("session_stop", rig.Args{"name": name}).OK()
}

func TestCompatibilityToolsKeepTheTail(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("max_output_chars = 1000\n")
	var result struct {
		Stdout, Stderr string
		Truncated      bool
	}
	m.Start().Call("shell_run", rig.Args{"command": `perl -e 'print "é" x 50000, "END"; print STDERR "short"'`}).JSON(&result)
	if want := "...[truncated, kept last 1000 chars]\n" + strings.Repeat("é", 997) + "END"; result.Stdout != want || result.Stderr != "short" || !result.Truncated {
		t.Errorf("got %+v", result)
	}
}

func TestCompatibilityToolsObeyRulesAndFence(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[commands]\ndeny_programs = [\"mkdir\"]\n")
	s := m.Start()
	for tool, args := range map[string]rig.Args{
		"shell_run":       {"command": "mkdir made"},
		"run_command":     {"command": "mkdir made"},
		"execute_command": {"command": "sh", "stdin": "mkdir made"},
	} {
		reply := s.Call(tool, args)
		if reply.Find(`\A{"ok":false,"error":"rejected by policy: .*","command":"[a-z ]+"}\z`); !reply.IsError {
			t.Errorf("%s's refusal is no error", tool)
		}
	}
	s.Call("execute_command", rig.Args{"command": "touch", "args": []string{m.Outside + "/made"}}).Has(`"exitCode":1`)
	m.Lacks("made", m.Outside+"/made")
}
