package plugin

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/settings"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// patience is how long the other plugins' tools wait for a third party's plugin
// to describe itself. One that takes longer joins them when it has.
const patience = time.Second

// A Set is the configured plugins: the built-in ones first, then the rest by name.
type Set struct {
	early, all           []*Plugin
	earlyKnown, allKnown chan struct{}
}

// Load learns the manifest of each enabled plugin, all at once and in the background.
// One that fails, or whose names clash with an earlier one's or with the reserved
// tool names, has its Err set. The built-in ones are in binDir.
func Load(current *settings.Settings, binDir string, reserved []string, inquire Inquiry, log hclog.Logger) *Set {
	s := &Set{earlyKnown: make(chan struct{}), allKnown: make(chan struct{})}
	described := map[*Plugin]chan struct{}{}
	for _, name := range current.Config.PluginNames() {
		p := &Plugin{Name: name, Builtin: config.FindBuiltin(name), Config: current.Config.Plugins[name], cfg: current.Config, log: log.Named(name)}
		p.program = cmp.Or(p.Config.Path, filepath.Join(binDir, p.Builtin.Program()))
		done := make(chan struct{})
		s.all, described[p] = append(s.all, p), done
		go func() {
			defer close(done)
			if !p.Config.Enabled {
				return
			}
			if p.Manifest, p.Err = inquire(p, current); p.Err == nil {
				p.Err = p.checkManifest()
			}
		}()
	}
	go s.gather(current, described, reserved)
	return s
}

// gather admits the plugins as their descriptions come in.
func (s *Set) gather(current *settings.Settings, described map[*Plugin]chan struct{}, reserved []string) {
	owners := map[string]string{}
	for _, name := range reserved {
		owners["tool "+name] = "the core"
	}
	admit := func(p *Plugin) {
		if <-described[p]; p.Loaded() {
			p.Err = p.claim(owners)
		}
		if p.Err != nil {
			p.log.Error("not loaded", "reason", p.Err)
		}
	}
	// A third party's plugin starts only after the self-test.
	deadline := sync.OnceValue(func() time.Time {
		_, _ = current.Scope(context.Background()) // Ask reports its error
		return time.Now().Add(patience)
	})
	var slow []*Plugin
	for _, p := range s.all {
		if p.Config.Enabled && !config.IsBuiltin(p.Name) && !closedBy(described[p], deadline()) {
			slow = append(slow, p)
			continue
		}
		admit(p)
		s.early = append(s.early, p)
	}
	close(s.earlyKnown)
	for _, p := range slow {
		admit(p)
	}
	close(s.allKnown)
}

// closedBy waits for done, and reports whether it is closed by the deadline.
func closedBy(done <-chan struct{}, deadline time.Time) bool {
	select {
	case <-done:
	case <-time.After(time.Until(deadline)):
	}
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// Early returns the plugins that did not keep the others waiting.
func (s *Set) Early() []*Plugin {
	<-s.earlyKnown
	return s.early
}

// All waits until every plugin has described itself, or failed to.
func (s *Set) All() []*Plugin {
	<-s.allKnown
	return s.all
}

// Complete reports whether [Set.All] would return at once.
func (s *Set) Complete() bool {
	select {
	case <-s.allKnown:
		return true
	default:
		return false
	}
}

// Close stops the plugins. Any that is slow to go ends with its lifeline.
func (s *Set) Close() {
	stopped := make(chan struct{})
	go func() {
		var stopping sync.WaitGroup
		for _, p := range s.all {
			stopping.Go(p.close)
		}
		stopping.Wait()
		close(stopped)
	}()
	closedBy(stopped, time.Now().Add(time.Second))
}

// Clash reports a name of the manifest's that another loaded plugin has taken.
func (s *Set) Clash(manifest host.Manifest) error {
	owners := map[string]string{}
	for _, p := range s.All() {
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
			if !p.Builtin.Yields(extension) {
				names = append(names, "extension "+extension)
			}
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
