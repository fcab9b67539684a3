package doctor

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
	"github.com/paddock-mcp/paddock/core/internal/settings/selftest"
	"github.com/paddock-mcp/paddock/core/internal/version"
)

// codeFence makes a block of the report in Markdown.
const codeFence = "```\n"

// WritePublic prints the report as one block that can be published. Nothing is
// searched for and taken out, which could miss something: the block is made of
// Paddock's own words and of numbers.
func (r Report) WritePublic(ctx context.Context, w io.Writer) {
	sc, cfg := r.scope, r.scope.Config
	writeVersions(w)
	defer fmt.Fprint(w, codeFence)
	shell := filepath.Base(cfg.Commands.Shell)
	if shell != "bash" && shell != "zsh" {
		shell = "another"
	}
	fmt.Fprintf(w, "shell: %s, %s\n", shell, versionOf(ctx, sc, cfg.Commands.Shell, "--version"))
	fmt.Fprintf(w, "tmux: %s\n", versionOf(ctx, sc, cfg.Terminal().Tmux, "-V"))
	f := cfg.Fence
	fmt.Fprintf(w, "settings: profile %s, network %t, undo %t, on_fail %s\n", cfg.Profile, f.Network, cfg.Undo.Enabled, f.OnFail)
	fmt.Fprintf(w, "entries: writable %d, deny_paths %d, protected_paths %d, protected_writes %d, except_paths %d, allow_hosts %d, allow_sockets %d\n",
		len(f.Writable), len(f.DenyPaths), len(f.ProtectedPaths), len(f.ProtectedWrites), len(f.ExceptPaths), len(f.AllowHosts), len(f.AllowSockets))

	proof := r.Fence
	proof.Checks = public(proof.Checks)
	if proof.OK {
		fmt.Fprintln(w, "fence: working")
	} else {
		fmt.Fprintln(w, "fence: NOT working")
	}
	writeProof(w, proof)
	if backend := platform.Current().Fence; backend.CompilesProfile && !proof.OK {
		// The user's own regexes hold the user's names.
		writeList(w, "built-in regexes that do not compile", backend.Rejects(ctx, scope.StockPlan()))
	}
	writeTimings(ctx, w, sc)

	plugins := public(r.Plugins)
	for i, check := range plugins {
		if !config.IsBuiltin(check.Name) {
			plugins[i].Name = "a third party's"
		}
	}
	writeParts(w, part{"plugins", plugins}, part{"machine", public(r.Machine)}, part{"clients", public(r.Clients)})
}

// WriteUnstarted prints the block of [Report.WritePublic] for a Paddock that cannot start.
func WriteUnstarted(w io.Writer) {
	writeVersions(w)
	fmt.Fprint(w, "Paddock cannot start. paddock doctor says why, with private paths.\n"+codeFence)
}

func writeVersions(w io.Writer) {
	var system unix.Utsname
	_ = unix.Uname(&system) // the version is then unknown
	fmt.Fprintf(w, "%sPaddock %s, built with %s\nsystem: %s, kernel %s\nCPU: %s, %d cores\n", codeFence, version.Version, runtime.Version(),
		platform.Current().Name, versionIn(system.Release[:]), runtime.GOARCH, runtime.NumCPU())
}

func writeTimings(ctx context.Context, w io.Writer, sc *scope.Scope) {
	took := sc.Proof.Took
	fmt.Fprintf(w, "\ntimings:\n  choosing the guards: %d ms\n  login capture: %d ms\n  self-test: %d ms\n",
		took.Guards.Milliseconds(), took.Login.Milliseconds(), took.Checks.Milliseconds())
	if sc.Proof.OK {
		if command, err := sc.TimeCommand(ctx); err == nil {
			fmt.Fprintf(w, "  a fenced command, with no launcher waiting: %d ms\n", command.Milliseconds())
		}
	}
	if backend := platform.Current().Fence; backend.CompilesProfile {
		fmt.Fprintf(w, "  the profile: %d bytes\n", backend.ProfileSize(new(sc.CommandPlan())))
	}
}

// versionOf asks a program, if it is safe to run outside the fence.
func versionOf(ctx context.Context, sc *scope.Scope, program, flag string) string {
	path, err := sc.FindProgram(program)
	if err != nil {
		return "not found"
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	printed, _ := exec.CommandContext(ctx, path, flag).Output() // the version is then unknown
	return versionIn(printed)
}

func versionIn(text []byte) string {
	if found := regexp.MustCompile(`(?:^| )(\d+(?:\.\d+){1,2}[a-z]?)\b`).FindSubmatch(text); found != nil {
		return string(found[1])
	}
	return "version unknown"
}

// public keeps each check's name and result, and the stock phrases in its detail.
func public(checks []selftest.Check) (kept []selftest.Check) {
	stock := stockPhrases()
	for _, c := range checks {
		phrases := slices.Compact(stock.FindAllString(strings.ToLower(c.Detail), 8))
		kept = append(kept, selftest.Check{Name: c.Name, OK: c.OK, Skipped: c.Skipped, Detail: strings.Join(phrases, "; ")})
	}
	return kept
}

// stockPhrases matches the ways in which the self-test, the system and sandbox-exec say what failed.
func stockPhrases() *regexp.Regexp {
	phrases := []string{
		`(a fenced process could|could not) (read|write|rename|connect|signal|start)`, `exit status \d{1,3}`, `signal: (killed|abort|trace|bus|segmentation)`,
		"left nothing on disk", "fails outside the fence too", "no output came back", "did not answer in time", "makes no sense",
		"sandbox-exec failed", "sandbox_apply", "unbound variable", "landlock", "seccomp", "fork/exec",
		"not installed", "no entry", "not loaded", "^off$",
	}
	const lastErrno = 133 // on Linux, which has more than macOS
	for errno := syscall.EPERM; errno <= lastErrno; errno++ {
		phrases = append(phrases, regexp.QuoteMeta(strings.ToLower(errno.Error())))
	}
	return regexp.MustCompile(strings.Join(phrases, "|"))
}
