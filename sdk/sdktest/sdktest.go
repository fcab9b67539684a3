// Package sdktest runs a plugin in a test: over real gRPC, validated as Paddock
// validates it, on a temporary folder that stands for the user's home.
//
//	client := sdktest.Start(t, plugin, sdktest.Files{"a.txt": "one two"})
//	result, err := client.Call("wordcount_file", sdktest.Args{"path": "a.txt"})
//
// The plugin runs in the test's process, with no sandbox. Its requests are still
// held to its Needs and to the tool's Effect, and paths outside the folder are
// refused. Its commands really run, with the folder as their home and no sandbox
// or command rules.
package sdktest

import (
	"context"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
	"github.com/paddock-mcp/paddock/sdk/internal/wire"
)

// Files maps relative paths to the contents that they start with.
type Files map[string]string

// Args are a tool's arguments, as a model would send them.
type Args map[string]any

// Client calls a running plugin. Set its fields before the calls that should
// see them. Its methods are safe for concurrent use.
type Client struct {
	// Dir is the temporary folder: both "~" and where relative paths start.
	Dir string
	// Limits start as Paddock's defaults.
	Limits sdk.Limits
	// Settings is the plugin's settings table, as JSON.
	Settings string
	// Denied lists relative paths that are refused, with all below them.
	Denied []string
	// Programs maps the names that [sdk.Call.FindProgram] finds to their paths.
	// A command's Argv[0] is looked up here before it is on PATH.
	Programs map[string]string
	// Hosts lists the hosts that [sdk.Call.CheckHost] allows. Nil allows all.
	Hosts []string

	t        testing.TB
	rpc      *host.Client
	manifest host.Manifest
	cacheDir string
	notes    host.Notes
	changing sync.Mutex // held by the call that has locked any path

	mu       sync.Mutex
	progress []string
}

// Start serves p until the test ends. It fails the test if p is not valid.
func Start(t testing.TB, p *sdk.Plugin, files Files) *Client {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	for name, content := range files {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(content), 0o644))
	}
	c := &Client{
		Dir:    dir,
		Limits: sdk.Limits{MaxOutputChars: 30000, Wait: 45 * time.Second, CommandTimeout: time.Minute, CommandTimeoutMax: 10 * time.Minute},
		t:      t, rpc: connect(t, p), cacheDir: t.TempDir(),
	}
	c.manifest, err = c.rpc.Describe(t.Context())
	check(t, err)
	return c
}

func connect(t testing.TB, p *sdk.Plugin) *host.Client {
	t.Helper()
	service, err := wire.Serve(p)
	if err != nil {
		t.Fatalf("the plugin %q is not valid: %v", p.Name, err)
	}
	listener, server := bufconn.Listen(1<<20), wire.NewServer(nil)
	wire.RegisterPluginServer(server, service)
	go func() { _ = server.Serve(listener) }() // it ends with Stop
	t.Cleanup(server.Stop)

	conn, err := grpc.NewClient("passthrough:plugin", append(wire.DialOptions(),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }),
	)...)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return host.NewClient(conn)
}

// Call calls a tool. A failure is an [*sdk.Error]. For a tool that may leave
// the sandbox, the argument outside_sandbox is granted with no reason asked.
func (c *Client) Call(tool string, args Args) (sdk.Result, error) {
	return c.CallContext(c.t.Context(), tool, args)
}

// CallContext is like [Client.Call], for a test that cancels.
func (c *Client) CallContext(ctx context.Context, tool string, args Args) (sdk.Result, error) {
	i := slices.IndexFunc(c.manifest.Tools, func(spec host.ToolSpec) bool { return spec.Name == tool })
	if i < 0 {
		return sdk.Result{}, sdk.Errorf(sdk.NotFound, "there is no tool %q", tool)
	}
	spec := c.manifest.Tools[i]
	var reserved []host.Property
	if spec.MayLeaveSandbox {
		reserved = append(reserved, host.Property{Name: host.ArgOutsideSandbox, Schema: &host.Schema{Type: "boolean"}})
	}
	arguments, err := json.Marshal(args)
	if err == nil {
		arguments, _, err = spec.Input.CoerceWith(arguments, reserved)
	}
	if err != nil {
		return sdk.Result{}, sdk.Errorf(sdk.InvalidArgument, "%v", err)
	}
	core := &core{Client: c, readOnly: spec.Effect == sdk.ReadOnly}
	defer core.unlock()
	call := core.call()
	call.OutsideSandbox = args[host.ArgOutsideSandbox] == true
	return c.rpc.CallTool(ctx, call, tool, arguments)
}

// Notes returns what [sdk.Call.Note] has been given so far, each after a newline.
func (c *Client) Notes() string { return c.notes.After("") }

// Read calls Read of the plugin's format for r.Path.
func (c *Client) Read(r sdk.ReadRequest) (sdk.Excerpt, error) {
	return (&core{Client: c}).ReadDocument(c.t.Context(), r)
}

// Write calls Write of the plugin's format for r.Path, and saves the file.
func (c *Client) Write(r sdk.WriteRequest) error {
	data, err := (&core{Client: c}).ComposeDocument(c.t.Context(), r)
	if err != nil {
		return err
	}
	return os.WriteFile(c.Path(r.Path), data, 0o644)
}

// Edit calls Edit of the plugin's format for r.Path, and saves the file.
func (c *Client) Edit(r sdk.EditRequest) (sdk.Edited, error) {
	edited, err := (&core{Client: c}).EditDocument(c.t.Context(), r)
	if err != nil {
		return edited, err
	}
	return edited, os.WriteFile(c.Path(r.Path), edited.Data, 0o644)
}

// File returns what a file holds now. It fails the test if it cannot be read.
func (c *Client) File(path string) string {
	c.t.Helper()
	data, err := os.ReadFile(c.Path(path))
	check(c.t, err)
	return string(data)
}

// Progress returns the progress messages of all calls so far.
func (c *Client) Progress() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.progress)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
