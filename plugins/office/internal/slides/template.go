package slides

import (
	"cmp"
	"slices"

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

// template is the layout or master in a part. It is empty if there is none.
func (d *deck) template(name string) *template {
	if t := d.templates[name]; t != nil {
		return t
	}
	t := &template{Source: d.keep(d.main.OpenOnce(name)), byIndex: map[string]*xmltree.Node{}, byType: map[string]*xmltree.Node{}}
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

func isTitle(ph *xmltree.Node) bool {
	return ph.Attr("type") == "title" || ph.Attr("type") == "ctrTitle"
}

func isFooter(ph *xmltree.Node) bool {
	return slices.Contains([]string{"dt", "ftr", "hdr", "sldNum"}, ph.Attr("type"))
}

// placeholder is the layout's shape that a slide's placeholder inherits from.
func (t *template) placeholder(ph *xmltree.Node) *xmltree.Node {
	return cmp.Or(t.byIndex[ph.Attr("idx")], t.byType[placeholderType(ph)])
}

// lineage is a shape and, for a placeholder, those of the layout and the master that it inherits from.
func (p page) lineage(shape *xmltree.Node) []*xmltree.Node {
	ph := placeholder(shape)
	if ph == nil || p.layout == nil {
		return []*xmltree.Node{shape}
	}
	onMaster := cmp.Or(p.master.byType[placeholderType(ph)], p.master.byType["body"])
	if isTitle(ph) {
		onMaster = p.master.byType["title"]
	}
	return []*xmltree.Node{shape, p.layout.placeholder(ph), onMaster}
}

// transform says where a shape is. A placeholder may leave that to its layout or master.
func (p page) transform(shape *xmltree.Node) (found *xmltree.Node) {
	for _, n := range p.lineage(shape) {
		found = cmp.Or(found, n.Child("p:spPr", "a:xfrm"), n.Child("p:grpSpPr", "a:xfrm"), n.Child("p:xfrm"))
	}
	return found
}

// inherited is a child of the text bodies of a shape's lineage.
func (p page) inherited(shape *xmltree.Node, name string) []*xmltree.Node {
	all := p.lineage(shape)
	for i, n := range all {
		all[i] = n.Child("p:txBody", name)
	}
	return all
}

// bodyProperties holds the sources of a shape's insets and of its way to fit text, the nearest first.
func (p page) bodyProperties(shape *xmltree.Node) []*xmltree.Node {
	return p.inherited(shape, "a:bodyPr")
}

// listStyles holds the sources of a shape's paragraph properties, the nearest first.
func (p page) listStyles(shape *xmltree.Node) []*xmltree.Node {
	styles := p.inherited(shape, "a:lstStyle")
	switch ph := placeholder(shape); {
	case len(styles) == 1:
		return styles
	case isTitle(ph):
		return append(styles, p.master.Root.Child("p:txStyles", "p:titleStyle"))
	case isFooter(ph), placeholderType(ph) == "subTitle" && p.layout.placeholder(ph) == nil:
		return styles[:2]
	}
	return append(styles, p.master.Root.Child("p:txStyles", "p:bodyStyle"))
}
