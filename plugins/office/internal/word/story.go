package word

import (
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A story reads one flow of text: the body, a header, a note or a text box.
type story struct {
	*drawing.Source
	doc      *document
	counters *counters

	// Fields and commented stretches can span paragraphs.
	fields   []*field
	comments []string

	// The paragraph being read. Floating holds what is anchored in it.
	line     markdown.Line
	current  *retext.Paragraph
	baseline int // where its first text is, in half points above the line
	floating markdown.Draft
	change   change // that is open on the line
	mixed    bool   // whether other text comes before that
	entry    *entry
}

func (d *document) story(source *drawing.Source) *story {
	return &story{Source: source, doc: d, counters: newCounters(), current: &retext.Paragraph{}}
}

// blocks writes the paragraphs and tables inside an element.
func (s *story) blocks(out *markdown.Draft, parent *xmltree.Node) {
	s.eachBlock(out, parent)
	s.finish(out, paragraphFormat{})
}

func (s *story) eachBlock(out *markdown.Draft, parent *xmltree.Node) {
	for n := range parent.Children() {
		if s.Err != nil {
			return
		}
		switch n.Name() {
		case "w:p":
			s.paragraph(out, n)
		case "w:tbl":
			s.finish(out, paragraphFormat{})
			s.table(out, n)
		case "w:sectPr":
			s.doc.sections = append(s.doc.sections, n)
		case "w:altChunk":
			s.imported(out, n)
		case "w:commentRangeStart", "w:commentRangeEnd":
			s.commentRange(n)
		case "m:oMath", "m:oMathPara":
			out.Paragraph(drawing.Math(n))
		case "w:r", "w:hyperlink", "w:fldSimple": // They belong in a paragraph, but Word shows them anyway.
			s.inlineElement(n, runFormat{}, "")
		default:
			s.eachBlock(out, s.content(n))
		}
	}
}

// content is the element whose children stand in a wrapper's place. It is nil
// for an element that is no wrapper, and for text that a tracked change removes.
func content(n *xmltree.Node) *xmltree.Node {
	switch n.Name() {
	case "w:sdt":
		return n.Child("w:sdtContent")
	case "w:ins", "w:moveTo", "w:customXml", "w:smartTag", "w:dir", "w:bdo":
		return n
	case "mc:AlternateContent":
		return n.Alternative()
	}
	return nil
}

func (s *story) paragraph(out *markdown.Draft, p *xmltree.Node) {
	properties := p.Child("w:pPr")
	format, runs := s.doc.styles.paragraph(properties)
	s.current = &retext.Paragraph{Node: p}
	s.inline(p, runs, "")
	s.abandonFields(p)
	mark := properties.Child("w:rPr")
	gone := mark.Child("w:del") != nil || mark.Child("w:moveFrom") != nil
	if s.doc.showsChanges {
		if s.showMark(p); gone {
			format.list, gone = 0, false // It has no number, so the others keep those that they have when it is not shown.
		}
	}
	if s.Editable != nil {
		s.record(dialect{s.doc, format, runs}, gone)
	}
	if section := properties.Child("w:sectPr"); section != nil {
		s.doc.sections = append(s.doc.sections, section)
	}
	// A paragraph whose mark is deleted runs on into the next.
	if gone || s.line.Len() == 0 && s.doc.styles.run(runs, mark).hidden {
		return
	}
	s.quote(" ")
	s.finish(out, format)
}

func (s *story) record(d dialect, runsOn bool) {
	p := s.current
	p.Dialect, p.Heading, p.Revised, p.RunsOn = d, d.format.heading > 0, s.doc.tracks || s.doc.revised(p.Node), runsOn
	p.Tight = p.Heading || d.format.list != 0 || d.format.role == code
	s.Record(p)
	s.entry = &entry{Paragraph: p, format: d.format, generated: s.inGeneratedField()}
	s.doc.addEntry(s.entry)
}

// finish writes the text read so far as a paragraph, and then what floats beside it.
func (s *story) finish(out *markdown.Draft, format paragraphFormat) {
	s.show(change{})
	text := s.line.Take()
	m := s.doc.numbering.next(s.counters, format)
	if s.entry != nil {
		s.entry.marker, s.entry = m, nil
	}
	s.Spend(len(m.label))
	blank := strings.TrimSpace(text) == ""
	if blank && m.label != "" {
		m.label += s.Blank(s.current)
	}
	switch {
	case blank && format.role != code && m.label == "":
	case format.heading > 0:
		out.Heading(format.heading, m.label+" "+strings.TrimSpace(text))
	case m.bullet || m.label != "":
		out.Item(m.depth, m.label, text)
	case format.role == code:
		out.Code(text)
	case format.role == quotation:
		out.Quote(text)
	default:
		out.Paragraph(text)
	}
	out.Append(&s.floating)
	s.floating = markdown.Draft{}
}

// maxSpan is the most columns that Word allows a table.
const maxSpan = 63

// table puts the text of merged cells in the first, and leaves the others empty.
func (s *story) table(out *markdown.Draft, table *xmltree.Node) {
	var rows [][]string
	var cell markdown.Draft
	count := 0
	for _, tr := range unwrapped(nil, table, "w:tr") {
		properties := tr.Child("w:trPr")
		if properties.Child("w:del") != nil && !s.doc.showsChanges {
			continue
		}
		row := make([]string, min(max(properties.Child("w:gridBefore").Int("val", 0), 0), maxSpan))
		for _, tc := range unwrapped(nil, tr, "w:tc") {
			if tc.Child("w:tcPr", "w:cellDel") != nil && !s.doc.showsChanges {
				continue
			}
			cell, count = markdown.Draft{}, count+1
			s.blocks(&cell, tc)
			text := cell.Flat()
			if merge := tc.Child("w:tcPr", "w:vMerge"); text == "" && s.current.Node.Ancestor("w:tc") == tc && (merge == nil || merge.Attr("val") == "restart") {
				text = s.Blank(s.current)
			}
			row = append(append(row, text), make([]string, spanOf(tc)-1)...)
		}
		const cellSize = 16
		if s.Spend(len(row) * cellSize); s.Err != nil {
			return
		}
		if len(row) > 0 {
			rows = append(rows, row)
		}
	}
	if count == 1 { // A single cell is a frame around ordinary content.
		out.Append(&cell)
		return
	}
	out.Table(rows)
}

// unwrapped appends the children with the name, looking inside wrappers.
func unwrapped(found []*xmltree.Node, parent *xmltree.Node, name string) []*xmltree.Node {
	for n := range parent.Children() {
		if n.Name() == name {
			found = append(found, n)
		} else {
			found = unwrapped(found, content(n), name)
		}
	}
	return found
}
