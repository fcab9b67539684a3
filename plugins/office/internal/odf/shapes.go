package odf

import (
	"cmp"
	"path"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

func isShape(n *xmltree.Node) bool { return strings.HasPrefix(n.Name(), "drawing:") }

// shape writes the text of what is drawn, or names it.
func (s *story) shape(out *markdown.Draft, n *xmltree.Node) {
	inner := s.story(s.styles)
	if s.isSlides {
		inner.base = s.styles.apply(s.styles.apply(format{}, "graphic", n.Attr("style-name")), "presentation", n.Attr("style-name"))
	}
	switch n.Name() {
	case "drawing:frame":
		inner.frame(out, n)
	case "drawing:control":
		out.Paragraph(controlText(s.controls[n.Attr("control")]))
	case "drawing:a":
		inner.blocks(out, n)
		s.Spend(len(address(n)))
		out.Paragraph(linkLabel(n))
	default:
		inner.blocks(out, n)
	}
}

func linkLabel(link *xmltree.Node) string {
	if href := address(link); href != "" {
		return drawing.Label("link", href)
	}
	return ""
}

// frame writes the first of a frame's contents. The others are pictures of it.
func (s *story) frame(out *markdown.Draft, frame *xmltree.Node) {
	about := cmp.Or(frame.Child("svg-compatible:desc").Text(), frame.Child("svg-compatible:title").Text())
	for n := range frame.Children() {
		switch n.Name() {
		case "drawing:text-box":
			s.blocks(out, n)
		case "table:table":
			s.table(out, n)
		case "drawing:image":
			out.Paragraph(drawing.Label("image", about))
			s.blocks(out, n)
		case "drawing:object":
			if !s.object(out, n) {
				out.Paragraph(drawing.Label("embedded object", about))
			}
		case "drawing:object-ole", "drawing:applet", "drawing:floating-frame":
			out.Paragraph(drawing.Label("embedded object", about))
		case "drawing:plugin":
			out.Paragraph(drawing.Label("media", about))
		default:
			continue
		}
		return
	}
}

// object writes an embedded chart or equation, and reports whether it is one.
func (s *story) object(out *markdown.Draft, n *xmltree.Node) bool {
	root := n.First()
	if part := path.Join(n.Attr("href"), "content.xml"); part != s.Package.Main && !s.opened[part] && s.Package.Has(part) {
		s.opened[part] = true
		root, _ = s.Package.Parse(part) // The document is readable without it.
	}
	if chart := root.Child("office:body", "office:chart", "chart:chart"); chart != nil {
		s.story(newStyles()).chart(out, chart)
		return true
	}
	if root.Local() == "math" {
		equation := strings.TrimSpace(latex(root))
		if s.Spend(len(equation)); equation != "" {
			out.Paragraph("$" + equation + "$")
		}
		return true
	}
	return false
}

// chart writes a chart's titles, and the data that it last showed.
func (s *story) chart(out *markdown.Draft, chart *xmltree.Node) {
	flat := func(n *xmltree.Node) string {
		var text markdown.Draft
		s.blocks(&text, n)
		return markdown.OneLine(text.Flat())
	}
	out.Paragraph(drawing.Label("chart", flat(chart.Child("chart:title"))))
	out.Paragraph(flat(chart.Child("chart:subtitle")))
	var axes []string
	for title := range chart.Child("chart:plot-area").Descendants("chart:title") {
		if text := flat(title); text != "" {
			axes = append(axes, text)
		}
	}
	if axes != nil {
		out.Paragraph("Axes: " + strings.Join(axes, "; "))
	}
	var rows [][]string
	for _, tr := range tableRows(nil, chart.Child("table:table")) {
		var row []string
		for tc := range tr.All("table:table-cell") {
			text := flat(tc)
			if text == "NaN" { // a gap in the data
				text = ""
			}
			row = append(row, text)
		}
		rows = append(rows, row)
	}
	out.Table(rows)
}

// latex spells MathML as the equations of Word are spelled.
func latex(n *xmltree.Node) string {
	var parts []string
	for c := range n.Children() {
		parts = append(parts, latex(c))
	}
	all := strings.Join(parts, "")
	parts = append(parts, "", "", "")
	switch n.Local() {
	case "mi", "mn", "mo", "mtext", "ms":
		return n.Text()
	case "mspace":
		return " "
	case "annotation", "annotation-xml", "mphantom":
		return ""
	case "mfrac":
		return `\frac{` + parts[0] + "}{" + parts[1] + "}"
	case "msqrt":
		return `\sqrt{` + all + "}"
	case "mroot":
		return `\sqrt[` + parts[1] + "]{" + parts[0] + "}"
	case "msup", "mover":
		return parts[0] + "^{" + parts[1] + "}"
	case "msub", "munder":
		return parts[0] + "_{" + parts[1] + "}"
	case "msubsup", "munderover":
		return parts[0] + "_{" + parts[1] + "}^{" + parts[2] + "}"
	case "mfenced":
		return cmp.Or(n.Attr("open"), "(") + strings.Join(parts[:len(parts)-3], ",") + cmp.Or(n.Attr("close"), ")")
	case "mtr":
		return strings.Join(parts[:len(parts)-3], " & ")
	case "mtable":
		return `\begin{matrix}` + strings.Join(parts[:len(parts)-3], ` \\ `) + `\end{matrix}`
	}
	return all
}
