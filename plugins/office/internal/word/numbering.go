package word

import (
	"cmp"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/numeral"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

const listLevels = 9

// numbering holds a document's lists. Word stores no item's number, so they are
// counted as the paragraphs go by.
type numbering struct {
	styles              *styles
	instances, abstract map[int]*xmltree.Node
	lists               map[int]*list
}

// list is a w:num: an abstract list with its overrides.
type list struct {
	id, abstract int
	levels       [listLevels]listLevel
}

type listLevel struct {
	format, text, style string
	start, indent       int
	// restarts is set if the list begins anew here, and does not continue the
	// others that are made from its abstract list.
	restarts bool
	// restartAfter is the deepest level, from 1, whose items reset this one.
	restartAfter int
	legal        bool
}

// counters is the state of the lists in one story.
type counters struct {
	byAbstract map[int]*[listLevels]counter
	begun      map[[2]int]bool // by list and level
}

type counter struct {
	value   int
	running bool
}

func newCounters() *counters {
	return &counters{byAbstract: map[int]*[listLevels]counter{}, begun: map[[2]int]bool{}}
}

func newNumbering(root *xmltree.Node, styles *styles) *numbering {
	n := &numbering{styles, map[int]*xmltree.Node{}, map[int]*xmltree.Node{}, map[int]*list{}}
	for c := range root.All("w:num") {
		n.instances[c.Int("numId", -1)] = c
	}
	for c := range root.All("w:abstractNum") {
		n.abstract[c.Int("abstractNumId", -1)] = c
	}
	return n
}

// list is nil for an id that names none.
func (n *numbering) list(id int) *list {
	instance := n.instances[id]
	if id == 0 || instance == nil {
		return nil
	}
	if l := n.lists[id]; l != nil {
		return l
	}
	l := &list{id: id, abstract: instance.Child("w:abstractNumId").Int("val", -1)}
	if style := value(n.abstract[l.abstract], "w:numStyleLink"); style != "" {
		linked := n.instances[n.styles.resolve(style, 0).paragraph.list]
		l.abstract = linked.Child("w:abstractNumId").Int("val", l.abstract)
	}
	for definition := range n.abstract[l.abstract].All("w:lvl") {
		if at := definition.Int("ilvl", -1); at >= 0 && at < listLevels {
			l.levels[at].define(definition)
		}
	}
	for override := range instance.All("w:lvlOverride") {
		if at := override.Int("ilvl", -1); at >= 0 && at < listLevels {
			level := &l.levels[at]
			level.define(override.Child("w:lvl"))
			if start := override.Child("w:startOverride"); start != nil {
				level.start, level.restarts = start.Int("val", 0), true
			}
		}
	}
	n.lists[id] = l
	return l
}

func (l *listLevel) define(n *xmltree.Node) {
	if n == nil {
		return
	}
	format := n.Find("w:numFmt") // A custom one is inside alternate content.
	*l = listLevel{
		format:       cmp.Or(format.Attr("val"), "decimal"),
		text:         drawing.Clip(value(n, "w:lvlText"), 100),
		style:        value(n, "w:pStyle"),
		start:        n.Child("w:start").Int("val", l.start),
		indent:       n.Child("w:pPr", "w:ind").Int("left", 0),
		restartAfter: n.Child("w:lvlRestart").Int("val", listLevels),
		legal:        on(n.Child("w:isLgl")),
	}
	if l.format == "custom" && strings.HasPrefix(format.Attr("format"), "0") {
		l.format = "decimalZero"
	}
}

func (l *listLevel) isBullet() bool { return l.format == "bullet" || l.format == "" }

// marker is what stands in front of a list item.
type marker struct {
	depth  int
	label  string
	bullet bool
}

// next counts a paragraph and gives its marker. It is the zero value for a
// paragraph that shows none.
func (n *numbering) next(state *counters, f paragraphFormat) marker {
	l := n.list(f.list)
	if l == nil {
		return marker{}
	}
	depth := l.depthOf(f)
	counts := state.byAbstract[l.abstract]
	if counts == nil {
		counts = new([listLevels]counter)
		state.byAbstract[l.abstract] = counts
	}
	for i := range counts {
		c, level := &counts[i], &l.levels[i]
		if i > depth {
			c.running = c.running && depth >= level.restartAfter
			continue
		}
		if key := [2]int{l.id, i}; level.restarts && i == depth && !state.begun[key] {
			state.begun[key], c.running = true, false
		}
		if !c.running { // A level that was skipped counts as having had its first item.
			*c = counter{level.start, true}
		} else if i == depth {
			c.value++
		}
	}
	if l.levels[depth].isBullet() {
		return marker{depth: depth, bullet: true}
	}
	return marker{depth: depth, label: l.label(depth, counts)}
}

func (l *list) depthOf(f paragraphFormat) int {
	if f.level >= 0 {
		return min(f.level, listLevels-1)
	}
	for i := range l.levels {
		if f.listStyle != "" && l.levels[i].style == f.listStyle {
			return i
		}
	}
	return 0
}

// label fills in a template such as "%1.%2)".
func (l *list) label(depth int, counts *[listLevels]counter) string {
	var label strings.Builder
	template := l.levels[depth].text
	for i := 0; i < len(template); i++ {
		if template[i] != '%' || i+1 == len(template) || template[i+1] < '1' || template[i+1] > '9' {
			label.WriteByte(template[i])
			continue
		}
		i++
		at := int(template[i] - '1')
		format := l.levels[at].format
		if format == "none" || format == "bullet" || at > depth {
			continue
		}
		if l.levels[depth].legal && format != "decimalZero" {
			format = "decimal"
		}
		label.WriteString(numeral.Format(counts[at].value, format))
	}
	return strings.TrimSpace(label.String())
}
