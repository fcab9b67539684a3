package typeset

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/emit"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/fonts"
)

var (
	ink     = emit.Colour{R: 28, G: 30, B: 33}
	faint   = emit.Colour{R: 95, G: 101, B: 110}
	accent  = emit.Colour{R: 31, G: 56, B: 100}
	linked  = emit.Colour{R: 9, G: 88, B: 190}
	ruling  = emit.Colour{R: 196, G: 202, B: 210}
	shading = emit.Colour{R: 241, G: 243, B: 246}
)

type style struct {
	fonts.Style
	size   float64
	colour emit.Colour
	strike bool
	// A link leads to an address, or to a place in the document.
	address string
	place   *emit.Place
}

// A line is text with no line break in it, in the order of reading.
type line struct {
	clusters []fonts.Cluster
	styles   []style // by the clusters' pieces
}

func (l line) slice(from, to int) line { return line{l.clusters[from:to], l.styles} }

func (l line) advance(c fonts.Cluster) float64 { return c.Advance * l.styles[c.Piece].size }

func (l line) width() (sum float64) {
	for _, c := range l.clusters {
		sum += l.advance(c)
	}
	return sum
}

func (t *typesetter) styled(span markdown.Span, s style) style {
	s.Bold, s.Italic, s.strike = s.Bold || span.Bold, s.Italic || span.Italic, span.Strike
	if span.Code {
		s.Style, s.size = fonts.Style{Mono: true}, s.size*0.92
	}
	// Other links would lead nowhere, or ask the viewer to open a file or run a script.
	if heading, ok := t.anchors[span.Link]; ok {
		s.place, s.colour = &t.places[heading], linked
	} else if u, err := url.Parse(span.Link); err == nil && slices.Contains([]string{"http", "https", "mailto", "tel"}, u.Scheme) {
		s.address, s.colour = u.String(), linked
	}
	return s
}

// spacing drops soft hyphens and the like, and leaves one kind of line break.
var spacing = strings.NewReplacer("\t", "    ", "\r", "", "\u00AD", "", "\uFEFF", "", "\u2028", "\n", "\u2029", "\n")

// shape gives a line for each stretch of the text between line breaks.
func (t *typesetter) shape(spans []markdown.Span, base style, rightToLeft bool) []line {
	var lines []line
	var pieces []fonts.Piece
	var styles []style
	finish := func() {
		clusters, err := t.fonts.Shape(pieces, rightToLeft)
		t.err = cmp.Or(t.err, err, t.ctx.Err())
		lines, pieces, styles = append(lines, line{clusters, styles}), nil, nil
	}
	for _, span := range spans {
		s := t.styled(span, base)
		for text := range strings.Lines(norm.NFC.String(spacing.Replace(span.Text))) {
			text, ends := strings.CutSuffix(text, "\n")
			if pieces, styles = append(pieces, fonts.Piece{Text: text, Style: s.Style}), append(styles, s); ends && t.err == nil {
				finish()
			}
		}
	}
	if len(pieces) > 0 {
		finish()
	}
	return lines
}

// label is a short text of our own.
func (t *typesetter) label(text string, s style) line {
	return t.shape([]markdown.Span{{Text: text}}, s, t.rightToLeft)[0]
}

// wrap breaks lines where their script allows, and inside a word that is too wide.
func wrap(lines []line, width float64) []line {
	var wrapped []line
	for _, l := range lines {
		for first := true; first || len(l.clusters) > 0; first = false {
			end := l.fit(width)
			wrapped, l = append(wrapped, l.slice(0, end).trimmed()), l.slice(end, len(l.clusters))
		}
	}
	return wrapped
}

// fit counts the clusters of the first line. Spaces may hang over its end.
func (l line) fit(width float64) int {
	end := 0
	for i, c := range l.clusters {
		if width -= l.advance(c); width < -0.01 && i > 0 && c.Text != " " {
			return cmp.Or(end, i)
		}
		if c.MayBreak {
			end = i + 1
		}
	}
	return len(l.clusters)
}

func (l line) trimmed() line {
	for n := len(l.clusters); n > 0 && l.clusters[n-1].Text == " "; n-- {
		l.clusters = l.clusters[:n-1]
	}
	return l
}

// widestWord measures what cannot be broken.
func (l line) widestWord() (widest float64) {
	start := 0
	for i, c := range l.clusters {
		if c.MayBreak {
			widest, start = max(widest, l.slice(start, i+1).trimmed().width()), i+1
		}
	}
	return widest
}

// draw puts a line in a strip of the current page, at a distance from where its lines start.
func (t *typesetter) draw(l line, x, top, height float64) {
	size := 0.0
	for _, s := range l.styles {
		size = max(size, s.size)
	}
	l.draw(t.page, t.rect(x, top, l.width(), height), top+height/2+0.35*size)
}

func (l line) draw(page *emit.Page, box emit.Rect, baseline float64) {
	for rest := fonts.VisualOrder(l.clusters); len(rest) > 0; box.X += box.Width {
		count := 1
		for count < len(rest) && rest[count].Piece == rest[0].Piece && rest[count].Face == rest[0].Face {
			count++
		}
		run, s := line{rest[:count], l.styles}, l.styles[rest[0].Piece]
		box.Width, rest = run.width(), rest[count:]
		page.Text(run.clusters, box.X, baseline, s.size, s.colour)
		if s.strike {
			page.Fill(emit.Rect{X: box.X, Y: baseline - 0.3*s.size, Width: box.Width, Height: 0.6}, s.colour)
		}
		if s.address != "" {
			page.Fill(emit.Rect{X: box.X, Y: baseline + 0.12*s.size, Width: box.Width, Height: 0.4}, s.colour)
			page.Link(box, s.address)
		} else if s.place != nil {
			page.Jump(box, s.place)
		}
	}
}
