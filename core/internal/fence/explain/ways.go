package explain

import (
	"path"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// WayForward says what to do about a refusal under rule.
func WayForward(rule policy.Rule, backend fence.Capabilities) string {
	return wayFor(fence.Denial{Rule: rule}, backend)
}

func wayFor(d fence.Denial, backend fence.Capabilities) string {
	const lift = "; only the user can lift the rule, under [fence] in Paddock's config.toml (except_paths, for a built-in one)"
	if !backend.TellsMkdir && d.Op == string(policy.Mkdir) && isParent(d) {
		return "a command cannot make a missing parent of a guarded path, but the mkdir tool can; its other contents are then writable"
	}
	switch d.Rule.Key {
	case policy.KeyDenyPaths:
		return "denied paths hold secrets, so do without them" + lift
	case policy.KeyProtectedPaths:
		if d.Op == string(policy.Mkdir) || d.Op == string(policy.Rename) || d.Op == string(policy.Link) {
			return "protected paths and their parent folders stay as they are: use another name, or ask the user to make the change"
		}
		return "protected paths can run code outside the fence: work in the project's folder, or show the user the change to make" + lift
	case policy.KeyProtectedWrites:
		if strings.HasPrefix(d.Rule.Entry, "**/.git/") || d.Rule.Entry == "**/.git" {
			return gitWay(backend)
		}
		return "editors and other tools run what such files say, so show the user the change to make; " +
			"to check out the rest of a repository, put the lines /* and !" + d.Rule.Entry +
			" in .git/info/sparse-checkout and run git -c core.sparseCheckout=true checkout" + lift
	case policy.KeyWritable:
		return "write in a writable folder or in temp instead, or ask the user to add this folder to writable, under [fence] in Paddock's config.toml"
	case policy.KeyJail:
		return "this server was started for one folder, so work inside it"
	case policy.KeyAccess:
		return "only the user can give the plugin more access, in Paddock's config.toml"
	case policy.KeyWillChange:
		return "a command changes only what was first saved for undo: run it again, or start another session, with this path or its folder in will_change, which needs no approval"
	case policy.KeyReadOnly:
		return "this tool only looks; make the change with another"
	case fence.RuleNetwork:
		return "the user has closed the network, loopback included: work offline, or ask them to set network = true"
	case fence.RuleAllowHosts:
		return "only listed hosts can be reached, through the proxy in $https_proxy; ask the user to add the host to allow_hosts"
	case fence.RuleAllowSockets:
		return "that socket belongs to a program outside the fence; if the task needs it, ask the user to add it to allow_sockets"
	case fence.RuleDevices:
		return "disks and the user's other terminals are closed; a program that needs a terminal gets one from session_start"
	case fence.RuleSignals:
		return "a command can signal only what it started itself; end an earlier job or session with session_stop"
	}
	return ""
}

// isParent reports whether the target's name is one on the way to the rule's entry.
func isParent(d fence.Denial) bool {
	name := path.Base(d.Target)
	return name != ".git" && strings.Contains(d.Rule.Entry, "/"+name+"/")
}

func gitWay(backend fence.Capabilities) string {
	const risk = "git runs what its hooks and config name, so "
	if !backend.VetsGit {
		return risk + "ask the user to run git init, clone or config; for one command, use git -c key=value, or push to a URL"
	}
	return risk + "only plain settings (user, remotes, tracking) can be saved; " +
		"use git -c key=value for one command, or show the user the change to make"
}
