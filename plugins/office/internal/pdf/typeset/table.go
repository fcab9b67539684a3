package typeset

import (
	"slices"

	"codeberg.org/go-pdf/fpdf"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
)

const (
	cellInset        = 4.0
	maxCellSize      = 9.0
	minCellSize      = 5.0
	maxPictureHeight = 160.0
)

// A grid is the shape of a table.
type grid struct {
	widths []float64
	size   float64 // of its text
}

// A cell is the lines of text that are left to draw, under its pictures.
type cell struct {
	pictures []cellPicture
	lines    []line
}

type cellPicture struct {
	ref           string
	width, height float64
}

func (g grid) lineHeight() float64 { return g.size * leading }

func (g grid) height(row []cell) float64 {
	tallest := g.lineHeight()
	for _, c := range row {
		height := float64(len(c.lines)) * g.lineHeight()
		for _, p := range c.pictures {
			height += p.height
		}
		tallest = max(tallest, height)
	}
	return tallest + 2*cellInset
}

// table repeats the header on each page. A row is split only if it is taller than a page.
func (t *typesetter) table() {
	g := t.grid()
	header := t.row(g, 0)
	t.need(g.height(header) + g.height(nil))
	t.drawRow(g, header, true)
	repeats := g.height(header) < (bottom-margin)/4
	for i := 1; i < len(t.block.Rows) && t.err == nil; i++ {
		row := t.row(g, i)
		if height := g.height(row); t.y+height > bottom && height < (bottom-margin)*3/4 {
			if t.newPage(); repeats {
				t.drawRow(g, header, true)
			}
		}
		t.drawRow(g, row, false)
	}
	t.y += gap / 2
}

// grid gives each column room for its longest word, in smaller text if need be,
// and shares the rest among the columns that would wrap.
func (t *typesetter) grid() grid {
	columns := len(t.block.Align)
	words, whole := make([]float64, columns), make([]float64, columns) // at size 1
	for i, row := range t.block.Rows {
		for col, spans := range row {
			word, text := extent(t.glyphs(spans, cellStyle(i, 1)))
			if slices.ContainsFunc(spans, func(s markdown.Span) bool { return s.Image != "" }) {
				word, text = max(word, 5), max(text, 15)
			}
			const longestWord = 14 // Longer ones, such as addresses, are broken.
			words[col], whole[col] = max(words[col], min(word, longestWord), 1), max(whole[col], text, 1)
		}
	}
	room := max(right-t.left()-2*cellInset*float64(columns), float64(columns))
	g := grid{size: min(max(room/sum(words), minCellSize), maxCellSize)}
	least, most := g.size*sum(words), g.size*sum(whole)
	for col := range columns {
		var width float64
		switch {
		case most <= room:
			width = whole[col] / sum(whole) * room
		case least >= room:
			width = words[col] / sum(words) * room
		default:
			width = g.size * (words[col] + (whole[col]-words[col])*(room-least)/(most-least))
		}
		g.widths = append(g.widths, width+2*cellInset)
	}
	return g
}

// extent measures the longest word and the longest line.
func extent(glyphs []glyph) (word, line float64) {
	var thisWord, thisLine float64
	for _, g := range glyphs {
		thisWord, thisLine = thisWord+g.width, thisLine+g.width
		if g.char == '\n' {
			thisLine = 0
		}
		if g.char == '\n' || g.char == ' ' {
			thisWord = 0
		}
		word, line = max(word, thisWord), max(line, thisLine)
	}
	return word, line
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

func cellStyle(row int, size float64) style {
	if row == 0 {
		return style{face: bold, size: size, colour: ink}
	}
	return style{size: size, colour: ink}
}

func (t *typesetter) row(g grid, index int) []cell {
	var row []cell
	for col, spans := range t.block.Rows[index] {
		var c cell
		var text []markdown.Span
		room := g.widths[col] - 2*cellInset
		for _, s := range spans {
			if s.Image == "" {
				text = append(text, s)
			} else if p, ok := t.register(s.Image); ok {
				width, height := fit(p, room, maxPictureHeight)
				c.pictures = append(c.pictures, cellPicture{s.Image, width, height})
			}
		}
		c.lines = t.wrap(text, cellStyle(index, g.size), room)
		row = append(row, c)
	}
	return row
}

func (t *typesetter) drawRow(g grid, row []cell, isHeader bool) {
	row = slices.Clone(row)
	for {
		t.need(g.height(nil))
		height, x := min(g.height(row), bottom-t.y), t.left()
		for col := range row {
			t.frame(x, g.widths[col], height, isHeader)
			row[col] = t.drawCell(g, row[col], col, x, t.y+height)
			x += g.widths[col]
		}
		t.advance(height)
		if !slices.ContainsFunc(row, func(c cell) bool { return len(c.lines)+len(c.pictures) > 0 }) {
			return
		}
		t.newPage()
	}
}

func (t *typesetter) frame(x, width, height float64, shaded bool) {
	if shaded {
		t.fill(shading, x, t.y, width, height)
	}
	t.pdf.SetDrawColor(ruling.r, ruling.g, ruling.b)
	t.pdf.Rect(x, t.y, width, height, "D")
}

// drawCell draws what fits above the limit, and returns the rest.
func (t *typesetter) drawCell(g grid, c cell, col int, x, limit float64) cell {
	y := t.y + cellInset
	at := func(width float64) float64 {
		return x + cellInset + (g.widths[col]-2*cellInset-width)*float64(t.block.Align[col]-markdown.Left)/float64(markdown.Right-markdown.Left)
	}
	for ; len(c.pictures) > 0 && y+c.pictures[0].height <= limit; c.pictures = c.pictures[1:] {
		p := c.pictures[0]
		t.pdf.ImageOptions(p.ref, at(p.width), y, p.width, p.height, false, fpdf.ImageOptions{}, 0, "")
		y += p.height
	}
	for ; len(c.pictures) == 0 && len(c.lines) > 0 && y+g.lineHeight() <= limit; c.lines = c.lines[1:] {
		t.draw(c.lines[0], at(c.lines[0].width()), y, g.lineHeight())
		y += g.lineHeight()
	}
	return c
}
