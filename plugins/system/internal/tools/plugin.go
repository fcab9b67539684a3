// Package tools holds the system plugin's tools, and the rules for what may be opened.
package tools

import (
	"context"
	"fmt"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop"
	"github.com/paddock-mcp/paddock/sdk"
)

// Plugin returns the system plugin for a desktop.
func Plugin(d desktop.Desktop) *sdk.Plugin {
	t := &tools{desktop: d}
	return &sdk.Plugin{
		Name:  "system",
		Needs: sdk.Needs{Unsandboxed: true},
		Tools: []sdk.Tool{
			sdk.NewTool("open",
				"Open a web page, folder, document or app on the user's desktop. Other files and apps need outside_sandbox.",
				sdk.Destructive, t.open, sdk.OpenWorld(), sdk.MayLeaveSandbox()),
			sdk.NewTool("notify", "Show a desktop notification.", sdk.Additive, t.notify),
			sdk.NewTool("keep_awake", "Keep the machine from sleeping.", sdk.Additive, t.keepAwake),
		},
	}
}

type tools struct {
	desktop desktop.Desktop
	awake   vigil
}

type notifyArgs struct {
	Title   string `json:"title" jsonschema:"Plain text" min:"1" max:"100"`
	Message string `json:"message" jsonschema:"Plain text" max:"500"`
}

func (t *tools) notify(ctx context.Context, c *sdk.Call, in notifyArgs) (string, error) {
	if strings.ContainsRune(in.Title+in.Message, 0) {
		return "", sdk.Errorf(sdk.InvalidArgument, "title and message cannot hold a NUL character")
	}
	effect, err := t.desktop.Notify(ctx, c, in.Title, in.Message)
	return report("sent the notification", effect), err
}

func report(done string, effect desktop.Effect) string {
	return fmt.Sprintf("%s\nverified: %t (%s)", done, effect.Verified, effect.Evidence)
}
