package slides

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// A search finds paragraphs and rows by their text, on slides and notes pages.
type search struct {
	*presentation
	editable *retext.Document
	markdown string
	// numbers holds that of the slide to which each searched part belongs, by its root.
	numbers map[*xmltree.Node]int
}

// search reads one slide, or all if the number is nil or 0.
func (p *presentation) search(only *int) (*search, error) {
	s := &search{presentation: p, editable: new(retext.Document), numbers: map[*xmltree.Node]int{}}
	if only != nil && *only != 0 {
		if _, err := p.index("slide", *only); err != nil {
			return nil, err
		}
	}
	p.main.Editable = s.editable
	var pages []string
	for i, entry := range p.slides {
		part, wanted := p.main.OpenOnce(entry.part), only == nil || *only == 0 || *only == i+1
		if !wanted {
			continue
		}
		pages = append(pages, strings.Join(p.slide(i+1, part).Lines(), "\n"))
		for root, source := range p.sources {
			if source == part || source.Name == part.Rels.First("notesSlide").Target {
				s.numbers[root] = i + 1
			}
		}
	}
	s.markdown = strings.Join(pages, "\n\n") + "\n"
	return s, p.main.Err
}

// find gives the one element of a name, a:p or a:tr, that holds an argument's text.
func (s *search) find(argument, text, name string) (*xmltree.Node, error) {
	holder := func(piece *retext.Piece) *xmltree.Node {
		if n := piece.Paragraph().Node; name != "a:p" {
			return n.Ancestor(name)
		}
		return piece.Paragraph().Node
	}
	m, err := s.editable.Locate(retext.Search{
		Argument: argument, Unit: map[string]string{"a:p": "paragraph", "a:tr": "row"}[name], Text: text,
		Holder: func(first, last *retext.Piece) *xmltree.Node {
			if n := holder(first); n == holder(last) && s.numbers[n.Root()] > 0 {
				return n
			}
			return nil
		},
	}, s.markdown)
	if failure := sdk.AsError(err); err != nil && failure.Code == sdk.Conflict {
		return nil, failure.WithHint("add some of the text around it, or send slide to look only there")
	}
	return m.Holder, err
}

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
	return b.replace(r, at, at, xml, len(units))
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

// replace puts so many new paragraphs in the place of those from one index up to another.
func (b body) replace(r *paged.Revision, from, to int, xml string, count int) error {
	var edits []xmltree.Edit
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

// refit shrinks text that has outgrown its shape, if that is set to do so, as PowerPoint
// would when someone types. Otherwise it tells of it.
func (b body) refit(r *paged.Revision, from, to int, xml string) []xmltree.Edit {
	added, err := xmltree.Parse("<a:txBody" + declarations(nil) + ">" + xml + "</a:txBody>")
	outer := frameOf(b.transform(b.shape()))
	if err != nil || !hasText(added) || outer.width == 0 || b.layout == nil {
		return nil
	}
	properties := b.bodyProperties(b.shape())
	area, fit := insetsOf(properties).inside(outer), firstChild(properties, "a:noAutofit", "a:normAutofit", "a:spAutoFit")
	if firstWith(properties, "wrap").Attr("wrap") == "none" {
		area.width = b.size().width
	}
	style := textStyle{lists: b.listStyles(b.shape())}
	height := func(paragraphs []*xmltree.Node, scale float64) (sum float64) {
		for _, p := range paragraphs {
			sum += style.metrics(drawing.Level(p), modelOf(p)).height([]markdown.Span{{Text: p.Text()}}, area.width, scale)
		}
		return sum
	}
	now := slices.Concat(b.paragraphs[:from], slices.Collect(added.Children()), b.paragraphs[to:])
	scale := cmp.Or(drawing.Percent(fit.Attr("fontScale")), 100) / 100
	// The height is an estimate, and what was there is taken to have fitted.
	room := max(area.height*float64(firstWith(properties, "numCol").Int("numCol", 1)), height(b.paragraphs, scale))
	own := b.node.Child("a:bodyPr")
	switch {
	case height(now, scale) <= room:
		return nil
	case fit.Name() == "a:normAutofit" && own != nil:
		const step, least = 0.075, 0.4
		for height(now, scale) > room && scale > least {
			scale -= step
		}
		value := fmt.Sprintf("%.0f", scale*100_000)
		if b.spelled(drawing.Namespace) != drawing.Namespace {
			value = fmt.Sprintf("%.1f%%", scale*100)
		}
		r.Note("the text on slide %d was made smaller to fit", b.number)
		shrunk := `<a:normAutofit fontScale="` + value + `"` + attributes(fit, "lnSpcReduction") + "/>"
		if fit.Parent() == own {
			return []xmltree.Edit{fit.Replace(shrunk)}
		}
		warp := own.Child("a:prstTxWarp").XML() // the one child that comes first
		return []xmltree.Edit{own.Replace(own.With(warp + shrunk + strings.Replace(own.Inner(), warp, "", 1)))}
	case fit.Name() == "a:spAutoFit" && area.y+height(now, scale) <= b.size().height:
		if size := b.shape().Child("p:spPr", "a:xfrm", "a:ext"); size != nil {
			return []xmltree.Edit{grow(size, height(now, scale)-height(b.paragraphs, scale))}
		}
	}
	r.Note("the text on slide %d may now run past the end of its box", b.number)
	return nil
}

// grow makes an a:ext higher by so many points.
func grow(size *xmltree.Node, more float64) xmltree.Edit {
	return size.Replace(fmt.Sprintf(`<a:ext%s cy="%d"/>`, attributes(size, "cx"), max(size.Int("cy", 0)+drawing.EMU(more), 0)))
}
