// Package host starts plugins, each in the fence that its grant calls for, and
// replaces those that crash or hang.
package host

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
	"github.com/paddock-mcp/paddock/core/internal/fence/setup"
	"github.com/paddock-mcp/paddock/sdk"
	sdkhost "github.com/paddock-mcp/paddock/sdk/host"
)

// idleLife is how long a fenced plugin keeps its process, and its memory, with no call.
const idleLife = 5 * time.Minute

// Plugin is a configured plugin, loaded or not.
type Plugin struct {
	Name string
	// Grant is its table in the config. What it may do comes from here, and
	// never from what it says of itself.
	Grant    config.Plugin
	Manifest sdkhost.Manifest
	// Err is why an enabled plugin was not loaded.
	Err error

	program string
	cfg     *config.Config // as at the start; the keys that matter here need a restart
	log     hclog.Logger

	mu      sync.Mutex
	current *lease
	closed  bool
}

// lease counts the calls that use a process, so that it can be replaced without
// failing them.
type lease struct {
	*process
	fence *setup.Ready
	calls int
	idle  *time.Timer
}

// Loaded reports whether the plugin's tools and formats can be called.
func (p *Plugin) Loaded() bool { return p.Grant.Enabled && p.Err == nil }

// Fenced reports whether the plugin runs in the kernel's sandbox.
func (p *Plugin) Fenced(fence *setup.Ready) bool {
	return p.Grant.Access != config.AccessUnsandboxed && fence.Report.OK
}

// State gives the plugin's access and condition, in a line for people.
func (p *Plugin) State(fence *setup.Ready) string {
	access := "access " + string(p.Grant.Access)
	switch {
	case !p.Grant.Enabled:
		return "off"
	case p.Err != nil:
		return access + "; NOT loaded (" + strings.ReplaceAll(p.Err.Error(), "\n", "; ") + ")"
	case p.Grant.Access == config.AccessUnsandboxed:
	case !fence.Report.OK:
		access += ", NOT fenced: on the core's checks alone"
	case p.Grant.Network:
		access += ", with network"
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current != nil && !p.current.plugin.Exited() {
		return access + "; running"
	}
	return access + "; ready"
}

// CacheDir is the folder that is the plugin's alone.
func (p *Plugin) CacheDir() string { return filepath.Join(p.cfg.StateDir, "plugins", p.Name, "cache") }

// Use runs one call on the plugin, starting it if need be. After a crash or a
// hang, the next call gets a new process.
func (p *Plugin) Use(fence *setup.Ready, call func(*sdkhost.Client) error) error {
	l, err := p.acquire(fence)
	if err != nil {
		return sdk.Errorf(sdk.Unavailable, "the plugin %s cannot start: %v", p.Name, err).WithHint("the user can run `paddock doctor`")
	}
	err = call(l.Client)
	broken := errors.Is(err, sdkhost.ErrBroken)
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

func (p *Plugin) acquire(fence *setup.Ready) (*lease, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errors.New("the server is stopping")
	}
	if l := p.current; l != nil && (l.plugin.Exited() || l.fence != fence && p.Grant.Access != config.AccessUnsandboxed) {
		p.retire(l)
	}
	if p.current == nil {
		if err := os.MkdirAll(p.CacheDir(), 0o700); err != nil {
			return nil, err
		}
		started, err := p.start(fence, setup.Grant{Access: p.Grant.Access, Network: p.Grant.Network, CacheDir: p.CacheDir()})
		if err != nil {
			return nil, err
		}
		l := &lease{process: started, fence: fence}
		if p.Grant.Access != config.AccessUnsandboxed { // which may be holding something, as keep_awake does
			l.idle = time.AfterFunc(idleLife, func() { p.rest(l) })
		}
		p.current = l
	}
	p.current.calls++
	return p.current, nil
}

func (p *Plugin) release(l *lease, failed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	l.calls--
	if failed || l != p.current {
		p.retire(l)
	} else if l.idle != nil {
		l.idle.Reset(idleLife)
	}
}

// rest lets a process go that has had no call for a while.
func (p *Plugin) rest(l *lease) {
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

// Close stops the plugins. Any that is slow to load or to go ends with its lifeline.
func Close(plugins func() []*Plugin) {
	stopped := make(chan struct{})
	go func() {
		var stopping sync.WaitGroup
		for _, p := range plugins() {
			stopping.Go(p.close)
		}
		stopping.Wait()
		close(stopped)
	}()
	select {
	case <-stopped:
	case <-time.After(time.Second):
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
