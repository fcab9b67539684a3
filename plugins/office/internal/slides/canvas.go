package slides

import (
	"fmt"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A canvas collects the shapes of a new slide or notes page.
type canvas struct {
	*composer
	part   string
	xml    strings.Builder
	shapes int
}

func (s *canvas) printf(format string, args ...any) { fmt.Fprintf(&s.xml, format, args...) }

func (s *canvas) root(name string) string {
	return "<" + name + " " + namespaces + `><p:cSld><p:spTree>` +
		`<p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>` + s.xml.String() +
		`</p:spTree></p:cSld><p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr></` + name + ">"
}

// identity gives the next shape its id and name.
func (s *canvas) identity(name string) string {
	s.shapes++
	return fmt.Sprintf(`id="%d" name="%s %d"`, s.shapes+1, name, s.shapes)
}

func (f frame) extent() string {
	return fmt.Sprintf(`<a:off x="%d" y="%d"/><a:ext cx="%d" cy="%d"/>`, drawing.EMU(f.x), drawing.EMU(f.y), drawing.EMU(f.width), drawing.EMU(f.height))
}

func (f frame) geometry() string {
	return "<a:xfrm>" + f.extent() + `</a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom>`
}

// placeholder adds a shape that takes its look from the layout, and its place
// too unless it is given a geometry.
func (s *canvas) placeholder(name, attributes, geometry string, paragraphs func()) {
	s.printf(`<p:sp><p:nvSpPr><p:cNvPr %s/><p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr><p:nvPr><p:ph %s/></p:nvPr></p:nvSpPr><p:spPr>%s</p:spPr>`,
		s.identity(name), attributes, geometry)
	if paragraphs != nil {
		s.printf("<p:txBody><a:bodyPr/><a:lstStyle/>")
		paragraphs()
		s.printf("</p:txBody>")
	}
	s.printf("</p:sp>")
}

func (s *canvas) textBox(name, properties string, inset float64, paragraphs func()) {
	s.printf(`<p:sp><p:nvSpPr><p:cNvPr %s/><p:cNvSpPr txBox="1"/><p:nvPr/></p:nvSpPr><p:spPr>%s</p:spPr><p:txBody>`+
		`<a:bodyPr wrap="square" lIns="%[3]d" tIns="%[3]d" rIns="%[3]d" bIns="%[3]d"><a:normAutofit/></a:bodyPr><a:lstStyle/>`,
		s.identity(name), properties, drawing.EMU(inset))
	paragraphs()
	s.printf("</p:txBody></p:sp>")
}

func (s *canvas) title(attributes string, spans []markdown.Span, f frame, usual float64) {
	if len(spans) == 0 {
		return
	}
	size := titleFontSize(spans, f, usual)
	if size == usual {
		size = 0
	}
	s.placeholder("Title", attributes, "", func() { s.paragraph("<a:pPr"+direction(spans)+"/>", spans, size) })
}

func (s *canvas) box(b box, size float64, isBody bool) {
	switch {
	case isBody:
		var geometry string
		if b.frame != bodyFrame {
			geometry = b.geometry()
		}
		s.placeholder("Content", `idx="1"`, geometry, func() { s.text(b.units, size, true) })
	case b.kind() == textBox:
		s.textBox("Text", b.geometry(), 0, func() { s.text(b.units, size, false) })
	case b.kind() == codeBox:
		s.textBox("Code", b.geometry()+`<a:solidFill><a:schemeClr val="bg2"/></a:solidFill>`, padding, func() {
			for _, u := range b.units {
				s.paragraph("", u.spans, u.fontSize(size))
			}
		})
	case b.kind() == tableBox:
		s.table(b, size)
	default:
		s.pictureRow(b)
	}
}

// text writes paragraphs and list items. In the body placeholder, it leaves to
// the master what the master already says.
func (s *canvas) text(units []unit, size float64, inherits bool) {
	// PowerPoint counts on from one item to the next only if they have the same start.
	var starts [listLevels]int
	for _, u := range units {
		b, level := u.block, min(max(u.block.Indent, 1), listLevels)-1
		clear(starts[level+1:])
		hanging, bullet := levelIndent, `<a:buFont typeface="Arial"/><a:buChar char="`+[]string{"•", "–"}[level%2]+`"/>`
		margin := u.margin()
		switch {
		case b.Item == nil:
			starts[level], hanging, bullet = 0, 0, "<a:buNone/>"
		case b.Item.Ordered:
			if starts[level] == 0 || b.Item.Number == b.Item.Start {
				starts[level] = min(max(b.Item.Number, 1), 32767)
			}
			const wider = 10 // Numbers take more room than bullets.
			margin, hanging = margin+wider, hanging+wider
			bullet = fmt.Sprintf(`<a:buFont typeface="+mj-lt"/><a:buAutoNum type="arabicPeriod" startAt="%d"/>`, starts[level])
		default:
			starts[level] = 0
		}
		properties := fmt.Sprintf(`<a:pPr marL="%d" lvl="%d" indent="%d"%s><a:spcBef><a:spcPct val="35000"/></a:spcBef>%s</a:pPr>`,
			drawing.EMU(margin), level, -drawing.EMU(hanging), direction(u.spans), bullet)
		if inherits && b.Item != nil && !b.Item.Ordered && b.Quote == 0 {
			properties = fmt.Sprintf(`<a:pPr lvl="%d"%s/>`, level, direction(u.spans))
		}
		own := u.fontSize(size)
		if inherits && size == bodySize && b.Note == 0 {
			own = 0
		}
		s.paragraph(properties, emphasized(u.spans, b.Kind == markdown.Heading, b.Quote > 0), own)
	}
}

func emphasized(spans []markdown.Span, bold, italic bool) []markdown.Span {
	var out []markdown.Span
	for _, s := range spans {
		s.Bold, s.Italic = s.Bold || bold, s.Italic || italic
		out = append(out, s)
	}
	return out
}

func direction(spans []markdown.Span) string {
	if drawing.RightToLeft(markdown.Plain(spans)) {
		return ` algn="r" rtl="1"`
	}
	return ""
}

// paragraph writes an a:p element. A size of 0 is the inherited one.
func (s *canvas) paragraph(properties string, spans []markdown.Span, size float64) {
	var sized string
	if size > 0 {
		sized = fmt.Sprintf(` sz="%d"`, int(size*100))
	}
	s.printf("<a:p>%s", properties)
	for _, span := range spans {
		look, text := s.runProperties(span, sized), span.Text
		if link := span.Link; link != "" && link[0] != '#' && link != text && drawing.LinkTarget(link) == "" {
			text += " (" + link + ")"
		}
		for segment, separator := range retext.Segments(text, "\n") {
			if segment != "" {
				s.printf("<a:r>%s<a:t>%s</a:t></a:r>", look, xmltree.Escape(segment))
			}
			if separator != "" {
				s.printf("<a:br><a:rPr%s/></a:br>", sized)
			}
		}
	}
	s.printf("<a:endParaRPr%s/></a:p>", sized)
}

func (s *canvas) runProperties(span markdown.Span, attributes string) string {
	var children string
	if span.Bold {
		attributes += ` b="1"`
	}
	if span.Italic {
		attributes += ` i="1"`
	}
	if span.Strike {
		attributes += ` strike="sngStrike"`
	}
	if span.Code {
		children = `<a:latin typeface="Courier New"/><a:cs typeface="Courier New"/>`
	}
	return "<a:rPr" + attributes + ">" + children + s.click(span.Link) + "</a:rPr>"
}

func (s *canvas) click(link string) string {
	if target := drawing.LinkTarget(link); target != "" {
		return `<a:hlinkClick r:id="` + s.pkg.Hyperlink(s.part, target) + `"/>`
	}
	return ""
}

var alignments = map[markdown.Align]string{markdown.Center: `<a:pPr algn="ctr"/>`, markdown.Right: `<a:pPr algn="r"/>`}

// table repeats the header on each slide that a table runs over.
func (s *canvas) table(b box, size float64) {
	first := b.units[0]
	s.printf(`<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr %s/><p:cNvGraphicFramePr><a:graphicFrameLocks noGrp="1"/></p:cNvGraphicFramePr><p:nvPr/>`+
		`</p:nvGraphicFramePr><p:xfrm>%s</p:xfrm><a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table"><a:tbl>`+
		`<a:tblPr firstRow="1" bandRow="1"><a:tableStyleId>{3E1B7A54-96C2-4D08-8F3A-5C7D2B9E6A10}</a:tableStyleId></a:tblPr><a:tblGrid>`,
		s.identity("Table"), b.extent())
	for _, share := range first.columns {
		s.printf(`<a:gridCol w="%d"/>`, drawing.EMU(share*b.width))
	}
	s.printf("</a:tblGrid>")
	for _, u := range append([]unit{{row: first.block.Rows[0]}}, b.units...) {
		if u.row == nil {
			continue
		}
		s.printf(`<a:tr h="%d">`, drawing.EMU(b.rowHeight(u.row, size)))
		for i, cell := range u.row {
			s.printf("<a:tc><a:txBody><a:bodyPr/><a:lstStyle/>")
			s.paragraph(alignments[first.block.Align[i]], cell, first.fontSize(size))
			s.printf(`</a:txBody><a:tcPr anchor="ctr"/></a:tc>`)
		}
		s.printf("</a:tr>")
	}
	s.printf("</a:tbl></a:graphicData></a:graphic></p:graphicFrame>")
}

// pictureRow centres each picture in an equal share of the box's width.
func (s *canvas) pictureRow(b box) {
	const zoom = 2
	share := (b.width+gap)/float64(len(b.units)) - gap
	for i, u := range b.units {
		span := u.spans[0]
		p := s.pictures[span.Image]
		width, height := p.Fit(share, b.height, zoom)
		place := frame{b.x + float64(i)*(share+gap) + (share-width)/2, b.y, width, height}
		s.printf(`<p:pic><p:nvPicPr><p:cNvPr %s descr="%s">%s</p:cNvPr><p:cNvPicPr><a:picLocks noChangeAspect="1"/></p:cNvPicPr><p:nvPr/></p:nvPicPr>`+
			`<p:blipFill><a:blip r:embed="%s"/><a:stretch><a:fillRect/></a:stretch></p:blipFill><p:spPr>%s</p:spPr></p:pic>`,
			s.identity("Picture"), xmltree.Escape(span.Text), s.click(span.Link), s.pkg.Relate(s.part, "image", p.Part), place.geometry())
	}
}
