package book

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

// Extras is what a sheet from a [Builder] has besides its cells. An Excel
// package keeps the same in its parts.
type Extras struct {
	Merged []a1.Area
	Notes  []Note
	// Drawn holds the charts, pictures and text boxes.
	Drawn          markdown.Draft
	Header, Footer string
}

// A Note is a comment or a link on some cells.
type Note struct {
	Area a1.Area
	// Kind is "Comment" or "Link".
	Kind, Author, Text string
}

// Content is what a [Builder] puts in a cell.
type Content struct {
	Value   Value
	Style   int
	Formula *Formula
	// Runs is nil unless parts of the text have fonts of their own.
	Runs []Run
}

// A Builder makes a book out of a file in another format, under the limits that
// [Open] has. Such a book is only for reading: it has no package and no XML.
type Builder struct {
	loader
	styles map[style]int
}

type style struct {
	code string
	font Font
}

// NewBuilder starts a book whose style 0 is the plain one.
func NewBuilder(ctx context.Context) *Builder {
	b := &Builder{loader{book: &Book{}, cancelled: ctx.Err}, map[style]int{}}
	b.Style(numfmt.General, Font{})
	return b
}

// Style is the index of the style with this number format and font.
func (b *Builder) Style(code string, font Font) int {
	index, known := b.styles[style{code, font}]
	if s := &b.book.Styles; !known {
		index, s.codes, s.fonts = len(s.codes), append(s.codes, code), append(s.fonts, font)
		b.styles[style{code, font}] = index
	}
	return index
}

// AddSheet appends an empty sheet.
func (b *Builder) AddSheet(name string, hidden bool) *Sheet {
	s := &Sheet{Name: strings.Clone(name), Hidden: hidden, Extras: &Extras{}, runs: map[a1.Ref][]Run{}}
	b.book.Sheets = append(b.book.Sheets, s)
	b.items += 8
	return s
}

// Keep copies text that is cut from something larger, and counts it against the limit.
func (b *Builder) Keep(text string) string { return b.text.keep(text) }

// Set fills a cell. Cells may come in any order, and the last content of each counts.
func (b *Builder) Set(s *Sheet, ref a1.Ref, c Content) error {
	if !a1.Whole.Contains(ref) {
		return fmt.Errorf("row %d, column %d lies outside a sheet", ref.Row, ref.Col)
	}
	if c.Value.Text == "" && c.Formula == nil {
		return nil
	}
	if c.Runs != nil {
		s.runs[ref] = c.Runs
		b.items += 2
	}
	row := b.row(s, ref.Row)
	row.Cells = append(row.Cells, Cell{text: c.Value.Text, kind: c.Value.Kind, Formula: c.Formula, style: int32(c.Style), col: uint16(ref.Col)}) //nolint:gosec // Checked above.
	return b.count(1)
}

// Repeat fills each cell of an area alike. A formula's references do not move.
func (b *Builder) Repeat(s *Sheet, area a1.Area, c Content) error {
	if area.To.Row > a1.MaxRow || area.To.Col > a1.MaxCol {
		return b.Set(s, area.To, c) // which refuses it
	}
	if b.items+area.Cells() > maxItems {
		return b.count(area.Cells()) // which refuses it before it takes any memory
	}
	for ref := range area.All() {
		if c.Formula != nil && ref != area.From {
			c.Formula = &Formula{Text: c.Formula.Text, Origin: ref}
		}
		if err := b.Set(s, ref, c); err != nil {
			return err
		}
	}
	return nil
}

// HideRow marks a row as hidden.
func (b *Builder) HideRow(s *Sheet, n int) { b.row(s, n).Hidden = true }

func (b *Builder) row(s *Sheet, n int) *Row {
	if last := len(s.Rows) - 1; last < 0 || s.Rows[last].N != n {
		s.Rows = append(s.Rows, Row{N: n})
		b.items += 2
	}
	return &s.Rows[len(s.Rows)-1]
}

// Book ends the building. The dates in its cells count from the epoch.
func (b *Builder) Book(epoch numfmt.Epoch) *Book {
	for _, s := range b.book.Sheets {
		s.Rows = inOrder(s.Rows)
	}
	b.book.Epoch, b.book.size = epoch, b.text.total+b.items*int(unsafe.Sizeof(Cell{}))
	return b.book
}

// inOrder sorts rows and their cells, and joins the pieces of each row.
func inOrder(pieces []Row) []Row {
	slices.SortStableFunc(pieces, func(a, b Row) int { return a.N - b.N })
	rows := pieces[:0]
	for _, piece := range pieces {
		if last := len(rows) - 1; last >= 0 && rows[last].N == piece.N {
			rows[last].Cells, rows[last].Hidden = append(rows[last].Cells, piece.Cells...), rows[last].Hidden || piece.Hidden
		} else {
			rows = append(rows, piece)
		}
	}
	for i, row := range rows {
		slices.SortStableFunc(row.Cells, func(a, b Cell) int { return a.Col() - b.Col() })
		cells := row.Cells[:0]
		for at, c := range row.Cells {
			if at+1 == len(row.Cells) || row.Cells[at+1].col != c.col {
				cells = append(cells, c)
			}
		}
		rows[i].Cells = cells
	}
	return rows
}

// ForgetResults drops the saved result of every formula, so that each is calculated.
func (b *Book) ForgetResults() {
	for _, s := range b.Sheets {
		for _, row := range s.Rows {
			for i, c := range row.Cells {
				if c.Formula != nil {
					row.Cells[i].kind, row.Cells[i].text = None, ""
				}
			}
		}
	}
}
