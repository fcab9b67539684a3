package slides

import (
	"cmp"
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A slot is a placeholder that is ready to be filled.
type slot struct {
	attributes string // of its p:ph
	frame             // of its text, inside the insets
	insets     insets
	// orphan is set if the layout lacks it, and moved if it is not where it would be by itself.
	orphan, moved bool
	// shape and body are the p:spPr and the a:bodyPr that the author gives it, if any.
	shape, body *xmltree.Node
	textStyle
}

// The shares of a slide that a title and a body take if nothing says where they are.
var titleShare, bodyShare = frame{0.06, 0.05, 0.88, 0.15}, frame{0.06, 0.23, 0.88, 0.66}

func (f frame) of(whole frame) frame {
	return frame{f.x * whole.width, f.y * whole.height, f.width * whole.width, f.height * whole.height}
}

// prepare makes the slots. Where the layout lacks one, the master's serves.
func (l *layout) prepare(whole frame, body *xmltree.Node) {
	l.titleSlot = l.slot(l.title, "title", l.filled(l.title), titleShare.of(whole))
	l.bodySlot = l.slot(body, "body", l.filled(body), bodyShare.of(whole))
}

// filled lists the shapes with text that stand for one of the layout's on the nearby slides.
func (l *layout) filled(shape *xmltree.Node) (all []*xmltree.Node) {
	for _, user := range l.users {
		for own := range user.Root.Child("p:cSld", "p:spTree").All("p:sp") {
			ph := placeholder(own)
			// A body that was made much smaller serves as something else, such as a caption.
			if shape != nil && ph != nil && l.layout.placeholder(ph) == shape && hasText(own) && (isTitle(ph) || l.area(own) >= l.area(shape)*2/3) {
				all = append(all, own)
			}
		}
	}
	return all
}

func (l *layout) slot(shape *xmltree.Node, kind string, filled []*xmltree.Node, otherwise frame) slot {
	s := slot{attributes: placeholderAttributes(placeholder(shape))}
	lists := l.listStyles(shape)
	if shape == nil { // PowerPoint gives such a placeholder this index.
		shape, s.attributes, s.orphan, s.moved = l.master.byType[kind], `type="`+kind+`" idx="4294967295"`, true, true
		lists = []*xmltree.Node{shape.Child("p:txBody", "a:lstStyle"), l.master.Root.Child("p:txStyles", "p:"+kind+"Style")}
	}
	s.shape, s.body = usualChild(filled, "p:spPr"), usualChild(filled, "p:txBody", "a:bodyPr")
	if s.body.Child("a:normAutofit").Attr("fontScale") != "" { // That was for other text.
		s.body = nil
	}
	s.textStyle = usualStyle(filled, lists)
	s.insets = insetsOf(append([]*xmltree.Node{s.body}, l.bodyProperties(shape)...))
	outer := frameOf(cmp.Or(s.shape.Child("a:xfrm"), l.transform(shape)))
	// Where the author moves it on most slides, though never to the same place, the layout's is no good.
	moved := slices.DeleteFunc(slices.Clone(filled), func(n *xmltree.Node) bool { return n.Child("p:spPr", "a:xfrm") == nil })
	if s.shape == nil && len(moved) > max(len(filled)*2/3, 1) {
		slices.SortStableFunc(moved, func(a, b *xmltree.Node) int { return cmp.Compare(l.area(a), l.area(b)) })
		outer, s.moved = frameOf(l.transform(moved[len(moved)/2])), true
	}
	if outer.width < 4*gap || outer.height < gap {
		outer, s.moved = otherwise, true
	}
	s.frame = s.insets.inside(outer)
	return s
}

// lengthen makes room in a body that starts high up and is only as tall as its prompt.
func (s *slot) lengthen(whole frame) {
	if s.y < whole.height/2 && s.height < whole.height/3 {
		s.height, s.moved = bodyShare.of(whole).bottom()-s.y, true
	}
}

func placeholderAttributes(ph *xmltree.Node) string {
	return attributes(ph, "type", "orient", "sz", "idx")
}
