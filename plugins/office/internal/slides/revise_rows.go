package slides

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// A table is one whose row at is being changed. Every row has a cell for each column.
// Those that are merged into another say so, and the first one counts the rows or columns that it spans.
type table struct {
	body
	frame *xmltree.Node
	rows  []*xmltree.Node
	at    int
}

func (p *presentation) findRow(op paged.Operation) (table, error) {
	s, err := p.search(op.Slide)
	if err != nil {
		return table{}, err
	}
	row, err := s.find("at", op.At, "a:tr")
	if err != nil {
		return table{}, err
	}
	rows := slices.Collect(row.Parent().All("a:tr"))
	return table{s.body(row), row.Ancestor("p:graphicFrame"), rows, slices.Index(rows, row)}, nil
}

// cell is nil outside the table.
func (t table) cell(row, column int) *xmltree.Node {
	if row >= 0 && row < len(t.rows) {
		if cells := slices.Collect(t.rows[row].All("a:tc")); column >= 0 && column < len(cells) {
			return cells[column]
		}
	}
	return nil
}

func (t table) width() int { return len(slices.Collect(t.rows[t.at].All("a:tc"))) }

// cellTag opens a cell that is merged sideways as another is, and that spans so many rows or, with 0, is merged upwards.
func cellTag(like *xmltree.Node, rows int) string {
	tag := "<a:tc" + attributes(like, "gridSpan", "hMerge")
	if rows == 0 {
		tag += ` vMerge="1"`
	} else if rows > 1 {
		tag += fmt.Sprintf(` rowSpan="%d"`, rows)
	}
	return tag + ">"
}

// respan changes the number of rows of the merged cell that reaches down to a row.
func (t table) respan(row, column, more int) []xmltree.Edit {
	for t.cell(row, column).Bool("vMerge") {
		row--
	}
	first := t.cell(row, column)
	if first.Int("rowSpan", 1) < 2 {
		return nil
	}
	return first.Retag(cellTag(first, first.Int("rowSpan", 1)+more), "</a:tc>")
}

// cellText is the paragraphs for a cell, which look like those of the one in a row and column.
// If that is empty and unformatted, they look like those of the nearest cell above it that is not.
func (t table) cellText(row, column int, text string) (string, error) {
	b := t.body
	for ; ; row-- {
		b.node = t.cell(row, column).Child("a:txBody")
		first := b.node.Child("a:p")
		if hasText(b.node) || row <= 1 || first.Child("a:pPr") != nil && first.Child("a:endParaRPr").Attr("sz") != "" || !hasText(t.cell(row-1, column)) {
			break
		}
	}
	b.paragraphs = slices.Collect(b.node.All("a:p"))
	style, blocks := b.styleAt(0), markdown.ParseCell(text)
	if slices.ContainsFunc(blocks, func(b markdown.Block) bool {
		_, pictures := withoutPictures(b.Spans)
		return b.Kind == markdown.Table || pictures != nil
	}) {
		return "", refusal("a cell on a slide holds only text")
	}
	if slices.ContainsFunc(blocks, func(b markdown.Block) bool { return b.Item != nil }) {
		return t.text(style, slot{textStyle: style}.unitsOf(blocks, 0), 1), nil
	}
	m, xml := modelOf(b.node.Child("a:p")), ""
	for _, block := range blocks {
		xml += t.paragraph(t.copy(m.paragraph), block.Spans, lookOf(m.run))
	}
	return cmp.Or(xml, t.paragraph(t.copy(m.paragraph), nil, lookOf(m.run))), nil
}

func (p *presentation) addRow(r *paged.Revision, op paged.Operation) error {
	t, err := p.findRow(op)
	if err != nil {
		return err
	}
	like := t.at
	if t.isHeader() {
		like++
	}
	texts, err := t.spread(like, op.Cells)
	if err != nil {
		return err
	}
	var edits []xmltree.Edit
	var cells strings.Builder
	for column, text := range texts {
		model, rows := t.cell(like, column), 1
		if below := t.cell(t.at+1, column); below.Bool("vMerge") { // A row that goes into the middle of a merged cell is part of it.
			if strings.TrimSpace(text) != "" {
				return sdk.Errorf(sdk.InvalidArgument, "in column %d the new row is inside a merged cell, so its text there would not show", column+1).WithHint(`leave that cell ""`)
			}
			model, rows, edits = below, 0, append(edits, t.respan(t.at, column, 1)...)
		}
		paragraphs, err := t.cellText(like, column, text)
		if err != nil {
			return err
		}
		cells.WriteString(cellTag(model, rows) + "<a:txBody><a:bodyPr/><a:lstStyle/>" + paragraphs + "</a:txBody>" + t.copy(model.Child("a:tcPr")) + "</a:tc>")
	}
	height := points(t.rows[like], "h", 0)
	edits = append(edits, t.rows[t.at].After(fmt.Sprintf(`<a:tr h="%d">%s</a:tr>`, t.rows[like].Int("h", 0), &cells)))
	if size := t.frame.Child("p:xfrm", "a:ext"); size != nil {
		edits = append(edits, grow(size, height))
	}
	if frameOf(t.frame.Child("p:xfrm")).bottom()+height > t.size().height {
		r.Note("the table on slide %d now runs past the bottom of the slide", t.number)
	}
	return t.change(t.Source, edits...)
}

// isHeader reports whether the row is the first of several, and is set apart by the table's style or by its own look.
func (t table) isHeader() bool {
	look := func(row int) string {
		cell := t.cell(row, t.width()-1)
		return portable(cell.Child("a:tcPr", "a:solidFill"), nil) + fmt.Sprint(modelOf(cell.Find("a:p")).run.Bool("b"))
	}
	return t.at == 0 && len(t.rows) > 1 && (t.rows[0].Parent().Child("a:tblPr").Bool("firstRow") || look(0) != look(1))
}

// spread gives each column of a row like another its text. The texts are one for each
// cell that shows, or one for each column as read_file shows them.
func (t table) spread(like int, texts []string) ([]string, error) {
	var shown []int
	for column := range t.width() {
		if !t.cell(like, column).Bool("hMerge") {
			shown = append(shown, column)
		}
	}
	spread := make([]string, t.width())
	for i, text := range texts {
		switch {
		case len(texts) <= len(shown):
			spread[shown[i]] = text
		case slices.Contains(shown, i):
			spread[i] = text
		case strings.TrimSpace(text) != "":
			return nil, sdk.Errorf(sdk.InvalidArgument, "the row has %d cells, and none for %q", len(shown), text)
		}
	}
	return spread, nil
}

func (p *presentation) deleteRow(_ *paged.Revision, op paged.Operation) error {
	t, err := p.findRow(op)
	if err != nil {
		return err
	}
	if len(t.rows) == 1 { // A table must have a row.
		return t.change(t.Source, append(dropEffects(t.frame, func(*xmltree.Node) bool { return true }), t.frame.Replace(""))...)
	}
	edits := []xmltree.Edit{t.rows[t.at].Replace("")}
	for column := range t.width() {
		switch cell, heir := t.cell(t.at, column), t.cell(t.at+1, column); {
		case cell.Bool("vMerge"):
			edits = append(edits, t.respan(t.at, column, -1)...)
		case heir.Bool("vMerge"): // The merged cell now starts there, with its text.
			edits = append(edits, heir.Replace(cellTag(cell, max(cell.Int("rowSpan", 1)-1, 1))+cell.Inner()+"</a:tc>"))
		}
	}
	if size := t.frame.Child("p:xfrm", "a:ext"); size != nil {
		edits = append(edits, grow(size, -points(t.rows[t.at], "h", 0)))
	}
	return t.change(t.Source, edits...)
}

func (p *presentation) setCell(_ *paged.Revision, op paged.Operation) error {
	t, err := p.findRow(op)
	if err != nil {
		return err
	}
	cell := t.cell(t.at, op.Column-1)
	switch {
	case cell == nil:
		return sdk.Errorf(sdk.InvalidArgument, "column is %d, and the row has %d", op.Column, t.width())
	case cell.Bool("hMerge") || cell.Bool("vMerge"):
		return sdk.Errorf(sdk.InvalidArgument, "the cell in column %d is merged into one above it or on its left", op.Column).WithHint("set the first of the merged cells")
	}
	paragraphs, err := t.cellText(t.at, op.Column-1, *op.Text)
	if err != nil {
		return err
	}
	old := cell.Child("a:txBody")
	text := "<a:txBody>" + cmp.Or(t.copy(old.Child("a:bodyPr")), "<a:bodyPr/>") + t.copy(old.Child("a:lstStyle")) + paragraphs + "</a:txBody>"
	if old == nil {
		return t.change(t.Source, cell.Replace(cell.With(text+cell.Inner())))
	}
	return t.change(t.Source, old.Replace(text))
}
