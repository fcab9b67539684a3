package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/paddock-mcp/paddock/core/internal/plugin/jobs"
)

type attachCmd struct {
	Name string `arg:"" help:"A session, or a job such as run-1a2b."`
}

func (c *attachCmd) Run(ctx context.Context, f *flags) error {
	cfg, err := f.load()
	if err != nil {
		return err
	}
	if !jobs.ValidName(c.Name) {
		return fmt.Errorf("%q is no session's name, which is 1 to 40 letters, digits, _ and -", c.Name)
	}
	if found, err := jobs.Tail(ctx, os.Stdout, cfg.StateDir, c.Name); found {
		return err
	}

	settings := cfg.Terminal()
	tmux, err := exec.LookPath(settings.Tmux)
	if err != nil {
		return fmt.Errorf("there is no job %s, and sessions need tmux: %w", c.Name, err)
	}
	server, session := []string{"-f", os.DevNull, "-L", settings.TmuxSocket}, "="+c.Name // "=" rules out a prefix
	if exec.CommandContext(ctx, tmux, slices.Concat(server, []string{"has-session", "-t", session})...).Run() != nil {
		return fmt.Errorf("there is no session or job %s; `paddock call session_list` shows those there are", c.Name)
	}
	// tmux will not attach from inside another tmux if it can tell.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "TMUX=") })
	return syscall.Exec(tmux, slices.Concat([]string{"tmux", "-u"}, server, []string{"attach-session", "-E", "-t", session}), env)
}
