package sdk

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock-mcp/paddock/sdk/internal/wire"
)

// Call is one invocation of a tool or a format, and the handler's way to ask
// things of Paddock. It is safe for concurrent use, and it stops working when
// the handler returns.
type Call struct {
	env      *wire.Environment
	stream   wire.Plugin_CallServer
	foreseen atomic.Pointer[wire.Foreseen] // until the first request

	sending sync.Mutex
	ended   bool // guarded by sending

	mu      sync.Mutex
	lastID  uint64
	waiting map[uint64]chan<- *wire.Reply
}

// Limits are the user's bounds on a call.
type Limits struct {
	// MaxOutputChars is where Paddock cuts a reply's text. See [Result].Fitted.
	MaxOutputChars int
	// Wait is the longest that a tool should wait for something. The call's
	// context ends a few seconds later.
	Wait time.Duration
	// CommandTimeout is the time-out of a command in a tool that waits for its
	// end, and CommandTimeoutMax the longest that any command may run.
	CommandTimeout, CommandTimeoutMax time.Duration
	// Patient is set when the caller is a person or a script, and not a client
	// that gives up: a command is better waited for than left running.
	Patient bool
}

// Limits returns the bounds on this call.
func (c *Call) Limits() Limits {
	return Limits{
		MaxOutputChars:    int(c.env.GetMaxOutputChars()),
		Wait:              time.Duration(c.env.GetWaitMs()) * time.Millisecond,
		CommandTimeout:    time.Duration(c.env.GetCommandTimeoutMs()) * time.Millisecond,
		CommandTimeoutMax: time.Duration(c.env.GetCommandTimeoutMaxMs()) * time.Millisecond,
		Patient:           c.env.GetPatient(),
	}
}

// Dir returns the folder where relative paths start.
func (c *Call) Dir() string { return c.env.GetDir() }

// CacheDir returns a folder that only this plugin can read or write. It lasts
// across restarts, and copies of the plugin that run at once share it.
func (c *Call) CacheDir() string { return c.env.GetCacheDir() }

// OutsideSandbox reports whether the call asked for outside_sandbox and was
// allowed it. See [MayLeaveSandbox].
func (c *Call) OutsideSandbox() bool { return c.env.GetOutsideSandbox() }

// Settings decodes the table [plugins.NAME.settings] of the user's config into
// v, as encoding/json would. Keys that are not there keep their values in v.
func (c *Call) Settings(v any) error {
	if len(c.env.GetSettings()) == 0 {
		return nil
	}
	if err := json.Unmarshal(c.env.GetSettings(), v); err != nil {
		return Errorf(Unavailable, "the plugin's settings in config.toml are wrong: %v", err)
	}
	return nil
}

// Progress tells the client what a long call is doing. Paddock drops the
// messages that come too fast, and all of them if the client asked for none.
func (c *Call) Progress(message string) {
	// A broken stream also ends the handler's context, which is how it finds out.
	_ = c.send(&wire.PluginMessage{Kind: &wire.PluginMessage_Progress{Progress: wire.Text(message)}})
}

// FindProgram returns the absolute path of a helper program, given its name or
// its path. It passes over any that a sandboxed command could have written, and
// fails with [Unavailable] if there is none. The plugin must need Unsandboxed.
func (c *Call) FindProgram(ctx context.Context, name string) (string, error) {
	return wire.Ask[string](ctx, c, wire.OpFindProgram, name)
}

// CheckHost fails with [Refused] if the user's network settings do not allow
// host, a name or address with no port. It makes no connection.
func (c *Call) CheckHost(ctx context.Context, host string) error {
	_, err := wire.Ask[wire.Nothing](ctx, c, wire.OpCheckHost, host)
	return err
}

var errEnded = Errorf(Unavailable, "the call has ended")

// request sends a request's body to the core, and waits for the reply's.
func (c *Call) request(ctx context.Context, op string, body []byte) ([]byte, error) {
	if f := c.foreseen.Swap(nil); f.GetRequest().GetOp() == op && bytes.Equal(f.GetRequest().GetBody(), body) {
		return f.GetReply(), nil
	}
	id, replies := c.expect()
	defer c.claim(id)
	if err := c.send(&wire.PluginMessage{Kind: &wire.PluginMessage_Request{Request: &wire.Request{Id: id, Op: op, Body: body}}}); err != nil {
		return nil, errEnded
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-c.stream.Context().Done():
		return nil, errEnded
	case reply := <-replies:
		if e := reply.GetError(); e != nil {
			return nil, &Error{Code: Code(e.GetCode()), Message: e.GetMessage(), Hint: e.GetHint(), Rule: e.GetRule()}
		}
		return reply.GetBody(), nil
	}
}

// expect reserves a request's id, and the channel on which its reply will come.
func (c *Call) expect() (uint64, <-chan *wire.Reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	replies := make(chan *wire.Reply, 1)
	c.lastID++
	c.waiting[c.lastID] = replies
	return c.lastID, replies
}

// claim ends the wait for a reply, and returns its channel if it was still on.
func (c *Call) claim(id uint64) chan<- *wire.Reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	replies := c.waiting[id]
	delete(c.waiting, id)
	return replies
}

// receive hands out the core's replies until the stream ends.
func (c *Call) receive() {
	for {
		message, err := c.stream.Recv()
		if err != nil {
			return
		}
		if replies := c.claim(message.GetReply().GetId()); replies != nil {
			replies <- message.GetReply()
		}
	}
}

// send writes to the stream. A result is the last thing that it writes.
func (c *Call) send(message *wire.PluginMessage) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	if c.ended {
		return errEnded
	}
	c.ended = message.GetResult() != nil
	return c.stream.Send(message)
}
