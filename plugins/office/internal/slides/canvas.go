package slides

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A canvas collects the shapes of a new slide or notes page.
type canvas struct {
	writer
	xml    strings.Builder
	lastID int
}

func (s *canvas) printf(format string, args ...any) { fmt.Fprintf(&s.xml, format, args...) }

// root is the finished part. The background, the colour map and the attributes may be "".
func (s *canvas) root(name, attributes, background, colours string) string {
	return "<" + name + s.spelled(declarations(nil)) + attributes + "><p:cSld>" + background +
		`<p:spTree><p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>` + s.xml.String() +
		"</p:spTree></p:cSld>" + cmp.Or(colours, "<p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr>") + "</" + name + ">"
}

// identity gives the next shape its id and name.
func (s *canvas) identity(name string) string {
	s.lastID = max(s.lastID, 1) + 1
	return fmt.Sprintf(`id="%d" name="%s %d"`, s.lastID, name, s.lastID-1)
}

// placeholder adds a shape that takes its look from the layout. Its properties and its text body may be "".
func (s *canvas) placeholder(name, attributes, properties, body string) {
	s.printf(`<p:sp><p:nvSpPr><p:cNvPr %s/><p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr><p:nvPr><p:ph %s/></p:nvPr></p:nvSpPr>%s%s</p:sp>`,
		s.identity(name), strings.TrimSpace(attributes), cmp.Or(properties, "<p:spPr/>"), body)
}

// textBody is a p:txBody, whose a:bodyPr and a:lstStyle may be "".
func textBody(properties, lists, paragraphs string) string {
	return "<p:txBody>" + cmp.Or(properties, "<a:bodyPr/>") + cmp.Or(lists, "<a:lstStyle/>") + paragraphs + "</p:txBody>"
}

// fill puts paragraphs in a slot, whose text is to have the frame.
func (s *canvas) fill(name string, in slot, f frame, paragraphs string) {
	properties := s.copy(in.shape)
	if in.moved || f != in.frame {
		properties = "<p:spPr>" + in.insets.around(f).geometry() + "</p:spPr>"
	}
	s.placeholder(name, in.attributes, properties, textBody(s.copy(in.body), s.copy(in.own), paragraphs))
}

func (s *canvas) textBox(name, properties string, inset float64, lists, paragraphs string) {
	s.printf(`<p:sp><p:nvSpPr><p:cNvPr %s/><p:cNvSpPr txBox="1"/><p:nvPr/></p:nvSpPr><p:spPr>%s</p:spPr>%s</p:sp>`, s.identity(name), properties,
		textBody(fmt.Sprintf(`<a:bodyPr wrap="square" lIns="%d" tIns="%[1]d" rIns="%[1]d" bIns="%[1]d"><a:normAutofit/></a:bodyPr>`, drawing.EMU(inset)), lists, paragraphs))
}

// heading fills a title or a subtitle, in smaller text if it would not fit.
func (s *canvas) heading(name string, in slot, lines ...[]markdown.Span) {
	var units []unit
	for _, spans := range lines {
		if len(spans) > 0 {
			units = append(units, in.textUnit(&markdown.Block{}, spans, 0))
		}
	}
	if len(units) > 0 {
		s.fill(name, in, in.frame, s.text(in.textStyle, units, headingScale(box{in.frame, units})))
	}
}

// ornament adds a copy of another slide's shape.
func (s *canvas) ornament(shape *xmltree.Node) {
	identity := shape.First().Child("p:cNvPr")
	s.xml.WriteString(strings.Replace(s.copy(shape), s.copy(identity), "<p:cNvPr "+s.identity("Shape")+attributes(identity, "descr", "hidden")+"/>", 1))
}

// footer shows a layout's date, footer or number, with the text of another shape.
func (s *canvas) footer(own, model *xmltree.Node, sameLayout bool, number int) {
	ph, properties, body := placeholder(own), "", model.Child("p:txBody")
	var paragraphs string
	for p := range body.All("a:p") {
		paragraphs += s.copy(p)
	}
	for field := range body.Descendants("a:fld") {
		if shown := s.copy(field.Child("a:t")); field.Attr("type") == "slidenum" && shown != "" {
			paragraphs = strings.Replace(paragraphs, shown+"</a:fld>", "<a:t>"+strconv.Itoa(number)+"</a:t></a:fld>", 1)
		}
	}
	text := textBody("", "", cmp.Or(paragraphs, "<a:p/>"))
	if sameLayout {
		properties, text = s.copy(model.Child("p:spPr")), textBody(s.copy(body.Child("a:bodyPr")), s.copy(body.Child("a:lstStyle")), cmp.Or(paragraphs, "<a:p/>"))
	}
	s.placeholder(map[string]string{"dt": "Date", "ftr": "Footer", "sldNum": "Slide Number"}[ph.Attr("type")], placeholderAttributes(ph), properties, text)
}

func (s *canvas) code(b box, scale float64) {
	var paragraphs string
	for _, u := range b.units {
		paragraphs += s.paragraph("", u.spans, look{size: sizeAttribute(u.fontSize(scale))})
	}
	s.textBox("Code", b.geometry()+`<a:solidFill><a:schemeClr val="bg2"/></a:solidFill>`, padding, "", paragraphs)
}

var alignments = map[markdown.Align]string{markdown.Center: `<a:pPr algn="ctr"/>`, markdown.Right: `<a:pPr algn="r"/>`}

// table repeats the header on each slide that a table runs over.
func (s *canvas) table(b box, scale float64, style string) {
	first := b.units[0]
	s.printf(`<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr %s/><p:cNvGraphicFramePr><a:graphicFrameLocks noGrp="1"/></p:cNvGraphicFramePr><p:nvPr/>`+
		`</p:nvGraphicFramePr><p:xfrm>%s</p:xfrm><a:graphic><a:graphicData uri="%s"><a:tbl>`+
		`<a:tblPr firstRow="1" bandRow="1"><a:tableStyleId>%s</a:tableStyleId></a:tblPr><a:tblGrid>`,
		s.identity("Table"), b.extent(), s.spelled("http://schemas.openxmlformats.org/drawingml/2006/table"), xmltree.Escape(style))
	for _, share := range first.columns {
		s.printf(`<a:gridCol w="%d"/>`, drawing.EMU(share*b.width))
	}
	s.printf("</a:tblGrid>")
	var margins string
	if margin := first.cellMargin(); margin != usualCellMargin {
		margins = fmt.Sprintf(` marL="%d" marR="%[1]d"`, drawing.EMU(margin))
	}
	for _, u := range append([]unit{{row: first.block.Rows[0]}}, b.units...) {
		if u.row == nil {
			continue
		}
		s.printf(`<a:tr h="%d">`, drawing.EMU(b.rowHeight(u.row, scale)))
		for i, cell := range u.row {
			s.printf(`<a:tc><a:txBody><a:bodyPr/><a:lstStyle/>%s</a:txBody><a:tcPr%s anchor="ctr"/></a:tc>`,
				s.paragraph(alignments[first.block.Align[i]], cell, look{size: sizeAttribute(first.fontSize(scale))}), margins)
		}
		s.printf("</a:tr>")
	}
	s.printf("</a:tbl></a:graphicData></a:graphic></p:graphicFrame>")
}

// pictureRow centres each picture in an equal share of the box's width.
func (s *canvas) pictureRow(b box, pictures map[string]drawing.Picture) {
	const zoom = 2
	share := max((b.width+gap)/float64(len(b.units))-gap, 1)
	for i, u := range b.units {
		span := u.spans[0]
		p := pictures[span.Image]
		width, height := p.Fit(share, b.height, zoom)
		place := frame{b.x + float64(i)*(share+gap) + (share-width)/2, b.y, width, height}
		s.printf(`<p:pic><p:nvPicPr><p:cNvPr %s descr="%s">%s</p:cNvPr><p:cNvPicPr><a:picLocks noChangeAspect="1"/></p:cNvPicPr><p:nvPr/></p:nvPicPr>`+
			`<p:blipFill><a:blip r:embed="%s"/><a:stretch><a:fillRect/></a:stretch></p:blipFill><p:spPr>%s</p:spPr></p:pic>`,
			s.identity("Picture"), xmltree.Escape(span.Text), s.click(span.Link), s.pkg.Relate(s.part, "image", p.Part), place.geometry())
	}
}
