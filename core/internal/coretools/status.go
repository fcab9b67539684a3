package coretools

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/doctor"
	"github.com/paddock-mcp/paddock/core/internal/plugin"
	"github.com/paddock-mcp/paddock/core/internal/plugin/jobs"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
	"github.com/paddock-mcp/paddock/core/internal/version"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

// statusDays is how many days of calls status shows.
const statusDays = 7

func statusTool(plugins func() []*plugin.Plugin) dispatch.Tool {
	calls := &audit.Tally{Days: statusDays}
	return dispatch.NewTool("status", "Paddock's status", "Whether the fence works, what it protects, the plugins, sessions and recent calls.", sdk.ReadOnly,
		func(_ context.Context, call *dispatch.Call, _ none) (sdk.Result, error) {
			var b strings.Builder
			doctor.WriteFence(&b, call.Scope)
			writeProtection(&b, call.Scope)
			writeGrants(&b, call)
			doctor.WriteSettings(&b, call.Scope)
			b.WriteString("plugins:\n")
			for _, p := range plugins() {
				fmt.Fprintf(&b, "  %s: %s\n", p.Name, p.State(call.Scope))
			}
			writeSessions(&b, jobs.Live(call.Scope))
			writeCalls(&b, calls, call.Config.StateDir)
			fmt.Fprintf(&b, "version: %s\nconfig: %s\nlog: %s", version.Version, call.Config.Path, audit.Path(call.Config.StateDir))
			return sdk.Result{Text: b.String(), Fitted: true}, nil
		})
}

// Network puts the network settings into words.
func Network(cfg *config.Config) string {
	switch {
	case !cfg.Fence.Network:
		return "off"
	case len(cfg.Fence.AllowHosts) > 0:
		return "only loopback and " + strings.Join(cfg.Fence.AllowHosts, ", ")
	}
	return "on"
}

func writeProtection(w io.Writer, sc *scope.Scope) {
	cfg := sc.Config
	lists := sc.Files.Spec().Lists()
	fmt.Fprintf(w, "writable: %s\n", strings.Join(sc.Files.Spec().Roots(), ", "))
	if cfg.Jail != "" {
		fmt.Fprintf(w, "file tools read only in: %s\n", cfg.Jail)
	}
	fmt.Fprintf(w, "protected (list_rules has the whole lists):\n  never read: %s\n  never written: %s\n  never written, anywhere: %s\n",
		sample(lists.DenyPaths), sample(lists.ProtectedPaths), sample(lists.ProtectedWrites))
	fmt.Fprintf(w, "network: %s\nprofile: %s\noutside_sandbox: %s\n", Network(cfg), cfg.Profile, cfg.Fence.OutsideSandbox)
	fmt.Fprintf(w, "undo: %s\n", doctor.CheckUndo(sc).Detail)
}

func sample(list []string) string {
	const shown = 6
	if len(list) <= shown {
		return strings.Join(list, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(list[:shown], ", "), len(list)-shown)
}

func writeSessions(w io.Writer, running []jobctl.Job) {
	if len(running) == 0 {
		fmt.Fprintln(w, "sessions: none")
		return
	}
	fmt.Fprintln(w, "sessions:")
	for _, job := range running {
		where := "fenced"
		if job.Unsandboxed != "" {
			where = "unsandboxed"
		}
		fmt.Fprintf(w, "  %s (%s): %s\n", job.Name, where, job.State)
	}
}

func writeCalls(w io.Writer, calls *audit.Tally, stateDir string) {
	summary, err := calls.Summary(stateDir)
	if err != nil {
		fmt.Fprintf(w, "calls per day: unknown (%v)\n", err)
		return
	}
	if len(summary.Days) == 0 {
		fmt.Fprintln(w, "calls per day: none yet")
		return
	}
	fmt.Fprintln(w, "calls per day:")
	for _, day := range summary.Days {
		fmt.Fprintf(w, "  %s: %d fenced, %d unsandboxed, %d refused\n", day.Date, day.Fenced, day.Unsandboxed, day.Refused)
	}
}
