package book

import (
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Font is what of a font can change the meaning of text.
type Font struct {
	Strike, Superscript, Subscript bool
	// Symbols names the typeface if that draws other signs than the text's own.
	Symbols string
}

// FontOf reads the element that holds a font's properties.
func FontOf(n *xmltree.Node) (f Font) {
	for property := range n.Children() {
		f.set(property.Local(), property.Attr("val"))
	}
	return f
}

// set takes one property: the name of its element, and the attribute val.
func (f *Font) set(property, value string) {
	switch property {
	case "strike":
		f.Strike = value != "0" && value != "false"
	case "vertAlign":
		f.Superscript, f.Subscript = value == "superscript", value == "subscript"
	case "name", "rFont":
		if value == "Symbol" || strings.Contains(value, "dings") {
			f.Symbols = strings.Clone(value)
		}
	}
}

// Run is a piece of a cell's text.
type Run struct {
	Text string
	// Font is nil where the cell's own applies.
	Font *Font
}

// Runs gives the pieces of a cell whose text has fonts of its own, and otherwise nil.
func (s *Sheet) Runs(ref a1.Ref) []Run { return s.runs[ref] }

// A richText is a shared or inline string.
type richText struct {
	text string
	runs []Run // nil unless some have a font
}

// richText reads the element that s has just opened, leaving out its phonetic guides.
func (l *loader) richText(s *xmltree.Scanner, element string) (richText, error) {
	var (
		font           *Font
		phonetic, rich bool
	)
	l.runs = l.runs[:0]
	for !s.Ends(element) {
		switch {
		case !s.Next():
			return richText{}, s.Err()
		case s.Local() == "rPh":
			phonetic = !s.Ends("rPh")
		case s.Closes("t") && !phonetic:
			l.runs, font = append(l.runs, Run{unescape(s.Text()), font}), nil
			if len(l.runs) > maxRuns {
				return richText{}, errManyRuns
			}
		case s.Opens("r"):
			font = nil
		case s.Opens("rPr"):
			font, rich = &Font{}, true
		case font != nil && s.Opens(s.Local()):
			_, value := s.Attr()
			font.set(s.Local(), value)
		}
	}
	if len(l.runs) == 1 && !rich {
		return richText{text: l.text.keep(l.runs[0].Text)}, nil
	}
	var whole strings.Builder
	for _, run := range l.runs {
		whole.WriteString(run.Text)
	}
	t := richText{text: l.text.keep(whole.String())}
	for rest := t.text; rich && len(t.runs) < len(l.runs); {
		run := l.runs[len(t.runs)]
		t.runs, rest = append(t.runs, Run{rest[:len(run.Text)], run.Font}), rest[len(run.Text):]
	}
	return t, l.count(2 * len(t.runs))
}
