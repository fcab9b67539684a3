package typeset

import (
	"fmt"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"codeberg.org/go-fonts/dejavu/dejavusansbold"
	"codeberg.org/go-fonts/dejavu/dejavusansboldoblique"
	"codeberg.org/go-fonts/dejavu/dejavusansmono"
	"codeberg.org/go-fonts/dejavu/dejavusansoblique"
	"golang.org/x/image/font/sfnt"

	"github.com/paddock-mcp/paddock/sdk"
)

// A face is one of the embedded fonts. The first four combine as flags.
type face int

const (
	regular face = iota
	bold
	italic
	boldItalic
	mono
	faces
)

var fontFiles = [faces][]byte{
	regular: dejavusans.TTF, bold: dejavusansbold.TTF, italic: dejavusansoblique.TTF,
	boldItalic: dejavusansboldoblique.TTF, mono: dejavusansmono.TTF,
}

var fonts = sync.OnceValue(func() (all [faces]*sfnt.Font) {
	for f, file := range fontFiles {
		var err error
		if all[f], err = sfnt.Parse(file); err != nil {
			panic(fmt.Sprintf("embedded font %d: %v", f, err))
		}
	}
	return all
})

func (f face) has(r rune) bool {
	glyph, err := fonts()[f].GlyphIndex(nil, r)
	return err == nil && glyph != 0
}

// faceFor is the face that draws r: the wanted one, or else the regular one,
// which has the most characters.
func faceFor(r rune, wanted face) (face, error) {
	reason := "the PDF font cannot draw it"
	switch {
	case r >= ' ' && r <= '~':
		return wanted, nil
	case unicode.In(r, unicode.Hebrew, unicode.Arabic, unicode.Nko):
		reason = "the PDF writer cannot lay out text that runs from right to left"
	case r > 0xFFFF: // fpdf takes a character's code for a 16-bit index.
	case wanted.has(r):
		return wanted, nil
	case regular.has(r):
		return regular, nil
	}
	return 0, sdk.Errorf(sdk.Unsupported, "content has the character %q (%U), and %s", r, r, reason).
		WithHint("replace it, or write a .docx, which takes any character")
}

// Specimen is a PDF whose one page uses one font, which holds the characters of a
// text and takes their UTF-16 for codes. The function measures text at size 1.
func Specimen(text string) (file []byte, width func(string) float64, err error) {
	t := newTypesetter()
	s := style{size: 1}
	t.newPage()
	t.draw(t.label(strings.ReplaceAll(text, "\n", " "), s), 0, 0, 1)
	if file, err = t.output(); err != nil {
		return nil, nil, err
	}
	return file, func(text string) float64 { return t.label(text, s).width() }, nil
}

// invisible is true of the characters that only steer others, such as a soft
// hyphen or the selector of an emoji's style.
func invisible(r rune) bool {
	return r == '\r' || r > '~' && unicode.In(r, unicode.Cf, unicode.Variation_Selector)
}
