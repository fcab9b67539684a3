package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/internal/wire"
)

// ErrBroken is wrapped by the error of a call that the plugin did not answer
// because its connection failed.
var ErrBroken = errors.New("the plugin stopped answering")

// maxRequests bounds the requests of one call that are being answered at once.
const maxRequests = 32

// Client talks to one running plugin.
type Client struct {
	rpc wire.PluginClient
}

// NewClient returns a client on an open connection.
func NewClient(conn grpc.ClientConnInterface) *Client {
	return &Client{wire.NewPluginClient(conn)}
}

// Connect starts a plugin that was set up with [ClientConfig].
func Connect(process *plugin.Client) (*Client, error) {
	protocol, err := process.Client()
	if err != nil {
		return nil, err
	}
	conn, err := protocol.Dispense(wire.Name)
	if err != nil {
		return nil, err
	}
	return NewClient(conn.(*grpc.ClientConn)), nil
}

// Describe fetches and validates the plugin's manifest.
func (c *Client) Describe(ctx context.Context) (Manifest, error) {
	m, err := c.rpc.Describe(ctx, &wire.DescribeRequest{})
	if err != nil {
		return Manifest{}, err
	}
	return manifestFrom(m)
}

// Call is what stands behind the sdk.Call that a handler receives.
type Call struct {
	Dir, CacheDir    string
	Settings         json.RawMessage
	OutsideSandbox   bool
	FormatExtensions []string
	TextExtensions   []string // those of FormatExtensions whose files are text
	Limits           sdk.Limits
	Services         Services
	Progress         func(message string) // may be nil

	foreseen *wire.Foreseen
}

// Foresee sends the verdict on a path along with the call, which saves a round
// trip if that is the first thing that the plugin asks about.
func (c *Call) Foresee(path string, info sdk.PathInfo) {
	request, _ := wire.Encode(path) // neither can fail
	reply, _ := wire.Encode(info)
	c.foreseen = &wire.Foreseen{Request: &wire.Request{Op: wire.OpResolve, Body: request}, Reply: reply}
}

// CallTool runs a tool on arguments that its schema has coerced.
func (c *Client) CallTool(ctx context.Context, call *Call, tool string, arguments []byte) (sdk.Result, error) {
	return start[sdk.Result](ctx, c, call, wire.OpTool, tool, arguments)
}

// ReadDocument runs a format's Read.
func (c *Client) ReadDocument(ctx context.Context, call *Call, format string, r sdk.ReadRequest) (sdk.Excerpt, error) {
	return start[sdk.Excerpt](ctx, c, call, wire.OpReadDocument, format, r)
}

// ComposeDocument runs a format's Write.
func (c *Client) ComposeDocument(ctx context.Context, call *Call, format string, r sdk.WriteRequest) ([]byte, error) {
	return start[[]byte](ctx, c, call, wire.OpWriteDocument, format, r)
}

// EditDocument runs a format's Edit.
func (c *Client) EditDocument(ctx context.Context, call *Call, format string, r sdk.EditRequest) (sdk.Edited, error) {
	return start[sdk.Edited](ctx, c, call, wire.OpEditDocument, format, r)
}

// WarmUp runs the plugin's WarmUp.
func (c *Client) WarmUp(ctx context.Context, call *Call) error {
	_, err := start[wire.Nothing](ctx, c, call, wire.OpWarmUp, "", wire.Nothing{})
	return err
}

func start[Out, In any](ctx context.Context, c *Client, call *Call, op, target string, in In) (Out, error) {
	var none Out
	body, err := wire.Encode(in)
	if err != nil {
		return none, err
	}
	result, err := c.converse(ctx, call, &wire.Start{Op: op, Target: target, Body: body, Environment: call.environment(), Foreseen: call.foreseen})
	if err != nil {
		return none, whyUnanswered(ctx, err)
	}
	if e := result.GetError(); e != nil {
		return none, &sdk.Error{Code: sdk.Code(e.GetCode()), Message: e.GetMessage(), Hint: e.GetHint(), Rule: e.GetRule()}
	}
	return wire.Decode[Out](result.GetBody())
}

// Unanswered reports whether an error from a [Client] says that the plugin gave no
// answer, and so may be in the middle of its work.
func Unanswered(err error) bool {
	return errors.Is(err, ErrBroken) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

func whyUnanswered(ctx context.Context, err error) error {
	// The plugin's copy of the deadline can pass a moment before ours.
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
		return context.DeadlineExceeded
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%w: %w", ErrBroken, err)
}

// converse answers the plugin's requests until it sends its result. No answer
// is still being worked on when it returns.
func (c *Client) converse(ctx context.Context, call *Call, first *wire.Start) (*wire.Reply, error) {
	var answering sync.WaitGroup
	defer answering.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	stream, err := c.rpc.Call(ctx)
	if err != nil {
		return nil, err
	}
	var sending sync.Mutex
	send := func(message *wire.CoreMessage) {
		sending.Lock()
		defer sending.Unlock()
		_ = stream.Send(message) // Recv reports why a stream broke
	}
	send(&wire.CoreMessage{Kind: &wire.CoreMessage_Start{Start: first}})

	slots := make(chan struct{}, maxRequests)
	for {
		message, err := stream.Recv()
		if err != nil {
			return nil, err
		}
		switch kind := message.GetKind().(type) {
		case *wire.PluginMessage_Result:
			return kind.Result, nil
		case *wire.PluginMessage_Progress:
			if call.Progress != nil {
				call.Progress(kind.Progress)
			}
		case *wire.PluginMessage_Request:
			slots <- struct{}{}
			answering.Go(func() {
				send(&wire.CoreMessage{Kind: &wire.CoreMessage_Reply{Reply: call.Services.answer(ctx, kind.Request)}})
				<-slots
			})
		}
	}
}

func (c *Call) environment() *wire.Environment {
	return &wire.Environment{
		Dir:                 wire.Text(c.Dir),
		CacheDir:            wire.Text(c.CacheDir),
		Settings:            c.Settings,
		OutsideSandbox:      c.OutsideSandbox,
		FormatExtensions:    c.FormatExtensions,
		TextExtensions:      c.TextExtensions,
		MaxOutputChars:      int64(c.Limits.MaxOutputChars),
		WaitMs:              c.Limits.Wait.Milliseconds(),
		CommandTimeoutMs:    c.Limits.CommandTimeout.Milliseconds(),
		CommandTimeoutMaxMs: c.Limits.CommandTimeoutMax.Milliseconds(),
		Patient:             c.Limits.Patient,
	}
}
