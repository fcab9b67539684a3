package sdk

import (
	"strings"
	"syscall"
	"testing"
)

func TestMacOSErrorsGetTheirOwnHints(t *testing.T) {
	if code, hint := classify(syscall.EPERM, "darwin"); code != PermissionMissing || !strings.Contains(hint, "x-apple.systempreferences:") {
		t.Errorf("a guarded folder gives %s, %q", code, hint)
	}
	if code, hint := classify(syscall.EDEADLK, "darwin"); code != Unavailable || !strings.Contains(hint, "download") {
		t.Errorf("a cloud-only file gives %s, %q", code, hint)
	}
	if _, hint := classify(syscall.EPERM, "linux"); hint != "" {
		t.Errorf("Linux gets the hint %q", hint)
	}
}
