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

// nameHeadings gives each heading a bookmark, which a link reaches by the
// fragment that GitHub would give the heading.
func (c *composer) nameHeadings(blocks []markdown.Block) {
	c.anchors, c.bookmarks = map[string]string{}, map[*markdown.Block]string{}
	repeats := map[string]int{}
	for i, b := range blocks {
		if b.Kind != markdown.Heading {
			continue
		}
		fragment := strings.Map(fragmentRune, markdown.Plain(b.Spans))
		if repeats[fragment]++; repeats[fragment] > 1 {
			fragment += fmt.Sprint("-", repeats[fragment]-1)
		}
		name := fmt.Sprint("_Heading", i) // The underscore hides it from Word's list.
		c.anchors["#"+fragment], c.bookmarks[&blocks[i]] = name, name
	}
}

func fragmentRune(r rune) rune {
	switch {
	case r == ' ' || r == '-':
		return '-'
	case r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
		return unicode.ToLower(r)
	}
	return -1
}

// spans writes a paragraph's content. Pictures are fitted to the width.
func (c *composer) spans(spans []markdown.Span, width int) {
	for len(spans) > 0 {
		link := spans[0].Link
		count := slices.IndexFunc(spans, func(s markdown.Span) bool { return s.Link != link })
		if count < 0 {
			count = len(spans)
		}
		linked := link != "" && c.openLink(link)
		for _, s := range spans[:count] {
			switch {
			case s.Image != "":
				c.picture(s, width)
			case s.Note > 0:
				c.footnote(s)
			default:
				c.run(s, linked)
			}
		}
		if linked {
			c.printf("</w:hyperlink>")
		} else if link != "" && link[0] != '#' && link != markdown.Plain(spans[:count]) {
			c.run(markdown.Span{Text: " (" + link + ")"}, false)
		}
		spans = spans[count:]
	}
}

func (c *composer) openLink(link string) bool {
	if fragment, _ := url.PathUnescape(link); c.anchors[strings.ToLower(fragment)] != "" {
		c.printf(`<w:hyperlink w:anchor="%s">`, c.anchors[strings.ToLower(fragment)])
		return true
	}
	target := drawing.LinkTarget(link)
	if target != "" {
		c.printf(`<w:hyperlink r:id="%s">`, c.pkg.Hyperlink(c.part, target))
	}
	return target != ""
}

func (c *composer) run(s markdown.Span, linked bool) {
	var properties string
	for _, p := range []struct {
		on  bool
		xml string
	}{
		{linked, `<w:rStyle w:val="Hyperlink"/>`},
		{s.Code && !linked, `<w:rStyle w:val="InlineCode"/>`},
		{s.Bold, "<w:b/><w:bCs/>"},
		{s.Italic, "<w:i/><w:iCs/>"},
		{s.Strike, "<w:strike/>"},
		{drawing.RightToLeft(s.Text) && !strings.ContainsFunc(s.Text, isLatin), "<w:rtl/>"},
	} {
		if p.on {
			properties += p.xml
		}
	}
	if c.printf("<w:r>"); properties != "" {
		c.printf("<w:rPr>%s</w:rPr>", properties)
	}
	for segment, separator := range retext.Segments(s.Text, "\t\n") {
		if segment != "" {
			c.printf(`<w:t xml:space="preserve">%s</w:t>`, xmltree.Escape(segment))
		}
		c.xml.WriteString(separatorXML[separator])
	}
	c.printf("</w:r>")
}

var separatorXML = map[string]string{"\t": "<w:tab/>", "\n": "<w:br/>"}

func isLatin(r rune) bool { return unicode.Is(unicode.Latin, r) }

func (c *composer) picture(s markdown.Span, room int) {
	const tallest = 560 // points, which leaves room for a heading on the page
	p := c.pictures[s.Image]
	width, height := p.Fit(float64(room)/20, tallest, 1)
	c.printf(`<w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0"><wp:extent cx="%[1]d" cy="%[2]d"/>`+
		`<wp:docPr id="%[3]d" name="Picture %[3]d" descr="%[4]s"/>`+
		`<wp:cNvGraphicFramePr><a:graphicFrameLocks noChangeAspect="1"/></wp:cNvGraphicFramePr>`+
		`<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic>`+
		`<pic:nvPicPr><pic:cNvPr id="%[3]d" name="Picture %[3]d"/><pic:cNvPicPr/></pic:nvPicPr>`+
		`<pic:blipFill><a:blip r:embed="%[5]s"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>`+
		`<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="%[1]d" cy="%[2]d"/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr>`+
		`</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>`,
		drawing.EMU(width), drawing.EMU(height), c.nextID(), xmltree.Escape(s.Text), c.pkg.Relate(c.part, "image", p.Part))
}

// footnote writes a reference and its note. Word gives a note one reference, so
// a second one to the same note is only its number.
func (c *composer) footnote(s markdown.Span) {
	const mark = `<w:r><w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr>%s</w:r>`
	blocks := c.notes[s.Note]
	switch {
	case c.part == footnotesPart && c.noteOpening:
		c.noteOpening = false
		c.printf(mark, "<w:footnoteRef/>")
	case c.noteIDs[s.Note] > 0:
		c.printf(mark, fmt.Sprintf("<w:t>%d</w:t>", c.noteIDs[s.Note]))
	case c.part == footnotesPart: // Notes cannot nest, so the inner one is set in brackets.
		for _, b := range blocks {
			c.run(markdown.Span{Text: " (" + strings.TrimPrefix(markdown.Plain(b.AllSpans())+b.Text, s.Text+" ") + ")"}, false)
		}
	default:
		id := len(c.noteIDs) + 1
		c.noteIDs[s.Note] = id
		c.printf(mark, fmt.Sprintf(`<w:footnoteReference w:id="%d"/>`, id))
		body := c.xml
		c.part, c.xml, c.noteOpening = footnotesPart, &c.footnotes, true
		c.printf(`<w:footnote w:id="%d">`, id)
		c.blocks(blocks)
		c.printf("</w:footnote>")
		c.part, c.xml = mainPart, body
	}
}
