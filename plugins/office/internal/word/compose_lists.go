package word

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// lists is what a composer knows of the lists that it writes.
type lists struct {
	// joins holds the new items that join a list of the document.
	joins map[*markdown.Block]junction
	// outer is the look of the last item that is inside no other.
	outer look
	// begun holds the look of each list's first item, by [markdown.Item].List.
	begun map[int]look

	part                 sidePart
	lastAbstract, lastID int
	// ownAbstract holds the ids of our own definitions, by whether they are ordered. All
	// bulleted lists share one w:num.
	ownAbstract          map[bool]int
	bullets              int
	abstracts, instances strings.Builder
}

// A junction is where new items join a list: beside an item, and at a depth.
type junction struct {
	item  *entry
	depth int
}

func (c *composer) item(b *markdown.Block) look {
	depth := min(b.Indent, listLevels) - 1
	if j, joins := c.lists.joins[b]; joins {
		depth = min(depth+j.depth, listLevels-1)
		if c.lists.outer = j.item.look(); b.Indent == 1 && depth == j.item.marker.depth {
			return c.lists.outer
		}
	} else if depth == 0 {
		c.lists.outer = c.begin(b, func() look { return c.newList(b) })
		return c.lists.outer
	}
	if l, ok := c.atDepth(c.lists.outer, depth, b); ok {
		return l
	}
	l := c.ownItem(b, depth)
	outer := c.lists.outer
	if model := c.numbering.list(outer.format.list); model != nil {
		const step = 420
		left := outer.settings.Child("w:ind").Int("left", model.levels[model.depthOf(outer.format)].indent) + max(b.Indent-1, 1)*step
		return outer.with("ind", fmt.Sprintf(` w:left="%d" w:hanging="%d"`, left, step)).withXML("tabs", "").withXML("numPr", l.set["w:numPr"])
	}
	return l
}

// begin makes a list's look once, so that its items count on.
func (c *composer) begin(b *markdown.Block, start func() look) look {
	l, begun := c.lists.begun[b.Item.List]
	if !begun {
		if l = start(); c.lists.begun == nil {
			c.lists.begun = map[int]look{}
		}
		c.lists.begun[b.Item.List] = l
	}
	return l
}

// newList looks like a list that the document has, or like its style for lists.
func (c *composer) newList(b *markdown.Block) look {
	style := "List Bullet"
	if b.Item.Ordered {
		style = "List Number"
	}
	l := c.styles.look(c.styles.named(style, "paragraph"))
	if e := c.pick(func(e *entry) bool {
		shape := retext.Shape(e.marker.label)
		return e.isItem() && e.marker.depth == 0 && !c.posesAsHeading(e) && (e.marker.bullet && !b.Item.Ordered || b.Item.Ordered && (shape == "1." || shape == "1)"))
	}); e != nil {
		l = e.look()
	}
	if e := c.prose(); e != nil {
		l.run = e.look().run
	}
	model := c.numbering.list(l.format.list)
	switch {
	case model == nil || model.depthOf(l.format) != 0 || model.levels[0].isBullet() == b.Item.Ordered:
		return c.ownItem(b, 0)
	case !b.Item.Ordered:
		return l
	}
	// Word counts all lists of one definition together, so a list that starts afresh gets a copy.
	var levels strings.Builder
	for level := range c.numbering.abstract[model.abstract].All("w:lvl") {
		levels.WriteString(level.With(level.Rebuild(func(n *xmltree.Node) string {
			if n.Name() == "w:pStyle" {
				return ""
			}
			return n.XML()
		})))
	}
	return l.withXML("numPr", numbered(c.newInstance(c.newAbstract(levels.String()), 0, b.Item), 0))
}

// atDepth is the look of an item of the same list at another depth, if the list has one of that kind.
func (c *composer) atDepth(outer look, depth int, b *markdown.Block) (look, bool) {
	model := c.numbering.list(outer.format.list)
	if model == nil || model.levels[depth].format == "" || b.Indent > 1 && (model.levels[depth].isBullet() == b.Item.Ordered || b.Item.Start > 1) {
		return look{}, false
	}
	l := outer.withXML("ind", "").withXML("tabs", "")
	if style := model.levels[depth].style; c.styles.byID[style] != nil {
		l = c.styles.look(style)
	}
	if e := c.pick(func(e *entry) bool { return e.isItem() && e.format.list == model.id && e.marker.depth == depth }); e != nil {
		l = e.look()
	}
	// The outer item may be in a copy of the list.
	list := cmp.Or(outer.set["w:numPr"], numbered(model.id, 0))
	return l.withXML("numPr", strings.Replace(list, `w:val="0"`, `w:val="`+strconv.Itoa(depth)+`"`, 1)), true
}

// ownItem is the look of an item in a list of our own design.
func (c *composer) ownItem(b *markdown.Block, depth int) look {
	return c.begin(b, func() look {
		ordered, id := b.Item.Ordered, c.lists.bullets
		if c.openLists(); c.lists.ownAbstract[ordered] == 0 {
			c.lists.ownAbstract[ordered] = c.newAbstract(ownLevels(ordered))
		}
		if ordered || id == 0 {
			id = c.newInstance(c.lists.ownAbstract[ordered], depth, b.Item)
		}
		if !ordered {
			c.lists.bullets = id
		}
		var l look
		if e := c.prose(); e != nil {
			l = e.look().withXML("ind", "").withXML("tabs", "")
		}
		if l.settings.Child("w:pStyle") == nil { // or else that style may have the font
			l = look{run: l.run}.with("pStyle", val(c.styles.id("ListParagraph")))
		}
		return l.withXML("numPr", numbered(id, depth))
	})
}

func numbered(id, depth int) string {
	return fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, depth, id)
}

func ownLevels(ordered bool) string {
	var xml strings.Builder
	for level := range listLevels {
		format, text := "bullet", []string{"•", "–"}[level%2]
		if ordered {
			format, text = "decimal", fmt.Sprintf("%%%d.", level+1)
		}
		fmt.Fprintf(&xml, `<w:lvl w:ilvl="%d"><w:start w:val="1"/><w:numFmt w:val="%s"/><w:lvlText w:val="%s"/><w:lvlJc w:val="left"/>`+
			`<w:pPr><w:ind w:left="%d" w:hanging="420"/></w:pPr></w:lvl>`, level, format, text, (level+1)*indentStep)
	}
	return xml.String()
}

func (c *composer) openLists() {
	if l := &c.lists; l.ownAbstract == nil {
		l.part, l.ownAbstract = c.side("numbering", ""), map[bool]int{}
		l.lastAbstract, l.lastID = highest(l.part.root, "w:abstractNum", "abstractNumId"), highest(l.part.root, "w:num", "numId")
		for _, root := range c.stories { // A paragraph may name a list that is not defined.
			l.lastID = max(l.lastID, highest(root, "w:numId", "val"))
		}
	}
}

func (c *composer) newAbstract(levels string) int {
	c.openLists()
	c.lists.lastAbstract++
	fmt.Fprintf(&c.lists.abstracts, `<w:abstractNum w:abstractNumId="%d"><w:multiLevelType w:val="multilevel"/>%s</w:abstractNum>`, c.lists.lastAbstract, levels)
	return c.lists.lastAbstract
}

// newInstance makes a list that starts with the item.
func (c *composer) newInstance(abstract, depth int, item *markdown.Item) int {
	var start string
	if item.Ordered {
		start = fmt.Sprintf(`<w:lvlOverride w:ilvl="%d"><w:startOverride w:val="%d"/></w:lvlOverride>`, depth, item.Start)
	}
	c.lists.lastID++
	fmt.Fprintf(&c.lists.instances, `<w:num w:numId="%d"><w:abstractNumId w:val="%d"/>%s</w:num>`, c.lists.lastID, abstract, start)
	return c.lists.lastID
}

func (c *composer) storeLists() {
	if c.lists.instances.Len() > 0 {
		c.extend(c.lists.part, c.lists.abstracts.String(), "w:num", "w:numIdMacAtCleanup")
		c.extend(c.side("numbering", ""), c.lists.instances.String(), "w:numIdMacAtCleanup")
	}
}
