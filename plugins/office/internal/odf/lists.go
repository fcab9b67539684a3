package odf

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/numeral"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

const levels = 10

// A marker is what stands in front of a paragraph.
type marker struct {
	depth  int
	label  string
	bullet bool
}

// A count holds the numbers that a list has reached, by level.
type count struct {
	numbers [levels]int
	started [levels]bool
}

// lists holds the counts that a later list may continue.
type lists struct {
	// counts has them by a list's id, and by its style for the latest list in that.
	counts   map[listName]*count
	headings count
}

type listName struct{ id, style string }

// continued is the count of that name, or else a new one.
func (l *lists) continued(name listName) *count {
	if l.counts == nil {
		l.counts = map[listName]*count{}
	}
	if l.counts[name] == nil {
		l.counts[name] = &count{}
	}
	return l.counts[name]
}

// A sequence is a list with the lists inside it.
type sequence struct {
	*count
	style string
}

func (s *story) list(out *markdown.Draft, n *xmltree.Node, outer *sequence, level int) {
	q := sequence{style: n.Attr("style-name")}
	if outer != nil {
		q = sequence{outer.count, cmp.Or(q.style, outer.style)}
	} else {
		if q.style == "" {
			q.style = s.styles.setting("paragraph", cmp.Or(n.Find("text:p"), n.Find("text:h")).Attr("style-name"), "list-style-name")
		}
		q.count = s.countOf(n, q.style)
	}
	for item := range n.Children() {
		labelled := item.Name() != "text:list-item" // The other kind is a header, which has no label.
		for c := range item.Children() {
			switch {
			case c.Name() == "text:list":
				s.list(out, c, &q, min(level+1, levels-1))
				labelled = true
			case isParagraph(c) && !labelled:
				style := s.styles.byName[styleName{"list", cmp.Or(item.Attr("style-override"), q.style)}]
				s.paragraph(out, c, q.next(style, level, item.Int("start-value", -1)))
				labelled = true
			case isParagraph(c):
				s.paragraph(out, c, marker{})
			default:
				s.block(out, c)
			}
		}
	}
}

// countOf is the count of a list that is inside no other.
func (s *story) countOf(n *xmltree.Node, style string) *count {
	c := &count{}
	if id := n.Attr("continue-list"); id != "" {
		c = s.continued(listName{id: id})
	} else if n.Bool("continue-numbering") {
		c = s.continued(listName{style: style})
	}
	s.continued(listName{style: style})
	s.counts[listName{style: style}] = c
	if id := n.Attr("id"); id != "" {
		s.counts[listName{id: id}] = c
	}
	return c
}

func (s *story) numberedParagraph(out *markdown.Draft, n *xmltree.Node) {
	c, style := s.continued(listName{id: n.Attr("list-id")}), s.styles.byName[styleName{"list", n.Attr("style-name")}]
	s.paragraph(out, cmp.Or(n.Child("text:p"), n.Child("text:h")), c.next(style, levelOf(n, "level"), n.Int("start-value", -1)))
}

func levelOf(n *xmltree.Node, attribute string) int {
	return min(max(n.Int(attribute, 1), 1), levels) - 1
}

// headingLabel numbers a heading that is in no list.
func (s *story) headingLabel(n *xmltree.Node) marker {
	if n.Name() != "text:h" || n.Bool("is-list-header") || s.styles.outline == nil {
		return marker{}
	}
	for style := range s.styles.lineage("paragraph", n.Attr("style-name")) {
		if strings.Contains(style.StartTag(), `:list-style-name=""`) { // which takes it out of the numbering
			return marker{}
		}
	}
	level, start := levelOf(n, "outline-level"), -1
	if n.Bool("restart-numbering") {
		s.headings.started[level], start = false, n.Int("start-value", -1)
	}
	return marker{label: s.headings.next(s.styles.outline, level, start).label}
}

// next counts an item, whose number is start unless that is negative.
func (c *count) next(style *xmltree.Node, level, start int) marker {
	var styles [levels]*xmltree.Node
	for n := range style.Children() {
		styles[levelOf(n, "level")] = n
	}
	for i := range levels {
		switch {
		case i > level:
			c.started[i] = false
		case !c.started[i]:
			c.numbers[i], c.started[i] = styles[i].Int("start-value", 1), true
		case i == level:
			c.numbers[i]++
		}
	}
	if start >= 0 {
		c.numbers[level] = start
	}
	own := styles[level]
	if own.Name() != "text:list-level-style-number" && own.Name() != "text:outline-level-style" {
		return marker{depth: level, bullet: true}
	}
	number := func(i int) string { return numberIn(styles[i].Attr("num-format"), c.numbers[i]) }
	label := drawing.Clip(own.Attr("num-list-format"), 100) // LibreOffice's, such as "%1%.%2%)"
	for i := range level + 1 {
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1)+"%", number(i))
	}
	if label == "" {
		var parts []string
		for i := max(level+1-own.Int("display-levels", 1), 0); i <= level; i++ {
			if part := number(i); part != "" {
				parts = append(parts, part)
			}
		}
		label = own.Attr("num-prefix") + strings.Join(parts, ".") + own.Attr("num-suffix")
	}
	return marker{depth: level, label: strings.TrimSpace(label)}
}

// numberFormats gives Word's names for the formats, which OpenDocument names by their first number.
var numberFormats = map[string]string{
	"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "01": "decimalZero",
	"а": "russianLower", "А": "russianUpper", "一": "chineseCounting", "①": "decimalEnclosedCircle", "א": "hebrew1",
}

func numberIn(format string, n int) string {
	if format == "" {
		return ""
	}
	first, _, _ := strings.Cut(format, ",")
	return numeral.Format(n, numberFormats[first])
}
