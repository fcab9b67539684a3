package typeset

import (
	"slices"
	"strconv"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/emit"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/fonts"
)

const (
	contentsDepth = 3 // levels of headings
	entryIndent   = 14.0
	numberRoom    = 36.0
)

// An entry is the last line of one heading in a table of contents, which still lacks its page number.
type entry struct {
	at          emit.Place
	end         float64 // of its text
	style       style
	rightToLeft bool
}

// contents lists the headings after a block, or all of them if it has none after it.
func (t *typesetter) contents(at int) {
	var headings []int
	for i, b := range t.blocks {
		if b.Kind == markdown.Heading && b.Indent+b.Quote+b.Note == 0 {
			headings = append(headings, i)
		}
	}
	if first, _ := slices.BinarySearch(headings, at); first < len(headings) {
		headings = headings[first:]
	}
	top := len(headingSizes)
	for _, i := range headings {
		top = min(top, t.blocks[i].Level)
	}
	for _, i := range headings {
		if depth := t.blocks[i].Level - top; depth < contentsDepth {
			t.entry(i, depth)
		}
	}
}

func (t *typesetter) entry(heading, depth int) {
	const height = bodySize * leading
	s := style{Style: fonts.Style{Bold: depth == 0}, size: bodySize, colour: ink, place: &t.places[heading]}
	text, x := markdown.OneLine(markdown.Plain(t.blocks[heading].Spans)), margin+entryIndent*float64(depth)
	lines := wrap(t.shape([]markdown.Span{{Text: text}}, s, markdown.RightToLeft(text, t.rightToLeft)), right-numberRoom-x)
	if depth == 0 {
		t.space(gap / 2)
	}
	for i, l := range lines {
		t.need(height)
		if t.draw(l, x, t.y, height); i == len(lines)-1 {
			t.entries = append(t.entries, entry{emit.Place{Page: t.page, Y: t.y}, x + l.width(), s, t.rightToLeft})
		}
		t.advance(height)
	}
}

// numberEntries finishes the tables of contents, once every heading has its page.
func (t *typesetter) numberEntries() {
	const height, clearance = bodySize * leading, 4.0
	for _, e := range t.entries {
		t.page, t.rightToLeft = e.at.Page, e.rightToLeft
		number := t.label(strconv.Itoa(e.style.place.Page.Number), e.style)
		t.draw(number, right-number.width(), e.at.Y, height)
		t.page.Dots(t.rect(e.end+clearance, e.at.Y+0.7*height, right-number.width()-e.end-2*clearance, 0.8), faint)
	}
}
