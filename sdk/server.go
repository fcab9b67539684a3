package sdk

import (
	"context"
	"log"
	"runtime/debug"

	"github.com/paddock-mcp/paddock/sdk/internal/wire"
)

func init() {
	wire.Serve = func(p any) (wire.PluginServer, error) { return newServer(p.(*Plugin)) }
	wire.RoundTrip = func(ctx context.Context, c any, op string, body []byte) ([]byte, error) {
		return c.(*Call).request(ctx, op, body)
	}
}

// server is a plugin's side of the protocol.
type server struct {
	wire.UnimplementedPluginServer
	plugin   *Plugin
	manifest *wire.Manifest
}

func newServer(p *Plugin) (*server, error) {
	manifest, err := p.manifest()
	return &server{plugin: p, manifest: manifest}, err
}

func (s *server) Describe(context.Context, *wire.DescribeRequest) (*wire.Manifest, error) {
	return s.manifest, nil
}

func (s *server) Call(stream wire.Plugin_CallServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	start := first.GetStart()
	c := &Call{env: start.GetEnvironment(), stream: stream, waiting: map[uint64]chan<- *wire.Reply{}}
	c.foreseen.Store(start.GetForeseen())
	go c.receive()

	body, err := s.run(stream.Context(), c, start)
	result := &wire.Reply{Body: body}
	if e := AsError(err); e != nil {
		result = &wire.Reply{Error: wire.NewError(string(e.Code), e.Message, e.Hint, e.Rule)}
	}
	return c.send(&wire.PluginMessage{Kind: &wire.PluginMessage_Result{Result: result}})
}

func (s *server) run(ctx context.Context, c *Call, start *wire.Start) (body []byte, err error) {
	op, target := start.GetOp(), start.GetTarget()
	defer func() {
		if r := recover(); r != nil {
			log.Printf("[ERROR] %s panicked: %v\n%s", target, r, debug.Stack())
			err = Errorf(Internal, "%s panicked: %v", target, r)
		}
	}()
	if op == wire.OpWarmUp && s.plugin.WarmUp != nil {
		return invoke(ctx, c, start, func(ctx context.Context, c *Call, none wire.Nothing) (wire.Nothing, error) {
			return none, s.plugin.WarmUp(ctx, c)
		})
	}
	for _, tool := range s.plugin.Tools {
		if op == wire.OpTool && tool.spec.GetName() == target {
			return invoke(ctx, c, start, tool.run)
		}
	}
	for _, f := range s.plugin.Formats {
		switch {
		case f.Name != target:
		case op == wire.OpReadDocument && f.Read != nil:
			return invoke(ctx, c, start, f.Read)
		case op == wire.OpWriteDocument && f.Write != nil:
			return invoke(ctx, c, start, f.Write)
		case op == wire.OpEditDocument && f.Edit != nil:
			return invoke(ctx, c, start, f.Edit)
		}
	}
	return nil, Errorf(Unsupported, "the plugin %s has no %s %q", s.plugin.Name, op, target)
}

func invoke[In, Out any](ctx context.Context, c *Call, start *wire.Start, handler func(context.Context, *Call, In) (Out, error)) ([]byte, error) {
	in, err := wire.Decode[In](start.GetBody())
	if err != nil {
		return nil, err
	}
	out, err := handler(ctx, c, in)
	if AsError(err) != nil {
		return nil, err
	}
	return wire.Encode(out)
}
