package word

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/word/revision"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// tag is a new element in the namespace of another.
func tag(like *xmltree.Node, local, content string) string {
	return like.SiblingTag(local) + content + "</" + like.Qualify(local) + ">"
}

// attributed is like [tag], with attributes given as names and values in turn.
func attributed(like *xmltree.Node, local, content string, attributes ...string) string {
	xml := strings.TrimSuffix(like.SiblingTag(local), ">")
	for pair := range slices.Chunk(attributes, 2) {
		xml += " " + like.Qualify(pair[0]) + `="` + xmltree.Escape(pair[1]) + `"`
	}
	if content == "" {
		return xml + "/>"
	}
	return xml + ">" + content + "</" + like.Qualify(local) + ">"
}

func setting(like *xmltree.Node, local, value string) string {
	return attributed(like, local, "", "val", value)
}

// properties copies an element such as w:rPr, with each child as it is rewritten.
func properties(n *xmltree.Node, rewrite func(*xmltree.Node) string) string {
	if n == nil {
		return ""
	}
	xml := n.FreshTag()
	for child := range n.Children() {
		if rewrite == nil {
			xml += child.XML()
		} else {
			xml += rewrite(child)
		}
	}
	return xml + n.EndTag()
}

// untracked copies properties without their tracked changes, which are someone's own.
func untracked(n *xmltree.Node) string {
	return properties(n, func(child *xmltree.Node) string {
		switch {
		case revision.KindOf(child) != "" || child.Name() == "w:sectPr":
			return ""
		case child.Name() == "w:rPr" || child.Name() == "w:numPr":
			return untracked(child)
		}
		return child.XML()
	})
}

// These are the orders in which Word wants the properties of a run and of a paragraph.
var (
	runOrder = strings.Fields(`rStyle rFonts b bCs i iCs caps smallCaps strike dstrike outline shadow emboss imprint noProof snapToGrid
		vanish webHidden color spacing w kern position sz szCs highlight u effect bdr shd fitText vertAlign rtl`)
	paragraphOrder = strings.Fields(`pStyle keepNext keepLines pageBreakBefore framePr widowControl numPr suppressLineNumbers pBdr shd tabs
		suppressAutoHyphens kinsoku wordWrap overflowPunct topLinePunct autoSpaceDE autoSpaceDN bidi adjustRightInd snapToGrid spacing ind
		contextualSpacing mirrorIndents suppressOverlap jc textDirection textAlignment textboxTightWrap outlineLvl`)
)

// overlay is the children of some properties without their tracked changes, and with some set or,
// where the XML is empty, left out. Those that the order names come first.
func overlay(model *xmltree.Node, order []string, set map[string]string) string {
	var names []string
	all := map[string]string{}
	for child := range model.Children() {
		xml := child.XML()
		if child.Name() == "w:numPr" {
			xml = untracked(child)
		}
		if revision.KindOf(child) == "" {
			names, all[child.Name()] = append(names, child.Name()), all[child.Name()]+xml
		}
	}
	for name, xml := range set {
		if all[name] = xml; xml == "" {
			delete(all, name)
		}
	}
	var xml strings.Builder
	for i := 0; i < len(order) && len(all) > 0; i++ {
		xml.WriteString(all["w:"+order[i]])
		delete(all, "w:"+order[i])
	}
	for _, name := range names {
		xml.WriteString(all[name])
		delete(all, name)
	}
	return xml.String()
}

// runProperties is a w:rPr that is an [overlay].
func runProperties(like, model *xmltree.Node, set map[string]string) string {
	if len(set) == 0 {
		return untracked(model)
	}
	return tag(cmp.Or(model, like), "rPr", overlay(model, runOrder, set))
}

// paragraphMark says how a paragraph ends.
type paragraphMark struct {
	// owner is the paragraph whose mark it is, and nil for a new one.
	owner, section *xmltree.Node
	// These make the mark a tracked change.
	inserted, deleted bool
}

// paragraphProperties is the w:pPr for a look and a mark. As in Word, the body
// text that goes with a heading has the style that is set to follow it.
func (d *document) paragraphProperties(look retext.Look, mark paragraphMark) string {
	p := look.Like.Node
	model := p.Child("w:pPr")
	plain := look.Plain && dialectOf(look.Like).format.special()
	if !plain && mark == (paragraphMark{owner: p, section: model.Child("w:sectPr")}) {
		return model.XML()
	}
	var xml string
	if plain {
		if style := d.styles.following(value(model, "w:pStyle")); style != "" {
			xml = setting(p, "pStyle", style)
		}
		model = nil
	}
	return d.ended(p, xml+paragraphSettings(model), model.Child("w:rPr"), mark)
}

// paragraphSettings is the children of a w:pPr that say how a paragraph looks.
func paragraphSettings(model *xmltree.Node) string {
	var xml string
	for child := range model.Children() {
		switch {
		case child.Name() == "w:numPr":
			xml += untracked(child)
		case child.Name() != "w:rPr" && child.Name() != "w:sectPr" && revision.KindOf(child) == "":
			xml += child.XML()
		}
	}
	return xml
}

// ended is a w:pPr of settings and a mark, in the namespace of p. A new mark is
// formatted like the model. If the mark's owner had other settings, that is a change to track.
func (d *document) ended(p *xmltree.Node, xml string, model *xmltree.Node, mark paragraphMark) string {
	var markXML string
	old := mark.owner.Child("w:pPr")
	change := old.Child("w:pPrChange").XML()
	if earlier := paragraphSettings(old); change == "" && mark.owner != nil && earlier != xml && d.tracks {
		change = d.revision(p, "pPrChange", tag(p, "pPr", earlier))
	}
	if old != nil {
		model = old.Child("w:rPr")
	}
	if mark.inserted {
		markXML = d.revision(p, "ins", "")
	}
	for child := range model.Children() {
		if mark.deleted && child.Name() != "w:ins" {
			markXML, mark.deleted = markXML+d.revision(p, "del", ""), false
		}
		if revision.KindOf(child) == "" || mark.owner == child.Parent().Parent().Parent() {
			markXML += child.XML()
		}
	}
	if mark.deleted {
		markXML += d.revision(p, "del", "")
	}
	if markXML != "" {
		xml += tag(p, "rPr", markXML)
	}
	if xml += mark.section.XML() + change; xml == "" {
		return ""
	}
	return tag(cmp.Or(old, p.Child("w:pPr"), p), "pPr", xml)
}

const placeholderStyle = "PlaceholderText"

// released is the properties of an element whose text is edited. Word would refill
// a control that is bound to data, and treat a prompt as no content. A check box
// gets the state, unless that is "".
func released(n *xmltree.Node, state string) string {
	if n.Name() != "w:sdtPr" && value(n, "w:rStyle") != placeholderStyle {
		return n.XML()
	}
	return properties(n, func(child *xmltree.Node) string {
		switch child.Local() {
		case "dataBinding", "showingPlcHdr", "rStyle":
			return ""
		case "checkbox":
			return withState(child, state)
		}
		return child.XML()
	})
}
