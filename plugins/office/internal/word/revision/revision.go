// Package revision knows Word's tracked changes: which elements they are, and what
// becomes of a part when they are accepted or rejected.
package revision

import (
	"iter"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Kind is what a tracked change does, in the words that a reader is shown.
type Kind string

// The kinds of tracked change.
const (
	Insertion  Kind = "insertions"
	Deletion   Kind = "deletions"
	Move       Kind = "moves"
	Formatting Kind = "formatting"
)

// KindOf is "" for an element that is no tracked change.
func KindOf(n *xmltree.Node) Kind {
	switch n.Name() {
	case "w:ins", "w:cellIns":
		return Insertion
	case "w:del", "w:cellDel":
		return Deletion
	case "w:moveFrom", "w:moveTo":
		return Move
	case "w:rPrChange", "w:pPrChange", "w:sectPrChange", "w:numberingChange",
		"w:tblPrChange", "w:tblPrExChange", "w:tblGridChange", "w:trPrChange", "w:tcPrChange", "w:cellMerge":
		return Formatting
	}
	return ""
}

// Adds reports whether an element is a tracked change that brings content.
func Adds(n *xmltree.Node) bool { return KindOf(n) == Insertion || n.Name() == "w:moveTo" }

// Removes reports whether an element is a tracked change that takes content away.
func Removes(n *xmltree.Node) bool { return KindOf(n) == Deletion || n.Name() == "w:moveFrom" }

// In yields the tracked changes inside an element.
func In(parent *xmltree.Node) iter.Seq[*xmltree.Node] {
	return func(yield func(*xmltree.Node) bool) {
		for n := range parent.Walk() {
			if KindOf(n) != "" && !yield(n) {
				return
			}
		}
	}
}

// Flags is the element whose children say that a row, a cell or a paragraph's mark
// is inserted or deleted. It is nil for any other element.
func Flags(n *xmltree.Node) *xmltree.Node {
	switch n.Name() {
	case "w:p":
		return n.Child("w:pPr", "w:rPr")
	case "w:tr":
		return n.Child("w:trPr")
	case "w:tc":
		return n.Child("w:tcPr")
	}
	return nil
}

// Around yields the insertions, deletions and moves that an element is part of, the
// innermost first. A paragraph's text is no part of a change to its mark.
func Around(n *xmltree.Node) iter.Seq[*xmltree.Node] {
	return func(yield func(*xmltree.Node) bool) {
		for ; n != nil; n = n.Parent() {
			if (Adds(n) || Removes(n)) && !yield(n) {
				return
			}
			for flag := range Flags(n).Children() {
				if n.Name() != "w:p" && (Adds(flag) || Removes(flag)) && !yield(flag) {
					return
				}
			}
		}
	}
}

// IsBound reports whether an element starts or ends a range, such as a bookmark. It
// shows nothing, and may stand in a paragraph, between paragraphs or between rows.
func IsBound(n *xmltree.Node) bool {
	name := n.Name()
	return strings.HasPrefix(name, "w:") && (strings.HasSuffix(name, "Start") || strings.HasSuffix(name, "End"))
}

// boundsChange reports whether an element starts or ends the range of a tracked change.
func boundsChange(n *xmltree.Node) bool {
	return IsBound(n) && (strings.HasPrefix(n.Name(), "w:move") || strings.HasPrefix(n.Name(), "w:customXml"))
}

// Within chooses the tracked changes in some elements of one part. With either half of
// a move it chooses the other, or text would be lost or doubled.
func Within(elements ...*xmltree.Node) func(*xmltree.Node) bool {
	direct := func(n *xmltree.Node) bool {
		for _, e := range elements {
			if e.Holds(n) {
				return true
			}
		}
		return false
	}
	halves := movesIn(elements[0].Root())
	names := map[string]bool{}
	for _, h := range halves {
		for _, e := range elements {
			for n := range In(e) {
				names[h.name()] = names[h.name()] || h.has(n)
			}
		}
	}
	return func(n *xmltree.Node) bool {
		for _, h := range halves {
			if n == h.start || n == h.end || h.has(n) {
				return names[h.name()]
			}
		}
		return KindOf(n) != "" && direct(n)
	}
}

// A half is where a move took text from, or where it put it.
type half struct{ start, end *xmltree.Node }

func (h half) name() string { return h.start.Attr("name") }

func (h half) has(n *xmltree.Node) bool {
	if KindOf(n) != Move || !strings.HasPrefix(h.start.Name(), n.Name()) {
		return false
	}
	at := n.Start()
	if n.Parent().Name() == "w:rPr" { // A paragraph's mark is stored at its start, but stands at its end.
		at = n.Ancestor("w:p").End()
	}
	return h.start.Start() < at && at <= h.end.Start()
}

func movesIn(root *xmltree.Node) []half {
	var halves []half
	open := map[string]*xmltree.Node{}
	for n := range root.Walk() {
		switch n.Name() {
		case "w:moveFromRangeStart", "w:moveToRangeStart":
			open[n.Attr("id")] = n
		case "w:moveFromRangeEnd", "w:moveToRangeEnd":
			if start := open[n.Attr("id")]; start != nil {
				halves = append(halves, half{start, n})
			}
		}
	}
	return halves
}
