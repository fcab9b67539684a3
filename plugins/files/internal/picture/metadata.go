package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
	"slices"

	"golang.org/x/image/webp"
)

// orientation returns a JPEG's EXIF orientation, from 1 (upright) to 8. Encoding
// it again drops the tag, and would lay a phone's photo on its side.
func orientation(jpeg []byte) int {
	for rest := jpeg[2:]; len(rest) >= 4 && rest[0] == 0xff; {
		end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		if end < 4 || end > len(rest) {
			break
		}
		if tiff, ok := bytes.CutPrefix(rest[4:end], []byte("Exif\x00\x00")); ok && rest[1] == 0xe1 && len(tiff) >= 8 {
			return tiffOrientation(tiff)
		}
		rest = rest[end:]
	}
	return 1
}

func tiffOrientation(tiff []byte) int {
	const tag, entrySize = 0x0112, 12
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := tiff[min(uint64(order.Uint32(tiff[4:])), uint64(len(tiff))):]
	if len(directory) < 2 {
		return 1
	}
	entries := directory[2:]
	for n := order.Uint16(directory); n > 0 && len(entries) >= entrySize; n, entries = n-1, entries[entrySize:] {
		if order.Uint16(entries) == tag {
			return int(order.Uint16(entries[8:]))
		}
	}
	return 1
}

// upright undoes an EXIF orientation.
func upright(img image.Image, orientation int) image.Image {
	if orientation < 2 || orientation > 8 {
		return img
	}
	transpose := orientation >= 5
	flipX := slices.Contains([]int{2, 3, 6, 7}, orientation)
	flipY := slices.Contains([]int{3, 4, 7, 8}, orientation)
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

// decodeWebP also takes an animation, which the library does not, by giving it
// the first frame as a file of its own.
func decodeWebP(r io.Reader) (image.Image, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	const frameHeader = 16
	for rest := data[12:]; len(rest) >= 8; {
		size := min(uint64(binary.LittleEndian.Uint32(rest[4:])), uint64(len(rest)-8))
		if body := rest[8 : 8+size]; string(rest[:4]) == "ANMF" && size > frameHeader {
			data = stillWebP(body[6:12], body[frameHeader:])
			break
		}
		rest = rest[min(8+size+size%2, uint64(len(rest))):]
	}
	return webp.Decode(bytes.NewReader(data))
}

// stillWebP wraps a frame's chunks, given its width and height as WebP stores them.
func stillWebP(size, chunks []byte) []byte {
	body := []byte("WEBP")
	if bytes.HasPrefix(chunks, []byte("ALPH")) {
		body = slices.Concat(body, []byte("VP8X\x0a\x00\x00\x00\x10\x00\x00\x00"), size)
	}
	return slices.Concat(binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(len(body)+len(chunks))), body, chunks)
}
