// Package doctor reports on an installation: the fence's self-test, the
// plugins and what they depend on, each fault with its fix.
package doctor

import (
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/plugin"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
	"github.com/paddock-mcp/paddock/core/internal/settings/selftest"
	"github.com/paddock-mcp/paddock/core/internal/version"
)

// Report is the whole examination. OK is about the fence alone.
type Report struct {
	OK       bool             `json:"ok"`
	Version  string           `json:"version"`
	Config   string           `json:"config"`
	Fence    selftest.Report  `json:"fence"`
	Settings []selftest.Check `json:"settings,omitempty"`
	Plugins  []selftest.Check `json:"plugins"`
	Machine  []selftest.Check `json:"machine"`
	Clients  []selftest.Check `json:"clients"`

	scope *scope.Scope
}

// Examine looks at everything, and changes nothing.
func Examine(sc *scope.Scope, plugins []*plugin.Plugin) Report {
	cfg := sc.Config
	r := Report{OK: sc.Proof.OK, Version: version.Version, Config: cfg.Path, Fence: sc.Proof, scope: sc}
	r.Settings = checkExceptions(sc)
	for _, p := range plugins {
		check := selftest.Check{Name: p.Name, OK: p.Err == nil, Detail: p.State(sc)}
		if !check.OK {
			check.Fix = "mend its table in " + cfg.Path + ", or add it again with `paddock plugin add`"
			if config.IsBuiltin(p.Name) {
				check.Fix = "install Paddock again"
			}
		}
		r.Plugins = append(r.Plugins, check)
	}
	if cfg.Terminal().Enabled {
		r.Machine = append(r.Machine, checkTmux(sc), checkLogin(sc), checkGit(sc))
	}
	r.Machine = append(r.Machine, CheckUndo(sc))
	r.Clients = checkClients(cfg.Home)
	return r
}

// Write prints the report for a person.
func (r Report) Write(w io.Writer) {
	fmt.Fprintf(w, "Paddock %s on %s/%s, with %s\n\n", r.Version, platform.Current().Name, runtime.GOARCH, r.Config)
	WriteFence(w, r.scope)
	writeParts(w, part{"settings", r.Settings}, part{"plugins", r.Plugins}, part{"machine", r.Machine}, part{"clients", r.Clients})
}

type part struct {
	title  string
	checks []selftest.Check
}

func writeParts(w io.Writer, parts ...part) {
	for _, part := range parts {
		if len(part.checks) > 0 {
			fmt.Fprintf(w, "\n%s:\n", part.title)
			writeChecks(w, part.checks)
		}
	}
}

// WriteFence prints whether the fence works, check by check.
func WriteFence(w io.Writer, sc *scope.Scope) {
	cfg := sc.Config
	report := sc.Proof
	switch {
	case report.OK:
		fmt.Fprintln(w, "fence: working")
	case cfg.Fence.OnFail == config.OnFailUnsandboxed:
		fmt.Fprintf(w, "fence: NOT working (%s)\n  commands run UNSANDBOXED (on_fail = %q)\n", report.Reason, cfg.Fence.OnFail)
	default:
		fmt.Fprintf(w, "fence: NOT working (%s)\n  commands are refused (on_fail = %q)\n", report.Reason, cfg.Fence.OnFail)
	}
	writeProof(w, report)
}

func writeProof(w io.Writer, report selftest.Report) {
	writeChecks(w, report.Checks)
	writeList(w, "built on", report.Features)
	writeList(w, "guards", report.Guards)
	writeList(w, "guards that this system rejects", report.DroppedGuards)
	writeList(w, "macOS guards that except_guards leaves out", report.ExceptedGuards)
}

func writeChecks(w io.Writer, checks []selftest.Check) {
	for _, check := range checks {
		mark := "ok  "
		if check.Skipped {
			mark = "--  "
		} else if !check.OK {
			mark = "FAIL"
		}
		fmt.Fprintf(w, "  %s %s\n", mark, strings.TrimSuffix(check.Name+": "+check.Detail, ": "))
		if check.Fix != "" {
			fmt.Fprintf(w, "       fix: %s\n", check.Fix)
		}
	}
}

func writeList[T ~string](w io.Writer, title string, items []T) {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = string(item)
	}
	if len(words) > 0 {
		fmt.Fprintf(w, "  %s: %s\n", title, strings.Join(words, "; "))
	}
}
