package explain

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/fence"
)

// nestedSeatbelt is recognised with either back end, as no other cause prints it.
func nestedSeatbelt() fence.Symptom {
	return fence.Symptom{
		Clues: []string{"sandbox_apply: operation not permitted", "sandbox initialization failed: operation not permitted"},
		Advice: "macOS sandboxes cannot nest, so turn the tool's own off: --disable-sandbox for swift, " +
			"-IDEPackageSupportDisableManifestSandbox=YES for xcodebuild, --no-sandbox for Chromium; Homebrew is for the user to run",
	}
}

// recognise gives the advice for each known symptom in a command's output.
func recognise(c Command) (hints []string) {
	output := strings.ToLower(strings.ReplaceAll(c.Output, "\r", "")) + "\n"
	for _, s := range append([]fence.Symptom{nestedSeatbelt()}, c.Backend.Symptoms...) {
		if s.ShowsIn(output) && (s.Guard == "" || c.Plan != nil && slices.Contains(c.Plan.Guards, s.Guard)) {
			hints = append(hints, s.Advice)
		}
	}
	if c.Plan == nil || slices.ContainsFunc(c.Denials, isAboutNetwork) {
		return hints
	}
	// A look-up that cannot be made fails like one for a name that does not exist.
	offline := containsAny(output,
		"could not resolve host", "failure in name resolution", "nodename nor servname", "name or service not known",
		"eai_again", "enotfound", "no such host", "connect eperm", "connect eacces", "listen eperm", "listen eacces",
		"connect: operation not permitted", "bind: operation not permitted", "socket: permission denied", "couldn't connect to server")
	switch {
	case offline && !c.Plan.Network:
		hints = append(hints, c.forAnyHost(fence.RuleNetwork))
	case offline && c.Plan.Proxied() && !strings.Contains(output, "couldn't connect to server"):
		hints = append(hints, c.forAnyHost(fence.RuleAllowHosts))
	}
	return hints
}

func isAboutNetwork(d fence.Denial) bool {
	return d.Rule.Key == fence.RuleNetwork || d.Rule.Key == fence.RuleAllowHosts
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
