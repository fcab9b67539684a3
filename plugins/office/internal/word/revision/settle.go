package revision

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Outcome is a part whose tracked changes are settled.
type Outcome struct {
	// Edit rewrites the part. All that is no part of a settled change keeps its bytes.
	Edit xmltree.Edit
	// Settled counts the changes.
	Settled int
	// Removed has the elements that went, with all that they held but the bounds of ranges.
	Removed []*xmltree.Node
}

// Settle accepts or rejects the chosen changes under a part's root.
func Settle(root *xmltree.Node, accept bool, chosen func(*xmltree.Node) bool) Outcome {
	s := &settlement{accept: accept, chosen: map[*xmltree.Node]bool{}, entered: map[*xmltree.Node]bool{}}
	for n := range root.Walk() {
		if (KindOf(n) != "" || boundsChange(n)) && chosen(n) {
			s.chosen[n] = true
			for outer := n; outer != nil && !s.entered[outer]; outer = outer.Parent() {
				s.entered[outer] = true
			}
		}
	}
	xml := s.element(root).xml
	return Outcome{root.Replace(xml), len(s.chosen), s.removed}
}

type settlement struct {
	accept bool
	// entered holds the chosen elements, and those around them.
	chosen, entered map[*xmltree.Node]bool
	removed         []*xmltree.Node
}

// A remnant is what is left of an element.
type remnant struct {
	xml string
	// gone is set if that is no more than bounds.
	gone bool
}

// drops reports whether settling a change takes its content away.
func (s *settlement) drops(change *xmltree.Node) bool {
	return s.chosen[change] && (s.accept && Removes(change) || !s.accept && Adds(change))
}

// flagged reports whether one of some properties is such a change.
func (s *settlement) flagged(properties *xmltree.Node) bool {
	for n := range properties.Children() {
		if s.drops(n) {
			return true
		}
	}
	return false
}

func isProperties(n *xmltree.Node) bool {
	return strings.HasSuffix(n.Name(), "Pr") || n.Name() == "w:tblPrEx" || n.Name() == "w:tblGrid"
}

// showsNothing reports whether an element is no content of its parent.
func showsNothing(n *xmltree.Node) bool {
	switch n.Name() {
	case "w:proofErr", "w:lastRenderedPageBreak":
		return true
	case "w:r", "w:hyperlink", "w:smartTag":
		return !slices.ContainsFunc(slices.Collect(n.Children()), func(c *xmltree.Node) bool { return !showsNothing(c) || IsBound(c) })
	}
	return IsBound(n) || isProperties(n)
}

func (s *settlement) element(n *xmltree.Node) remnant {
	switch name := n.Name(); {
	case !s.entered[n]:
		return remnant{xml: n.XML()}
	case boundsChange(n):
		return remnant{gone: true}
	case ordinary[name] != "":
		return remnant{xml: n.Renamed(ordinary[name])}
	case isProperties(n):
		return remnant{xml: s.properties(n)}
	case s.drops(n), name != "w:p" && s.flagged(Flags(n)), strings.HasPrefix(name, "m:") && s.flagged(n.First().Child("m:ctrlPr")):
		return s.remove(n)
	case s.chosen[n]:
		return s.unwrap(n)
	case n.Child("w:p") != nil || n.Child("w:tbl") != nil || needsParagraph(n):
		return s.blocks(n)
	}
	content, emptied := s.content(n)
	if emptied && s.goesWhenEmptied(n) {
		return s.remove(n)
	}
	return remnant{xml: n.With(content)}
}

// content settles what is inside an element, and reports whether nothing shows any more.
func (s *settlement) content(n *xmltree.Node) (xml string, emptied bool) {
	lost, shows := false, false
	xml = n.Rebuild(func(child *xmltree.Node) string {
		r := s.element(child)
		lost, shows = lost || r.gone && !IsBound(child), shows || !r.gone && !showsNothing(child)
		return r.xml
	})
	return xml, lost && !shows
}

// goesWhenEmptied reports whether an element is nothing without its content. A control
// in a paragraph's text is still there to be filled, unless the paragraph goes too.
func (s *settlement) goesWhenEmptied(n *xmltree.Node) bool {
	switch n.Name() {
	case "w:tbl", "w:tr", "w:hyperlink", "w:smartTag", "w:customXml", "w:fldSimple", "w:dir", "w:bdo", "w:sdt", "m:r", "m:oMath", "m:oMathPara":
		return true
	case "w:sdtContent":
		inText := n.Find("w:tc") == nil
		return !inText || n.Parent().Child("w:sdtPr", "w14:checkbox") != nil || s.flagged(Flags(n.Ancestor("w:p")))
	}
	return KindOf(n) != ""
}

// remove keeps the bounds inside an element, since their ranges may go on outside it.
func (s *settlement) remove(n *xmltree.Node) remnant {
	s.removed = append(s.removed, n)
	var bounds strings.Builder
	for inner := range n.Walk() {
		if IsBound(inner) && !s.chosen[inner] && inner.Ancestor("w:txbxContent") == n.Ancestor("w:txbxContent") {
			bounds.WriteString(inner.XML())
		}
	}
	return remnant{bounds.String(), true}
}

// unwrap makes the content of a change ordinary content.
func (s *settlement) unwrap(change *xmltree.Node) remnant {
	if Removes(change) {
		for n := range change.Walk() {
			if ordinary[n.Name()] == "" || s.stillRemoved(n) {
				continue
			}
			for ; !s.entered[n]; n = n.Parent() {
				s.entered[n] = true
			}
		}
	}
	content, emptied := s.content(change)
	return remnant{content, emptied || change.First() == nil}
}

// ordinary has the names that text and instructions have when they are not deleted.
var ordinary = map[string]string{"w:delText": "t", "w:delInstrText": "instrText"}

func (s *settlement) stillRemoved(n *xmltree.Node) bool {
	for ; n != nil && n.Name() != "w:txbxContent"; n = n.Parent() {
		if Removes(n) && !s.chosen[n] {
			return true
		}
	}
	return false
}

// properties settles an element such as w:pPr. One that held only changes goes with them.
func (s *settlement) properties(n *xmltree.Node) string {
	if !s.entered[n] {
		return n.XML()
	}
	if n.Name() == "w:numPr" && s.flagged(n) {
		return ""
	}
	change := n.Child(n.Name() + "Change")
	reverts := s.chosen[change] && !s.accept
	var earlier string
	for old := range change.First().Children() {
		if reverts && !outlasts(old) {
			earlier += old.XML()
		}
	}
	// What outlasts a change of format comes first in these two, and last in the others.
	last := n.Name() == "w:rPr" || n.Name() == "w:sectPr"
	content := n.Rebuild(func(child *xmltree.Node) string {
		switch {
		case child == change && last && reverts:
			return earlier
		case s.chosen[child] && n.Name() == "m:ctrlPr":
			return child.Inner()
		case s.chosen[child], reverts && !outlasts(child):
			return ""
		}
		return s.element(child).xml
	})
	if !last {
		content = earlier + content
	}
	if strings.TrimSpace(content) == "" && slices.Contains([]string{"w:rPr", "w:pPr", "w:trPr", "w:tcPr"}, n.Name()) {
		return ""
	}
	return n.With(content)
}

// outlasts reports whether a property is one that a change of format does not record.
func outlasts(property *xmltree.Node) bool {
	return KindOf(property) != "" || slices.Contains([]string{"w:rPr", "w:sectPr", "w:headerReference", "w:footerReference"}, property.Name())
}
