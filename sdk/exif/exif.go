// Package exif turns a photo the way that its camera was held. Go's decoders
// ignore that, so a phone's photo that is encoded again would lie on its side.
package exif

import (
	"bytes"
	"encoding/binary"
	"image"
	"slices"
)

// An Orientation is EXIF's code, from 1 to 8, for how an image is stored.
type Orientation int

// Upright is the orientation of an image that needs no turning.
const Upright Orientation = 1

// OrientationOf returns what a JPEG file says of itself, and [Upright] for
// anything else.
func OrientationOf(file []byte) Orientation {
	rest, isJPEG := bytes.CutPrefix(file, []byte("\xff\xd8"))
	for isJPEG && len(rest) >= 4 && rest[0] == 0xff {
		if rest[1] == 0xff { // padding
			rest = rest[1:]
			continue
		}
		end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		if end < 4 || end > len(rest) {
			break
		}
		if tiff, ok := bytes.CutPrefix(rest[4:end], []byte("Exif\x00\x00")); ok && rest[1] == 0xe1 && len(tiff) >= 8 {
			return tiffOrientation(tiff)
		}
		rest = rest[end:]
	}
	return Upright
}

func tiffOrientation(tiff []byte) Orientation {
	const tag, entrySize = 0x0112, 12
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := tiff[min(uint64(order.Uint32(tiff[4:])), uint64(len(tiff))):]
	if len(directory) < 2 {
		return Upright
	}
	entries := directory[2:]
	for n := order.Uint16(directory); n > 0 && len(entries) >= entrySize; n, entries = n-1, entries[entrySize:] {
		if code := order.Uint16(entries[8:]); order.Uint16(entries) == tag && 1 <= code && code <= 8 {
			return Orientation(code)
		}
	}
	return Upright
}

// Undo returns an image that is stored in this orientation upright.
func (o Orientation) Undo(img image.Image) image.Image {
	if o == Upright {
		return img
	}
	transpose := o >= 5
	flipX := slices.Contains([]Orientation{2, 3, 6, 7}, o)
	flipY := slices.Contains([]Orientation{3, 4, 7, 8}, o)
	from := img.Bounds()
	width, height := from.Dx(), from.Dy()
	if transpose {
		width, height = height, width
	}
	out := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			u, v := x, y
			if flipX {
				u = width - 1 - x
			}
			if flipY {
				v = height - 1 - y
			}
			if transpose {
				u, v = v, u
			}
			out.Set(x, y, img.At(from.Min.X+u, from.Min.Y+v))
		}
	}
	return out
}
