package sdk

import (
	"context"
	"time"

	"github.com/paddock-mcp/paddock/sdk/internal/wire"
)

// Command is something for Paddock to run.
type Command struct {
	// Line is a line for the user's shell. Argv, in its place, is a program and
	// its arguments, run with no shell: use it for text that came from the model.
	Line string   `json:"line,omitempty"`
	Argv []string `json:"argv,omitempty"`
	// Dir is where it runs. It is read as a tool's path is; empty means [Call.Dir].
	Dir   string `json:"dir,omitempty"`
	Stdin string `json:"stdin,omitempty"`
	// WillChange lists files and folders that it may change, besides its working
	// folder and the paths that it names. On macOS it can change no others.
	WillChange []string `json:"will_change,omitempty"`
	// SplitStderr keeps standard error apart from the output.
	SplitStderr bool `json:"split_stderr,omitempty"`
	// Timeout ends the command with all its descendants. It is at most what is
	// left of the call's time, which is also what zero means. See [Unhurried].
	Timeout time.Duration `json:"timeout_ns,omitempty"`
}

// MaxOutput is how many bytes of each of a command's streams [Call.Run] returns.
const MaxOutput = 32 << 20

// Outcome is how a command ended, and what it printed.
type Outcome struct {
	// Exit is its status, or 128 plus the signal that killed it. After a time-out
	// it is 124.
	Exit     int  `json:"exit"`
	TimedOut bool `json:"timed_out,omitempty"`
	// Output holds standard error too, unless SplitStderr sent that to Stderr.
	Output []byte `json:"output,omitempty"`
	Stderr []byte `json:"stderr,omitempty"`
	// Truncated says that a stream went on past [MaxOutput].
	Truncated bool `json:"truncated,omitempty"`
}

// Run runs a command to its end, as the run tool would: the user's command rules
// judge it, the sandbox holds it, and Paddock adds what was blocked and the undo
// id to the reply. A non-zero status or a time-out is no error. Whatever the
// command leaves running is ended.
//
// The plugin must need Commands or Unsandboxed. The command has the network only
// if the plugin has, and from a read-only tool it can write nothing but temp and
// caches. It leaves the sandbox only if [Call.OutsideSandbox] is true.
func (c *Call) Run(ctx context.Context, cmd Command) (Outcome, error) {
	return wire.Ask[Outcome](ctx, c, wire.OpRun, cmd)
}
