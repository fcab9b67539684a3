package emit

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
)

// Image is a picture that the file holds. The zero value shows nothing.
type Image struct{ ref ref }

// AddImage stores a picture, given as a file in a format that package image decodes.
func (d *Document) AddImage(file []byte) (Image, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return Image{}, err
	}
	if space := map[color.Model]string{color.GrayModel: "Gray", color.YCbCrModel: "RGB"}[config.ColorModel]; format == "jpeg" && space != "" {
		return Image{d.stream(imageEntries(config.Width, config.Height, space)+"/Filter/DCTDecode", file)}, nil
	}
	picture, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return Image{}, err
	}
	return d.addPixels(picture), nil
}

func imageEntries(width, height int, space string) string {
	return fmt.Sprintf("/Type/XObject/Subtype/Image/Width %d/Height %d/BitsPerComponent 8/ColorSpace/Device%s", width, height, space)
}

func (d *Document) addPixels(picture image.Image) Image {
	pixels := image.NewNRGBA(picture.Bounds())
	draw.Draw(pixels, pixels.Rect, picture, pixels.Rect.Min, draw.Src)
	var mask string
	if !pixels.Opaque() {
		mask = "/SMask " + d.addChannels(pixels, 3, 4, "Gray", "").String()
	}
	return Image{d.addChannels(pixels, 0, 3, "RGB", mask)}
}

// addChannels stores each row as its difference from the one above, as PNG does, which packs better.
func (d *Document) addChannels(pixels *image.NRGBA, from, to int, space, more string) ref {
	const filterUp = 2
	width, height := pixels.Rect.Dx(), pixels.Rect.Dy()
	data, above := make([]byte, 0, height*(1+width*(to-from))), make([]byte, pixels.Stride)
	for y := range height {
		row := pixels.Pix[y*pixels.Stride:]
		data = append(data, filterUp)
		for x := 0; x < 4*width; x += 4 {
			for at := x + from; at < x+to; at++ {
				data = append(data, row[at]-above[at])
			}
		}
		above = row
	}
	return d.compressed(fmt.Sprintf("%s%s/DecodeParms<</Predictor 12/Colors %d/Columns %d>>", imageEntries(width, height, space), more, to-from, width), data)
}

// Image shows a picture, stretched to a rectangle.
func (p *Page) Image(i Image, r Rect) {
	if i.ref != 0 {
		p.images[i.ref] = true
		p.printf("q %.2f 0 0 %.2f %.2f %.2f cm /R%d Do Q\n", r.Width, r.Height, r.X, -r.Y-r.Height, int(i.ref))
	}
}
