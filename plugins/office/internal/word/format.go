// Package word reads, writes and edits Word documents.
package word

import (
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/sdk"
)

// Type is .docx and .docm. A document is read as one page.
var Type = paged.Type{
	Name: "word", Extensions: []string{".docx", ".docm"}, Kind: opc.Word,
	Read: read, Choose: onlyPage, Compose: compose, ContentsNote: contentsNote, Operations: operations,
	Tracker: &paged.Tracker{
		Show: view{showsChanges: true}.read,
		Edit: func(t sdk.Tracking, tracked func(string)) retext.Reader {
			return view{tracking: t, onTracking: tracked}.read
		},
	},
}

var read = view{}.read

func onlyPage(r sdk.ReadRequest, _ int) ([]int, error) {
	if r.Pages != "" || r.Sheet != "" || r.Range != "" || r.AsImage {
		return nil, sdk.Errorf(sdk.InvalidArgument, "pages, sheet, range and as_image do not apply to a Word document").
			WithHint("it has no fixed pages; choose lines with offset and limit")
	}
	return []int{1}, nil
}
