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
	for shape := range t.Root.Child("p:cSld", "p:spTree").Children() {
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

// placeholder is the layout's shape that a slide's placeholder inherits from.
func (t *template) placeholder(ph *xmltree.Node) *xmltree.Node {
	return cmp.Or(t.byIndex[ph.Attr("idx")], t.byType[placeholderType(ph)])
}

// transform says where a shape is. A placeholder may leave that to its layout or master.
func (p page) transform(shape *xmltree.Node) *xmltree.Node {
	own := func(shape *xmltree.Node) *xmltree.Node {
		return cmp.Or(shape.Child("p:spPr", "a:xfrm"), shape.Child("p:grpSpPr", "a:xfrm"), shape.Child("p:xfrm"))
	}
	ph := placeholder(shape)
	if ph == nil || p.layout == nil {
		return own(shape)
	}
	return cmp.Or(own(shape), own(p.layout.placeholder(ph)), own(p.master.byType[placeholderType(ph)]), own(p.master.byType["body"]))
}

// listStyles holds the sources of a shape's paragraph properties, the nearest first.
func (p page) listStyles(shape *xmltree.Node) []*xmltree.Node {
	own := func(shape *xmltree.Node) *xmltree.Node { return shape.Child("p:txBody", "a:lstStyle") }
	styles := []*xmltree.Node{own(shape)}
	ph := placeholder(shape)
	if ph == nil || p.layout == nil {
		return styles
	}
	kind := placeholderType(ph)
	inherited := p.layout.placeholder(ph)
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
