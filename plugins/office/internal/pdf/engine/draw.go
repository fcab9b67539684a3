package engine

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/paddock-mcp/paddock/sdk"
)

const (
	longSide      = 1568 // in pixels; models scale a larger picture down
	maxImageBytes = 650 << 10
)

// Draw gives a picture of a page, with its annotations and form values.
func (d *Document) Draw(number int) (sdk.Image, error) {
	page, err := d.load(number)
	if err != nil {
		return sdk.Image{}, pageError(number, err)
	}
	drawn, err := d.pdf.RenderPageInPixels(&requests.RenderPageInPixels{
		Page: page, Width: longSide, Height: longSide, RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT,
		RenderForm: true, Document: &d.handle,
	})
	if err != nil {
		return sdk.Image{}, pageError(number, err)
	}
	defer drawn.Cleanup()

	ink := drawn.Result.RenderedImage
	if raw, ok := ink.(*image.RGBA); ok { // PDFium does not multiply its colours by their alpha.
		ink = &image.NRGBA{Pix: raw.Pix, Stride: raw.Stride, Rect: raw.Rect}
	}
	paper := image.NewRGBA(ink.Bounds())
	draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(paper, paper.Rect, ink, image.Point{}, draw.Over)
	return encode(paper)
}

// encode prefers PNG, which keeps text sharp. Scans and photographs fit only as JPEG.
func encode(picture image.Image) (sdk.Image, error) {
	var out bytes.Buffer
	mime, err := "image/png", png.Encode(&out, picture)
	for quality := 85; err == nil && out.Len() > maxImageBytes && quality > 0; quality -= 20 {
		out.Reset()
		mime, err = "image/jpeg", jpeg.Encode(&out, picture, &jpeg.Options{Quality: quality})
	}
	return sdk.Image{MIME: mime, Data: out.Bytes()}, err
}
