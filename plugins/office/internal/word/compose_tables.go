package word

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// These are the orders in which Word wants the properties of a table and of a cell.
var (
	tableOrder = strings.Fields(`tblStyle tblpPr tblOverlap bidiVisual tblStyleRowBandSize tblStyleColBandSize tblW jc tblCellSpacing tblInd
		tblBorders shd tblLayout tblCellMar tblLook tblCaption tblDescription`)
	cellOrder = strings.Fields(`cnfStyle tcW gridSpan hMerge vMerge tcBorders shd noWrap tcMar textDirection tcFitText vAlign hideMark`)
)

// A design is how a new table is formatted.
type design struct {
	properties   *xmltree.Node // a w:tblPr
	set          map[string]string
	header, body cellLook
}

type cellLook struct {
	look
	properties *xmltree.Node // a w:tcPr
}

// design is that of a table in the document, or else of its style for tables, or else our own.
func (c *composer) design() design {
	d := design{set: map[string]string{"w:tblpPr": "", "w:tblOverlap": "", "w:tblCaption": "", "w:tblDescription": "", "w:jc": "", "w:tblLayout": ""}}
	if model := c.models.table(); model != nil {
		rows := unwrapped(nil, model, "w:tr")
		// The first column is often set apart from the others.
		d.properties, d.header, d.body = model.Child("w:tblPr"), c.lookOfCell(cellsOf(rows[0])[1]), c.lookOfCell(cellsOf(rows[1])[1])
		d.header.look, d.body.look = d.header.withXML("ind", ""), d.body.withXML("ind", "").withXML("jc", "").withXML("numPr", "")
		if d.header.run.XML() == d.body.run.XML() && !stylesHeader(c.styles.byID[value(d.properties, "w:tblStyle")]) {
			d.header.setInRuns = map[string]string{"w:b": "<w:b/>", "w:bCs": "<w:bCs/>"}
		}
		return d
	}
	d.header.look, d.body.look = c.styles.look(c.styles.id("TableHeading")), c.styles.look(c.styles.id("TableText"))
	if e := c.prose(); e != nil {
		d.body.setInRuns = map[string]string{"w:rFonts": e.look().run.Child("w:rFonts").XML()}
		d.header.setInRuns = d.body.setInRuns
	}
	style := ""
	for _, n := range c.styles.all {
		if n.Bool("customStyle") && stylesHeader(n) {
			style = cmp.Or(style, n.Attr("styleId"))
		}
	}
	if style == "" {
		style = c.styles.id("Table")
	}
	d.set["w:tblStyle"] = "<w:tblStyle" + val(style) + "/>"
	d.set["w:tblLook"] = `<w:tblLook w:val="0420" w:firstRow="1" w:lastRow="0" w:firstColumn="0" w:lastColumn="0" w:noHBand="0" w:noVBand="1"/>`
	return d
}

// stylesHeader reports whether a style gives a table's first row a look of its own.
func stylesHeader(style *xmltree.Node) bool {
	return slices.ContainsFunc(slices.Collect(style.All("w:tblStylePr")), func(n *xmltree.Node) bool { return n.Attr("type") == "firstRow" })
}

// lookOfCell is that of the cell's first paragraph with text or, if it has none, of its first.
func (d *document) lookOfCell(cell *xmltree.Node) cellLook {
	l := cellLook{properties: cell.Child("w:tcPr")}
	for i, p := range unwrapped(nil, cell, "w:p") {
		if e := d.entryOf(p); e != nil && (i == 0 || !e.blank()) {
			if l.look = e.look(); !e.blank() {
				break
			}
		}
	}
	return l
}

// A tightness says how tightly a table is set.
type tightness struct {
	size   int // of its text, in half points
	margin int // on each side of a cell, in twentieths of a point
}

// tightnesses lists the loosest first, which leaves all to the table's design.
var tightnesses = []tightness{{20, 108}, {18, 70}, {16, 55}, {14, 45}}

// needs gives the width in which each column breaks no word, and no text into many short lines.
func (t tightness) needs(b *markdown.Block) (widths []int, sum int) {
	const longWord, shortLine, lines, characterWidth = 24, 14, 3, 5.8
	widths = make([]int, len(b.Align))
	for i := range widths {
		most := 1.0
		for _, row := range b.Rows {
			text := markdown.Plain(row[i])
			most = max(most, min(markdown.Width(text)/lines, shortLine))
			for word := range strings.FieldsSeq(text) {
				most = max(most, min(markdown.Width(word), longWord))
			}
		}
		widths[i] = int(most*characterWidth*float64(t.size)) + 2*t.margin
		sum += widths[i]
	}
	return widths, sum
}

// fit is the index of the loosest of [tightnesses] in which a table fits a width, or else of the tightest.
func fit(b *markdown.Block, width int) int {
	for i, t := range tightnesses {
		if _, sum := t.needs(b); sum <= width {
			return i
		}
	}
	return len(tightnesses) - 1
}

// columns shares a width out, giving each column what it needs if there is enough.
func (t tightness) columns(b *markdown.Block, width int) []int {
	const characterWidth = 5.25
	widths, sum := t.needs(b)
	wishes, allWishes := b.ColumnShares(float64(width)/characterWidth/float64(t.size)), 0.0
	for i := range wishes {
		wishes[i] = max(wishes[i]*float64(width)-float64(widths[i]), 1)
		allWishes += wishes[i]
	}
	for i := range widths {
		if sum > width {
			widths[i] = widths[i] * width / sum
		} else {
			widths[i] += int(float64(width-sum) * wishes[i] / allWishes)
		}
	}
	return widths
}

var alignments = map[markdown.Align]string{markdown.Center: "center", markdown.Right: "right"}

func (c *composer) table(b *markdown.Block) string {
	d, width := c.design(), max(c.width-indentOf(b), indentStep)
	t := tightnesses[fit(b, width)]
	if t != tightnesses[0] {
		size := val(strconv.Itoa(t.size))
		sizes := map[string]string{"w:sz": "<w:sz" + size + "/>", "w:szCs": "<w:szCs" + size + "/>"}
		d.header.setInRuns, d.body.setInRuns = joined(d.header.setInRuns, sizes), joined(d.body.setInRuns, sizes)
		d.set["w:tblCellMar"] = fmt.Sprintf(`<w:tblCellMar><w:left w:w="%d" w:type="dxa"/><w:right w:w="%[1]d" w:type="dxa"/></w:tblCellMar>`, t.margin)
		d.set["w:tblLayout"] = `<w:tblLayout w:type="fixed"/>`
	}
	d.set["w:tblW"] = fmt.Sprintf(`<w:tblW w:w="%d" w:type="dxa"/>`, width)
	d.set["w:tblInd"] = fmt.Sprintf(`<w:tblInd w:w="%d" w:type="dxa"/>`, indentOf(b))
	var xml strings.Builder
	xml.WriteString("<w:tbl><w:tblPr>" + overlay(d.properties, tableOrder, d.set) + "</w:tblPr><w:tblGrid>")
	widths := t.columns(b, width)
	for _, w := range widths {
		fmt.Fprintf(&xml, `<w:gridCol w:w="%d"/>`, w)
	}
	xml.WriteString("</w:tblGrid>")
	for i, row := range b.Rows {
		l, header := d.body, ""
		if i == 0 {
			l, header = d.header, "<w:tblHeader/>"
		}
		xml.WriteString("<w:tr>" + enclosed("w:trPr", keepWhole(row)+header+c.insertion("")))
		for column, spans := range row {
			xml.WriteString(c.cell(l, spans, b.Align[column], widths[column], widths[column]-2*t.margin))
		}
		xml.WriteString("</w:tr>")
	}
	return xml.String() + "</w:tbl>"
}

// ownInCells are the properties that say where a cell is in its table.
var ownInCells = map[string]string{"w:cnfStyle": "", "w:gridSpan": "", "w:hMerge": "", "w:vMerge": "", "w:noWrap": "", "w:textDirection": "", "w:tcMar": ""}

func (c *composer) cell(l cellLook, spans []markdown.Span, align markdown.Align, width, room int) string {
	p := l.withXML("cnfStyle", "")
	if alignments[align] != "" {
		p = p.with("jc", val(alignments[align]))
	}
	if markdown.RightToLeft(markdown.Plain(spans), false) {
		p = p.with("bidi", "")
	}
	properties := overlay(l.properties, cellOrder, joined(ownInCells, map[string]string{"w:tcW": fmt.Sprintf(`<w:tcW w:w="%d" w:type="dxa"/>`, width)}))
	return "<w:tc>" + enclosed("w:tcPr", properties) + c.render([]block{{look: p, content: c.spans(spans, p, room)}}) + "</w:tc>"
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
