//go:build linux

package linux

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence/linux/landlock"
)

// probe asks the kernel itself for all that the fence needs, and returns the
// Landlock ABI to use. A cap of 0 is none. Each error gives cause and fix.
func probe(limit int) (landlock.ABI, error) {
	abi, err := landlock.Current()
	switch {
	case errors.Is(err, unix.EOPNOTSUPP):
		return 0, errors.New("the kernel has Landlock switched off, or Paddock is already in a fence; add landlock to the lsm= boot parameter, or start Paddock outside")
	case err != nil:
		return 0, fmt.Errorf("there is no Landlock here (%w); use Linux 5.15 or later, and in a container allow the landlock system calls", err)
	}
	// With these arguments each call fails, or does nothing, unless it is filtered out.
	if _, err := unix.PidfdGetfd(-1, 0, 0); !errors.Is(err, unix.EBADF) {
		return 0, filteredOut("pidfd_getfd", err)
	}
	if _, err := unix.ProcessVMReadv(os.Getpid(), nil, nil, 0); err != nil {
		return 0, filteredOut("process_vm_readv", err)
	}
	if _, err := unix.Openat2(-1, ".", &unix.OpenHow{}); !errors.Is(err, unix.EBADF) {
		return 0, filteredOut("openat2", err)
	}
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope") // missing without Yama
	if s := strings.TrimSpace(string(scope)); s == "2" || s == "3" {
		return 0, fmt.Errorf("kernel.yama.ptrace_scope is %s, so the fence cannot read a command's system calls; set it to 1", s)
	}
	if limit > 0 {
		abi = min(abi, landlock.ABI(limit))
	}
	return abi, nil
}

func filteredOut(call string, err error) error {
	return fmt.Errorf("%s is not available (%w); in a container, allow it in the seccomp profile or add the SYS_PTRACE capability", call, err)
}

func listenerError(err error) error {
	if errors.Is(err, unix.EBUSY) {
		return errors.New("another program already holds this process's seccomp listener; start Paddock outside other sandboxes, and on WSL2 turn mirrored networking off")
	}
	return fmt.Errorf("installing the seccomp filter (%w); it takes Linux 5.15 or later", err)
}

// Features describes, for status, how the fence is made on this kernel.
func Features(maxABI int) ([]string, error) {
	abi, err := probe(maxABI)
	if err != nil {
		return nil, err
	}
	features := []string{fmt.Sprintf("Landlock ABI %d", abi), "seccomp broker"}
	if !abi.Scopes() {
		features = append(features, "signals judged by the broker (Linux before 6.12)")
	}
	if !abi.Refers() {
		features = append(features, "broker not confined by Landlock, interrupted calls replayed (Linux before 5.19)")
	}
	return features, nil
}
