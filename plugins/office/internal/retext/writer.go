package retext

import (
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Writer gives the edits that put new XML in the place of a change's paragraphs.
// The elements that it keeps are not copied, so other edits can be made in them.
type Writer struct {
	strings.Builder
	edits     []xmltree.Edit
	from, end int
}

// NewWriter starts in front of the change's first paragraph.
func NewWriter(c Change) *Writer {
	return &Writer{from: c.Paragraphs[0].Node.Before("").Start, end: c.Paragraphs[len(c.Paragraphs)-1].Node.After("").End}
}

// Keep leaves an element where it is. It must come after those kept before.
func (w *Writer) Keep(n *xmltree.Node) {
	w.replace(n.Before("").Start)
	w.from = n.After("").End
}

func (w *Writer) replace(end int) {
	if w.from < end || w.Len() > 0 {
		w.edits = append(w.edits, xmltree.Edit{Start: w.from, End: end, XML: w.String()})
	}
	w.Reset()
}

// Edits ends the writing.
func (w *Writer) Edits() []xmltree.Edit {
	w.replace(w.end)
	return w.edits
}

// StartTag opens a paragraph of the change. Only the one that is the leader's own
// may have its attributes, which are ids.
func (c Change) StartTag(own bool) string {
	var others []*xmltree.Node
	for _, p := range c.Paragraphs {
		if p != c.Leader && strings.Contains(p.Node.StartTag(), "xmlns") {
			others = append(others, p.Node)
		}
	}
	if own && others == nil {
		return c.Leader.Node.OpeningTag()
	}
	return c.Leader.Node.FreshTag(others...)
}
