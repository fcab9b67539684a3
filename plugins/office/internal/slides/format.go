// Package slides reads, writes and edits PowerPoint presentations.
package slides

import (
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pagerange"
	"github.com/paddock-mcp/paddock/sdk"
)

// Type is .pptx and .pptm. Each slide is a page.
var Type = paged.Type{
	Name: "slides", Extensions: []string{".pptx", ".pptm"}, Kind: opc.Slides,
	Read: read, Choose: choose, Compose: compose, Operations: operations,
}

func choose(r sdk.ReadRequest, count int) ([]int, error) {
	if r.Sheet != "" || r.Range != "" || r.AsImage {
		return nil, sdk.Errorf(sdk.InvalidArgument, "sheet, range and as_image do not apply to a presentation").
			WithHint("choose slides with pages")
	}
	return pagerange.Parse(r.Pages, count, "slide")
}
