package slides

import (
	"math"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Sizes and lengths are in points.
const (
	levelIndent = 24.0

	// Text shrinks as far as smallestSize. If it still does not fit, it goes on
	// over more slides at continuedSize. Only a table with many columns gets smaller.
	smallestSize, continuedSize, smallestCell = 12.0, 16.0, 7.0

	gap, padding, leastPicture, usualCellMargin = 14.0, 8.0, 150.0, 7.2
	// The height of a line, and the width of an average character, as shares of the font's size.
	leading, characterWidth, monoWidth = 1.22, 0.51, 0.61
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
	role    role
	metrics // where the slide's text has its usual size
}

// A box is one shape, or a row of pictures.
type box struct {
	frame
	units []unit
}

func (b box) kind() boxKind { return b.units[0].kind }

// A sheet is the body of one slide.
type sheet struct {
	scale float64 // of its text
	boxes []box
}

// unitsOf takes blocks apart for a body whose lists start at a level.
func (s slot) unitsOf(blocks []markdown.Block, firstLevel int) []unit {
	var units []unit
	small := metrics{size: min(s.usualSize(), max(math.Round(s.usualSize()*0.75), smallestSize))}
	for i := range blocks {
		b := &blocks[i]
		text, pictures := withoutPictures(b.AllSpans())
		switch b.Kind {
		case markdown.Code:
			for line := range strings.SplitSeq(strings.ReplaceAll(b.Text, "\t", "    "), "\n") {
				units = append(units, unit{kind: codeBox, block: b, spans: []markdown.Span{{Text: line, Code: true}}, metrics: small})
			}
		case markdown.Table:
			u := unit{kind: tableBox, block: b}
			u.size = min(small.size, max(math.Floor(s.width/(b.LeastWidth()*characterWidth)), smallestCell))
			u.columns = b.ColumnShares(s.width / (u.size * characterWidth))
			if len(b.Rows) == 1 {
				units = append(units, u)
			}
			for _, u.row = range b.Rows[1:] {
				units = append(units, u)
			}
		default:
			if strings.TrimSpace(markdown.Plain(text)) != "" {
				units = append(units, s.textUnit(b, text, firstLevel))
			}
		}
		for i := range pictures {
			units = append(units, unit{kind: pictureBox, block: b, spans: pictures[i : i+1]})
		}
	}
	return units
}

// textUnit measures a paragraph. One that the style has no marker or indent for gets room for its own.
func (s textStyle) textUnit(b *markdown.Block, spans []markdown.Span, firstLevel int) unit {
	u := unit{kind: textBox, block: b, spans: spans, role: roleFor(b, firstLevel)}
	m := s.model(u.role)
	u.metrics = s.metrics(u.role.level, m)
	has := markerOf(drawing.BulletIn(append([]*xmltree.Node{m.paragraph}, s.inherited(u.role.level)...)))
	switch {
	case b.Indent == 0 && has != noMarker:
		u.margin, u.hanging = 0, 0
	case b.Indent > 0 && has == noMarker:
		u.margin, u.hanging = max(u.margin+u.size, u.size*float64(u.role.level+1)), u.size
	}
	if wider := 1.4*u.size - u.hanging; u.role.marker == number && has != number && wider > 0 { // Numbers take more room than bullets.
		u.margin, u.hanging = u.margin+wider, u.hanging+wider
	} else if u.role.marker == noMarker {
		u.hanging = 0
	}
	u.margin = min(max(u.margin, 0)+levelIndent*float64(min(b.Quote, listLevels)), 1000)
	return u
}

// usualSize is that of the first level of a list.
func (s textStyle) usualSize() float64 {
	r := role{s.firstListLevel(), bullet}
	return s.metrics(r.level, s.model(r)).size
}

// paginate lays out a topic on as few slides as can be read.
func (s slot) paginate(units []unit) []sheet {
	const most = 64 // More units than this never fit.
	usual := s.usualSize()
	if len(units) <= most {
		if one, ok := s.shrink(units, usual, smallestSize); ok || len(units) == 0 {
			return []sheet{one}
		}
	}
	var sheets []sheet
	for size := min(usual, continuedSize); len(units) > 0; {
		count := 1
		for ; count < min(len(units), most); count++ {
			if _, ok := arrange(units[:count+1], s.frame, size/usual); !ok {
				break
			}
		}
		if count > 1 && count < len(units) && units[count-1].block.Kind == markdown.Heading {
			count--
		}
		next, _ := s.shrink(units[:count], size, smallestSize/2)
		sheets, units = append(sheets, next), units[count:]
	}
	return sheets
}

// shrink arranges the units at the largest size that fits, or else at the least.
func (s slot) shrink(units []unit, size, least float64) (sheet, bool) {
	for ; ; size = max(size-2, least) {
		if arranged, ok := arrange(units, s.frame, size/s.usualSize()); ok || size <= least {
			return arranged, ok
		}
	}
}

// arrange puts pictures beside a fair amount of text, and otherwise stacks everything in order.
func arrange(units []unit, area frame, scale float64) (sheet, bool) {
	var pictures, others []unit
	for _, u := range units {
		if u.kind == pictureBox {
			pictures = append(pictures, u)
		} else {
			others = append(others, u)
		}
	}
	if len(pictures) != 1 || len(others) < 2 || slices.ContainsFunc(others, func(u unit) bool { return u.kind != textBox }) {
		boxes, ok := stack(units, area, scale)
		return sheet{scale, boxes}, ok
	}
	left, right := area, area
	left.width = max(area.width/2-gap, 1)
	right.x, right.width = area.x+area.width/2+gap, left.width
	boxes, ok := stack(others, left, scale)
	return sheet{scale, append(boxes, box{right, pictures})}, ok
}

// stack fills an area from the top. Pictures share whatever height is left.
func stack(units []unit, area frame, scale float64) (boxes []box, fits bool) {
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
		boxes[i].height = boxes[i].leastHeight(scale)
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
		} else if b.kind() == textBox && len(boxes) == 1 {
			b.height = area.height
		} else if b.kind() == textBox && i == len(boxes)-1 {
			b.height = max(area.y+area.height-y, levelIndent)
		}
		b.y, y = y, y+b.height+gap
	}
	return boxes, spare >= 0
}

func (b box) leastHeight(scale float64) float64 {
	var height float64
	switch b.kind() {
	case pictureBox:
		return min(leastPicture, b.height/2)
	case codeBox:
		height = 2 * padding
	case tableBox:
		height = b.rowHeight(b.units[0].block.Rows[0], scale)
	}
	for _, u := range b.units {
		switch size := u.fontSize(scale); u.kind {
		case textBox:
			height += u.height(u.spans, b.width, size/u.size)
		case codeBox:
			height += size * leading * max(math.Ceil(float64(len([]rune(u.spans[0].Text)))*size*monoWidth/(b.width-2*padding)), 1)
		}
		height += b.rowHeight(u.row, scale)
	}
	return height
}

// height estimates that of a paragraph.
func (m metrics) height(spans []markdown.Span, width, scale float64) float64 {
	size := m.size * scale
	return size * (m.spacing + m.leading*lineCount(spans, width-m.margin, size*m.character))
}

func (b box) rowHeight(row [][]markdown.Span, scale float64) float64 {
	const endMargins = 7.2
	first := b.units[0]
	size, height := first.fontSize(scale), 0.0
	for i, cell := range row {
		width := b.width*first.columns[i] - 2*first.cellMargin()
		height = max(height, endMargins+size*leading*lineCount(cell, width, size*characterWidth))
	}
	return height
}

// cellMargin is narrow in a table whose columns have made its text small.
func (u unit) cellMargin() float64 {
	if u.size < smallestSize {
		return usualCellMargin / 3
	}
	return usualCellMargin
}

// fontSize is a unit's size on a slide whose main text is scaled so. Text that is small
// already shrinks less, and only on a slide that is too full for the smallest size.
func (u unit) fontSize(scale float64) float64 {
	if u.block.Note > 0 {
		return min(u.size, smallestSize)
	}
	if scale >= 1 {
		return u.size
	}
	return min(u.size, max(math.Round(u.size*scale), math.Round(smallestSize*min(2*scale, 1))))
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

// headingScale is the largest at which a title or a subtitle fits. One line always does.
func headingScale(b box) float64 {
	size := b.units[0].size
	room := max(b.height, size*b.units[0].leading) + size*b.units[0].spacing
	for size > smallestSize && b.leastHeight(size/b.units[0].size) > room {
		size -= 2
	}
	return size / b.units[0].size
}
