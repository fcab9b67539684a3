package xls

import (
	"bytes"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
)

// objects follows the shapes on a sheet, each of which takes several records.
type objects struct {
	shapeKind, shapeID int            // of the latest
	comments           map[int]string // by the id of their shape
}

// The kinds of shape that are not read as text boxes.
const (
	pictureObject = 0x08
	commentObject = 0x19
)

// extra reads a record, and reports true, if it is about what a sheet has besides cells.
func (s *sheetReader) extra(r *record) bool {
	extras := s.sheet.Extras
	switch {
	case r.kind == recMergeCells:
		for r.take(2); r.more(); {
			if merged := r.area(); !r.short && merged.From != merged.To {
				extras.Merged = append(extras.Merged, merged)
			}
		}
	case r.kind == recHeader:
		extras.Header = s.margin(r)
	case r.kind == recFooter:
		extras.Footer = s.margin(r)
	case r.kind == recNote:
		s.readNote(r)
	case s.version < 8:
		return false
	case r.kind == recHLink:
		extras.Notes = append(extras.Notes, book.Note{Area: r.area(), Kind: "Link", Text: address(r)})
	case r.kind == recObj:
		r.take(4)
		if s.shapeKind, s.shapeID = r.u16(), r.u16(); s.shapeKind == pictureObject {
			extras.Drawn.Paragraph(drawing.Label("image", ""))
		}
	case r.kind == recTxO:
		s.readShapeText(r)
	default:
		return false
	}
	return true
}

func (r *record) area() a1.Area { return area(r.u16(), r.u16(), r.u16(), r.u16()) }

func (s *sheetReader) margin(r *record) string {
	if s.version < 8 {
		return book.MarginText(s.text(r, r.u8()))
	}
	return book.MarginText(s.text(r, r.u16()))
}

func (s *sheetReader) readShapeText(r *record) {
	r.take(10)
	length := r.u16()
	r.data = nil // The text is in the records that continue this one.
	text := decode(r.units(length, false))
	if s.shapeKind != commentObject {
		s.sheet.Extras.Drawn.Paragraph(text)
		return
	}
	if s.comments == nil {
		s.comments = map[int]string{}
	}
	s.comments[s.shapeID] = text
}

func (s *sheetReader) readNote(r *record) {
	const goesOn = 1 << 16 // the row of a record that continues the last one's text
	notes := &s.sheet.Extras.Notes
	note := book.Note{Area: r.ref().Area(), Kind: "Comment"}
	if s.version == 8 {
		r.take(2)
		id := r.u16()
		note.Text, note.Author = s.comments[id], s.text(r, r.u16())
		delete(s.comments, id)
	} else {
		note.Text = s.text(r, r.u16())
	}
	if last := len(*notes) - 1; s.version < 8 && note.Area.From.Row == goesOn && last >= 0 {
		note.Area = (*notes)[last].Area
	}
	*notes = append(*notes, note)
}

// The first bytes of the ids of the two usual kinds of link.
var urlMoniker, fileMoniker = []byte{0xE0, 0xC9, 0xEA, 0x79}, []byte{0x03, 0x03, 0x00, 0x00}

// address reads a hyperlink as [MS-OSHARED] lays it out. It is "" for one within the workbook.
func address(r *record) string {
	const hasTarget, hasLocation, hasName, hasFrame, targetIsText = 0x01, 0x08, 0x10, 0x80, 0x100
	wide := func(size int) string {
		field := record{data: r.take(size)}
		text, _, _ := strings.Cut(decode(field.units(len(field.data)/2, true)), "\x00")
		return text
	}
	r.take(20)
	flags := r.u32()
	for _, skipped := range []int{hasName, hasFrame} {
		if flags&skipped != 0 {
			wide(2 * r.u32())
		}
	}
	var target string
	if flags&hasTarget == 0 {
		return ""
	} else if flags&targetIsText != 0 {
		target = wide(2 * r.u32())
	} else if id := r.take(16); bytes.HasPrefix(id, urlMoniker) {
		target = wide(r.u32())
	} else if bytes.HasPrefix(id, fileMoniker) {
		up, short := min(r.u16(), 64), record{data: r.take(r.u32())}
		target = strings.TrimRight(decode(short.units(len(short.data), false)), "\x00")
		if r.take(24); r.u32() > 0 {
			size := r.u32()
			r.take(2)
			target = wide(size)
		}
		target = strings.Repeat("../", up) + target
	}
	if target != "" && flags&hasLocation != 0 {
		target += "#" + wide(2*r.u32())
	}
	return target
}

// readChart names a chart and its axes, whose first record has been read. Its
// data is in the cells.
func (s *sheetReader) readChart(stream *records) error {
	const chartTitle, valueAxis, categoryAxis, seriesAxis = 1, 2, 3, 7
	var (
		text, title string
		axes        []string
	)
	for depth := 1; depth > 0; {
		r, ok := stream.next()
		switch {
		case !ok:
			return errTruncated
		case r.isBOF():
			depth++
		case r.kind == recEOF:
			depth--
		case r.kind == recSeriesText:
			r.take(2)
			text = s.text(&r, r.u8())
		case r.kind == recObjectLink && text != "":
			switch r.u16() {
			case chartTitle:
				title = text
			case valueAxis, categoryAxis, seriesAxis:
				axes = append(axes, text)
			}
			text = ""
		case r.kind == recText:
			text = ""
		}
	}
	s.sheet.Extras.Drawn.Paragraph(drawing.Label("chart", title))
	if axes != nil {
		s.sheet.Extras.Drawn.Paragraph("Axes: " + strings.Join(axes, "; "))
	}
	return nil
}
