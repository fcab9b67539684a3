package odf

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// styles holds the definitions that one part can name.
type styles struct {
	byName  map[styleName]*xmltree.Node
	outline *xmltree.Node // the numbering of headings
	applied map[application]format
}

// A styleName is unique. Its family is "list" or "data" for the kinds of style that have none.
type styleName struct{ family, name string }

type application struct {
	outer format
	styleName
}

// format is what of a text's style can change its meaning.
type format struct {
	book.Font
	hidden bool
}

func newStyles() *styles {
	return &styles{byName: map[styleName]*xmltree.Node{}, applied: map[application]format{}}
}

func (s *styles) add(parent *xmltree.Node) {
	for n := range parent.Children() {
		switch name := n.Name(); {
		case name == "style:style":
			s.byName[styleName{n.Attr("family"), n.Attr("name")}] = n
		case name == "text:list-style":
			s.byName[styleName{"list", n.Attr("name")}] = n
		case name == "text:outline-style":
			s.outline, s.byName[styleName{"list", n.Attr("name")}] = n, n
		case strings.HasPrefix(name, "datastyle:"):
			s.byName[styleName{"data", n.Attr("name")}] = n
		}
	}
}

// lineage yields a style and then those that it inherits from.
func (s *styles) lineage(family, name string) iter.Seq[*xmltree.Node] {
	const deepest = 16 // They may form a circle.
	return func(yield func(*xmltree.Node) bool) {
		n := s.byName[styleName{family, name}]
		for depth := 0; n != nil && depth < deepest && yield(n); depth++ {
			n = s.byName[styleName{family, n.Attr("parent-style-name")}]
		}
	}
}

// setting is an attribute that a style has or inherits, on itself or on the child with the path.
func (s *styles) setting(family, name, attribute string, path ...string) string {
	for n := range s.lineage(family, name) {
		if value := n.Child(path...).Attr(attribute); value != "" {
			return value
		}
	}
	return ""
}

// apply is the format of text in a style, inside text of the outer format.
func (s *styles) apply(outer format, family, name string) format {
	if s.byName[styleName{family, name}] == nil {
		return outer
	}
	key := application{outer, styleName{family, name}}
	f, known := s.applied[key]
	if known {
		return f
	}
	f = outer
	property := func(attribute string) string { return s.setting(family, name, attribute, "style:text-properties") }
	if line := property("text-line-through-style"); line != "" {
		f.Strike = line != "none"
	}
	if position, _, _ := strings.Cut(property("text-position"), " "); position != "" {
		const least = 15 // per cent of the font's height; less only evens out a line
		rise, _ := strconv.ParseFloat(strings.TrimSuffix(position, "%"), 64)
		f.Superscript, f.Subscript = position == "super" || rise >= least, position == "sub" || rise <= -least
	}
	if display := property("display"); display != "" {
		f.hidden = display == "none"
	}
	if font := cmp.Or(property("font-name"), property("font-family")); font != "" {
		// A font's name gets a digit if the file declares it more than once.
		if font = strings.Trim(font, "'"); !strings.Contains(font, " ") {
			font = strings.TrimRight(font, "0123456789")
		}
		if f.Symbols = ""; drawing.IsSymbolFont(font) {
			f.Symbols = font
		}
	}
	s.applied[key] = f
	return f
}

// role is what a paragraph's style makes of it: a heading of a level from 1, or one of these.
type role int

const (
	prose role = -iota
	quotation
	code
)

func (s *styles) role(paragraphStyle string) role {
	for n := range s.lineage("paragraph", paragraphStyle) {
		switch n.Attr("name") {
		case "Title":
			return 1
		case "Quotations", "Quote":
			return quotation
		case "Preformatted_20_Text":
			return code
		}
		if level, ok := strings.CutPrefix(n.Attr("name"), "Heading_20_"); ok && len(level) == 1 && level >= "1" && level <= "9" {
			return role(level[0] - '0')
		}
	}
	return prose
}
