// Package coretools holds the tools that the core has itself, because they are
// about its own state: status, the rules in force, grants and undo.
package coretools

import (
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/plugin"
	"github.com/paddock-mcp/paddock/core/internal/settings"
)

// Tools returns them all. plugins is not called until a tool is.
func Tools(holder *settings.Holder, plugins func() []*plugin.Plugin) []dispatch.Tool {
	return []dispatch.Tool{
		statusTool(plugins),
		accessTool(),
		checkCommandTool(),
		listRulesTool(),
		reloadTool(holder),
		historyTool(plugins),
		undoTool(),
	}
}

// none is the input of a tool that takes no arguments.
type none struct{}
