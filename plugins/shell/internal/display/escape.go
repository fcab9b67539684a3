package display

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

const escape = 0x1b

// sequence acts on the escape sequence that starts raw, and returns its length,
// or 0 if it is not all there.
func (p *Page) sequence(raw []byte) int {
	if len(raw) < 2 {
		return 0
	}
	switch raw[1] {
	case '[':
		n, final := scan(raw, 2, '?')
		if final != 0 {
			p.control(final, string(raw[2:n-1]))
		}
		return n
	case ']', 'P', 'X', '^', '_', 'k':
		// A title, a link or the like. A newline ends one that was never closed,
		// so that it cannot hide the rest of the output.
		end := bytes.IndexAny(raw[2:], "\a\x1b\n")
		if end < 0 {
			return 0
		}
		return 2 + end
	}
	n, final := scan(raw, 1, '/')
	if final == 'M' && n == 2 {
		p.y = max(0, p.y-1)
	}
	return n
}

// scan passes over the bytes from space to last, and then takes a final byte.
// It returns 0 for the length if raw ends first, and for the byte if something
// else breaks the sequence off.
func scan(raw []byte, from int, last byte) (length int, final byte) {
	for i := from; i < len(raw); i++ {
		switch b := raw[i]; {
		case b < ' ' || b > '~':
			return i, 0
		case b > last:
			return i + 1, b
		}
	}
	return 0, 0
}

// control carries out a CSI sequence. Colours and all others not named are dropped.
func (p *Page) control(final byte, parameters string) {
	first, second, _ := strings.Cut(parameters, ";")
	mode := number(first)
	n := max(1, mode)
	switch cells := &p.rows[p.y].cells; final {
	case 'A':
		p.y = max(0, p.y-n)
	case 'F':
		p.y, p.x = max(0, p.y-n), 0
	case 'B', 'E':
		// Below the last row lies only blank screen, for which one row can stand.
		p.y = min(p.y+n, len(p.rows)) - 1
		p.down()
		if final == 'E' {
			p.x = 0
		}
	case 'C':
		p.column(p.x + n)
	case 'D':
		p.column(p.x - n)
	case 'G':
		p.column(n - 1)
	case 'H', 'f':
		p.address(n)
		p.column(number(second) - 1)
	case 'd':
		p.address(n)
	case 'K':
		p.eraseInRow(mode)
	case 'J':
		if mode == 0 {
			p.eraseBelow()
		}
	case 'P':
		*cells = slices.Delete(*cells, min(p.x, len(*cells)), min(p.x+n, len(*cells)))
	case '@':
		if p.x < len(*cells) && p.width != Pipe {
			*cells = slices.Insert(*cells, p.x, slices.Repeat([]rune{' '}, min(n, p.width))...)
			*cells = (*cells)[:min(len(*cells), p.width)]
		}
	case 'h', 'l':
		if first == "?1049" && p.width != Pipe {
			p.alternate(final == 'h')
		}
	}
}

func number(s string) int {
	n, _ := strconv.ParseUint(s, 10, 16) // absent means 0, and too large the largest
	return int(n)
}

// address stands in for a move to a numbered row: text there gets a line of its own.
func (p *Page) address(screenRow int) {
	if screenRow == 1 { // a program that clears the screen may first scroll it away with blank lines
		for last := len(p.rows) - 1; last > p.covered && len(p.rows[last].cells)+len(p.rows[last-1].cells) == 0; last-- {
			p.rows, p.y = p.rows[:last], min(p.y, last-1)
		}
	}
	if screenRow != p.screenRow {
		p.freshRow()
	}
	p.screenRow = screenRow
}

func (p *Page) freshRow() {
	if p.y = len(p.rows) - 1; len(p.rows[p.y].cells) > 0 {
		p.down()
	}
}

func (p *Page) eraseInRow(mode int) {
	r := &p.rows[p.y]
	switch at := min(p.x, len(r.cells)); mode {
	case 0:
		r.cells, r.wraps = r.cells[:at], r.wraps && p.x >= p.width
	case 1:
		for i := range min(at+1, len(r.cells)) {
			r.cells[i] = ' '
		}
	default:
		*r = row{}
	}
}

func (p *Page) eraseBelow() {
	p.eraseInRow(0)
	p.rows = p.rows[:p.y+1]
	if p.x == 0 && p.y > 0 {
		p.rows[p.y-1].wraps = false // how zsh puts its prompt below an unfinished line
	}
}

// alternate enters or leaves the alternate screen, whose content then vanishes.
func (p *Page) alternate(enter bool) {
	if enter {
		p.freshRow()
		p.covered, p.x = p.y, 0
		return
	}
	p.rows = append(p.rows[:min(p.covered, len(p.rows))], row{})
	p.y, p.x = len(p.rows)-1, 0
	p.covered = p.y
}
