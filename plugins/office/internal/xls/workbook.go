package xls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/sdk"
)

// A workbook holds what the sheets of one file share.
type workbook struct {
	*book.Builder
	version  int               // of BIFF: 2, 3, 4, 5 or 8
	codePage encoding.Encoding // of the text before BIFF8; nil until something tells
	epoch    numfmt.Epoch

	fonts   []book.Font
	formats map[int]string
	xfs     []xf
	strings []book.Content
	sheets  []sheetEntry
	names

	// calculated is set once anything shows that the formulas' results are real.
	// Libraries that cannot calculate save 0 or "" for each.
	calculated bool
}

// An xf is a cell format.
type xf struct{ font, format, style int }

type sheetEntry struct {
	name   string
	start  int // in the stream
	hidden bool
	module bool // of macros, which is no sheet to a reader
}

// What a BOF record may open.
const (
	globalsStream   = 0x0005
	chartStream     = 0x0020
	workspaceStream = 0x0100
)

func readWorkbook(ctx context.Context, stream []byte) (*book.Book, error) {
	w := &workbook{Builder: book.NewBuilder(ctx), formats: map[int]string{}}
	s := &records{stream}
	bof, ok := s.next()
	if !ok || !bof.isBOF() {
		return nil, errors.New("it does not start as one")
	}
	w.version = map[int]int{recBOF2: 2, recBOF3: 3, recBOF4: 4, recBOF: 5}[bof.kind]
	version, content := bof.u16(), bof.u16()
	if w.version == 5 && version == 0x0600 {
		w.version = 8
	}
	switch content {
	case workspaceStream:
		return nil, sdk.Errorf(sdk.Unsupported, "the file is a workspace of Excel 4, which is not supported").
			WithHint("open it in an office program and save it as .xlsx")
	case globalsStream:
		if err := w.readGlobals(s, stream); err != nil {
			return nil, err
		}
	default: // The file is one sheet.
		w.sheets = []sheetEntry{{name: "Sheet1"}}
	}

	unread := len(stream) // Sheets that share their records would multiply the work.
	for _, entry := range w.sheets {
		if entry.module {
			continue
		}
		// Where a program has written the wrong place, the sheet follows the last.
		if rest := stream[min(entry.start, len(stream)):]; startsWithBOF(rest) {
			s.rest = rest
		}
		unread -= len(s.rest)
		if err := w.readSheet(s, w.AddSheet(entry.name, entry.hidden)); err != nil {
			return nil, fmt.Errorf("sheet %q cannot be read: %w", entry.name, err)
		}
		if unread += len(s.rest); unread < 0 {
			return nil, errors.New("its sheets overlap")
		}
	}
	b := w.Book(w.epoch)
	if !w.calculated {
		b.ForgetResults()
	}
	return b, nil
}

func (w *workbook) readGlobals(s *records, stream []byte) error {
	for {
		r, ok := s.next()
		switch {
		case !ok:
			return errTruncated
		case r.kind == recEOF && len(w.sheets) == 0:
			return errors.New("it has no sheets")
		case r.kind == recEOF:
			return nil
		case r.kind == recFilePass:
			if w.version < 8 || !unlock(&r, stream, len(stream)-len(s.rest)) {
				return errPassword()
			}
		default:
			w.global(&r)
		}
	}
}

func errPassword() error {
	return sdk.Errorf(sdk.Unsupported, "the workbook is protected by a password").WithHint("ask the user to save a copy without the password")
}

// global reads a record that concerns every sheet, and ignores any other.
func (w *workbook) global(r *record) {
	switch r.kind {
	case recCodePage:
		w.codePage = codePage(r.u16())
	case recDate1904:
		w.epoch = r.u16() == 1
	case recRecalcID:
		w.calculated = true
	case recFont:
		w.readFont(r)
	case recFormat2:
		w.formats[len(w.formats)] = w.text(r, r.u8())
	case recFormat:
		switch id := r.u16(); w.version {
		case 8:
			w.formats[id] = w.text(r, r.u16())
		case 5:
			w.formats[id] = w.text(r, r.u8())
		default:
			w.formats[len(w.formats)] = w.text(r, r.u8())
		}
	case recXF:
		w.xfs = append(w.xfs, xf{r.u16(), r.u16(), -1})
	case recXF3, recXF4:
		w.xfs = append(w.xfs, xf{r.u8(), r.u8(), -1})
	case recBoundSheet:
		const module = 6
		start, state, kind := r.u32(), r.u8(), r.u8()
		w.sheets = append(w.sheets, sheetEntry{w.text(r, r.u8()), start, state&3 != 0, kind == module})
	case recSST:
		r.take(8) // The counts are often wrong.
		for r.more() {
			if s := r.rich(r.u16()); !r.short {
				w.strings = append(w.strings, w.content(s))
			}
		}
	case recSupBook, recExternName, recExternSheet, recLbl:
		if w.version == 8 {
			w.readName(r)
		}
	}
}

func (w *workbook) readFont(r *record) {
	const struck, raised, lowered = 0x08, 1, 2
	if w.version < 5 {
		return
	}
	if len(w.fonts) == 4 { // No font has this number.
		w.fonts = append(w.fonts, book.Font{})
	}
	r.take(2)
	flags := r.u16()
	r.take(4)
	script := r.u16()
	r.take(2)
	if page := scriptPages[r.u8()]; page != 0 && w.codePage == nil {
		w.codePage = codePage(page)
	}
	r.take(1)
	font := book.Font{Strike: flags&struck != 0, Superscript: script == raised, Subscript: script == lowered}
	if name := w.text(r, r.u8()); drawing.IsSymbolFont(name) {
		font.Symbols = name
	}
	w.fonts = append(w.fonts, font)
}

// at is an item of a list, or zero if a file names one that it does not have.
func at[T any](list []T, index int) (item T) {
	if index >= 0 && index < len(list) {
		item = list[index]
	}
	return item
}

// style is the book's style for a cell format.
func (w *workbook) style(index int) int {
	if index >= len(w.xfs) {
		return 0
	}
	x := &w.xfs[index]
	if x.style < 0 {
		x.style = w.Style(w.code(x.format), at(w.fonts, x.font))
	}
	return x.style
}

func (w *workbook) code(format int) string { return cmp.Or(w.formats[format], numfmt.Builtin(format)) }

// text reads what follows the length of a string.
func (w *workbook) text(r *record, length int) string {
	if w.version == 8 {
		return decode(r.rich(length).units)
	}
	text, _ := cmp.Or[encoding.Encoding](w.codePage, charmap.Windows1252).NewDecoder().Bytes(r.take(length)) // A decoder replaces what it cannot read.
	return string(text)
}

// content is a cell that holds a string.
func (w *workbook) content(s richString) book.Content {
	c := book.Content{Value: book.Value{Kind: book.Text, Text: w.Keep(decode(s.units))}}
	if len(s.runs) == 0 {
		return c
	}
	var (
		font  *book.Font
		start int
	)
	for _, run := range append(slices.Clip(s.runs), fontRun{start: len(s.units)}) {
		if end := min(run.start, len(s.units)); end > start {
			c.Runs, start = append(c.Runs, book.Run{Text: decode(s.units[start:end]), Font: font}), end
		}
		font = new(at(w.fonts, run.font))
	}
	return c
}

// codePage is the encoding that Windows knows by a number.
func codePage(number int) encoding.Encoding {
	for _, name := range []string{otherPages[number], fmt.Sprint("windows-", number)} {
		if e, err := htmlindex.Get(name); err == nil {
			return e
		}
	}
	return cmp.Or(dosPages[number], charmap.Windows1252)
}

var (
	otherPages = map[int]string{932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 10000: "macintosh", 10007: "x-mac-cyrillic", 32768: "macintosh", 65001: "utf-8"}
	// scriptPages has the code page of each of a font's character sets, for a file that names none.
	scriptPages = map[int]int{128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}
	dosPages    = map[int]*charmap.Charmap{437: charmap.CodePage437, 850: charmap.CodePage850, 852: charmap.CodePage852, 866: charmap.CodePage866}
)
