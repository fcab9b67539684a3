package word

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// plainStyle is that of text that is no link, and is not struck, raised or lowered.
var plainStyle markdown.Style

// A look is how a new paragraph is formatted: like one that the document has, or by a style alone.
type look struct {
	// settings is the w:pPr of that paragraph, and run the w:rPr of its text.
	settings, run *xmltree.Node
	// set and setInRuns hold the properties that are laid over those, by name. An empty one is left out.
	set, setInRuns map[string]string
	format         paragraphFormat
	label          string // that such a paragraph gets, such as "(a)"
}

// with is the look with a paragraph property set, given the attributes of its element.
func (l look) with(local, attributes string) look {
	return l.withXML(local, "<w:"+local+attributes+"/>")
}

func (l look) withXML(local, xml string) look {
	l.set = joined(l.set, map[string]string{"w:" + local: xml})
	return l
}

func joined(a, b map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, a)
	maps.Copy(all, b)
	return all
}

func val(value string) string { return ` w:val="` + xmltree.Escape(value) + `"` }

// These are about one paragraph's place or one stretch of text, and do not carry over to others.
var (
	ownSettings = map[string]string{"w:pageBreakBefore": "", "w:framePr": "", "w:divId": "", "w:rPr": "", "w:sectPr": ""}
	ownInRuns   = map[string]string{"w:vanish": "", "w:specVanish": "", "w:strike": "", "w:dstrike": "", "w:vertAlign": "", "w:position": "", "w:highlight": "", "w:rtl": ""}
)

// look is that of the paragraph, and of most of its text.
func (e *entry) look() look {
	l := look{settings: e.Node.Child("w:pPr"), run: e.Node.Child("w:pPr", "w:rPr"), format: e.format, label: e.marker.label}
	lengths, most := map[string]int{}, 0
	for _, piece := range e.Pieces {
		run := piece.Node.Parent()
		properties := run.Child("w:rPr")
		if piece.Object || piece.Sealed || piece.Style != plainStyle || run.Parent().Name() == "w:hyperlink" || value(properties, "w:rStyle") == placeholderStyle {
			continue
		}
		if lengths[properties.XML()] += len(strings.TrimSpace(piece.Text)); lengths[properties.XML()] > most {
			l.run, most = properties, lengths[properties.XML()]
		}
	}
	return l
}

func (e *entry) blank() bool {
	return !e.Holds && strings.TrimSpace(e.Text()) == "" && !slices.ContainsFunc(e.Pieces, isObject)
}

// isSpacer reports whether there is a paragraph, and it is no more than an empty line.
func (e *entry) isSpacer() bool {
	return e != nil && e.blank() && !e.RunsOn && !e.format.special() && e.Node.Find("w:r") == nil && e.Node.Find("w:sectPr") == nil
}

func (e *entry) isItem() bool {
	return e.format.heading == 0 && (e.marker.bullet || e.marker.label != "")
}

// models finds, among a document's paragraphs, those that new ones should look like.
type models struct {
	styles *styles
	// all holds the paragraphs of one story, and near those of the text that is written in,
	// the nearest first. In a template no place is nearer than another, and near is nil.
	all, near []*entry
}

// modelsAround has the paragraphs beside an entry: those of its cell or text box, or else
// the ones that are in neither.
func (d *document) modelsAround(anchor *entry) models {
	m := models{styles: d.styles}
	root := anchor.Node.Root()
	for _, e := range d.outline {
		if root.Holds(e.Node) && !e.RunsOn {
			m.all = append(m.all, e)
		}
	}
	distance := func(e *entry) int {
		at := e.Node.Start() - anchor.Node.Start()
		if at > 0 {
			return 2 * at // What comes before is more likely of the same chapter.
		}
		return -at
	}
	slices.SortStableFunc(m.all, func(a, b *entry) int { return distance(a) - distance(b) })
	for _, e := range m.all {
		if frameOf(e.Node) == frameOf(anchor.Node) {
			m.near = append(m.near, e)
		}
	}
	return m
}

func (d *document) modelsOfTemplate() models {
	m := models{styles: d.styles}
	for _, e := range d.outline {
		if d.main.Root.Holds(e.Node) && !e.RunsOn {
			m.all = append(m.all, e)
		}
	}
	return m
}

// frameOf is the cell or text box that an element is in, or nil.
func frameOf(n *xmltree.Node) *xmltree.Node {
	for n = n.Parent(); n != nil && n.Name() != "w:tc" && n.Name() != "w:txbxContent"; {
		n = n.Parent()
	}
	return n
}

// suitable lists up to so many paragraphs with text that pass a test.
func (m models) suitable(most int, test func(*entry) bool) []*entry {
	from := m.near
	if from == nil {
		from = m.all
	}
	var found []*entry
	for _, e := range from {
		if len(found) < most && (m.near != nil || frameOf(e.Node) == nil) && strings.TrimSpace(e.Text()) != "" && test(e) {
			found = append(found, e)
		}
	}
	return found
}

// sample is how many paragraphs are compared to find the usual look.
const sample = 60

// pick is the nearest paragraph that passes a test or, in a template, one of the most common look.
func (m models) pick(test func(*entry) bool) *entry {
	most := sample
	if m.near != nil {
		most = 1
	}
	e, _ := commonest(m.suitable(most, test), func(*entry) int { return 1 })
	return e
}

// commonest is the first entry of the look that has the most weight, and that weight.
func commonest(entries []*entry, weight func(*entry) int) (best *entry, most int) {
	first, weights := map[string]*entry{}, map[string]int{}
	for _, e := range entries {
		l := e.look()
		key := paragraphSettings(l.settings) + overlay(l.run, runOrder, map[string]string{"w:lang": "", "w:noProof": ""})
		first[key] = cmp.Or(first[key], e)
		if weights[key] += weight(e); weights[key] > most {
			best, most = first[key], weights[key]
		}
	}
	return best, most
}

// prose is a paragraph of the usual body text, or nil. The nearest will do if it is long
// enough to be typical, and a template's few words of sample text do not count.
func (m models) prose() *entry {
	const enough = 200
	if m.near != nil && len(m.near[0].Text()) >= enough && m.isProse(m.near[0]) {
		return m.near[0]
	}
	e, length := commonest(m.suitable(sample, m.isProse), func(e *entry) int { return len(e.Text()) })
	if m.near == nil && length < enough {
		return nil
	}
	return e
}

func (m models) isProse(e *entry) bool {
	name := m.styleName(e)
	return e.format.role == prose && e.format.heading == 0 && !e.isItem() && !e.generated && !m.posesAsHeading(e) &&
		!slices.Contains([]string{"subtitle", "caption", "toc heading"}, name) && !strings.HasPrefix(name, "toc ")
}

func (m models) styleName(e *entry) string {
	return strings.ToLower(value(m.styles.byID[value(e.Node.Child("w:pPr"), "w:pStyle")], "w:name"))
}

func (m models) isHeading(e *entry) bool { return e.format.heading > 0 && m.styleName(e) != "title" }

// posesAsHeading reports whether a paragraph is a short line in bold, as people write who use no styles.
func (m models) posesAsHeading(e *entry) bool {
	const longest = 100
	text := strings.TrimSpace(e.Text())
	return e.format.heading == 0 && frameOf(e.Node) == nil && text != "" && len(text) < longest && !strings.ContainsAny(text, "\t\n") && m.isBold(e)
}

// isBold reports whether all of a paragraph's text is.
func (m models) isBold(e *entry) bool {
	for _, piece := range e.Pieces {
		if !piece.Object && strings.TrimSpace(piece.Text) != "" && !m.styles.run(dialectOf(e.Paragraph).runs, piece.Node.Parent().Child("w:rPr")).bold {
			return false
		}
	}
	return true
}

// heading is a heading of the level, or nil. If the document has none at all, it may
// be one of several lines that pose as headings.
func (m models) heading(level int) *entry {
	if slices.ContainsFunc(m.all, m.isHeading) {
		return m.pick(func(e *entry) bool { return e.format.heading == level && m.isHeading(e) })
	}
	if e, count := commonest(m.suitable(sample, m.posesAsHeading), func(*entry) int { return 1 }); count > 1 {
		return e
	}
	return nil
}

// table is one with a header, a body and lines to see, or nil.
func (m models) table() *xmltree.Node {
	tried := map[*xmltree.Node]bool{nil: true}
	for _, e := range m.all {
		table := e.Node.Ancestor("w:tbl")
		if tried[table] {
			continue
		}
		tried[table] = true
		rows := unwrapped(nil, table, "w:tr")
		if len(rows) < 2 || len(cellsOf(rows[0])) < 2 || len(cellsOf(rows[0])) != len(cellsOf(rows[1])) {
			continue
		}
		if slices.ContainsFunc([]*xmltree.Node{table.Child("w:tblPr"), rows[1], m.styles.byID[value(table.Child("w:tblPr"), "w:tblStyle")]}, hasLines) {
			return table
		}
	}
	return nil
}

func hasLines(n *xmltree.Node) bool {
	for line := range n.Walk() {
		if strings.HasSuffix(line.Parent().Name(), "Borders") && line.Attr("val") != "nil" && line.Attr("val") != "none" {
			return true
		}
	}
	return false
}
