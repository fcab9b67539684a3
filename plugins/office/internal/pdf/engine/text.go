package engine

import (
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/enums"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"golang.org/x/text/unicode/norm"
)

// softBreak is what PDFium puts for a hyphen at the end of a line, and for that end.
const softBreak = '\uFFFE'

// Text gives the lines of a page in reading order, then its fields and comments.
func (d *Document) Text(number int) ([]string, error) {
	page, err := d.load(number)
	if errors.Is(err, pdfiumerrors.ErrPage) && d.isWhole && d.Pages > 1 {
		return []string{"(This page is damaged, and cannot be read.)"}, nil
	} else if err != nil {
		return nil, pageError(number, err)
	}
	lines, err := d.uprightLines(page)
	if err != nil {
		return nil, pageError(number, err)
	}
	text := paragraphs(inReadingOrder(lines))
	if len(text) == 0 {
		text = []string{"(This page has no text. It may be a scan or a picture: as_image draws it.)"}
	}
	notes, err := d.annotations(page, text)
	if err != nil {
		return nil, pageError(number, err)
	}
	if len(notes) > 0 {
		text = append(append(text, ""), notes...)
	}
	return text, nil
}

// A textPage is the characters of a page, in the order that they are drawn.
type textPage struct {
	*Document
	handle references.FPDF_TEXTPAGE
	units  []rune // of UTF-16, which is how PDFium counts
	chars  int    // can be more than len(units), as the text leaves some out
	turns  int    // to the left, that make most of the text and all boxes upright
	err    error
}

// uprightLines reads a page as if it were turned so that its text stands upright.
// PDFium takes the lines of a page that lies on its side for parts of one line.
func (d *Document) uprightLines(page requests.Page) ([]line, error) {
	lines, turns, err := d.lines(page)
	if err != nil || len(lines) == 0 {
		return nil, err
	}
	shown, err := d.pdf.FPDFPage_GetRotation(&requests.FPDFPage_GetRotation{Page: page})
	upright := enums.FPDF_PAGE_ROTATION((4 - turns) % 4)
	if err != nil || shown.PageRotation == upright {
		return lines, err
	}
	if _, err := d.pdf.FPDFPage_SetRotation(&requests.FPDFPage_SetRotation{Page: page, Rotate: upright}); err != nil {
		return nil, err
	}
	lines, _, err = d.lines(page)
	return lines, err
}

// lines also tells how often their boxes were turned to the left to stand upright.
func (d *Document) lines(page requests.Page) (lines []line, turns int, err error) {
	loaded, err := d.pdf.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return nil, 0, err
	}
	defer d.pdf.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage}) //nolint:errcheck // It only frees memory.
	count, err := d.pdf.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil || count.Count <= 0 {
		return nil, 0, err
	}
	text, err := d.pdf.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: loaded.TextPage, Count: count.Count})
	if err != nil {
		return nil, 0, err
	}
	p := textPage{Document: d, handle: loaded.TextPage, chars: count.Count}
	for _, unit := range utf16.Encode([]rune(text.Text)) {
		p.units = append(p.units, rune(unit))
	}
	lines = p.lines()
	return lines, p.turns, p.err
}

// A span is the units of a line, from the first to the last that is no space.
type span struct{ first, last int }

func (p *textPage) spans() []span {
	var spans []span
	for start, end := 0, 0; start < len(p.units); start = end + 1 {
		for end = start; end < len(p.units) && p.units[end] != '\n' && p.units[end] != softBreak; {
			end++
		}
		s := span{start, end - 1}
		for s.first <= s.last && unicode.IsSpace(p.units[s.first]) {
			s.first++
		}
		for s.first <= s.last && unicode.IsSpace(p.units[s.last]) {
			s.last--
		}
		if s.first <= s.last {
			spans = append(spans, s)
		}
	}
	return spans
}

func (p *textPage) lines() []line {
	spans := p.spans()
	if len(spans) == 0 {
		return nil
	}
	p.turns = p.usualTurns()
	var lines []line
	for _, s := range spans {
		hyphenated := s.last+1 < len(p.units) && p.units[s.last+1] == softBreak
		s.last = p.withoutOverprint(s.first, s.last)
		p.mendLigatures(s.first, s.last)
		p.mendAccents(s.first, s.last)
		lines = p.appendLines(lines, s)
		lines[len(lines)-1].hyphenated = hyphenated
	}
	return lines
}

// appendLines adds a span as one line, or as several where it goes on lower down.
// PDFium runs lines together when it takes a sparse page for vertical writing.
func (p *textPage) appendLines(lines []line, s span) []line {
	start, end := p.box(s.first), p.box(s.last)
	if end.top < start.bottom+start.height()/4 && p.quarterTurns(s.first) == p.turns {
		for at := s.first + 2; at <= s.last; at++ {
			if p.units[at-1] == ' ' && p.units[at] != ' ' && p.box(at).top < start.bottom+start.height()/4 {
				lines = append(lines, line{text: clean(p.units[s.first : at-1]), box: start.union(p.box(at - 2))})
				s.first, start = at, p.box(at)
			}
		}
	}
	return append(lines, line{text: clean(p.units[s.first : s.last+1]), box: start.union(end)})
}

// char is the index that PDFium knows a unit of the text by.
func (p *textPage) char(at int) int {
	if len(p.units) == p.chars {
		return at
	}
	found, err := p.pdf.FPDFText_GetCharIndexFromTextIndex(&requests.FPDFText_GetCharIndexFromTextIndex{TextPage: p.handle, NTextIndex: at})
	if err != nil {
		return min(at, p.chars-1)
	}
	return found.CharIndex
}

func (p *textPage) box(at int) box {
	found, err := p.pdf.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: p.handle, Index: p.char(at)})
	if err != nil {
		p.err = err
		return box{}
	}
	r := found.Rect
	b := box{min(r.Left, r.Right), max(r.Left, r.Right), min(r.Bottom, r.Top), max(r.Bottom, r.Top)}
	for range p.turns {
		b = b.turned()
	}
	return b
}

// usualTurns polls characters from all over the text, so that a long stamp in the
// margin does not decide which way is up.
func (p *textPage) usualTurns() int {
	const samples = 15
	var votes [4]int
	for i := range samples {
		at := len(p.units) * (2*i + 1) / (2 * samples)
		for at > 0 && unicode.IsSpace(p.units[at]) { // The spaces that PDFium adds have no angle.
			at--
		}
		votes[p.quarterTurns(at)]++
	}
	return slices.Index(votes[:], slices.Max(votes[:]))
}

// quarterTurns is how often the page must be turned to the left for a character to stand upright.
func (p *textPage) quarterTurns(at int) int {
	found, err := p.pdf.FPDFText_GetCharAngle(&requests.FPDFText_GetCharAngle{TextPage: p.handle, Index: p.char(at)})
	if err != nil {
		return 0
	}
	return int(math.Round(float64(found.CharAngle)/(math.Pi/2))) & 3
}

// withoutOverprint gives the end of a line without the second copy of text that
// is drawn twice to look bold.
func (p *textPage) withoutOverprint(first, last int) int {
	for gap := (first + last) / 2; gap < last-1; gap++ {
		length := last - gap
		if p.units[gap] == ' ' && gap-length >= first && slices.Equal(p.units[gap-length:gap], p.units[gap+1:last+1]) &&
			p.box(gap-1).coincides(p.box(last)) {
			return gap - 1
		}
	}
	return last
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
		middle := (accent.left + accent.right) / 2
		for _, under := range []int{min(at+1, last), max(at-1, first)} {
			letter := strings.ReplaceAll(string(p.units[under]), "ı", "i")
			joined := []rune(norm.NFC.String(letter + string(accents[p.units[at]])))
			if b := p.box(under); under != at && len(joined) == 1 && b.left < middle && middle < b.right {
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
		case r == '\t', r == '\u00a0':
			text.WriteByte(' ')
		case !unicode.IsControl(r):
			text.WriteRune(r)
		}
	}
	return text.String()
}
