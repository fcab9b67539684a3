// Package jobctl is job control, for a plugin that presents a terminal: commands
// that outlast a call, sessions, and their output. Most plugins want
// [sdk.Call.Run] instead.
//
// It is open only to a plugin that needs Unsandboxed, and a read-only tool can
// only look. Package sdktest does not serve it. Plugins that are built with it
// keep running, but its Go API may change.
package jobctl

import (
	"context"
	"time"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/internal/wire"
)

// Command is a command that may go on as a job.
type Command struct {
	sdk.Command
	// Wait is how long [Start] waits before it leaves the command running. Zero
	// means to the end.
	Wait time.Duration `json:"wait_ns,omitempty"`
}

// State is the stage that a job has reached. More may be added.
type State string

// The states.
const (
	Starting      State = "starting"       // its terminal has not been opened yet
	Running       State = "running"        // a command runs
	ShellStarting State = "shell starting" // a terminal's shell has yet to show its first prompt
	AtPrompt      State = "prompt"         // a terminal's shell waits for a command
	Lingering     State = "lingering"      // it exited, and left background processes
	Ended         State = "ended"          // every process has ended
)

// NoEditor is the editor of a command that has no terminal. No program has this
// name, so whatever starts it fails at once, and its complaint gives the cause away.
const NoEditor = "paddock-has-no-editor"

// Job is a command or a terminal, as it was when Paddock was asked. Any server
// on the same state folder knows it, for a while also after it has ended.
type Job struct {
	ID      string `json:"id"`
	Name    string `json:"name"`              // "run-1a2b", or a terminal's own
	Command string `json:"command,omitempty"` // its first line, with secrets masked
	Dir     string `json:"dir"`               // empty for a terminal that someone else started
	// Unsandboxed is empty if the sandbox holds the job, and otherwise says why not.
	Unsandboxed string `json:"unsandboxed,omitempty"`

	State State `json:"state"`
	// Exit is the command's status, or 128 plus the signal that killed it. It is
	// nil while the command runs, and if Paddock ended it.
	Exit     *int          `json:"exit,omitempty"`
	TimedOut bool          `json:"timed_out,omitempty"`
	Elapsed  time.Duration `json:"elapsed_ns"`        // how long the command has run, or ran
	Deadline time.Time     `json:"deadline,omitzero"` // zero for a terminal

	// Size and StderrSize count the bytes that it has printed. The first and last
	// 32 MB of each can be read.
	Size       int64 `json:"size"`
	StderrSize int64 `json:"stderr_size,omitempty"`

	// Terminal tells a terminal from a command. Its PID is that of the program in
	// its pane, and Entered rises whenever Enter or an interrupt reaches it.
	Terminal bool `json:"terminal,omitempty"`
	PID      int  `json:"pid,omitempty"`
	Entered  int  `json:"entered,omitempty"`

	// Processes are its live ones. Only a [List] of all jobs has them.
	Processes []Process `json:"processes,omitempty"`

	// Bookmark is what [SetBookmark] last stored.
	Bookmark []byte `json:"bookmark,omitempty"`
	// Revision rises with each change and each byte of output.
	Revision int64 `json:"revision"`
}

// Process is one process of a job.
type Process struct {
	PID   int   `json:"pid"`
	Ports []int `json:"ports,omitempty"` // the TCP ports on which it listens
}

// Outcome is what [Start] saw of a command.
type Outcome struct {
	Job Job `json:"job"`
	// Notes are those of [Notes].
	Notes []string `json:"notes,omitempty"`
	// Whole says that the job has ended and that Output and Stderr hold all it
	// printed, which is at most half of [sdk.Limits].MaxOutputChars. Paddock has then
	// forgotten the job. Otherwise they are empty; use [ReadOutput].
	Whole  bool   `json:"whole,omitempty"`
	Output []byte `json:"output,omitempty"`
	Stderr []byte `json:"stderr,omitempty"`
}

// Start runs a command and waits until it exits or cmd.Wait has passed. A
// non-zero status or a time-out is no error. If the call is cancelled meanwhile,
// the command is killed; otherwise it lasts at most as long as the server.
func Start(ctx context.Context, c *sdk.Call, cmd Command) (Outcome, error) {
	return wire.Ask[Outcome](ctx, c, wire.OpStart, cmd)
}

// Terminal asks for a job that has a terminal, and outlives the server.
type Terminal struct {
	Name string `json:"name"` // 1 to 40 letters, digits, "_" and "-"
	// Line, if not empty, runs first. An interactive shell follows it, unless the
	// user allows only certain commands.
	Line string `json:"line,omitempty"`
	Dir  string `json:"dir,omitempty"`
	// WillChange is as in [sdk.Command], and holds for the terminal's whole life.
	WillChange []string `json:"will_change,omitempty"`

	// Follow, in place of Line and Dir, is the pid of the program in a pane that
	// someone else started, and Shown is what that pane has printed so far.
	// Paddock runs nothing, and keeps a job for it that counts as unsandboxed.
	Follow int    `json:"follow,omitempty"`
	Shown  string `json:"shown,omitempty"`
}

// Pane is a terminal that is ready to start.
type Pane struct {
	Job Job `json:"job"`
	// Argv is to be run once, as the program of a pane in tmux or the like. To
	// follow a pane, it is run with that pane's output as its input.
	Argv []string `json:"argv"`
}

// NewTerminal judges a terminal as [Start] does a command, and prepares it.
// If it cannot then be started, use [Stop] and [Forget].
func NewTerminal(ctx context.Context, c *sdk.Call, t Terminal) (Pane, error) {
	return wire.Ask[Pane](ctx, c, wire.OpNewTerminal, t)
}

// CheckInput must pass before anything is typed into a terminal. Keys go as the
// characters that they send, such as "\r" and "\x03". Paddock remembers an
// unfinished line, so that the rules see it whole.
func CheckInput(ctx context.Context, c *sdk.Call, id, input string) error {
	_, err := wire.Ask[wire.Nothing](ctx, c, wire.OpCheckInput, wire.JobData{ID: id, Data: []byte(input)})
	return err
}

// List lists the jobs with the given name, or all if it is empty, oldest first.
func List(ctx context.Context, c *sdk.Call, name string) ([]Job, error) {
	return wire.Ask[[]Job](ctx, c, wire.OpJobs, name)
}

// Wait returns the job as it is now, after waiting up to limit for it to
// differ from last. It fails if the job could not start.
func Wait(ctx context.Context, c *sdk.Call, last Job, limit time.Duration) (Job, error) {
	return wire.Ask[Job](ctx, c, wire.OpWaitJob, wire.JobWait{ID: last.ID, Revision: last.Revision, Limit: limit})
}

// OutputRequest selects a part of a job's output.
type OutputRequest struct {
	ID     string `json:"id"`
	Stderr bool   `json:"stderr,omitempty"`
	// Offset is the first byte. Line, if set, gives it as the start of a line,
	// counting from 1.
	Offset int64 `json:"offset,omitempty"`
	Line   int64 `json:"line,omitempty"`
	// Limit is the most bytes to return, up to 4 MB.
	Limit int `json:"limit"`
}

// Output is a run of a job's output, as it was printed.
type Output struct {
	Data []byte `json:"data"`
	// Offset and, if a line was asked for, Line say where Data starts. That is
	// later than requested if the part between was not kept.
	Offset int64 `json:"offset"`
	Line   int64 `json:"line,omitempty"`
	// Newlines counts those in all of the output.
	Newlines int64 `json:"newlines"`
}

// ReadOutput reads a part of a job's output.
func ReadOutput(ctx context.Context, c *sdk.Call, r OutputRequest) (Output, error) {
	return wire.Ask[Output](ctx, c, wire.OpReadOutput, r)
}

// Notes gives lines for the reply that tell what the sandbox has refused a
// job and what the job has changed. Each is given only once.
func Notes(ctx context.Context, c *sdk.Call, id string) ([]string, error) {
	return wire.Ask[[]string](ctx, c, wire.OpJobNotes, id)
}

// SetBookmark stores up to 1 MB with a job, such as how much of it has been shown.
func SetBookmark(ctx context.Context, c *sdk.Call, id string, bookmark []byte) error {
	_, err := wire.Ask[wire.Nothing](ctx, c, wire.OpSetBookmark, wire.JobData{ID: id, Data: bookmark})
	return err
}

// Stop ends a job with all its descendants, and returns when they have gone.
func Stop(ctx context.Context, c *sdk.Call, id string) (Job, error) {
	return wire.Ask[Job](ctx, c, wire.OpStopJob, id)
}

// Forget drops a job that has ended, with its output.
func Forget(ctx context.Context, c *sdk.Call, id string) error {
	_, err := wire.Ask[wire.Nothing](ctx, c, wire.OpForgetJob, id)
	return err
}
