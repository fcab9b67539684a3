package server

import (
	"context"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"
)

// The card is an MCP App: a page that the client shows in the chat, beside a tool's result.
const (
	appsExtension = "io.modelcontextprotocol/ui"
	cardType      = "text/html;profile=mcp-app"
	cardURI       = "ui://paddock/history"
	cardTool      = "history"
	// dataKey names a reply's data in its _meta. As structuredContent, some clients
	// would give it to the model in the place of the text.
	dataKey = "paddock/data"
)

// showsCards reports whether the client has declared MCP Apps, with pages of the card's type.
func (s *Server) showsCards() bool {
	settings, _ := s.client.GetClientCapabilities().Extensions[appsExtension].(map[string]any)
	types, _ := settings["mimeTypes"].([]any)
	return slices.Contains(types, any(cardType))
}

func cardLink() *mcp.Meta {
	return mcp.NewMetaFromMap(map[string]any{"ui": map[string]string{"resourceUri": cardURI}})
}

// offerCard makes the card a resource, of which only a client that shows cards is told.
func (s *Server) offerCard(core *mcpserver.MCPServer, hooks *mcpserver.Hooks) {
	core.AddResource(mcp.NewResource(cardURI, "Recent changes", mcp.WithMIMEType(cardType)),
		func(context.Context, mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
			meta := map[string]any{"ui": map[string]bool{"prefersBorder": true}}
			return []mcp.ResourceContents{mcp.TextResourceContents{URI: cardURI, MIMEType: cardType, Text: s.Card, Meta: meta}}, nil
		})
	declare := func(own *mcp.ServerCapabilities) {
		if s.showsCards() {
			own.Extensions = map[string]any{appsExtension: struct{}{}}
		} else {
			own.Resources = nil
		}
	}
	hooks.AddAfterInitialize(func(_ context.Context, _ any, _ *mcp.InitializeRequest, result *mcp.InitializeResult) {
		declare(&result.Capabilities)
	})
	hooks.AddAfterDiscover(func(_ context.Context, _ any, _ *mcp.DiscoverRequest, result *mcp.DiscoverResult) {
		declare(&result.Capabilities)
	})
	hooks.AddAfterListResources(func(_ context.Context, _ any, _ *mcp.ListResourcesRequest, result *mcp.ListResourcesResult) {
		if !s.showsCards() {
			result.Resources = []mcp.Resource{}
		}
	})
}
