//go:build linux

package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// The test binary is also sandbox-exec, and the program "act", by the name under
// which it starts.
func TestMain(m *testing.M) {
	switch name := filepath.Base(os.Args[0]); {
	case strings.HasPrefix(name, "sandbox-exec") && !strings.HasSuffix(name, ".test"):
		main()
	case name == "act":
		if err := act(os.Args[1], os.Args[2]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			syscall.Exit(1)
		}
		syscall.Exit(0)
	}
	os.Exit(m.Run())
}

// act does what a shell has no command for.
func act(verb, target string) (err error) {
	network := "unix"
	if strings.Contains(target, ":") {
		network = "tcp"
	}
	switch verb {
	case "connect":
		_, err = net.Dial(network, target)
	case "listen":
		_, err = net.Listen(network, target)
	case "xattr":
		err = unix.Setxattr(target, "user.note", []byte("x"), 0)
		if errors.Is(err, unix.ENOTSUP) { // the profile allowed it
			err = nil
		}
	case "terminal": // open one by its name, after making it or not
		if target == "new" {
			_, target = newTerminal()
		}
		_, err = os.OpenFile(target, os.O_RDWR|unix.O_NOCTTY, 0)
	}
	return err
}

func newTerminal() (master *os.File, name string) {
	master = must(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0))
	check(unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	return master, "/dev/pts/" + strconv.Itoa(int(must(unix.IoctlGetUint32(int(master.Fd()), unix.TIOCGPTN))))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// A scratch is a folder that holds guarded/file and free/file, and in bin the
// links sandbox-exec and act.
type scratch struct {
	*testing.T
	dir string
}

func newScratch(t *testing.T) scratch {
	t.Helper()
	t.Parallel()
	return newSerialScratch(t)
}

func newSerialScratch(t *testing.T) scratch {
	t.Helper()
	// Not t.TempDir, whose name can be too long for a socket.
	s := scratch{t, must(filepath.EvalSymlinks(must(os.MkdirTemp("", "standin"))))}
	t.Cleanup(func() { _ = os.RemoveAll(s.dir) })
	for _, folder := range []string{"guarded", "free", "bin"} {
		check(os.Mkdir(s.dir+"/"+folder, 0o700))
		check(os.WriteFile(s.dir+"/"+folder+"/file", []byte("text"), 0o600))
	}
	for _, name := range []string{"sandbox-exec", "act"} {
		check(os.Symlink(must(os.Executable()), s.dir+"/bin/"+name))
	}
	if output, _ := s.command("", "true").CombinedOutput(); strings.Contains(string(output), "the stand-in needs") {
		if os.Getenv("CI") == "true" {
			t.Fatalf("%s", output)
		}
		t.Skipf("%s", output)
	}
	return s
}

// program prepares sandbox-exec with these arguments.
func (s scratch) program(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), s.dir+"/bin/sandbox-exec", args...)
	cmd.Dir, cmd.Env = s.dir, []string{"PATH=" + s.dir + "/bin:/usr/bin:/bin", "LC_ALL=C", "GORACE=atexit_sleep_ms=0"}
	return cmd
}

// command prepares a script under rules, in which @ stands for the scratch folder.
func (s scratch) command(rules, script string) *exec.Cmd {
	return s.program("-p", "(version 1)(allow default)"+strings.ReplaceAll(rules, "@", s.dir), "/bin/bash", "-ec", script)
}

func (s scratch) allows(rules string, scripts ...string) {
	s.Helper()
	for _, script := range scripts {
		if output, err := s.command(rules, script).CombinedOutput(); err != nil {
			s.Errorf("under %s\n%s\nshould work: %v: %s", rules, script, err, output)
		}
	}
}

func (s scratch) denies(rules string, scripts ...string) {
	s.Helper()
	for _, script := range scripts {
		if output, err := s.command(rules, script).CombinedOutput(); err == nil || !strings.Contains(string(output), "peration not permitted") {
			s.Errorf("under %s\n%s\nshould fail with EPERM: %v: %s", rules, script, err, output)
		}
	}
}
