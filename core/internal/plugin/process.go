package plugin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	pluginrunner "github.com/hashicorp/go-plugin/runner"

	"github.com/paddock-mcp/paddock/core/internal/printable"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// startTimeout is how long a plugin has to start and describe itself.
const startTimeout = 8 * time.Second

// process is one running copy of a plugin.
type process struct {
	*host.Client
	manifest host.Manifest
	plugin   *goplugin.Client
	runner   *runner
}

// starter makes the runner for a plugin, given the variables of go-plugin's
// handshake and the folder for its socket.
type starter func(handshake []string, socketDir string) (*runner, error)

func startProcess(socketRoot string, start starter, log hclog.Logger) (*process, error) {
	p := &process{}
	printed := &output{log: log.StandardWriter(&hclog.StandardLoggerOptions{InferLevels: true, InferLevelsWithTimestamp: true})}
	cfg := host.ClientConfig()
	cfg.Logger = hclog.NewNullLogger() // it would log the plugin's output without bound
	cfg.Stderr, cfg.SyncStdout, cfg.SyncStderr = printed, printed, printed
	cfg.SkipHostEnv, cfg.StartTimeout = true, startTimeout
	cfg.UnixSocketConfig = &goplugin.UnixSocketConfig{TempDir: socketRoot}
	var socketDir string
	cfg.RunnerFunc = func(_ hclog.Logger, spec *exec.Cmd, dir string) (_ pluginrunner.Runner, err error) {
		socketDir = dir
		p.runner, err = start(spec.Env, dir)
		return ownSocket{p.runner, dir}, err
	}
	p.plugin = goplugin.NewClient(cfg)

	err := p.connect()
	// Once connected, the socket needs no name: nobody else can reach it, and a
	// killed server leaves nothing behind.
	if socketDir != "" {
		_ = os.RemoveAll(socketDir)
	}
	if err != nil {
		p.stop()
		return nil, explainStart(err, printed.start())
	}
	return p, nil
}

func (p *process) connect() (err error) {
	if p.Client, err = host.Connect(p.plugin); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	p.manifest, err = p.Describe(ctx)
	return err
}

// responsive reports whether the process still answers.
func (p *process) responsive() bool {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	_, err := p.Describe(ctx)
	return err == nil
}

// explainStart shortens go-plugin's account of a failed start.
func explainStart(err error, printed string) error {
	text := strings.Join(strings.Fields(err.Error()), " ")
	switch {
	case strings.Contains(strings.ToLower(text), "incompatible api version"):
		return fmt.Errorf("it speaks another protocol: %s", text)
	case strings.Contains(text, "Unrecognized remote plugin message"), strings.Contains(text, "exited before"):
		if text = "it did not answer as a plugin"; printed != "" {
			text += ": " + printed
		}
	}
	return errors.New(printable.Line(text)) // it may quote the plugin, on a terminal
}

// stop ends the process, and returns when it has gone.
func (p *process) stop() {
	const patience = 200 * time.Millisecond
	if p.runner == nil || p.runner.cmd.Process == nil {
		return
	}
	p.runner.closeLifeline()
	select {
	case <-p.runner.exited:
	case <-time.After(patience):
		_ = p.runner.Kill(context.Background()) // it fails only if the process has gone
	}
	p.plugin.Kill()
}

// ownSocket holds a plugin to a socket in the folder that it was given. The
// address comes from the plugin, and the core is outside the fence.
type ownSocket struct {
	*runner
	dir string
}

func (s ownSocket) PluginToHost(network, address string) (string, string, error) {
	info, err := os.Lstat(address)
	if network != "unix" || filepath.Dir(address) != s.dir || err != nil || info.Mode().Type() != os.ModeSocket {
		return "", "", fmt.Errorf("it listens on %q, which is not a socket in its own folder", address)
	}
	return network, address, nil
}
