package sdktest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/paddock-mcp/paddock/sdk"
)

func (c *core) Run(ctx context.Context, command sdk.Command) (sdk.Outcome, error) {
	argv := command.Argv
	switch needs := c.manifest.Needs; {
	case !needs.Commands && !needs.Unsandboxed:
		return sdk.Outcome{}, refusal("a command", "the plugin does not declare Needs.Commands")
	case (command.Line == "") == (len(argv) == 0):
		return sdk.Outcome{}, sdk.Errorf(sdk.InvalidArgument, "a command is a line, or a program with arguments")
	case command.Line != "":
		argv = []string{"/bin/sh", "-c", command.Line}
	}
	ctx, cancel := context.WithTimeout(ctx, min(cmp.Or(command.Timeout, c.Limits.Wait), c.Limits.CommandTimeoutMax))
	defer cancel()

	var output, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, cmp.Or(c.Programs[argv[0]], argv[0]), argv[1:]...)
	cmd.Dir, cmd.Env = c.Path(command.Dir), append(os.Environ(), "HOME="+c.Dir, "PADDOCK=1")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(command.Stdin), &output, &output
	if command.SplitStderr {
		cmd.Stderr = &stderr
	}
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, 100*time.Millisecond
	if err := cmd.Run(); cmd.ProcessState == nil {
		return sdk.Outcome{}, sdk.Errorf(sdk.NotFound, "nothing ran: %v", err)
	}
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // most commands leave nothing running

	outcome := sdk.Outcome{
		Exit:   cmd.ProcessState.ExitCode(),
		Output: output.Next(sdk.MaxOutput), Stderr: stderr.Next(sdk.MaxOutput),
	}
	outcome.Truncated = output.Len()+stderr.Len() > 0
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		outcome.Exit = 128 + int(status.Signal())
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			outcome.Exit, outcome.TimedOut = 124, true
		}
	}
	return outcome, nil
}
