// Command notebook is a Paddock plugin with one file format. With it, read_file
// shows a Jupyter notebook as Markdown, and not as JSON.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/paddock-mcp/paddock/sdk"
)

type notebook struct {
	Cells []struct {
		Type   string `json:"cell_type"`
		Source source `json:"source"`
	} `json:"cells"`
}

// source is a cell's text, which a notebook stores whole or as a list of lines.
type source string

func (s *source) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = source(strings.Join(lines, ""))
	return nil
}

func read(ctx context.Context, c *sdk.Call, r sdk.ReadRequest) (sdk.Excerpt, error) {
	data, err := c.ReadFile(ctx, r.Path)
	if err != nil {
		return sdk.Excerpt{}, err
	}
	var book notebook
	if err := json.Unmarshal(data, &book); err != nil {
		return sdk.Excerpt{}, sdk.Errorf(sdk.Unsupported, "%s is not a notebook: %v", r.Path, err)
	}
	var text strings.Builder
	for i, cell := range book.Cells {
		fmt.Fprintf(&text, "## Cell %d (%s)\n%s\n", i+1, cell.Type, cell.Source)
	}
	return r.Excerpt(sdk.WrapLines(text.String())), nil
}

var plugin = &sdk.Plugin{
	Name:    "notebook",
	Needs:   sdk.Needs{Read: true},
	Formats: []sdk.Format{{Name: "Jupyter notebook", Extensions: []string{".ipynb"}, Read: read}},
}

func main() { sdk.Main(plugin) }
