package word

import (
	"path"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

const (
	mainPart   = "word/document.xml"
	mediaTypes = "application/vnd.openxmlformats-officedocument.wordprocessingml."
)

// namespaces has, by prefix, each namespace of new content and its twin in a strict document.
var namespaces = map[string][2]string{
	"w":   {"http://schemas.openxmlformats.org/wordprocessingml/2006/main", "http://purl.oclc.org/ooxml/wordprocessingml/main"},
	"r":   {opc.RelNamespace, "http://purl.oclc.org/ooxml/officeDocument/relationships"},
	"wp":  {"http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing", "http://purl.oclc.org/ooxml/drawingml/wordprocessingDrawing"},
	"a":   {"http://schemas.openxmlformats.org/drawingml/2006/main", "http://purl.oclc.org/ooxml/drawingml/main"},
	"pic": {"http://schemas.openxmlformats.org/drawingml/2006/picture", "http://purl.oclc.org/ooxml/drawingml/picture"},
}

// namespace is the one for a prefix in the document that root belongs to.
func namespace(root *xmltree.Node, prefix string) string {
	if root != nil && strings.Contains(root.StartTag(), namespaces["w"][1]) {
		return namespaces[prefix][1]
	}
	return namespaces[prefix][0]
}

// declarations are the attributes for those of the prefixes that a part's root does not declare.
func declarations(root *xmltree.Node, prefixes ...string) string {
	var xml string
	for _, prefix := range prefixes {
		if uri := namespace(root, prefix); root == nil || root.Namespace(prefix) != uri {
			xml += " xmlns:" + prefix + `="` + uri + `"`
		}
	}
	return xml
}

// splice makes edits in a part. New content uses the prefix w, which is declared if the part has another.
func splice(pkg *opc.Draft, part string, root *xmltree.Node, edits ...xmltree.Edit) {
	if len(edits) == 0 {
		return
	}
	xml := xmltree.Splice(root, edits...)
	if root.Namespace("w") == "" {
		at := root.Start() + len("<"+root.SourceName())
		xml = xml[:at] + declarations(root, "w") + xml[at:]
	}
	pkg.Set(part, []byte(xml))
}

// A sidePart is one such as the styles or the comments.
type sidePart struct {
	name string
	root *xmltree.Node
}

// openSide opens the part whose name, media type, root and relationship all come from one
// word. If the document has none, it is made with that content.
func openSide(pkg *opc.Draft, main *xmltree.Node, kind, content string) (sidePart, error) {
	rels, err := pkg.Rels(pkg.Main)
	if err != nil {
		return sidePart{}, err
	}
	name := rels.First(kind).Target
	if pkg.Size(name) == 0 {
		if name == "" {
			if name = path.Join(path.Dir(pkg.Main), kind+".xml"); pkg.Has(name) {
				name = pkg.FreeName(path.Join(path.Dir(pkg.Main), kind+"%d.xml"))
			}
			pkg.Relate(pkg.Main, kind, name)
		}
		pkg.AddXML(name, mediaTypes+kind+"+xml", "<w:"+kind+` xmlns:w="`+namespace(main, "w")+`">`+content+"</w:"+kind+">")
	}
	root, err := pkg.Parse(name)
	return sidePart{name, root}, err
}

// inOrder is the edit that puts xml into an element in front of its first child with one
// of the names, or else at its end.
func inOrder(parent *xmltree.Node, xml string, later ...string) xmltree.Edit {
	for n := range parent.Children() {
		for _, name := range later {
			if n.Name() == name {
				return n.Before(xml)
			}
		}
	}
	return parent.Append(xml)
}

// highest is the greatest value of an attribute among the elements of a name, and at least 0.
func highest(root *xmltree.Node, name, attribute string) int {
	most := 0
	for n := range root.Descendants(name) {
		most = max(most, n.Int(attribute, 0))
	}
	return most
}
