// Package xmltree parses the XML of Office documents into a read-only tree that
// remembers where each element lies in its source. A change is a [Splice] of
// that source, so every byte around it is kept.
//
// Element names carry the conventional prefix of their namespace ("w:p",
// "a:t"), whichever prefix the file chose and whether it is strict or
// transitional. A nil *Node acts as an empty element, so lookups can be chained.
package xmltree

import (
	"iter"
	"strconv"
	"strings"
)

// Node is an element.
type Node struct {
	name                string
	doc                 *document
	parent, first, next *Node
	// The start tag is source[start:inner] and the end tag source[innerEnd:end].
	start, inner, innerEnd, end int32
}

type document struct {
	source string
	// prefixes gives the conventional prefix for each that the source declares.
	prefixes map[string]string
}

// Name is the conventional prefix and the local name, such as "w:p". The prefix
// is "?" in a namespace that this package does not know.
func (n *Node) Name() string {
	if n == nil {
		return ""
	}
	return n.name
}

// Local is the name without a prefix.
func (n *Node) Local() string {
	_, local := splitName(n.Name())
	return local
}

// Parent is the enclosing element, and nil for the root.
func (n *Node) Parent() *Node {
	if n == nil {
		return nil
	}
	return n.parent
}

// Ancestor is the nearest enclosing element with the name.
func (n *Node) Ancestor(name string) *Node {
	for n = n.Parent(); n != nil && n.name != name; {
		n = n.parent
	}
	return n
}

// Root is the outermost element.
func (n *Node) Root() *Node {
	for n.Parent() != nil {
		n = n.parent
	}
	return n
}

// Start is where the element begins in its source, which orders the elements of one document.
func (n *Node) Start() int { return int(n.start) }

// End is where the element ends in its source.
func (n *Node) End() int { return int(n.end) }

// Holds reports whether another element is n, or is inside it.
func (n *Node) Holds(other *Node) bool {
	return n != nil && other != nil && n.doc == other.doc && n.start <= other.start && other.end <= n.end
}

// Next is the following sibling.
func (n *Node) Next() *Node {
	if n == nil {
		return nil
	}
	return n.next
}

// First is the first child.
func (n *Node) First() *Node {
	if n == nil {
		return nil
	}
	return n.first
}

// Children yields the child elements in order.
func (n *Node) Children() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for c := n.First(); c != nil && yield(c); {
			c = c.next
		}
	}
}

// All yields the children with the name.
func (n *Node) All(name string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for c := n.First(); c != nil; c = c.next {
			if c.name == name && !yield(c) {
				return
			}
		}
	}
}

// Child follows a path of names, taking the first match at each step.
func (n *Node) Child(path ...string) *Node {
	for _, name := range path {
		for n = n.First(); n != nil && n.name != name; {
			n = n.next
		}
	}
	return n
}

// Descendants yields the elements below n with the name, in document order.
func (n *Node) Descendants(name string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.descend(name, yield) }
}

func (n *Node) descend(name string, yield func(*Node) bool) bool {
	for c := n.First(); c != nil; c = c.next {
		if (c.name == name || name == "") && !yield(c) || !c.descend(name, yield) {
			return false
		}
	}
	return true
}

// Walk yields all the elements below n, in document order.
func (n *Node) Walk() iter.Seq[*Node] { return n.Descendants("") }

// Find is the first element below n with the name.
func (n *Node) Find(name string) *Node {
	for found := range n.Descendants(name) {
		return found
	}
	return nil
}

// Alternative is the branch of an mc:AlternateContent element to read: the
// first choice that needs only namespaces known here, or else the fallback.
func (n *Node) Alternative() *Node {
choices:
	for choice := range n.All("mc:Choice") {
		for prefix := range strings.FieldsSeq(choice.Attr("Requires")) {
			if known, ok := n.doc.prefixes[prefix]; !ok || known == unknownPrefix {
				continue choices
			}
		}
		return choice
	}
	if fallback := n.Child("mc:Fallback"); fallback != nil {
		return fallback
	}
	return n.Child("mc:Choice")
}

// Attr is the value of the attribute with the local name, or "". It passes over
// references to relationships, which [Node.Rel] reads.
func (n *Node) Attr(local string) string { return n.attr(local, false) }

// Rel is the relationship id in an attribute such as r:id or r:embed.
func (n *Node) Rel(local string) string { return n.attr(local, true) }

// Int is an attribute as a whole number, or otherwise when it is not one.
func (n *Node) Int(local string, otherwise int) int {
	if value := n.Attr(local); value != "" {
		if number, err := strconv.ParseInt(strings.TrimSpace(value), 10, 32); err == nil {
			return int(number)
		}
	}
	return otherwise
}

// Bool reports whether an attribute is set to true, in any of its spellings.
func (n *Node) Bool(local string) bool {
	value := n.Attr(local)
	return value == "1" || value == "true" || value == "on"
}

func (n *Node) attr(want string, relationship bool) string {
	if n == nil {
		return ""
	}
	rest := n.attributes()
	for {
		name, value, after, ok := cutAttribute(rest)
		if !ok {
			return ""
		}
		prefix, local := splitName(name)
		if local == want && prefix != "xmlns" && relationship == (prefix != "" && n.doc.prefixes[prefix] == "r") {
			return Unescape(value)
		}
		rest = after
	}
}

// Namespace is the URI that the element itself declares for a prefix, or "".
func (n *Node) Namespace(prefix string) string {
	want := strings.TrimSuffix("xmlns:"+prefix, ":")
	for rest, ok := n.attributes(), true; ok; {
		var name, value string
		if name, value, rest, ok = cutAttribute(rest); name == want {
			return Unescape(value)
		}
	}
	return ""
}

func (n *Node) attributes() string { return n.StartTag()[1+len(n.SourceName()):] }

// Text is all the character data inside the element.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	if n.first == nil {
		return Unescape(n.doc.source[n.inner:n.innerEnd])
	}
	var text strings.Builder
	for before, c := range n.Content() {
		text.WriteString(before)
		text.WriteString(c.Text())
	}
	return text.String()
}

// Content yields, in order, each stretch of character data with the child that
// follows it. The last comes with nil.
func (n *Node) Content() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		if n == nil {
			return
		}
		at := n.inner
		for c := n.first; c != nil; at, c = c.end, c.next {
			if !yield(Unescape(n.doc.source[at:c.start]), c) {
				return
			}
		}
		yield(Unescape(n.doc.source[at:n.innerEnd]), nil)
	}
}

// XML is the element as the source has it.
func (n *Node) XML() string {
	if n == nil {
		return ""
	}
	return n.doc.source[n.start:n.end]
}

// StartTag is the element's opening tag as the source has it.
func (n *Node) StartTag() string { return n.doc.source[n.start:n.inner] }

// SourceName is the element's name with the prefix that the source gave it.
func (n *Node) SourceName() string {
	tag := n.StartTag()[1:]
	return tag[:skipName(tag, 0)]
}

// Qualify spells another name of n's namespace as the source would.
func (n *Node) Qualify(local string) string {
	if prefix, _ := splitName(n.SourceName()); prefix != "" {
		return prefix + ":" + local
	}
	return local
}

func splitName(name string) (prefix, local string) {
	if colon := strings.IndexByte(name, ':'); colon >= 0 {
		return name[:colon], name[colon+1:]
	}
	return "", name
}
