package odf

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Text is .odt, for reading. A document is one page.
var Text = paged.Type{Name: "odt", Kind: opc.OpenText, Read: readText, Choose: paged.OnlyPage}

// asides holds what is read in the body and written after it.
type asides struct {
	notes      [2]markdown.Draft // footnotes, then endnotes
	noteCounts [2]int
	comments   []*comment
	// pages holds the names of the master pages that the body asks for.
	pages map[string]bool
}

type comment struct {
	name, author, text string
	// quoted is the start of the text that it is on, and ended tells that it is on any.
	quoted string
	ended  bool
}

// readText gives the headers, the body, the notes, the footers and the comments.
func readText(p *opc.Package, _ *retext.Document) ([]string, error) {
	d := newDocument(p)
	root := d.body("office:text")
	d.pages = map[string]bool{}
	var body, out markdown.Draft
	d.story(d.content).blocks(&body, root)

	out.Paragraph(changesNotice(root.Child("text:tracked-changes")))
	d.margins(&out, "header", "Header:")
	out.Append(&body)
	out.Append(&d.notes[0])
	out.Append(&d.notes[1])
	d.margins(&out, "footer", "Footer:")
	d.writeComments(&out)
	if out.Empty() {
		out.Paragraph("(This document has no text.)")
	}
	return []string{strings.Join(out.Lines(), "\n")}, d.Err
}

// changesNotice says whose tracked changes there are. Deleted text is kept with
// them, so the body is as it will be once they are accepted.
func changesNotice(changes *xmltree.Node) string {
	const mostItems = 20
	var items []string
	for region := range changes.Children() {
		for change := range region.Children() {
			kind := cmp.Or(map[string]string{"insertion": "insertions", "deletion": "deletions"}[change.Local()], "formatting")
			item := kind + " by " + cmp.Or(author(change.Child("office:change-info")), "Unknown")
			if len(items) < mostItems && !slices.Contains(items, item) {
				items = append(items, item)
			}
		}
	}
	if items == nil {
		return ""
	}
	return "(This document has tracked changes, shown as if accepted: " + strings.Join(items, "; ") + ".)"
}

// child finds an element by its local name, for the namespaces that are not OpenDocument's own.
func child(parent *xmltree.Node, local string) *xmltree.Node {
	for n := range parent.Children() {
		if n.Local() == local {
			return n
		}
	}
	return nil
}

func author(n *xmltree.Node) string {
	return drawing.Clip(markdown.OneLine(child(n, "creator").Text()), 100)
}

// margins writes each different header or footer once, unless it is only a page number.
func (d *document) margins(out *markdown.Draft, element, label string) {
	seen := map[string]bool{}
	for _, master := range d.usedMasters() {
		for n := range master.Children() {
			if !strings.HasPrefix(n.Local(), element) || n.Attr("display") == "false" {
				continue
			}
			var draft markdown.Draft
			d.story(d.common).blocks(&draft, n)
			text := draft.Flat()
			pageNumber := len(text) < 8 && strings.Trim(text, "0123456789- ") == "" && n.Find("text:page-number") != nil
			if text != "" && !pageNumber && !seen[text] {
				seen[text] = true
				out.Aside(label, "", &draft)
			}
		}
	}
}

// usedMasters gives the master pages that the body asks for, and those that follow them.
func (d *document) usedMasters() []*xmltree.Node {
	if len(d.masters) > 0 && d.pages[""] {
		d.pages[cmp.Or(d.master("Standard"), d.masters[0]).Attr("name")] = true
	}
	for _, master := range d.masters {
		if d.pages[master.Attr("name")] && master.Attr("next-style-name") != "" {
			d.pages[master.Attr("next-style-name")] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(d.masters), func(n *xmltree.Node) bool { return !d.pages[n.Attr("name")] })
}

// usePage notes the master page that a block's style asks for. A first block that
// asks for none gets the default, whose name here is "".
func (s *story) usePage(family, style string) {
	if s.pages == nil || s.styles != s.content {
		return
	}
	if page := s.styles.setting(family, style, "master-page-name"); page != "" || len(s.pages) == 0 {
		s.pages[page] = true
	}
}

// note keeps a footnote or an endnote for later, and gives its mark.
func (s *story) note(n *xmltree.Node) string {
	kind, letter := 0, ""
	if n.Attr("note-class") == "endnote" {
		kind, letter = 1, "e"
	}
	s.noteCounts[kind]++
	mark := fmt.Sprintf("[^%s%d]", letter, s.noteCounts[kind])
	var body markdown.Draft
	s.story(s.styles).blocks(&body, n.Child("text:note-body"))
	s.notes[kind].Aside(mark+":", "    ", &body)
	return mark
}

// comment keeps an annotation for later.
func (s *story) comment(n *xmltree.Node) *comment {
	var body markdown.Draft
	s.story(s.styles).blocks(&body, n)
	c := &comment{name: n.Attr("name"), author: author(n), text: body.Flat()}
	s.comments = append(s.comments, c)
	return c
}

const maxQuoted = 60 // characters

// writeComments lists the comments that have been kept, and forgets them.
func (d *document) writeComments(out *markdown.Draft) {
	var list markdown.Draft
	for _, c := range d.comments {
		label := cmp.Or(c.author, "Unknown")
		if quoted := strings.TrimSpace(markdown.OneLine(c.quoted)); c.ended && quoted != "" {
			label += `, on "` + drawing.Clip(quoted, maxQuoted) + `"`
		}
		if c.text != "" {
			list.Item(0, "", label+": "+c.text)
		}
	}
	if d.comments = nil; !list.Empty() {
		out.Paragraph("Comments:")
		out.Append(&list)
	}
}
