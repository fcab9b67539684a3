// Package slides reads, writes and edits PowerPoint presentations.
package slides

import (
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
)

// Type is .pptx and .pptm. Each slide is a page.
var Type = paged.Type{
	Name: "slides", Extensions: []string{".pptx", ".pptm"}, Kind: opc.Slides,
	Read: read, Choose: paged.ChosenSlides, Compose: compose, Operations: operations,
}
