package slides

import (
	"cmp"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A template is a layout or a master, from whose placeholders a slide's inherit.
type template struct {
	*drawing.Source
	byIndex, byType map[string]*xmltree.Node
	written         bool
}

// template is the layout or master that a part is based on. It is empty if there is none.
func (d *deck) template(from *drawing.Source, relType string) *template {
	name := from.Rels.First(relType).Target
	if t := d.templates[name]; t != nil {
		return t
	}
	t := &template{Source: from.OpenOnce(name), byIndex: map[string]*xmltree.Node{}, byType: map[string]*xmltree.Node{}}
	for shape := range t.Root.Child("p:cSld", "p:spTree").All("p:sp") {
		if ph := placeholder(shape); ph != nil {
			t.byIndex[cmp.Or(ph.Attr("idx"), "0")] = shape
			t.byType[placeholderType(ph)] = cmp.Or(t.byType[placeholderType(ph)], shape)
		}
	}
	d.templates[name] = t
	return t
}

// writeOnce writes the fixed text that a template puts on its slides, such as a
// company's name, for the first slide only.
func (t *template) writeOnce(out *markdown.Draft) {
	if !t.written {
		t.written = true
		page{Source: t.Source, background: true}.write(out)
	}
}

// placeholder is a shape's p:ph element, and nil for an ordinary shape.
func placeholder(shape *xmltree.Node) *xmltree.Node { return shape.First().Child("p:nvPr", "p:ph") }

func placeholderType(ph *xmltree.Node) string { return cmp.Or(ph.Attr("type"), "obj") }

// listStyles holds the sources of a shape's paragraph properties, the nearest first.
func (p page) listStyles(shape *xmltree.Node) []*xmltree.Node {
	own := func(shape *xmltree.Node) *xmltree.Node { return shape.Child("p:txBody", "a:lstStyle") }
	styles := []*xmltree.Node{own(shape)}
	ph := placeholder(shape)
	if ph == nil || p.layout == nil {
		return styles
	}
	kind := placeholderType(ph)
	inherited := cmp.Or(p.layout.byIndex[ph.Attr("idx")], p.layout.byType[kind])
	styles = append(styles, own(inherited))
	switch kind {
	case "title", "ctrTitle", "dt", "ftr", "hdr", "sldNum":
		return styles
	case "subTitle":
		if inherited == nil {
			return styles
		}
	}
	return append(styles, own(p.master.byType["body"]), p.master.Root.Child("p:txStyles", "p:bodyStyle"))
}
