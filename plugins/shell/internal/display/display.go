// Package display turns what programs print into the text that a person would
// have seen: valid UTF-8, with no escape sequences, and with each line that was
// redrawn in its last state.
package display

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// Pipe is the width of output that was not meant for a terminal. There, text
// after a carriage return replaces the whole line.
const Pipe = 0

// Text renders raw output for a terminal of the given width, or for a [Pipe].
func Text(raw []byte, width int) string {
	if width == Pipe && !bytes.ContainsAny(raw, "\x1b\r\b\a") {
		return strings.ToValidUTF8(string(raw), "\uFFFD")
	}
	p := NewPage(width)
	p.Add(raw)
	return strings.Join(p.Lines(), "\n")
}

// Garbled reports whether a piece of output is not UTF-8, apart from a character
// that may have been cut at either end.
func Garbled(raw []byte) bool {
	for range utf8.UTFMax - 1 {
		if len(raw) > 0 && !utf8.RuneStart(raw[0]) {
			raw = raw[1:]
		}
	}
	for len(raw) > 0 && utf8.FullRune(raw) {
		r, size := utf8.DecodeRune(raw)
		if r == utf8.RuneError && size == 1 {
			return true
		}
		raw = raw[size:]
	}
	return false
}

// A Page is a terminal with no bottom edge. It follows the movements that line
// editors and progress bars make. Of a full-screen program it keeps only the
// words, in the order they were drawn, and only while that program runs.
type Page struct {
	width    int
	rows     []row
	y, x     int
	returned bool // in a pipe: the next text replaces the row

	screenRow int    // the last row that was addressed by number
	covered   int    // the first row that belongs to the alternate screen
	pending   []byte // a character or sequence that has not fully arrived
}

type row struct {
	cells []rune
	wraps bool // into the next row
}

// NewPage returns an empty page of the given width, which may be [Pipe].
func NewPage(width int) *Page { return &Page{width: width, rows: make([]row, 1)} }

// Add renders more output, which may start and end anywhere.
func (p *Page) Add(raw []byte) {
	if len(p.pending) > 0 {
		raw = append(p.pending, raw...)
	}
	for len(raw) > 0 {
		n := 0
		if raw[0] == escape {
			n = p.sequence(raw)
		} else if utf8.FullRune(raw) {
			var r rune
			r, n = utf8.DecodeRune(raw)
			p.character(r)
		}
		if n == 0 {
			break
		}
		raw = raw[n:]
	}
	p.pending = bytes.Clone(raw)
}

// Lines gives the page's lines, with wrapped ones joined. The last is the
// unfinished one, and so is empty after a final newline.
func (p *Page) Lines() []string {
	var lines []string
	var line strings.Builder
	for i, r := range p.rows {
		line.WriteString(string(r.cells))
		last := i == len(p.rows)-1
		if r.wraps && !last {
			continue
		}
		text := line.String()
		if p.width != Pipe && !last {
			text = strings.TrimRight(text, " ")
		}
		lines = append(lines, text)
		line.Reset()
	}
	return lines
}

func (p *Page) character(r rune) {
	switch {
	case r == '\n':
		p.down()
		p.x, p.returned = 0, false
	case r == '\r':
		p.column(0)
	case r == '\b':
		p.x = max(0, p.x-1)
	case r == '\a', p.width != Pipe && r != '\t' && (r < ' ' || r == 0x7f):
	default:
		p.put(r)
	}
}

func (p *Page) put(r rune) {
	if p.width != Pipe && p.x >= p.width {
		p.rows[p.y].wraps = true
		p.down()
		p.x = 0
	}
	row := &p.rows[p.y]
	if p.returned {
		row.cells, p.returned = row.cells[:0], false
	}
	for len(row.cells) <= p.x {
		row.cells = append(row.cells, ' ')
	}
	row.cells[p.x] = r
	p.x++
}

func (p *Page) down() {
	if p.y++; p.y == len(p.rows) {
		p.rows = append(p.rows, row{})
	}
}

// column moves the cursor within its row.
func (p *Page) column(x int) {
	const widestPipe = 200 // so that a short sequence cannot stand for much text
	limit := p.width - 1
	if p.width == Pipe {
		limit = max(widestPipe, len(p.rows[p.y].cells))
	}
	p.x = max(0, min(x, limit))
	p.returned = p.width == Pipe && p.x == 0
}
