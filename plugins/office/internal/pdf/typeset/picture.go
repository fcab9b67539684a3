package typeset

import (
	"cmp"

	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/emit"
	"github.com/paddock-mcp/paddock/sdk"
)

// A picture is an image in the file, at a size.
type picture struct {
	emit.Image
	width, height float64
}

// picture shows an image, smaller if it would not fit the page.
func (t *typesetter) picture(ref string) {
	if p, ok := t.load(ref); ok {
		t.need(p.within(right-t.left(), longSide-2*margin).height)
		p = p.within(right-t.left(), t.bottom()-t.y)
		t.page.Image(p.Image, t.rect(t.left(), t.y, p.width, p.height))
		t.advance(p.height)
	}
}

func (p picture) within(width, height float64) picture {
	scale := min(1, width/p.width, height/p.height)
	return picture{p.Image, scale * p.width, scale * p.height}
}

// load adds an image to the file, once, and sizes it at 96 pixels to the inch.
func (t *typesetter) load(ref string) (picture, bool) {
	if _, ok := t.pictures[ref]; !ok && t.err == nil {
		file, err := t.loadImage(ref)
		p := picture{width: 0.75 * float64(file.Width), height: 0.75 * float64(file.Height)}
		if err == nil {
			if p.Image, err = t.doc.AddImage(file.Data); err != nil {
				err = sdk.Errorf(sdk.Unsupported, "the image %.200s is damaged: %v", ref, err)
			}
		}
		t.pictures[ref], t.err = p, cmp.Or(t.err, err)
	}
	return t.pictures[ref], t.err == nil
}
