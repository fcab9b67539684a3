package word

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

const indentStep = 560 // twentieths of a point

// A block is a new paragraph or, if table is set, the XML of a new table.
type block struct {
	look
	content, table string
	// section is the w:sectPr of the section that the paragraph ends, if it ends one.
	section string
}

// settingsXML is the children of the paragraph's w:pPr that come before its mark.
func (b block) settingsXML() string {
	return overlay(b.settings, paragraphOrder, joined(ownSettings, b.set))
}

func (c *composer) render(blocks []block) string {
	var xml strings.Builder
	for _, b := range blocks {
		if b.table != "" {
			xml.WriteString(b.table)
			continue
		}
		mark := enclosed("w:rPr", c.insertion("")+overlay(b.settings.Child("w:rPr"), runOrder, joined(ownInRuns, b.setInRuns)))
		xml.WriteString("<w:p" + closed("w:p", enclosed("w:pPr", b.settingsXML()+mark+b.section)+b.content))
	}
	return xml.String()
}

// endedByParagraph adds an empty one if need be. Word ends each story and cell with a
// paragraph, and joins tables that touch.
func endedByParagraph(blocks []block) []block {
	if len(blocks) == 0 || blocks[len(blocks)-1].table != "" {
		return append(blocks, block{})
	}
	return blocks
}

func indentOf(b *markdown.Block) int { return min(b.Indent+b.Quote, listLevels) * indentStep }

func (c *composer) blocks(blocks []markdown.Block) []block {
	var out []block
	body := c.body
	for i := range blocks {
		b, start := &blocks[i], len(out)
		if body == nil && b.Kind != markdown.Heading {
			body = new(c.usualBody())
		}
		switch b.Kind {
		case markdown.Table:
			if start > 0 {
				out = endedByParagraph(out)
			}
			out = append(out, block{table: c.table(b)})
		case markdown.Code:
			out = append(out, c.code(b)...)
		case markdown.Rule:
			out = append(out, block{look: indented(look{}, b).withXML("pBdr", `<w:pBdr><w:bottom w:val="single" w:sz="6" w:space="1" w:color="B8C4D4"/></w:pBdr>`)})
		case markdown.Contents:
			out = append(out, c.contents()...)
		case markdown.PageBreak:
			if i+1 == len(blocks) || blocks[i+1].Kind > markdown.Code {
				out = append(out, block{content: c.insertion(`<w:r><w:br w:type="page"/></w:r>`)})
			}
		case markdown.Heading:
			out, body = append(out, c.paragraph(b, c.headingLook(blocks, i))), nil
		default:
			out = append(out, c.paragraph(b, c.paragraphLook(b, *body)))
		}
		if start < len(out) && b.Kind <= markdown.Code {
			out[start].look = spaced(out[start].look, blocks, i)
		}
	}
	return out
}

// spaced gives a paragraph the room that its neighbours call for.
func spaced(l look, blocks []markdown.Block, i int) look {
	b, spacing := blocks[i], ""
	// A break in a paragraph of its own would leave a blank page after a full one.
	if i > 0 && blocks[i-1].Kind == markdown.PageBreak {
		l = l.with("pageBreakBefore", "")
	}
	own := l.settings.Child("w:spacing")
	if b.Kind == markdown.Code || l.set["w:spacing"] != "" {
		return l
	}
	if i > 0 && blocks[i-1].Kind == markdown.Table && b.Kind != markdown.Heading && own.Int("before", 0) == 0 {
		spacing += ` w:before="200"` // A table has no space of its own below it.
	}
	if b.Indent > 0 && l.settings == nil && (i+1 == len(blocks) || blocks[i+1].Indent == 0) {
		spacing += ` w:after="140"`
	}
	if spacing == "" {
		return l
	}
	for _, name := range []string{"after", "line", "lineRule"} {
		if own.Attr(name) != "" {
			spacing += " w:" + name + `="` + xmltree.Escape(own.Attr(name)) + `"`
		}
	}
	return l.with("spacing", spacing)
}

func indented(l look, b *markdown.Block) look {
	if indentOf(b) == 0 {
		return l
	}
	return l.with("ind", fmt.Sprintf(` w:left="%d"`, indentOf(b)))
}

// usualBody is the look of most body text. Without any, it is the style that is set to follow a heading.
func (c *composer) usualBody() look {
	if e := c.prose(); e != nil {
		return e.look()
	}
	return c.styles.look(c.styles.following(c.styles.named("heading 1", "paragraph")))
}

// lookFor is that of a paragraph with the role, or else of a style.
func (c *composer) lookFor(r role, style string) look {
	if e := c.pick(func(e *entry) bool { return e.format.role == r }); e != nil {
		return e.look()
	}
	return c.styles.look(c.styles.id(style))
}

func (c *composer) headingLook(blocks []markdown.Block, i int) look {
	b := &blocks[i]
	l := c.levelLook(b.Level)
	switch {
	case namesContents(blocks, i):
		return c.styles.look(c.styles.id("TOCHeading"))
	case b.Item != nil:
		return l.withXML("numPr", c.ownItem(b, min(b.Indent, listLevels)-1).set["w:numPr"])
	}
	return indented(l, b)
}

// levelLook is that of a heading.
func (c *composer) levelLook(level int) look {
	switch e := c.heading(level); {
	case e == nil:
		l := c.styles.look(c.styles.id(fmt.Sprint("Heading", level)))
		l.label = c.numbering.next(newCounters(), l.format).label
		return l
	case e.format.heading == 0:
		return e.look().with("keepNext", "").with("outlineLvl", val(strconv.Itoa(level-1)))
	default:
		return e.look()
	}
}

func (c *composer) paragraphLook(b *markdown.Block, body look) look {
	switch {
	case b.Item != nil && b.Quote > 0:
		return indented(c.lookFor(quotation, "Quote").withXML("numPr", c.ownItem(b, min(b.Indent, listLevels)-1).set["w:numPr"]), b)
	case b.Item != nil:
		return c.item(b)
	case b.Quote > 0 && b.Quote+b.Indent == 1:
		return c.lookFor(quotation, "Quote")
	case b.Quote > 0:
		return indented(c.lookFor(quotation, "Quote"), b)
	case b.Indent > 0 && body.settings == nil && b.Note == 0:
		return indented(c.styles.look(c.styles.id("ListParagraph")), b)
	case len(b.Spans) == 1 && b.Spans[0].Image != "" && b.Indent == 0:
		// A line of an exact height would cut the picture off.
		return body.with("jc", val("center")).withXML("ind", "").with("spacing", ` w:line="240" w:lineRule="auto"`)
	}
	return indented(body, b)
}

func (c *composer) paragraph(b *markdown.Block, l look) block {
	spans := b.Spans
	if b.Item == nil {
		spans = withoutLabel(spans, l.label)
	}
	content := c.spans(spans, l, c.width-indentOf(b))
	if name := c.bookmarks[b]; name != "" {
		id := c.unusedID()
		content = fmt.Sprintf(`<w:bookmarkStart w:id="%s" w:name="%s"/>%s<w:bookmarkEnd w:id="%[1]s"/>`, id, name, content)
	}
	if markdown.RightToLeft(markdown.Plain(spans), false) {
		l = l.with("bidi", "")
	}
	return block{look: l, content: content}
}

// withoutLabel drops a number that was typed in front of a paragraph that is numbered in the same way.
// One that is no more than a number could as well be a word of the text, so it must be the label or the next.
func withoutLabel(spans []markdown.Span, label string) []markdown.Span {
	shape := retext.Shape(label)
	if len(spans) == 0 || shape == "" {
		return spans
	}
	words := strings.SplitAfterN(spans[0].Text, " ", strings.Count(shape, " ")+2)
	typed := strings.Join(words[:min(len(words), strings.Count(shape, " ")+1)], "")
	number, _ := strconv.Atoi(label)
	if typed := strings.TrimSpace(typed); retext.Shape(typed) != shape || len(shape) == 1 && typed != label && typed != strconv.Itoa(number+1) {
		return spans
	}
	spans = slices.Clone(spans)
	spans[0].Text = spans[0].Text[len(typed):]
	return spans
}

// code makes a paragraph of each line, so that a long listing can break across pages.
func (c *composer) code(b *markdown.Block) []block {
	var lines []block
	l := indented(c.lookFor(code, "SourceCode"), b)
	for line := range strings.SplitSeq(b.Text, "\n") {
		lines = append(lines, block{look: l, content: c.spans([]markdown.Span{{Text: line}}, l, 0)})
	}
	return lines
}
