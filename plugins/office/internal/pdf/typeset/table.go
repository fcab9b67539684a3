package typeset

import (
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/fonts"
)

const maxPictureHeight = 160.0

// A cell is the lines of text that are left to draw, under its pictures.
type cell struct {
	pictures []picture
	lines    []line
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

func (t *typesetter) table(p tablePlan) {
	for i, g := range p.parts {
		if i > 0 {
			t.space(gap)
		}
		t.rows(g)
		t.y += gap / 2
	}
}

// rows repeats the header on each page. A row is split only if it is about as tall as a page.
func (t *typesetter) rows(g grid) {
	header := t.row(g, 0)
	t.need(g.height(header) + g.height(nil))
	t.drawRow(g, header, true)
	repeats := g.height(header) < (t.bottom()-margin)/4
	for i := 1; i < len(t.block.Rows) && t.err == nil; i++ {
		row := t.row(g, i)
		if height := g.height(row); t.y+height > t.bottom() && height < (t.bottom()-margin)*3/4 {
			if t.newPage(); repeats {
				t.drawRow(g, header, true)
			}
		}
		t.drawRow(g, row, false)
	}
}

func cellStyle(row int, size float64) style {
	return style{Style: fonts.Style{Bold: row == 0}, size: size, colour: ink}
}

func (t *typesetter) row(g grid, index int) []cell {
	var row []cell
	for _, col := range g.columns {
		var c cell
		var text []markdown.Span
		room := col.width - 2*cellInset
		for _, s := range t.block.Rows[index][col.index] {
			if s.Image == "" {
				text = append(text, s)
			} else if p, ok := t.load(s.Image); ok {
				c.pictures = append(c.pictures, p.within(room, maxPictureHeight))
			}
		}
		// A number keeps its sign on the left, in a table of either direction.
		c.lines = wrap(t.shape(text, cellStyle(index, g.size), markdown.RightToLeft(markdown.Plain(text), false)), room)
		row = append(row, c)
	}
	return row
}

func (t *typesetter) drawRow(g grid, row []cell, isHeader bool) {
	row = slices.Clone(row)
	for {
		t.need(g.height(nil))
		height, x := min(g.height(row), t.bottom()-t.y), t.left()
		for i, col := range g.columns {
			if isHeader {
				t.fill(shading, x, t.y, col.width, height)
			}
			t.page.Frame(t.rect(x, t.y, col.width, height), ruling)
			row[i] = t.drawCell(g, row[i], col, x, t.y+height)
			x += col.width
		}
		t.advance(height)
		if !slices.ContainsFunc(row, func(c cell) bool { return len(c.lines)+len(c.pictures) > 0 }) {
			return
		}
		t.newPage()
	}
}

// drawCell draws what fits above the limit, and returns the rest.
func (t *typesetter) drawCell(g grid, c cell, col column, x, limit float64) cell {
	// The share of the spare room that comes first. From right to left, a cell's start is its right.
	var before float64
	if align := t.block.Align[col.index]; align == markdown.Center {
		before = 0.5
	} else if align == markdown.Right && !t.rightToLeft {
		before = 1
	}
	at := func(width float64) float64 { return x + cellInset + (col.width-2*cellInset-width)*before }
	y := t.y + cellInset
	for ; len(c.pictures) > 0 && y+c.pictures[0].height <= limit; c.pictures = c.pictures[1:] {
		p := c.pictures[0]
		t.page.Image(p.Image, t.rect(at(p.width), y, p.width, p.height))
		y += p.height
	}
	for ; len(c.pictures) == 0 && len(c.lines) > 0 && y+g.lineHeight() <= limit; c.lines = c.lines[1:] {
		t.draw(c.lines[0], at(c.lines[0].width()), y, g.lineHeight())
		y += g.lineHeight()
	}
	return c
}
