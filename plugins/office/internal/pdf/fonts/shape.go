package fonts

import (
	"slices"

	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/harfbuzz"
	"github.com/go-text/typesetting/language"
)

// Piece is text in one style, with no line break in it.
type Piece struct {
	Text string
	Style
}

// A Cluster is the least text that has glyphs of its own: a letter with its marks, a
// ligature, a syllable or an emoji.
type Cluster struct {
	Text    string
	Piece   int // which one it came from
	Face    *Face
	Glyphs  []Glyph
	Advance float64
	// MayBreak tells whether a line may end after it.
	MayBreak bool

	level int8 // of embedding, which is odd from right to left
}

// RightToLeft reports whether the cluster's script is written that way.
func (c Cluster) RightToLeft() bool { return c.level%2 == 1 }

// traits are what the characters that are shaped together have in common.
type traits struct {
	piece  int
	level  int8
	script language.Script
	face   *Face
}

// Shape gives the clusters of a paragraph, in the order of reading. It fails with
// an [sdk.Error] that names a character for which there is no font.
func (s *Set) Shape(pieces []Piece, rightToLeft bool) ([]Cluster, error) {
	var text []rune
	var all []traits
	for i, p := range pieces {
		for _, r := range p.Text {
			text, all = append(text, r), append(all, traits{piece: i})
		}
	}
	setLevels(all, text, rightToLeft)
	setScripts(all, text)
	s.segments.Init(text)
	for graphemes := s.segments.GraphemeIterator(); graphemes.Next(); {
		g := graphemes.Grapheme()
		t, err := all[g.Offset], error(nil)
		if t.face, err = s.face(choice{string(g.Text), t.script, pieces[t.piece].Style}); err != nil {
			return nil, err
		}
		for i := range g.Text {
			all[g.Offset+i] = t
		}
	}
	breaks := make([]bool, len(text)+1)
	for lines := s.segments.LineIterator(); lines.Next(); {
		breaks[lines.Line().Offset+len(lines.Line().Text)] = true
	}

	clusters := make([]Cluster, 0, len(text))
	for start, end := 0, 0; start < len(text); start = end {
		for end < len(text) && all[end] == all[start] {
			end++
		}
		clusters = s.appendRun(clusters, text, start, end, all[start], breaks)
	}
	if at := slices.IndexFunc(clusters, Cluster.isLost); at >= 0 {
		return nil, undrawable(clusters[at].Text)
	}
	return clusters, nil
}

// isLost reports whether the font has the cluster's characters, yet nothing to show for them.
func (c Cluster) isLost() bool {
	if c.Face.bitmaps {
		return c.Advance > 0 && !slices.ContainsFunc(c.Glyphs, func(g Glyph) bool {
			_, ok := c.Face.face.GlyphDataBitmap(g.ID)
			return ok
		})
	}
	return slices.ContainsFunc(c.Glyphs, func(g Glyph) bool { return g.ID == 0 })
}

// setScripts gives spaces, digits and signs the script of the letter before them, or
// at the start that of the first letter.
func setScripts(all []traits, text []rune) {
	script := language.Common
	if at := slices.IndexFunc(text, func(r rune) bool { return scriptOf(r).Strong() }); at >= 0 {
		script = scriptOf(text[at])
	}
	for i, r := range text {
		if own := scriptOf(r); own.Strong() {
			script = own
		}
		all[i].script = script
	}
}

// noLigatures keeps "fi" two letters, which a search then finds in any viewer.
var noLigatures = []harfbuzz.Feature{{Tag: opentype.MustNewTag("liga"), End: harfbuzz.FeatureGlobalEnd}}

func (s *Set) appendRun(clusters []Cluster, text []rune, start, end int, t traits, breaks []bool) []Cluster {
	b := s.buffer
	b.Clear()
	b.AddRunes(text, start, end-start)
	b.Props = harfbuzz.SegmentProperties{Script: t.script, Language: s.language, Direction: harfbuzz.LeftToRight}
	if t.level%2 == 1 {
		b.Props.Direction = harfbuzz.RightToLeft
	}
	var features []harfbuzz.Feature
	switch {
	case t.script == language.Han:
		b.Props.Language = language.Language(s.variant)
	case t.script == language.Latin && !t.face.bitmaps:
		features = noLigatures
	}
	b.Shape(t.face.shaper, features)

	// The glyphs come from left to right.
	first, glyphs, starts := len(clusters), make([]Glyph, len(b.Info)), []int(nil)
	for i, info := range b.Info {
		if i == 0 || info.Cluster != b.Info[i-1].Cluster {
			clusters, starts = append(clusters, Cluster{Piece: t.piece, Face: t.face, Glyphs: glyphs[i:i], level: t.level}), append(starts, info.Cluster)
		}
		c, at := &clusters[len(clusters)-1], b.Pos[i]
		c.Glyphs = append(c.Glyphs, Glyph{info.Glyph, c.Advance + t.face.ems(float32(at.XOffset)), t.face.ems(float32(at.YOffset))})
		c.Advance += t.face.ems(float32(at.XAdvance))
	}
	if t.level%2 == 1 {
		slices.Reverse(clusters[first:])
		slices.Reverse(starts)
	}
	starts = append(starts, end)
	for i := range clusters[first:] {
		c := &clusters[first+i]
		c.Text, c.MayBreak = string(text[starts[i]:starts[i+1]]), breaks[starts[i+1]]
	}
	return clusters
}
