package fence

import "github.com/paddock-mcp/paddock/core/internal/policy"

// An Observer follows a confined process tree. Its methods are called from
// many threads at once. macOS has no broker, so there it hears only of the
// proxy's refusals.
type Observer interface {
	// Denied is told of an operation that the fence refused.
	Denied(Denial)
	// Changing is called, and returns, before the change is made. An error stops
	// the change. It may serve a [Truncate] by putting an empty file in the old one's place.
	Changing(Change) error
	// Command numbers the command that is running. In a session it rises with each line.
	Command() int
}

// Unobserved is an [Observer] that takes no notice.
type Unobserved struct{}

// Denied does nothing.
func (Unobserved) Denied(Denial) {}

// Changing does nothing.
func (Unobserved) Changing(Change) error { return nil }

// Command is always the first.
func (Unobserved) Command() int { return 0 }

// A Denial is one operation that the fence refused.
type Denial struct {
	Op     string      `json:"op"`     // a verb: "read", "write", "connect"…
	Target string      `json:"target"` // a real path, a host or a process
	Rule   policy.Rule `json:"rule"`
	// Checkout says that git was changing its work tree, and has left that half done.
	Checkout bool `json:"checkout,omitempty"`
}

// DenialOf gives the denial for a refusal by the path rules.
func DenialOf(r *policy.Refusal) Denial {
	return Denial{Op: string(r.Op), Target: r.Path, Rule: r.Rule}
}

// String gives "write /home/ada/.zshrc (protected_paths: ~/.zshrc)".
func (d Denial) String() string {
	return d.Op + " " + d.Target + " (" + d.Rule.String() + ")"
}

// The [policy.Rule] keys of denials that no path rule explains. Each is named for
// the setting that lifts it, where there is one.
const (
	RuleNetwork      = "network"
	RuleAllowHosts   = "allow_hosts"
	RuleAllowSockets = "allow_sockets"
	RuleDevices      = "devices"
	RuleSignals      = "signals"
	RuleExecuteOnly  = "execute-only"
	RulePagePort     = "the activity page"
)

// NotListed is the [policy.Rule].Entry of a host or a socket that its list lacks.
const NotListed = "not listed"

// A Change is one alteration of the file system. Its paths are real ones.
type Change struct {
	Op   ChangeOp `json:"op"`
	Path string   `json:"path"`
	To   string   `json:"to,omitempty"` // the new name, for a [Rename]
}

// A ChangeOp is a kind of [Change].
type ChangeOp string

// The kinds of change.
const (
	Create   ChangeOp = "create"   // a new file, folder or link
	Write    ChangeOp = "write"    // an existing file is opened for writing, or resized
	Append   ChangeOp = "append"   // it is opened only to be added to; anything else is announced again
	Truncate ChangeOp = "truncate" // it is emptied
	Remove   ChangeOp = "remove"   // a name is deleted
	Rename   ChangeOp = "rename"   // Path moves to To, replacing what is there
	Attr     ChangeOp = "attr"     // the mode or other attributes change
)
