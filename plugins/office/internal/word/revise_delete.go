package word

import (
	"cmp"
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

func (e *editor) delete(op paged.Operation) error {
	first, err := e.findParagraph("at", op.At)
	last := first
	if err == nil && op.Through != "" {
		last, err = e.findParagraph("through", op.Through)
	}
	if err != nil {
		return err
	}
	firsts, lasts := e.withTwins(first.Holder), e.withTwins(last.Holder)
	for i := range min(len(firsts), len(lasts)) {
		if end := e.entryOf(lasts[i]); end != nil {
			lasts[i] = e.withSpacer(firsts[i], e.closing(end))
		}
		elements, err := e.stretch(firsts[i], lasts[i])
		if err != nil {
			return err
		}
		d := e.newDeletion(elements...)
		d.spareMarks(elements)
		if err := d.apply(elements...); err != nil {
			return err
		}
	}
	return nil
}

// withSpacer is where a deletion ends. If the author parts paragraphs with empty ones, one of those goes too.
func (e *editor) withSpacer(first *xmltree.Node, last *entry) *xmltree.Node {
	next := e.entryOf(nextBlock(last.Node))
	if e.entryOf(previousBlock(first)).isSpacer() && next.isSpacer() {
		if e.writeAt(last); e.spacer() != nil {
			return next.Node
		}
	}
	return last.Node
}

// stretch lists the elements from one paragraph or row up to another. It takes a table only whole.
func (e *editor) stretch(first, last *xmltree.Node) ([]*xmltree.Node, error) {
	story := func(n *xmltree.Node) *xmltree.Node {
		return cmp.Or(n.Ancestor("w:txbxContent"), n.Ancestor("w:footnote"), n.Ancestor("w:endnote"), n.Root())
	}
	switch {
	case first == last:
		return []*xmltree.Node{first}, nil
	case story(first) != story(last):
		return nil, sdk.Errorf(sdk.InvalidArgument, "at and through are in different texts, such as the body and a note or a text box")
	case last.Start() < first.Start():
		return nil, sdk.Errorf(sdk.InvalidArgument, "through comes before at")
	}
	outside := func(p *entry) bool {
		return !p.blank() && (p.Node.End() <= first.Start() || p.Node.Start() >= last.End())
	}
	var elements []*xmltree.Node
	var collect func(parent *xmltree.Node) error
	collect = func(parent *xmltree.Node) error {
		for n := range parent.Children() {
			switch isTable := n.Name() == "w:tbl" || n.Name() == "w:tr"; {
			case n.End() <= first.Start() || n.Start() >= last.End():
			case first.Start() <= n.Start() && n.End() <= last.End(), isTable && !slices.ContainsFunc(e.entriesIn(n), outside) && !sameCell(first, last, n):
				elements = append(elements, n)
			case n.Name() == "w:tr" && !sameCell(first, last, n):
				return sdk.Errorf(sdk.InvalidArgument, "at or through is in the middle of a table's row").
					WithHint("quote the row as read_file shows it, with its |, to delete all of it")
			default:
				if err := collect(n); err != nil {
					return err
				}
			}
		}
		return nil
	}
	err := collect(story(first))
	return elements, err
}

// sameCell reports whether two elements are in one cell of a table or a row.
func sameCell(first, last, within *xmltree.Node) bool {
	for cell := first.Ancestor("w:tc"); within.Holds(cell); cell = cell.Ancestor("w:tc") {
		if cell.Holds(last) {
			return true
		}
	}
	return false
}
