package xmltree

import (
	"cmp"
	"slices"
	"strings"
)

// Edit puts XML in the place of the source's bytes from Start up to End.
type Edit struct {
	Start, End int
	XML        string
}

// Replace is the edit that puts xml in the element's place.
func (n *Node) Replace(xml string) Edit { return Edit{int(n.start), int(n.end), xml} }

// Before is the edit that inserts xml in front of the element.
func (n *Node) Before(xml string) Edit { return Edit{int(n.start), int(n.start), xml} }

// After is the edit that inserts xml behind the element.
func (n *Node) After(xml string) Edit { return Edit{int(n.end), int(n.end), xml} }

// Append is the edit that adds xml at the end of the element's content.
func (n *Node) Append(xml string) Edit {
	if n.inner == n.end {
		return n.Replace(strings.TrimSuffix(n.StartTag(), "/>") + ">" + xml + n.EndTag())
	}
	return Edit{int(n.innerEnd), int(n.innerEnd), xml}
}

// Splice returns the whole source that n came from, with the edits made.
// Insertions at one place keep their order, and an edit inside what another
// replaces is dropped.
func Splice(n *Node, edits ...Edit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(a.Start-b.Start, min(a.End-a.Start, 1)-min(b.End-b.Start, 1), b.End-a.End)
	})
	var out strings.Builder
	out.Grow(len(n.doc.source))
	at := 0
	for _, e := range edits {
		if e.Start >= at {
			out.WriteString(n.doc.source[at:e.Start])
			out.WriteString(e.XML)
			at = e.End
		}
	}
	out.WriteString(n.doc.source[at:])
	return out.String()
}

// Retag is the edits that replace the element's tags and keep its content.
func (n *Node) Retag(startTag, endTag string) []Edit {
	if n.inner == n.end {
		return []Edit{n.Replace(startTag + endTag)}
	}
	return []Edit{{int(n.start), int(n.inner), startTag}, {int(n.innerEnd), int(n.end), endTag}}
}

// EndTag closes an element of n's name.
func (n *Node) EndTag() string { return "</" + n.SourceName() + ">" }

// FreshTag opens another element of n's name. It has none of n's attributes,
// which may be ids, but declares the namespaces that n and the others do, so
// that their content can be moved into it.
func (n *Node) FreshTag(others ...*Node) string {
	tag, declared := "<"+n.SourceName(), map[string]bool{}
	for _, from := range append([]*Node{n}, others...) {
		for rest, ok := from.attributes(), true; ok; {
			var name, value string
			if name, value, rest, ok = cutAttribute(rest); isDeclaration(name) && !declared[name] {
				declared[name] = true
				tag += " " + name + `="` + Escape(Unescape(value)) + `"`
			}
		}
	}
	return tag + ">"
}

// SiblingTag is like [Node.FreshTag], for another name of n's namespace.
func (n *Node) SiblingTag(local string) string {
	return "<" + n.Qualify(local) + n.FreshTag()[1+len(n.SourceName()):]
}

// Rebuild is the element's content with each child as it is rewritten. What lies
// between the children, such as white space, is kept.
func (n *Node) Rebuild(rewrite func(child *Node) string) string {
	var content strings.Builder
	at := n.inner
	for c := range n.Children() {
		content.WriteString(n.doc.source[at:c.start])
		content.WriteString(rewrite(c))
		at = c.end
	}
	content.WriteString(n.doc.source[at:n.innerEnd])
	return content.String()
}

// Inner is the element's content as the source has it.
func (n *Node) Inner() string {
	if n == nil {
		return ""
	}
	return n.doc.source[n.inner:n.innerEnd]
}

// OpeningTag is the element's start tag, in the form that content can follow.
func (n *Node) OpeningTag() string {
	return strings.TrimSuffix(strings.TrimSuffix(n.StartTag(), ">"), "/") + ">"
}

// With is the element with other content.
func (n *Node) With(content string) string { return n.OpeningTag() + content + n.EndTag() }

// Renamed is the element under another name of its namespace.
func (n *Node) Renamed(local string) string {
	return "<" + n.Qualify(local) + n.OpeningTag()[1+len(n.SourceName()):] + n.Inner() + "</" + n.Qualify(local) + ">"
}

// Edited is the element with one edit made in it.
func (n *Node) Edited(e Edit) string {
	return n.doc.source[n.start:e.Start] + e.XML + n.doc.source[e.End:n.end]
}
