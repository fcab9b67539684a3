package slides

import (
	"cmp"
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// A design is how new slides look at one place in a presentation. It comes from the
// layouts, and from what the slides nearby have in common.
type design struct {
	// The first two are nil if the presentation has no such layout.
	cover, section, content, titleOnly *layout
	nearby                             []page // the nearest first
	language                           string
}

// A layout is one that new slides can be based on.
type layout struct {
	page
	kind string
	// bodies holds the placeholders for content, the largest first.
	title, subtitle *xmltree.Node
	bodies          []*xmltree.Node
	// users are the nearby slides that are based on it, and distance counts those that are nearer than the first.
	users    []page
	distance int

	titleSlot, bodySlot slot
}

// A slot is a placeholder that is ready to be filled.
type slot struct {
	attributes string // of its p:ph
	frame             // of its text, inside the insets
	insets     insets
	// orphan is set if the layout lacks it, so that it must say where it is.
	orphan bool
	// shape and body are the p:spPr and the a:bodyPr that the author gives it, if any.
	shape, body *xmltree.Node
	textStyle
}

// designAt prepares for slides that will have so many before them.
func (p *presentation) designAt(at int) (*design, error) {
	const most = 60
	d := &design{}
	for step := 0; len(d.nearby) < most && step < len(p.slides); step++ {
		for _, i := range []int{at - 1 - step, at + step} {
			if i >= 0 && i < len(p.slides) && p.pkg.Size(p.slides[i].part) > 0 {
				d.nearby = append(d.nearby, p.page(p.main.Open(p.slides[i].part)))
			}
		}
	}
	for _, s := range d.nearby {
		d.language = cmp.Or(d.language, s.Root.Find("a:rPr").Attr("lang"))
	}
	layouts := p.layouts(d.nearby)
	if len(layouts) == 0 || p.main.Err != nil {
		return nil, cmp.Or[error](p.main.Err, sdk.Errorf(sdk.Unsupported, "the presentation has no layout to base a slide on"))
	}
	whole := p.size()
	home := layouts[0].master
	if len(d.nearby) > 0 {
		home = d.nearby[0].master
	}
	d.content = best(layouts, func(l *layout) []bool {
		return []bool{l.isCover(), l.isSection(), l.title == nil, !l.hasOneBody(whole), l.master != home, l.users == nil, l.bodies == nil}
	}, "obj", "tx")
	home = d.content.master
	away := func(l *layout) []bool { return []bool{l.master != home, l.users == nil} }
	d.cover = best(those(layouts, (*layout).isCover), away, "title")
	d.section = cmp.Or(best(those(layouts, (*layout).isSection), away, "secHead"), d.cover)
	d.content.prepare(whole, d.content.mainBody())
	d.titleOnly = cmp.Or(best(those(layouts, func(l *layout) bool {
		title := frameOf(l.transform(l.title))
		return l.master == home && l.title != nil && l.bodies == nil && !l.isCover() && !l.isSection() &&
			title.bottom() <= d.content.bodySlot.y+gap && (l.users != nil || l.kind == "titleOnly" && d.content.users == nil || title == frameOf(d.content.transform(d.content.title)))
	}), away, "titleOnly"), d.content)
	for _, l := range []*layout{d.cover, d.section, d.titleOnly} {
		if l != nil && l != d.content {
			l.prepare(whole, cmp.Or(l.subtitle, l.mainBody()))
		}
	}
	return d, nil
}

// size is that of the slides.
func (d *deck) size() frame {
	size := d.main.Root.Child("p:sldSz")
	return frame{width: points(size, "cx", 720), height: points(size, "cy", 540)}
}

func (p *presentation) layouts(nearby []page) []*layout {
	var all []*layout
	for masterID := range p.main.Root.Child("p:sldMasterIdLst").Children() {
		master := p.template(p.main.Rels.ByID(masterID.Rel("id")).Target)
		for id := range master.Root.Child("p:sldLayoutIdLst").Children() {
			if t := p.template(master.Rels.ByID(id.Rel("id")).Target); t.Root != nil {
				all = append(all, newLayout(page{Source: t.Source, layout: t, master: master}, nearby))
			}
		}
	}
	return all
}

func newLayout(p page, nearby []page) *layout {
	l := &layout{page: p, kind: p.Root.Attr("type"), title: cmp.Or(p.layout.byType["title"], p.layout.byType["ctrTitle"]), subtitle: p.layout.byType["subTitle"]}
	for shape := range p.Root.Child("p:cSld", "p:spTree").Children() {
		if ph := placeholder(shape); ph != nil && !isTitle(ph) && !isFooter(ph) {
			l.bodies = append(l.bodies, shape)
		}
	}
	slices.SortStableFunc(l.bodies, func(a, b *xmltree.Node) int { return cmp.Compare(l.area(b), l.area(a)) })
	l.distance = len(nearby)
	for i, s := range nearby {
		if s.layout == p.layout {
			l.users, l.distance = append(l.users, s), min(l.distance, i)
		}
	}
	return l
}

func (l *layout) area(shape *xmltree.Node) float64 {
	f := frameOf(l.transform(shape))
	return f.width * f.height
}

func (l *layout) isCover() bool {
	return l.title != nil && (l.kind == "title" || placeholderType(placeholder(l.title)) == "ctrTitle" && l.kind != "secHead")
}

func (l *layout) isSection() bool { return l.title != nil && l.kind == "secHead" }

// mainBody is the largest placeholder that takes lines of text, or nil.
func (l *layout) mainBody() *xmltree.Node {
	for _, shape := range l.bodies {
		ph := placeholder(shape)
		if kind := placeholderType(ph); (kind == "obj" || kind == "body") && ph.Attr("orient") != "vert" {
			return shape
		}
	}
	return nil
}

// hasOneBody reports whether the layout is for one large text, with at most a few lines beside it.
func (l *layout) hasOneBody(whole frame) bool {
	return l.mainBody() != nil && l.area(l.mainBody()) > whole.width*whole.height/3 &&
		(len(l.bodies) == 1 || l.mainBody() == l.bodies[0] && l.area(l.bodies[1]) < l.area(l.bodies[0])/3)
}

func those(layouts []*layout, suits func(*layout) bool) []*layout {
	return slices.DeleteFunc(slices.Clone(layouts), func(l *layout) bool { return !suits(l) })
}

// best is the layout whose first misfit comes last. Among equals it is the one that more
// slides use, then the nearest, then one of the kinds, then the plainest. It is nil if there are none.
func best(layouts []*layout, misfits func(*layout) []bool, kinds ...string) *layout {
	if len(layouts) == 0 {
		return nil
	}
	costs := func(l *layout) (all []int) {
		for _, misfit := range misfits(l) {
			all = append(all, map[bool]int{true: 1}[misfit])
		}
		return append(all, -len(l.users), l.distance, map[bool]int{false: 1}[slices.Contains(kinds, l.kind)], len(l.bodies))
	}
	return slices.MinFunc(layouts, func(a, b *layout) int { return slices.Compare(costs(a), costs(b)) })
}

// prepare makes the slots. Where the layout lacks one, the master's place is taken, or else a share of the slide.
func (l *layout) prepare(whole frame, body *xmltree.Node) {
	share := func(y, height float64) frame {
		return frame{0.06 * whole.width, y * whole.height, 0.88 * whole.width, height * whole.height}
	}
	l.titleSlot = l.slot(l.title, l.master.byType["title"], `type="title"`, share(0.05, 0.15))
	l.bodySlot = l.slot(body, l.master.byType["body"], `type="body" idx="4294967295"`, share(0.23, 0.67))
}

func (l *layout) slot(shape, onMaster *xmltree.Node, attributes string, otherwise frame) slot {
	s := slot{attributes: attributes, orphan: shape == nil}
	var filled []*xmltree.Node
	if shape == nil {
		shape = onMaster
	} else {
		s.attributes = placeholderAttributes(placeholder(shape))
		for _, user := range l.users {
			for own := range user.Root.Child("p:cSld", "p:spTree").All("p:sp") {
				// One that was made much smaller serves as something else, such as a caption.
				if ph := placeholder(own); ph != nil && l.layout.placeholder(ph) == shape && hasText(own) && (isTitle(ph) || l.area(own) >= l.area(shape)*2/3) {
					filled = append(filled, own)
				}
			}
		}
	}
	s.shape, s.body = usualChild(filled, "p:spPr"), usualChild(filled, "p:txBody", "a:bodyPr")
	if s.body.Child("a:normAutofit").Attr("fontScale") != "" { // That was for other text.
		s.body = nil
	}
	s.textStyle = usualStyle(filled, l.listStyles(shape))
	s.insets = insetsOf(append([]*xmltree.Node{s.body}, l.bodyProperties(shape)...))
	outer := frameOf(cmp.Or(s.shape.Child("a:xfrm"), l.transform(shape)))
	if outer.width < 4*gap || outer.height < gap {
		outer, s.orphan = otherwise, true
	}
	s.frame = s.insets.inside(outer)
	return s
}

func placeholderAttributes(ph *xmltree.Node) string {
	return attributes(ph, "type", "orient", "sz", "idx")
}

// footers gives the placeholders for the date, the footer and the number that a new
// slide shows, each with the shape whose text it takes. They are those of the nearest slide
// of its kind. With no such slide they are the number, and any footer that the master turns on.
func (d *design) footers(l *layout) (pairs [][2]*xmltree.Node) {
	framing := func(t *template) bool {
		return t.Root.Attr("type") == "title" || t.Root.Attr("type") == "secHead" || t.byType["ctrTitle"] != nil
	}
	at := slices.IndexFunc(d.nearby, func(s page) bool { return s.layout == l.layout })
	if at < 0 && !framing(l.layout) {
		at = slices.IndexFunc(d.nearby, func(s page) bool { return s.master == l.master && !framing(s.layout) })
	}
	switches := cmp.Or(l.Root.Child("p:hf"), l.master.Root.Child("p:hf"))
	for _, kind := range []string{"dt", "ftr", "sldNum"} {
		own := l.layout.byType[kind]
		switch {
		case own == nil:
		case at >= 0:
			for shape := range d.nearby[at].Root.Child("p:cSld", "p:spTree").All("p:sp") {
				if placeholder(shape).Attr("type") == kind {
					pairs = append(pairs, [2]*xmltree.Node{own, shape})
					break
				}
			}
		case !framing(l.layout) && !switchedOff(switches, kind) && (kind == "sldNum" || switches != nil && own.Find("a:t") != nil):
			pairs = append(pairs, [2]*xmltree.Node{own, own})
		}
	}
	return pairs
}

// tableStyle is the id of the nearest table's style, or else of the file's default.
func (d *design) tableStyle(main *drawing.Source) string {
	const mediumStyle2 = "{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}" // PowerPoint's default, which needs no definition
	for _, s := range d.nearby {
		// A table without a style's header may owe its look to each cell's own formatting.
		if table := s.Root.Find("a:tblPr"); table.Bool("firstRow") && table.Child("a:tableStyleId") != nil {
			return table.Child("a:tableStyleId").Text()
		}
	}
	styles := main.Related("tableStyles").Root
	if styles.Attr("def") == "" || styles.First() != nil && styles.Find("a:firstRow") == nil {
		return mediumStyle2
	}
	return styles.Attr("def")
}
