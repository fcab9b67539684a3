package engine

import (
	"context"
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

	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/layout"
)

// Text gives the lines of a page in reading order, then its fields and comments.
// The page is unread if it is damaged, or may be a scan.
func (d *Document) Text(ctx context.Context, number int) (lines []string, unread bool, err error) {
	if err := d.renew(ctx); err != nil {
		return nil, false, err
	}
	page, err := d.load(number)
	if errors.Is(err, pdfiumerrors.ErrPage) && d.isWhole && d.Pages > 1 {
		return []string{"(This page is damaged, and cannot be read.)"}, true, nil
	} else if err != nil {
		return nil, false, pageError(number, err)
	}
	text, err := d.text(page)
	if err != nil {
		return nil, false, pageError(number, err)
	}
	unread = len(text) == 0 || d.isStampedScan(page, text)
	if len(text) == 0 {
		text = []string{"(This page has no text. It may be a scan or a picture: as_image draws it.)"}
	}
	notes, err := d.annotations(page, text)
	if err != nil {
		return nil, false, pageError(number, err)
	}
	if len(notes) > 0 {
		text = append(append(text, ""), notes...)
	}
	return text, unread, nil
}

// isStampedScan reports whether a picture fills most of a page that has only as much
// text as a scanner or a signing service adds.
func (d *Document) isStampedScan(page requests.Page, text []string) bool {
	const stampLength, stampObjects = 150, 30
	if len(strings.Join(text, "")) > stampLength {
		return false
	}
	width, errWidth := d.pdf.FPDF_GetPageWidth(&requests.FPDF_GetPageWidth{Page: page})
	height, errHeight := d.pdf.FPDF_GetPageHeight(&requests.FPDF_GetPageHeight{Page: page})
	if errWidth != nil || errHeight != nil {
		return false
	}
	for i := range stampObjects {
		found, err := d.pdf.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil {
			break
		}
		d.handles++
		kind, errKind := d.pdf.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: found.PageObject})
		b, errBounds := d.pdf.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: found.PageObject})
		if errKind == nil && errBounds == nil && kind.Type == enums.FPDF_PAGEOBJ_IMAGE &&
			float64((b.Right-b.Left)*(b.Top-b.Bottom)) > width.Width*height.Height/2 {
			return true
		}
	}
	return false
}

// text reads a page as if it were turned so that its text stands upright.
// PDFium takes the lines of a page that lies on its side for parts of one line.
func (d *Document) text(page requests.Page) ([]string, error) {
	p := &textPage{Document: d}
	defer p.close()
	if err := p.open(page); err != nil || len(p.units) == 0 {
		return nil, err
	}
	turns, mirrored := p.usualTurns()
	shown, err := d.pdf.FPDFPage_GetRotation(&requests.FPDFPage_GetRotation{Page: page})
	if err != nil {
		return nil, err
	}
	if upright := enums.FPDF_PAGE_ROTATION((4 - turns) % 4); shown.PageRotation != upright {
		if _, err := d.pdf.FPDFPage_SetRotation(&requests.FPDFPage_SetRotation{Page: page, Rotate: upright}); err != nil {
			return nil, err
		}
		if err := p.open(page); err != nil {
			return nil, err
		}
	}
	for range turns {
		p.upright = p.upright.then(matrix{b: 1, c: -1})
	}
	if mirrored {
		p.upright = p.upright.then(matrix{a: 1, d: -1})
	}
	strikes, err := d.strikes(page, p.upright)
	if err != nil {
		return nil, err
	}
	p.rules = layout.NewRules(d.lines(page, p.upright), strikes)
	words := p.words()
	return layout.Text(words, p.rules), p.err
}

// A textPage is the characters of a page, in the order that they are drawn.
type textPage struct {
	*Document
	handle  references.FPDF_TEXTPAGE
	units   []rune // of UTF-16, which is how PDFium counts
	upright matrix // turns the page so that most of its text stands upright
	rules   layout.Rules
	last    setting // of the last character that was asked for
	// bothWays is set if some of the text runs from right to left.
	bothWays bool
	err      error
}

func (p *textPage) open(page requests.Page) error {
	p.close()
	loaded, err := p.pdf.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return err
	}
	p.handle, p.units, p.upright = loaded.TextPage, nil, matrix{a: 1, d: 1}
	count, err := p.pdf.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: p.handle})
	if err != nil || count.Count <= 0 {
		return err
	}
	text, err := p.pdf.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: p.handle, Count: count.Count})
	if err != nil {
		return err
	}
	p.units = make([]rune, count.Count)
	if units := utf16.Encode([]rune(text.Text)); len(units) == count.Count {
		for i, unit := range units {
			p.units[i] = rune(unit)
		}
		return nil
	}
	for i := range p.units { // The text leaves some characters out.
		found, err := p.pdf.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: p.handle, Index: i})
		if err != nil {
			return err
		}
		p.units[i] = rune(found.Unicode) //nolint:gosec // It is a code point.
	}
	return nil
}

func (p *textPage) close() {
	if p.handle != "" {
		_, _ = p.pdf.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: p.handle}) // It only frees memory.
		p.handle = ""
	}
}

// usualTurns is how often the page must be turned to the left. It polls characters from
// all over the text, so that a long stamp in the margin does not decide which way is up.
func (p *textPage) usualTurns() (turns int, mirrored bool) {
	const samples = 15
	var votes [4]int
	mirrors := 0
	for i := range samples {
		at := len(p.units) * (2*i + 1) / (2 * samples)
		for at > 0 && unicode.IsSpace(p.units[at]) { // The spaces that PDFium adds have no angle.
			at--
		}
		m, _ := p.scale(at)
		votes[int(math.Round(-math.Atan2(m.b, m.a)/(math.Pi/2)))&3]++
		if m.a*m.d < m.b*m.c {
			mirrors++
		}
	}
	return slices.Index(votes[:], slices.Max(votes[:])), 2*mirrors > samples
}
