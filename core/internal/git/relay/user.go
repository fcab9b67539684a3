package relay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// A user is the user's global git config, and the programs that it leads to. No fenced
// command can change either.
type user struct {
	paths *policy.Paths
	home  string
	// always are the settings that hold everywhere. ever has those of conditional includes too.
	always, ever []gitconfig.Setting
}

// user fails if the credentials are not to be used.
func (r *relay) user() (*user, error) {
	if !r.Credentials {
		return nil, errors.New("this command may not use the user's git credentials")
	}
	home := os.Getenv("HOME")
	read := func(file string) string {
		text, _ := os.ReadFile(file) // git too does without what it cannot read
		return string(text)
	}
	files := gitconfig.GlobalFiles(home, os.Getenv)
	for _, file := range gitconfig.Obeyed(files, home, read) {
		if !r.paths.OutOfReach(file) {
			return nil, fmt.Errorf("the user's git credentials are not used while a fenced command can change %s, which their git obeys; "+
				"if that file is new, call reload_config", file)
		}
	}
	return &user{r.paths, home, gitconfig.Load(files, home, false, read), gitconfig.Load(files, home, true, read)}, nil
}

// get gives the value of a key, or "".
func (u *user) get(key string) string {
	for _, s := range slices.Backward(u.always) {
		if s.Key == key {
			return s.Value
		}
	}
	return ""
}

// has reports whether the user gives a key this value, if only on some condition.
func (u *user) has(key, value string) bool {
	return slices.Contains(u.ever, gitconfig.Setting{Key: key, Value: value})
}

// command prepares a program to run with no terminal, and so with nowhere to prompt. It gets
// this process's environment and folder, and ends with all its children when ctx does.
func (u *user) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, gitconfig.Expand(program, u.home), args...)
	if cmd.Err == nil && (!filepath.IsAbs(cmd.Path) || !u.paths.OutOfReach(cmd.Path)) {
		cmd.Err = fmt.Errorf("%s is not used, because a fenced command could replace it", cmd.Path)
	}
	cmd.Env = append(os.Environ(),
		"GIT_DIR="+os.DevNull, "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never",
		"xcrun_nocache=1", // Apple's git finds itself by a cache in temp, which the fence writes
	)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second // an agent that it starts may keep its streams
	return cmd
}

// exitStatus tells a program that failed from one that could not run.
func exitStatus(err error) (int, error) {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return max(exit.ExitCode(), 1), nil
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return 0, nil
	}
	return 0, err
}
