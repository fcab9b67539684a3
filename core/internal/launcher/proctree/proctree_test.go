package proctree

import (
	"bufio"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// start runs a script in a session of its own, and returns the pids that it prints.
func start(t *testing.T, mark, script string, count int) (leader int, pids []int) {
	t.Helper()
	cmd := exec.Command("/bin/bash", "-c", script)
	cmd.Env = append(os.Environ(), MarkVariable+"="+mark)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	for lines := bufio.NewScanner(out); len(pids) < count && lines.Scan(); {
		pid, _ := strconv.Atoi(lines.Text())
		pids = append(pids, pid)
	}
	return cmd.Process.Pid, pids
}

func running(pid int) bool {
	return slices.ContainsFunc(processes(), func(p process) bool { return p.pid == pid })
}

// This is how a tree is found on macOS, and after a launcher's death anywhere.
func TestEndFindsOrphansWithoutAdoptingThem(t *testing.T) {
	const sleeper = `perl -MPOSIX -e '$|=1; $SIG{TERM}="IGNORE"; setsid if @ARGV; print "$$\n"; sleep 60'`
	mark := t.TempDir()
	_, bystander := start(t, mark+"-other", "exec "+sleeper, 1)
	leader, pids := start(t, mark, `
		(`+sleeper+` alone &)              # known only by its mark
		(env -i PATH="$PATH" `+sleeper+` &) # only by its session
		env -i PATH="$PATH" `+sleeper+` alone & # only by a parent, which SIGTERM ends
		wait`, 3)

	(&Tree{Session: leader, Mark: mark, Since: os.Getpid()}).End(unix.SIGTERM)
	if left := slices.DeleteFunc(pids, func(pid int) bool { return !running(pid) }); len(left) > 0 {
		t.Errorf("%v still run", left)
	}
	if !running(bystander[0]) {
		t.Error("a process outside the tree was ended")
	}
}

func TestAnEmptyTreeHasNoMembers(t *testing.T) {
	if members := new(Tree).Members(); len(members) > 0 {
		t.Errorf("got %v", members)
	}
}

func TestDir(t *testing.T) {
	t.Chdir("/usr")
	if dir := Dir(os.Getpid()); dir != "/usr" {
		t.Errorf("got %q", dir)
	}
}
