package slides

import (
	"fmt"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A frame is a place on a slide, in points.
type frame struct{ x, y, width, height float64 }

// points reads an attribute that is a length.
func points(n *xmltree.Node, attribute string, otherwise float64) float64 {
	return float64(n.Int(attribute, drawing.EMU(otherwise))) / float64(drawing.EMU(1))
}

func frameOf(transform *xmltree.Node) frame {
	at, size := transform.Child("a:off"), transform.Child("a:ext")
	return frame{points(at, "x", 0), points(at, "y", 0), points(size, "cx", 0), points(size, "cy", 0)}
}

func (f frame) bottom() float64 { return f.y + f.height }

func (f frame) extent() string {
	return fmt.Sprintf(`<a:off x="%d" y="%d"/><a:ext cx="%d" cy="%d"/>`, drawing.EMU(f.x), drawing.EMU(f.y), drawing.EMU(f.width), drawing.EMU(f.height))
}

func (f frame) geometry() string {
	return "<a:xfrm>" + f.extent() + `</a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom>`
}

// insets are the room between a shape's edges and its text.
type insets struct{ left, top, right, bottom float64 }

// insetsOf reads a:bodyPr elements, the nearest first.
func insetsOf(bodies []*xmltree.Node) insets {
	read := func(attribute string, otherwise float64) float64 {
		return points(firstWith(bodies, attribute), attribute, otherwise)
	}
	return insets{read("lIns", 7.2), read("tIns", 3.6), read("rIns", 7.2), read("bIns", 3.6)}
}

func (i insets) inside(f frame) frame {
	return frame{f.x + i.left, f.y + i.top, max(f.width-i.left-i.right, 1), max(f.height-i.top-i.bottom, 1)}
}

func (i insets) around(f frame) frame {
	return insets{-i.left, -i.top, -i.right, -i.bottom}.inside(f)
}
