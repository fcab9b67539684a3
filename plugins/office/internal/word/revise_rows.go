package word

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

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
