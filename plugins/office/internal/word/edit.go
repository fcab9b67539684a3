package word

import (
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// dialect edits one paragraph of WordprocessingML, where a piece is a child of a run.
type dialect struct{ listed, heading bool }

func (d dialect) LinesAreParagraphs(*xmltree.Node) bool { return d.listed }

func (d dialect) Rewrite(p *xmltree.Node, piece retext.Piece, text string, last bool) []xmltree.Edit {
	element, run := piece.Node, piece.Node.Parent()
	edits := releaseControls(element)
	if text == "" && run.Name() == "w:r" && element.Next() == nil && (run.First() == element || run.Child("w:rPr").Next() == element) {
		return append(edits, run.Replace(""))
	}
	// A paragraph that ends a section cannot be split, nor can a link, a content
	// control or a tracked insertion. They get a line break instead.
	endsSection := p.Child("w:pPr", "w:sectPr") != nil
	splits := run.Parent() == p && !endsSection
	// New paragraphs go after whatever ends this one, such as a footnote's mark.
	if own, added, ok := strings.Cut(text, retext.NewParagraph); ok && last && !endsSection && (!splits || !strings.HasSuffix(added, piece.Text)) {
		text = own
		for paragraph := range strings.SplitSeq(added, retext.NewParagraph) {
			edits = append(edits, p.After(d.following(p, element, paragraph)))
		}
	}
	between := emptyElement(element, "br")
	if splits {
		between = run.EndTag() + p.EndTag() + p.FreshTag() + untracked(p.Child("w:pPr")) + run.FreshTag() + untracked(run.Child("w:rPr"))
	}
	var paragraphs []string
	for paragraph := range strings.SplitSeq(text, retext.NewParagraph) {
		paragraphs = append(paragraphs, runContent(element, paragraph))
	}
	xml := strings.Join(paragraphs, between)
	if element.Name() == "w:br" && strings.Contains(text, "\n") { // It is still there, and may be a page break.
		xml = strings.Replace(xml, emptyElement(element, "br"), element.XML(), 1)
	}
	return append(edits, element.Replace(xml))
}

// following is a new paragraph like p. As in Word, body text follows a heading,
// and the style of a link does not carry on.
func (d dialect) following(p, element *xmltree.Node, text string) string {
	run := element.Parent()
	var paragraphProperties, runProperties string
	if !d.heading {
		paragraphProperties, runProperties = untracked(p.Child("w:pPr")), untracked(p.Child("w:pPr", "w:rPr"))
		if run.Ancestor("w:hyperlink") == nil && run.Child("w:rPr", "w:rStyle") == nil {
			runProperties = untracked(run.Child("w:rPr"))
		}
	}
	var wrappers []*xmltree.Node
	for n := run.Parent(); n != p; n = n.Parent() {
		wrappers = append(wrappers, n)
	}
	return p.FreshTag(wrappers...) + paragraphProperties + run.FreshTag() + runProperties + runContent(element, text) + run.EndTag() + p.EndTag()
}

// runContent is text as siblings of an element.
func runContent(sibling *xmltree.Node, text string) string {
	var xml strings.Builder
	for segment, separator := range retext.Segments(text, "\t\n") {
		if segment != "" {
			xml.WriteString(strings.TrimSuffix(sibling.SiblingTag("t"), ">") + ` xml:space="preserve">` + xmltree.Escape(segment) + "</" + sibling.Qualify("t") + ">")
		}
		switch separator {
		case "\t":
			xml.WriteString(emptyElement(sibling, "tab"))
		case "\n":
			xml.WriteString(emptyElement(sibling, "br"))
		}
	}
	return xml.String()
}

func emptyElement(sibling *xmltree.Node, local string) string {
	return strings.TrimSuffix(sibling.SiblingTag(local), ">") + "/>"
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
