package odf

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/readorder"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Presentation is .odp, for reading. Each slide is a page.
var Presentation = paged.Type{Name: "odp", Kind: opc.OpenPresentation, Read: readSlides, Choose: paged.ChosenSlides}

func readSlides(p *opc.Package, _ *retext.Document) ([]string, error) {
	d := newDocument(p)
	d.isSlides = true
	root := d.body("office:presentation")
	footers := map[string]string{}
	for n := range root.All("presentation:footer-decl") {
		footers[n.Attr("name")] = n.Text()
	}
	var pages []string
	shown := map[string]bool{} // the master pages
	for n := range root.All("drawing:page") {
		const overhead = 128 // so that the number of slides is bounded too
		if d.Spend(overhead + len(footers[n.Attr("use-footer-name")])); d.Err != nil {
			break
		}
		property := func(name string) string {
			return d.content.setting("drawing-page", n.Attr("style-name"), name, "style:drawing-page-properties")
		}
		var out, notes markdown.Draft
		heading := fmt.Sprint("Slide ", len(pages)+1)
		if property("visibility") == "hidden" {
			heading += " (hidden)"
		}
		out.Heading(2, heading)
		page{story: d.story(d.content)}.write(&out, n)
		if property("display-footer") != "false" {
			out.Paragraph(footers[n.Attr("use-footer-name")])
		}
		if master := n.Attr("master-page-name"); !shown[master] && property("background-objects-visible") != "false" {
			shown[master] = true
			page{story: d.story(d.common), background: true}.write(&out, d.master(master))
		}
		if (page{story: d.story(d.content)}).write(&notes, n.Child("presentation:notes")); !notes.Empty() {
			out.Aside("Notes:", "", &notes)
		}
		d.writeComments(&out)
		pages = append(pages, strings.Join(out.Lines(), "\n"))
	}
	if pages == nil {
		pages = []string{"(This presentation has no slides.)"}
	}
	return pages, d.Err
}

// A page reads the shapes of a slide, of its notes or of its master.
type page struct {
	*story
	// background is set for a master, whose placeholders hold only prompts.
	background bool
}

// write gives the title, and then the other shapes in reading order.
func (p page) write(out *markdown.Draft, parent *xmltree.Node) {
	blocks := p.shapes(out, parent)
	if markdown.RightToLeft(parent.Find("text:p").Text(), false) {
		for i, b := range blocks {
			blocks[i].X = b.X.Mirrored()
		}
	}
	out.Append(readorder.Join(blocks))
}

// shapes gives a block for each shape or group that says something, but for titles.
func (p page) shapes(titles *markdown.Draft, parent *xmltree.Node) []readorder.Block {
	var blocks []readorder.Block
	for n := range parent.Children() {
		out := &markdown.Draft{}
		switch class := n.Attr("class"); {
		case n.Local() == "annotation":
			p.comment(n)
		case n.Name() == "office:forms":
			p.addControls(n)
		case !isShape(n), n.Bool("placeholder"), n.Attr("display") == "none", class == "page-number":
		case p.background && (class != "" || n.Child("drawing:image") != nil):
		case n.Name() == "drawing:g" || n.Name() == "drawing:a":
			if members := p.shapes(titles, n); members != nil {
				group := readorder.Group(members)
				group.Text.Paragraph(linkLabel(n))
				blocks = append(blocks, group)
			}
		case class == "title":
			var title markdown.Draft
			p.shape(&title, n)
			titles.Heading(3, strings.TrimPrefix(title.Flat(), "- "))
		default:
			p.shape(out, n)
		}
		if !out.Empty() {
			blocks = append(blocks, placed(out, n))
		}
	}
	return blocks
}

var (
	rotation    = regexp.MustCompile(`rotate\s*\(\s*([^\s)]+)`)
	translation = regexp.MustCompile(`translate\s*\(\s*([^\s,)]+)[\s,]+([^\s)]+)`)
)

// placed is a block where its shape lies.
func placed(text *markdown.Draft, n *xmltree.Node) readorder.Block {
	x, y := length(cmp.Or(n.Attr("x"), n.Attr("x1"))), length(cmp.Or(n.Attr("y"), n.Attr("y1")))
	width, height := length(n.Attr("width")), length(n.Attr("height"))
	var angle float64 // anticlockwise, about the top left corner
	if m := rotation.FindStringSubmatch(n.Attr("transform")); m != nil {
		angle, _ = strconv.ParseFloat(m[1], 64)
	}
	if m := translation.FindStringSubmatch(n.Attr("transform")); m != nil {
		x, y = x+length(m[1]), y+length(m[2])
	}
	sin, cos := math.Sincos(angle)
	extent := func(corner, a, b float64) readorder.Extent {
		return readorder.Extent{From: corner + min(a, 0) + min(b, 0), To: corner + max(a, 0) + max(b, 0)}
	}
	return readorder.Block{Text: text, X: extent(x, width*cos, height*sin), Y: extent(y, -width*sin, height*cos)}
}

var centimetres = map[string]float64{"cm": 1, "mm": 0.1, "in": 2.54, "pt": 2.54 / 72, "pc": 2.54 / 6, "px": 2.54 / 96}

// length reads a measure such as "2.5cm".
func length(measure string) float64 {
	unit := max(len(measure)-2, 0)
	number, _ := strconv.ParseFloat(measure[:unit], 64)
	return number * centimetres[measure[unit:]] * readorder.Centimetre
}
