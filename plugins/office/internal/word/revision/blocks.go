package revision

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// IsBlock reports whether an element beside paragraphs takes up room on the page.
func IsBlock(n *xmltree.Node) bool {
	return slices.Contains([]string{"w:p", "w:tbl", "w:sdt", "w:customXml", "w:altChunk"}, n.Name())
}

// needsParagraph reports whether Word wants the element to end with one.
func needsParagraph(n *xmltree.Node) bool {
	return slices.Contains([]string{"w:body", "w:tc", "w:txbxContent", "w:hdr", "w:ftr", "w:footnote", "w:endnote", "w:comment"}, n.Name())
}

// A block is what is left of an element among paragraphs.
type block struct {
	remnant
	node *xmltree.Node
	// The fields from here on are those of a paragraph that is written anew.
	rewritten           bool
	properties, content string
	// joins is set if its mark goes, and shows if its content is more than bounds.
	joins, shows bool
}

// blocks settles an element that holds paragraphs and tables.
func (s *settlement) blocks(parent *xmltree.Node) remnant {
	var all []*block
	for n := range parent.Children() {
		if n.Name() == "w:p" && s.entered[n] {
			all = append(all, s.paragraph(n))
		} else {
			all = append(all, &block{remnant: s.element(n), node: n})
		}
	}
	s.join(all)
	if !separate(all, parent) && !needsParagraph(parent) {
		return s.remove(parent)
	}
	return remnant{xml: parent.With(parent.Rebuild(func(*xmltree.Node) string {
		b := all[0]
		if all = all[1:]; b.rewritten && !b.gone {
			return b.node.With(b.properties + b.content)
		}
		return b.xml
	}))}
}

func (s *settlement) paragraph(p *xmltree.Node) *block {
	b := &block{node: p, rewritten: true, joins: s.flagged(Flags(p))}
	b.content = p.Rebuild(func(child *xmltree.Node) string {
		r := s.element(child)
		switch {
		case child.Name() == "w:pPr":
			b.properties = r.xml
			return ""
		case r.gone || IsBound(child):
			b.xml += r.xml
		case !showsNothing(child):
			b.shows = true
		}
		return r.xml
	})
	return b
}

// join gives the text of each paragraph whose mark goes to the next one. One with no
// text leaves only its bounds, and one with no paragraph after it keeps its mark.
func (s *settlement) join(all []*block) {
	for i, b := range all {
		if !b.joins {
			continue
		}
		next := slices.IndexFunc(all[i+1:], func(other *block) bool { return IsBlock(other.node) && !other.gone })
		switch {
		case !b.shows:
		case next >= 0 && all[i+1+next].node.Name() == "w:p":
			heir := all[i+1+next]
			if !heir.rewritten {
				*heir = *s.paragraph(heir.node)
			}
			heir.content, heir.shows, b.xml = b.content+heir.content, true, ""
			for _, between := range all[i+1 : i+1+next] { // Bounds must stay in order.
				if IsBound(between.node) || between.gone {
					heir.content = b.content + between.xml + heir.content[len(b.content):]
					b.content, between.xml = b.content+between.xml, ""
				}
			}
		default:
			continue
		}
		if b.gone = true; b.node.Child("w:pPr", "w:sectPr") != nil {
			s.removed = append(s.removed, b.node.Child("w:pPr", "w:sectPr"))
		}
	}
}

// separate leaves an empty paragraph where the last one went that Word needs: between
// two tables, or at the end. It reports whether any block is left.
func separate(all []*block, parent *xmltree.Node) bool {
	var previous, lost *block
	fill := func() {
		lost.xml += strings.TrimSuffix(parent.SiblingTag("p"), ">") + "/>"
	}
	for _, b := range all {
		switch {
		case !IsBlock(b.node):
		case b.gone:
			lost = b
		default:
			if lost != nil && previous != nil && previous.node.Name() == "w:tbl" && b.node.Name() == "w:tbl" {
				fill()
			}
			previous, lost = b, nil
		}
	}
	if lost != nil && needsParagraph(parent) && (previous == nil || previous.node.Name() == "w:tbl") {
		fill()
	}
	return previous != nil
}
