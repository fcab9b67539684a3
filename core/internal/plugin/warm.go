package plugin

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
	"github.com/paddock-mcp/paddock/sdk/host"
)

const (
	// lull is how long no plugin must have been used before any is warmed up.
	lull      = 20 * time.Second
	maxWarmUp = 5 * time.Minute
)

// AwaitLull returns once no plugin has been used for a while, or with ctx's error.
func (s *Set) AwaitLull(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(lull):
		}
		if !slices.ContainsFunc(s.All(), (*Plugin).usedOfLate) {
			return nil
		}
	}
}

func (p *Plugin) usedOfLate() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.busy > 0 || time.Since(p.lastUsed) < lull
}

// WarmUp lets each plugin that asks for it fill its cache, unless a server has
// done so for this version of its program.
func (s *Set) WarmUp(ctx context.Context, sc *scope.Scope) {
	for _, p := range s.All() {
		if !p.Loaded() || !p.Manifest.WarmsUp {
			continue
		}
		if err := p.once(func() error { return p.warmUp(ctx, sc) }); err != nil && ctx.Err() == nil {
			p.log.Warn("not warmed up", "error", err)
		}
	}
}

// once runs work unless it has succeeded, or is under way, for the program as it is now.
// The mark of that lies beside the cache, where the plugin cannot write.
func (p *Plugin) once(work func() error) error {
	program, err := os.Stat(p.program)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(p.CacheDir(), 0o700); err != nil {
		return err
	}
	mark := p.statePath(fmt.Sprintf("warmed-%d-%d", program.Size(), program.ModTime().Unix()))
	if err := os.Mkdir(mark, 0o700); os.IsExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	if err = work(); err != nil {
		_ = os.Remove(mark) // If it stays, the first call does the work.
	}
	return err
}

// warmUp uses a process of its own, so that the memory that it takes is given back.
func (p *Plugin) warmUp(ctx context.Context, sc *scope.Scope) error {
	started, err := p.start(sc, scope.PluginRights{Access: config.AccessNone, CacheDir: p.CacheDir()})
	if err != nil {
		return err
	}
	defer started.stop()
	ctx, cancel := context.WithTimeout(ctx, maxWarmUp)
	defer cancel()
	return started.WarmUp(ctx, &host.Call{CacheDir: p.CacheDir(), Settings: p.Config.Settings})
}
