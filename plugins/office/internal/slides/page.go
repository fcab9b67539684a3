package slides

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/numeral"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A page reads the shapes of a slide, of its notes or of a template.
type page struct {
	*drawing.Source
	layout, master *template // nil except on a slide
	// background is set for a template, whose placeholders hold only prompts.
	background bool
}

// write gives the title, and then the shapes in the order that a screen reader takes.
func (p page) write(out *markdown.Draft) {
	var rest markdown.Draft
	p.shapes(out, &rest, p.Root.Child("p:cSld", "p:spTree"))
	out.Append(&rest)
}

func (p page) shapes(titles, out *markdown.Draft, group *xmltree.Node) {
	for n := range group.Children() {
		identity, ph := n.First().Child("p:cNvPr"), placeholder(n)
		if p.Err != nil || identity.Bool("hidden") || p.background && ph != nil {
			continue
		}
		switch n.Name() {
		case "p:grpSp":
			p.shapes(titles, out, n)
		case "mc:AlternateContent":
			p.shapes(titles, out, n.Alternative())
		case "p:graphicFrame":
			p.frame(out, n.Child("a:graphic", "a:graphicData"))
		case "p:pic":
			if !p.background {
				out.Paragraph(drawing.Label(pictureKind(n), cmp.Or(identity.Attr("descr"), identity.Attr("title"))))
			}
		case "p:sp":
			switch body := n.Child("p:txBody"); ph.Attr("type") {
			case "title", "ctrTitle":
				titles.Heading(3, p.Text(body))
			case "sldNum", "sldImg":
			default:
				p.paragraphs(out, body, p.listStyles(n))
			}
		}
		if address := p.Address(identity.Child("a:hlinkClick").Rel("id")); address != "" {
			p.Spend(len(address))
			out.Paragraph(drawing.Label("link", address))
		}
	}
}

func pictureKind(picture *xmltree.Node) string {
	switch media := picture.First().Child("p:nvPr"); {
	case media.Child("a:videoFile") != nil:
		return "video"
	case media.Child("a:audioFile") != nil || media.Child("a:wavAudioFile") != nil:
		return "audio"
	}
	return "image"
}

func (p page) frame(out *markdown.Draft, data *xmltree.Node) {
	if object := data.Find("p:oleObj"); object != nil {
		out.Paragraph(drawing.Label("embedded object", cmp.Or(object.Attr("progId"), object.Attr("name"))))
	}
	for n := range data.Children() {
		if !p.Graphic(out, n) && n.Name() == "a:tbl" {
			p.table(out, n)
		}
	}
}

// table leaves the cells that are merged into another empty, as they are shown.
func (p page) table(out *markdown.Draft, table *xmltree.Node) {
	var rows [][]string
	for tr := range table.All("a:tr") {
		var row []string
		for tc := range tr.All("a:tc") {
			var cell markdown.Draft
			if !tc.Bool("hMerge") && !tc.Bool("vMerge") {
				p.paragraphs(&cell, tc.Child("a:txBody"), nil)
			}
			row = append(row, cell.Flat())
		}
		rows = append(rows, row)
	}
	out.Table(rows)
}

const listLevels = 9

// count is how far the automatic numbering of one level has got.
type count struct {
	scheme      string
	start, next int
}

func (p page) paragraphs(out *markdown.Draft, body *xmltree.Node, styles []*xmltree.Node) {
	var counts [listLevels]count
	for n := range body.All("a:p") {
		text := p.Paragraph(n)
		if strings.TrimSpace(text) == "" {
			continue
		}
		depth := min(max(n.Child("a:pPr").Int("lvl", 0), 0), listLevels-1)
		clear(counts[depth+1:])
		switch b, c := bullet(n, depth, styles), &counts[depth]; b.Name() {
		case "a:buAutoNum":
			if scheme, start := b.Attr("type"), b.Int("startAt", 1); c.scheme != scheme || c.start != start {
				*c = count{scheme, start, start}
			}
			out.Item(depth, autoNumber(c.scheme, c.next), text)
			c.next++
		case "a:buChar", "a:buBlip":
			*c = count{}
			out.Item(depth, "", text)
		default:
			*c = count{}
			out.Paragraph(text)
		}
	}
}

// bullet is the nearest element that says what a paragraph's bullet is.
func bullet(paragraph *xmltree.Node, depth int, styles []*xmltree.Node) *xmltree.Node {
	in := func(properties *xmltree.Node) *xmltree.Node {
		return cmp.Or(properties.Child("a:buNone"), properties.Child("a:buAutoNum"), properties.Child("a:buChar"), properties.Child("a:buBlip"))
	}
	found := in(paragraph.Child("a:pPr"))
	for _, style := range styles {
		if found == nil {
			found = in(style.Child("a:lvl" + strconv.Itoa(depth+1) + "pPr"))
		}
	}
	return found
}

var schemeFormats = map[string]string{
	"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman",
	"circleNum": "decimalEnclosedCircle", "ea1Ch": "chineseCounting", "ea1Jpn": "chineseCounting", "hebrew2": "hebrew2",
}

// autoNumber writes a number in a scheme such as "alphaLcParenR".
func autoNumber(scheme string, n int) string {
	label := strconv.Itoa(n)
	for prefix, format := range schemeFormats {
		if strings.HasPrefix(scheme, prefix) {
			label = numeral.Format(n, format)
		}
	}
	switch {
	case strings.HasSuffix(scheme, "ParenBoth"):
		return "(" + label + ")"
	case strings.HasSuffix(scheme, "ParenR"):
		return label + ")"
	case strings.HasSuffix(scheme, "Plain"):
		return label
	}
	return label + "."
}
