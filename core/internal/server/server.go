// Package server speaks MCP over standard input and output. It is one of the
// doors to the dispatcher, and the only package that knows mcp-go.
package server

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// mcp-go knows one tool, through which every call goes: it would answer an
// unknown tool itself, unlogged. The name that was asked for rides in a header.
const (
	door       = "dispatch"
	toolHeader = "Tool"
)

// Server serves one client.
type Server struct {
	Dispatcher   *dispatch.Dispatcher
	Version      string
	Instructions string
	// Card is the page that a client with MCP Apps shows for history.
	Card string
	Log  hclog.Logger

	client  mcpserver.SessionWithClientInfo // set before the first line is read
	out     *requests
	prompts prompts
}

// Serve answers the requests on in until it ends, or ctx does. Calls that are
// still running are then cancelled.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	s.out = &requests{open: map[string]*request{}, out: out}
	hooks := &mcpserver.Hooks{}
	hooks.AddBeforeCallTool(func(_ context.Context, _ any, request *mcp.CallToolRequest) {
		request.Header = http.Header{toolHeader: {request.Params.Name}}
		request.Params.Name = door
	})
	hooks.AddOnRegisterSession(func(_ context.Context, session mcpserver.ClientSession) {
		s.client = session.(mcpserver.SessionWithClientInfo)
	})
	hooks.AddOnError(func(ctx context.Context, _ any, method mcp.MCPMethod, _ any, err error) {
		if _, unread := errors.AsType[*mcpserver.UnparsableMessageError](err); unread && method == mcp.MethodToolsCall {
			// mcp-go answers it. This is for the log.
			s.Dispatcher.Call(ctx, dispatch.Request{Client: s.client.GetClientInfo().Name, Fault: sdk.InvalidArgument})
		}
	})
	hooks.AddAfterListTools(func(_ context.Context, _ any, _ *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
		result.Tools = s.tools()
	})
	core := mcpserver.NewMCPServer("paddock", s.Version,
		mcpserver.WithToolCapabilities(false), mcpserver.WithInstructions(s.Instructions), mcpserver.WithHooks(hooks))
	core.AddTool(mcp.NewTool(door), s.call)
	s.offerCard(core, hooks)

	stdio := mcpserver.NewStdioServer(core)
	stdio.SetErrorLogger(s.Log.StandardLogger(&hclog.StandardLoggerOptions{ForceLevel: hclog.Warn}))
	// A waiting call holds a worker, and a full queue would stop cancels from
	// being read. These are the largest sizes that mcp-go takes.
	mcpserver.WithWorkerPoolSize(100)(stdio)
	mcpserver.WithQueueSize(10_000)(stdio)

	lines := newInput(in, dispatch.MaxRequest, s.out.admit, func(outline []byte) { s.refuseOversized(ctx, outline) })
	served := make(chan error, 1)
	go func() {
		err := stdio.Listen(ctx, lines, s.out)
		if ctx.Err() != nil {
			err = nil // being asked to stop is no failure
		}
		served <- err
	}()
	select {
	case err := <-served:
		return err
	case <-lines.ended:
	case <-ctx.Done():
	}
	// A client that has stopped reading must not keep the server alive.
	select {
	case err := <-served:
		return err
	case <-time.After(1500 * time.Millisecond):
		return nil
	}
}

func (s *Server) tools() []mcp.Tool {
	tools := []mcp.Tool{}
	for _, spec := range s.Dispatcher.List() {
		tool := toolOf(spec)
		if spec.Name == cardTool && s.showsCards() {
			tool.Meta = cardLink()
		}
		tools = append(tools, tool)
	}
	return tools
}

func toolOf(spec host.ToolSpec) mcp.Tool {
	input, _ := json.Marshal(spec.Input) // it was read from JSON
	tool := mcp.NewToolWithRawSchema(spec.Name, spec.Doc, input)
	tool.Annotations = mcp.ToolAnnotation{
		Title:           spec.Title,
		ReadOnlyHint:    new(spec.Effect == sdk.ReadOnly),
		DestructiveHint: new(spec.Effect == sdk.Destructive),
		OpenWorldHint:   new(spec.OpenWorld),
	}
	return tool
}

func (s *Server) call(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call := dispatch.Request{Tool: request.Header.Get(toolHeader), Arguments: request.Params.RawArguments, Client: s.client.GetClientInfo().Name}
	var prompt *prompt
	if showsForms(s.client.GetClientCapabilities().Elicitation) {
		prompt = s.prompts.resume(request.Params.MultiRoundTripParams)
		call.Ask = prompt.ask
	}
	call.WantsData = s.showsCards()
	if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
		progress := startProgress(s.out, meta.ProgressToken)
		defer progress.stop()
		call.Progress = progress.report
	}
	reply := s.Dispatcher.Call(ctx, call)
	if question := s.prompts.suspend(prompt); question != nil {
		return question, nil
	}
	return resultOf(reply), nil
}

func resultOf(reply dispatch.Reply) *mcp.CallToolResult {
	result := mcp.NewToolResultText(reply.Text)
	result.IsError = reply.Failure != ""
	if reply.Data != nil {
		result.Meta = mcp.NewMetaFromMap(map[string]any{dataKey: reply.Data})
	}
	for _, image := range reply.Images {
		result.Content = append(result.Content, mcp.NewImageContent(base64.StdEncoding.EncodeToString(image.Data), image.MIME))
	}
	return result
}

// refuseOversized answers a request of which only the outline was kept.
func (s *Server) refuseOversized(ctx context.Context, outline []byte) {
	var request struct {
		ID     mcp.RequestId
		Method mcp.MCPMethod
		Params struct{ Name string }
	}
	if err := json.Unmarshal(outline, &request); err != nil {
		s.out.send(mcp.NewJSONRPCError(request.ID, mcp.PARSE_ERROR, "too_large: the line is too long, and is not a request", nil))
		return
	}
	switch {
	case request.ID.IsNil():
	case request.Method == mcp.MethodToolsCall:
		result := resultOf(s.Dispatcher.Call(ctx, dispatch.Request{Tool: request.Params.Name, Client: s.client.GetClientInfo().Name, Fault: dispatch.ErrTooLarge}))
		result.ResultType = mcp.ResultTypeComplete
		s.out.send(mcp.NewJSONRPCResultResponse(request.ID, result))
	default:
		s.out.send(mcp.NewJSONRPCError(request.ID, mcp.INVALID_REQUEST, "too_large: the request is larger than 16 MB", nil))
	}
}
