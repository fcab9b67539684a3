// Package word reads, writes and edits Word documents.
package word

import (
	"context"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/sdk"
)

// Format is .docx and .docm. It keeps what it has read in the cache.
func Format(converted *cache.Cache) sdk.Format {
	return sdk.Format{
		Name:       "word",
		Extensions: []string{".docx", ".docm"},
		Read: func(ctx context.Context, c *sdk.Call, r sdk.ReadRequest) (sdk.Excerpt, error) {
			return readFile(ctx, c, r, converted)
		},
		Write: writeFile,
		Edit:  editFile,
	}
}

func readFile(ctx context.Context, c *sdk.Call, r sdk.ReadRequest, converted *cache.Cache) (sdk.Excerpt, error) {
	if r.Pages != "" || r.Sheet != "" || r.Range != "" || r.AsImage {
		return sdk.Excerpt{}, sdk.Errorf(sdk.InvalidArgument, "pages, sheet, range and as_image do not apply to a Word document").
			WithHint("it has no fixed pages; choose lines with offset and limit")
	}
	data, err := opc.ReadFile(ctx, c, r.Path)
	if err != nil {
		return sdk.Excerpt{}, err
	}
	lines, err := converted.Lines(data, "word", func() ([]string, error) { return convert(data) })
	return r.Excerpt(lines), err
}

func convert(data []byte) ([]string, error) {
	p, err := opc.Open(data, opc.Word)
	if err != nil {
		return nil, err
	}
	return read(p, nil)
}

func writeFile(ctx context.Context, c *sdk.Call, r sdk.WriteRequest) ([]byte, error) {
	return compose(markdown.Parse(r.Content), opc.MacroEnabled(r.Path), func(ref string) (markdown.Image, error) {
		return markdown.LoadImage(ctx, c, r.Path, ref)
	})
}

func editFile(ctx context.Context, c *sdk.Call, r sdk.EditRequest) (sdk.Edited, error) {
	data, err := opc.ReadFile(ctx, c, r.Path)
	if err != nil {
		return sdk.Edited{}, err
	}
	return retext.Edit(data, opc.Word, read, r.Edits)
}
