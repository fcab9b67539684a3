// Package rig drives Paddock's built programs from outside, on a scratch machine.
//
//	m := rig.New(t)
//	m.Put("a.txt", "one\n")
//	s := m.Start()
//	s.Run("cat a.txt").Exits(0).Has("one")
//	s.Call("read_file", rig.Args{"path": "~/.ssh/id_standin"}).Fails("refused")
package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Patience is how long anything may take, on however busy a machine.
const Patience = 60 * time.Second

var (
	// Root is the repository's folder.
	Root string
	// Bin is the folder of the programs under test.
	Bin string
	// OS is the system whose decisions they take: "darwin" in the rehearsal.
	OS = runtime.GOOS
)

// Main builds the programs, unless $PADDOCK_BIN names a folder that has them,
// and runs the tests.
func Main(m *testing.M) {
	if err := Build(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// Build sets Root and Bin, for a program that is not a test.
func Build() (err error) {
	if Root, err = findRoot(); err != nil {
		return err
	}
	if Bin = os.Getenv("PADDOCK_BIN"); Bin == "" {
		Bin = filepath.Join(Root, "bin")
		if printed, err := exec.Command("make", "-s", "-C", Root, "build").CombinedOutput(); err != nil {
			return fmt.Errorf("make build: %w\n%s", err, printed)
		}
	}
	if Bin, err = filepath.Abs(Bin); err == nil {
		Bin, err = filepath.EvalSymlinks(Bin)
	}
	if _, missing := os.Stat(filepath.Join(Bin, "sandbox-exec")); missing == nil {
		OS = "darwin"
	}
	return err
}

func findRoot() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != "/"; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
			return dir, nil
		}
	}
	return "", errors.Join(errors.New("not inside Paddock's repository"), err)
}

// Need skips the test if the machine lacks something. In CI it fails instead.
func Need(t testing.TB, have bool, what string) {
	t.Helper()
	switch {
	case have:
	case os.Getenv("CI") == "true":
		t.Fatalf("this machine lacks %s", what)
	default:
		t.Skipf("this machine lacks %s", what)
	}
}

// NeedProgram returns the path of a program, as for [Need].
func NeedProgram(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	Need(t, err == nil, name)
	return path
}

// OnlyOn skips a test of what other systems do not have.
func OnlyOn(t testing.TB, goos string) {
	t.Helper()
	if OS != goos {
		t.Skipf("only on %s", goos)
	}
}

// Eventually waits until holds does, and fails the test if it never does.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// Process is one row of the process table.
type Process struct {
	PID, Parent int
	Command     string
}

// Processes lists the machine's processes, without the zombies.
func Processes() []Process {
	printed, _ := exec.Command("ps", "-axww", "-o", "pid=,ppid=,stat=,args=").Output()
	var all []Process
	for line := range strings.Lines(string(printed)) {
		if words := strings.Fields(line); len(words) >= 4 && words[2][0] != 'Z' {
			pid, _ := strconv.Atoi(words[0])
			parent, _ := strconv.Atoi(words[1])
			all = append(all, Process{pid, parent, strings.Join(words[3:], " ")})
		}
	}
	return all
}

// Alive reports whether a process exists and is no zombie.
func Alive(pid int) bool {
	printed, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
	state := strings.TrimSpace(string(printed))
	return state != "" && state[0] != 'Z'
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
