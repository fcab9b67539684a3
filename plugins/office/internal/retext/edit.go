package retext

import (
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/sdk"
)

// A Reader gives a package's lines of Markdown, and adds its paragraphs to the
// document if that is not nil.
type Reader func(*opc.Package, *Document) ([]string, error)

// Edit makes the replacements in a file of the kind. It reads the result back, so
// a file that it returns is one that opens.
func Edit(data []byte, kind opc.Kind, read Reader, edits []sdk.Replacement) (sdk.Edited, error) {
	p, err := opc.Open(data, kind)
	if err != nil {
		return sdk.Edited{}, err
	}
	var text Document
	before, err := read(p, &text)
	if err != nil {
		return sdk.Edited{}, err
	}
	if err := text.Replace(edits, before); err != nil {
		return sdk.Edited{}, err
	}
	after := before
	if changes := text.Changes(); len(changes) > 0 {
		if data, err = p.Rewrite(changes); err != nil {
			return sdk.Edited{}, err
		}
		if p, err = opc.Open(data, kind); err != nil {
			return sdk.Edited{}, err
		}
		if after, err = read(p, nil); err != nil {
			return sdk.Edited{}, err
		}
	}
	return sdk.Edited{Data: data, Before: strings.Join(before, "\n") + "\n", After: strings.Join(after, "\n") + "\n"}, nil
}
