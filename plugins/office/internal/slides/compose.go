package slides

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

const (
	mediaTypes      = "application/vnd.openxmlformats-officedocument.presentationml."
	maxTableColumns = 75
	maxNewSlides    = 2000
)

// compose makes a new file: its template, or our own, with other slides.
func compose(m paged.Manuscript) ([]byte, error) {
	template, err := m.Template, error(nil)
	if template == nil {
		if template, err = ownTemplate(); err != nil {
			return nil, err
		}
	}
	p, err := openPresentation(template.Draft())
	if err != nil {
		return nil, fmt.Errorf("template: %w", err)
	}
	// The template's own slides show how it is used, and so they go last.
	old := p.slides
	if err := p.addSlides(0, m.Document, m.Load); err != nil {
		return nil, err
	}
	if err := cmp.Or(p.remove(old...), p.clearTemplate(m.Macros)); err != nil {
		return nil, fmt.Errorf("template: %w", err)
	}
	mediaType := mediaTypes + "presentation.main+xml"
	if m.Macros {
		mediaType = "application/vnd.ms-powerpoint.presentation.macroEnabled.main+xml"
	}
	p.pkg.Declare(p.pkg.Main, mediaType)
	p.pkg.Describe(m.Properties, time.Now())
	return p.pkg.Save()
}

// A composer makes slides from Markdown.
type composer struct {
	*presentation
	*design
	pictures map[string]drawing.Picture
	// number is that of the next slide, and parts holds those that are made.
	number int
	parts  []string
}

// addSlides puts in the slides of a document, with so many slides before them.
func (p *presentation) addSlides(at int, d markdown.Document, load drawing.Loader) (err error) {
	topics := outline(d.Blocks)
	var shown []markdown.Block
	for _, t := range topics {
		shown = append(shown, t.blocks...)
	}
	for _, b := range shown {
		if len(b.Align) > maxTableColumns {
			return sdk.Errorf(sdk.InvalidArgument, "a table has %d columns; PowerPoint allows %d", len(b.Align), maxTableColumns)
		}
	}
	c := composer{presentation: p, number: at + p.main.Root.Int("firstSlideNum", 1)}
	if c.design, err = p.designAt(at); err != nil {
		return err
	}
	c.language = cmp.Or(d.Language, c.language)
	if c.pictures, err = drawing.StorePictures(p.pkg, path.Dir(p.pkg.Main), shown, load); err != nil {
		return err
	}
	for i, t := range topics {
		if err := c.topic(t, at+i == 0); err != nil {
			return err
		}
	}
	return p.enter(at, c.parts...)
}

func (c *composer) topic(t *topic, first bool) error {
	if l := map[bool]*layout{true: c.cover, false: c.section}[first]; l != nil && t.isCover(first) && (len(t.blocks) == 0 || !l.bodySlot.orphan) {
		s := c.newSlide(l)
		var lines [][]markdown.Span
		for _, b := range t.blocks {
			lines = append(lines, b.Spans)
		}
		s.heading("Title", l.titleSlot, t.title)
		s.heading("Subtitle", l.bodySlot, lines...)
		return c.add(s, l, t.notes)
	}
	body := c.content.bodySlot
	for i, sheet := range body.paginate(body.unitsOf(t.blocks, body.firstListLevel())) {
		title, notes := t.title, t.notes
		if i > 0 {
			if notes = nil; len(title) > 0 {
				title = append(slices.Clone(title), markdown.Span{Text: fmt.Sprintf(" (%d)", i+1)})
			}
		}
		if err := c.sheet(title, sheet, notes); err != nil {
			return err
		}
	}
	return nil
}

func (c *composer) sheet(title []markdown.Span, sheet sheet, notes []string) error {
	// The first text is the slide's body, which the outline view shows.
	l, body := c.content, c.content.bodySlot
	firstText := slices.IndexFunc(sheet.boxes, func(b box) bool { return b.kind() == textBox })
	if firstText < 0 {
		l = c.titleOnly
	}
	s := c.newSlide(l)
	s.heading("Title", l.titleSlot, title)
	for i, b := range sheet.boxes {
		switch {
		case i == firstText:
			s.fill("Content", body, b.frame, s.text(body.textStyle, b.units, sheet.scale))
		case b.kind() == textBox:
			s.textBox("Text", b.geometry(), 0, s.listStyle(body.textStyle, b.units), s.text(body.textStyle, b.units, sheet.scale))
		case b.kind() == codeBox:
			s.code(b, sheet.scale)
		case b.kind() == tableBox:
			s.table(b, sheet.scale, c.tableStyle(c.main))
		default:
			s.pictureRow(b, c.pictures)
		}
	}
	return c.add(s, l, notes)
}

func (c *composer) newSlide(l *layout) *canvas {
	s := &canvas{writer: writer{c.presentation, c.freeName("slides/slide%d.xml"), c.language}}
	for _, shape := range l.ornaments() {
		s.ornament(shape)
	}
	return s
}

// freeName is one for a new part, by a pattern that starts in the presentation's folder.
func (p *presentation) freeName(pattern string) string {
	return p.pkg.FreeName(path.Join(path.Dir(p.pkg.Main), pattern))
}

// add finishes a slide with what the others on its layout have in common.
func (c *composer) add(s *canvas, l *layout, notes []string) error {
	if len(c.parts) == maxNewSlides {
		return sdk.Errorf(sdk.TooLarge, "the text makes more than the limit of %d slides", maxNewSlides)
	}
	for _, pair := range c.footers(l) {
		s.footer(pair[0], pair[1], l.users != nil, c.number)
	}
	roots := l.roots()
	switches := func(root *xmltree.Node) string { return attributes(root, "showMasterSp") }
	c.pkg.Relate(s.part, "slideLayout", l.Name)
	c.pkg.AddXML(s.part, mediaTypes+"slide+xml",
		s.root("p:sld", switches(usual(roots, switches)), s.copy(l.background()), s.copy(usualChild(roots, "p:clrMapOvr"))))
	c.parts, c.number = append(c.parts, s.part), c.number+1
	if len(notes) == 0 {
		return nil
	}
	return s.addNotes(notes)
}
