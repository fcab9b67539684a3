package paged

import (
	"github.com/paddock-mcp/paddock/plugins/office/internal/pagerange"
	"github.com/paddock-mcp/paddock/sdk"
)

// OnlyPage is the [Type.Choose] of a document that is read as one page.
func OnlyPage(r sdk.ReadRequest, _ int) ([]int, error) {
	if r.Pages != "" || r.Sheet != "" || r.Range != "" || r.AsImage {
		return nil, sdk.Errorf(sdk.InvalidArgument, "pages, sheet, range and as_image do not apply to this document").
			WithHint("it has no fixed pages; choose lines with offset and limit")
	}
	return []int{1}, nil
}

// ChosenSlides is the [Type.Choose] of a presentation.
func ChosenSlides(r sdk.ReadRequest, count int) ([]int, error) {
	if r.Sheet != "" || r.Range != "" || r.AsImage {
		return nil, sdk.Errorf(sdk.InvalidArgument, "sheet, range and as_image do not apply to a presentation").
			WithHint("choose slides with pages")
	}
	return pagerange.Parse(r.Pages, count, "slide")
}
