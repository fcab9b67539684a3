package explain

import (
	"encoding/json"
	"net"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// maxAsked bounds the items in the request that a hint spells out.
const maxAsked = 10

// Advisor finds the step that works for a refusal, under one scope.
type Advisor struct {
	Backend fence.Capabilities
	// Paths are the rules that refused, and Reserved those of them that nothing lifts.
	Paths    *policy.Paths
	Reserved policy.Reserved
	// Offer gives the path rules as they would be with more access, or nil if that
	// is never offered. It is nil where nothing can widen the fence or leave it.
	Offer func(fence.Access) *policy.Paths
}

// ForTool says what to do when a file tool, or open, has been refused.
func (w Advisor) ForTool(denials ...fence.Denial) string {
	return strings.Join(w.hints(denials, false), "; ")
}

// hints gives the steps for some refusals. Those that a grant would lift share one request.
func (w Advisor) hints(denials []fence.Denial, command bool) (hints []string) {
	var asked fence.Access
	for _, d := range denials[:min(len(denials), maxLines)] {
		access, hint := w.step(d, command)
		if d.Op == "set core.hookspath in" { // husky exits with 0
			hints = appendNew(hints, "the project's git hooks are not set up, so commits will skip them")
		}
		if hints = appendNew(hints, hint); asked.Len() < maxAsked {
			asked = asked.With(access)
		}
	}
	if asked.Len() == 0 {
		return hints
	}
	var request strings.Builder
	encoder := json.NewEncoder(&request)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(asked) // strings always encode
	return slices.Insert(hints, 0, "if the task needs it, call request_access "+strings.TrimSpace(request.String())+" with a why, then try again")
}

// step gives either the access that lifts a refusal, or other advice.
func (w Advisor) step(d fence.Denial, command bool) (fence.Access, string) {
	if hint := w.withinFence(d, command); hint != "" {
		return fence.Access{}, hint
	}
	if d.Rule.Key == policy.KeyUndo {
		return w.forUnsaved(d.Target)
	}
	if w.isReserved(d) {
		return fence.Access{}, "that is Paddock's own, or on one of the user's own lists, and is never offered: leave that step to the user"
	}
	if w.Offer == nil {
		return fence.Access{}, settingsAdvice(d.Rule)
	}
	if cause := needsOutside(d); cause != "" && command {
		return fence.Access{}, cause + ": " + leaveFence
	}
	for _, access := range w.candidates(d, command) {
		if paths := w.Offer(access); paths != nil && (len(access.Connect) > 0 || paths.Check(opOf(d), d.Target) == nil) {
			return access, ""
		}
	}
	return fence.Access{}, "no grant opens that: " + leaveFence
}

// forUnsaved is the step for a change that undo could not take back. A grant to
// write is a person's consent to that.
func (w Advisor) forUnsaved(name string) (fence.Access, string) {
	const rule = "what undo cannot save is not changed"
	if access := (fence.Access{Write: []string{name}}); w.Offer != nil && w.Offer(access) != nil {
		return access, rule + ": that request, for a file or its folder, asks the user to let it change for good"
	}
	return fence.Access{}, rule + ": ask the user to remove the cause, or to make the change"
}

const leaveFence = "if the user asked for this, run it with outside_sandbox and a why"

// withinFence gives the advice for refusals that more access would not lift, or need not.
func (w Advisor) withinFence(d fence.Denial, command bool) string {
	if command && !w.Backend.DistinguishesMkdir && d.Op == string(policy.Mkdir) && w.Paths.Check(policy.Mkdir, d.Target) == nil {
		return "a command cannot make a missing parent of a guarded path, but the mkdir tool can; its other contents are then writable"
	}
	if command && !w.Backend.VetsGit && d.Rule.Entry == "**/.git" && d.Op != string(policy.Rename) {
		return "here only `git`, run by that name, makes a repository, and only `rm -r` on a folder that the command names, or delete_path, deletes one"
	}
	switch d.Rule.Key {
	case policy.KeyJail:
		return "this server was started for one folder, so work inside it"
	case policy.KeyAccess:
		return "only the user can give the plugin more access, in Paddock's config.toml"
	case policy.KeyWillChange:
		return "a command changes only what was first saved for undo: run it again, or start another session, " +
			"with this path or its folder in will_change, which needs no approval"
	case policy.KeyReadOnly:
		return "this tool only looks; make the change with another"
	case fence.RulePagePort:
		return "that port is kept for `paddock ui`; use another"
	case fence.RuleDevices:
		return "disks and the user's other terminals are closed; a program that needs a terminal gets one from session_start"
	case fence.RuleSignals:
		return "a command can signal only what it started itself; end an earlier job or session with session_stop"
	case fence.RuleExecuteOnly:
		return "the fence cannot serve a program whose file may be run but not read; chmod u+r it, or have its owner make it readable"
	case fence.RuleAllowHosts:
		if d.Rule.Entry == "" {
			return w.forAnyHost(d.Rule.Key)
		} else if d.Rule.Entry != fence.NotListed {
			return "such addresses hand out credentials, and stay closed: leave that step to the user"
		}
	case fence.RuleNetwork:
		if d.Op != "connect" {
			return w.forAnyHost(d.Rule.Key)
		}
	}
	return ""
}

// forAnyHost is the advice where the fence did not learn the host's name.
func (w Advisor) forAnyHost(key string) string {
	const request = `call request_access with the host in "connect" and a why`
	switch {
	case w.Offer == nil:
		return settingsAdvice(policy.Rule{Key: key})
	case key == fence.RuleNetwork:
		return "the user has closed the network, loopback included: work offline or, if the task needs it, " + request
	}
	return "only the hosts of allow_hosts can be reached, through the proxy in $https_proxy; for another, " + request +
		"; for a program that takes no proxy, " + leaveFence
}

func (w Advisor) isReserved(d fence.Denial) bool {
	if !path.IsAbs(d.Target) {
		return false
	}
	op := opOf(d)
	if d.Op == "connect" {
		op = policy.Read
	}
	class, _ := policy.Compile(w.Reserved.Spec()).Classify(d.Target)
	return class >= policy.ReadOnly && !class.Allows(op)
}

// settingsAdvice names the setting that lifts a rule, for when nothing else does.
func settingsAdvice(rule policy.Rule) string {
	change := "add " + rule.Entry + " to except_paths"
	switch rule.Key {
	case policy.KeyCredential:
		change = "add the file to except_paths"
	case policy.KeyWritable:
		change = "add the folder to writable"
	case fence.RuleNetwork:
		change = "set network = true"
	case fence.RuleAllowHosts:
		change = "add the host to allow_hosts"
	case fence.RuleAllowSockets:
		change = "add the socket to allow_sockets"
	}
	return "this server offers no more access: do without it, or ask the user to " + change + ", under [fence] in Paddock's config.toml"
}

// needsOutside says why no one grant would see a command through, if that is so.
func needsOutside(d fence.Denial) string {
	switch entry := d.Rule.Entry; {
	case entry == "~/.ssh" && d.Op == string(policy.Read):
		return "ssh's keys stay outside the fence, where only git's remotes and signing can use them"
	case entry == "**/.git", entry == "**/.git/commondir", entry == "**/.git/config.worktree":
		return "git obeys the files that make a folder a repository or a worktree"
	}
	return ""
}

// candidates lists the requests that may lift a refusal, best first.
func (w Advisor) candidates(d fence.Denial, command bool) []fence.Access {
	switch d.Op {
	case "connect":
		if host, _, err := net.SplitHostPort(d.Target); err == nil && !path.IsAbs(d.Target) {
			d.Target = host
		}
		return []fence.Access{{Connect: []string{d.Target}}}
	case string(policy.Read):
		return []fence.Access{{Read: []string{d.Target}}}
	}
	// A folder on the way that is missing, and could not be made, must be granted too.
	target := d.Target
	for dir := path.Dir(target); !exists(dir); dir = path.Dir(dir) {
		if w.Paths.Check(policy.Mkdir, dir) != nil {
			target = dir
		}
	}
	all := []fence.Access{{Write: []string{target}}, {Read: []string{target}, Write: []string{target}}}
	switch file, dir := strings.TrimSuffix(target, ".lock"), path.Dir(target); {
	case !command:
	case strings.HasSuffix(file, "/.gitconfig"), strings.HasSuffix(file, "/git/config"): // git writes the lock, and renames it
		all = slices.Insert(all, 0, fence.Access{Write: []string{file, file + ".lock"}})
	case !exists(target) && d.Op != string(policy.Mkdir) && w.isNarrow(dir):
		// A new name may be a temporary one, which the next try would not use.
		all = slices.Insert(all, 0, fence.Access{Write: []string{dir}})
	}
	return all
}

// isNarrow reports whether a folder is closed as a whole, and is one program's or
// one project's rather than a place that many share.
func (w Advisor) isNarrow(dir string) bool {
	class, _ := w.Paths.Classify(dir)
	holdsReserved, _ := policy.Compile(w.Reserved.Spec()).Classify(dir)
	return class != policy.Free && w.Paths.Check(policy.Write, dir+"/any") != nil && holdsReserved == policy.Free && path.Dir(dir) != "/"
}

// opOf gives the operation that the rules must allow for a refused one to pass.
func opOf(d fence.Denial) policy.Op {
	switch op := policy.Op(d.Op); op {
	case policy.Read, policy.Mkdir, policy.Attr, policy.Remove, policy.Rmdir:
		return op
	case policy.Rename, policy.Link: // a regular file may go wherever one could be written
		if info, err := os.Lstat(d.Target); err != nil || !info.Mode().IsRegular() {
			return op
		}
	}
	return policy.Write
}
