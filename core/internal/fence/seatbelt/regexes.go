package seatbelt

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/fence"
)

// exitBadProfile is the status of sandbox-exec when a profile does not compile.
const exitBadProfile = 65

// A Regex is one that a profile cannot do without.
type Regex struct {
	Text string
	// Covers says what it stands for, as a rule in the words of the globs. Like
	// Text, it can hold names from the user's own rules.
	Covers []string
	// Profile holds this regex and no other, and allows a program to run.
	Profile Profile
}

// Regexes lists, each once, the regexes in the plan's profile when it has no
// optional guard. Seatbelt rejects a whole profile over one that it cannot
// compile, and does not say which.
func Regexes(plan *fence.Plan) (regexes []Regex) {
	bare := *plan
	bare.Guards = nil
	for _, f := range generate(&bare, Start{}).regexes {
		if text := f.strings[0]; !slices.ContainsFunc(regexes, func(r Regex) bool { return r.Text == text }) {
			var w writer
			w.begin()
			w.deny("file-write*", f)
			regexes = append(regexes, Regex{Text: text, Covers: f.covers, Profile: w.profile()})
		}
	}
	return regexes
}

// BrokenRegexes starts sandboxExec once for each of the plan's [Regexes], and
// returns those that it cannot compile.
func BrokenRegexes(ctx context.Context, plan *fence.Plan, sandboxExec string) []Regex {
	return slices.DeleteFunc(Regexes(plan), func(r Regex) bool {
		cmd := exec.CommandContext(ctx, sandboxExec, append(r.Profile.options(), "/usr/bin/true")...)
		cmd.Env = []string{}
		exit, ok := errors.AsType[*exec.ExitError](cmd.Run())
		return !ok || exit.ExitCode() != exitBadProfile
	})
}

// rejects describes the [BrokenRegexes]. If that is all of them, the fault is in
// none: this sandbox-exec compiles nothing.
func rejects(ctx context.Context, plan *fence.Plan, sandboxExec string) (described []string) {
	broken := BrokenRegexes(ctx, plan, sandboxExec)
	if len(broken) == len(Regexes(plan)) {
		return nil
	}
	for _, r := range broken {
		described = append(described, r.Text+", which stands for "+strings.Join(r.Covers, ", "))
	}
	return described
}
