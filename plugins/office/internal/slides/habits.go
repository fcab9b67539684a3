package slides

import (
	"cmp"
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// This file finds what an author puts on slide after slide, beyond what the layout gives.

func (l *layout) roots() (all []*xmltree.Node) {
	for _, user := range l.users {
		all = append(all, user.Root)
	}
	return all
}

func (l *layout) background() *xmltree.Node { return usualChild(l.roots(), "p:cSld", "p:bg") }

// ornaments are the pictures and the shapes without text, such as a logo or a band, that
// most of the layout's slides have in the same place.
func (l *layout) ornaments() (found []*xmltree.Node) {
	first, counts := map[string]*xmltree.Node{}, map[string]int{}
	for _, user := range l.users {
		seen := map[string]bool{}
		for shape := range user.Root.Child("p:cSld", "p:spTree").Children() {
			// A child of p:nvPr makes it a placeholder or a film, and a connector may be tied to other shapes.
			if !slices.Contains([]string{"p:sp", "p:pic", "p:cxnSp"}, shape.Name()) || hasText(shape) ||
				portable(shape.First().Child("p:nvPr").First(), nil) != "" || cmp.Or(shape.Find("a:stCxn"), shape.Find("a:endCxn")) != nil {
				continue
			}
			key := shape.Child("p:spPr", "a:xfrm").XML() + shape.Child("p:spPr", "a:solidFill").XML() + user.Rels.ByID(shape.Find("a:blip").Rel("embed")).Target
			if seen[key] || shape.Name() == "p:pic" && !user.Package.Has(user.Rels.ByID(shape.Find("a:blip").Rel("embed")).Target) {
				continue
			}
			seen[key], first[key] = true, cmp.Or(first[key], shape)
			if counts[key]++; counts[key] == max(len(l.users)*2/3+1, 3) {
				found = append(found, first[key])
			}
		}
	}
	return found
}

// isRestyled reports whether the layout's slides owe much of their look to themselves.
func (l *layout) isRestyled() bool {
	look := lookOf(l.titleSlot.model(role{}).run)
	return l.background() != nil || l.ornaments() != nil || look.paint+look.latin != ""
}

// plainTitle makes a title start from the look of a text box.
var plainTitle, _ = xmltree.Parse(`<p:txBody` + declarations(nil) + `><a:bodyPr lIns="91440" tIns="45720" rIns="91440" bIns="45720" anchor="t"/>` +
	`<a:lstStyle><a:lvl1pPr algn="l"><a:defRPr sz="1800" b="0" cap="none">` +
	`<a:solidFill><a:schemeClr val="tx1"/></a:solidFill><a:latin typeface="+mn-lt"/></a:defRPr></a:lvl1pPr></a:lstStyle></p:txBody>`)

// imitate prepares a layout without a body for slides that are built from text boxes. It
// takes the highest text of each for its title and the others for its body, and reports
// whether they have a look of their own.
func (l *layout) imitate(whole frame) bool {
	var titles, runs []*xmltree.Node
	for _, user := range l.users {
		texts := slices.DeleteFunc(slices.Collect(user.Root.Child("p:cSld", "p:spTree").All("p:sp")), func(n *xmltree.Node) bool {
			return !hasText(n) || isFooter(placeholder(n))
		})
		height := func(n *xmltree.Node) float64 {
			if isTitle(placeholder(n)) {
				return -whole.height
			}
			return frameOf(user.transform(n)).y
		}
		slices.SortStableFunc(texts, func(a, b *xmltree.Node) int { return cmp.Compare(height(a), height(b)) })
		if len(texts) == 0 || height(texts[0]) > whole.height/5 {
			continue
		}
		titles = append(titles, texts[0])
		for _, shape := range texts[1:] {
			const caption = 1200 // and what is smaller
			if run := modelOf(shape.Find("a:p")).run; run.Int("sz", 1800) > caption {
				runs = append(runs, run)
			}
		}
	}
	if len(titles) < 2 {
		return false
	}
	title := l.slot(l.title, "title", titles, titleShare.of(whole))
	if placeholder(titles[0]) == nil {
		title.own = plainTitle.Child("a:lstStyle")
		title.lists = append([]*xmltree.Node{title.own}, title.lists...)
		if title.body.Attr("anchor") == "" {
			title.body, title.insets = plainTitle.Child("a:bodyPr"), insetsOf(nil)
		}
	}
	// The text boxes have any size and place, so the body gets the room below the title.
	body, room := l.slot(nil, "body", nil, whole), bodyShare.of(whole)
	body.models[role{}] = model{run: usualRun(runs)}
	body.x = min(max(title.x, room.x/2), whole.width/3)
	body.y = min(title.bottom()+gap, whole.height/3)
	body.width, body.height = max(whole.width-body.x-min(body.x, room.x), 1), max(room.bottom()-body.y, 1)
	l.titleSlot, l.bodySlot = title, body
	return l.isRestyled()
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
