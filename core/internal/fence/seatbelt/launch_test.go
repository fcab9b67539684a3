package seatbelt

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// recorder writes a sandbox-exec that takes the real one's arguments, leaves what
// it saw in its folder, and confines nothing.
func recorder(t *testing.T) (path string, saw func(name string) string) {
	t.Helper()
	dir := t.TempDir()
	path = script(t, filepath.Join(dir, "sandbox-exec"), `
		here=${0%/*}
		/usr/bin/env > "$here/env"; printf '%s\n' "$@" > "$here/args"; : > "$here/params"
		while :; do
			case $1 in
			-p) printf %s "$2" > "$here/profile"; shift 2 ;;
			-D*) printf %s "${1#-D}" >> "$here/params"; shift ;;
			--) shift; exec "$@" ;;
			*) exit 64 ;;
			esac
		done`)
	return path, func(name string) string {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
}

func script(t *testing.T, path, body string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("#!/bin/sh\n"+body), 0o700)); err != nil {
		t.Fatal(err)
	}
	return path
}

func run(t *testing.T, cmd *exec.Cmd, plan *fence.Plan, sandboxExec string) string {
	t.Helper()
	if err := Wrap(cmd, plan, sandboxExec); err != nil {
		t.Fatal(err)
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

func TestTheEnvironmentAppliesOnlyInside(t *testing.T) {
	sandboxExec, saw := recorder(t)
	env := []string{"MallocLogFile=/nonexistent/private-value", "EMPTY=", `ODD=a b 'c' "d" \n ${HOME} #é`, "F%%=() { :; }", "LINES2=a\nb"}
	cmd := exec.Command(envProgram)
	cmd.Env = append(slices.Clone(env), "-u=an option", "=no name")
	if got, want := run(t, cmd, &fence.Plan{}, sandboxExec), strings.Join(env, "\n")+"\n"; !strings.HasPrefix(got, want) || strings.Contains(got, "PADDOCK_ENV") {
		t.Errorf("the command got %q, want %q", got, want)
	}
	if strings.Contains("\n"+saw("env"), "\nMallocLogFile=") || strings.Contains(saw("args"), "private-value") {
		t.Error("the environment reached sandbox-exec, or its arguments")
	}
}

func TestArgumentsFolderAndPidPassThrough(t *testing.T) {
	sandboxExec, saw := recorder(t)
	dir := t.TempDir()
	plan := &fence.Plan{Paths: policy.Spec{Writable: []string{"/new\nline"}}}
	for _, program := range []string{"./a b/tool", "./a=b/tool", "-x/tool"} {
		script(t, filepath.Join(dir, program), `printf '%s|' $$ "$@"; test -d 'a b'`)
		cmd := &exec.Cmd{Path: program, Args: []string{"tool", "-i", "A=b", ""}, Dir: dir}
		if got, want := run(t, cmd, plan, sandboxExec), "|-i|A=b||"; got != strconv.Itoa(cmd.Process.Pid)+want {
			t.Errorf("%s: got %q", program, got)
		}
		k := load(Profile{Text: saw("profile"), Params: strings.SplitAfter(saw("params"), "line")})
		if !k.writes("/new\nline/x") || k.writes("/other") {
			t.Error("sandbox-exec did not get the plan's profile")
		}
	}
}

func TestALinkedPluginMayStartByItsRealPath(t *testing.T) {
	sandboxExec, saw := recorder(t)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	program := script(t, dir+"/real", "true")
	if err := os.Symlink(program, dir+"/link"); err != nil {
		t.Fatal(err)
	}
	run(t, exec.Command(dir+"/link"), &fence.Plan{NoPrograms: true}, sandboxExec)
	if !load(Profile{Text: saw("profile")}).Allows("process-exec", request{Path: program}) {
		t.Error("the profile would not let the plugin start")
	}
}

func TestAMissingProgramIsAnError(t *testing.T) {
	if err := Wrap(exec.Command("/nonexistent/tool"), &fence.Plan{}, SandboxExec); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
