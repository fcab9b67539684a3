package word

import (
	"maps"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// operations are those of edit_document.
var operations = map[string]paged.Operator{
	"insert_before": {Needs: []string{"text"}, Allows: []string{"at"}, Apply: editing((*editor).insert)},
	"insert_after":  {Needs: []string{"text"}, Allows: []string{"at"}, Apply: editing((*editor).insert)},
	"delete":        {Needs: []string{"at"}, Allows: []string{"through"}, Apply: editing((*editor).delete)},
	"add_row":       {Needs: []string{"at"}, Allows: []string{"cells"}, Apply: editing((*editor).addRow)},
	"delete_row":    {Needs: []string{"at"}, Apply: editing((*editor).deleteRow)},
	"set_cell":      {Needs: []string{"at", "column", "text"}, Apply: editing((*editor).setCell)},
	"comment":       {Needs: []string{"at", "text"}, Apply: editing((*editor).comment)},
	"accept":        {Allows: []string{"at"}, Apply: acceptOrReject},
	"reject":        {Allows: []string{"at"}, Apply: acceptOrReject},
}

// An editor carries out one operation on a document that it has read.
type editor struct {
	*composer
	call     *paged.Revision
	markdown string // with tags

	edits map[*xmltree.Node][]xmltree.Edit // by the root of their part
	// outright holds the ids of the tracked deletions that are accepted at once. That
	// is how content is removed when the removal is not to be tracked.
	outright map[string]bool
}

func newEditor(r *paged.Revision, v view) (*editor, error) {
	d, markdown, err := v.open(r.Package, new(retext.Document))
	if err != nil {
		return nil, err
	}
	return &editor{
		composer: newComposer(d, r.Draft, r.Load), call: r, markdown: markdown,
		edits: map[*xmltree.Node][]xmltree.Edit{}, outright: map[string]bool{},
	}, nil
}

func editing(operate func(*editor, paged.Operation) error) func(*paged.Revision, paged.Operation) error {
	return func(r *paged.Revision, op paged.Operation) error {
		e, err := newEditor(r, view{tracking: r.Tracking})
		if err != nil {
			return err
		}
		if err := operate(e, op); err != nil {
			return err
		}
		if e.tracks && op.Op != "comment" {
			r.Note("%s", paged.TrackedNote(e.author))
		}
		if e.hasContents {
			r.Note(contentsNote)
		}
		return e.commit()
	}
}

// edit notes edits to the part that an element is in.
func (e *editor) edit(n *xmltree.Node, edits ...xmltree.Edit) {
	e.edits[n.Root()] = append(e.edits[n.Root()], edits...)
}

func (e *editor) commit() error {
	roots := slices.SortedFunc(maps.Keys(e.edits), func(a, b *xmltree.Node) int { return strings.Compare(e.parts[a], e.parts[b]) })
	for _, root := range roots {
		splice(e.pkg, e.parts[root], root, e.edits[root]...)
	}
	if err := e.finish(); err != nil || len(e.outright) == 0 {
		return err
	}
	for _, root := range roots {
		if _, err := settle(e.pkg, e.parts[root], true, func(n *xmltree.Node) bool { return e.isOurs(n) && e.outright[n.Attr("id")] }); err != nil {
			return err
		}
	}
	return nil
}

// findParagraph finds the one that holds an argument's text. Its holder is a row
// instead if the text goes over several of its cells.
func (e *editor) findParagraph(argument, text string) (retext.Match, error) {
	return e.find(argument, "paragraph", text, func(first, last *entry) *xmltree.Node {
		if start := e.opening(first); start == e.opening(last) {
			return start.Node
		}
		if frameOf(first.Node) == frameOf(last.Node) {
			return nil
		}
		return sharedRow(first, last)
	})
}

func (e *editor) findRow(text string) (*xmltree.Node, error) {
	m, err := e.find("at", "row", text, sharedRow)
	return m.Holder, err
}

func sharedRow(first, last *entry) *xmltree.Node {
	row := first.Node.Ancestor("w:tr")
	for row != nil && !row.Holds(last.Node) {
		row = row.Ancestor("w:tr")
	}
	return row
}

// find passes over the text of comments, charts and diagrams.
func (e *editor) find(argument, unit, text string, holder func(first, last *entry) *xmltree.Node) (retext.Match, error) {
	return e.main.Editable.Locate(retext.Search{Argument: argument, Unit: unit, Text: text, Holder: func(first, last *retext.Piece) *xmltree.Node {
		from, to := e.entryOf(first.Paragraph().Node), e.entryOf(last.Paragraph().Node)
		if from == nil || to == nil || from.Node.Ancestor("w:comment") != nil {
			return nil
		}
		return holder(from, to)
	}}, e.markdown)
}

// withTwins is an element, and the same in each copy of its text box, header or footer.
func (e *editor) withTwins(n *xmltree.Node) []*xmltree.Node {
	return append([]*xmltree.Node{n}, e.main.Editable.Twins(n)...)
}

// writeAt makes the composer write content for the place of a paragraph.
func (e *editor) writeAt(anchor *entry) {
	p := anchor.Node
	e.place = place{
		part: anchor.Part, root: p.Root(), models: e.modelsAround(anchor), width: pageOf(e.sectionOf(p)).textWidth(),
		tracked: e.tracks || e.insertedByOther(p), takesNotes: p.Root() == e.main.Root && p.Ancestor("w:txbxContent") == nil,
	}
	if cell := frameOf(p); cell.Name() == "w:tc" {
		e.width = min(e.width, widthOf(cell))
	}
}
