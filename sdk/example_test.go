package sdk_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/paddock-mcp/paddock/sdk"
)

// A whole plugin, with one tool.
func Example() {
	type input struct {
		Path string `json:"path" jsonschema:"A text file"`
	}
	count := func(ctx context.Context, c *sdk.Call, in input) (int, error) {
		text, err := c.ReadFile(ctx, in.Path)
		return len(bytes.Fields(text)), err
	}
	sdk.Main(&sdk.Plugin{
		Name:  "wordcount",
		Needs: sdk.Needs{Read: true},
		Tools: []sdk.Tool{sdk.NewTool("wordcount_file", "Count the words in a file.", sdk.ReadOnly, count)},
	})
}

// A tool that rewrites a file. It loses no edit that is made meanwhile, and
// Paddock can undo it.
func ExampleCall_Apply() {
	type input struct {
		Path string `json:"path" jsonschema:"A text file"`
	}
	shout := func(ctx context.Context, c *sdk.Call, in input) (string, error) {
		if err := c.Lock(ctx, in.Path); err != nil {
			return "", err
		}
		text, err := c.ReadFile(ctx, in.Path)
		if err != nil {
			return "", err
		}
		return "done", c.Apply(ctx, sdk.Change{Kind: sdk.Overwrite, Path: in.Path, Data: bytes.ToUpper(text), Was: text})
	}
	sdk.Main(&sdk.Plugin{
		Name:  "shout",
		Needs: sdk.Needs{Write: true},
		Tools: []sdk.Tool{sdk.NewTool("shout_file", "Put a file in capitals.", sdk.Destructive, shout)},
	})
}

func ExampleErrorf() {
	err := sdk.Errorf(sdk.NotFound, "there is no chapter %d", 9).WithHint("the book has %d", 7)
	fmt.Println(errors.Is(err, sdk.NotFound))
	fmt.Println(err.Text())
	// Output:
	// true
	// not_found: there is no chapter 9
	// hint: the book has 7
}

func ExampleAsError() {
	_, err := os.Open("/no/such/file")
	fmt.Println(sdk.AsError(err).Text())
	// Output: not_found: open /no/such/file: no such file or directory
}

func ExampleReadRequest_Excerpt() {
	lines := sdk.WrapLines("# Title\nfirst\nsecond\n")
	excerpt := sdk.ReadRequest{Offset: -2}.Excerpt(lines)
	fmt.Println(excerpt.First, excerpt.Total, excerpt.Lines)
	// Output: 2 3 [first second]
}
