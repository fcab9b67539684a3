package drawing

import (
	"cmp"
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// diagram writes SmartArt as the outline that its text pane shows.
func (s *Source) diagram(out *markdown.Draft, model *xmltree.Node) {
	points := map[string]*xmltree.Node{}
	for point := range model.Child("dgm:ptLst").Children() {
		points[point.Attr("modelId")] = point
	}
	links := slices.Collect(model.Child("dgm:cxnLst").Children())
	slices.SortStableFunc(links, func(a, b *xmltree.Node) int { return a.Int("srcOrd", 0) - b.Int("srcOrd", 0) })
	children := map[string][]string{}
	for _, link := range links {
		if cmp.Or(link.Attr("type"), "parOf") == "parOf" {
			children[link.Attr("srcId")] = append(children[link.Attr("srcId")], link.Attr("destId"))
		}
	}

	var visit func(id string, depth int)
	visit = func(id string, depth int) {
		point := points[id]
		if point == nil || depth > 64 {
			return
		}
		delete(points, id)
		text := markdown.OneLine(s.Text(point.Child("dgm:t")))
		if out.Item(depth, "", text); text != "" {
			depth++
		}
		for _, child := range children[id] {
			visit(child, depth)
		}
	}
	out.Paragraph(Label("diagram", ""))
	for point := range model.Child("dgm:ptLst").Children() {
		if point.Attr("type") == "doc" {
			visit(point.Attr("modelId"), 0)
		}
	}
	for point := range model.Child("dgm:ptLst").Children() { // The labels of connectors are outside the tree.
		visit(point.Attr("modelId"), 0)
	}
}
