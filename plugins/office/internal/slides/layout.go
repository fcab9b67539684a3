package slides

import (
	"math"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
)

// A frame is a place on a slide, in points.
type frame struct{ x, y, width, height float64 }

// These agree with the master and the layouts in parts/.
var (
	titleFrame = frame{56, 24, 848, 68}
	coverFrame = frame{96, 110, 768, 170}
	bodyFrame  = frame{56, 120, 848, 376}
)

const (
	titleSize, coverSize, bodySize = 32.0, 48.0, 24.0
	levelIndent                    = 24.0

	// Text shrinks as far as smallestSize. If it still does not fit, it goes on
	// over more slides at continuedSize.
	smallestSize, continuedSize = 12.0, 16.0

	gap, padding, leastPicture = 14.0, 8.0, 150.0
	// The height of a line, and the width of an average character, as shares of the font's size.
	leading, characterWidth, monoWidth = 1.22, 0.49, 0.61
)

type boxKind int

const (
	textBox boxKind = iota
	codeBox
	tableBox
	pictureBox
)

// A unit is the least that moves to another slide: a paragraph, a line of code,
// a row below a table's header, or a picture.
type unit struct {
	kind  boxKind
	block *markdown.Block
	spans []markdown.Span
	row   [][]markdown.Span
	// columns holds a table's shares of the width.
	columns []float64
}

// A box is one shape, or a row of pictures.
type box struct {
	frame
	units []unit
}

func (b box) kind() boxKind { return b.units[0].kind }

// A sheet is the body of one slide.
type sheet struct {
	size  float64
	boxes []box
}

func unitsOf(blocks []markdown.Block) []unit {
	var units []unit
	for i := range blocks {
		b := &blocks[i]
		text, pictures := withoutPictures(b.AllSpans())
		switch b.Kind {
		case markdown.Code:
			for line := range strings.SplitSeq(strings.ReplaceAll(b.Text, "\t", "    "), "\n") {
				units = append(units, unit{kind: codeBox, block: b, spans: []markdown.Span{{Text: line, Code: true}}})
			}
		case markdown.Table:
			columns := b.ColumnShares(bodyFrame.width / (continuedSize * characterWidth))
			if len(b.Rows) == 1 {
				units = append(units, unit{kind: tableBox, block: b, columns: columns})
			}
			for _, row := range b.Rows[1:] {
				units = append(units, unit{kind: tableBox, block: b, row: row, columns: columns})
			}
		default:
			if strings.TrimSpace(markdown.Plain(text)) != "" {
				units = append(units, unit{kind: textBox, block: b, spans: text})
			}
		}
		for i := range pictures {
			units = append(units, unit{kind: pictureBox, block: b, spans: pictures[i : i+1]})
		}
	}
	return units
}

// paginate lays out a topic on as few slides as can be read.
func paginate(units []unit) []sheet {
	const most = 64 // More units than this never fit.
	if len(units) <= most {
		if s, ok := shrink(units, bodySize, smallestSize); ok {
			return []sheet{s}
		}
	}
	var sheets []sheet
	for len(units) > 0 {
		count := 1
		for ; count < min(len(units), most); count++ {
			if _, ok := arrange(units[:count+1], continuedSize); !ok {
				break
			}
		}
		if count > 1 && count < len(units) && units[count-1].block.Kind == markdown.Heading {
			count--
		}
		s, _ := shrink(units[:count], continuedSize, smallestSize/2)
		sheets, units = append(sheets, s), units[count:]
	}
	return sheets
}

// shrink arranges the units at the largest size that fits, or else at the least.
func shrink(units []unit, size, least float64) (sheet, bool) {
	for ; ; size -= 2 {
		if s, ok := arrange(units, size); ok || size <= least {
			return s, ok
		}
	}
}

// arrange puts pictures beside a fair amount of text, and otherwise stacks everything in order.
func arrange(units []unit, size float64) (sheet, bool) {
	var pictures, others []unit
	for _, u := range units {
		if u.kind == pictureBox {
			pictures = append(pictures, u)
		} else {
			others = append(others, u)
		}
	}
	if len(pictures) != 1 || len(others) < 2 || slices.ContainsFunc(others, func(u unit) bool { return u.kind != textBox }) {
		boxes, ok := stack(units, bodyFrame, size)
		return sheet{size, boxes}, ok
	}
	left, right := bodyFrame, bodyFrame
	left.width = bodyFrame.width/2 - gap
	right.x, right.width = bodyFrame.x+bodyFrame.width/2+gap, left.width
	boxes, ok := stack(others, left, size)
	return sheet{size, append(boxes, box{right, pictures})}, ok
}

// stack fills an area from the top. Pictures share whatever height is left.
func stack(units []unit, area frame, size float64) (boxes []box, fits bool) {
	const picturesInRow = 3
	for _, u := range units {
		if n := len(boxes) - 1; n >= 0 && boxes[n].kind() == u.kind &&
			(u.kind == textBox || u.kind == pictureBox && len(boxes[n].units) < picturesInRow || u.kind != pictureBox && boxes[n].units[0].block == u.block) {
			boxes[n].units = append(boxes[n].units, u)
		} else {
			boxes = append(boxes, box{area, []unit{u}})
		}
	}
	spare, pictureRows := area.height+gap, 0.0
	for i := range boxes {
		boxes[i].height = boxes[i].leastHeight(size)
		spare -= boxes[i].height + gap
		if boxes[i].kind() == pictureBox {
			pictureRows++
		}
	}
	y := area.y
	for i := range boxes {
		b := &boxes[i]
		if b.kind() == pictureBox {
			b.height += max(spare, 0) / pictureRows
		} else if b.kind() == textBox && i == len(boxes)-1 {
			b.height = max(area.y+area.height-y, levelIndent)
		}
		b.y, y = y, y+b.height+gap
	}
	return boxes, spare >= 0
}

func (b box) leastHeight(size float64) float64 {
	var height float64
	switch b.kind() {
	case pictureBox:
		return leastPicture
	case codeBox:
		height = 2 * padding
	case tableBox:
		height = b.rowHeight(b.units[0].block.Rows[0], size)
	}
	for _, u := range b.units {
		switch size := u.fontSize(size); u.kind {
		case textBox:
			const spaceBefore = 0.35 * leading
			height += size * (spaceBefore + leading*lineCount(u.spans, b.width-u.margin(), size*characterWidth))
		case codeBox:
			height += size * leading * max(math.Ceil(float64(len([]rune(u.spans[0].Text)))*size*monoWidth/(b.width-2*padding)), 1)
		}
		height += b.rowHeight(u.row, size)
	}
	return height
}

func (b box) rowHeight(row [][]markdown.Span, size float64) float64 {
	const sideMargins, endMargins = 14.4, 7.2
	size = b.units[0].fontSize(size)
	var height float64
	for i, cell := range row {
		width := b.width*b.units[0].columns[i] - sideMargins
		height = max(height, endMargins+size*leading*lineCount(cell, width, size*characterWidth))
	}
	return height
}

// fontSize is a unit's size on a slide whose main text has the given one.
func (u unit) fontSize(size float64) float64 {
	switch {
	case u.block.Note > 0:
		return min(size, smallestSize)
	case u.kind == codeBox || u.kind == tableBox:
		return min(size, max(math.Round(size*0.75), smallestSize))
	case u.block.Indent > 1:
		return min(size, max(math.Round(size*5/6), smallestSize))
	}
	return size
}

func (u unit) margin() float64 {
	return levelIndent * float64(min(u.block.Indent+u.block.Quote, listLevels))
}

// lineCount estimates the lines that text wraps to.
func lineCount(spans []markdown.Span, width, character float64) float64 {
	room := max(width/character, 1)
	var count float64
	for line := range strings.SplitSeq(markdown.Plain(spans), "\n") {
		count++
		used := -1.0
		for word := range strings.FieldsSeq(line) {
			length := markdown.Width(word)
			if used += 1 + length; used > room {
				if used > length {
					count++
				}
				count, used = count+math.Floor(length/room), math.Mod(length, room)
			}
		}
	}
	return count
}

// titleFontSize is the largest size, up to the given one, at which a title fits.
func titleFontSize(title []markdown.Span, f frame, size float64) float64 {
	const bold, tight = 1.15, 0.9
	for size > smallestSize && size*leading*tight*lineCount(title, f.width, size*characterWidth*bold) > f.height {
		size -= 2
	}
	return size
}
