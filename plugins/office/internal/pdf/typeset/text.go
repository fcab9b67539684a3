package typeset

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
)

type colour struct{ r, g, b int }

var (
	ink     = colour{28, 30, 33}
	faint   = colour{95, 101, 110}
	accent  = colour{31, 56, 100}
	linked  = colour{9, 88, 190}
	ruling  = colour{196, 202, 210}
	shading = colour{241, 243, 246}
)

type style struct {
	face   face
	size   float64
	colour colour
	strike bool
	link   string
}

// A run is text in one style.
type run struct {
	style
	text  string
	width float64
}

type line []run

func (l line) width() (sum float64) {
	for _, r := range l {
		sum += r.width
	}
	return sum
}

// use selects a style's font, which is embedded when it is first needed.
func (t *typesetter) use(s style) {
	family := "f" + strconv.Itoa(int(s.face))
	if !t.embedded[s.face] {
		t.pdf.AddUTF8FontFromBytes(family, "", slices.Clone(fontFiles[s.face])) // Making the subset writes to the bytes.
		t.embedded[s.face] = true
	}
	if t.font.face != s.face || t.font.size != s.size {
		t.pdf.SetFont(family, "", s.size)
		t.font = s
	}
}

// A glyph is one character, measured.
type glyph struct {
	char  rune
	width float64
	*style
}

func (t *typesetter) width(r rune, s style) float64 {
	key := glyphKey{r, s.face}
	if _, ok := t.widths[key]; !ok {
		t.use(s)
		t.widths[key] = float64(t.pdf.GetStringSymbolWidth(string(r))) / 1000
	}
	return t.widths[key] * s.size
}

type glyphKey struct {
	char rune
	face face
}

func styled(span markdown.Span, s style) *style {
	if span.Bold {
		s.face |= bold
	}
	if span.Italic {
		s.face |= italic
	}
	if span.Code {
		s.face, s.size = mono, s.size*0.92
	}
	// Other links would lead nowhere, or ask the viewer to open a file or run a script.
	if u, err := url.Parse(span.Link); err == nil && slices.Contains([]string{"http", "https", "mailto", "tel"}, u.Scheme) {
		s.link, s.colour = u.String(), linked
	}
	s.strike = span.Strike
	return &s
}

func (t *typesetter) glyphs(spans []markdown.Span, base style) []glyph {
	var glyphs []glyph
	for _, span := range spans {
		wanted := styled(span, base)
		fallback := *wanted
		fallback.face = regular
		for _, r := range norm.NFC.String(strings.ReplaceAll(span.Text, "\t", "    ")) {
			if r == '\n' {
				glyphs = append(glyphs, glyph{char: r, style: wanted})
				continue
			}
			if invisible(r) {
				continue
			}
			f, err := faceFor(r, wanted.face)
			t.err = cmp.Or(t.err, err)
			if t.err != nil {
				return nil
			}
			s := wanted
			if f != wanted.face {
				s = &fallback
			}
			glyphs = append(glyphs, glyph{r, t.width(r, *s), s})
		}
	}
	return glyphs
}

// wrap breaks text into lines at spaces, and inside a word that is wider than a line.
func (t *typesetter) wrap(spans []markdown.Span, base style, width float64) []line {
	var lines []line
	for glyphs := t.glyphs(spans, base); len(glyphs) > 0; {
		end, next := firstLine(glyphs, width)
		lines, glyphs = append(lines, runs(glyphs[:end])), glyphs[next:]
	}
	return lines
}

// firstLine tells where the first line ends, and where the second starts.
func firstLine(glyphs []glyph, width float64) (end, next int) {
	for i, g := range glyphs {
		switch width -= g.width; {
		case g.char == '\n':
			return i, i + 1
		case g.char == ' ':
			end, next = i, i+1
		case width < -0.01 && end > 0:
			return end, next
		case width < -0.01 && i > 0:
			return i, i
		}
	}
	return len(glyphs), len(glyphs)
}

func runs(glyphs []glyph) line {
	var l line
	for len(glyphs) > 0 {
		r, first := run{style: *glyphs[0].style}, glyphs[0].style
		var text strings.Builder
		for ; len(glyphs) > 0 && glyphs[0].style == first; glyphs = glyphs[1:] {
			text.WriteRune(glyphs[0].char)
			r.width += glyphs[0].width
		}
		r.text = text.String()
		l = append(l, r)
	}
	return l
}

// draw puts a line in a strip of the page that starts at x and top.
func (t *typesetter) draw(l line, x, top, height float64) {
	size := 0.0
	for _, r := range l {
		size = max(size, r.size)
	}
	baseline := top + height/2 + 0.35*size
	for _, r := range l {
		t.use(r.style)
		t.pdf.SetTextColor(r.colour.r, r.colour.g, r.colour.b)
		t.pdf.Text(x, baseline, r.text)
		if r.strike {
			t.fill(r.colour, x, baseline-0.3*r.size, r.width, 0.6)
		}
		if r.link != "" {
			t.fill(r.colour, x, baseline+0.12*r.size, r.width, 0.4)
			t.pdf.LinkString(x, top, r.width, height, r.link)
		}
		x += r.width
	}
}

func (t *typesetter) fill(c colour, x, y, width, height float64) {
	t.pdf.SetFillColor(c.r, c.g, c.b)
	t.pdf.Rect(x, y, width, height, "F")
}
