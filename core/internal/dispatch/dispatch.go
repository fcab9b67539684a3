// Package dispatch is the one path that every call takes, whichever door it
// came in by and whichever plugin or core tool it is for:
//
//	audit start, look up, profile, arguments, confirm, leave the fence, scope, run, mask, bound, audit end
package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"runtime/debug"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/settings"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
	"github.com/paddock-mcp/paddock/sdk"
)

const (
	// MaxRequest is the size of the largest request, in bytes.
	MaxRequest = 16 << 20

	// grace is how long a call may last beyond wait_max_s, and windUp how long it
	// then has to stop. Together they stay under the promised 9 seconds.
	grace  = 8 * time.Second
	windUp = 600 * time.Millisecond
)

// ErrTooLarge is the [Request].Fault of one that is past MaxRequest.
var ErrTooLarge = sdk.Errorf(sdk.TooLarge, "the request is larger than %d MB", MaxRequest>>20).
	WithHint("send it in parts; write_file can append")

// Request is a call as it arrived.
type Request struct {
	Tool      string
	Arguments json.RawMessage
	// Fault, unless nil, is why the request could not be read. The call is logged,
	// and fails with it.
	Fault error
	// Client names the caller, for the log.
	Client string
	// Dir is where relative paths start. The default is default_cwd.
	Dir string
	// Patient says that the caller waits for as long as a command may run.
	Patient bool
	// Confirmed says that a person has been shown the call, and has said yes. That
	// stands for the standard profile's confirmation, and for no approval.
	Confirmed bool
	// WantsData asks for [Reply].Data.
	WantsData bool
	// Progress, unless nil, passes a message on to the caller.
	Progress func(message string)
	// Ask, unless nil, puts a question to the user.
	Ask func(context.Context, Question) Answer
}

// Reply is the outcome of a call. Its text is valid UTF-8, and bounded.
type Reply struct {
	Text   string
	Images []sdk.Image
	// Failure is the code of a failed call, and otherwise empty.
	Failure sdk.Code
	// Exit is the status of the command that the call ran to its end, if any.
	Exit *int
	// Data, unless nil, is what the text says as a JSON object, for a page to show.
	Data json.RawMessage
}

// Dispatcher runs calls. It is safe for concurrent use.
type Dispatcher struct {
	settings   *settings.Holder
	tools      Catalogue
	beforeTool func(*scope.Scope)
	log        hclog.Logger
}

// New returns a dispatcher for the tools in a catalogue.
func New(holder *settings.Holder, tools Catalogue, beforeTool func(*scope.Scope), log hclog.Logger) *Dispatcher {
	return &Dispatcher{holder, tools, beforeTool, log}
}

// Call runs one call. Nothing happens unless its start is in the audit log.
func (d *Dispatcher) Call(ctx context.Context, request Request) Reply {
	began := time.Now()
	request.Arguments = unwrapped(request.Arguments)
	call := newCall(request, d.settings.Current())
	tool, found := d.find(request.Tool, call.Config)

	call.learnForLog()
	err := call.Audit.Start(audit.Start{
		ID: call.ID, Tool: request.Tool, Plugin: tool.Plugin, Client: request.Client,
		Why: reasonIn(request.Arguments), Dir: call.Dir, Args: request.Arguments,
	})
	if err != nil {
		d.log.Error("cannot write the audit log", "error", err)
		return errorReply(sdk.Errorf(sdk.Unavailable, "nothing was done, because the audit log cannot be written: %v", err).
			WithHint("the user can free some space, or mend %s", audit.Path(call.Config.StateDir)), call.Config)
	}

	allowed := call.Config.WaitMax() + grace
	if tool.Unhurried || request.Patient {
		allowed += call.Limits().CommandTimeoutMax
	}
	call.deadline = began.Add(allowed)
	overdue := sdk.Errorf(sdk.Timeout, "%s did not finish within %s", request.Tool, allowed)

	// A tool can be stuck where no context reaches, as on a dead volume. The caller
	// is answered in time all the same, and the log gets the real outcome later.
	replies := make(chan Reply, 1)
	go func() {
		result, err := d.run(ctx, call, tool, found)
		if errors.Is(err, context.DeadlineExceeded) {
			err = overdue
		} else if errors.Is(err, context.Canceled) {
			err = sdk.Errorf(sdk.Unavailable, "the call was cancelled")
		}
		reply := call.finish(result, err)
		if err := call.Audit.End(call.end(reply, time.Since(began))); err != nil {
			d.log.Error("cannot write the audit log", "error", err)
		}
		replies <- reply
	}()
	select {
	case reply := <-replies:
		return reply
	case <-time.After(max(0, time.Until(call.deadline)) + windUp):
		return errorReply(overdue.WithHint("it is still busy; check whether it took effect before repeating it"), call.Config)
	}
}

func (d *Dispatcher) run(ctx context.Context, call *Call, tool Tool, found bool) (result sdk.Result, err error) {
	switch {
	case call.request.Fault != nil:
		return result, call.request.Fault
	case call.settings.Err != nil && !tool.Essential:
		return result, sdk.Errorf(sdk.Unavailable, "%v", call.settings.Err).
			WithHint("nothing runs until the user has mended the settings; then call reload_config")
	case !found:
		return result, sdk.Errorf(sdk.NotFound, "there is no tool %q", call.Tool).
			WithHint("status shows which plugins are switched on")
	}
	ctx, cancel := context.WithDeadline(ctx, call.deadline)
	defer cancel()
	call.ctx = ctx
	defer call.runDeferred()
	defer func() {
		if r := recover(); r != nil {
			d.log.Error("a call panicked", "tool", tool.Name, "panic", r, "stack", string(debug.Stack()))
			err = sdk.Errorf(sdk.Internal, "%s panicked: %v", tool.Name, r)
		}
	}()

	if err := call.admit(ctx, tool); err != nil {
		return result, err
	}
	if call.Scope, err = call.settings.CallScope(ctx); err != nil && call.settings.Err == nil {
		return result, err
	} else if err == nil {
		d.beforeTool(call.Scope)
	}
	return tool.Run(ctx, call)
}

// admit applies the policy that does not depend on what a tool does with its arguments.
func (c *Call) admit(ctx context.Context, tool Tool) error {
	if !tool.allowedBy(c.Config.Profile) {
		return Refusal(`profile = "readonly"`, "%s is not read-only", tool.Name)
	}
	if err := c.readArguments(tool); err != nil {
		return err
	}
	if err := c.checkNoPlaceholder(tool); err != nil {
		return err
	}
	if c.Outside {
		if err := c.checkOutside(); err != nil {
			return err
		}
	}
	if tool.Effect == sdk.Destructive && c.Config.Profile == config.ProfileStandard && !c.request.Confirmed {
		if err := c.confirm(ctx); err != nil {
			return err
		}
	}
	if !tool.OnlyCommands {
		if err := c.Approve(ctx); err != nil {
			return err
		}
	}
	return ctx.Err() // a call that was cancelled while it queued must have no effect
}

// Refusal returns a failure that names its rule.
func Refusal(rule, format string, args ...any) *sdk.Error {
	e := sdk.Errorf(sdk.Refused, format, args...)
	e.Message, e.Rule = e.Message+" ("+rule+")", rule
	return e
}
