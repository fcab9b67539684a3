package plugin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/launcher"
	"github.com/paddock-mcp/paddock/core/internal/settings"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// Inspect asks a program that is not in the config what it is, with no access.
// It must have this SHA-256.
func Inspect(current *settings.Settings, program, sha string, log hclog.Logger) (host.Manifest, error) {
	p := &Plugin{Config: config.Plugin{SHA256: sha}, program: program, cfg: current.Config, log: log}
	return Ask(p, current)
}

// Ask starts the plugin just for its manifest. A third party's has no
// access meanwhile, in a fence that has been proved. The built-in ones are
// Paddock's own code and are given no input, so the tool list need not wait for
// the self-test.
func Ask(p *Plugin, current *settings.Settings) (host.Manifest, error) {
	var sc *scope.Scope
	grant := scope.PluginRights{Access: config.AccessUnsandboxed}
	if !config.IsBuiltin(p.Name) {
		var err error
		if sc, err = current.Scope(context.Background()); err != nil {
			return host.Manifest{}, err
		}
		if sc.Proof.OK || p.Config.Access != config.AccessUnsandboxed {
			grant.Access = config.AccessNone
		}
	}
	described, err := p.start(sc, grant)
	if err != nil {
		return host.Manifest{}, err
	}
	go described.stop()
	return described.manifest, nil
}

func (p *Plugin) checkManifest() error {
	levels := []config.Access{config.AccessNone, config.AccessRead, config.AccessWrite, config.AccessUnsandboxed}
	needs := p.Manifest.Needs
	switch {
	case p.Manifest.Name != p.Name:
		return fmt.Errorf("its program calls itself %q", p.Manifest.Name)
	case slices.Index(levels, config.Access(needs.Access())) > slices.Index(levels, p.Config.Access):
		return fmt.Errorf("it needs access = %q, and was granted %q", needs.Access(), p.Config.Access)
	case needs.Commands && !p.Config.Commands && p.Config.Access != config.AccessUnsandboxed:
		return errors.New("it needs commands = true, which it was not granted")
	case needs.Network && !p.Config.Network && p.Config.Access != config.AccessUnsandboxed:
		return errors.New("it needs network = true, which it was not granted")
	}
	return nil
}

// start runs the plugin's program with a grant. sc may be nil if the grant
// is unsandboxed.
func (p *Plugin) start(sc *scope.Scope, grant scope.PluginRights) (*process, error) {
	unsandboxed := grant.Access == config.AccessUnsandboxed
	if !config.IsBuiltin(p.Name) {
		if !unsandboxed && !sc.Proof.OK {
			return nil, fmt.Errorf("the fence is not working (%s)", sc.Proof.Reason)
		}
		if err := p.checkHash(); err != nil {
			return nil, err
		}
	}
	socketRoot, err := scope.SocketRoot(p.cfg)
	if err != nil {
		return nil, err
	}
	return startProcess(socketRoot, func(handshake []string, socketDir string) (*runner, error) {
		cmd := exec.Command(p.program)
		if unsandboxed {
			cmd.Env = append(os.Environ(), handshake...)
			return newRunner(cmd, syscall.SIGKILL), nil
		}
		grant.Program, grant.SocketDir, grant.Builtin = p.program, socketDir, config.IsBuiltin(p.Name)
		plan := sc.PluginPlan(grant)
		plan.Env = append(slices.Clip(plan.Env), handshake...)
		if !sc.Proof.OK { // a built-in plugin then relies on the core's checks alone
			cmd.Env = plan.Env
			return newRunner(cmd, syscall.SIGKILL), nil
		}
		cmd, err := launcher.Command(sc.Launcher, plan, []string{p.program})
		if err != nil {
			return nil, err
		}
		return newRunner(cmd, syscall.SIGTERM), nil
	}, p.log)
}

func (p *Plugin) checkHash() error {
	sha, err := hashOf(p.program)
	if err == nil && !strings.EqualFold(sha, p.Config.SHA256) {
		err = fmt.Errorf("%s has changed: its sha256 is not the one in the config; `paddock plugin add` pins a new one", p.program)
	}
	return err
}

func hashOf(program string) (string, error) {
	f, err := os.Open(program)
	if err != nil {
		return "", err
	}
	defer f.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, f); err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}
