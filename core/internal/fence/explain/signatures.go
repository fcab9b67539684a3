package explain

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// A signature is what programs print when a part of the fence that reports
// nothing has stopped them.
type signature struct {
	goos  string   // "" for any system
	clues []string // in lower case; any one will do
	hint  string
}

// cannotStart spells a refused exec of each program, as zsh, bash and env do.
func cannotStart(programs ...string) (clues []string) {
	for _, p := range programs {
		clues = append(clues, "operation not permitted: "+p+"\n", "/"+p+": operation not permitted", " "+p+": operation not permitted")
	}
	return clues
}

func signatures() []signature {
	return []signature{
		{"", []string{"sandbox_apply: operation not permitted", "sandbox initialization failed: operation not permitted"},
			"macOS sandboxes cannot nest, so turn the tool's own off: --disable-sandbox for swift, " +
				"-IDEPackageSupportDisableManifestSandbox=YES for xcodebuild, --no-sandbox for Chromium; Homebrew is for the user to run"},
		{"darwin", append(cannotStart("security"), "failed to get: -50", "failed to store: -50", "seckeychain", "keychain cannot be found"),
			"the fence probably closed the Keychain, which looks like bad credentials; ask the user to run the step that signs in"},
		{"darwin", cannotStart("ps", "top", "sudo", "su", "crontab", "at", "traceroute"),
			"setuid programs such as ps and top cannot start in the fence; session_list shows the running jobs"},
		{"darwin", append(cannotStart("open"), "lsopenurlswithrole() failed with error -54", "domain=nsosstatuserrordomain code=-54"),
			"fenced commands cannot open apps, files or URLs; the open tool can"},
		{"darwin", cannotStart("osascript", "automator", "shortcuts", "pbcopy", "pbpaste", "defaults", "screencapture", "launchctl", "tccutil"),
			"fenced commands cannot script apps, or reach the clipboard, the screen, preferences or launchd; show the user the command"},
		{"darwin", []string{"resource deadlock avoided"},
			"a file is probably only in the cloud; ask the user to download it in Finder"},
		{"linux", []string{"bwrap: ", "no usable sandbox!", "failed to move to new namespace", "unshare failed: operation not permitted", "cannot clone: operation not permitted"},
			"other sandboxes and containers cannot start in the fence, so turn the tool's own off, as with --no-sandbox for Chromium"},
		{"linux", []string{`the "no new privileges" flag is set`},
			"setuid programs gain no privileges in the fence; show the user the command"},
	}
}

func recognise(c Command, goos string) (hints []string) {
	output := strings.ToLower(strings.ReplaceAll(c.Output, "\r", "")) + "\n"
	for _, s := range signatures() {
		if (s.goos == "" || s.goos == goos) && containsAny(output, s.clues...) {
			hints = append(hints, s.hint)
		}
	}
	for line := range strings.Lines(output) {
		if containsAny(" "+line, " kill:", ":kill:", " pkill:", " kill eperm") && containsAny(line, "operation not permitted", "eperm") {
			hints = appendNew(hints, wayFor(fence.Denial{Rule: policy.Rule{Key: fence.RuleSignals}}, goos))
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
		hints = append(hints, wayFor(fence.Denial{Rule: policy.Rule{Key: fence.RuleNetwork}}, goos))
	case offline && c.Plan.Proxied() && !strings.Contains(output, "couldn't connect to server"):
		hints = append(hints, wayFor(fence.Denial{Rule: policy.Rule{Key: fence.RuleAllowHosts}}, goos))
	}
	return hints
}

func isAboutNetwork(d fence.Denial) bool {
	return d.Rule.Key == fence.RuleNetwork || d.Rule.Key == fence.RuleAllowHosts
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
