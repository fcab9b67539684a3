package slides

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/numeral"
	"github.com/paddock-mcp/paddock/plugins/office/internal/readorder"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A page reads the shapes of a slide, of its notes or of a template.
type page struct {
	*drawing.Source
	layout, master *template // nil except on a slide
	// background is set for a template, whose placeholders hold only prompts.
	background bool
	// rightToLeft is set if the slide's columns are read from the right.
	rightToLeft bool
}

// write gives the title, the other shapes in reading order, and then the footers.
func (p page) write(out *markdown.Draft) {
	var footers markdown.Draft
	p.rightToLeft = markdown.RightToLeft(p.Root.Find("a:t").Text(), false)
	out.Append(p.group(out, &footers, p.Root.Child("p:cSld", "p:spTree")))
	out.Append(&footers)
}

// group reads the shapes of a group together.
func (p page) group(titles, footers *markdown.Draft, group *xmltree.Node) *markdown.Draft {
	blocks := p.shapes(titles, footers, group)
	transform := group.Child("p:grpSpPr", "a:xfrm")
	for i, b := range blocks {
		if transform.Bool("flipH") != p.rightToLeft {
			blocks[i].X = b.X.Mirrored()
		}
		if transform.Bool("flipV") {
			blocks[i].Y = b.Y.Mirrored()
		}
	}
	return readorder.Join(blocks)
}

// placed is a block where a transform puts it.
func placed(text *markdown.Draft, transform *xmltree.Node) readorder.Block {
	number := func(child, name string) float64 { return float64(transform.Child(child).Int(name, 0)) }
	width, height := number("a:ext", "cx"), number("a:ext", "cy")
	x, y := number("a:off", "x")+width/2, number("a:off", "y")+height/2
	const degree = 60_000
	if turn := (transform.Int("rot", 0)/degree%180 + 180) % 180; turn >= 45 && turn < 135 {
		width, height = height, width
	}
	return readorder.Block{Text: text, X: readorder.Extent{From: x - width/2, To: x + width/2}, Y: readorder.Extent{From: y - height/2, To: y + height/2}}
}

// shapes gives a block for each shape that says something, but for titles and footers.
func (p page) shapes(titles, footers *markdown.Draft, parent *xmltree.Node) []readorder.Block {
	var blocks []readorder.Block
	for n := range parent.Children() {
		identity, ph := n.First().Child("p:cNvPr"), placeholder(n)
		if p.Err != nil || identity.Bool("hidden") || p.background && ph != nil {
			continue
		}
		out := &markdown.Draft{}
		switch n.Name() {
		case "p:grpSp":
			out = p.group(titles, footers, n)
		case "mc:AlternateContent":
			blocks = append(blocks, p.shapes(titles, footers, n.Alternative())...)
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
			case "ftr", "dt":
				p.paragraphs(footers, body, p.listStyles(n))
			default:
				p.paragraphs(out, body, p.listStyles(n))
			}
		}
		if address := p.Address(identity.Child("a:hlinkClick").Rel("id")); address != "" {
			p.Spend(len(address))
			out.Paragraph(drawing.Label("link", address))
		}
		if !out.Empty() {
			blocks = append(blocks, placed(out, p.transform(n)))
		}
	}
	return blocks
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
			var last *retext.Paragraph
			if !tc.Bool("hMerge") && !tc.Bool("vMerge") {
				last = p.paragraphs(&cell, tc.Child("a:txBody"), nil)
			}
			row = append(row, cmp.Or(cell.Flat(), p.Blank(last)))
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

// paragraphs writes those of a text body, and returns the last.
func (p page) paragraphs(out *markdown.Draft, body *xmltree.Node, styles []*xmltree.Node) (last *retext.Paragraph) {
	var counts [listLevels]count
	for n := range body.All("a:p") {
		var text string
		if text, last = p.Paragraph(n, styles); strings.TrimSpace(text) == "" {
			continue
		}
		depth := drawing.Level(n)
		clear(counts[depth+1:])
		switch b, c := drawing.Bullet(n, styles), &counts[depth]; b.Name() {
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
	return last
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
