// Package coretools holds the tools that the core has itself, because they are
// about its own state: status, the rules in force, and undo.
package coretools

import (
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/host"
	"github.com/paddock-mcp/paddock/core/internal/live"
)

// Tools returns them all. plugins is not called until a tool is.
func Tools(settings *live.Holder, plugins func() []*host.Plugin) []dispatch.Tool {
	return []dispatch.Tool{
		statusTool(plugins),
		checkCommandTool(),
		listRulesTool(),
		reloadTool(settings),
		historyTool(),
		undoTool(),
	}
}

// none is the input of a tool that takes no arguments.
type none struct{}
