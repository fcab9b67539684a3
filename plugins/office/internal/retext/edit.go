package retext

import (
	"fmt"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/sdk"
)

// A Reader gives the Markdown of each of a package's pages. If the document is not
// nil, it adds its paragraphs to that and tags their text.
type Reader func(*opc.Package, *Document) ([]string, error)

// Edit makes the replacements in a file of the kind, each on the result of the
// last. It reads the result back, so a file that it returns is one that opens.
func Edit(data []byte, kind opc.Kind, read Reader, edits []sdk.Replacement) (sdk.Edited, error) {
	p, err := opc.Open(data, kind)
	if err != nil {
		return sdk.Edited{}, err
	}
	draft := p.Draft()
	before, err := read.Text(draft.Package)
	if err != nil {
		return sdk.Edited{}, err
	}
	for i, edit := range edits {
		changes, err := read.replace(draft.Package, edit)
		if err != nil {
			if len(edits) > 1 {
				err = fmt.Errorf("edit %d: %w", i+1, err)
			}
			return sdk.Edited{}, err
		}
		for part, content := range changes {
			draft.Set(part, content)
		}
	}
	if !draft.Changed() {
		return sdk.Edited{Data: data, Before: before, After: before}, nil
	}
	if data, err = draft.Save(); err != nil {
		return sdk.Edited{}, err
	}
	after, err := read.Text(draft.Package)
	return sdk.Edited{Data: data, Before: before, After: after}, err
}

// Text is the whole document, in the lines that read_file shows.
func (read Reader) Text(p *opc.Package) (string, error) {
	pages, err := read(p, nil)
	return strings.Join(sdk.WrapLines(strings.Join(pages, "\n\n")), "\n") + "\n", err
}

func (read Reader) replace(p *opc.Package, edit sdk.Replacement) (map[string][]byte, error) {
	var d Document
	pages, err := read(p, &d)
	if err != nil {
		return nil, err
	}
	if err := d.replace(edit, strings.Join(pages, "\n\n")+"\n"); err != nil {
		return nil, err
	}
	changes, err := d.changes()
	if err == nil && len(changes) == 0 && edit.Old != edit.New {
		err = sdk.Errorf(sdk.InvalidArgument, "new_string differs from old_string only in what reading adds, such as a list's numbers or blank lines").
			WithHint("lists number themselves")
	}
	return changes, err
}
