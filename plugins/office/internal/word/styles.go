package word

import (
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// role is what a paragraph is for, as far as Markdown can say.
type role int

const (
	prose role = iota
	quotation
	code
)

// paragraphFormat is the part of a paragraph's properties that reading shows.
type paragraphFormat struct {
	role    role
	heading int // 1 to 9, or 0
	list    int // a w:numId, or 0
	level   int // in the list, or -1 if the list decides by style
	// listStyle is the style that put the paragraph in the list, if one did.
	listStyle string
}

// runFormat is the part of a run's properties that reading shows.
type runFormat struct {
	bold, hidden, strike, doubleStrike, superscript, subscript bool
	position                                                   int // above the line, in half points
	font                                                       string
}

func (f runFormat) struck() bool { return f.strike || f.doubleStrike }

// special reports whether reading puts a marker in front of the paragraph.
func (f paragraphFormat) special() bool { return f.heading > 0 || f.list != 0 || f.role == quotation }

// styles resolves a document's styles through those that they are based on.
type styles struct {
	all              []*xmltree.Node
	byName           map[string][]*xmltree.Node // in lower case
	byID             map[string]*xmltree.Node
	defaultParagraph string
	resolved         map[string]style
}

type style struct {
	paragraph paragraphFormat
	run       runFormat
	// chain holds the run properties that the style applies, the most basic first.
	chain []*xmltree.Node
}

const maxStyleDepth = 32

func newStyles(root *xmltree.Node) *styles {
	s := &styles{byName: map[string][]*xmltree.Node{}, byID: map[string]*xmltree.Node{}, resolved: map[string]style{}}
	for n := range root.All("w:style") {
		name := strings.ToLower(value(n, "w:name"))
		s.all, s.byName[name], s.byID[n.Attr("styleId")] = append(s.all, n), append(s.byName[name], n), n
		if n.Bool("default") && n.Attr("type") == "paragraph" {
			s.defaultParagraph = n.Attr("styleId")
		}
	}
	return s
}

func (s *styles) resolve(id string, depth int) style {
	st, done := s.resolved[id]
	if done {
		return st
	}
	st.paragraph.level = -1
	n := s.byID[id]
	if base := value(n, "w:basedOn"); base != "" && depth < maxStyleDepth {
		st = s.resolve(base, depth+1)
	}
	st.paragraph.apply(n.Child("w:pPr"))
	if n.Child("w:pPr", "w:numPr") != nil {
		st.paragraph.listStyle = id
	}
	// Ids are translated, but the names of built-in styles are not.
	if name := value(n, "w:name"); name != "" {
		st.paragraph.applyName(name)
	} else {
		st.paragraph.applyName(id)
	}
	if properties := n.Child("w:rPr"); properties != nil {
		st.run.apply(properties)
		st.chain = append(st.chain[max(len(st.chain)-maxStyleDepth, 0):len(st.chain):len(st.chain)], properties)
	}
	s.resolved[id] = st
	return st
}

// paragraph gives the formats of a paragraph and of its runs, from its w:pPr.
func (s *styles) paragraph(properties *xmltree.Node) (paragraphFormat, runFormat) {
	id := value(properties, "w:pStyle")
	if id == "" {
		id = s.defaultParagraph
	}
	st := s.resolve(id, 0)
	st.paragraph.apply(properties)
	return st.paragraph, st.run
}

// following is the style for body text after a paragraph of a style, and "" for the default.
func (s *styles) following(id string) string {
	next := value(s.byID[id], "w:next")
	if next == s.defaultParagraph || s.resolve(next, 0).paragraph.special() {
		return ""
	}
	return next
}

// run lays a run's w:rPr over the format that its paragraph gives it.
func (s *styles) run(f runFormat, properties *xmltree.Node) runFormat {
	if id := value(properties, "w:rStyle"); id != "" {
		for _, inherited := range s.resolve(id, 0).chain {
			f.apply(inherited)
		}
	}
	f.apply(properties)
	return f
}

func (f *paragraphFormat) apply(properties *xmltree.Node) {
	for n := range properties.Children() {
		switch n.Name() {
		case "w:outlineLvl":
			if f.heading = n.Int("val", 9) + 1; f.heading > 9 {
				f.heading = 0
			}
		case "w:numPr":
			f.list = n.Child("w:numId").Int("val", f.list)
			f.level = n.Child("w:ilvl").Int("val", f.level)
		}
	}
}

func (f *paragraphFormat) applyName(name string) {
	switch name = strings.ToLower(strings.ReplaceAll(name, " ", "")); name {
	case "title":
		f.heading = 1
	case "subtitle":
		f.heading = 0
	case "quote", "intensequote", "blocktext", "quotations", "blockquotation":
		f.role = quotation
	case "code", "sourcecode", "codeblock", "htmlpreformatted", "preformattedtext":
		f.role = code
	}
	if digits, ok := strings.CutPrefix(name, "heading"); ok {
		if level, err := strconv.Atoi(digits); err == nil && level >= 1 && level <= 9 {
			f.heading = level
		}
	}
}

func (f *runFormat) apply(properties *xmltree.Node) {
	for n := range properties.Children() {
		switch n.Name() {
		case "w:b":
			f.bold = on(n)
		case "w:vanish":
			f.hidden = on(n)
		case "w:strike":
			f.strike = on(n)
		case "w:dstrike":
			f.doubleStrike = on(n)
		case "w:position":
			f.position = n.Int("val", 0)
		case "w:vertAlign":
			f.superscript, f.subscript = n.Attr("val") == "superscript", n.Attr("val") == "subscript"
		case "w:rFonts":
			if font := n.Attr("ascii"); font != "" {
				f.font = font
			}
		}
	}
}

// value is the w:val of a child.
func value(n *xmltree.Node, child string) string { return n.Child(child).Attr("val") }

// on reads a switch, which is on if it is there and does not say otherwise.
func on(n *xmltree.Node) bool { return n != nil && (n.Attr("val") == "" || n.Bool("val")) }
