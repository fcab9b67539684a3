package emit

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/bidi"

	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/fonts"
)

// unitsPerEm is the scale of a PDF's glyphs.
const unitsPerEm = 1000

func units(ems float64) int { return int(math.Round(ems * unitsPerEm)) }

// A subset is a font made for the document. Each of its glyphs is a whole cluster, so
// the text that a viewer copies is right however the script orders its glyphs.
type subset struct {
	ref    ref
	face   *fonts.Face
	glyphs []glyph // The first is the one for a missing character.
	// codes holds the numbers of the glyphs for a cluster.
	codes map[string][]int
}

type glyph struct {
	text    string
	outline []fonts.Contour
	width   int
}

// maxGlyphs leaves room below the 16-bit limit for one more run of text.
const maxGlyphs, maxRun = 60_000, 100

// Text draws clusters of one face from left to right, starting on a baseline.
func (p *Page) Text(clusters []fonts.Cluster, x, baseline, size float64, c Colour) {
	for run := range slices.Chunk(clusters, maxRun) {
		x = p.run(run, x, baseline, size, c)
	}
}

func (p *Page) run(clusters []fonts.Cluster, x, baseline, size float64, c Colour) (end float64) {
	face := clusters[0].Face
	s := p.doc.subsetOf(face)
	p.fonts[s.ref] = true
	var mode string
	if face.HasPictures() {
		mode = "3 Tr" // The text is only there to be found and copied.
	} else if face.Embolden {
		mode = fmt.Sprintf("2 Tr 1 j %s RG %.2f w", c, size/30)
	}
	var shown strings.Builder
	drawn, advance := 0, 0.0
	for _, cluster := range clusters {
		if face.HasPictures() {
			p.emoji(cluster, x+advance*size, baseline, size)
		}
		if kerning := drawn - units(advance); kerning < -1 || kerning > 1 {
			fmt.Fprintf(&shown, ">%d<", kerning)
			drawn -= kerning
		}
		for _, code := range s.encode(cluster) {
			fmt.Fprintf(&shown, "%04X", code)
			drawn += s.glyphs[code].width
		}
		advance += cluster.Advance
	}
	p.printf("q %s rg BT /R%d %.2f Tf %s %.2f %.2f Td [<%s>] TJ ET Q\n", c, int(s.ref), size, mode, x, -baseline, &shown)
	return x + advance*size
}

type emojiKey struct {
	face  *fonts.Face
	glyph fonts.Glyph
}

func (p *Page) emoji(c fonts.Cluster, x, baseline, size float64) {
	for _, g := range c.Glyphs {
		key := emojiKey{c.Face, fonts.Glyph{ID: g.ID}}
		if _, ok := p.doc.emoji[key]; !ok {
			picture, err := c.Face.Picture(g)
			if p.doc.emoji[key], p.doc.err = (Image{}), cmp.Or(p.doc.err, err); picture != nil {
				p.doc.emoji[key] = p.doc.addPixels(picture)
			}
		}
		corner, width, height := c.Face.Bounds(g)
		p.Image(p.doc.emoji[key], Rect{x + corner.X*size, baseline - corner.Y*size, width * size, height * size})
	}
}

func (d *Document) subsetOf(face *fonts.Face) *subset {
	if s := d.filling[face]; s == nil || len(s.glyphs) > maxGlyphs {
		d.filling[face] = &subset{ref: d.reserve(), face: face, glyphs: make([]glyph, 1), codes: map[string][]int{}}
		d.subsets = append(d.subsets, d.filling[face])
	}
	return d.filling[face]
}

// encode gives the codes that draw a cluster. One that runs from right to left gets a
// code for each character, since viewers turn such text round character by character,
// and its brackets too.
func (s *subset) encode(c fonts.Cluster) []int {
	key := []byte(c.Text + "\x00")
	for _, g := range c.Glyphs {
		for _, n := range []int{int(g.ID), units(g.X), units(g.Y)} {
			key = binary.AppendVarint(key, int64(n))
		}
	}
	if codes, ok := s.codes[string(key)]; ok {
		return codes
	}
	var outline []fonts.Contour
	for _, g := range c.Glyphs {
		outline = append(outline, s.face.Outline(g)...)
	}
	if s.face.HasPictures() { // Some viewers pass over the text of a glyph that has no extent.
		outline = []fonts.Contour{{{{X: 0, Y: 0}}, {{X: c.Advance, Y: 0}}, {{X: c.Advance, Y: 0.8}}, {{X: 0, Y: 0.8}}}}
	}
	const longest = 32 // Marks can be piled up without end, and a glyph's text cannot.
	characters := []rune(c.Text)
	texts := []string{string(characters[:min(len(characters), longest)])}
	if c.RightToLeft() {
		texts = strings.Split(bidi.ReverseString(texts[0]), "")
	}
	var codes []int
	for _, text := range texts {
		codes, s.glyphs = append(codes, len(s.glyphs)), append(s.glyphs, glyph{text, outline, units(c.Advance) / len(texts)})
		outline = nil
	}
	s.codes[string(key)] = codes
	return codes
}

func (d *Document) putSubset(s *subset, index int) {
	tag := []byte("AAAAAA+") // Six letters that tell the subsets apart.
	for at := 5; index > 0; at, index = at-1, index/26 {
		tag[at] += byte(index % 26)
	}
	fontName := string(tag) + strings.Map(func(r rune) rune {
		if name(string(r)) != string(r) {
			return -1
		}
		return r
	}, s.face.Name)
	widths := make([]int, len(s.glyphs))
	for i, g := range s.glyphs {
		widths[i] = g.width
	}
	program, bounds := compactFont(fontName, s.glyphs)
	descriptor := d.add("<</Type/FontDescriptor/FontName/%s/Flags 4/FontBBox%v/ItalicAngle 0/Ascent 800/Descent -200/CapHeight 730/StemV 80/FontFile3 %s>>",
		fontName, bounds, d.compressed("/Subtype/CIDFontType0C", program))
	font := d.add("<</Type/Font/Subtype/CIDFontType0/BaseFont/%s/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>/FontDescriptor %s/W[0%v]>>",
		fontName, descriptor, widths)
	d.put(s.ref, "<</Type/Font/Subtype/Type0/BaseFont/%s/Encoding/Identity-H/DescendantFonts[%s]/ToUnicode %s>>", fontName, font, d.compressed("", s.toUnicode()))
}

// toUnicode is the CMap that gives each glyph's text.
func (s *subset) toUnicode() []byte {
	out := []byte("/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap\n" +
		"/CIDSystemInfo <</Registry (Adobe) /Ordering (UCS) /Supplement 0>> def\n/CMapName /Adobe-Identity-UCS def\n/CMapType 2 def\n" +
		"1 begincodespacerange\n<0000> <FFFF>\nendcodespacerange\n")
	const perSection = 100
	code := 0
	for section := range slices.Chunk(s.glyphs[1:], perSection) {
		out = fmt.Appendf(out, "%d beginbfchar\n", len(section))
		for _, g := range section {
			code++
			out = fmt.Appendf(out, "<%04X> <%s>\n", code, hexUTF16(g.text))
		}
		out = append(out, "endbfchar\n"...)
	}
	return append(out, "endcmap\nCMapName currentdict /CMap defineresource pop\nend\nend\n"...)
}
