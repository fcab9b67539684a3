package word

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// author is the name under which an edit is tracked.
const author = "Claude"

// revisionKind says what kind of tracked change an element is, or is "".
func revisionKind(n *xmltree.Node) string {
	switch name := n.Name(); name {
	case "w:ins", "w:cellIns":
		return "insertions"
	case "w:del", "w:cellDel":
		return "deletions"
	case "w:moveFrom", "w:moveTo":
		return "moves"
	case "w:rPrChange", "w:pPrChange", "w:sectPrChange", "w:numberingChange",
		"w:tblPrChange", "w:tblPrExChange", "w:tblGridChange", "w:trPrChange", "w:tcPrChange", "w:cellMerge":
		return "formatting"
	}
	return ""
}

// eachRevision visits the tracked changes inside an element.
func eachRevision(parent *xmltree.Node, visit func(n *xmltree.Node, kind string)) {
	for n := range parent.Children() {
		if kind := revisionKind(n); kind != "" {
			visit(n, kind)
		}
		eachRevision(n, visit)
	}
}

// revised reports whether a paragraph has tracked changes of its text, or is inside one.
func revised(p *xmltree.Node) bool {
	found := insertedByOther(p)
	eachRevision(p, func(_ *xmltree.Node, kind string) { found = found || kind != "formatting" })
	return found
}

// insertedByOther reports whether an element is inside what someone inserted or moved.
func insertedByOther(n *xmltree.Node) bool {
	for ; n != nil; n = n.Parent() {
		var insertion *xmltree.Node
		switch n.Name() {
		case "w:ins", "w:moveTo":
			insertion = n
		case "w:tr":
			insertion = n.Child("w:trPr", "w:ins")
		case "w:tc":
			insertion = n.Child("w:tcPr", "w:cellIns")
		}
		if insertion != nil && insertion.Attr("author") != author {
			return true
		}
	}
	return false
}

// revisionNotice says whose tracked changes the document's stories have, or is "".
func (d *document) revisionNotice() string {
	const mostAuthors = 20
	var authors []string
	kinds := map[string][]string{}
	for _, root := range d.stories {
		eachRevision(root, func(n *xmltree.Node, kind string) {
			if n.Name() == "w:tblGridChange" { // It has no author, and comes with a change that has.
				return
			}
			name := cmp.Or(drawing.Clip(markdown.OneLine(n.Attr("author")), 100), "Unknown")
			if kinds[name] == nil {
				authors = append(authors, name)
			}
			if !slices.Contains(kinds[name], kind) {
				kinds[name] = append(kinds[name], kind)
			}
		})
	}
	if authors == nil {
		return ""
	}
	for i, name := range authors {
		authors[i] = strings.Join(kinds[name], ", ") + " by " + name
	}
	if len(authors) > mostAuthors {
		authors = append(authors[:mostAuthors], strconv.Itoa(len(authors)-mostAuthors)+" more authors")
	}
	return "(This document has tracked changes, shown as if accepted: " + strings.Join(authors, "; ") + ".)"
}

// revision is content as a tracked change, such as "ins".
func (d *document) revision(like *xmltree.Node, local, content string) string {
	return attributed(like, local, content, "id", d.unusedID(), "author", author, "date", time.Now().UTC().Format(time.RFC3339))
}

var idAttribute = regexp.MustCompile(`(:id(?: \w+:val)?=["'])(-?\d+)`)

// renumbered is a second copy of XML, whose ids must be unique.
func (d *document) renumbered(xml string) string {
	return idAttribute.ReplaceAllStringFunc(xml, func(attribute string) string {
		return strings.TrimRight(attribute, "-0123456789") + d.unusedID()
	})
}

func (d *document) unusedID() string {
	if d.ids == nil {
		d.ids = map[string]bool{}
		for _, root := range d.stories {
			for _, m := range idAttribute.FindAllStringSubmatch(root.XML(), -1) {
				d.ids[m[2]] = true
			}
		}
	}
	for n := len(d.ids); ; n++ {
		if id := strconv.Itoa(n); !d.ids[id] {
			d.ids[id] = true
			return id
		}
	}
}
