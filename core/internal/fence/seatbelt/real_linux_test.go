package seatbelt

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// enforcer builds the stand-in that enforces a profile on this system.
func enforcer(t testing.TB) string {
	t.Helper()
	program := t.TempDir() + "/sandbox-exec"
	if out, err := exec.Command("go", "build", "-o", program, "../../rehearsal/sandbox-exec").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	out, _ := exec.Command(program, "-p", "(version 1)(allow default)", "true").CombinedOutput()
	if strings.Contains(string(out), "the stand-in needs") && os.Getenv("CI") != "true" {
		t.Skipf("%s", out)
	}
	return program
}
