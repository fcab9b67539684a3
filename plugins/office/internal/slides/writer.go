package slides

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A writer makes paragraphs for one part.
type writer struct {
	*presentation
	part     string
	language string // of text whose model has none
}

// copy is an element of any of the presentation's parts, made fit for the writer's.
func (w writer) copy(n *xmltree.Node) string {
	return portable(n, func(blip *xmltree.Node) string {
		image := w.sources[blip.Root()].Rels.ByID(blip.Rel("embed"))
		if !w.pkg.Has(image.Target) {
			return ""
		}
		return w.pkg.Relate(w.part, "image", image.Target)
	})
}

// roleFor is that of a block, in a text whose lists start at a level.
func roleFor(b *markdown.Block, firstLevel int) role {
	r := role{}
	if b.Indent > 0 {
		r.level = min(firstLevel+b.Indent, listLevels) - 1
	}
	if b.Item != nil {
		r.marker = map[bool]marker{false: bullet, true: number}[b.Item.Ordered]
	}
	return r
}

// text writes paragraphs and list items. A scale of 1 leaves them their usual sizes.
func (w writer) text(style textStyle, units []unit, scale float64) string {
	var xml strings.Builder
	// PowerPoint counts on from one item to the next only if they have the same start.
	var starts [listLevels]int
	for _, u := range units {
		b, level := u.block, u.role.level
		if clear(starts[level+1:]); u.role.marker != number {
			starts[level] = 0
		} else if starts[level] == 0 || b.Item.Number == b.Item.Start {
			starts[level] = min(max(b.Item.Number, 1), 32767)
		}
		look := lookOf(style.model(u.role).run)
		if size := u.fontSize(scale); size != u.size {
			look.size = sizeAttribute(size)
		}
		xml.WriteString(w.paragraph(w.properties(style, u, starts[level]), emphasized(u.spans, b.Kind == markdown.Heading, b.Quote > 0), look))
	}
	return xml.String()
}

func sizeAttribute(size float64) string { return fmt.Sprintf(` sz="%d"`, int(size*100)) }

// properties is a paragraph's a:pPr. It leaves to the author's paragraphs, and then to
// the list styles, whatever they already say.
func (w writer) properties(style textStyle, u unit, start int) string {
	inherited, own := style.inherited(u.role.level), style.model(u.role).paragraph
	turned := direction(u.spans, firstWith(append([]*xmltree.Node{own}, inherited...), "rtl").Bool("rtl"))
	outer := u.block.Quote == 0 && (u.block.Item != nil || u.block.Indent == 0)
	switch {
	case own != nil && outer && turned == "":
		return w.copy(own)
	case markerOf(drawing.BulletIn(inherited)) == u.role.marker && outer && start <= 1:
		return fmt.Sprintf(`<a:pPr lvl="%d"%s/>`, u.role.level, turned)
	}
	var sign string
	switch u.role.marker {
	case noMarker:
		sign = "<a:buNone/>"
	case bullet:
		sign = `<a:buFont typeface="Arial"/><a:buChar char="` + []string{"•", "–"}[u.role.level%2] + `"/>`
	case number:
		sign = fmt.Sprintf(`<a:buSzTx/><a:buFont typeface="+mj-lt"/><a:buAutoNum type="arabicPeriod" startAt="%d"/>`, start)
	}
	return fmt.Sprintf(`<a:pPr marL="%d" lvl="%d" indent="%d"%s>%s</a:pPr>`, drawing.EMU(u.margin), u.role.level, -drawing.EMU(u.hanging), turned, sign)
}

func emphasized(spans []markdown.Span, bold, italic bool) []markdown.Span {
	var out []markdown.Span
	for _, s := range spans {
		s.Bold, s.Italic = s.Bold || bold, s.Italic || italic
		out = append(out, s)
	}
	return out
}

// direction is the attributes that turn a paragraph round, if its text does not run the way that it does.
func direction(spans []markdown.Span, rightToLeft bool) string {
	switch wanted := markdown.RightToLeft(markdown.Plain(spans), rightToLeft); {
	case wanted == rightToLeft:
		return ""
	case wanted:
		return ` algn="r" rtl="1"`
	}
	return ` algn="l" rtl="0"`
}

// paragraph is an a:p element.
func (w writer) paragraph(properties string, spans []markdown.Span, l look) string {
	if l.language == "" && w.language != "" {
		l.language = ` lang="` + xmltree.Escape(w.language) + `"`
	}
	var runs strings.Builder
	for _, span := range spans {
		text := span.Text
		if link := span.Link; link != "" && link[0] != '#' && link != text && drawing.LinkTarget(link) == "" {
			text += " (" + link + ")"
		}
		for segment, separator := range retext.Segments(text, "\n") {
			if segment != "" {
				runs.WriteString("<a:r>" + w.runProperties(span, l) + "<a:t>" + xmltree.Escape(segment) + "</a:t></a:r>")
			}
			if separator != "" {
				runs.WriteString("<a:br>" + l.xml("a:rPr", "", "") + "</a:br>")
			}
		}
	}
	return "<a:p>" + properties + cmp.Or(runs.String(), l.xml("a:endParaRPr", "", "")) + "</a:p>"
}

func (w writer) runProperties(span markdown.Span, l look) string {
	var strike string
	if span.Bold {
		l.bold = ` b="1"`
	}
	if span.Italic {
		l.italic = ` i="1"`
	}
	if span.Strike {
		strike = ` strike="sngStrike"`
	}
	if span.Code {
		l.latin, l.scripts = `<a:latin typeface="Courier New"/>`, `<a:cs typeface="Courier New"/>`
	}
	return l.xml("a:rPr", strike, w.click(span.Link))
}

func (w writer) click(link string) string {
	if target := drawing.LinkTarget(link); target != "" {
		return `<a:hlinkClick r:id="` + w.pkg.Hyperlink(w.part, target) + `"/>`
	}
	return ""
}

// listStyle spells out what a placeholder inherits, for a text box that is to look the same.
func (w writer) listStyle(style textStyle, units []unit) string {
	deepest := 0
	for _, u := range units {
		deepest = max(deepest, u.role.level)
	}
	xml := "<a:lstStyle>"
	for level := range deepest + 1 {
		chain := style.inherited(level)
		xml += fmt.Sprintf("<a:lvl%dpPr%s>", level+1, inheritedAttributes(chain, "marL", "indent", "algn", "rtl"))
		for _, choice := range [][]string{
			{"a:lnSpc"}, {"a:spcBef"}, {"a:spcAft"}, {"a:buClrTx", "a:buClr"}, {"a:buSzTx", "a:buSzPct", "a:buSzPts"},
			{"a:buFontTx", "a:buFont"}, {"a:buNone", "a:buAutoNum", "a:buChar", "a:buBlip"},
		} {
			xml += w.copy(firstChild(chain, choice...))
		}
		for i, n := range chain {
			chain[i] = n.Child("a:defRPr")
		}
		xml += lookOf(chain...).xml("a:defRPr", "", "") + fmt.Sprintf("</a:lvl%dpPr>", level+1)
	}
	return xml + "</a:lstStyle>"
}
