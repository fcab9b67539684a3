package typeset

import (
	"bytes"
	"cmp"
	"image"
	"image/draw"
	"image/png"

	"codeberg.org/go-pdf/fpdf"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/sdk"
)

// picture shows an image at 96 pixels to the inch, or smaller to fit the page.
func (t *typesetter) picture(ref string) {
	if p, ok := t.register(ref); ok {
		width, height := fit(p, right-t.left(), bottom-margin)
		t.need(height)
		t.pdf.ImageOptions(ref, t.left(), t.y, width, height, false, fpdf.ImageOptions{}, 0, "")
		t.advance(height)
	}
}

func fit(p markdown.Image, maxWidth, maxHeight float64) (width, height float64) {
	scale := min(0.75, maxWidth/float64(p.Width), maxHeight/float64(p.Height))
	return scale * float64(p.Width), scale * float64(p.Height)
}

// register adds a picture to the file under the name ref.
func (t *typesetter) register(ref string) (markdown.Image, bool) {
	p, err := t.loadImage(ref)
	if err == nil {
		p, err = plain(p)
	}
	if err == nil {
		t.pdf.RegisterImageOptionsReader(ref, fpdf.ImageOptions{ImageType: p.Format}, bytes.NewReader(p.Data))
		if t.pdf.Err() {
			err = sdk.Errorf(sdk.Unsupported, "the image %.200s cannot be put in a PDF: %v", ref, t.pdf.Error())
		}
	}
	t.err = cmp.Or(t.err, err)
	return p, t.err == nil
}

// plain encodes a picture again unless it is a JPEG, since fpdf takes no PNG that
// is interlaced or has 16 bits a channel.
func plain(picture markdown.Image) (markdown.Image, error) {
	if picture.Format == "jpeg" {
		return picture, nil
	}
	decoded, _, err := image.Decode(bytes.NewReader(picture.Data))
	if err != nil {
		return picture, sdk.Errorf(sdk.Unsupported, "an image is damaged: %v", err)
	}
	flat := image.NewRGBA(decoded.Bounds())
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, decoded, flat.Rect.Min, draw.Over)
	var out bytes.Buffer
	err = png.Encode(&out, flat)
	picture.Data, picture.Format = out.Bytes(), "png"
	return picture, err
}
