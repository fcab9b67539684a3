// Package app assembles the core: settings, plugins, tools and the dispatcher
// that each door leads to.
package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/access"
	"github.com/paddock-mcp/paddock/core/internal/command"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/coretools"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/host"
	"github.com/paddock-mcp/paddock/core/internal/live"
	"github.com/paddock-mcp/paddock/core/internal/toolbox"
	"github.com/paddock-mcp/paddock/core/internal/undo"
)

// App is a running core.
type App struct {
	Settings   *live.Holder
	Dispatcher *dispatch.Dispatcher
	// Plugins waits until the plugins have described themselves.
	Plugins func() []*host.Plugin

	commands *command.Runner
}

// Start returns at once; the self-test and the plugins' descriptions go on in
// the background. A bad config is not an error here: see [live.Settings].Err.
func Start(options config.Options, log hclog.Logger) (*App, error) {
	binDir, err := BinDir()
	if err != nil {
		return nil, err
	}
	a := &App{Settings: live.Load(options, binDir, log), commands: command.NewRunner(log)}
	first := a.Settings.Current()

	own := coretools.Tools(a.Settings, func() []*host.Plugin { return a.Plugins() })
	a.Plugins = sync.OnceValue(func() []*host.Plugin {
		var reserved []string
		for _, tool := range own {
			reserved = append(reserved, tool.Name)
		}
		return host.Load(first, binDir, reserved, log)
	})
	tools := sync.OnceValue(func() []dispatch.Tool { return append(toolbox.Tools(a.Plugins(), a.commands), own...) })
	a.Dispatcher = dispatch.New(a.Settings, tools, log)

	go tools()
	return a, nil
}

// Tidy clears up after servers that were killed, and drops undo's expired changes.
func (a *App) Tidy(ctx context.Context) {
	settings := a.Settings.Current()
	if fence, err := settings.Fence(ctx); err == nil {
		access.Sweep(settings.Config.StateDir)
		undo.Open(settings.Config, fence.Paths).Sweep()
	}
}

// Close ends the jobs and stops the plugins. Sessions go on.
func (a *App) Close() {
	a.commands.Close()
	a.Settings.Close()
	host.Close(a.Plugins)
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
