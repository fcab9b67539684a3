// Package slides reads, writes and edits PowerPoint presentations.
package slides

import (
	"context"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pagerange"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/sdk"
)

// Format is .pptx and .pptm. It keeps what it has read in the cache.
func Format(converted *cache.Cache) sdk.Format {
	return sdk.Format{
		Name:       "slides",
		Extensions: []string{".pptx", ".pptm"},
		Read: func(ctx context.Context, c *sdk.Call, r sdk.ReadRequest) (sdk.Excerpt, error) {
			return readFile(ctx, c, r, converted)
		},
		Write: writeFile,
		Edit:  editFile,
	}
}

func readFile(ctx context.Context, c *sdk.Call, r sdk.ReadRequest, converted *cache.Cache) (sdk.Excerpt, error) {
	if r.Sheet != "" || r.Range != "" || r.AsImage {
		return sdk.Excerpt{}, sdk.Errorf(sdk.InvalidArgument, "sheet, range and as_image do not apply to a presentation").
			WithHint("choose slides with pages")
	}
	data, err := opc.ReadFile(ctx, c, r.Path)
	if err != nil {
		return sdk.Excerpt{}, err
	}
	t, err := cache.Get(converted, data, "", func() (transcript, error) { return convert(data) })
	if err != nil {
		return sdk.Excerpt{}, err
	}
	numbers, err := pagerange.Parse(r.Pages, len(t), "slide")
	if err != nil {
		return sdk.Excerpt{}, err
	}
	return r.Excerpt(t.lines(numbers)), nil
}

func convert(data []byte) (transcript, error) {
	p, err := opc.Open(data, opc.Slides)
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
	return retext.Edit(data, opc.Slides, readAll, r.Edits)
}
