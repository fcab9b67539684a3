package slides

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// refit shrinks text that has outgrown its shape, if that is set to do so, as PowerPoint
// would when someone types. Otherwise it tells of it.
func (b body) refit(r *paged.Revision, from, to int, xml string) []xmltree.Edit {
	added, err := xmltree.Parse("<a:txBody" + declarations(nil) + ">" + xml + "</a:txBody>")
	outer := frameOf(b.transform(b.shape()))
	if err != nil || !hasText(added) || outer.width == 0 || b.layout == nil {
		return nil
	}
	properties := b.bodyProperties(b.shape())
	area, fit := insetsOf(properties).inside(outer), firstChild(properties, "a:noAutofit", "a:normAutofit", "a:spAutoFit")
	if firstWith(properties, "wrap").Attr("wrap") == "none" {
		area.width = b.size().width
	}
	style := textStyle{lists: b.listStyles(b.shape())}
	height := func(paragraphs []*xmltree.Node, scale float64) (sum float64) {
		for _, p := range paragraphs {
			sum += style.metrics(drawing.Level(p), modelOf(p)).height([]markdown.Span{{Text: p.Text()}}, area.width, scale)
		}
		return sum
	}
	now := slices.Concat(b.paragraphs[:from], slices.Collect(added.Children()), b.paragraphs[to:])
	scale := cmp.Or(drawing.Percent(fit.Attr("fontScale")), 100) / 100
	// The height is an estimate, and what was there is taken to have fitted.
	room := max(area.height*float64(firstWith(properties, "numCol").Int("numCol", 1)), height(b.paragraphs, scale))
	own := b.node.Child("a:bodyPr")
	switch {
	case height(now, scale) <= room:
		return nil
	case fit.Name() == "a:normAutofit" && own != nil:
		const step, least = 0.075, 0.4
		for height(now, scale) > room && scale > least {
			scale -= step
		}
		value := fmt.Sprintf("%.0f", scale*100_000)
		if b.spelled(drawing.Namespace) != drawing.Namespace {
			value = fmt.Sprintf("%.1f%%", scale*100)
		}
		r.Note("the text on slide %d was made smaller to fit", b.number)
		shrunk := `<a:normAutofit fontScale="` + value + `"` + attributes(fit, "lnSpcReduction") + "/>"
		if fit.Parent() == own {
			return []xmltree.Edit{fit.Replace(shrunk)}
		}
		warp := own.Child("a:prstTxWarp").XML() // the one child that comes first
		return []xmltree.Edit{own.Replace(own.With(warp + shrunk + strings.Replace(own.Inner(), warp, "", 1)))}
	case fit.Name() == "a:spAutoFit" && area.y+height(now, scale) <= b.size().height:
		if size := b.shape().Child("p:spPr", "a:xfrm", "a:ext"); size != nil {
			return []xmltree.Edit{grow(size, height(now, scale)-height(b.paragraphs, scale))}
		}
	}
	r.Note("the text on slide %d may now run past the end of its box", b.number)
	return nil
}

// grow makes an a:ext higher by so many points.
func grow(size *xmltree.Node, more float64) xmltree.Edit {
	return size.Replace(fmt.Sprintf(`<a:ext%s cy="%d"/>`, attributes(size, "cx"), max(size.Int("cy", 0)+drawing.EMU(more), 0)))
}
