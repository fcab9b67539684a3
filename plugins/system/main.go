// Command paddock-system is the plugin that reaches the desktop: open, notify and keep_awake.
package main

import (
	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop"
	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop/freedesktop"
	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop/macos"
	"github.com/paddock-mcp/paddock/plugins/system/internal/tools"
	"github.com/paddock-mcp/paddock/sdk"
)

func main() {
	var d desktop.Desktop = freedesktop.New()
	if sdk.OS == "darwin" {
		d = macos.New()
	}
	sdk.Main(tools.Plugin(d))
}
