package odf

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A story reads one flow of text: the body, a header, a note or a shape.
type story struct {
	*document
	styles *styles
	// base is the format that its paragraphs start from.
	base format
	// verbatim is set in a spreadsheet's cells, which keep their white space.
	verbatim bool
	lists
	// open holds the comments on the text that is being read.
	open []*comment

	// The paragraph being read. Floating holds what is anchored in it.
	pieces   []piece
	floating markdown.Draft
}

func (d *document) story(s *styles) *story { return &story{document: d, styles: s} }

// blocks writes the paragraphs, lists, tables and shapes inside an element.
func (s *story) blocks(out *markdown.Draft, parent *xmltree.Node) {
	for n := range parent.Children() {
		s.block(out, n)
	}
}

func (s *story) block(out *markdown.Draft, n *xmltree.Node) {
	switch name := n.Name(); {
	case s.Err != nil:
	case isParagraph(n):
		s.paragraph(out, n, s.headingLabel(n))
	case name == "text:list":
		s.list(out, n, nil, 0)
	case name == "text:numbered-paragraph":
		s.numberedParagraph(out, n)
	case name == "table:table":
		s.table(out, n)
	case name == "office:forms":
		s.addControls(n)
	case isShape(n):
		s.shape(out, n)
	case name == "text:tracked-changes", strings.HasSuffix(name, "-source"): // deleted text, and the patterns of indexes
	case name == "text:section" && (n.Attr("display") == "none" || n.Bool("is-hidden")):
	default:
		s.blocks(out, n)
	}
}

func isParagraph(n *xmltree.Node) bool { return n.Name() == "text:p" || n.Name() == "text:h" }

// paragraph writes a paragraph, and then what floats beside it.
func (s *story) paragraph(out *markdown.Draft, n *xmltree.Node, m marker) {
	s.usePage("paragraph", n.Attr("style-name"))
	text := markdownOf(s.read(n))
	r := s.styles.role(n.Attr("style-name"))
	if n.Name() == "text:h" {
		r = role(max(n.Int("outline-level", 1), 1))
	}
	s.Spend(len(m.label))
	switch {
	case strings.TrimSpace(text) == "" && r != code && m.label == "":
	case r > prose:
		out.Heading(int(r), m.label+" "+strings.TrimSpace(text))
	case m.bullet || m.label != "":
		out.Item(m.depth, m.label, text)
	case r == code:
		out.Code(text)
	case r == quotation:
		out.Quote(text)
	default:
		out.Paragraph(text)
	}
	out.Append(&s.floating)
	s.floating = markdown.Draft{}
}

// table puts the text of merged cells in the first, and leaves the others empty.
func (s *story) table(out *markdown.Draft, table *xmltree.Node) {
	s.usePage("table", table.Attr("style-name"))
	var (
		rows  [][]string
		cell  markdown.Draft
		count int
	)
	for _, tr := range tableRows(nil, table) {
		var row []string
		for tc := range tr.Children() {
			if cell = (markdown.Draft{}); tc.Name() == "table:table-cell" {
				s.blocks(&cell, tc)
			} else if tc.Name() != "table:covered-table-cell" {
				continue
			}
			text, times := cell.Flat(), min(repeats(tc, "number-columns-repeated"), maxRepeats)
			if s.Spend(times * (cellSize + len(text))); s.Err != nil {
				return
			}
			row, count = append(row, slices.Repeat([]string{text}, times)...), count+times
		}
		times := min(repeats(tr, "number-rows-repeated"), maxRepeats)
		if s.Spend((times - 1) * (cellSize*len(row) + len(strings.Join(row, "")))); s.Err == nil && row != nil {
			rows = append(rows, slices.Repeat([][]string{row}, times)...)
		}
	}
	if count == 1 && len(rows) == 1 { // A single cell is a frame around ordinary content.
		out.Append(&cell)
		return
	}
	out.Table(rows)
}

const (
	cellSize = 16 // what a cell takes besides its text
	// maxRepeats is more than a page has room for. An embedded spreadsheet goes on far beyond what it shows.
	maxRepeats = 64
)

func repeats(n *xmltree.Node, attribute string) int { return max(n.Int(attribute, 1), 1) }

// tableRows appends the rows of a table, looking inside its groups.
func tableRows(found []*xmltree.Node, parent *xmltree.Node) []*xmltree.Node {
	for n := range parent.Children() {
		switch n.Name() {
		case "table:table-row":
			found = append(found, n)
		case "table:table-rows", "table:table-header-rows", "table:table-row-group":
			found = tableRows(found, n)
		}
	}
	return found
}

func (d *document) addControls(parent *xmltree.Node) {
	for n := range parent.Children() {
		if id := n.Attr("id"); id != "" {
			d.controls[id] = n
		}
		d.addControls(n)
	}
}

// controlText is what a field of a form shows.
func controlText(n *xmltree.Node) string {
	switch n.Name() {
	case "form:checkbox", "form:radio":
		box := "☐"
		if n.Attr("current-state") == "checked" || n.Bool("current-selected") {
			box = "☒"
		}
		return strings.TrimSpace(box + " " + n.Attr("label"))
	case "form:listbox":
		var chosen []string
		for option := range n.All("form:option") {
			if option.Bool("current-selected") {
				chosen = append(chosen, option.Attr("label"))
			}
		}
		return strings.Join(chosen, ", ")
	case "form:password", "form:hidden":
		return ""
	}
	return cmp.Or(n.Attr("current-value"), n.Attr("label"), n.Attr("value"))
}
