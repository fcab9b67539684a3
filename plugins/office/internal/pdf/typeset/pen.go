package typeset

import (
	"cmp"
	"context"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/emit"
)

// A Pen draws a few lines of black text for use in another PDF.
type Pen struct{ t *typesetter }

// NewPen prepares to draw parts of a text.
func NewPen(ctx context.Context, text string) Pen {
	t := newTypesetter(ctx, text, "")
	t.rightToLeft = markdown.RightToLeft(text, false)
	return Pen{t}
}

// Width measures a line at size 1.
func (p Pen) Width(text string) (width float64) {
	for _, l := range p.t.shape([]markdown.Span{{Text: text}}, style{size: 1}, p.t.rightToLeft) {
		width += l.width()
	}
	return width
}

// Draw starts a line at x, on the baseline y, which grows upwards.
func (p Pen) Draw(text string, x, y, size float64) {
	for _, l := range p.t.shape([]markdown.Span{{Text: text}}, style{size: size}, p.t.rightToLeft) {
		l.draw(p.t.page, emit.Rect{X: x}, -y)
	}
}

// Finish gives the operators for what was drawn, and a PDF whose one page has their resources.
func (p Pen) Finish() (content string, file []byte, err error) {
	file, err = p.t.doc.Bytes(markdown.Properties{}, time.Time{})
	return p.t.page.Content(), file, cmp.Or(p.t.err, err)
}
