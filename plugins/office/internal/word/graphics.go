package word

import (
	"cmp"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// graphic reads a w:drawing, w:pict or w:object. A picture or an object that sits
// in the line is named there. All else follows the paragraph.
func (s *story) graphic(n *xmltree.Node) {
	frame := n.Child("wp:inline")
	switch {
	case n.Child("o:OLEObject") != nil:
		s.object(n, drawing.Label("embedded object", n.Child("o:OLEObject").Attr("ProgID")))
	case frame.Child("a:graphic", "a:graphicData", "pic:pic") != nil:
		s.object(n, drawing.Label("image", description(frame.Child("wp:docPr"))))
	case n.Child("wp:anchor", "a:graphic", "a:graphicData", "pic:pic") != nil:
		s.current.Holds = true
		s.floating.Paragraph(s.changeOf(n).around(drawing.Label("image", description(n.Child("wp:anchor", "wp:docPr")))))
	default:
		s.current.Holds = true
		s.shapes(&s.floating, n)
	}
}

func description(properties *xmltree.Node) string {
	return cmp.Or(properties.Attr("descr"), properties.Attr("title"))
}

// shapes writes the text of whatever is drawn inside an element.
func (s *story) shapes(out *markdown.Draft, parent *xmltree.Node) {
	for n := range parent.Children() {
		switch n.Name() {
		case "w:txbxContent":
			box := s.doc.story(s.Source)
			box.counters = s.boxCounters()
			box.blocks(out, n)
		case "a:txBody":
			out.Paragraph(s.Text(n))
		case "v:textpath": // WordArt and watermarks
			out.Paragraph(n.Attr("string"))
		case "v:imagedata":
			out.Paragraph(drawing.Label("image", cmp.Or(parent.Attr("alt"), n.Attr("title"))))
		case "pic:pic":
			out.Paragraph(drawing.Label("image", description(n.Find("pic:cNvPr"))))
		case "mc:AlternateContent":
			s.shapes(out, n.Alternative())
		default:
			if !s.Graphic(out, n) {
				s.shapes(out, n)
			}
		}
	}
}

// boxCounters is the state of lists in text boxes, which Word counts together
// but apart from the body.
func (s *story) boxCounters() *counters {
	if s.Mirror {
		return newCounters()
	}
	if s.doc.boxes == nil {
		s.doc.boxes = newCounters()
	}
	return s.doc.boxes
}

// mirrorFallback records the copy of a text box that is kept for older programs,
// so that an edit changes both.
func (s *story) mirrorFallback(alternatives *xmltree.Node) {
	fallback := alternatives.Child("mc:Fallback")
	if s.Editable == nil || fallback == nil || fallback == alternatives.Alternative() {
		return
	}
	s.Editable.Mirror(fallback, alternatives.Alternative())
	source := *s.Source
	source.Mirror = true
	s.doc.story(&source).shapes(new(markdown.Draft), fallback)
}
