package exif

import (
	"image"
	"image/color"
	"testing"
)

// header is the start of a JPEG file, up to the code of its orientation.
const header = "\xff\xd8\xff\xff\xe1\x00\x1eExif\x00\x00II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00"

func TestEachOrientationIsUndone(t *testing.T) {
	stored := image.NewGray(image.Rect(0, 0, 3, 2))
	stored.SetGray(0, 0, color.Gray{Y: 255})
	for code, corner := range []image.Point{1: {0, 0}, {2, 0}, {2, 1}, {0, 1}, {0, 0}, {1, 0}, {1, 2}, {0, 2}, {0, 0}} {
		shown := OrientationOf(append([]byte(header), byte(code), 0, 0, 0)).Undo(stored)
		if r, _, _, _ := shown.At(corner.X, corner.Y).RGBA(); r == 0 || (shown.Bounds().Dx() == 2) != (5 <= code && code <= 8) {
			t.Errorf("code %d: the first pixel is not at %v of %v", code, corner, shown.Bounds())
		}
	}
}

func FuzzOrientationOf(f *testing.F) {
	f.Add([]byte(header + "\x06\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if o := OrientationOf(file); o < 1 || o > 8 {
			t.Errorf("got %d", o)
		}
	})
}
