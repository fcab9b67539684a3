package word

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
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
		case revisionKind(child) != "" || child.Name() == "w:sectPr":
			return ""
		case child.Name() == "w:rPr" || child.Name() == "w:numPr":
			return untracked(child)
		}
		return child.XML()
	})
}

// runOrder is the order in which Word wants a run's properties.
var runOrder = strings.Fields(`rStyle rFonts b bCs i iCs caps smallCaps strike dstrike outline shadow emboss imprint noProof snapToGrid
	vanish webHidden color spacing w kern position sz szCs highlight u effect bdr shd fitText vertAlign`)

// runProperties is like [untracked], with some children set or, where the XML is empty, left out.
func runProperties(like, model *xmltree.Node, set map[string]string) string {
	if len(set) == 0 {
		return untracked(model)
	}
	var names []string
	all := map[string]string{}
	for child := range model.Children() {
		if revisionKind(child) == "" {
			names, all[child.Name()] = append(names, child.Name()), all[child.Name()]+child.XML()
		}
	}
	maps.Copy(all, set)
	var xml strings.Builder
	for _, local := range runOrder {
		xml.WriteString(all["w:"+local])
		delete(all, "w:"+local)
	}
	for _, name := range names {
		xml.WriteString(all[name])
		delete(all, name)
	}
	return tag(cmp.Or(model, like), "rPr", xml.String())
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
	var xml, markXML string
	if plain {
		if style := d.styles.following(value(model, "w:pStyle")); style != "" {
			xml = setting(p, "pStyle", style)
		}
		model = nil
	}
	for child := range model.Children() {
		switch {
		case child.Name() == "w:numPr":
			xml += untracked(child)
		case child.Name() != "w:rPr" && child.Name() != "w:sectPr" && revisionKind(child) == "":
			xml += child.XML()
		}
	}
	if mark.inserted {
		markXML = d.revision(p, "ins", "")
	}
	for child := range cmp.Or(mark.owner.Child("w:pPr"), model).Child("w:rPr").Children() {
		if mark.deleted && child.Name() != "w:ins" {
			markXML, mark.deleted = markXML+d.revision(p, "del", ""), false
		}
		if revisionKind(child) == "" || mark.owner == child.Parent().Parent().Parent() {
			markXML += child.XML()
		}
	}
	if mark.deleted {
		markXML += d.revision(p, "del", "")
	}
	if markXML != "" {
		xml += tag(p, "rPr", markXML)
	}
	if xml += mark.section.XML(); mark.owner == p {
		xml += model.Child("w:pPrChange").XML()
	}
	if xml == "" {
		return ""
	}
	return tag(cmp.Or(model, p), "pPr", xml)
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
