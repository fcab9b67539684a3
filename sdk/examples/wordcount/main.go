// Command wordcount is a Paddock plugin with one tool, which counts a file's words.
package main

import (
	"bytes"
	"context"

	"github.com/paddock-mcp/paddock/sdk"
)

type input struct {
	Path string `json:"path" jsonschema:"A text file"`
}

func count(ctx context.Context, c *sdk.Call, in input) (int, error) {
	text, err := c.ReadFile(ctx, in.Path) // a refusal reaches the model with its rule
	return len(bytes.Fields(text)), err
}

var plugin = &sdk.Plugin{
	Name:  "wordcount",
	Needs: sdk.Needs{Read: true},
	Tools: []sdk.Tool{sdk.NewTool("wordcount_file", "Count the words in a file.", sdk.ReadOnly, count)},
}

func main() { sdk.Main(plugin) }
