// Package picture makes an image small enough to send to a model.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"

	"golang.org/x/image/draw"
	"golang.org/x/image/webp"

	"github.com/paddock-mcp/paddock/sdk/exif"
)

const (
	// MaxPixels bounds the memory that decoding takes.
	MaxPixels = 120_000_000
	// maxSide is the longest side that clients accept.
	maxSide = 8000
	// shrunkSide is where shrinking starts: models see no finer detail.
	shrunkSide = 2000
)

// ErrTooLarge reports an image of more than [MaxPixels].
var ErrTooLarge = errors.New("too many pixels")

// A Picture is an encoded image.
type Picture struct {
	MIME     string
	Data     []byte
	Size     image.Point
	Original image.Point // the size before any shrinking
	Shrunk   bool
}

type codec struct {
	mime   string
	config func(io.Reader) (image.Config, error)
	decode func(io.Reader) (image.Image, error)
}

func sniff(head []byte) (codec, bool) {
	has := func(at int, magic string) bool { return len(head) >= at && bytes.HasPrefix(head[at:], []byte(magic)) }
	switch {
	case has(0, "\x89PNG\r\n\x1a\n"):
		return codec{"image/png", png.DecodeConfig, png.Decode}, true
	case has(0, "\xff\xd8\xff"):
		return codec{"image/jpeg", jpeg.DecodeConfig, jpeg.Decode}, true
	case (has(0, "GIF87a") || has(0, "GIF89a")) && bytes.IndexByte(head, 0) >= 0:
		return codec{"image/gif", gif.DecodeConfig, gif.Decode}, true
	case has(0, "RIFF") && has(8, "WEBP"):
		return codec{"image/webp", webp.DecodeConfig, decodeWebP}, true
	}
	return codec{}, false
}

// Is reports whether a file that starts with head is a PNG, JPEG, GIF or WebP.
func Is(head []byte) bool {
	_, ok := sniff(head)
	return ok
}

// Fit returns the image as it is if it takes at most maxBytes and clients accept
// its size, and otherwise shrunk. A damaged image is an error either way, since
// a client that is sent one rejects the rest of the conversation.
func Fit(data []byte, maxBytes int) (Picture, error) {
	c, ok := sniff(data)
	if !ok {
		return Picture{}, image.ErrFormat
	}
	config, err := c.config(bytes.NewReader(data))
	if err != nil {
		return Picture{}, err
	}
	if int64(config.Width)*int64(config.Height) > MaxPixels {
		return Picture{}, fmt.Errorf("%w: %dx%d", ErrTooLarge, config.Width, config.Height)
	}
	img, err := c.decode(bytes.NewReader(data))
	if err != nil {
		return Picture{}, err
	}
	if img.Bounds().Empty() {
		return Picture{}, errors.New("it has no pixels")
	}
	size := image.Pt(config.Width, config.Height)
	if len(data) <= maxBytes && max(size.X, size.Y) <= maxSide {
		return Picture{MIME: c.mime, Data: data, Size: size, Original: size}, nil
	}
	upright := exif.OrientationOf(data).Undo(scale(img, shrunkSide))
	p, err := shrink(upright, c.mime != "image/jpeg", maxBytes)
	p.Original = size
	return p, err
}

// shrink tries PNG first if asked to, for the sharp text of screenshots.
func shrink(img image.Image, lossless bool, maxBytes int) (Picture, error) {
	var out bytes.Buffer
	size := img.Bounds().Size()
	if lossless {
		if err := png.Encode(&out, img); err != nil || out.Len() <= maxBytes {
			return Picture{MIME: "image/png", Data: out.Bytes(), Size: size, Shrunk: true}, err
		}
	}
	img = onWhite(img)
	for side := max(size.X, size.Y); side > 0; side = side * 3 / 4 {
		out.Reset()
		scaled := scale(img, side)
		if err := jpeg.Encode(&out, scaled, &jpeg.Options{Quality: 82}); err != nil || out.Len() <= maxBytes {
			return Picture{MIME: "image/jpeg", Data: out.Bytes(), Size: scaled.Bounds().Size(), Shrunk: true}, err
		}
	}
	return Picture{}, ErrTooLarge
}

// scale returns img with no side over side. It goes by halves, at which the
// cheap bilinear filter still takes every pixel into account.
func scale(img image.Image, side int) image.Image {
	for {
		size := img.Bounds().Size()
		long := max(size.X, size.Y)
		if long <= side {
			return img
		}
		next := max(side, long/2)
		smaller := image.NewRGBA(image.Rect(0, 0, max(size.X*next/long, 1), max(size.Y*next/long, 1)))
		draw.ApproxBiLinear.Scale(smaller, smaller.Bounds(), img, img.Bounds(), draw.Src, nil)
		img = smaller
	}
}

// onWhite fills what is transparent, which JPEG would turn black.
func onWhite(img image.Image) image.Image {
	flat := image.NewRGBA(img.Bounds())
	draw.Draw(flat, flat.Bounds(), image.NewUniform(color.White), image.Point{}, draw.Src)
	draw.Draw(flat, flat.Bounds(), img, img.Bounds().Min, draw.Over)
	return flat
}
