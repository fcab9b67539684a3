// Command gitlog is a Paddock plugin that wraps a program. It stays in the
// sandbox, and has Paddock run git for it.
package main

import (
	"context"
	"path/filepath"

	"github.com/paddock-mcp/paddock/sdk"
)

type input struct {
	Path string `json:"path" jsonschema:"A file in a git repository"`
}

func history(ctx context.Context, c *sdk.Call, in input) (string, error) {
	done, err := c.Run(ctx, sdk.Command{
		Argv: []string{"git", "log", "--follow", "--format=%as %an: %s", "--", filepath.Base(in.Path)},
		Dir:  filepath.Dir(in.Path),
	})
	if err == nil && done.Exit != 0 {
		err = sdk.Errorf(sdk.NotFound, "git has no history of %s: %s", in.Path, done.Output)
	}
	return string(done.Output), err
}

var plugin = &sdk.Plugin{
	Name:  "gitlog",
	Needs: sdk.Needs{Commands: true},
	Tools: []sdk.Tool{sdk.NewTool("gitlog_file", "List the commits that changed a file.", sdk.ReadOnly, history)},
}

func main() { sdk.Main(plugin) }
