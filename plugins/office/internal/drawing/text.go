package drawing

import (
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Text is the DrawingML paragraphs below n that are not blank, one to a line.
func (s *Source) Text(n *xmltree.Node) string {
	var lines []string
	for p := range n.Descendants("a:p") {
		if text := strings.TrimSpace(s.Paragraph(p)); text != "" {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n")
}

// Paragraph is the Markdown of an a:p element.
func (s *Source) Paragraph(p *xmltree.Node) string {
	var line markdown.Line
	s.Record(retext.Paragraph{Node: p, Pieces: s.runs(&line, p, nil), Dialect: dialect{}})
	return line.Take()
}

// breaks are the ways in which a line break gets into a:t.
var breaks = strings.NewReplacer("_x000B_", "\n", "_x000D_", "", "\r", "")

func (s *Source) runs(line *markdown.Line, parent *xmltree.Node, pieces []retext.Piece) []retext.Piece {
	for n := range parent.Children() {
		switch n.Name() {
		case "a:r", "a:fld":
			properties, text := n.Child("a:rPr"), breaks.Replace(n.Child("a:t").Text())
			if font := properties.Child("a:sym"); font != nil {
				text = PrivateSymbols(font.Attr("typeface"), text)
			}
			s.Add(line, text, markdown.Style{
				Link:        s.Address(properties.Child("a:hlinkClick").Rel("id")),
				Strike:      properties.Attr("strike") == "sngStrike" || properties.Attr("strike") == "dblStrike",
				Superscript: properties.Int("baseline", 0) > 0,
				Subscript:   properties.Int("baseline", 0) < 0,
			})
			pieces = append(pieces, retext.Piece{Node: n, Text: text})
		case "a:br":
			line.Add("\n", markdown.Style{})
			pieces = append(pieces, retext.Piece{Node: n, Text: "\n"})
		case "a14:m", "m:oMath", "m:oMathPara":
			line.AddVerbatim(Math(n))
		case "mc:AlternateContent":
			pieces = s.runs(line, n.Alternative(), pieces)
		}
	}
	return pieces
}

// dialect edits DrawingML text, where a piece is a whole run, field or break.
type dialect struct{}

func (dialect) LinesAreParagraphs(*xmltree.Node) bool { return true }

// Rewrite turns an edited field into plain text, or PowerPoint would put its value back.
func (dialect) Rewrite(p *xmltree.Node, piece retext.Piece, text string, _ bool) []xmltree.Edit {
	run := piece.Node
	properties := run.Child("a:rPr").XML()
	element := func(name, content string) string {
		return run.SiblingTag(name) + content + "</" + run.Qualify(name) + ">"
	}
	var xml strings.Builder
	for segment, separator := range retext.Segments(text, "\n"+retext.NewParagraph) {
		if t := run.Qualify("t"); segment != "" {
			xml.WriteString(element("r", properties+"<"+t+">"+xmltree.Escape(segment)+"</"+t+">"))
		}
		if separator == retext.NewParagraph && run.Parent() == p {
			xml.WriteString(p.EndTag() + p.FreshTag() + p.Child("a:pPr").XML())
		} else if separator != "" {
			xml.WriteString(element("br", properties))
		}
	}
	return []xmltree.Edit{run.Replace(xml.String())}
}
