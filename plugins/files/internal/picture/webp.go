package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
	"slices"

	"golang.org/x/image/webp"
)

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
