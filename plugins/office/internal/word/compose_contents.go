package word

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
)

// A topic is a heading, as a table of contents lists it.
type topic struct {
	level int
	text  string
	// bookmark is "" for a heading that the document had before, and format is then set.
	bookmark string
	format   paragraphFormat
}

// nameHeadings gives each heading a bookmark if anything may lead to one. A link reaches
// it by the fragment that GitHub would give the heading.
func (c *composer) nameHeadings(blocks []markdown.Block) {
	if !slices.ContainsFunc(blocks, func(b markdown.Block) bool {
		return b.Kind == markdown.Contents || slices.ContainsFunc(b.AllSpans(), func(s markdown.Span) bool { return strings.HasPrefix(s.Link, "#") })
	}) {
		return
	}
	taken := map[string]bool{}
	for n := range c.main.Root.Descendants("w:bookmarkStart") {
		taken[n.Attr("name")] = true
	}
	for i, b := range blocks {
		if b.Kind != markdown.Heading {
			continue
		}
		name := fmt.Sprint("_Heading", i) // The underscore hides it from Word's list.
		for number := i; taken[name]; number++ {
			name = fmt.Sprint("_Heading", number)
		}
		taken[name], c.bookmarks[&blocks[i]] = true, name
		if l := c.levelLook(b.Level); !namesContents(blocks, i) {
			text := slices.DeleteFunc(slices.Clone(withoutLabel(b.Spans, l.label)), func(s markdown.Span) bool { return s.Note > 0 || s.Image != "" })
			c.topics = append(c.topics, topic{b.Level, markdown.OneLine(markdown.Plain(text)), name, l.format})
		}
	}
	for link, i := range markdown.Anchors(blocks) {
		c.anchors[link] = c.bookmarks[&blocks[i]]
	}
}

// namesContents reports whether a heading is that of a table of contents. The first block is rather the document's title.
func namesContents(blocks []markdown.Block, i int) bool {
	return i > 0 && i+1 < len(blocks) && blocks[i+1].Kind == markdown.Contents
}

const contentsNote = "the table of contents gets its page numbers when Word opens the file and its question about updating fields is answered with Yes"

// contents is a table of contents with three levels. A heading that is alone on the top
// level, and comes first, is the title and is left out. Only a program that lays out the
// pages knows their numbers, so the document asks it to fill them in.
func (c *composer) contents() []block {
	const levels = 3
	top := 1
	if len(c.topics) > 1 && !slices.ContainsFunc(c.topics[1:], func(h topic) bool { return h.level == 1 }) && c.topics[0].level == 1 {
		top = 2
	}
	tab := fmt.Sprintf(`<w:tabs><w:tab w:val="right" w:leader="dot" w:pos="%d"/></w:tabs>`, c.width)
	var lines []block
	numbers := newCounters()
	for _, h := range c.topics {
		label := c.numbering.next(numbers, h.format).label
		if h.level < top || h.level >= top+levels {
			continue
		}
		l := c.styles.look(c.styles.id(fmt.Sprint("TOC", h.level))).withXML("tabs", tab)
		content := c.run(markdown.Span{Text: strings.TrimSpace(label + " " + h.text)}, l, false)
		if h.bookmark == "" {
			content = c.insertion(content)
		} else {
			content += "<w:r><w:tab/></w:r>" + fieldStart("PAGEREF "+h.bookmark+` \h`) + fieldEnd
			content = `<w:hyperlink w:anchor="` + h.bookmark + `">` + c.insertion(content) + "</w:hyperlink>"
		}
		lines = append(lines, block{look: l, content: content})
	}
	if c.hasContents = true; lines == nil {
		lines = []block{{}}
	}
	lines[0].content = c.insertion(fieldStart(fmt.Sprintf(`TOC \o "%d-%d" \h \z \u`, top, top+levels-1))) + lines[0].content
	return append(lines, block{content: c.insertion(fieldEnd)})
}

func fieldStart(instruction string) string {
	return `<w:r><w:fldChar w:fldCharType="begin"/></w:r><w:r><w:instrText xml:space="preserve"> ` + instruction +
		` </w:instrText></w:r><w:r><w:fldChar w:fldCharType="separate"/></w:r>`
}

const fieldEnd = `<w:r><w:fldChar w:fldCharType="end"/></w:r>`
