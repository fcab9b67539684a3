package engine

import (
	"math"
	"slices"
	"unicode"

	"github.com/klippa-app/go-pdfium/requests"

	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/layout"
)

func (p *textPage) words() []layout.Word {
	p.mendSigns()
	p.bothWays = layout.IsRightToLeft(string(p.units))
	words := make([]layout.Word, 0, len(p.units)/5)
	link := layout.Unknown
	for first := 0; first < len(p.units); first++ {
		switch r := p.units[first]; {
		case r == '\r' || r == '\n':
			link = layout.Unknown // PDFium also ends a line before raised text.
		case unicode.IsSpace(r):
			link = layout.Spaced
		default:
			last := first
			for last+1 < len(p.units) && !unicode.IsSpace(p.units[last+1]) {
				last++
			}
			p.mendLigatures(first, last)
			p.mendAccents(first, last)
			words, first = p.appendWord(words, first, last, link), last
		}
	}
	return words
}

// appendWord adds characters that have no space between them. Asking where each
// one is takes long, so a word of letters whose ends agree is taken whole.
func (p *textPage) appendWord(words []layout.Word, first, last int, link layout.Link) []layout.Word {
	if units := p.units[first : last+1]; len(units) > 1 && !slices.ContainsFunc(units, unicode.IsDigit) && !p.maySwap(units) {
		start, end := p.word(first, p.box(first)), p.word(last, p.box(last))
		whole := layout.Word{Text: clean(units), Box: start.Union(end.Box), Link: link, Askew: start.Askew}
		em := start.Top - start.Bottom
		even := math.Abs(start.Top-end.Top)+math.Abs(start.Bottom-end.Bottom) < em/20
		if units[0] >= 0x2E80 && math.Abs(start.Left-end.Left) < em/4 && start.Top-end.Top > em*(float64(len(units))-1.5) {
			whole.Askew = true // It is written downwards.
		}
		if whole.Askew || even && whole.Right-whole.Left < 1.1*em*float64(len(units)) && !p.rules.Touch(whole.Box) {
			return appendPart(words, whole)
		}
	}
	for at, next := first, p.box(first); at <= last; {
		box, end := next, at+1
		// The letters of a ligature, and the halves of a surrogate pair, have one box.
		for ; end <= last; end++ {
			if next = p.box(end); next != box {
				break
			}
		}
		w := p.word(at, box)
		w.Text, w.Link = clean(p.units[at:end]), link
		if w.Text != "" {
			words, link = appendPart(words, w), layout.Joined
		}
		at = end
	}
	return words
}

// maySwap reports whether PDFium may have put a word's signs on its wrong side, as it
// does with a Latin word in a line that runs from right to left.
func (p *textPage) maySwap(word []rune) bool {
	return p.bothWays && !layout.IsRightToLeft(string(word)) && slices.ContainsFunc(word, unicode.IsPunct)
}

// appendPart keeps a line of text that does not run across the page in one word.
func appendPart(words []layout.Word, w layout.Word) []layout.Word {
	if w.Text == "" {
		return words
	}
	if n := len(words) - 1; n >= 0 && w.Askew && words[n].Askew {
		last := &words[n]
		apart := max(w.Left-last.Right, last.Left-w.Right, w.Bottom-last.Top, last.Bottom-w.Top)
		sideBySide := min(w.Right, last.Right)-max(w.Left, last.Left) < 0.5 && min(w.Top, last.Top) > max(w.Bottom, last.Bottom)+0.5
		if apart < max(min(w.Right-w.Left, w.Top-w.Bottom), min(last.Right-last.Left, last.Top-last.Bottom), 4) && (!sideBySide || w.Link == layout.Joined) {
			if w.Link != layout.Joined {
				last.Text += " "
			}
			last.Text, last.Box = last.Text+w.Text, last.Union(w.Box)
			return words
		}
	}
	return append(words, w)
}

// A setting is how a character stands on the page.
type setting struct {
	loose        layout.Box // as high as its font says, which differs much between fonts
	baseline, em float64
	askew        bool
}

// word is one character, still without its text.
func (p *textPage) word(at int, box layout.Box) layout.Word {
	if box.Top != p.last.loose.Top || box.Bottom != p.last.loose.Bottom || p.last.askew {
		p.last = p.setting(at, box)
	}
	if !p.last.askew {
		box.Bottom = p.last.baseline - layout.Descent*p.last.em
		box.Top = box.Bottom + p.last.em
	}
	return layout.Word{Box: box, Askew: p.last.askew}
}

func (p *textPage) setting(at int, loose layout.Box) setting {
	origin, err := p.pdf.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: p.handle, Index: at})
	if err != nil {
		p.err = err
		return setting{}
	}
	m, size := p.scale(at)
	s := setting{loose: loose, em: size * math.Abs(m.d), askew: math.Abs(m.b) > m.a/6}
	_, s.baseline = p.upright.apply(origin.X, origin.Y)
	// A font that the file draws by itself may have any scale.
	if extent := max(loose.Top-loose.Bottom, loose.Right-loose.Left); s.em < extent/8 || s.em > 8*extent && extent > 0 {
		s.em = extent
	}
	s.em = max(s.em, 0.1)
	return s
}

// scale gives the matrix of a character and the size of its font.
func (p *textPage) scale(at int) (matrix, float64) {
	found, err := p.pdf.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: p.handle, Index: at})
	if err != nil {
		p.err = err
		return matrix{}, 0
	}
	size, err := p.pdf.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: p.handle, Index: at})
	if err != nil {
		p.err = err
		return matrix{}, 0
	}
	sign := math.Copysign(1, size.FontSize) // A negative size turns the text over.
	return matrix{a: sign, d: sign}.then(matrixOf(found.Matrix)).then(p.upright), math.Abs(size.FontSize)
}

func (p *textPage) box(at int) layout.Box {
	found, err := p.pdf.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: p.handle, Index: at})
	if err != nil {
		p.err = err
		return layout.Box{}
	}
	return p.upright.box(found.Rect)
}
