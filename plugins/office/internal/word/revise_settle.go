package word

import (
	"errors"
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/word/revision"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

func acceptOrReject(r *paged.Revision, op paged.Operation) error {
	operate, where := settleAll, "the document"
	if op.At != "" {
		operate, where = settleParagraph, "that paragraph"
	}
	count, err := operate(r, op)
	if count == 0 {
		r.Note("%s has no tracked changes to %s", where, op.Op)
	}
	return err
}

func settleAll(r *paged.Revision, op paged.Operation) (count int, err error) {
	rels, err := r.Rels(r.Main)
	if err != nil {
		return 0, err
	}
	parts := []string{r.Main}
	for _, kind := range []string{"header", "footer", "footnotes", "endnotes", "comments", "styles", "numbering"} {
		for _, rel := range rels.All(kind) {
			parts = append(parts, rel.Target)
		}
	}
	for _, part := range parts {
		settled, err := settle(r.Draft, part, op.Op == "accept", func(*xmltree.Node) bool { return true })
		if count += settled; err != nil {
			return count, err
		}
	}
	return count, nil
}

// settleParagraph looks for the text as it reads with the changes accepted, and then as it reads with them shown.
func settleParagraph(r *paged.Revision, op paged.Operation) (count int, err error) {
	var e *editor
	var holder *xmltree.Node
	for _, v := range []view{{}, {showsChanges: true}} {
		if e, err = newEditor(r, v); err != nil {
			return 0, err
		}
		m, failure := e.findParagraph("at", op.At)
		if holder, err = m.Holder, failure; !errors.Is(err, sdk.NotFound) {
			break
		}
	}
	if err != nil {
		return 0, err
	}
	scopes := map[*xmltree.Node][]*xmltree.Node{}
	for _, n := range e.withTwins(holder) {
		scopes[n.Root()] = append(scopes[n.Root()], e.scopeOf(n)...)
	}
	for root, elements := range scopes {
		outcome := revision.Settle(root, op.Op == "accept", revision.Within(elements...))
		if count += outcome.Settled; err == nil {
			err = store(r.Draft, e.parts[root], root, outcome)
		}
	}
	return count, err
}

// scopeOf lists the elements whose changes count as those of a paragraph or a row.
func (e *editor) scopeOf(n *xmltree.Node) []*xmltree.Node {
	// The text of a row that is inserted or deleted comes and goes with it.
	for change := range revision.Around(n) {
		if change.Parent().Name() == "w:trPr" {
			return []*xmltree.Node{change.Parent().Parent()}
		}
	}
	scope, p := []*xmltree.Node{n}, e.entryOf(n)
	if p == nil {
		return scope
	}
	for last := e.closing(p).Node; n != last; scope = append(scope, n) {
		n = nextBlock(n)
	}
	// Someone who types a paragraph at the end of another leaves the new mark with the old text.
	isNew := len(p.Pieces) > 0 && !slices.ContainsFunc(p.Pieces, func(piece *retext.Piece) bool { return piece.Node.Ancestor("w:ins") == nil })
	if isNew && p.previous != nil && revision.Flags(n).Child("w:ins") == nil {
		scope = append(scope, revision.Flags(p.previous.Node).Child("w:ins"))
	}
	return scope
}

// settle accepts or rejects the chosen changes in a part, and counts them.
func settle(pkg *opc.Draft, part string, accept bool, chosen func(*xmltree.Node) bool) (int, error) {
	root, err := pkg.ParseOptional(part)
	if root == nil {
		return 0, err
	}
	outcome := revision.Settle(root, accept, chosen)
	return outcome.Settled, store(pkg, part, root, outcome)
}

func store(pkg *opc.Draft, part string, root *xmltree.Node, outcome revision.Outcome) error {
	if outcome.Settled == 0 {
		return nil
	}
	pkg.Splice(part, root, outcome.Edit)
	return discard(pkg, part, outcome.Removed)
}
