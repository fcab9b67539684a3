// Package plugin starts plugins, each in the fence that its grant calls for, and
// replaces those that crash or hang.
package plugin

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// idleLife is how long a fenced plugin keeps its process, and its memory, with no call.
const idleLife = 5 * time.Minute

// Plugin is a configured plugin, loaded or not.
type Plugin struct {
	Name string
	// Builtin is zero for a third party's plugin.
	Builtin config.Builtin
	// Config is its table in the config. What it may do comes from here, and
	// never from what it says of itself.
	Config   config.Plugin
	Manifest host.Manifest
	// Err is why an enabled plugin was not loaded.
	Err error

	program string
	cfg     *config.Config // as at the start; the keys that matter here need a restart
	log     hclog.Logger

	mu      sync.Mutex
	current *lease
	closed  bool
	// busy counts the calls under way, and lastUsed is when one last ended.
	busy     int
	lastUsed time.Time
}

// lease counts the calls that use a process, so that it can be replaced without
// failing them.
type lease struct {
	*process
	scope *scope.Scope // that it was confined by
	calls int
	idle  *time.Timer
}

// Loaded reports whether the plugin's tools and formats can be called.
func (p *Plugin) Loaded() bool { return p.Config.Enabled && p.Err == nil }

// Fenced reports whether the plugin runs in the kernel's sandbox.
func (p *Plugin) Fenced(sc *scope.Scope) bool {
	return p.Config.Access != config.AccessUnsandboxed && sc.Proof.OK
}

// State gives the plugin's access and condition, in a line for people.
func (p *Plugin) State(sc *scope.Scope) string {
	access := "access " + string(p.Config.Access)
	switch {
	case !p.Config.Enabled:
		return "off"
	case p.Err != nil:
		return access + "; NOT loaded (" + strings.ReplaceAll(p.Err.Error(), "\n", "; ") + ")"
	case p.Config.Access == config.AccessUnsandboxed:
	case !sc.Proof.OK:
		access += ", NOT fenced: on the core's checks alone"
	case p.Config.Network:
		access += ", with network"
	}
	if p.Config.Commands {
		access += ", with commands"
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current != nil && !p.current.plugin.Exited() {
		return access + "; running"
	}
	return access + "; ready"
}

// CacheDir is the folder that is the plugin's alone.
func (p *Plugin) CacheDir() string { return p.statePath("cache") }

// statePath names a file that is kept for the plugin. It can write only its cache.
func (p *Plugin) statePath(name string) string {
	return filepath.Join(p.cfg.StateDir, "plugins", p.Name, name)
}

// MustStop is the failure of a call that the plugin must not go on with.
// [Plugin.Use] ends the process, other calls and all, before it returns Err.
type MustStop struct{ Err error }

func (m MustStop) Error() string { return m.Err.Error() }

// Use runs one call on the plugin, starting it if need be. After a crash or a
// hang, the next call gets a new process.
func (p *Plugin) Use(sc *scope.Scope, call func(*host.Client) error) error {
	l, err := p.acquire(sc)
	if err != nil {
		return sdk.Errorf(sdk.Unavailable, "the plugin %s cannot start: %v", p.Name, err).WithHint("the user can run `paddock doctor`")
	}
	err = call(l.Client)
	if stop, ok := errors.AsType[MustStop](err); ok {
		err = stop.Err
		l.stop()
	}
	broken := errors.Is(err, host.ErrBroken)
	if errors.Is(err, context.Canceled) { // perhaps because it hangs
		go func() { p.release(l, !l.responsive()) }()
	} else {
		p.release(l, broken || errors.Is(err, context.DeadlineExceeded))
	}
	if broken {
		p.log.Error("the plugin crashed", "error", err)
		return sdk.Errorf(sdk.Unavailable, "the plugin %s stopped during the call", p.Name).
			WithHint("the next call starts it again; check whether this one took effect before repeating it")
	}
	return err
}

func (p *Plugin) acquire(sc *scope.Scope) (*lease, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errors.New("the server is stopping")
	}
	if l := p.current; l != nil && (l.plugin.Exited() || l.scope != sc && p.Config.Access != config.AccessUnsandboxed) {
		p.retire(l)
	}
	if p.current == nil {
		if err := os.MkdirAll(p.CacheDir(), 0o700); err != nil {
			return nil, err
		}
		started, err := p.start(sc, scope.PluginRights{Access: p.Config.Access, Network: p.Config.Network, CacheDir: p.CacheDir()})
		if err != nil {
			return nil, err
		}
		l := &lease{process: started, scope: sc}
		if p.Config.Access != config.AccessUnsandboxed { // an unsandboxed one stays, as it may hold state, such as keep_awake's
			l.idle = time.AfterFunc(idleLife, func() { p.retireIdle(l) })
		}
		p.current = l
	}
	p.current.calls++
	p.busy++
	return p.current, nil
}

func (p *Plugin) release(l *lease, failed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	l.calls--
	p.busy, p.lastUsed = p.busy-1, time.Now()
	if failed || l != p.current {
		p.retire(l)
	} else if l.idle != nil {
		l.idle.Reset(idleLife)
	}
}

// retireIdle lets a process go that has had no call for a while.
func (p *Plugin) retireIdle(l *lease) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if l == p.current && l.calls == 0 {
		p.retire(l)
	}
}

// retire gives l no more calls, and stops it once it has none.
func (p *Plugin) retire(l *lease) {
	if l == p.current {
		p.current = nil
	}
	if l.calls == 0 {
		go l.stop()
	}
}

func (p *Plugin) close() {
	p.mu.Lock()
	l := p.current
	p.current, p.closed = nil, true
	p.mu.Unlock()
	if l != nil {
		l.stop()
	}
}
