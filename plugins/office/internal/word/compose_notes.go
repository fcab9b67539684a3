package word

import (
	"fmt"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
)

// footnotes is what a composer knows of the notes that it writes.
type footnotes struct {
	// These are by a note's number in the Markdown. It has one on the page once it is written.
	blocks  map[int][]markdown.Block
	numbers map[int]int
	// opening is set until a note's own number has been written.
	opening bool

	part   sidePart
	isNew  bool
	lastID int
	xml    strings.Builder
}

const separators = `<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>` +
	`<w:footnote w:type="continuationSeparator" w:id="0"><w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>`

// footnote gives a reference, and writes its note. Word gives a note one reference, so
// a second one is only its number or, among the document's own notes, another note. Where
// Word allows no note, as in another, its text is set in brackets.
func (c *composer) footnote(s markdown.Span, l look) string {
	n, blocks := &c.footnotes, c.footnotes.blocks[s.Note]
	mark := func(content string) string {
		return "<w:r><w:rPr><w:rStyle" + val(c.styles.id("FootnoteReference")) + "/></w:rPr>" + content + "</w:r>"
	}
	switch {
	case n.opening:
		n.opening = false
		return mark("<w:footnoteRef/>")
	case n.numbers[s.Note] > 0 && c.counts["footnote"] == 0:
		return mark(fmt.Sprintf("<w:t>%d</w:t>", n.numbers[s.Note]))
	case !c.takesNotes:
		var xml string
		for _, b := range blocks {
			xml += c.run(markdown.Span{Text: " (" + strings.TrimPrefix(markdown.Plain(b.AllSpans())+b.Text, s.Text+" ") + ")"}, l, false)
		}
		return xml
	}
	if n.part.root == nil {
		n.isNew = c.pkg.Size(c.main.Rels.First("footnotes").Target) == 0
		n.part = c.side("footnotes", separators)
		n.lastID = highest(n.part.root, "w:footnote", "id")
	}
	n.lastID++
	n.numbers[s.Note], n.opening = len(n.numbers)+1, true
	// The note comes and goes with its reference, so it need not be tracked itself.
	outer := c.place
	c.place = place{part: n.part.name, root: n.part.root, body: new(c.styles.look(c.styles.id("FootnoteText"))), width: c.width}
	fmt.Fprintf(&n.xml, `<w:footnote w:id="%d">%s</w:footnote>`, n.lastID, c.render(endedByParagraph(c.blocks(blocks))))
	c.place = outer
	return mark(fmt.Sprintf(`<w:footnoteReference w:id="%d"/>`, n.lastID))
}

func (c *composer) storeNotes() {
	if c.extend(c.footnotes.part, c.footnotes.xml.String()); c.footnotes.isNew {
		c.setSetting(`<w:footnotePr><w:footnote w:id="-1"/><w:footnote w:id="0"/></w:footnotePr>`, "w:footnotePr")
	}
}
