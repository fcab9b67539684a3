package word

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

func cellsOf(row *xmltree.Node) []*xmltree.Node { return unwrapped(nil, row, "w:tc") }

func spanOf(cell *xmltree.Node) int {
	return min(max(cell.Child("w:tcPr", "w:gridSpan").Int("val", 1), 1), maxSpan)
}

// columnsOf has a row's cells where read_file shows them, and nil where a merged cell goes on or there is none.
func columnsOf(row *xmltree.Node) []*xmltree.Node {
	columns := make([]*xmltree.Node, min(max(row.Child("w:trPr", "w:gridBefore").Int("val", 0), 0), maxSpan))
	for _, cell := range cellsOf(row) {
		if cell.Child("w:tcPr", "w:cellDel") == nil {
			columns = append(append(columns, cell), make([]*xmltree.Node, spanOf(cell)-1)...)
		}
	}
	return columns
}

// continues reports whether a cell is merged with the one above it, and so shows nothing of its own.
func continues(cell *xmltree.Node) bool {
	merge := cell.Child("w:tcPr", "w:vMerge")
	return merge != nil && merge.Attr("val") != "restart"
}

// rowBeside is the row so many below another, passing over those that are deleted, or nil.
func rowBeside(row *xmltree.Node, offset int) *xmltree.Node {
	rows := slices.DeleteFunc(unwrapped(nil, row.Ancestor("w:tbl"), "w:tr"), func(n *xmltree.Node) bool { return n != row && n.Child("w:trPr", "w:del") != nil })
	return nth(rows, slices.Index(rows, row)+offset)
}

func nth(elements []*xmltree.Node, i int) *xmltree.Node {
	if i < 0 || i >= len(elements) {
		return nil
	}
	return elements[i]
}

// widthOf is the room for text in a cell.
func widthOf(cell *xmltree.Node) int {
	grid, width := slices.Collect(cell.Ancestor("w:tbl").Child("w:tblGrid").Children()), 0
	for i := range spanOf(cell) {
		width += nth(grid, slices.Index(columnsOf(cell.Ancestor("w:tr")), cell)+i).Int("w", 0)
	}
	return max(width-2*tightnesses[0].margin, 2*indentStep)
}

// eachRow does something to the row that holds some text, and to its twins.
func (e *editor) eachRow(at string, do func(row *xmltree.Node) error) error {
	row, err := e.findRow(at)
	if err != nil {
		return err
	}
	for _, n := range e.withTwins(row) {
		if err := do(n); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) addRow(op paged.Operation) error {
	return e.eachRow(op.At, func(above *xmltree.Node) error {
		below, model := rowBeside(above, 1), above
		if below != nil && e.isHeader(above) && !e.isHeader(below) {
			model = below
		}
		columns := columnsOf(model)
		texts, err := spread(op.Cells, columns)
		if err != nil {
			return err
		}
		var cells strings.Builder
		for i, cell := range columns {
			if cell == nil {
				continue
			}
			// A row that goes into the middle of a merged cell is part of it.
			set := map[string]string{"w:vMerge": ""}
			if continues(nth(columnsOf(below), i)) {
				if set["w:vMerge"] = "<w:vMerge/>"; strings.TrimSpace(texts[i]) != "" {
					return sdk.Errorf(sdk.InvalidArgument, "in column %d the new row is inside a merged cell, so its text there would not show", i+1).WithHint(`leave that cell ""`)
				}
			}
			blocks := e.cellContent(cell, texts[i])
			cells.WriteString("<w:tc>" + enclosed("w:tcPr", overlay(cell.Child("w:tcPr"), cellOrder, set)) + e.render(blocks) + "</w:tc>")
		}
		properties := enclosed("w:trPr", overlay(model.Child("w:trPr"), nil, map[string]string{"w:tblHeader": "", "w:hidden": ""})+e.insertion(""))
		// A control around a row may be refilled from its data.
		for above.Parent().Name() == "w:sdtContent" && above.Next() == nil {
			above = above.Parent().Parent()
		}
		e.edit(above, above.After("<w:tr>"+untracked(model.Child("w:tblPrEx"))+properties+cells.String()+"</w:tr>"))
		return nil
	})
}

// isHeader reports whether a row is marked as one, or is the first and is set apart as one.
func (e *editor) isHeader(row *xmltree.Node) bool {
	if on(row.Child("w:trPr", "w:tblHeader")) {
		return true
	}
	below := rowBeside(row, 1)
	if rowBeside(row, -1) != nil || below == nil {
		return false
	}
	appearance := func(row *xmltree.Node) (bold bool, fill string) {
		m, cells := models{styles: e.document.styles}, cellsOf(row)
		return !slices.ContainsFunc(e.entriesIn(row), func(p *entry) bool { return !m.isBold(p) }), nth(cells, len(cells)-1).Child("w:tcPr", "w:shd").Attr("fill")
	}
	bold, fill := appearance(row)
	boldBelow, fillBelow := appearance(below)
	return bold && !boldBelow || fill != fillBelow || row.Child("w:trPr", "w:cnfStyle").Bool("firstRow")
}

// spread gives each column its text. The texts are one for each cell, or one for each column as read_file shows them.
func spread(texts []string, columns []*xmltree.Node) ([]string, error) {
	count := len(slices.DeleteFunc(slices.Clone(columns), func(n *xmltree.Node) bool { return n == nil }))
	spread, byColumn := make([]string, len(columns)), len(texts) > count
	for i := 0; len(texts) > 0; i++ {
		switch {
		case nth(columns, i) != nil:
			spread[i], texts = texts[0], texts[1:]
		case !byColumn:
		case strings.TrimSpace(texts[0]) == "":
			texts = texts[1:]
		default:
			return nil, sdk.Errorf(sdk.InvalidArgument, "the row has %d cells, and none for %q", count, texts[0])
		}
	}
	return spread, nil
}

func (e *editor) deleteRow(op paged.Operation) error {
	return e.eachRow(op.At, func(row *xmltree.Node) error { return e.newDeletion(row).apply(row) })
}

// handOnMerges lets the cells that are merged from a row downwards start in the next row, with their text.
func (e *editor) handOnMerges(row *xmltree.Node, goes func(*xmltree.Node) bool) {
	for i, cell := range columnsOf(row) {
		if value(cell.Child("w:tcPr"), "w:vMerge") != "restart" {
			continue
		}
		below := rowBeside(row, 1)
		for continues(nth(columnsOf(below), i)) && goes(below) {
			below = rowBeside(below, 1)
		}
		heir, entries := nth(columnsOf(below), i), e.entriesIn(cell)
		if !continues(heir) || entries == nil {
			continue
		}
		old := heir.Child("w:tcPr")
		properties := old.Edited(old.Child("w:vMerge").Replace(`<w:vMerge w:val="restart"/>`))
		if e.tracks && old.Child("w:tcPrChange") == nil {
			properties = strings.TrimSuffix(properties, old.EndTag()) + e.revision(heir, "tcPrChange", untracked(old)) + old.EndTag()
		}
		e.edit(heir, old.Replace(properties))
		e.writeAt(entries[0])
		var blocks []block
		for _, p := range entries {
			blocks = append(blocks, block{look: p.look(), content: e.spans([]markdown.Span{{Text: p.Text()}}, p.look(), 0)})
		}
		e.fail(e.refill(heir, blocks))
	}
}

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
	changes, err := e.main.Editable.Retype(markdown.Plain(inline(*op.Text).Spans), retyped...)
	for part, content := range changes {
		e.pkg.Set(part, content)
	}
	return err
}

// retypable is a cell's only paragraph, if it has plain text and is to get other plain text.
// That is done as edit_file would, which keeps a form's controls and the words that stay.
func (e *editor) retypable(cell *xmltree.Node, text string) *entry {
	entries, blocks := e.entriesIn(cell), cellBlocks(text)
	if len(entries) != 1 || len(blocks) != 1 || len(blocks[0].Spans) != 1 || blocks[0].Spans[0] != (markdown.Span{Text: blocks[0].Spans[0].Text}) {
		return nil
	}
	p := entries[0]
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
	if blocks := e.blocks(e.prepare(cellBlocks(text))); blocks != nil {
		return endedByParagraph(blocks)
	}
	return []block{{look: l}}
}

var cellBreak = regexp.MustCompile(`(?i)\r?\n|<br\s*/?>`)

// cellBlocks makes a paragraph of each line, unless there are several that make a list or
// another block. A value such as "1." or "- 5" is never a list.
func cellBlocks(text string) []markdown.Block {
	lines := slices.DeleteFunc(cellBreak.Split(text, -1), func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) > 1 {
		blocks := markdown.Parse(cellBreak.ReplaceAllString(text, "\n"))
		if slices.ContainsFunc(blocks, func(b markdown.Block) bool {
			return b.Kind == markdown.Table || b.Indent+b.Note > 0 && len(b.Spans) > 0
		}) {
			return blocks
		}
	}
	var blocks []markdown.Block
	for _, line := range lines {
		blocks = append(blocks, inline(line))
	}
	return blocks
}

// inline parses a line as the inside of a paragraph.
func inline(line string) markdown.Block {
	const lead = "¶ "
	b := markdown.Parse(lead + strings.TrimSpace(cellBreak.ReplaceAllString(line, " ")))[0]
	if b.Spans[0].Text = strings.TrimPrefix(strings.TrimPrefix(b.Spans[0].Text, "¶"), " "); b.Spans[0].Text == "" {
		b.Spans = b.Spans[1:]
	}
	b.Spans = slices.Clip(b.Spans)
	return b
}
