package word

import (
	"cmp"
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

func (e *editor) setCell(op paged.Operation) error {
	var retyped []*retext.Paragraph
	err := e.eachRow(op.At, func(row *xmltree.Node) error {
		columns := columnsOf(row)
		cell := nth(columns, op.Column-1)
		switch {
		case op.Column < 1 || op.Column > len(columns):
			return sdk.Errorf(sdk.InvalidArgument, "column is %d, and the row has %d", op.Column, len(columns))
		case cell == nil:
			return sdk.Errorf(sdk.InvalidArgument, "the row has no cell of its own in column %d, which is merged into one on its left or left out", op.Column)
		case continues(cell):
			return sdk.Errorf(sdk.InvalidArgument, "the cell in column %d is merged into one above it", op.Column).WithHint("set it in the first of the merged rows")
		}
		if p := e.retypable(cell, *op.Text); p != nil {
			retyped = append(retyped, p.Paragraph)
			return nil
		}
		return e.refill(cell, e.cellContent(cell, *op.Text))
	})
	if err != nil || retyped == nil {
		return err
	}
	changes, err := e.main.Editable.Retype(markdown.Plain(markdown.ParseLine(*op.Text).Spans), retyped...)
	for part, content := range changes {
		e.pkg.Set(part, content)
	}
	return err
}

// retypable is a cell's only paragraph, if it has plain text and is to get other plain text.
// That is done as edit_file would, which keeps a form's controls and the words that stay.
func (e *editor) retypable(cell *xmltree.Node, text string) *entry {
	entries, blocks := e.entriesIn(cell), markdown.ParseCell(text)
	if len(entries) != 1 || len(blocks) != 1 || len(blocks[0].Spans) != 1 || blocks[0].Spans[0] != (markdown.Span{Text: blocks[0].Spans[0].Text}) {
		return nil
	}
	p := entries[0]
	// A field that is no part of a form would put its own text back.
	if p.Node.Find("w:fldSimple") != nil || p.Node.Find("w:fldChar") != nil && p.Node.Find("w:ffData") == nil {
		return nil
	}
	if p.Text() == "" || p.Holds || p.marker.label != "" || slices.ContainsFunc(p.Pieces, func(piece *retext.Piece) bool { return piece.Object || piece.Style != plainStyle }) {
		return nil
	}
	return p
}

// refill puts blocks in the place of a cell's content. The last of them goes into the cell's last paragraph.
func (e *editor) refill(cell *xmltree.Node, blocks []block) error {
	var old []*xmltree.Node
	for n := range cell.Children() {
		if !isProperties(n) {
			old = append(old, n)
		}
	}
	paragraphs := unwrapped(nil, cell, "w:p")
	if paragraphs == nil {
		e.edit(cell, cell.Append(e.render(blocks)))
		return nil
	}
	p, last := paragraphs[len(paragraphs)-1], blocks[len(blocks)-1]
	end := ending{p.Child("w:pPr").XML(), last.content}
	if last.settings != p.Child("w:pPr") || last.set != nil {
		end.properties = e.ended(p, last.settingsXML(), nil, paragraphMark{owner: p})
	}
	d := e.newDeletion(old...)
	d.endings[p] = end
	for control := p.Ancestor("w:sdt"); control != nil; control = control.Ancestor("w:sdt") {
		if settings := control.Child("w:sdtPr"); settings != nil && cell.Holds(control) {
			d.released[settings] = true
		} else if settings != nil {
			e.edit(cell, settings.Replace(released(settings, "")))
		}
	}
	e.edit(cell, old[0].Before(e.render(blocks[:len(blocks)-1])))
	return d.apply(old...)
}

// cellContent is text for a cell, or for a new one like it. An empty cell that says nothing of
// its text's look takes that of the cell above.
func (e *editor) cellContent(cell *xmltree.Node, text string) []block {
	row, l := cell.Ancestor("w:tr"), e.lookOfCell(cell).look
	entries := e.entriesIn(cell)
	if above := rowBeside(row, -1); l.run == nil && !slices.ContainsFunc(entries, func(p *entry) bool { return !p.blank() }) && above != nil && !e.isHeader(above) {
		model := e.lookOfCell(nth(columnsOf(above), slices.Index(columnsOf(row), cell)))
		if l.run = model.run; l.settings == nil && !model.format.special() {
			l.settings = model.settings
		}
	}
	e.writeAt(cmp.Or(append(entries, &entry{Paragraph: &retext.Paragraph{Node: cell, Part: e.parts[cell.Root()]}})...))
	e.body = &l
	if blocks := e.blocks(e.prepare(markdown.ParseCell(text))); blocks != nil {
		return endedByParagraph(blocks)
	}
	return []block{{look: l}}
}
