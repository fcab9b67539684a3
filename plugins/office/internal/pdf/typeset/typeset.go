// Package typeset lays Markdown out on the pages of a PDF.
package typeset

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/emit"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/fonts"
)

// Lengths are in points.
const (
	bodySize    = 10.0
	leading     = 1.45
	gap         = 8.0 // between blocks
	listIndent  = 20.0
	quoteIndent = 14.0
	maxDepth    = 8 // Deeper lists and quotations are indented no further.
)

var headingSizes = [...]float64{1: 20, 2: 15, 3: 12.5, 4: 11, 5: 10, 6: 10}

type typesetter struct {
	ctx       context.Context
	doc       *emit.Document
	fonts     *fonts.Set
	loadImage func(ref string) (markdown.Image, error)
	pictures  map[string]picture
	err       error // the first

	blocks  []markdown.Block
	anchors map[string]int // the headings, by the links to them
	places  []emit.Place   // where each heading came to stand, by its block
	plans   map[int]tablePlan
	entries []entry

	page  *emit.Page
	y     float64 // how far down the page is filled
	block markdown.Block
	// These say how the block is set. A wide one is a table that needs pages in landscape, or leads up to one.
	rightToLeft, wide bool
}

// PDF gives the file for a document.
func PDF(ctx context.Context, d markdown.Document, loadImage func(ref string) (markdown.Image, error)) ([]byte, error) {
	blocks := slices.DeleteFunc(slices.Clone(d.Blocks), func(b markdown.Block) bool { return b.Kind == markdown.Comment })
	for len(blocks) > 0 && blocks[len(blocks)-1].Kind == markdown.PageBreak {
		blocks = blocks[:len(blocks)-1]
	}
	var text strings.Builder
	for _, b := range blocks {
		text.WriteString(markdown.Plain(b.AllSpans()) + b.Text + "\n")
	}
	t := newTypesetter(ctx, text.String(), d.Language)
	t.blocks, t.anchors, t.places, t.loadImage = blocks, markdown.Anchors(blocks), make([]emit.Place, len(blocks)), loadImage
	usual := markdown.RightToLeft(text.String(), false)
	for i := range blocks {
		if t.add(i, usual); t.err != nil {
			return nil, t.err
		}
	}
	t.numberEntries()
	t.numberPages()
	return t.doc.Bytes(d.Properties, time.Now())
}

func newTypesetter(ctx context.Context, text, language string) *typesetter {
	t := &typesetter{
		ctx: ctx, doc: emit.New(), fonts: fonts.NewSet(text, language, fonts.SystemFolders),
		pictures: map[string]picture{}, plans: map[int]tablePlan{},
	}
	t.newPage()
	return t
}

// left is where the current block starts.
func (t *typesetter) left() float64 { return startOf(t.block) }

func startOf(b markdown.Block) float64 {
	return margin + quoteIndent*float64(min(b.Quote, maxDepth)) + listIndent*float64(min(b.Indent, maxDepth))
}

// advance moves down past a strip of the block, and draws the bars of its quotations.
func (t *typesetter) advance(height float64) {
	for depth := range min(t.block.Quote, maxDepth) {
		t.fill(ruling, margin+quoteIndent*float64(depth), t.y, 2.5, height+0.2)
	}
	t.y += height
}

// add sets a block. One that has no letters runs in the usual direction.
func (t *typesetter) add(at int, usual bool) {
	b, previous := t.blocks[at], t.block
	if b.Item != nil && previous.Indent > 0 && (b.Indent > 1 || previous.Item == nil || previous.Indent > 1 || previous.Item.List == b.Item.List) {
		t.space(gap / 3)
	} else {
		t.space(gap)
	}
	t.block, t.rightToLeft = b, t.direction(at, usual)
	if t.wide = t.leadsToWideTable(at); t.wide {
		t.turn()
	}
	if b.Note > 0 && previous.Note == 0 {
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
		t.heading(at)
	case markdown.Code:
		t.code()
	case markdown.Table:
		t.table(t.plan(at))
	case markdown.Rule:
		t.rule()
	case markdown.Contents:
		t.contents(at)
	case markdown.PageBreak:
		if t.y > margin {
			t.newPage()
		}
	case markdown.Comment:
	}
}

// direction reports whether a block runs from right to left. Code never does, and a
// table goes by its header.
func (t *typesetter) direction(at int, usual bool) bool {
	b := t.blocks[at]
	text := markdown.Plain(b.Spans)
	if b.Kind == markdown.Table {
		for _, cell := range b.Rows[0] {
			text += markdown.Plain(cell) + " "
		}
	}
	return b.Kind != markdown.Code && markdown.RightToLeft(text, usual)
}

// leadsToWideTable is true of such a table, and of the headings and the one short
// paragraph before it, which belong on its page.
func (t *typesetter) leadsToWideTable(at int) bool {
	const headings, short = 3, 400
	for end := at + headings; at < end && at < len(t.blocks) && t.blocks[at].Kind == markdown.Heading; {
		at++
	}
	if at < len(t.blocks) && t.blocks[at].Kind == markdown.Paragraph && t.blocks[at].Indent == 0 && len(markdown.Plain(t.blocks[at].Spans)) < short {
		at++
	}
	return at < len(t.blocks) && t.blocks[at].Kind == markdown.Table && t.plan(at).wide
}

func (t *typesetter) rule() {
	t.need(gap)
	t.fill(ruling, t.left(), t.y+gap/2, right-t.left(), 0.6)
	t.advance(gap)
}

func (t *typesetter) heading(at int) {
	s := style{Style: fonts.Style{Bold: true}, size: headingSizes[t.block.Level], colour: accent}
	t.space(s.size * 0.6)
	t.need(s.size*leading + 4*bodySize*leading) // It does not end a page.
	t.places[at] = emit.Place{Page: t.page, Y: t.y}
	t.doc.Bookmark(markdown.OneLine(markdown.Plain(t.block.Spans)), t.block.Level, t.places[at])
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
		lines := wrap(t.shape(spans[:count], s, t.rightToLeft), right-t.left())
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

func (t *typesetter) code() {
	const inset = 6.0
	s := style{Style: fonts.Style{Mono: true}, size: 8.5, colour: ink}
	strip := func(l line, height float64) {
		t.need(height)
		t.fill(shading, t.left(), t.y, right-t.left(), height+0.3)
		t.draw(l, t.left()+inset, t.y, height)
		t.advance(height)
	}
	t.need(inset + 2*s.size*leading)
	strip(line{}, inset)
	for _, l := range wrap(t.shape([]markdown.Span{{Text: t.block.Text}}, s, false), right-t.left()-2*inset) {
		strip(l, s.size*leading)
	}
	strip(line{}, min(inset, t.bottom()-t.y-0.01))
}
