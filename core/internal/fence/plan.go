// Package fence describes the kernel sandbox that commands and plugins run in.
//
// The core decides, and writes its decision down as a [Plan]. paddock-fence
// reads the plan, enforces it with the system's back end, and tells an
// [Observer] what the confined processes were refused and what they changed.
package fence

import (
	"encoding/json"
	"fmt"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// Version is the format of [Plan]. It rises when an older launcher would
// enforce less than a newer plan asks for.
const Version = 1

// PagePort is the activity page's, which no fenced process may take. A page that it served
// there could leave a service worker in the browser, and that would later see the token.
const PagePort = 8798

// A Plan is all that the launcher needs to confine one process tree. Its paths
// are absolute, with links resolved. Fields left at zero grant nothing.
type Plan struct {
	Version int `json:"v"`

	// Paths says which files may be read and changed.
	Paths policy.Spec `json:"paths"`

	// Network opens the network. When it is false, loopback is closed too.
	Network bool `json:"network,omitempty"`
	// AllowHosts narrows an open network to loopback, where a proxy admits
	// these names and "*.suffix" patterns.
	AllowHosts []string `json:"allow_hosts,omitempty"`

	// AllowSockets are unix sockets outside the fence that may be reached.
	AllowSockets []string `json:"allow_sockets,omitempty"`
	// DenySockets are folders whose sockets are never reached, whatever else
	// the plan says: tmux's and the plugins'. SocketDir is the one exception.
	DenySockets []string `json:"deny_sockets,omitempty"`
	// SocketRecord is the folder in which Linux launchers under the same rules
	// note the sockets bound inside their fences, so that one command can reach
	// a server that another started. Empty means that nothing is shared. The
	// folder may not exist yet.
	SocketRecord string `json:"socket_record,omitempty"`
	// NarrowerRecords are the records of fences with fewer grants. Their sockets
	// are in reach too, but none is noted there.
	NarrowerRecords []string `json:"narrower_records,omitempty"`
	// SocketDir is the folder in which a plugin listens for the core, or the socket
	// of a job's git relay. It is in reach even with the network closed, and never
	// enters SocketRecord.
	SocketDir string `json:"socket_dir,omitempty"`

	// NoPrograms lets the first program start, and no other after it.
	NoPrograms bool `json:"no_programs,omitempty"`

	// MayMakeGuardedParents is for Paddock's own plugins, each of whose changes the core judges
	// first. Seatbelt cannot tell mkdir from a folder that is moved in, so only
	// they may make a missing parent of a guarded path, such as .claude.
	MayMakeGuardedParents bool `json:"judged,omitempty"`

	// GitTemplate is the user's init.templateDir, whose hooks a new repository may get.
	GitTemplate string `json:"git_template,omitempty"`

	// Home is the user's home folder, under which macOS's well-known sockets lie.
	Home string `json:"home,omitempty"`
	// Guards are the optional macOS protections that work on this machine.
	Guards []Guard `json:"guards,omitempty"`

	// MaxABI caps the Landlock ABI, to exercise the fallbacks for older
	// kernels. Zero means the kernel's own.
	MaxABI int `json:"max_abi,omitempty"`

	// Env is the confined program's environment. A fenced shell had a hand in
	// it, so it must never be given to the launcher or anything else outside.
	Env []string `json:"env,omitempty"`
}

// Proxied reports whether the network is reached only through the proxy.
func (p *Plan) Proxied() bool { return p.Network && len(p.AllowHosts) > 0 }

// Validate refuses a plan in a format that this build cannot enforce.
func (p *Plan) Validate() error {
	if p.Version != Version {
		return fmt.Errorf("the fence's plan has version %d, but this launcher reads version %d", p.Version, Version)
	}
	return nil
}

// Decode reads a plan from its JSON form.
func Decode(data []byte) (*Plan, error) {
	var p Plan
	if err := json.Unmarshal(data, &p); err != nil {
		return nil, fmt.Errorf("reading the fence's plan: %w", err)
	}
	if err := p.Validate(); err != nil {
		return nil, err
	}
	return &p, nil
}

// A Guard is a macOS protection whose Seatbelt names vary between releases.
// The self-test keeps each one only if a shell still works with it.
type Guard string

// The optional guards.
const (
	GuardKeychain    Guard = "keychain"     // the Keychain's services
	GuardClipboard   Guard = "clipboard"    // the pasteboard
	GuardAppleEvents Guard = "apple_events" // scripting other apps
	GuardOpen        Guard = "lsopen"       // opening apps, files and URLs
	GuardSignals     Guard = "signals"      // signalling processes outside
	GuardLaunchd     Guard = "launchd"      // submitting launchd jobs
	GuardPreferences Guard = "preferences"  // writing apps' preferences through cfprefsd
	GuardMounts      Guard = "mounts"       // mounting a volume over a guarded path
	GuardFcntl       Guard = "fcntl"        // changing a file through a read-only descriptor
	GuardTyping      Guard = "typing"       // faking input on a terminal
	GuardProcessInfo Guard = "process_info" // reading other processes' arguments and environment
	GuardDebugging   Guard = "debugging"    // attaching a debugger to a process outside
	GuardClones      Guard = "clones"       // cloning a folder whole, with the secrets in it
	GuardCloneErrno  Guard = "clone_errno"  // makes that refusal the error on which programs copy instead
	GuardOwnerOnly   Guard = "owner_only"   // reading files in the settings places that only their owner may read
	GuardAnyCase     Guard = "any_case"     // other spellings of a name, should the kernel not fold them itself
)

// AllGuards lists every optional guard, the weightiest first.
func AllGuards() []Guard {
	return []Guard{
		GuardOpen, GuardLaunchd, GuardAppleEvents, GuardClones, GuardKeychain, GuardOwnerOnly, GuardClipboard, GuardSignals,
		GuardPreferences, GuardMounts, GuardFcntl, GuardTyping, GuardDebugging, GuardProcessInfo, GuardAnyCase, GuardCloneErrno,
	}
}
