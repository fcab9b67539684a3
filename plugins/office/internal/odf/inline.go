package odf

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A piece is text in one format.
type piece struct {
	text, link string
	format
	// object is set for Markdown that stands for something other than text.
	object bool
	// collapses is set if the text ends in a space that swallows any that follow.
	collapses bool
}

func markdownOf(pieces []piece) string {
	var line markdown.Line
	for _, p := range pieces {
		if p.object {
			line.AddVerbatim(p.text, 0)
		} else {
			line.Add(drawing.Symbols(p.Symbols, p.text), markdown.Style{Link: p.link, Strike: p.Strike, Superscript: p.Superscript, Subscript: p.Subscript})
		}
	}
	return line.Take()
}

// read gives the pieces of a paragraph, which are valid until the next is read.
func (s *story) read(paragraph *xmltree.Node) []piece {
	s.pieces = s.pieces[:0]
	if !paragraph.Child("text:hidden-paragraph").Bool("is-hidden") {
		s.inline(paragraph, piece{format: s.styles.apply(s.base, "paragraph", paragraph.Attr("style-name"))})
	}
	s.quote(" ")
	return s.pieces
}

// inline reads what is inside an element, with the format and link of like.
func (s *story) inline(parent *xmltree.Node, like piece) {
	for text, n := range parent.Content() {
		s.characters(text, like)
		if n != nil && s.Err == nil {
			s.element(n, like)
		}
	}
}

func (s *story) element(n *xmltree.Node, like piece) {
	switch n.Name() {
	case "text:span":
		like.format = s.styles.apply(like.format, "text", n.Attr("style-name"))
		s.inline(n, like)
	case "text:a":
		like.link = cmp.Or(address(n), like.link)
		s.inline(n, like)
	case "text:s":
		const most = 1 << 15
		s.add(strings.Repeat(" ", min(repeats(n, "c"), most)), like)
	case "text:tab":
		s.add("\t", like)
	case "text:line-break":
		s.add("\n", like)
	case "text:note":
		if like.object = true; !like.hidden {
			s.add(s.note(n), like)
		}
	case "text:ruby":
		base := n.Child("text:ruby-base")
		s.inline(base, like)
		s.floating.Paragraph(drawing.Label("reading", drawing.Clip(base.Text(), 100)+" ("+drawing.Clip(n.Child("text:ruby-text").Text(), 100)+")"))
	case "office:annotation":
		const mostOpen = 64
		if c := s.comment(n); c.name != "" {
			s.open = append(s.open[max(len(s.open)-mostOpen, 0):], c)
		}
	case "office:annotation-end":
		s.open = slices.DeleteFunc(s.open, func(c *comment) bool {
			c.ended = c.name == n.Attr("name")
			return c.ended
		})
	case "text:number", "text:script", "office:event-listeners", "office:binary-data":
	case "text:hidden-text":
		like.hidden = like.hidden || n.Bool("is-hidden")
		s.inline(n, like)
	default:
		if isShape(n) {
			s.anchor(n, like)
		} else if n.Attr("display") != "none" { // A field holds the text that it showed.
			s.inline(n, like)
		}
	}
}

// address is "" for a link within the document, which is read as plain text.
func address(link *xmltree.Node) string {
	if href := link.Attr("href"); !strings.HasPrefix(href, "#") {
		return href
	}
	return ""
}

// anchor reads a shape. A picture, an equation or a form's field that sits in the
// line is named there. All else follows the paragraph.
func (s *story) anchor(n *xmltree.Node, like piece) {
	var shown markdown.Draft
	s.shape(&shown, n)
	if lines := shown.Lines(); n.Attr("anchor-type") == "as-char" && len(lines) == 1 && n.Child("drawing:text-box") == nil {
		like.object = true
		s.add(lines[0], like)
	} else if !like.hidden {
		s.floating.Append(&shown)
	}
}

func isSpace(r rune) bool { return r == ' ' || r == '\n' || r == '\t' || r == '\r' }

// characters adds character data, in which any stretch of white space is one
// space, and none at the start of a paragraph.
func (s *story) characters(data string, like piece) {
	if data == "" || s.verbatim {
		s.add(data, like)
		return
	}
	text := data
	if strings.ContainsAny(data, "\n\t\r") || strings.Contains(data, "  ") {
		text = strings.Join(strings.FieldsFunc("."+data+".", isSpace), " ")
		text = text[1 : len(text)-1]
	}
	if len(s.pieces) == 0 || s.pieces[len(s.pieces)-1].collapses {
		text = strings.TrimPrefix(text, " ")
	}
	like.collapses = strings.HasSuffix(text, " ")
	s.add(text, like)
}

func (s *story) add(text string, like piece) {
	if s.Spend(len(text) + len(like.link)); text == "" || like.hidden || s.Err != nil {
		return
	}
	if like.text = text; !like.object {
		s.quote(text)
	}
	s.pieces = append(s.pieces, like)
}

func (s *story) quote(text string) {
	for _, c := range s.open {
		if len(c.quoted) <= 4*maxQuoted {
			c.quoted += drawing.Clip(text, maxQuoted+1)
		}
	}
}
