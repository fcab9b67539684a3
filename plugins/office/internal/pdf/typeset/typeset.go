// Package typeset lays Markdown out on A4 pages, in the DejaVu fonts.
package typeset

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/go-pdf/fpdf"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
)

// Lengths are in points.
const (
	pageWidth, pageHeight = 595.28, 841.89
	margin                = 64.0
	right, bottom         = pageWidth - margin, pageHeight - margin

	bodySize    = 10.0
	leading     = 1.45
	gap         = 8.0 // between blocks
	listIndent  = 20.0
	quoteIndent = 14.0
	maxDepth    = 8 // Deeper lists and quotations are indented no further.
)

var headingSizes = [...]float64{1: 20, 2: 15, 3: 12.5, 4: 11, 5: 10, 6: 10}

type typesetter struct {
	pdf       *fpdf.Fpdf
	loadImage func(ref string) (markdown.Image, error)
	err       error // the first

	embedded [faces]bool
	font     style
	widths   map[glyphKey]float64

	y        float64 // how far down the page is filled
	block    markdown.Block
	headings []int // the levels of the enclosing ones
}

// PDF gives the file for a document.
func PDF(ctx context.Context, blocks []markdown.Block, loadImage func(ref string) (markdown.Image, error)) ([]byte, error) {
	t := newTypesetter()
	t.loadImage = loadImage
	if at := slices.IndexFunc(blocks, func(b markdown.Block) bool { return b.Kind == markdown.Heading }); at >= 0 {
		t.pdf.SetTitle(basic(markdown.Plain(blocks[at].Spans)), true)
	}
	t.newPage()
	for _, b := range blocks {
		if t.add(b); cmp.Or(t.err, ctx.Err()) != nil {
			return nil, cmp.Or(t.err, ctx.Err())
		}
	}
	t.numberPages()
	return t.output()
}

func newTypesetter() *typesetter {
	t := &typesetter{pdf: fpdf.New("P", "pt", "A4", ""), widths: map[glyphKey]float64{}}
	t.pdf.SetAutoPageBreak(false, 0)
	t.pdf.SetProducer("Paddock", true)
	return t
}

func (t *typesetter) output() ([]byte, error) {
	if t.err != nil {
		return nil, t.err
	}
	var out bytes.Buffer
	if err := t.pdf.Output(&out); err != nil {
		return nil, fmt.Errorf("writing the PDF: %w", err)
	}
	return out.Bytes(), nil
}

// basic drops the characters that fpdf cannot put in a title.
func basic(text string) string {
	return strings.Map(func(r rune) rune {
		if r > 0xFFFF {
			return -1
		}
		return r
	}, markdown.OneLine(text))
}

func (t *typesetter) newPage() {
	t.pdf.AddPage()
	t.y = margin
}

// need starts a new page unless this one has room, or is still empty.
func (t *typesetter) need(height float64) {
	if t.y+height > bottom && t.y > margin {
		t.newPage()
	}
}

// space leaves room, but none at the top of a page.
func (t *typesetter) space(height float64) {
	if t.y > margin {
		t.y += height
	}
}

// left is where the current block starts.
func (t *typesetter) left() float64 {
	return margin + quoteIndent*float64(min(t.block.Quote, maxDepth)) + listIndent*float64(min(t.block.Indent, maxDepth))
}

// advance moves down past a strip of the block, and draws the bars of its quotations.
func (t *typesetter) advance(height float64) {
	for depth := range min(t.block.Quote, maxDepth) {
		t.fill(ruling, margin+quoteIndent*float64(depth), t.y, 2.5, height+0.2)
	}
	t.y += height
}

func (t *typesetter) add(b markdown.Block) {
	if b.Kind == markdown.Comment {
		return
	}
	if b.Item != nil && t.block.Indent > 0 && (b.Indent > 1 || t.block.Item == nil || t.block.Indent > 1 || t.block.Item.List == b.Item.List) {
		t.space(gap / 3)
	} else {
		t.space(gap)
	}
	startsNotes := b.Note > 0 && t.block.Note == 0
	if t.block = b; startsNotes {
		t.rule()
	}
	body := style{size: bodySize, colour: ink}
	if b.Quote > 0 || b.Note > 0 {
		body.colour = faint
	}
	switch b.Kind {
	case markdown.Paragraph:
		t.paragraph(body)
	case markdown.Heading:
		t.heading()
	case markdown.Code:
		t.code()
	case markdown.Table:
		t.table()
	case markdown.Rule:
		t.rule()
	case markdown.Comment:
	}
}

func (t *typesetter) rule() {
	t.need(gap)
	t.fill(ruling, t.left(), t.y+gap/2, right-t.left(), 0.6)
	t.advance(gap)
}

func (t *typesetter) heading() {
	level := t.block.Level
	s := style{face: bold, size: headingSizes[level], colour: accent}
	t.space(s.size * 0.6)
	t.need(s.size*leading + 4*bodySize*leading) // It does not end a page.

	// The outline can only go one level deeper at a time.
	t.headings = append(slices.DeleteFunc(t.headings, func(l int) bool { return l >= level }), level)
	t.use(s)
	t.pdf.Bookmark(basic(markdown.Plain(t.block.Spans)), len(t.headings)-1, t.y)
	t.paragraph(s)
	t.y -= gap / 2
}

// paragraph sets the block's text, with each picture on a line of its own.
func (t *typesetter) paragraph(s style) {
	height := s.size * leading
	if t.block.Item != nil {
		t.need(2 * height)
		t.marker(s, height)
		if len(t.block.Spans) == 0 {
			t.advance(height)
		}
	}
	for spans := t.block.Spans; len(spans) > 0; {
		count := slices.IndexFunc(spans, func(s markdown.Span) bool { return s.Image != "" })
		if count == 0 {
			t.picture(spans[0].Image)
			spans = spans[1:]
			continue
		}
		if count < 0 {
			count = len(spans)
		}
		lines := t.wrap(spans[:count], s, right-t.left())
		t.need(float64(min(len(lines), 2)) * height) // A first line is not left alone.
		for _, l := range lines {
			t.need(height)
			t.draw(l, t.left(), t.y, height)
			t.advance(height)
		}
		spans = spans[count:]
	}
}

func (t *typesetter) marker(s style, height float64) {
	text := []string{"•", "◦", "▪"}[max(t.block.Indent-1, 0)%3]
	if t.block.Item.Ordered {
		text = strconv.Itoa(t.block.Item.Number) + "."
	}
	l := t.label(text+" ", s)
	t.draw(l, t.left()-l.width()-2, t.y, height)
}

// label is a short text of our own.
func (t *typesetter) label(text string, s style) line {
	return runs(t.glyphs([]markdown.Span{{Text: text}}, s))
}

func (t *typesetter) code() {
	const inset = 6.0
	s := style{face: mono, size: 8.5, colour: ink}
	strip := func(l line, height float64) {
		t.need(height)
		t.fill(shading, t.left(), t.y, right-t.left(), height+0.3)
		t.draw(l, t.left()+inset, t.y, height)
		t.advance(height)
	}
	t.need(inset + 2*s.size*leading)
	strip(nil, inset)
	for _, l := range t.wrap([]markdown.Span{{Text: t.block.Text}}, s, right-t.left()-2*inset) {
		strip(l, s.size*leading)
	}
	strip(nil, min(inset, bottom-t.y-0.01))
}

func (t *typesetter) numberPages() {
	pages := t.pdf.PageCount()
	for page := 1; page <= pages && pages > 1; page++ {
		t.pdf.SetPage(page)
		t.font = style{} // Each page has a current font of its own.
		l := t.label(fmt.Sprintf("%d / %d", page, pages), style{size: 8, colour: faint})
		t.draw(l, (pageWidth-l.width())/2, bottom+margin/3, 12)
	}
}
