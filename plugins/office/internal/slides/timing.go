package slides

import (
	"fmt"
	"math"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// retime keeps a slide's animations on their paragraphs, which they name by index, when so
// many new ones take the place of a shape's from one index up to another. Those of the old ones go.
func retime(shape *xmltree.Node, from, to, count int) []xmltree.Edit {
	var edits []xmltree.Edit
	dropped := dropEffects(shape, func(target *xmltree.Node) bool {
		span := target.Child("p:txEl", "p:pRg")
		if span == nil {
			return false
		}
		first, last, shift := span.Int("st", 0), span.Int("end", 0), count-(to-from)
		if first >= from && last < to {
			return true
		}
		if first >= to {
			first += shift
		} else {
			first = min(first, from)
		}
		if last >= to {
			last += shift
		} else if last >= from {
			last = from - 1
		}
		edits = append(edits, span.Replace(fmt.Sprintf(`<%s st="%d" end="%d"/>`, span.SourceName(), first, last)))
		return false
	})
	return append(dropped, edits...)
}

// dropEffects removes the animations of a shape whose targets go, and the steps that then do nothing.
func dropEffects(shape *xmltree.Node, goes func(target *xmltree.Node) bool) (edits []xmltree.Edit) {
	id := shape.First().Child("p:cNvPr").Int("id", math.MinInt32)
	for timing := range shape.Root().Descendants("p:timing") {
		gone, stays := map[*xmltree.Node]bool{}, false
		for target := range timing.Descendants("p:spTgt") {
			if target.Int("spid", 0) != id {
				continue
			}
			if goes(target) {
				drop(stepOf(target), gone)
			} else {
				stays = true
			}
		}
		for build := range timing.Child("p:bldLst").Children() {
			if len(gone) > 0 && !stays && build.Int("spid", 0) == id {
				drop(build, gone)
			}
		}
		for n := range gone {
			edits = append(edits, n.Replace(""))
		}
	}
	return edits
}

// stepOf is the nearest p:par or p:seq around an element.
func stepOf(n *xmltree.Node) *xmltree.Node {
	for n = n.Parent(); n != nil && n.Name() != "p:par" && n.Name() != "p:seq" && n.Name() != "p:timing"; {
		n = n.Parent()
	}
	return n
}

// drop marks an element as gone, and what holds its list if that is left empty, which no list may be.
func drop(n *xmltree.Node, gone map[*xmltree.Node]bool) {
	if gone[n] = true; n.Name() == "p:timing" {
		return
	}
	for sibling := range n.Parent().Children() {
		if !gone[sibling] {
			return
		}
	}
	if n.Parent().Name() == "p:bldLst" {
		gone[n.Parent()] = true
		return
	}
	drop(stepOf(n), gone)
}
