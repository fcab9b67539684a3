package word

import (
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/word/revision"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A gap is a place between blocks.
type gap struct {
	// The gap is before or after this element. It is the body itself if that has no block.
	beside *xmltree.Node
	after  bool
	// anchor is the paragraph that was asked for or, if a table or an end was, the nearest one.
	anchor *entry
	named  bool
}

func (g gap) previous() *xmltree.Node {
	if g.after {
		return g.beside
	}
	return previousBlock(g.beside)
}

func (g gap) next() *xmltree.Node {
	if g.after {
		return nextBlock(g.beside)
	}
	return g.beside
}

// follows reports whether the gap comes after the start of an element.
func (g gap) follows(n *xmltree.Node) bool {
	return n.Start() < g.beside.Start() || g.after && g.beside.Holds(n)
}

func (e *editor) endOfBody(last bool) gap {
	g := gap{beside: e.main.Root.Child("w:body"), after: last}
	for n := range g.beside.Children() {
		if revision.IsBlock(n) && (last || g.beside.Name() == "w:body") {
			g.beside = n
		}
	}
	return e.anchored(g)
}

// gapBeside is beside a paragraph, or the table of a row. At the edge of a content control it
// is outside, since the control may hold one paragraph only, or be refilled from its data.
func (e *editor) gapBeside(n *xmltree.Node, after bool) gap {
	g := gap{beside: n.Ancestor("w:tbl"), after: after, anchor: e.entryOf(n)}
	if g.anchor == nil && n.Name() == "w:tr" {
		return e.anchored(g)
	}
	if g.named = true; after {
		g.anchor = e.closing(g.anchor)
	}
	g.beside = g.anchor.Node
	// A table of contents often ends in a paragraph of its own.
	for after && e.entryOf(g.beside).generated && e.entryOf(g.next()) != nil && e.entryOf(g.next()).blank() {
		g.beside = g.next()
	}
	for g.beside.Parent().Name() == "w:sdtContent" && (after && g.next() == nil || !after && g.previous() == nil) {
		g.beside = g.beside.Parent().Parent()
	}
	return g
}

// anchored gives a gap the nearest paragraph that is in the same frame.
func (e *editor) anchored(g gap) gap {
	for _, other := range e.outline {
		if g.beside.Root().Holds(other.Node) && frameOf(other.Node) == frameOf(g.beside) &&
			(g.anchor == nil || g.follows(other.Node)) {
			g.anchor = other
		}
	}
	if g.anchor == nil {
		g.anchor = &entry{Paragraph: &retext.Paragraph{Node: g.beside, Part: e.parts[g.beside.Root()]}}
	}
	return g
}
