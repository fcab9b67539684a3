package word

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// spans is a paragraph's content. Pictures are fitted to the width.
func (c *composer) spans(spans []markdown.Span, l look, width int) string {
	var xml strings.Builder
	for len(spans) > 0 {
		link := spans[0].Link
		count := slices.IndexFunc(spans, func(s markdown.Span) bool { return s.Link != link })
		if count < 0 {
			count = len(spans)
		}
		target := c.linkTarget(link)
		var runs strings.Builder
		for _, s := range spans[:count] {
			switch {
			case s.Image != "":
				runs.WriteString(c.picture(s, width))
			case s.Note > 0:
				runs.WriteString(c.footnote(s, l))
			default:
				runs.WriteString(c.run(s, l, target != ""))
			}
		}
		if target == "" && link != "" && link[0] != '#' && link != markdown.Plain(spans[:count]) {
			runs.WriteString(c.run(markdown.Span{Text: " (" + link + ")"}, l, false))
		}
		switch spans = spans[count:]; {
		case runs.Len() == 0:
		case target != "":
			xml.WriteString("<w:hyperlink" + target + closed("w:hyperlink", c.insertion(runs.String())))
		default:
			xml.WriteString(c.insertion(runs.String()))
		}
	}
	return xml.String()
}

// linkTarget is the attributes of a w:hyperlink, or "" if Word cannot follow the link.
func (c *composer) linkTarget(link string) string {
	if fragment, _ := url.PathUnescape(link); c.anchors[strings.ToLower(fragment)] != "" {
		return ` w:anchor="` + c.anchors[strings.ToLower(fragment)] + `"`
	}
	if target := drawing.LinkTarget(link); target != "" {
		return declarations(c.root, "r") + ` r:id="` + c.pkg.Hyperlink(c.part, target) + `"`
	}
	return ""
}

func (c *composer) run(s markdown.Span, l look, linked bool) string {
	if s.Text == "" {
		return ""
	}
	set := joined(ownInRuns, l.setInRuns)
	if drawing.IsSymbolFont(l.run.Child("w:rFonts").Attr("ascii")) || s.Code {
		set["w:rFonts"] = ""
	}
	switch {
	case linked:
		set["w:rStyle"], set["w:color"] = "<w:rStyle"+val(c.styles.id("Hyperlink"))+"/>", ""
	case s.Code:
		set["w:rStyle"] = "<w:rStyle" + val(c.styles.id("InlineCode")) + "/>"
	case value(l.run, "w:rStyle") == placeholderStyle:
		set["w:rStyle"] = ""
	}
	rightToLeft := markdown.RightToLeft(s.Text, false) && !strings.ContainsFunc(s.Text, isLatin)
	for name, on := range map[string]bool{"w:b": s.Bold, "w:bCs": s.Bold, "w:i": s.Italic, "w:iCs": s.Italic, "w:strike": s.Strike, "w:rtl": rightToLeft} {
		if on {
			set[name] = "<" + name + "/>"
		}
	}
	var xml strings.Builder
	xml.WriteString("<w:r>" + enclosed("w:rPr", overlay(l.run, runOrder, set)))
	for segment, separator := range retext.Segments(s.Text, "\t\n") {
		if segment != "" {
			xml.WriteString(`<w:t xml:space="preserve">` + xmltree.Escape(segment) + "</w:t>")
		}
		xml.WriteString(separatorXML[separator])
	}
	return xml.String() + "</w:r>"
}

var separatorXML = map[string]string{"\t": "<w:tab/>", "\n": "<w:br/>"}

func isLatin(r rune) bool { return unicode.Is(unicode.Latin, r) }

func (c *composer) picture(s markdown.Span, room int) string {
	const tallest = 560 // points, which leaves room for a heading on the page
	if c.lastPicture == 0 {
		for _, root := range c.stories {
			c.lastPicture = max(c.lastPicture, highest(root, "wp:docPr", "id"))
		}
	}
	c.lastPicture++
	p := c.pictures[s.Image]
	width, height := p.Fit(float64(max(room, indentStep))/20, tallest, 1)
	return fmt.Sprintf(`<w:r><w:drawing><wp:inline%[6]s distT="0" distB="0" distL="0" distR="0"><wp:extent cx="%[1]d" cy="%[2]d"/>`+
		`<wp:docPr id="%[3]d" name="Picture %[3]d" descr="%[4]s"/>`+
		`<wp:cNvGraphicFramePr><a:graphicFrameLocks noChangeAspect="1"/></wp:cNvGraphicFramePr>`+
		`<a:graphic><a:graphicData uri="%[7]s"><pic:pic>`+
		`<pic:nvPicPr><pic:cNvPr id="%[3]d" name="Picture %[3]d"/><pic:cNvPicPr/></pic:nvPicPr>`+
		`<pic:blipFill><a:blip r:embed="%[5]s"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>`+
		`<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="%[1]d" cy="%[2]d"/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr>`+
		`</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>`,
		drawing.EMU(width), drawing.EMU(height), c.lastPicture, xmltree.Escape(s.Text), c.pkg.Relate(c.part, "image", p.Part),
		declarations(c.root, "wp", "a", "pic", "r"), namespace(c.root, "pic"))
}
