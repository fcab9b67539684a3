package fonts

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/harfbuzz"
	"github.com/go-text/typesetting/language"
	"github.com/go-text/typesetting/segmenter"

	"github.com/paddock-mcp/paddock/sdk"
)

// A Set is the fonts of one document. It is not safe for concurrent use.
type Set struct {
	installed func() []*source
	language  language.Language
	variant   hanVariant
	// letters holds the document's characters, by script.
	letters map[language.Script]map[rune]bool

	rankings map[Style][]*source
	primary  map[choice]*source
	chosen   map[choice]*Face
	faces    map[faceKey]*Face

	segments segmenter.Segmenter
	buffer   *harfbuzz.Buffer
}

// A choice is what decides a font.
type choice struct {
	grapheme string
	script   language.Script
	style    Style
}

type faceKey struct {
	source *source
	style  Style
}

// NewSet prepares for a document with this text, in a language that may be "". The
// folders are asked for only if the embedded fonts lack a character.
func NewSet(text, lang string, folders func() []string) *Set {
	s := &Set{
		installed: sync.OnceValue(func() []*source { return scan(folders()) }),
		language:  language.NewLanguage(lang), letters: map[language.Script]map[rune]bool{}, buffer: harfbuzz.NewBuffer(),
		rankings: map[Style][]*source{}, primary: map[choice]*source{}, chosen: map[choice]*Face{}, faces: map[faceKey]*Face{},
	}
	for _, r := range text {
		if r <= unicode.MaxASCII {
			continue
		}
		if script := scriptOf(r); hasOwnFont(script) {
			if s.letters[script] == nil {
				s.letters[script] = map[rune]bool{}
			}
			s.letters[script][r] = true
		}
	}
	s.variant = variantOf(text, s.language)
	return s
}

// scriptOf takes kana for Han, since they share their fonts and their lines.
func scriptOf(r rune) language.Script {
	script := language.LookupScript(r)
	if script == language.Hiragana || script == language.Katakana {
		return language.Han
	}
	return script
}

// hasOwnFont is false of what the embedded fonts should draw wherever they can.
func hasOwnFont(s language.Script) bool {
	return s.Strong() && s != language.Unknown && s != language.Latin && s != language.Greek && s != language.Cyrillic
}

// face chooses the font for one grapheme, which stands among letters of a script.
func (s *Set) face(c choice) (*Face, error) {
	if f := s.chosen[c]; f != nil {
		return f, nil
	}
	needed := slices.DeleteFunc([]rune(c.grapheme), invisible)
	for candidate := range s.candidates(c) {
		if slices.ContainsFunc(needed, func(r rune) bool { return unicode.IsControl(r) || !candidate.has(r) }) || candidate.load() == nil {
			continue
		}
		key := faceKey{candidate, Style{Bold: c.style.Bold && !candidate.bitmaps, Italic: c.style.Italic && !candidate.bitmaps}}
		if s.faces[key] == nil {
			s.faces[key] = newFace(candidate.load(), candidate, key.style)
		}
		s.chosen[c] = s.faces[key]
		return s.chosen[c], nil
	}
	return nil, undrawable(c.grapheme)
}

func undrawable(text string) error {
	return sdk.Errorf(sdk.Unsupported, "content has the character %q %U, and no font on this machine can put it in a PDF", text, []rune(text)).
		WithHint("replace it, write a .docx, which takes any character, or have the user install a font for it, such as Noto")
}

// invisible is true of the characters that only steer others, such as a joiner
// or the selector of an emoji's style.
func invisible(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector) && !unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

// candidates gives the fonts to try, the best first. It reads no more of the disk than it must.
func (s *Set) candidates(c choice) iter.Seq[*source] {
	first := []rune(c.grapheme)[0]
	own := func() []*source { return embedded(c.style) }
	installed := func(bitmaps bool) func() []*source {
		return func() []*source {
			return slices.DeleteFunc(slices.Clone(s.ranked(c.style)), func(f *source) bool { return f.bitmaps != bitmaps })
		}
	}
	order := []func() []*source{own, installed(true), installed(false)}
	switch {
	case unicode.Is(unicode.Co, first): // In another font, a private character means something else.
		order = order[:1]
	case isEmoji(c.grapheme):
		order[0], order[1] = order[1], order[0]
	case hasOwnFont(c.script) && (first > unicode.MaxASCII || len(c.grapheme) > 1) && !unicode.IsSymbol(first):
		order = slices.Insert(order, 0, func() []*source { return s.primaryFor(c.script, c.style) })
	}
	return func(yield func(*source) bool) {
		for _, group := range order {
			for _, f := range group() {
				if !yield(f) {
					return
				}
			}
		}
	}
}

// isEmoji reports whether a grapheme is meant as a picture even where a text font has it.
func isEmoji(grapheme string) bool {
	const asText, asPicture = '\uFE0E', '\uFE0F'
	return !strings.ContainsRune(grapheme, asText) && strings.ContainsFunc(grapheme, func(r rune) bool {
		return r == asPicture || r >= 0x1F000 && r <= 0x1FAFF
	})
}

// primaryFor gives the best font that has all the document's letters of a script, if
// any has. Letters from two fonts would not match, and in Arabic would not join.
func (s *Set) primaryFor(script language.Script, style Style) []*source {
	key := choice{script: script, style: style}
	if _, ok := s.primary[key]; !ok {
		s.primary[key] = s.firstWithAll(embedded(style), script)
		if s.primary[key] == nil {
			s.primary[key] = s.firstWithAll(s.ranked(style), script)
		}
	}
	if s.primary[key] == nil {
		return nil
	}
	return []*source{s.primary[key]}
}

func (s *Set) firstWithAll(fonts []*source, script language.Script) *source {
next:
	for _, f := range fonts {
		for r := range s.letters[script] {
			if !invisible(r) && !f.has(r) {
				continue next
			}
		}
		return f
	}
	return nil
}

// plainFamilies start the names of the fonts that go well with DejaVu Sans, on
// Linux and then on macOS.
var plainFamilies = []string{
	"notosans", "sourcehansans", "wenquanyi", "droidsans", "lohit",
	"pingfang", "hiraginosans", "heiti", "applesdgothic", "arial", "geezapro", "kohinoor", "thonburi", "helvetica",
}

// ranked sorts the machine's fonts by how well they suit a style and the language.
func (s *Set) ranked(style Style) []*source {
	if _, ok := s.rankings[style]; ok {
		return s.rankings[style]
	}
	fonts, costs := slices.Clone(s.installed()), map[*source]float64{}
	for _, f := range fonts {
		name := font.NormalizeFamily(f.Family)
		// Each kind of misfit outweighs all the later ones.
		for _, misfit := range []bool{
			!s.variant.suits(name),
			!slices.ContainsFunc(plainFamilies, func(start string) bool { return strings.HasPrefix(name, start) }),
			strings.Contains(name, "mono") || strings.Contains(name, "unicode") || f.Aspect.Stretch != font.StretchNormal,
			style.Italic != (f.Aspect.Style == font.StyleItalic),
		} {
			if costs[f] *= 2; misfit {
				costs[f]++
			}
		}
		if !f.variable {
			costs[f] += math.Abs(float64(f.Aspect.Weight-style.weight())) / 1000
		}
	}
	slices.SortStableFunc(fonts, func(a, b *source) int { return cmp.Compare(costs[a], costs[b]) })
	s.rankings[style] = fonts
	return fonts
}
