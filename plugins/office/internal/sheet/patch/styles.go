package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// FirstFormatID is the first id of a number format that a workbook defines itself.
const FirstFormatID = 164

// plainStyles is the least that Excel takes for a style sheet.
const plainStyles = `<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>` +
	`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
	`<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="1"><xf/></cellXfs>`

// styles adds to a workbook's styles the ones that a patch needs.
type styles struct {
	book.Styles
	namespace string
	variants  map[variant]int

	root                       *xmltree.Node // the workbook's own, or a plain one
	formats, fonts, fills, xfs styleList
	formatIDs                  map[string]int // by code
	nextFormatID               int
}

// A variant is an existing style with another look.
type variant struct {
	base int
	Look
}

// with gives a style like this one that has the look.
func (s *styles) with(style int, look Look) int {
	if s.root == nil {
		s.open()
	}
	v := variant{style, look}
	if _, known := s.variants[v]; !known {
		s.variants[v] = s.add(v)
	}
	return s.variants[v]
}

func (s *styles) open() {
	if s.root = s.Root; s.Len() == 0 {
		s.root, _ = xmltree.Parse(`<styleSheet xmlns="` + s.namespace + `">` + plainStyles + `</styleSheet>`) // It is well formed.
	}
	s.formats, s.fonts, s.fills, s.xfs = s.list("numFmts"), s.list("fonts"), s.list("fills"), s.list("cellXfs")
	s.variants, s.formatIDs, s.nextFormatID = map[variant]int{}, map[string]int{numfmt.General: 0}, FirstFormatID
	for n := range s.root.Descendants("x:numFmt") { // Conditional formats define some too.
		s.nextFormatID = max(s.nextFormatID, n.Int("numFmtId", 0)+1)
	}
	for n := range s.formats.node.Children() {
		s.formatIDs[n.Attr("formatCode")] = n.Int("numFmtId", 0)
	}
}

func (s *styles) add(v variant) int {
	xf := s.xfs.entry(v.base)
	set := func(id, applies string, value int) {
		xf = withAttr(withAttr(xf, applies, "1"), id, strconv.Itoa(value))
	}
	if v.Code != "" {
		if _, known := s.formatIDs[v.Code]; !known {
			s.formatIDs[v.Code], s.nextFormatID = s.nextFormatID, s.nextFormatID+1
			s.formats.index(s.xml(`<~numFmt numFmtId="%d" formatCode="%s"/>`, s.formatIDs[v.Code], xmltree.Escape(v.Code)))
		}
		set("numFmtId", "applyNumberFormat", s.formatIDs[v.Code])
	}
	if v.Weight != 0 {
		base, _ := xmltree.Parse(xf) // It is a piece of a tree.
		set("fontId", "applyFont", s.font(base.Int("fontId", 0), v.Weight))
	}
	if v.Fill != "" {
		set("fillId", "applyFill", s.fill(v.Fill))
	}
	return s.xfs.index(xf)
}

func (s *styles) font(base int, w Weight) int {
	if len(s.fonts.entries) == 0 {
		s.fonts.index(s.xml(`<~font><~sz val="11"/><~name val="Calibri"/></~font>`))
	}
	font, _ := xmltree.Parse(s.fonts.entry(base)) // It is a piece of a tree.
	var content strings.Builder
	if w == Bold {
		content.WriteString(s.xml("<~b/>"))
	}
	for n := range font.Children() {
		if n.Local() != "b" {
			content.WriteString(n.XML())
		}
	}
	return s.fonts.index(font.FreshTag() + content.String() + font.EndTag())
}

func (s *styles) fill(colour string) int {
	const pattern = `<~fill><~patternFill patternType="%s"/></~fill>`
	for _, reserved := range []string{"none", "gray125"}[min(len(s.fills.entries), 2):] { // Excel overrides the first two.
		s.fills.entries = append(s.fills.entries, s.xml(pattern, reserved))
	}
	if colour == NoFill {
		return 0
	}
	return s.fills.index(s.xml(`<~fill><~patternFill patternType="solid"><~fgColor rgb="FF%s"/><~bgColor indexed="64"/></~patternFill></~fill>`, colour))
}

// xml is [fmt.Sprintf] with a ~ for the prefix of the part's elements.
func (s *styles) xml(format string, args ...any) string {
	return fmt.Sprintf(strings.ReplaceAll(format, "~", s.root.Qualify("")), args...)
}

// A styleList is one of a style sheet's lists, whose entries are known by their index.
type styleList struct {
	name    string
	node    *xmltree.Node // which may be missing
	entries []string
	stored  int // how many of them the node has
}

func (s *styles) list(name string) styleList {
	l := styleList{name: name, node: s.root.Child("x:" + name)}
	for n := range l.node.Children() {
		l.entries, l.stored = append(l.entries, n.XML()), l.stored+1
	}
	return l
}

// entry is the first for an index that is out of range.
func (l *styleList) entry(index int) string {
	if index < 0 || index >= len(l.entries) {
		index = 0
	}
	return l.entries[index]
}

// index finds an entry, and adds it if it is missing.
func (l *styleList) index(xml string) int {
	if at := slices.Index(l.entries, xml); at >= 0 {
		return at
	}
	l.entries = append(l.entries, xml)
	return len(l.entries) - 1
}

func (s *styles) edits() (edits []xmltree.Edit) {
	next := s.root.First() // The lists come first, in this order.
	for _, l := range []styleList{s.formats, s.fonts, s.fills, s.xfs} {
		added, count := strings.Join(l.entries[l.stored:], ""), strconv.Itoa(len(l.entries))
		switch {
		case added == "":
		case l.node == nil:
			edits = append(edits, next.Before(s.xml(`<~%s count="%s">%s</~%[1]s>`, l.name, count, added)))
		case l.stored == 0:
			edits = append(edits, l.node.Replace(withAttr(l.node.FreshTag(), "count", count)+added+l.node.EndTag()))
		default:
			edits = append(edits, SetAttr(l.node, "count", count), l.node.Append(added))
		}
		next = cmp.Or(l.node.Next(), next)
	}
	return edits
}

func (p *Patch) saveStyles() {
	s := &p.styles
	switch part := p.Book.Rels.First("styles").Target; {
	case s.root == nil:
	case s.root == s.Root:
		p.Edit(Part{s.Part, s.Root}, s.edits()...)
	case p.Draft.Has(part):
		p.Draft.Set(part, []byte(opc.Declaration+xmltree.Splice(s.root, s.edits()...)))
	default:
		p.AddPart(p.Main().Name, "styles", "styles.xml", ContentType("styles"), xmltree.Splice(s.root, s.edits()...))
	}
}
