package word

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// inline reads the runs inside a paragraph, or inside a wrapper in one.
func (s *story) inline(parent *xmltree.Node, format runFormat, link string) {
	for n := range parent.Children() {
		s.inlineElement(n, format, link)
	}
}

func (s *story) inlineElement(n *xmltree.Node, format runFormat, link string) {
	switch n.Name() {
	case "w:r":
		s.runContent(n, s.doc.styles.run(format, n.Child("w:rPr")), link)
	case "w:hyperlink":
		s.inline(n, format, cmp.Or(withAnchor(s.Address(n.Rel("id")), n.Attr("anchor")), link))
	case "w:fldSimple":
		s.inline(n, format, cmp.Or(fieldLink(fieldWords(n.Attr("instr"))), link))
	case "m:oMath", "m:oMathPara":
		s.show(drawing.Math(n))
	case "w:commentRangeStart", "w:commentRangeEnd":
		s.commentRange(n)
	case "w:p": // Some generators nest paragraphs.
		s.inline(n, format, link)
		s.show("\n")
	case "w:tbl":
		s.doc.story(s.Source).table(&s.floating, n)
	default:
		s.inline(content(n), format, link)
	}
}

// withAnchor is "" for a link within the document, which is read as plain text.
func withAnchor(address, anchor string) string {
	if address == "" || anchor == "" {
		return address
	}
	return address + "#" + anchor
}

func (s *story) runContent(parent *xmltree.Node, format runFormat, link string) {
	for n := range parent.Children() {
		switch name := n.Name(); {
		case name == "w:rPr":
		case name == "w:fldChar":
			s.fieldChar(n, format.hidden)
		case name == "w:instrText":
			s.instruct(n.Text())
		case s.inInstruction():
			s.instruct(characters(n, format))
		case format.hidden:
		case name == "w:footnoteReference" || name == "w:endnoteReference":
			if !s.Mirror {
				s.show(s.doc.refer(note{strings.TrimSuffix(n.Local(), "Reference"), n.Attr("id")}))
			}
		case name == "w:drawing" || name == "w:pict" || name == "w:object":
			s.graphic(n)
		case name == "w:ruby":
			s.inline(n.Child("w:rubyBase"), format, link)
			s.floating.Paragraph(reading(n))
		case name == "mc:AlternateContent":
			s.runContent(n.Alternative(), format, link)
			s.mirrorFallback(n)
		case name == "w:r" || name == "w:hyperlink" || content(n) != nil: // python-docx recipes put links inside runs.
			s.inlineElement(n, format, link)
		default:
			s.text(n, format, link)
		}
	}
}

// reading gives a ruby annotation, which would split a sentence if it were read in line.
func reading(ruby *xmltree.Node) string {
	text := func(part string) string {
		var all strings.Builder
		for t := range ruby.Child(part).Descendants("w:t") {
			all.WriteString(t.Text())
		}
		return drawing.Clip(all.String(), 100)
	}
	return drawing.Label("reading", text("w:rubyBase")+" ("+text("w:rt")+")")
}

func (s *story) text(n *xmltree.Node, format runFormat, link string) {
	text := characters(n, format)
	if text == "" {
		return
	}
	s.Add(&s.line, text, markdown.Style{Link: cmp.Or(link, s.fieldLink()), Strike: format.strike, Superscript: format.superscript, Subscript: format.subscript})
	s.quote(text)
	if s.Editable != nil {
		s.pieces = append(s.pieces, retext.Piece{Node: n, Text: text})
	}
}

// show adds text that cannot be edited.
func (s *story) show(text string) {
	if s.Spend(len(text)); s.Err == nil {
		s.line.AddVerbatim(text)
	}
}

// Word shows a newline inside w:t as a space.
var newlines = strings.NewReplacer("\n", " ", "\r", " ")

// characters is the text that a child of a run stands for.
func characters(n *xmltree.Node, format runFormat) string {
	switch n.Name() {
	case "w:t":
		return drawing.Symbols(format.font, newlines.Replace(n.Text()))
	case "w:tab", "w:ptab":
		return "\t"
	case "w:br", "w:cr":
		return "\n"
	case "w:noBreakHyphen":
		return "-"
	case "w:sym":
		if code, err := strconv.ParseUint(n.Attr("char"), 16, 21); err == nil && code >= ' ' {
			return string(drawing.Symbol(n.Attr("font"), rune(code)))
		}
	}
	return ""
}

// A comment is shown with up to maxQuoted characters of the text that it is on.
const maxQuoted, maxOpenComments = 60, 64

func (s *story) commentRange(n *xmltree.Node) {
	id := n.Attr("id")
	if n.Name() == "w:commentRangeEnd" {
		s.comments = slices.DeleteFunc(s.comments, func(open string) bool { return open == id })
	} else if len(s.comments) < maxOpenComments && !s.Mirror {
		s.comments = append(s.comments, id)
	}
}

func (s *story) quote(text string) {
	for _, id := range s.comments {
		if len(s.doc.quoted[id]) <= 4*maxQuoted {
			s.doc.quoted[id] += drawing.Clip(text, maxQuoted+1)
		}
	}
}
