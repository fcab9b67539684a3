package settings

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence"
)

// load starts with a config in a scratch home, and returns the function that
// rewrites it. There is no launcher, so each self-test fails at once.
func load(t *testing.T, text string) (*Holder, func(string)) {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"} {
		t.Setenv(name, home)
	}
	path := filepath.Join(home, "config.toml")
	var h *Holder
	write := func(text string) {
		if h != nil {
			_, _ = h.Current().Scope(t.Context()) // or its self-test would outlast the folder
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(text)
	h = Load(config.Options{Path: path}, home, hclog.NewNullLogger())
	t.Cleanup(func() { _, _ = h.Current().Scope(context.Background()) })
	return h, write
}

func TestABadReloadKeepsTheSettings(t *testing.T) {
	h, write := load(t, "[fence]\nnetwork = false\n")
	first := h.Current()
	write("[fence]\nno_such_key = true\n")
	if _, err := h.Reload(); err == nil || h.Current() != first {
		t.Errorf("the error is %v", err)
	}
	write("state_dir = \"~/other\"\n")
	restart, err := h.Reload()
	if now := h.Current().Config; err != nil || !slices.Equal(restart, []string{"state_dir"}) || !now.Fence.Network || now.StateDir != first.Config.StateDir {
		t.Errorf("got %q, %v and %+v", restart, err, now)
	}
	if first.Config.Fence.Network {
		t.Error("a call that had begun saw the new settings")
	}
}

func TestABadStartHasNoScopeUntilItIsMended(t *testing.T) {
	h, write := load(t, "first_mistake = 1\n")
	write("second_mistake = 1\n")
	_, _ = h.Reload()
	if _, err := h.Current().Scope(t.Context()); err == nil || !strings.Contains(err.Error(), "second_mistake") {
		t.Errorf("got %v", err)
	}
	write("")
	_, _ = h.Reload()
	if sc, err := h.Current().Scope(t.Context()); err != nil || sc.Proof.OK {
		t.Errorf("with no launcher: %v", err)
	}
}

func TestTheScopeChangesOnlyWithTheGrants(t *testing.T) {
	h, _ := load(t, "[fence]\nnetwork = false\n")
	s := h.Current()
	before, _ := s.CallScope(t.Context())
	if _, err := s.Give("", fence.Access{Connect: []string{"example.com"}}, "a test", time.Hour); err != nil {
		t.Fatal(err)
	}
	after, _ := s.CallScope(t.Context())
	again, _ := s.CallScope(t.Context())
	if before.CheckHost("example.com") == nil || after.CheckHost("example.com") != nil || after.CheckHost("example.org") == nil || again != after {
		t.Error("the grant did not open its host alone, once")
	}
}
