// Package app assembles the core: settings, plugins, tools and the dispatcher
// that each door leads to.
package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/coretools"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/plugin"
	"github.com/paddock-mcp/paddock/core/internal/plugin/bridge"
	"github.com/paddock-mcp/paddock/core/internal/plugin/files"
	"github.com/paddock-mcp/paddock/core/internal/plugin/jobs"
	"github.com/paddock-mcp/paddock/core/internal/settings"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
	"github.com/paddock-mcp/paddock/core/internal/undo"
)

// App is a running core.
type App struct {
	Settings   *settings.Holder
	Dispatcher *dispatch.Dispatcher
	Plugins    *plugin.Set

	commands *jobs.Runner

	recovering sync.Mutex
	recovered  time.Time
}

// Start returns at once; the self-test and the plugins' descriptions go on in
// the background. A bad config is not an error here: see [settings.Settings].Err.
func Start(options config.Options, inquire plugin.Inquiry, log hclog.Logger) (*App, error) {
	binDir, err := BinDir()
	if err != nil {
		return nil, err
	}
	a := &App{Settings: settings.Load(options, binDir, log), commands: jobs.NewRunner(log)}
	own := coretools.Tools(a.Settings, func() []*plugin.Plugin { return a.Plugins.All() })
	var reserved []string
	for _, tool := range own {
		reserved = append(reserved, tool.Name)
	}
	a.Plugins = plugin.Load(a.Settings.Current(), binDir, reserved, inquire, log)
	a.Dispatcher = dispatch.New(a.Settings, bridge.Catalogue(a.Plugins, a.commands, own), a.revertKilledCalls, log)
	return a, nil
}

// Scope waits for the self-test of the settings in force.
func (a *App) Scope(ctx context.Context) (*scope.Scope, error) {
	return a.Settings.Current().Scope(ctx)
}

// Tidy clears up after servers that were killed, and drops undo's expired changes.
func (a *App) Tidy(ctx context.Context) {
	if sc, err := a.Scope(ctx); err == nil {
		a.revertKilledCalls(sc)
		undo.Open(sc.Config, sc.Files).Sweep()
	}
}

// WarmUp waits for a lull, and then lets the plugins fill their caches.
func (a *App) WarmUp(ctx context.Context) {
	if a.Plugins.AwaitLull(ctx) != nil {
		return
	}
	if sc, err := a.Scope(ctx); err == nil {
		a.Plugins.WarmUp(ctx, sc)
	}
}

// revertKilledCalls takes back the calls that were killed part of the way, so that no tool
// sees half of one. It looks at most once a second.
func (a *App) revertKilledCalls(sc *scope.Scope) {
	a.recovering.Lock()
	defer a.recovering.Unlock()
	if time.Since(a.recovered) < time.Second || sc.Config.Profile == config.ProfileReadonly {
		return
	}
	files.Sweep(sc.Config.StateDir)
	undo.Open(sc.Config, sc.Files).Recover()
	a.recovered = time.Now()
}

// Close ends the jobs and stops the plugins. Sessions go on.
func (a *App) Close() {
	a.commands.Close()
	a.Settings.Close()
	a.Plugins.Close()
}

// BinDir returns the folder of Paddock's programs: the one that this program
// really lies in, whatever link started it. PATH is never searched.
func BinDir() (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", fmt.Errorf("cannot find Paddock's own program: %w", err)
	}
	return filepath.Dir(self), nil
}
