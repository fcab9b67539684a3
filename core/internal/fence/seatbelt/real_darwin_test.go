package seatbelt

import "testing"

// enforcer returns the program that enforces a profile on this system.
func enforcer(testing.TB) string { return SandboxExec }
