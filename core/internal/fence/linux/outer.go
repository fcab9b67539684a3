//go:build linux

package linux

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/landlock"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/rules"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/thread"
)

// enteredVariable carries the launcher's pid across the exec in [Enter].
const enteredVariable = "PADDOCK_FENCE_ENTERED"

// entered is the ABI in use, once this process is in the outer layer.
var entered landlock.ABI

// Enter puts the calling process in the outer layer, without capabilities. It
// can then write only the plan's roots and the folders in own, which are made
// if they are missing.
//
// Where the kernel confines only one thread at a time, Enter confines its own
// and starts the program again from it, with the same arguments, environment
// and descriptors. The program must then call Enter again.
func Enter(plan *fence.Plan, own []string) error {
	if entered != 0 {
		return nil
	}
	abi, err := probe(plan.MaxABI)
	if err != nil {
		return err
	}
	if !restarted() {
		if err := confineSelf(abi, plan, own); err != nil {
			return err
		}
	}
	// Keeps the command, and the user's other processes, out of the broker's memory.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("shielding the broker: %w", err)
	}
	// Orphans stay its descendants, which Yama lets it read.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("becoming a subreaper: %w", err)
	}
	entered = abi
	return os.Unsetenv(enteredVariable)
}

// restarted reports whether this program was started by confineSelf.
func restarted() bool {
	if os.Getenv(enteredVariable) != strconv.Itoa(os.Getpid()) {
		return false
	}
	set, err := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0)
	return err == nil && set == 1
}

func confineSelf(abi landlock.ABI, plan *fence.Plan, own []string) error {
	layer, err := outerLayer(abi, plan, own)
	if err != nil {
		return err
	}
	defer layer.Close()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	// This way saves a second start of the program.
	if abi.Syncs() && thread.DropCapabilities(syscall.AllThreadsSyscall) == nil {
		return layer.ApplyToProcess()
	}
	if err := thread.DropCapabilities(syscall.RawSyscall); err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	if abi.Refers() {
		err = layer.ApplyToThread()
	} else { // any layer would forbid every move between folders
		err = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	}
	if err != nil {
		return err
	}
	program, err := os.Executable()
	if err == nil {
		err = os.Setenv(enteredVariable, strconv.Itoa(os.Getpid()))
	}
	if err == nil {
		err = syscall.Exec(program, os.Args, os.Environ())
	}
	return fmt.Errorf("starting the launcher again in its Landlock layer: %w", err)
}

func outerLayer(abi landlock.ABI, plan *fence.Plan, own []string) (landlock.Layer, error) {
	layer, err := landlock.New(abi.Writes(), abi.Scopes())
	if err != nil {
		return layer, err
	}
	var errs []error
	for _, folder := range append(slices.Clip(own), plan.SocketRecord, string(plan.Paths.Settings.Made)) {
		errs = append(errs, grantOwn(layer, folder, abi.Writes()))
	}
	for _, root := range append(plan.Paths.Roots(), plan.Paths.Granted.Folders()...) {
		errs = append(errs, layer.Grant(root, abi.Writes()))
	}
	for _, device := range rules.Devices() {
		errs = append(errs, layer.Grant(device, landlock.WriteFile))
	}
	return layer, errors.Join(errs...)
}

// grantOwn grants one of the launcher's folders. They are out of the fence's
// reach, so links on the way to them are the user's and can be followed.
func grantOwn(layer landlock.Layer, folder string, rights landlock.Rights) error {
	if folder == "" {
		return nil
	}
	const flags = unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC
	fd, err := unix.Open(folder, flags, 0)
	if errors.Is(err, unix.ENOENT) && os.MkdirAll(folder, 0o700) == nil {
		fd, err = unix.Open(folder, flags, 0)
	}
	if err != nil {
		return nil // whoever writes there will report it
	}
	defer unix.Close(fd)
	return layer.GrantOpen(fd, rights)
}
