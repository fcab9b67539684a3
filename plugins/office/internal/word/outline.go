package word

import (
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/word/revision"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// An entry is a paragraph of a document that is being edited.
type entry struct {
	*retext.Paragraph
	format paragraphFormat
	marker marker
	// generated is set if the paragraph ends inside a field such as a table of contents.
	generated bool
	// previous is the entry of the block before it, if that is a paragraph.
	previous *entry
}

func (d *document) addEntry(e *entry) {
	d.outline, d.entries[e.Node] = append(d.outline, e), e
	if next := nextBlock(e.Node); next != nil {
		d.before[next] = e
	}
	e.previous = d.before[e.Node]
	delete(d.before, e.Node)
}

// entryOf is nil for an element that is no paragraph that was read.
func (d *document) entryOf(n *xmltree.Node) *entry { return d.entries[n] }

// nextBlock is the paragraph, table or control after an element, or nil.
func nextBlock(n *xmltree.Node) *xmltree.Node {
	for n = n.Next(); n != nil && !revision.IsBlock(n); {
		n = n.Next()
	}
	return n
}

// previousBlock is like [nextBlock].
func previousBlock(n *xmltree.Node) *xmltree.Node {
	var found *xmltree.Node
	for other := n.Parent().First(); other != n; other = other.Next() {
		if revision.IsBlock(other) {
			found = other
		}
	}
	return found
}

// A paragraph whose mark is deleted runs on into the next, and they read as one.
// opening gives the first of those that has text, and closing the last.
func (d *document) opening(e *entry) *entry {
	for before := e.previous; before != nil && before.RunsOn; before = before.previous {
		if len(before.Pieces) > 0 {
			e = before
		}
	}
	return e
}

func (d *document) closing(e *entry) *entry {
	for e.RunsOn && d.entryOf(nextBlock(e.Node)) != nil {
		e = d.entryOf(nextBlock(e.Node))
	}
	return e
}

// entriesIn lists the paragraphs that were read in an element, or the element itself.
func (d *document) entriesIn(n *xmltree.Node) []*entry {
	if e := d.entryOf(n); e != nil {
		return []*entry{e}
	}
	var all []*entry
	for p := range n.Descendants("w:p") {
		if e := d.entryOf(p); e != nil && p.Ancestor("w:txbxContent") == n.Ancestor("w:txbxContent") {
			all = append(all, e)
		}
	}
	return all
}

func isObject(p *retext.Piece) bool { return p.Object }
