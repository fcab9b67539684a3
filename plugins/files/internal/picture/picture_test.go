package picture

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"testing"
)

func noise(width, height int) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	return img
}

func encode(t testing.TB, format string, img image.Image) []byte {
	t.Helper()
	var out bytes.Buffer
	var err error
	switch format {
	case "png":
		err = png.Encode(&out, img)
	case "gif":
		err = gif.Encode(&out, img, nil)
	default:
		err = jpeg.Encode(&out, img, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// webPs returns one lossless pixel, as a still and as an animation.
func webPs() (still, animated []byte) {
	still, _ = base64.StdEncoding.DecodeString("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")
	chunk := func(name string, parts ...[]byte) []byte {
		body := slices.Concat(parts...)
		return append(binary.LittleEndian.AppendUint32([]byte(name), uint32(len(body))), body...)
	}
	return still, chunk("RIFF", []byte("WEBP"), chunk("VP8X", []byte{2}, make([]byte, 9)),
		chunk("ANIM", make([]byte, 6)), chunk("ANMF", make([]byte, 16), still[12:]))
}

func TestASmallImageIsSentAsItIs(t *testing.T) {
	still, animated := webPs()
	for _, c := range []struct {
		mime string
		data []byte
	}{
		{"image/png", encode(t, "png", noise(40, 30))}, {"image/gif", encode(t, "gif", noise(40, 30))},
		{"image/jpeg", encode(t, "jpeg", noise(40, 30))}, {"image/webp", still}, {"image/webp", animated},
	} {
		if p, err := Fit(c.data, 1<<20); err != nil || p.Shrunk || p.MIME != c.mime || !bytes.Equal(p.Data, c.data) {
			t.Errorf("%s: got %s, shrunk %v (%v)", c.mime, p.MIME, p.Shrunk, err)
		}
		if _, err := Fit(c.data[:len(c.data)*2/3], 1<<20); err == nil {
			t.Errorf("%s: a truncated image passed", c.mime)
		}
	}
}

func TestALargeImageIsShrunkToFit(t *testing.T) {
	const maxBytes = 50_000
	for _, size := range []image.Point{{600, 450}, {9000, 2}} {
		p, err := Fit(encode(t, "png", noise(size.X, size.Y)), maxBytes)
		if err != nil {
			t.Fatal(err)
		}
		config, format, err := image.DecodeConfig(bytes.NewReader(p.Data))
		if err != nil || !p.Shrunk || len(p.Data) > maxBytes || p.Original != size || p.MIME != "image/"+format ||
			p.Size != image.Pt(config.Width, config.Height) || p.Size.X > shrunkSide || p.Size.X <= p.Size.Y {
			t.Errorf("%v: got %s of %v in %d bytes (%v)", size, p.MIME, p.Size, len(p.Data), err)
		}
	}
}

func TestAShrunkPhotoStaysUpright(t *testing.T) {
	img := image.NewGray(image.Rect(0, 0, 64, 32))
	for i := range 16 * 16 {
		img.SetGray(i%16, i/16, color.Gray{Y: 255}) // the top left corner, as stored
	}
	plain := encode(t, "jpeg", img)
	for tag, corner := range map[byte]image.Point{1: {4, 4}, 3: {60, 28}, 6: {28, 4}, 8: {4, 60}} {
		exif := slices.Concat([]byte("Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00"), []byte{tag}, make([]byte, 5000))
		data := slices.Concat(plain[:2], binary.BigEndian.AppendUint16([]byte{0xff, 0xe1}, uint16(len(exif)+2)), exif, plain[2:])
		p, err := Fit(data, 4000)
		if err != nil {
			t.Fatal(err)
		}
		got, err := jpeg.Decode(bytes.NewReader(p.Data))
		if err != nil {
			t.Fatal(err)
		}
		if r, _, _, _ := got.At(corner.X, corner.Y).RGBA(); r < 0xc000 || !corner.In(got.Bounds()) {
			t.Errorf("orientation %d: the bright corner is not at %v", tag, corner)
		}
	}
}

func TestAPixelBombIsRefusedFromItsHeader(t *testing.T) {
	data := encode(t, "png", noise(1, 1))
	binary.BigEndian.PutUint32(data[16:], 50_000)
	binary.BigEndian.PutUint32(data[20:], 50_000)
	binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
	if _, err := Fit(data, 1<<20); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
