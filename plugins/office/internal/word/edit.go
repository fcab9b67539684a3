package word

import (
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// dialect edits one paragraph of WordprocessingML, where a piece is a child of a run.
type dialect struct{ listed, heading bool }

func (d dialect) LinesAreParagraphs(*xmltree.Node) bool { return d.listed }

func (d dialect) Rewrite(p, element *xmltree.Node, text string, last bool) []xmltree.Edit {
	run, edits := element.Parent(), releaseControls(element)
	if text == "" && element.Next() == nil && (run.First() == element || run.Child("w:rPr").Next() == element) && run.Name() == "w:r" {
		return append(edits, run.Replace(""))
	}
	var xml strings.Builder
	tag := func(local string) string {
		return strings.Replace(element.FreshTag(), element.SourceName(), element.Qualify(local), 1)
	}
	empty := func(local string) string { return strings.TrimSuffix(tag(local), ">") + "/>" }
	// The first break of an edited w:br is still that break, which may be a page's.
	ownBreak := element.Name() == "w:br"
	for segment, separator := range retext.Segments(text, "\t\n"+retext.NewParagraph) {
		if segment != "" {
			xml.WriteString(strings.TrimSuffix(tag("t"), ">") + ` xml:space="preserve">` + xmltree.Escape(segment) + "</" + element.Qualify("t") + ">")
		}
		switch {
		case separator == "":
		case separator == "\t":
			xml.WriteString(empty("tab"))
		case separator == "\n" && ownBreak:
			xml.WriteString(element.XML())
			ownBreak = false
		case separator == retext.NewParagraph && run.Parent() == p && p.Child("w:pPr", "w:sectPr") == nil:
			xml.WriteString(d.split(p, run, last && !strings.HasSuffix(text, retext.NewParagraph+element.Text())))
		default: // A link, a control, a tracked insertion or a section's end cannot be split in two.
			xml.WriteString(empty("br"))
		}
	}
	return append(edits, element.Replace(xml.String()))
}

// split ends a run and its paragraph, and starts another pair like them. As in
// Word, what is added after a heading is body text.
func (d dialect) split(p, run *xmltree.Node, atEnd bool) string {
	xml := run.EndTag() + p.EndTag() + p.FreshTag()
	if d.heading && atEnd {
		return xml + run.FreshTag()
	}
	return xml + untracked(p.Child("w:pPr")) + run.FreshTag() + untracked(run.Child("w:rPr"))
}

// untracked copies properties without their tracked changes, whose ids must be unique.
func untracked(properties *xmltree.Node) string {
	if properties == nil {
		return ""
	}
	xml := properties.FreshTag()
	for n := range properties.Children() {
		switch n.Name() {
		case "w:pPrChange", "w:rPrChange", "w:numberingChange", "w:ins", "w:del", "w:moveFrom", "w:moveTo":
		case "w:rPr", "w:numPr":
			xml += untracked(n)
		default:
			xml += n.XML()
		}
	}
	return xml + properties.EndTag()
}

// releaseControls lets the content controls around edited text keep it. Word
// would refill one that is bound to data, and treat a prompt as no content.
func releaseControls(element *xmltree.Node) []xmltree.Edit {
	var edits []xmltree.Edit
	for control := element.Ancestor("w:sdt"); control != nil; control = control.Ancestor("w:sdt") {
		for n := range control.Child("w:sdtPr").Children() {
			if n.Local() == "dataBinding" || n.Local() == "showingPlcHdr" {
				edits = append(edits, n.Replace(""))
			}
		}
	}
	if style := element.Parent().Child("w:rPr", "w:rStyle"); style.Attr("val") == "PlaceholderText" {
		edits = append(edits, style.Replace(""))
	}
	return edits
}
