package seatbelt

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
)

func TestALeakedDescriptorDoesNotReachAChild(t *testing.T) {
	leaked, err := syscall.Open(os.DevNull, syscall.O_RDONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Close(leaked) }()
	inherited := func() bool { return exec.Command("/bin/bash", "-c", ": <&"+strconv.Itoa(leaked)).Run() == nil }
	if !inherited() {
		t.Fatal("the descriptor did not leak to begin with")
	}
	if err := SealDescriptors(); err != nil || inherited() {
		t.Errorf("the descriptor still leaks (%v)", err)
	}
}
