// Package fonts turns text into glyphs. It finds a font for each character, among
// the embedded DejaVu fonts and then the machine's, and shapes the text in it.
//
// Lengths are in ems, and y grows upwards from the baseline.
package fonts

import (
	"bytes"
	"fmt"
	"image"
	_ "image/png" // Emoji fonts hold PNG files.

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/harfbuzz"
)

// Style is the look that a text asks for.
type Style struct{ Bold, Italic, Mono bool }

// Face is a font in one style.
type Face struct {
	// Name is the font's family.
	Name string
	// Embolden is set if bold is wanted and the font has none, so that outlines must be thickened.
	Embolden bool

	slant   float64 // of a font that has no italic
	bitmaps bool
	face    *font.Face
	shaper  *harfbuzz.Font
}

// bitmapSize is the size in pixels at which emoji are taken, if the font has a choice.
const bitmapSize = 96

func newFace(f *font.Font, s *source, style Style) *Face {
	out := &Face{Name: s.Family, bitmaps: s.bitmaps, face: font.NewFace(f)}
	switch {
	case s.bitmaps:
		out.face.SetPpem(bitmapSize, bitmapSize)
	case s.variable:
		out.face.SetVariations([]font.Variation{{Tag: opentype.MustNewTag("wght"), Value: float32(style.weight())}})
	default:
		out.Embolden = style.Bold && s.Aspect.Weight < font.WeightSemibold
	}
	if style.Italic && !s.bitmaps && s.Aspect.Style != font.StyleItalic {
		out.slant = 0.2
	}
	out.shaper = harfbuzz.NewFont(out.face)
	return out
}

func (s Style) weight() font.Weight {
	if s.Bold {
		return font.WeightBold
	}
	return font.WeightNormal
}

func (f *Face) ems(units float32) float64 { return float64(units) / float64(f.face.Upem()) }

// Glyph is a glyph of a face, at an offset from the start of its cluster.
type Glyph struct {
	ID   font.GID
	X, Y float64
}

// Point is a place in a cluster.
type Point struct{ X, Y float64 }

// A Contour is a closed path. Its first segment has one point, where it starts. Each
// other has one point for a line, or three for a cubic Bézier curve.
type Contour [][]Point

// Outline is the shape of a glyph, and nil if the glyph is blank or a picture.
func (f *Face) Outline(g Glyph) []Contour {
	if f.bitmaps {
		return nil
	}
	outline, _ := f.face.GlyphDataOutline(g.ID)
	var contours []Contour
	var pen Point
	for _, s := range outline.Segments {
		var points []Point
		for _, p := range s.ArgsSlice() {
			y := f.ems(p.Y) + g.Y
			points = append(points, Point{f.ems(p.X) + g.X + f.slant*y, y})
		}
		if s.Op == opentype.SegmentOpQuadTo {
			toControl := func(p Point) Point { return Point{(p.X + 2*points[0].X) / 3, (p.Y + 2*points[0].Y) / 3} }
			points = []Point{toControl(pen), toControl(points[1]), points[1]}
		}
		if s.Op == opentype.SegmentOpMoveTo || contours == nil {
			contours = append(contours, nil)
		}
		contours[len(contours)-1], pen = append(contours[len(contours)-1], points), points[len(points)-1]
	}
	return contours
}

// HasPictures reports whether the face's glyphs are pictures, as emoji are.
func (f *Face) HasPictures() bool { return f.bitmaps }

// Picture decodes a glyph of a face that has pictures. It is nil for a blank one.
func (f *Face) Picture(g Glyph) (image.Image, error) {
	bitmap, ok := f.face.GlyphDataBitmap(g.ID)
	if !ok {
		return nil, nil
	}
	picture, _, err := image.Decode(bytes.NewReader(bitmap.Data))
	if err != nil {
		return nil, fmt.Errorf("a picture in the font %s: %w", f.Name, err)
	}
	return picture, nil
}

// Bounds gives the top left corner of a glyph, and its size.
func (f *Face) Bounds(g Glyph) (corner Point, width, height float64) {
	e, _ := f.face.GlyphExtents(g.ID)
	return Point{g.X + f.ems(e.XBearing), g.Y + f.ems(e.YBearing)}, f.ems(e.Width), -f.ems(e.Height)
}
