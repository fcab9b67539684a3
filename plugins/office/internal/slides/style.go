package slides

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A textStyle is how the text of one shape looks.
type textStyle struct {
	// lists holds the list styles that it inherits, the nearest first, and own is an a:lstStyle that the author gives it.
	lists []*xmltree.Node
	own   *xmltree.Node
	// models holds what the author's paragraphs add to those.
	models map[role]model
}

// A role is a kind of paragraph.
type role struct {
	level  int
	marker marker
}

type marker int

const (
	noMarker marker = iota
	bullet
	number
)

func markerOf(n *xmltree.Node) marker {
	return map[string]marker{"a:buChar": bullet, "a:buBlip": bullet, "a:buAutoNum": number}[n.Name()]
}

func roleOf(paragraph *xmltree.Node, lists []*xmltree.Node) role {
	return role{drawing.Level(paragraph), markerOf(drawing.Bullet(paragraph, lists))}
}

// A model is the a:pPr and the a:rPr for a new paragraph. Either may be nil.
type model struct{ paragraph, run *xmltree.Node }

// modelOf takes the look of the run that holds most of a paragraph's text, unless that is a link.
func modelOf(paragraph *xmltree.Node) model {
	m, longest := model{paragraph.Child("a:pPr"), paragraph.Child("a:endParaRPr")}, 0
	for r := range paragraph.All("a:r") {
		length := len(r.Child("a:t").Text())
		if r.Child("a:rPr", "a:hlinkClick") != nil {
			length = min(length, 1)
		}
		if length > longest {
			m.run, longest = r.Child("a:rPr"), length
		}
	}
	return m
}

func hasText(n *xmltree.Node) bool { return strings.TrimSpace(n.Text()) != "" }

// usual is the element that most of some are like, if two at least are. What one slide
// alone has may be there for that slide's sake.
func usual(all []*xmltree.Node, likeness func(*xmltree.Node) string) *xmltree.Node {
	counts := map[string]int{}
	for _, n := range all {
		key := likeness(n)
		if counts[key]++; counts[key] > max(len(all)/2, 1) {
			return n
		}
	}
	return nil
}

func usualChild(parents []*xmltree.Node, path ...string) *xmltree.Node {
	var children []*xmltree.Node
	for _, n := range parents {
		children = append(children, n.Child(path...))
	}
	return usual(children, (*xmltree.Node).XML)
}

// usualStyle finds what the same placeholder has in common on several slides.
func usualStyle(shapes, lists []*xmltree.Node) textStyle {
	s := textStyle{own: usualChild(shapes, "p:txBody", "a:lstStyle"), models: map[role]model{}}
	s.lists = append([]*xmltree.Node{s.own}, lists...)
	paragraphs, runs := map[role][]*xmltree.Node{}, map[role][]*xmltree.Node{}
	for _, shape := range shapes {
		seen := map[role]bool{}
		for p := range shape.Child("p:txBody").All("a:p") {
			if r := roleOf(p, s.lists); !seen[r] && hasText(p) {
				m := modelOf(p)
				seen[r], paragraphs[r], runs[r] = true, append(paragraphs[r], m.paragraph), append(runs[r], m.run)
			}
		}
	}
	for r := range paragraphs {
		m := model{usual(paragraphs[r], func(n *xmltree.Node) string { return portable(n, nil) }), usualRun(runs[r])}
		if r.marker == number { // It may start at another list's number.
			m.paragraph = nil
		}
		s.models[r] = m
	}
	return s
}

// usualRun is an a:rPr with each trait that most of some have. If most set a size, it has the middle one.
func usualRun(runs []*xmltree.Node) *xmltree.Node {
	trait := func(of func(look) string) string {
		likeness := func(n *xmltree.Node) string { return of(lookOf(n)) }
		return likeness(usual(runs, likeness))
	}
	l := look{
		bold: trait(func(l look) string { return l.bold }), italic: trait(func(l look) string { return l.italic }),
		others: trait(func(l look) string { return l.others }), paint: trait(func(l look) string { return l.paint }),
		latin: trait(func(l look) string { return l.latin }), scripts: trait(func(l look) string { return l.scripts }),
	}
	sized := slices.DeleteFunc(slices.Clone(runs), func(n *xmltree.Node) bool { return n.Attr("sz") == "" })
	if len(sized) > max(len(runs)/2, 1) {
		slices.SortFunc(sized, func(a, b *xmltree.Node) int { return a.Int("sz", 0) - b.Int("sz", 0) })
		l.size = attributes(sized[len(sized)/2], "sz")
	}
	run, _ := xmltree.Parse(l.xml("a:rPr", declarations(nil), "")) // It is nil if the markup was bad, and then adds nothing.
	return run
}

// model is the one for a role. Where it has no run, that of the most similar role serves.
func (s textStyle) model(r role) model {
	m, found := s.models[r]
	for level := r.level; !found && level >= 0; level-- {
		for _, marker := range []marker{bullet, number, noMarker} {
			if other, ok := s.models[role{level, marker}]; ok && !found {
				m.run, found = other.run, true
			}
		}
	}
	return m
}

// inherited lists the properties that a level has from the list styles, the nearest first.
func (s textStyle) inherited(level int) []*xmltree.Node { return drawing.Levels(level, s.lists) }

// firstListLevel is where lists start. Many firms keep the first level for plain text.
func (s textStyle) firstListLevel() int {
	for level := range 3 {
		if _, used := s.models[role{level, bullet}]; used || markerOf(drawing.BulletIn(s.inherited(level))) == bullet {
			return level
		}
	}
	return 0
}

// metrics are what decides the room that a paragraph takes, in points.
type metrics struct {
	size, margin, hanging float64
	// These are shares of the size: the height of a line, the room around the paragraph, and the width of an average character.
	leading, spacing, character float64
}

func (s textStyle) metrics(level int, m model) metrics {
	chain, runs := append([]*xmltree.Node{m.paragraph}, s.inherited(level)...), []*xmltree.Node{m.run}
	for _, n := range chain[1:] {
		runs = append(runs, n.Child("a:defRPr"))
	}
	out := metrics{
		size:   min(max(float64(firstWith(runs, "sz").Int("sz", 1800))/100, 1), 400),
		margin: points(firstWith(chain, "marL"), "marL", 0), hanging: -points(firstWith(chain, "indent"), "indent", 0), character: characterWidth,
	}
	lines := func(name string, otherwise float64) float64 {
		switch spacing := firstChild(chain, name).First(); spacing.Name() {
		case "a:spcPct":
			return leading * drawing.Percent(spacing.Attr("val")) / 100
		case "a:spcPts":
			return float64(spacing.Int("val", 0)) / 100 / out.size
		}
		return otherwise
	}
	out.leading, out.spacing = lines("a:lnSpc", leading), lines("a:spcBef", 0)+lines("a:spcAft", 0)
	if firstWith(runs, "b").Bool("b") {
		out.character *= 1.15
	}
	if firstWith(runs, "cap").Attr("cap") == "all" {
		out.character *= 1.3
	}
	return out
}

// firstWith is the first element that has an attribute, or nil.
func firstWith(all []*xmltree.Node, attribute string) *xmltree.Node {
	if at := slices.IndexFunc(all, func(n *xmltree.Node) bool { return n.Attr(attribute) != "" }); at >= 0 {
		return all[at]
	}
	return nil
}

// firstChild is the first child, of any of the elements, whose name is one of those given.
func firstChild(all []*xmltree.Node, names ...string) *xmltree.Node {
	for _, n := range all {
		for child := range n.Children() {
			if slices.Contains(names, child.Name()) {
				return child
			}
		}
	}
	return nil
}

// attributes writes those of the named ones that an element has.
func attributes(n *xmltree.Node, names ...string) string {
	return inheritedAttributes([]*xmltree.Node{n}, names...)
}

func inheritedAttributes(chain []*xmltree.Node, names ...string) (xml string) {
	for _, name := range names {
		if n := firstWith(chain, name); n != nil {
			xml += " " + name + `="` + xmltree.Escape(n.Attr(name)) + `"`
		}
	}
	return xml
}

// A look is what new text takes from an a:rPr, as markup. It leaves out what belongs
// to the words themselves, such as a link, a highlight or a stroke through them.
type look struct {
	language, size, bold, italic, others string // attributes
	paint, latin, scripts                string // children
}

// lookOf reads a:rPr elements and their like, the nearest first.
func lookOf(chain ...*xmltree.Node) look {
	child := func(names ...string) string { return portable(firstChild(chain, names...), nil) }
	l := look{
		language: inheritedAttributes(chain, "lang"), size: inheritedAttributes(chain, "sz"),
		bold: inheritedAttributes(chain, "b"), italic: inheritedAttributes(chain, "i"), others: inheritedAttributes(chain, "kern", "cap", "spc"),
		paint:   child("a:ln") + child("a:noFill", "a:solidFill", "a:gradFill", "a:pattFill") + child("a:effectLst"),
		scripts: child("a:ea") + child("a:cs"),
	}
	if !drawing.IsSymbolFont(firstChild(chain, "a:latin").Attr("typeface")) {
		l.latin = child("a:latin")
	}
	return l
}

func (l look) xml(name, attributes, children string) string {
	return "<" + name + l.language + l.size + l.bold + l.italic + l.others + attributes + ">" + l.paint + l.latin + l.scripts + children + "</" + name + ">"
}

// portable is an element as it can stand in another place: under our prefixes, and without
// extensions, which hold ids, or links. The function, unless it is nil, gives a picture its new r:embed.
func portable(n *xmltree.Node, embed func(blip *xmltree.Node) string) string {
	name := n.Name()
	if !strings.HasPrefix(name, "a:") && !strings.HasPrefix(name, "p:") || n.Local() == "extLst" || strings.HasPrefix(name, "a:hlink") {
		return ""
	}
	tag := "<" + name + n.OpeningTag()[1+len(n.SourceName()):]
	if name == "a:blip" {
		if tag = "<a:blip>"; embed != nil {
			tag = `<a:blip r:embed="` + embed(n) + `">`
		}
	}
	var content string
	if name == "a:t" {
		content = n.Inner()
	}
	for child := range n.Children() {
		content += portable(child, embed)
	}
	if content == "" {
		return strings.TrimSuffix(tag, ">") + "/>"
	}
	return tag + content + "</" + name + ">"
}
