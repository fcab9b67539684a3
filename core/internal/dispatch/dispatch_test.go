package dispatch

import (
	"context"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/settings"
	"github.com/paddock-mcp/paddock/sdk"
)

func TestAToolThatIgnoresItsDeadlineIsAnsweredInTime(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	// With a missing config no fence is set up, and an essential tool still runs.
	holder := settings.Load(config.Options{Path: "~/missing.toml"}, "", hclog.NewNullLogger())
	synctest.Test(t, func(t *testing.T) {
		stuck := NewTool("stuck", "Stuck", "Take an hour.", sdk.ReadOnly, func(context.Context, *Call, struct{}) (string, error) {
			time.Sleep(time.Hour)
			return "", nil
		})
		stuck.Essential = true
		began := time.Now()
		reply := New(holder, Catalogue{Ready: func() []Tool { return []Tool{stuck} }}, nil, hclog.NewNullLogger()).Call(t.Context(), Request{Tool: "stuck"})
		if reply.Failure != sdk.Timeout || time.Since(began) >= 54*time.Second {
			t.Errorf("after %s came %q", time.Since(began), reply.Text)
		}
		time.Sleep(time.Hour)
		if log, _ := os.ReadFile(audit.Path(holder.Current().Config.StateDir)); !strings.Contains(string(log), `"result":"ok"`) {
			t.Errorf("the log lacks the real outcome: %s", log)
		}
	})
}
