//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestArguments(t *testing.T) {
	s := newScratch(t)
	const profile = `(version 1)(allow default)(deny file-read-data (literal (param "A")))`
	check(os.WriteFile(s.dir+"/profile", []byte(profile), 0o600))
	for _, c := range []struct {
		args   []string
		status int
		output string
	}{
		{[]string{"-p", profile, "-D", "A=/none", "cat", "free/file"}, 0, "text"},
		{[]string{"-DA=" + s.dir + "/free/file", "-f", "profile", "--", "cat", "free/file"}, 1, "Operation not permitted"},
		{[]string{"-p", profile, "touch", "ran"}, exitBadProfile, "not set"},
		{[]string{"-f", "missing", "touch", "ran"}, exitBadProfile, "missing"},
		{[]string{"-p", profile, "-DA=/none"}, exitUsage, "Usage"},
		{[]string{"-p", profile, "-DA=/none", "no-such-program"}, exitOSError, "execvp() of 'no-such-program' failed: No such file"},
		{[]string{"-p", "(version 1)(allow default)(deny process-exec)", "touch", "ran"}, exitOSError, "failed: Operation not permitted"},
		{[]string{"-p", profile, "-DA=/a", "sandbox-exec", "-p", profile, "-DA=/b", "touch", "ran"}, exitOSError, "sandbox_apply: Operation not permitted"},
	} {
		cmd := s.program(c.args...)
		if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != c.status || !strings.Contains(string(output), c.output) {
			t.Errorf("%q: exit %d: %s", c.args, cmd.ProcessState.ExitCode(), output)
		}
	}
	if _, err := os.Stat(s.dir + "/ran"); err == nil {
		t.Error("a command ran that should not have")
	}
}

func TestItBecomesTheCommand(t *testing.T) {
	s := newScratch(t)
	cmd := s.command(`(deny file-read* (subpath "@/guarded"))`, `read -r children < /proc/$$/task/$$/children || :
		echo $$ "[$children]" $(cat) $(cat <&4) $LC_ALL; kill -USR1 $$`)
	inherited := must(os.Open(s.dir + "/guarded/file"))
	defer inherited.Close()
	cmd.Stdin, cmd.ExtraFiles = strings.NewReader("input"), []*os.File{nil, inherited}
	output, _ := cmd.CombinedOutput()
	if want := fmt.Sprintln(cmd.Process.Pid, "[] input text C"); string(output) != want {
		t.Errorf("got %q, want %q", output, want)
	}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGUSR1 {
		t.Errorf("it ended with %v", cmd.ProcessState)
	}
}

// The test adopts orphans, as a launcher on Linux does, so that the supervisor is
// its child. No other test runs meanwhile.
func TestTheSupervisorHoldsNothingAndEndsWithTheLastProcess(t *testing.T) {
	s := newSerialScratch(t)
	check(unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
	defer func() { check(unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)) }()

	// The shell leaves an orphan, which keeps only the pipe that tells it to go on.
	cmd := s.command("", `(exec > /dev/null 2>&1 4>&-; read -r <&3 || : > free/last) & echo $!`)
	gate, opener, err := os.Pipe()
	check(err)
	extra, extraWriter, err := os.Pipe()
	check(err)
	defer extra.Close()
	cmd.ExtraFiles = []*os.File{gate, extraWriter}
	// Each of these reads ends only when no process holds the other end.
	orphan := must(strconv.Atoi(strings.TrimSpace(string(must(cmd.CombinedOutput())))))
	check(errors.Join(gate.Close(), extraWriter.Close()))
	must(io.ReadAll(extra))

	supervisor := adoptedSupervisor(t)
	environment := must(os.ReadFile(fmt.Sprintf("/proc/%d/environ", supervisor)))
	if len(environment) > 0 || must(unix.Getsid(supervisor)) != supervisor {
		t.Error("the supervisor has the command's environment or session")
	}
	check(errors.Join(unix.Kill(supervisor, unix.SIGTERM), opener.Close()))
	for _, pid := range []int{orphan, supervisor} {
		var status unix.WaitStatus
		if must(unix.Wait4(pid, &status, 0, nil)); status != 0 {
			t.Errorf("process %d ended with %#x", pid, status)
		}
	}
	if _, err := os.Stat(s.dir + "/free/last"); err != nil {
		t.Errorf("the orphan was not served to its end: %v", err)
	}
}

func adoptedSupervisor(t *testing.T) int {
	t.Helper()
	for _, folder := range must(filepath.Glob("/proc/[0-9]*")) {
		name, _ := os.ReadFile(folder + "/cmdline")
		status, _ := os.ReadFile(folder + "/status")
		if string(name) == supervisorName+"\x00" && strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", os.Getpid())) {
			return must(strconv.Atoi(filepath.Base(folder)))
		}
	}
	t.Fatal("no supervisor is running")
	return 0
}

func TestTheStandInAndPaddockKnowNothingOfEachOther(t *testing.T) {
	const module = "github.com/paddock-mcp/paddock/"
	imports := func(packages ...string) []string {
		return strings.Fields(string(must(exec.Command("go", append([]string{"list", "-deps"}, packages...)...).Output())))
	}
	mechanism := regexp.MustCompile(`/core/internal/(rehearsal/.*|fence/linux/(broker|filter|landlock|thread))$`)
	for _, name := range imports(".") {
		if strings.HasPrefix(name, module) && !mechanism.MatchString(name) {
			t.Errorf("the stand-in links %s", name)
		}
	}
	for _, name := range imports(module + "core/cmd/...") {
		if strings.HasPrefix(name, module+"core/internal/rehearsal") {
			t.Errorf("a released program links %s", name)
		}
	}
}
