package word

import (
	"fmt"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
)

// look is a new paragraph's properties.
type look struct {
	style, numbering, border, align string
	before, after, indent           int // 0 leaves them to the style
	rightToLeft                     bool
}

// open starts a paragraph. The schema fixes the order of its properties.
func (c *composer) open(l look) {
	c.printf("<w:p><w:pPr>")
	if l.style != "" {
		c.printf(`<w:pStyle w:val="%s"/>`, l.style)
	}
	c.printf("%s%s", l.numbering, l.border)
	if l.rightToLeft {
		c.printf("<w:bidi/>")
	}
	if l.before > 0 || l.after > 0 {
		c.printf("<w:spacing%s%s/>", measure("before", l.before), measure("after", l.after))
	}
	if l.indent > 0 {
		c.printf("<w:ind%s/>", measure("left", l.indent))
	}
	if l.align != "" {
		c.printf(`<w:jc w:val="%s"/>`, l.align)
	}
	c.printf("</w:pPr>")
}

func measure(name string, length int) string {
	if length == 0 {
		return ""
	}
	return fmt.Sprintf(` w:%s="%d"`, name, length)
}

func indentOf(b *markdown.Block) int { return min(b.Indent+b.Quote, listLevels) * indentStep }

func (c *composer) blocks(blocks []markdown.Block) {
	for i := range blocks {
		b, l := &blocks[i], look{indent: indentOf(&blocks[i])}
		last := i == len(blocks)-1
		if i > 0 && blocks[i-1].Kind == markdown.Table && b.Kind != markdown.Heading {
			l.before = 200 // A table has no space of its own below it.
		}
		if b.Indent > 0 && (last || blocks[i+1].Indent == 0) {
			l.after = 140
		}
		switch b.Kind {
		case markdown.Table:
			// Word joins tables that touch, and ends each story with a paragraph.
			if c.table(b); last || blocks[i+1].Kind == markdown.Table {
				c.printf("<w:p/>")
			}
		case markdown.Code:
			c.code(b.Text, l)
		case markdown.Rule:
			l.border = `<w:pBdr><w:bottom w:val="single" w:sz="6" w:space="1" w:color="B8C4D4"/></w:pBdr>`
			c.open(l)
			c.printf("</w:p>")
		default:
			c.paragraph(b, l)
		}
	}
	if len(blocks) == 0 {
		c.printf("<w:p/>")
	}
}

func (c *composer) paragraph(b *markdown.Block, l look) {
	l.rightToLeft = drawing.RightToLeft(markdown.Plain(b.Spans))
	switch {
	case b.Kind == markdown.Heading:
		l.style = fmt.Sprint("Heading", b.Level)
	case b.Note > 0:
		l.style = "FootnoteText"
	case b.Quote > 0:
		l.style = "Quote"
	case b.Indent > 0:
		l.style = "ListParagraph"
	case len(b.Spans) == 1 && b.Spans[0].Image != "":
		l.align = "center"
	}
	if b.Item != nil {
		level := min(b.Indent, listLevels) - 1
		l.numbering = fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, level, c.listID(b.Item, level))
		if b.Quote == 0 {
			l.indent = 0 // The list's level has it.
		}
	}
	c.open(l)
	if name := c.bookmarks[b]; name != "" {
		c.printf(`<w:bookmarkStart w:id="%d" w:name="%s"/><w:bookmarkEnd w:id="%[1]d"/>`, c.nextID(), name)
	}
	c.spans(b.Spans, textWidth-indentOf(b))
	c.printf("</w:p>")
}

// code makes a paragraph of each line, so that a long listing can break across pages.
func (c *composer) code(text string, l look) {
	l.style, l.before, l.after = "SourceCode", 0, 0
	for line := range strings.SplitSeq(text, "\n") {
		c.open(l)
		if line != "" {
			c.run(markdown.Span{Text: line}, false)
		}
		c.printf("</w:p>")
	}
}

var alignments = map[markdown.Align]string{markdown.Center: "center", markdown.Right: "right"}

func (c *composer) table(b *markdown.Block) {
	const characterWidth, cellMargins = 105, 216
	width := textWidth - indentOf(b)
	c.printf(`<w:tbl><w:tblPr><w:tblStyle w:val="Table"/><w:tblW w:w="%d" w:type="dxa"/><w:tblInd w:w="%d" w:type="dxa"/>`+
		`<w:tblLook w:val="0620" w:firstRow="1" w:lastRow="0" w:firstColumn="0" w:lastColumn="0" w:noHBand="1" w:noVBand="1"/>`+
		`</w:tblPr><w:tblGrid>`, width, indentOf(b))
	var widths []int
	for i, share := range b.ColumnShares(float64(width) / characterWidth) {
		widths = append(widths, int(share*float64(width)))
		c.printf(`<w:gridCol w:w="%d"/>`, widths[i])
	}
	c.printf("</w:tblGrid>")
	for i, row := range b.Rows {
		style, header := "TableText", ""
		if i == 0 {
			style, header = "TableHeading", "<w:tblHeader/>"
		}
		c.printf("<w:tr><w:trPr>%s%s</w:trPr>", keepWhole(row), header)
		for column, cell := range row {
			c.printf(`<w:tc><w:tcPr><w:tcW w:w="%d" w:type="dxa"/></w:tcPr>`, widths[column])
			c.open(look{style: style, align: alignments[b.Align[column]], rightToLeft: drawing.RightToLeft(markdown.Plain(cell))})
			c.spans(cell, max(widths[column]-cellMargins, characterWidth))
			c.printf("</w:p></w:tc>")
		}
		c.printf("</w:tr>")
	}
	c.printf("</w:tbl>")
}

// keepWhole stops a row from breaking across pages, unless it might outgrow one and be cut off.
func keepWhole(row [][]markdown.Span) string {
	for _, cell := range row {
		if len(markdown.Plain(cell)) > 300 {
			return ""
		}
	}
	return "<w:cantSplit/>"
}
