package desktop

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Process is a program that was started in a session of its own, so that it can outlive Paddock.
type Process struct {
	cmd   *exec.Cmd
	ended chan struct{}
	// output is set before ended is closed.
	output string
}

// Start runs the program at argv[0]. Nothing that a fenced command can write steers it: it starts
// in /, and its PATH has no folder that such a command could add a program to.
func Start(ctx context.Context, h Host, argv ...string) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// A pipe would break the program when this process ends, so its output goes to a nameless file.
	log, err := os.CreateTemp(h.CacheDir(), "output")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(log.Name()) // at worst a file stays in the cache
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = "/", environment(ctx, h), log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		log.Close()
		return nil, err
	}
	p := &Process{cmd: cmd, ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		defer log.Close()
		_ = cmd.Wait() // ExitCode has the outcome
		output, _ := io.ReadAll(io.NewSectionReader(log, 0, 1<<20))
		p.output = strings.TrimSpace(string(output))
	}()
	return p, nil
}

// Ended waits up to limit for the program to end, and reports whether it has.
func (p *Process) Ended(ctx context.Context, limit time.Duration) bool {
	select {
	case <-p.ended:
	case <-ctx.Done():
	case <-time.After(limit):
	}
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Kill ends the program and waits for that.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.ended
}

// ExitCode is the status of a program that has ended.
func (p *Process) ExitCode() int { return p.cmd.ProcessState.ExitCode() }

// Output is what a program that has ended wrote.
func (p *Process) Output() string { return p.output }

// Failure says how a program that has ended failed.
func (p *Process) Failure() string {
	text := filepath.Base(p.cmd.Path) + " ended with " + p.cmd.ProcessState.String()
	if p.output == "" {
		return text
	}
	return text + ": " + strings.ToValidUTF8(p.output[max(0, len(p.output)-500):], "")
}

func environment(ctx context.Context, h Host) []string {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "PLUGIN_") || strings.HasPrefix(pair, "PADDOCK_PLUGIN")
	})
	folders := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool {
		info, err := h.Resolve(ctx, filepath.Join(folder, "program"))
		return !filepath.IsAbs(folder) || err != nil || info.Writable
	})
	return append(env, "PATH="+strings.Join(append(folders, "/usr/bin", "/bin"), ":"))
}
