package word

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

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
		s.object(n, drawing.Math(n))
	case "w:commentRangeStart", "w:commentRangeEnd":
		s.commentRange(n)
	case "w:p": // Some generators nest paragraphs.
		s.inline(n, format, link)
		s.object(nil, "\n")
	case "w:tbl":
		s.current.Holds = true
		s.doc.story(s.Source).table(&s.floating, n)
	default:
		s.inline(s.content(n), format, link)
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
		case name == "w:instrText" || name == "w:delInstrText" && s.doc.showsChanges:
			s.instruct(n.Text())
		case s.inInstruction():
			s.instruct(characters(n, format))
		case format.hidden:
		case name == "w:footnoteReference" || name == "w:endnoteReference":
			if !s.Mirror {
				s.noteMark(n)
			}
		case name == "w:drawing" || name == "w:pict" || name == "w:object":
			s.graphic(n)
		case name == "w:ruby":
			s.inline(n.Child("w:rubyBase"), format, link)
			s.floating.Paragraph(reading(n))
		case name == "mc:AlternateContent":
			s.runContent(n.Alternative(), format, link)
			s.mirrorFallback(n)
		case name == "w:r" || name == "w:hyperlink" || s.content(n) != nil: // python-docx recipes put links inside runs.
			s.inlineElement(n, format, link)
		default:
			s.text(n, format, link)
		}
	}
}

func (s *story) noteMark(reference *xmltree.Node) {
	n := note{strings.TrimSuffix(reference.Local(), "Reference"), reference.Attr("id")}
	s.object(reference, s.doc.refer(n))
	if count := len(s.current.Pieces); count > 0 {
		s.doc.references[n] = append(s.doc.references[n], s.current.Pieces[count-1])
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
	if n.Name() == "w:delText" && s.doc.showsChanges {
		text = drawing.Symbols(format.font, newlines.Replace(n.Text()))
	}
	if text == "" {
		return
	}
	if utf8.RuneCountInString(text) == 1 {
		n = withAlternatives(n)
	}
	// Text can also be moved off the line by hand. That counts if it is moved well away from the line's start.
	const leastOffset = 5
	if s.line.Len() == 0 {
		s.baseline = format.position
	}
	raised := format.superscript || !format.subscript && min(format.position, format.position-s.baseline) >= leastOffset
	lowered := format.subscript || !raised && max(format.position, format.position-s.baseline) <= -leastOffset
	s.piece(n, text, markdown.Style{Link: cmp.Or(link, s.fieldLink()), Strike: format.struck(), Superscript: raised, Subscript: lowered})
}

// piece adds text, which can be edited if it is in the paragraph being read.
func (s *story) piece(n *xmltree.Node, text string, style markdown.Style) {
	s.quote(text)
	s.showChangeOf(n)
	piece := retext.Piece{Node: n, Text: text, Style: style}
	if s.Editable != nil {
		within := n
		for within != nil && within != s.current.Node {
			within = within.Parent()
		}
		if within == nil {
			s.object(nil, text)
			return
		}
		piece.Sealed, piece.Unbroken = n.Name() == "w:fldChar" || boxControl(n) != nil, !s.splitsAt(n)
		s.current.Holds = s.current.Holds || n.Name() == "w:br" && n.Attr("type") == "page"
	}
	s.Add(&s.line, s.current, piece)
}

// object adds what stands for something that is not text. An edit can remove the
// element, unless that is nil.
func (s *story) object(n *xmltree.Node, text string) {
	s.showChangeOf(n)
	if n = withAlternatives(n); n.Ancestor("w:p") != s.current.Node {
		n = nil
	}
	s.Add(&s.line, s.current, retext.Piece{Node: n, Text: text, Object: true, Unbroken: n != nil && !s.splitsAt(n)})
}

// withAlternatives is the element that holds all the forms of a sign or a picture, if n
// is one form. They are kept or removed together.
func withAlternatives(n *xmltree.Node) *xmltree.Node {
	if outer := n.Parent().Parent(); outer.Name() == "mc:AlternateContent" && outer.Parent().Name() == "w:r" && n.Parent().First() == n && n.Next() == nil {
		return outer
	}
	return n
}

// splitsAt reports whether the paragraph can be split at an element inside it.
func (s *story) splitsAt(n *xmltree.Node) bool {
	for n = n.Parent(); n != s.current.Node; n = n.Parent() {
		if !mayRepeat(n) {
			return false
		}
	}
	return true
}

// mayRepeat reports whether two wrappers like this one, or none, mean the same as one.
func mayRepeat(n *xmltree.Node) bool {
	return slices.Contains([]string{"w:r", "w:hyperlink", "w:smartTag", "w:ins", "w:moveTo", "w:dir", "w:bdo"}, n.Name())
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
