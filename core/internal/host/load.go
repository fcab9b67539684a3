package host

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence/setup"
	"github.com/paddock-mcp/paddock/core/internal/launcher"
	"github.com/paddock-mcp/paddock/core/internal/live"
	sdkhost "github.com/paddock-mcp/paddock/sdk/host"
)

// Load asks each enabled plugin to describe itself, all at once, and lets them
// go. One that fails, or whose names clash with an earlier one's or with the
// reserved tool names, has its Err set. The built-in ones are in binDir.
func Load(settings *live.Settings, binDir string, reserved []string, log hclog.Logger) []*Plugin {
	cfg := settings.Config
	var plugins []*Plugin
	var describing sync.WaitGroup
	for _, name := range cfg.PluginNames() {
		p := &Plugin{Name: name, Grant: cfg.Plugins[name], program: cfg.Plugins[name].Path, cfg: cfg, log: log.Named(name)}
		if config.IsBuiltin(name) {
			p.program = filepath.Join(binDir, "paddock-"+name)
		}
		plugins = append(plugins, p)
		if p.Grant.Enabled {
			describing.Go(func() {
				if p.Manifest, p.Err = p.describe(settings); p.Err == nil {
					p.Err = p.checkManifest()
				}
			})
		}
	}
	describing.Wait()

	owners := map[string]string{}
	for _, name := range reserved {
		owners["tool "+name] = "the core"
	}
	for _, p := range plugins {
		if p.Loaded() {
			p.Err = p.claim(owners)
		}
		if p.Err != nil {
			p.log.Error("not loaded", "reason", p.Err)
		}
	}
	return plugins
}

// Inspect asks a program that is not in the config what it is, with no access.
// It must have this SHA-256.
func Inspect(settings *live.Settings, program, sha string, log hclog.Logger) (sdkhost.Manifest, error) {
	p := &Plugin{Grant: config.Plugin{SHA256: sha}, program: program, cfg: settings.Config, log: log}
	return p.describe(settings)
}

// describe starts the plugin just for its manifest. A third party's has no
// access meanwhile, in a fence that has been proved. The built-in ones are
// Paddock's own code and are given no input, so the tool list need not wait for
// the self-test.
func (p *Plugin) describe(settings *live.Settings) (sdkhost.Manifest, error) {
	var fence *setup.Ready
	grant := setup.Grant{Access: config.AccessUnsandboxed}
	if !config.IsBuiltin(p.Name) {
		var err error
		if fence, err = settings.Fence(context.Background()); err != nil {
			return sdkhost.Manifest{}, err
		}
		if fence.Report.OK || p.Grant.Access != config.AccessUnsandboxed {
			grant.Access = config.AccessNone
		}
	}
	described, err := p.start(fence, grant)
	if err != nil {
		return sdkhost.Manifest{}, err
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
	case slices.Index(levels, config.Access(needs.Access())) > slices.Index(levels, p.Grant.Access):
		return fmt.Errorf("it needs access = %q, and was granted %q", needs.Access(), p.Grant.Access)
	case needs.Network && !p.Grant.Network && p.Grant.Access != config.AccessUnsandboxed:
		return fmt.Errorf("it needs network = true, which it was not granted")
	}
	return nil
}

// Clash reports a name of the manifest's that another loaded plugin has taken.
func Clash(manifest sdkhost.Manifest, plugins []*Plugin) error {
	owners := map[string]string{}
	for _, p := range plugins {
		if p.Loaded() && p.Name != manifest.Name {
			_ = p.claim(owners) // loaded plugins do not clash
		}
	}
	return (&Plugin{Name: manifest.Name, Manifest: manifest}).claim(owners)
}

// claim takes the plugin's tool names and extensions, all or none.
func (p *Plugin) claim(owners map[string]string) error {
	var names []string
	for _, tool := range p.Manifest.Tools {
		names = append(names, "tool "+tool.Name)
	}
	for _, format := range p.Manifest.Formats {
		for _, extension := range format.Extensions {
			names = append(names, "extension "+extension)
		}
	}
	for _, name := range names {
		if owner, taken := owners[name]; taken {
			return fmt.Errorf("the %s already belongs to %s", name, owner)
		}
	}
	for _, name := range names {
		owners[name] = p.Name
	}
	return nil
}

// start runs the plugin's program with a grant. fence may be nil if the grant
// is unsandboxed.
func (p *Plugin) start(fence *setup.Ready, grant setup.Grant) (*process, error) {
	unsandboxed := grant.Access == config.AccessUnsandboxed
	if !config.IsBuiltin(p.Name) {
		if !unsandboxed && !fence.Report.OK {
			return nil, fmt.Errorf("the fence is not working (%s)", fence.Report.Reason)
		}
		if err := p.checkHash(); err != nil {
			return nil, err
		}
	}
	socketRoot, err := setup.SocketRoot(p.cfg)
	if err != nil {
		return nil, err
	}
	return startProcess(socketRoot, func(handshake []string, socketDir string) (*runner, error) {
		cmd := exec.Command(p.program)
		if unsandboxed {
			cmd.Env = append(os.Environ(), handshake...)
			return newRunner(cmd, syscall.SIGKILL), nil
		}
		grant.Program, grant.SocketDir = p.program, socketDir
		plan := fence.PluginPlan(grant)
		plan.Env = append(slices.Clip(plan.Env), handshake...)
		if !fence.Report.OK { // a built-in plugin then relies on the core's checks alone
			cmd.Env = plan.Env
			return newRunner(cmd, syscall.SIGKILL), nil
		}
		cmd, err := launcher.Command(fence.Launcher, plan, []string{p.program})
		if err != nil {
			return nil, err
		}
		return newRunner(cmd, syscall.SIGTERM), nil
	}, p.log)
}

func (p *Plugin) checkHash() error {
	sha, err := hashOf(p.program)
	if err == nil && !strings.EqualFold(sha, p.Grant.SHA256) {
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
