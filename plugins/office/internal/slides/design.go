package slides

import (
	"cmp"
	"slices"
	"strings"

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
		return []bool{l.isCover(), l.isSection(), l.title == nil, !l.hasOneBody(), !l.isRoomy(whole), l.master != home, l.users == nil, l.bodies == nil}
	}, "obj", "tx")
	home = d.content.master
	away := func(l *layout) []bool { return []bool{l.master != home, l.users == nil} }
	d.cover = best(those(layouts, (*layout).isCover), away, "title")
	d.section = cmp.Or(best(those(layouts, (*layout).isSection), away, "secHead"), d.cover)
	d.content.prepare(whole, d.content.mainBody())
	d.content.bodySlot.lengthen(whole)
	bare := those(layouts, func(l *layout) bool { return l.bodies == nil && !l.isCover() && !l.isSection() })
	if l := best(bare, func(*layout) []bool { return nil }); l != nil && len(l.users) > 3*len(d.content.users) && l.imitate(whole) {
		d.content, bare = l, nil
	}
	d.titleOnly = cmp.Or(best(those(bare, func(l *layout) bool {
		title := frameOf(l.transform(l.title))
		matches := title == frameOf(d.content.transform(d.content.title)) && !d.content.isRestyled()
		return l.master == home && l.title != nil && title.bottom() <= d.content.bodySlot.y+gap &&
			(matches || l.users != nil || l.kind == "titleOnly" && d.content.users == nil)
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
	name := strings.ToLower(l.Root.Child("p:cSld").Attr("name"))
	return l.title != nil && !l.isSection() && (l.kind == "title" || name == "title slide" || strings.HasPrefix(name, "cover") ||
		l.subtitle != nil && l.mainBody() == nil)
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

// hasOneBody reports whether the layout is for one text, with at most a few lines beside it.
func (l *layout) hasOneBody() bool {
	return l.mainBody() != nil && (len(l.bodies) == 1 || l.mainBody() == l.bodies[0] && l.area(l.bodies[1]) < l.area(l.bodies[0])/3)
}

// isRoomy reports whether the body is large, on the layout or on a slide.
func (l *layout) isRoomy(whole frame) bool {
	return slices.ContainsFunc(append(l.filled(l.mainBody()), l.mainBody()), func(shape *xmltree.Node) bool {
		return l.area(shape) > whole.width*whole.height/3
	})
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
