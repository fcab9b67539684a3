package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/settings"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
	"github.com/paddock-mcp/paddock/sdk"
)

// Call is one call on its way through the core. Its methods are safe for
// concurrent use.
type Call struct {
	ID   string
	Tool string
	// Arguments are the tool's own, coerced to its schema.
	Arguments json.RawMessage
	Why       string
	// Outside says that the call asked to leave the fence. A tool that is
	// OnlyCommands may do so only once [Call.Approve] has passed it.
	Outside bool
	// Dir is where relative paths start.
	Dir    string
	Config *config.Config
	Audit  *audit.Log
	// Scope is what the call may do. It is nil only for an essential tool, under
	// a config that could not be loaded.
	Scope *scope.Scope

	request  Request
	settings *settings.Settings
	ctx      context.Context
	deadline time.Time
	token    string
	redeemed bool // the token was good

	approving sync.Mutex
	approved  bool

	mu            sync.Mutex
	deferred      []func()
	notes         []string
	secretSources []string
	record        audit.End
	data          []byte
}

func newCall(request Request, current *settings.Settings) *Call {
	return &Call{
		ID: audit.NewID(), Tool: request.Tool, Dir: cmp.Or(request.Dir, current.Config.DefaultCwd),
		Config: current.Config, Audit: current.Audit,
		request: request, settings: current, record: audit.End{How: audit.Core},
	}
}

// Abs expands "~", and starts a relative path at Dir. It leaves ".." in place,
// since what that means depends on the links before it.
func (c *Call) Abs(path string) string {
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		path = c.Config.Home + path[1:]
	case !filepath.IsAbs(path):
		path = c.Dir + "/" + path
	}
	if slices.Contains(strings.Split(path, "/"), "..") {
		return path
	}
	return filepath.Clean(path)
}

// Limits returns the bounds that a plugin is told. Wait shrinks when a prompt
// or a slow start has used up the call's time.
func (c *Call) Limits() sdk.Limits {
	const margin = 2 * time.Second
	limits := sdk.Limits{
		MaxOutputChars:    c.Config.MaxOutputChars,
		Wait:              c.Config.WaitMax(),
		CommandTimeout:    time.Duration(c.Config.Commands.TimeoutDefaultSec) * time.Second,
		CommandTimeoutMax: time.Duration(c.Config.Commands.TimeoutMaxSec) * time.Second,
		Patient:           c.request.Patient,
	}
	if !c.deadline.IsZero() {
		limits.Wait = max(0, min(limits.Wait, time.Until(c.deadline)-margin))
	}
	return limits
}

// Progress passes a message on to the caller, if it asked for any.
func (c *Call) Progress(message string) {
	if c.request.Progress != nil {
		c.request.Progress(c.settings.Secrets.Text(message))
	}
}

// Cancelled reports whether the caller gave up on the call, or its time ran out.
func (c *Call) Cancelled() bool { return c.ctx.Err() != nil }

// Defer runs f once the tool has returned and before the reply is made, last
// first.
func (c *Call) Defer(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deferred = append(c.deferred, f)
}

func (c *Call) runDeferred() {
	c.mu.Lock()
	deferred := c.deferred
	c.mu.Unlock()
	for _, f := range slices.Backward(deferred) {
		f()
	}
}

// Note adds lines to the end of the reply, each once.
func (c *Call) Note(lines ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.notes = appendNew(c.notes, lines)
}

// Attach gives the reply a struct as its [Reply].Data, if the caller wants that.
func (c *Call) Attach(value any) {
	if !c.request.WantsData {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.data, _ = json.Marshal(value) // a page can show the text instead
}

// NoteHow records where the call's work was done.
func (c *Call) NoteHow(how audit.How) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.record.How = how
}

// NoteBlocked records what the fence or a rule stopped.
func (c *Call) NoteBlocked(what ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.record.Blocked = appendNew(c.record.Blocked, what)
}

// NoteUndo records the undo id of the call's changes, unless it is empty.
func (c *Call) NoteUndo(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.record.Undo = cmp.Or(id, c.record.Undo)
}

// NoteExit records the status of a command that the call ran to its end.
func (c *Call) NoteExit(status int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.record.Exit = &status
}

// appendNew adds the lines that list lacks, up to a bound.
func appendNew(list, lines []string) []string {
	const most = 50
	for _, line := range lines {
		if len(list) < most && !slices.Contains(list, line) {
			list = append(list, line)
		}
	}
	return list
}

// end returns the call's end record.
func (c *Call) end(reply Reply, elapsed time.Duration) audit.End {
	c.mu.Lock()
	defer c.mu.Unlock()
	end := c.record
	end.ID, end.Tool, end.Code, end.Elapsed = c.ID, c.Tool, string(reply.Failure), elapsed
	switch reply.Failure {
	case "":
		end.Result = audit.OK
	case sdk.Refused, sdk.ConfirmationRequired, sdk.ApprovalRequired:
		end.Result = audit.Refused
	default:
		end.Result = audit.Error
	}
	return end
}
