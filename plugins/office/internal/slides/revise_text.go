package slides

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// A body is the paragraphs of one shape or cell, which are being changed.
type body struct {
	writer
	page
	node       *xmltree.Node
	paragraphs []*xmltree.Node
	number     int // of its slide
}

func (s *search) body(n *xmltree.Node) body {
	part := s.sources[n.Root()]
	b := body{writer: writer{presentation: s.presentation, part: part.Name}, page: page{Source: part}, node: n, number: s.numbers[n.Root()]}
	if n.Root().Name() == "p:sld" {
		b.page = s.page(part)
	}
	b.paragraphs = slices.Collect(n.All("a:p"))
	return b
}

func (b body) shape() *xmltree.Node { return b.node.Parent() }

// styleAt takes for each role the model of the nearest paragraph that has it.
func (b body) styleAt(at int) textStyle {
	style := textStyle{lists: b.listStyles(b.shape()), models: map[role]model{}}
	for distance := len(b.paragraphs); distance >= 0; distance-- {
		for _, i := range []int{at + distance, at - distance} {
			if i >= 0 && i < len(b.paragraphs) && (hasText(b.paragraphs[i]) || !hasText(b.node)) {
				style.models[roleOf(b.paragraphs[i], style.lists)] = modelOf(b.paragraphs[i])
			}
		}
	}
	return style
}

// insert adds paragraphs beside another. Without at, they go at the start or the end of a
// slide's body, and without slide too they make slides at the start or the end.
func (p *presentation) insert(r *paged.Revision, op paged.Operation) error {
	after := op.Op == "insert_after"
	if op.At == "" && (op.Slide == nil || *op.Slide == 0) {
		if op.Slide = nil; !after {
			op.Slide = new(0)
		}
		return p.addSlide(r, op)
	}
	s, err := p.search(op.Slide)
	if err != nil {
		return err
	}
	anchor, after, err := s.anchor(op, after)
	if err != nil {
		return err
	}
	b := s.body(anchor.Parent())
	at := slices.Index(b.paragraphs, anchor)
	style := b.styleAt(at)
	units, err := style.newParagraphs(*op.Text, roleOf(anchor, style.lists))
	if err != nil {
		return err
	}
	xml := b.text(style, units, 1)
	if !hasText(b.node) {
		return b.replace(r, 0, len(b.paragraphs), xml, len(units))
	}
	if after { // An item keeps the items below it.
		for at++; at < len(b.paragraphs) && drawing.Level(b.paragraphs[at]) > max(drawing.Level(anchor), units[0].role.level) && units[0].role.level <= drawing.Level(anchor); {
			at++
		}
	}
	return b.replace(r, at, at, xml, len(units), b.keepNumbers(style, at, units)...)
}

// keepNumbers makes numbered lists count on after new paragraphs, where they would start again.
func (b body) keepNumbers(style textStyle, at int, units []unit) (edits []xmltree.Edit) {
	broken := listLevels // The lists of this level and deeper are interrupted.
	var next [listLevels]int
	for _, p := range b.paragraphs[:at] {
		if r := roleOf(p, style.lists); hasText(p) {
			if clear(next[r.level+1:]); r.marker != number {
				next[r.level] = 0
			} else {
				next[r.level] = max(next[r.level], drawing.Bullet(p, style.lists).Int("startAt", 1)) + 1
			}
		}
	}
	for _, u := range units {
		if u.role.marker != number {
			broken = min(broken, u.role.level)
		} else if next[u.role.level] > 0 && u.role.level < broken {
			next[u.role.level]++
		}
	}
	for _, p := range b.paragraphs[at:] {
		r, own := roleOf(p, style.lists), p.Child("a:pPr", "a:buAutoNum")
		if !hasText(p) {
			continue
		}
		if clear(next[r.level+1:]); r.marker != number {
			next[r.level] = 0
		} else if own != nil && r.level >= broken && next[r.level] > 0 {
			edits = append(edits, own.Replace(fmt.Sprintf(`<a:buAutoNum%s startAt="%d"/>`, attributes(own, "type"), next[r.level])))
		}
	}
	return edits
}

// anchor is the paragraph that new ones go before or after. What follows a title starts the slide's body.
func (s *search) anchor(op paged.Operation, after bool) (_ *xmltree.Node, isAfter bool, err error) {
	var root *xmltree.Node
	if op.At != "" {
		found, err := s.find("at", op.At, "a:p")
		if err != nil || !isTitle(placeholder(found.Parent().Parent())) {
			return found, after, err
		}
		if !after {
			return nil, false, sdk.Errorf(sdk.InvalidArgument, "at is in a slide's title, and nothing comes before that").WithHint("use add_slide for a new slide")
		}
		root, after = found.Root(), false
	}
	for candidate := range s.numbers {
		if root == nil && candidate.Name() == "p:sld" {
			root = candidate
		}
	}
	for shape := range root.Child("p:cSld", "p:spTree").All("p:sp") {
		paragraphs := slices.Collect(shape.Child("p:txBody").All("a:p"))
		if ph := placeholder(shape); ph != nil && paragraphs != nil && slices.Contains([]string{"obj", "body", "subTitle"}, placeholderType(ph)) {
			return paragraphs[map[bool]int{true: len(paragraphs) - 1}[after]], after, nil
		}
	}
	return nil, false, sdk.Errorf(sdk.InvalidArgument, "the slide has no placeholder for text").WithHint("send at with text that is on it below the title, or use add_slide")
}

// newParagraphs parses text that goes beside a paragraph. Its list starts at that paragraph's level,
// unless it is indented as read_file shows the deeper levels.
func (s textStyle) newParagraphs(text string, beside role) ([]unit, error) {
	const step = 4
	text = strings.TrimLeft(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	level, indent := s.firstListLevel(), text[:len(text)-len(strings.TrimLeft(text, " "))]
	if indent != "" {
		level, text = max(len(indent)/step, 1), strings.ReplaceAll("\n"+text, "\n"+indent, "\n")
	} else if beside.marker != noMarker {
		level = beside.level
	}
	blocks := markdown.Parse(text)
	var units []unit
	for _, u := range (slot{textStyle: s}).unitsOf(blocks, level) {
		switch u.kind {
		case textBox:
			units = append(units, u)
		case codeBox:
			units = append(units, s.textUnit(u.block, u.spans, level))
		default:
			return nil, refusal("a table or a picture cannot go between the paragraphs of a slide").WithHint("put it on a new slide, with add_slide")
		}
	}
	if units == nil {
		return nil, sdk.Errorf(sdk.InvalidArgument, "text has nothing to insert")
	}
	return units, nil
}

func (p *presentation) delete(r *paged.Revision, op paged.Operation) error {
	s, err := p.search(op.Slide)
	if err != nil {
		return err
	}
	first, err := s.find("at", op.At, "a:p")
	last := first
	if err == nil && op.Through != "" {
		last, err = s.find("through", op.Through, "a:p")
	}
	if err != nil {
		return err
	}
	b := s.body(first.Parent())
	from, to := slices.Index(b.paragraphs, first), slices.Index(b.paragraphs, last)
	switch {
	case to < 0:
		return sdk.Errorf(sdk.InvalidArgument, "at and through are not in the same text box or cell").WithHint("delete from each by itself, or use delete_row or delete_slide")
	case to < from:
		return sdk.Errorf(sdk.InvalidArgument, "through comes before at")
	case to-from+1 == len(b.paragraphs): // A text body must have a paragraph.
		m := modelOf(first)
		return b.replace(r, from, to+1, b.paragraph(b.copy(m.paragraph), nil, lookOf(m.run)), 1)
	}
	return b.replace(r, from, to+1, "", 0)
}

// replace puts so many new paragraphs in the place of those from one index up to another, and makes any other edits.
func (b body) replace(r *paged.Revision, from, to int, xml string, count int, edits ...xmltree.Edit) error {
	if from == len(b.paragraphs) {
		edits = append(edits, b.paragraphs[from-1].After(xml))
	} else {
		edits = append(edits, b.paragraphs[from].Before(xml))
	}
	for _, p := range b.paragraphs[from:to] {
		edits = append(edits, p.Replace(""))
	}
	if b.node.Name() == "p:txBody" {
		timing := retime(b.shape(), from, to, count)
		if len(timing) > 0 && from == to {
			r.Note("new paragraphs on slide %d are not animated, as those around them are", b.number)
		}
		edits = append(append(edits, timing...), b.refit(r, from, to, xml)...)
	}
	return b.change(b.Source, edits...)
}
