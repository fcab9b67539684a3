package plugin

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync/atomic"
	"syscall"
)

// runner runs a plugin's program for go-plugin. go-plugin's own would hand the
// plugin our standard input, and put its socket in the shared temp folder.
type runner struct {
	cmd *exec.Cmd
	// stop ends cmd at once: a launcher needs the chance to end what it started.
	stop           syscall.Signal
	stdout, stderr io.ReadCloser
	lifeline       *os.File
	asked          atomic.Bool // to exit
	exited         chan struct{}
}

func newRunner(cmd *exec.Cmd, stop syscall.Signal) *runner {
	// Ctrl-C in a terminal is for the core, which then lets its plugins go.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Dir = "/"
	return &runner{cmd: cmd, stop: stop, exited: make(chan struct{})}
}

func (r *runner) Start(context.Context) (err error) {
	if r.stdout, err = r.cmd.StdoutPipe(); err != nil {
		return err
	}
	if r.stderr, err = r.cmd.StderrPipe(); err != nil {
		return err
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirs.Close()
	r.cmd.ExtraFiles, r.lifeline = []*os.File{theirs}, ours
	if err = r.cmd.Start(); err != nil {
		_ = ours.Close()
	}
	return err
}

// closeLifeline asks the plugin to exit, as it would if the core had died.
func (r *runner) closeLifeline() {
	r.asked.Store(true)
	_ = r.lifeline.Close()
}

func (r *runner) Kill(context.Context) error {
	if r.cmd.Process == nil {
		return nil
	}
	r.closeLifeline()
	return r.cmd.Process.Signal(r.stop)
}

func (r *runner) Wait(context.Context) error {
	defer close(r.exited)
	defer r.lifeline.Close()
	if err := r.cmd.Wait(); err != nil && !r.asked.Load() {
		return err
	}
	return nil
}

func (r *runner) ID() string {
	if r.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(r.cmd.Process.Pid)
}

func (r *runner) Name() string                  { return r.cmd.Path }
func (r *runner) Stdout() io.ReadCloser         { return r.stdout }
func (r *runner) Stderr() io.ReadCloser         { return r.stderr }
func (*runner) Diagnose(context.Context) string { return "" }

func (*runner) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
