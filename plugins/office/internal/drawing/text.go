package drawing

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Text is the DrawingML paragraphs below n that are not blank, one to a line.
func (s *Source) Text(n *xmltree.Node) string {
	var lines []string
	for p := range n.Descendants("a:p") {
		text, _ := s.Paragraph(p, []*xmltree.Node{p.Parent().Child("a:lstStyle")})
		if text = strings.TrimSpace(text); text != "" {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n")
}

// Level is how deep in a list an a:p element is, from 0 to 8.
func Level(p *xmltree.Node) int { return min(max(p.Child("a:pPr").Int("lvl", 0), 0), 8) }

// Levels lists the properties that list styles have for a level.
func Levels(depth int, styles []*xmltree.Node) []*xmltree.Node {
	var found []*xmltree.Node
	for _, style := range styles {
		if level := style.Child("a:lvl" + strconv.Itoa(depth+1) + "pPr"); level != nil {
			found = append(found, level)
		}
	}
	return found
}

// Bullet is the element that gives a paragraph its bullet or number, or nil.
func Bullet(p *xmltree.Node, styles []*xmltree.Node) *xmltree.Node {
	return BulletIn(append([]*xmltree.Node{p.Child("a:pPr")}, Levels(Level(p), styles)...))
}

// BulletIn is like [Bullet], given the properties of paragraphs, the nearest first.
func BulletIn(chain []*xmltree.Node) *xmltree.Node {
	for _, properties := range chain {
		found := cmp.Or(properties.Child("a:buAutoNum"), properties.Child("a:buChar"), properties.Child("a:buBlip"))
		if properties.Child("a:buNone") != nil {
			return nil
		} else if found != nil {
			return found
		}
	}
	return nil
}

// Paragraph reads an a:p element, to which the list styles apply, the nearest first.
func (s *Source) Paragraph(p *xmltree.Node, styles []*xmltree.Node) (string, *retext.Paragraph) {
	var line markdown.Line
	var defaults []*xmltree.Node
	for _, level := range Levels(Level(p), styles) {
		defaults = append(defaults, level.Child("a:defRPr"))
	}
	kind := p.Parent().Parent().First().Child("p:nvPr", "p:ph").Attr("type")
	title := kind == "title" || kind == "ctrTitle"
	paragraph := &retext.Paragraph{Node: p, Dialect: dialect{bulleted: Bullet(p, styles) != nil}, Heading: title, Tight: !title}
	s.runs(&line, paragraph, p, defaults)
	s.Record(paragraph)
	return line.Take(), paragraph
}

// breaks are the ways in which a line break gets into a:t.
var breaks = strings.NewReplacer("_x000B_", "\n", "_x000D_", "", "\r", "")

func (s *Source) runs(line *markdown.Line, paragraph *retext.Paragraph, parent *xmltree.Node, defaults []*xmltree.Node) {
	for n := range parent.Children() {
		piece := retext.Piece{Node: n, Text: "\n", Unbroken: parent != paragraph.Node}
		switch n.Name() {
		case "a:r", "a:fld":
			properties := n.Child("a:rPr")
			strike, baseline, font := properties.Attr("strike"), properties.Attr("baseline"), properties.Child("a:latin")
			for _, d := range defaults {
				strike, baseline, font = cmp.Or(strike, d.Attr("strike")), cmp.Or(baseline, d.Attr("baseline")), cmp.Or(font, d.Child("a:latin"))
			}
			piece.Text = Symbols(font.Attr("typeface"), PrivateSymbols(properties.Child("a:sym").Attr("typeface"), breaks.Replace(n.Child("a:t").Text())))
			piece.Style = markdown.Style{
				Link:        s.Address(properties.Child("a:hlinkClick").Rel("id")),
				Strike:      strike == "sngStrike" || strike == "dblStrike",
				Superscript: Percent(baseline) >= leastOffset,
				Subscript:   Percent(baseline) <= -leastOffset,
			}
			s.Add(line, paragraph, piece)
		case "a:br":
			s.Add(line, paragraph, piece)
		case "a14:m", "m:oMath", "m:oMathPara":
			s.Add(line, paragraph, retext.Piece{Text: Math(n), Object: true})
		case "mc:AlternateContent":
			s.runs(line, paragraph, n.Alternative(), defaults)
		}
	}
}

// leastOffset is how far off the line, in percent of its size, text looks raised
// or lowered. Converters nudge ordinary text by less.
const leastOffset = 10

// Percent reads "30%", or the same in thousandths.
func Percent(value string) float64 {
	digits, whole := strings.CutSuffix(value, "%")
	number, _ := strconv.ParseFloat(digits, 64) // Anything else is no offset.
	if whole {
		return number
	}
	return number / 1000
}
