// Package wire is the protocol between Paddock's core and a plugin: the
// handshake, the gRPC service of plugin.proto, and the operations that travel
// on a call's stream.
package wire

//go:generate protoc --go_out=. --go_opt=paths=source_relative --go-grpc_out=. --go-grpc_opt=paths=source_relative plugin.proto

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

const (
	// Version is the protocol's major version.
	Version = 1

	// MaxMessage replaces gRPC's 4 MB in both directions. The largest message
	// is an edited 100 MB document, in base64.
	MaxMessage = 256 << 20

	// Lifeline is the descriptor of a pipe that the core never writes to. A
	// plugin exits when it closes, which happens however the core ends.
	Lifeline = 3

	// Name is the one entry of the plugin set.
	Name = "paddock"
)

// Handshake tells a plugin that the core started it. It is no secret.
var Handshake = plugin.HandshakeConfig{
	ProtocolVersion:  Version,
	MagicCookieKey:   "PADDOCK_PLUGIN",
	MagicCookieValue: "1",
}

// Package sdk sets these, so that its sub-packages can do what is not part of its API.
var (
	// Serve returns the server for an *sdk.Plugin.
	Serve func(plugin any) (PluginServer, error)
	// RoundTrip sends a request on the stream of an *sdk.Call, and returns the reply.
	RoundTrip func(ctx context.Context, call any, op string, body []byte) ([]byte, error)
)

// Ask puts a request to the core, during an *sdk.Call.
func Ask[Reply, Request any](ctx context.Context, call any, op string, request Request) (reply Reply, err error) {
	body, err := Encode(request)
	if err == nil {
		body, err = RoundTrip(ctx, call, op, body)
	}
	if err != nil {
		return reply, err
	}
	return Decode[Reply](body)
}

// PluginSets is what go-plugin needs on either side. The core passes nil.
func PluginSets(server PluginServer) map[int]plugin.PluginSet {
	return map[int]plugin.PluginSet{Version: {Name: &adapter{server: server}}}
}

type adapter struct {
	plugin.NetRPCUnsupportedPlugin
	server PluginServer
}

func (a *adapter) GRPCServer(_ *plugin.GRPCBroker, s *grpc.Server) error {
	RegisterPluginServer(s, a.server)
	return nil
}

func (*adapter) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}

// window is a fixed flow-control window. It spares each call the pings with
// which gRPC would otherwise estimate the bandwidth of a local socket.
const window = 1 << 20

// NewServer returns a gRPC server with the protocol's limits.
func NewServer(options []grpc.ServerOption) *grpc.Server {
	return grpc.NewServer(append(options,
		grpc.MaxRecvMsgSize(MaxMessage),
		grpc.NumStreamWorkers(4), // a new goroutine would grow its stack for each call
		grpc.StaticStreamWindowSize(window),
		grpc.StaticConnWindowSize(window),
	)...)
}

// DialOptions are the core's side of the same limits.
func DialOptions() []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(MaxMessage), grpc.MaxCallSendMsgSize(MaxMessage)),
		grpc.WithStaticStreamWindowSize(window),
		grpc.WithStaticConnWindowSize(window),
		// The socket is unlinked once connected, so the connection must never be let go.
		grpc.WithIdleTimeout(0),
	}
}

// Encode makes a message's body: bytes go as they are, anything else as JSON.
func Encode[T any](value T) ([]byte, error) {
	if raw, ok := any(value).([]byte); ok {
		return raw, nil
	}
	return json.Marshal(value)
}

// Decode reverses [Encode].
func Decode[T any](body []byte) (T, error) {
	var value T
	if raw, ok := any(&value).(*[]byte); ok {
		*raw = body
		return value, nil
	}
	err := json.Unmarshal(body, &value)
	return value, err
}

// Text makes s fit for a string field, which protobuf requires to be UTF-8.
func Text(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// NewError returns a failure as it travels.
func NewError(code, message, hint, rule string) *Error {
	return &Error{Code: code, Message: Text(message), Hint: Text(hint), Rule: Text(rule)}
}
