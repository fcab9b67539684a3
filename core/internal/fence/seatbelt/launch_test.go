package seatbelt

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// becomeWaiter does so if the back end started this test program as one.
func becomeWaiter() {
	if slices.Equal(os.Args[1:], []string{WaitMode}) {
		_ = Wait() // the launcher is told why
		syscall.Exit(1)
	}
}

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

// try runs cmd as the launcher would, and returns its output.
func try(t testing.TB, cmd *exec.Cmd, plan *fence.Plan, sandboxExec string) (string, error) {
	t.Helper()
	start, err := prepare(sandboxExec, plan, fence.ProgramInfo{Program: cmd.Path})
	if err != nil {
		return "", err
	}
	null, nullErr := os.Open(os.DevNull)
	r, w, err := os.Pipe()
	if err := errors.Join(nullErr, err); err != nil {
		t.Fatal(err)
	}
	defer null.Close()
	defer r.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = null, w, w
	if err := errors.Join(start(cmd), w.Close()); err != nil {
		return "", err
	}
	out, err := io.ReadAll(r)
	return string(out), errors.Join(err, cmd.Wait())
}

func run(t testing.TB, cmd *exec.Cmd, plan *fence.Plan, sandboxExec string) string {
	t.Helper()
	out, err := try(t, cmd, plan, sandboxExec)
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return out
}

func TestTheEnvironmentAppliesOnlyInside(t *testing.T) {
	sandboxExec, saw := recorder(t)
	env := []string{"MallocLogFile=/nonexistent/private-value", "EMPTY=", `ODD=a b 'c' "d" \n ${HOME} #é`, "F%%=() { :; }", "LINES2=a\nb"}
	cmd := exec.Command("/usr/bin/env")
	env = append(env, "LONG="+strings.Repeat("x", 100<<10))
	cmd.Env = append([]string{"EMPTY=an earlier value"}, env...)
	if got, want := run(t, cmd, &fence.Plan{}, sandboxExec), strings.Join(env, "\n")+"\n"; got != want {
		t.Errorf("the command got %q, want %q", got, want)
	}
	if strings.Contains(saw("env")+saw("args"), "private-value") {
		t.Error("the environment reached sandbox-exec, or its arguments")
	}
}

func TestArgumentsFolderAndPidPassThrough(t *testing.T) {
	sandboxExec, saw := recorder(t)
	dir := t.TempDir()
	plan := &fence.Plan{Paths: policy.Spec{Writable: []string{"/new\nline"}}}
	for _, program := range []string{"./a b/tool", "./a=b/tool", "./-x/tool"} {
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

func TestAMissingProgramOrFolderIsAnError(t *testing.T) {
	sandboxExec, _ := recorder(t)
	for _, cmd := range []*exec.Cmd{exec.Command("/nonexistent/tool"), {Path: "/bin/sh", Args: []string{"sh"}, Dir: "/nonexistent"}} {
		if _, err := try(t, cmd, &fence.Plan{}, sandboxExec); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "/nonexistent") {
			t.Errorf("got %v", err)
		}
	}
}

func TestOnlyAFailureOfSandboxExecIsQuoted(t *testing.T) {
	sandboxExec, _ := recorder(t)
	warns := script(t, t.TempDir()+"/warns", `echo deprecated >&2; exec `+sandboxExec+` "$@"`)
	if got := run(t, exec.Command("/bin/echo", "hi"), &fence.Plan{}, warns); got != "hi\n" {
		t.Errorf("got %q", got)
	}
	fails := script(t, t.TempDir()+"/fails", `echo unbound variable >&2; exit 65`)
	if _, err := try(t, exec.Command("/bin/echo"), &fence.Plan{}, fails); err == nil || !strings.Contains(err.Error(), "(exit status 65): unbound variable") {
		t.Errorf("got %v", err)
	}
}

func TestAProgramGetsItsOwnDescriptorsAndNoOthers(t *testing.T) {
	sandboxExec, _ := recorder(t)
	leaked, leakErr := syscall.Open(os.DevNull, syscall.O_RDONLY, 0)
	extra, err := os.Open(os.DevNull)
	if err := errors.Join(leakErr, err); err != nil {
		t.Fatal(err)
	}
	defer extra.Close()
	defer func() { _ = syscall.Close(leaked) }()
	for want, extras := range map[string][]*os.File{"012": nil, "0123": {extra}} {
		cmd := exec.Command("/bin/bash", "-c", `for fd in {0..99}; do if [ -e /dev/fd/$fd ]; then printf $fd; fi; done`)
		cmd.ExtraFiles = extras
		if got := run(t, cmd, &fence.Plan{}, sandboxExec); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
