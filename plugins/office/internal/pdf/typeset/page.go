package typeset

import (
	"fmt"

	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/emit"
)

// The page is A4. Lengths are in points.
const (
	shortSide, longSide = 595.28, 841.89
	margin              = 64.0
	// right is where lines of text end, on a page in landscape too.
	right = shortSide - margin
)

func (t *typesetter) newPage() {
	t.page, t.y = t.doc.AddPage(shortSide, longSide), margin
	if t.wide {
		t.page.Width, t.page.Height = longSide, shortSide
	}
}

// turn makes sure of a page in landscape. It turns this one if that leaves half of it free.
func (t *typesetter) turn() {
	switch {
	case t.page.Width == longSide:
	case t.y == margin || t.y < shortSide/2 && !t.rightToLeft: // Lines that start on the right would be left in the middle.
		t.page.Width, t.page.Height = longSide, shortSide
	default:
		t.newPage()
	}
}

// bottom is where the current page ends.
func (t *typesetter) bottom() float64 { return t.page.Height - margin }

// need starts a new page unless this one has room, or is still empty.
func (t *typesetter) need(height float64) {
	if t.y+height > t.bottom() && t.y > margin {
		t.newPage()
	}
}

// space leaves room, but none at the top of a page.
func (t *typesetter) space(height float64) {
	if t.y > margin {
		t.y += height
	}
}

// rect takes x as the distance from the edge where lines start, so that a block whose
// script runs from right to left is the mirror image of any other.
func (t *typesetter) rect(x, y, width, height float64) emit.Rect {
	if t.rightToLeft {
		x = t.page.Width - x - width
	}
	return emit.Rect{X: x, Y: y, Width: width, Height: height}
}

func (t *typesetter) fill(c emit.Colour, x, y, width, height float64) {
	t.page.Fill(t.rect(x, y, width, height), c)
}

func (t *typesetter) numberPages() {
	t.rightToLeft = false
	for _, t.page = range t.doc.Pages {
		if len(t.doc.Pages) > 1 {
			l := t.label(fmt.Sprintf("%d / %d", t.page.Number, len(t.doc.Pages)), style{size: 8, colour: faint})
			t.draw(l, (t.page.Width-l.width())/2, t.bottom()+margin/3, 12)
		}
	}
}
