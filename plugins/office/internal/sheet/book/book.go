// Package book reads an Excel workbook into a compact, read-only model of its
// cells. It streams the large parts, so its cost follows the cells that exist
// and never the size that a sheet claims to have.
package book

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"unsafe"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// The limits on what one workbook may bring into memory.
const (
	maxItems     = 16_000_000 // cells, rows and shared strings
	maxTextBytes = 400 << 20
	maxRuns      = 1 << 16 // in one string, which holds half as many characters
)

var errManyRuns = errors.New("a text in it has too many pieces")

// Book is a workbook.
type Book struct {
	Package *opc.Package
	Root    *xmltree.Node // of the workbook part
	Rels    opc.Rels      // of the workbook part
	Sheets  []*Sheet
	Styles  Styles
	Strings Strings
	Epoch   numfmt.Epoch

	size int
}

// Strings describes the table of texts that cells share.
type Strings struct {
	Part string
	Used []bool // whether any cell has the text with this index
}

// Open reads every sheet of the workbook in data.
func Open(ctx context.Context, data []byte) (*Book, error) {
	p, err := opc.Open(data, opc.Workbook)
	if err != nil {
		return nil, err
	}
	b, err := Read(ctx, p)
	if err == nil {
		b.size += len(data)
	}
	return b, err
}

// Read is [Open] for a package that is open already.
func Read(ctx context.Context, p *opc.Package) (*Book, error) {
	b := &Book{Package: p}
	if err := b.readWorkbook(); err != nil {
		return nil, err
	}
	l := loader{book: b, cancelled: ctx.Err, sharedRuns: map[int][]Run{}}
	if b.Strings.Part = cmp.Or(b.Rels.First("sharedStrings").Target, p.Declared(".sharedStrings+xml")); p.Size(b.Strings.Part) > 0 {
		if err := l.stream(b.Strings.Part, l.readStrings); err != nil {
			return nil, err
		}
	}
	b.Strings.Used = make([]bool, len(l.strings))
	for _, s := range b.Sheets {
		if s.Part == "" {
			continue
		}
		if err := l.stream(s.Part, func(r io.Reader) error { return l.readSheet(r, s) }); err != nil {
			return nil, err
		}
	}
	b.size = l.text.total + l.items*int(unsafe.Sizeof(Cell{}))
	return b, nil
}

func (b *Book) readWorkbook() (err error) {
	p := b.Package
	if b.Root, err = p.Parse(p.Main); err != nil {
		return err
	}
	if b.Root.Name() != "x:workbook" {
		return opc.Damaged(p.Main, errors.New("it is not a workbook"))
	}
	if b.Rels, err = p.Rels(p.Main); err != nil {
		return err
	}
	b.Epoch = numfmt.Epoch(b.Root.Child("x:workbookPr").Bool("date1904"))
	for n := range b.Root.Child("x:sheets").All("x:sheet") {
		state := n.Attr("state")
		b.Sheets = append(b.Sheets, &Sheet{
			Name:   unescapeCodes(n.Attr("name")),
			Part:   b.Rels.ByID(n.Rel("id")).Target,
			Hidden: state == "hidden" || state == "veryHidden",
		})
	}
	b.Styles, err = readStyles(p, b.Rels.First("styles").Target)
	return err
}

// Size estimates the bytes that the book keeps alive.
func (b *Book) Size() int { return b.size }

// Sheet finds a sheet by its name, in any letter case as Excel does, or is nil.
func (b *Book) Sheet(name string) *Sheet {
	for _, s := range b.Sheets {
		if strings.EqualFold(s.Name, name) {
			return s
		}
	}
	return nil
}

// A loader holds what is needed only while a book is read.
type loader struct {
	book       *Book
	cancelled  func() error
	strings    []string
	sharedRuns map[int][]Run // of the strings that have some
	runs       []Run         // of the string that is being read
	text       arena
	items      int
}

func (l *loader) stream(part string, read func(io.Reader) error) error {
	r, err := l.book.Package.Stream(part)
	if err != nil {
		return err
	}
	defer r.Close()
	if err := read(r); err != nil {
		if cancelled := l.cancelled(); cancelled != nil {
			return cancelled
		}
		return opc.Damaged(part, err)
	}
	return nil
}

// count notes that n more items are held, and fails if reading should stop.
func (l *loader) count(n int) error {
	if l.items += n; l.items > maxItems || l.text.total > maxTextBytes {
		return sdk.Errorf(sdk.TooLarge, "the workbook holds more than %d million cells or %d MB of text", maxItems/1_000_000, maxTextBytes>>20).
			WithHint("process it with a program, through run")
	}
	return l.cancelled()
}
