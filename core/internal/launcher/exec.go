package launcher

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
)

// The exec mode's plan travels in numbered variables, which leave the caller
// nothing to close and survive the re-exec in enterFence. Linux takes
// 128 KB in each.
const (
	planVariable = "PADDOCK_PLAN_"
	planPiece    = 100 << 10
)

// Command returns a Cmd that runs argv in the plan's fence, with plan.Env as
// its environment. The Cmd's stdio, Dir and first extra file pass through; its
// Env carries the plan, and must be kept.
//
// The launcher exits with the program's status, or 128 plus the signal that
// ended it, or [StatusBroken]. It first ends whatever the program left running.
// It also ends the whole tree on SIGTERM, and when the calling process dies.
func Command(launcherPath string, plan fence.Plan, argv []string) (*exec.Cmd, error) {
	if len(argv) == 0 {
		return nil, errors.New("no program to run")
	}
	data, err := json.Marshal(plan)
	if err != nil {
		return nil, fmt.Errorf("encoding the fence's plan: %w", err)
	}
	cmd := command([]string{launcherPath}, "exec", argv...)
	cmd.ExtraFiles = []*os.File{nil} // closed, or one that the client leaked would pass for the extra file
	for piece := range slices.Chunk(data, planPiece) {
		cmd.Env = append(cmd.Env, planVariable+strconv.Itoa(len(cmd.Env))+"="+string(piece))
	}
	return cmd, nil
}

// command starts a launcher in a session of its own, so that a signal to the
// server's group cannot kill it before it has ended its tree.
func command(launcher []string, mode string, args ...string) *exec.Cmd {
	cmd := exec.Command(launcher[0], slices.Concat(launcher[1:], []string{mode, strconv.Itoa(os.Getpid())}, args)...)
	cmd.Env = []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

func inheritedPlan() (*fence.Plan, error) {
	var data []byte
	for i := 0; ; i++ {
		piece, ok := os.LookupEnv(planVariable + strconv.Itoa(i))
		if !ok {
			return fence.Decode(data)
		}
		data = append(data, piece...)
	}
}

func runExec(parent int, argv []string) (int, error) {
	plan, err := inheritedPlan()
	if err != nil {
		return 0, err
	}
	if err := enterFence(plan, nil); err != nil {
		return 0, err
	}
	cmd, err := program(argv, "", plan.Env)
	if err != nil {
		return 0, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	// Whatever the runtime opened for itself is marked close-on-exec.
	if flags, err := unix.FcntlInt(3, unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
		cmd.ExtraFiles = []*os.File{os.NewFile(3, "extra")}
	}
	start, err := prepareFence(plan, fence.ProgramInfo{Program: cmd.Path}, fence.Unobserved{})
	if err != nil {
		return 0, err
	}
	stop := stopRequests(parent)
	f, err := startFamily(cmd, start, "exec-"+strconv.Itoa(os.Getpid()))
	if err != nil {
		return 0, err
	}
	return f.waitAndCleanUp(stop), nil
}
