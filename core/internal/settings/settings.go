// Package settings holds the config in force, with the scope and the audit log
// that follow from it, and replaces all three at once on a reload.
package settings

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/approval"
	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/secret/mask"
	"github.com/paddock-mcp/paddock/core/internal/settings/login"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
)

// Settings is one version of the settings. A call keeps the version that it
// started with.
type Settings struct {
	Config *config.Config
	Audit  *audit.Log
	// Secrets is what replies and the log must not show.
	Secrets *mask.Masker
	// Err is why the config could not be loaded. Config is then a stand-in, and
	// nothing may be done under it.
	Err error

	tested  chan struct{}
	scope   *scope.Scope
	grants  *approval.View
	widened widened
}

// Scope waits for the self-test, and for its audit record.
func (s *Settings) Scope(ctx context.Context) (*scope.Scope, error) {
	if s.Err != nil {
		return nil, s.Err
	}
	select {
	case <-s.tested:
		return s.scope, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Holder holds the current Settings.
type Holder struct {
	options config.Options
	binDir  string
	log     hclog.Logger

	reloading sync.Mutex
	current   atomic.Pointer[Settings]
}

// Load reads the settings and starts their self-test. It does not
// fail: see [Settings].Err. binDir holds Paddock's programs.
func Load(options config.Options, binDir string, log hclog.Logger) *Holder {
	h := &Holder{options: options, binDir: binDir, log: log}
	if cfg, err := config.Load(options); err == nil {
		h.adopt(cfg)
	} else {
		s := newSettings(config.Defaults(options))
		s.Err = err
		h.current.Store(s)
	}
	return h
}

// Current returns the settings for a new call.
func (h *Holder) Current() *Settings { return h.current.Load() }

// Reload reads the settings again, and lists the changed keys that need a
// restart. After an error the old settings stay.
func (h *Holder) Reload() (restartRequired []string, err error) {
	h.reloading.Lock()
	defer h.reloading.Unlock()
	next, err := config.Load(h.options)
	old := h.Current()
	if jail := old.Config.Jail; err == nil && jail != "" && next.Jail != jail {
		err = fmt.Errorf("--dir was %s and now leads to %s; only a restart moves it", jail, next.Jail)
	}
	if err != nil {
		if old.Err != nil { // later calls should name the mistake that is there now
			h.current.Store(&Settings{Config: old.Config, Audit: old.Audit, Secrets: old.Secrets, Err: err})
		}
		return nil, err
	}
	h.adopt(config.KeepStartup(old.Config, next))
	return config.RestartRequired(old.Config, next), nil
}

func newSettings(cfg *config.Config) *Settings {
	secrets := mask.New(cfg.Home)
	secrets.LearnVariables(login.Server(cfg.Home).Secrets(cfg.Fence))
	return &Settings{
		Config: cfg, Audit: audit.Open(cfg.StateDir, cfg.Audit, secrets), Secrets: secrets,
		tested: make(chan struct{}), grants: approval.Open(cfg.StateDir).View(serverID()),
	}
}

func (h *Holder) adopt(cfg *config.Config) {
	s := newSettings(cfg)
	go func() {
		defer close(s.tested)
		s.scope = scope.Prove(context.Background(), cfg, h.binDir)
		s.Secrets.LearnVariables(s.scope.LoginSecrets)
		if s.scope.LoginError != "" {
			h.log.Warn("the login shell gave no environment; commands get the server's", "error", s.scope.LoginError)
		}
		report := s.scope.Proof
		if !report.OK {
			h.log.Error("the fence is not working", "reason", report.Reason)
		}
		if err := s.Audit.SelfTest(report.OK, report.Reason); err != nil {
			h.log.Error("cannot write the audit log", "error", err)
		}
	}()
	h.current.Store(s)
}

// Close gives a self-test that is under way a moment to remove its scratch files.
func (h *Holder) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	_, _ = h.Current().Scope(ctx)
}
