package host

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/internal/wire"
)

// future is a plugin built on some later SDK, or on none.
type future struct {
	wire.UnimplementedPluginServer
	schema string
}

func withUnknownField[M proto.Message](m M) M {
	m.ProtoReflect().SetUnknown(protowire.AppendString(protowire.AppendTag(nil, 999, protowire.BytesType), "new"))
	return m
}

func (f future) Describe(context.Context, *wire.DescribeRequest) (*wire.Manifest, error) {
	tool := &wire.Tool{Name: "future_a", Title: "A", Doc: "A.", Effect: wire.Effect_EFFECT_READ_ONLY, InputSchema: []byte(f.schema)}
	return withUnknownField(&wire.Manifest{Name: "future", Tools: []*wire.Tool{withUnknownField(tool)}}), nil
}

// Call sends a message and a request of kinds that the core does not know, and
// answers with the code that the request got.
func (future) Call(stream wire.Plugin_CallServer) error {
	start, err := stream.Recv()
	if err != nil || start.GetStart().GetTarget() == "silent" {
		return io.EOF
	}
	err = errors.Join(
		stream.Send(withUnknownField(&wire.PluginMessage{})),
		stream.Send(&wire.PluginMessage{Kind: &wire.PluginMessage_Request{Request: &wire.Request{Id: 1, Op: "novel"}}}),
	)
	reply, recvErr := stream.Recv()
	body := `{"novel": 1, "text": "` + reply.GetReply().GetError().GetCode() + `"}`
	return errors.Join(err, recvErr, stream.Send(&wire.PluginMessage{Kind: &wire.PluginMessage_Result{Result: withUnknownField(&wire.Reply{Body: []byte(body)})}}))
}

func dial(t *testing.T, service wire.PluginServer) *Client {
	listener, server := bufconn.Listen(1<<16), wire.NewServer(nil)
	wire.RegisterPluginServer(server, service)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	conn, err := grpc.NewClient("passthrough:plugin", grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return NewClient(conn)
}

func TestAdditionsToTheProtocolDoNoHarm(t *testing.T) {
	client := dial(t, future{schema: `{"type": "object", "additionalProperties": false, "novel": true}`})
	if manifest, err := client.Describe(t.Context()); err != nil || len(manifest.Tools) != 1 {
		t.Fatalf("got %+v, %v", manifest, err)
	}
	if result, err := client.CallTool(t.Context(), &Call{}, "future_a", nil); err != nil || result.Text != string(sdk.Unsupported) {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestABadSchemaIsRefused(t *testing.T) {
	if _, err := dial(t, future{schema: `{"anyOf": []}`}).Describe(t.Context()); err == nil || !strings.Contains(err.Error(), "bad schema") {
		t.Errorf("got %v", err)
	}
}

func TestAStreamThatEndsWithNoResultIsBroken(t *testing.T) {
	if _, err := dial(t, future{}).CallTool(t.Context(), &Call{}, "silent", nil); !errors.Is(err, ErrBroken) {
		t.Errorf("got %v", err)
	}
}

func TestAForeseenVerdictAnswersOnlyTheFirstRequestAndOnlyForItsPath(t *testing.T) {
	type input struct {
		Paths []string `json:"paths" jsonschema:"Files"`
	}
	resolve := func(ctx context.Context, c *sdk.Call, in input) (reals string, err error) {
		for _, path := range in.Paths {
			info, err := c.Resolve(ctx, path)
			if err != nil {
				return "", err
			}
			reals += info.Real
		}
		return reals, nil
	}
	server, err := wire.Serve(&sdk.Plugin{Name: "p", Tools: []sdk.Tool{sdk.NewTool("p_resolve", "Resolve.", sdk.ReadOnly, resolve)}})
	if err != nil {
		t.Fatal(err)
	}
	client := dial(t, server)
	for paths, want := range map[string]string{`["a", "a"]`: "/foreseen/asked", `["b", "a"]`: "/asked/asked"} {
		var call Call
		call.Foresee("a", sdk.PathInfo{Real: "/foreseen"})
		handle(&call.Services, wire.OpResolve, func(context.Context, string) (sdk.PathInfo, error) { return sdk.PathInfo{Real: "/asked"}, nil })
		if result, err := client.CallTool(t.Context(), &call, "p_resolve", []byte(`{"paths": `+paths+`}`)); err != nil || result.Text != want {
			t.Errorf("%s gave %q, %v; want %q", paths, result.Text, err, want)
		}
	}
}
