package engine

import (
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/requests"
	"golang.org/x/text/unicode/norm"
)

// symbols gives the signs that change a value, by the private codes that the Symbol font has for them.
var symbols = map[rune]rune{
	0xF02B: '+', 0xF02D: '−', 0xF03C: '<', 0xF03D: '=', 0xF03E: '>', 0xF06D: 'µ', 0xF0A3: '≤', 0xF0B0: '°',
	0xF0B1: '±', 0xF0B3: '≥', 0xF0B4: '×', 0xF0B7: '•', 0xF0B9: '≠', 0xF0BB: '≈',
}

// mendSigns keeps the hyphens and signs that would otherwise be invisible or dropped.
func (p *textPage) mendSigns() {
	const lineEnd, lineEndInText, softHyphen = 2, 0xFFFE, 0xAD // PDFium has two codes for a hyphen that ends a line.
	for at, r := range p.units {
		switch {
		case r >= ' ' && r < unicode.MaxASCII:
		case r == lineEnd || r == lineEndInText:
			if found, err := p.pdf.FPDFText_IsHyphen(&requests.FPDFText_IsHyphen{TextPage: p.handle, Index: at}); err == nil && found.IsHyphen {
				p.units[at] = '-'
				continue
			}
			fallthrough
		case unicode.IsControl(r) && !unicode.IsSpace(r):
			// The file gives this glyph no meaning, and it may be a minus sign or a µ.
			p.units[at] = ' '
			if ink, err := p.pdf.FPDFText_GetCharBox(&requests.FPDFText_GetCharBox{TextPage: p.handle, Index: at}); err == nil && min(ink.Right-ink.Left, ink.Top-ink.Bottom) > 0.1 {
				p.units[at] = unicode.ReplacementChar
			}
		case r == softHyphen:
			if b := p.box(at); b.Right > b.Left {
				p.units[at] = '-'
			}
		case symbols[r] != 0:
			font, err := p.pdf.FPDFText_GetFontInfo(&requests.FPDFText_GetFontInfo{TextPage: p.handle, Index: at})
			if err == nil && strings.Contains(font.FontName, "Symbol") {
				p.units[at] = symbols[r]
			}
		}
	}
}

// mendLigatures puts lam before alef where they are one glyph. PDFium reverses
// the letters of a ligature along with its line.
func (p *textPage) mendLigatures(first, last int) {
	const lam, alefs = 'ل', "اأإآ"
	for at := first + 1; at <= last; at++ {
		if p.units[at] == lam && strings.ContainsRune(alefs, p.units[at-1]) && p.box(at) == p.box(at-1) {
			p.units[at-1], p.units[at] = lam, p.units[at-1]
		}
	}
}

// accents gives the combining form of each accent that stands alone.
var accents = map[rune]rune{
	'`': '\u0300', '´': '\u0301', 'ˆ': '\u0302', '˜': '\u0303', '¯': '\u0304', '˘': '\u0306', '˙': '\u0307',
	'¨': '\u0308', '˚': '\u030A', '˝': '\u030B', 'ˇ': '\u030C', '¸': '\u0327', '˛': '\u0328',
}

// mendAccents joins a letter and an accent that is drawn over it, as TeX draws ü.
func (p *textPage) mendAccents(first, last int) {
	for at := first; at <= last; at++ {
		if p.units[at] != '`' && p.units[at] <= unicode.MaxASCII || accents[p.units[at]] == 0 {
			continue
		}
		accent := p.box(at)
		middle := (accent.Left + accent.Right) / 2
		for _, under := range []int{min(at+1, last), max(at-1, first)} {
			letter := strings.ReplaceAll(string(p.units[under]), "ı", "i")
			joined := []rune(norm.NFC.String(letter + string(accents[p.units[at]])))
			if b := p.box(under); under != at && len(joined) == 1 && b.Left < middle && middle < b.Right {
				p.units[under], p.units[at] = joined[0], 0
				break
			}
		}
	}
}

// clean spells ligatures and shaped letters as plain ones, and drops control characters.
func clean(units []rune) string {
	var text strings.Builder
	text.Grow(len(units))
	for i, r := range units {
		switch {
		case utf16.IsSurrogate(r):
			if pair := utf16.DecodeRune(units[max(i-1, 0)], r); pair != unicode.ReplacementChar {
				text.WriteRune(pair)
			}
		case r >= 0xFB00 && r <= 0xFDFF, r >= 0xFE70 && r <= 0xFEFC:
			text.WriteString(norm.NFKC.String(string(r)))
		case !unicode.IsControl(r):
			text.WriteRune(r)
		}
	}
	return text.String()
}
