// Package markdown is what the document formats share of Markdown: [Parse]
// gives writers a flat list of blocks, and a [Draft] collects what readers find.
package markdown

import (
	"slices"
	"strings"
)

// Kind says which of a block's fields hold its content.
type Kind int

// The kinds of block.
const (
	Paragraph Kind = iota // Spans
	Heading               // Spans and Level
	Code                  // Text
	Table                 // Rows and Align
	Rule                  // nothing
	Comment               // Text of an HTML comment, which a page does not show
	Contents              // nothing: the place of a table of contents
	PageBreak             // nothing
)

// Block is a paragraph or its like. Lists and quotations are flattened into
// the depths of their blocks.
type Block struct {
	Kind  Kind
	Spans []Span
	Text  string
	// Rows holds cells by row. The first is the header, and all are as long as Align.
	Rows  [][][]Span
	Align []Align

	Level  int   // of a heading, 1 to 6
	Quote  int   // how many quotations enclose the block
	Indent int   // how many lists enclose the block
	Item   *Item // set on the first block of a list item, which is a Paragraph or a Heading
	// Note is the number of the footnote that the block belongs to, or 0.
	// Footnotes come last, and each starts with a span that holds its number.
	Note int
}

// Item is a place in a list.
type Item struct {
	List    int // tells the lists of a document apart, from 1
	Ordered bool
	Start   int // the list's first number
	Number  int
}

// Align is the alignment of a table's column.
type Align int

// The alignments.
const (
	Left Align = iota
	Center
	Right
)

// Span is text in one style. A newline in it is a line break.
type Span struct {
	Text                       string
	Bold, Italic, Strike, Code bool
	Link                       string
	// Image is a picture's path, and Text is then its description.
	Image string
	// Note is the number of a footnote, and Text is then that number in brackets.
	Note int
}

// Plain is the text of the spans.
func Plain(spans []Span) string {
	var text strings.Builder
	for _, s := range spans {
		text.WriteString(s.Text)
	}
	return text.String()
}

// HasText reports whether the block is of a kind that puts text on the page.
func (b Block) HasText() bool { return b.Kind <= Table }

// AllSpans lists the block's spans, or those of all its cells.
func (b Block) AllSpans() []Span {
	if b.Kind == Table {
		return slices.Concat(slices.Concat(b.Rows...)...)
	}
	return b.Spans
}

// columnWidths gives each column's width, in average characters, at which no word breaks and at which no line does.
func (b Block) columnWidths() (least, most []float64) {
	const padding, longWord, longLine = 4, 24, 80
	least, most = make([]float64, len(b.Align)), make([]float64, len(b.Align))
	for _, row := range b.Rows {
		for i, cell := range row {
			text := Plain(cell)
			least[i] = max(least[i], padding+1)
			for word := range strings.FieldsSeq(text) {
				least[i] = max(least[i], padding+min(Width(word), longWord))
			}
			most[i] = max(most[i], least[i], padding+min(Width(text), longLine))
		}
	}
	return least, most
}

// LeastWidth is that of a table in which no word breaks, in average characters.
func (b Block) LeastWidth() (width float64) {
	least, _ := b.columnWidths()
	for _, column := range least {
		width += column
	}
	return width
}

// ColumnShares divides a table's width, given in average characters, among its
// columns, so that few words and then few lines break. The shares add up to 1.
func (b Block) ColumnShares(width float64) []float64 {
	least, most := b.columnWidths()
	var sumLeast, sumMost float64
	for i := range least {
		sumLeast += least[i]
		sumMost += most[i]
	}
	stretch := 0.0
	if sumMost > sumLeast {
		stretch = min(max((width-sumLeast)/(sumMost-sumLeast), 0), 1)
	}
	for i := range least {
		least[i] = (least[i] + stretch*(most[i]-least[i])) / (sumLeast + stretch*(sumMost-sumLeast))
	}
	return least
}

// Width estimates the room that text takes in a proportional font, in average characters.
func Width(text string) float64 {
	var width float64
	for _, r := range text {
		switch {
		case r >= 0x2E80: // East Asian scripts and emoji
			width += 2
		case r >= 'A' && r <= 'Z' || r == 'm' || r == 'w':
			width += 1.3
		default:
			width++
		}
	}
	return width
}

// firstHeading is the text of the first heading, or "".
func firstHeading(blocks []Block) string {
	if at := slices.IndexFunc(blocks, func(b Block) bool { return b.Kind == Heading }); at >= 0 {
		return OneLine(Plain(blocks[at].Spans))
	}
	return ""
}
