package word

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// refersTo reports whether XML has an attribute whose value is the id.
func refersTo(xml, id string) bool {
	return strings.Contains(xml, `="`+id+`"`) || strings.Contains(xml, "='"+id+"'")
}

// prune removes some children of a part's root, and [discard]s what only they used. The part need not exist.
func prune(pkg *opc.Draft, part string, goes func(*xmltree.Node) bool) error {
	root, err := pkg.ParseOptional(part)
	if err != nil {
		return err
	}
	var removed []*xmltree.Node
	var edits []xmltree.Edit
	for n := range root.Children() {
		if goes(n) {
			removed, edits = append(removed, n), append(edits, n.Replace(""))
		}
	}
	pkg.Splice(part, root, edits...)
	return discard(pkg, part, removed)
}

// discard removes the notes, comments, pictures and links that were used only by some
// elements, which are no longer in a part.
func discard(pkg *opc.Draft, part string, removed []*xmltree.Node) error {
	var xml strings.Builder
	orphans := map[note]bool{}
	for _, gone := range removed {
		xml.WriteString(gone.XML())
		for n := range gone.Walk() {
			if kind, ok := referenceKind(n); ok {
				orphans[note{kind, n.Attr("id")}] = true
			}
		}
	}
	rels, err := pkg.Rels(part)
	if err != nil {
		return err
	}
	links := slices.DeleteFunc(slices.Clone(rels.List()), func(r opc.Rel) bool { return !refersTo(xml.String(), r.ID) })
	if len(links)+len(orphans) == 0 {
		return nil
	}
	root, err := pkg.Parse(part)
	if err != nil {
		return err
	}
	var ids []string
	for _, r := range links {
		if !refersTo(root.XML(), r.ID) {
			ids = append(ids, r.ID)
		}
	}
	pkg.Unrelate(part, ids...)
	return discardNotes(pkg, part, root, orphans)
}

// referenceKind is "footnote", "endnote" or "comment" for an element that refers to one.
func referenceKind(n *xmltree.Node) (string, bool) {
	kind, ok := strings.CutSuffix(n.Local(), "Reference")
	return kind, ok && (kind == "footnote" || kind == "endnote" || kind == "comment")
}

// discardNotes removes those of some notes and comments that a part no longer refers to.
func discardNotes(pkg *opc.Draft, part string, root *xmltree.Node, orphans map[note]bool) error {
	for n := range root.Walk() {
		if kind, ok := referenceKind(n); ok {
			delete(orphans, note{kind, n.Attr("id")})
		}
	}
	if len(orphans) == 0 {
		return nil
	}
	var edits []xmltree.Edit
	for n := range root.Walk() {
		if strings.HasPrefix(n.Name(), "w:commentRange") && orphans[note{"comment", n.Attr("id")}] {
			edits = append(edits, n.Replace(""))
		}
	}
	pkg.Splice(part, root, edits...)
	rels, err := pkg.Rels(pkg.Main)
	if err != nil {
		return err
	}
	// Word keeps more about a comment in three other parts: two by the id of its last paragraph, and one by an id that the second gives it.
	keys := map[string]bool{}
	for _, kind := range []string{"footnotes", "endnotes", "comments", "commentsExtended", "commentsIds", "commentsExtensible"} {
		err := prune(pkg, rels.First(kind).Target, func(n *xmltree.Node) bool {
			if !orphans[note{n.Local(), n.Attr("id")}] && !keys[n.Attr("paraId")] && !keys[n.Attr("durableId")] {
				return false
			}
			keys[n.Attr("durableId")] = true
			for p := range n.All("w:p") {
				keys[p.Attr("paraId")] = true
			}
			delete(keys, "")
			return true
		})
		if err != nil {
			return err
		}
	}
	return nil
}
