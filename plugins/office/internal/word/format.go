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
	Read: read, Choose: paged.OnlyPage, Compose: compose, ContentsNote: contentsNote, Operations: operations,
	Tracker: &paged.Tracker{
		Show: view{showsChanges: true}.read,
		Edit: func(t sdk.Tracking, tracked func(string)) retext.Reader {
			return view{tracking: t, onTracking: tracked}.read
		},
	},
}

var read = view{}.read
