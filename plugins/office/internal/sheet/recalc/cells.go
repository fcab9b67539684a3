package recalc

import (
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/calc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

const (
	pageRows = 128
	// maxPages bounds the values that are kept, to some 160 MB. Others are looked up each time.
	maxPages = 1 << 15
)

// A page keeps the values of some rows of one column, once they have been read.
type page [pageRows]calc.Value

// grid is what a calculation lays over the book's cells.
type grid struct {
	owners  map[formula.Place]*job          // of each cell that a job fills
	vacated map[formula.Place]formula.Place // the cells with an array's old result, and where its formula stood
	shadows []formula.Range                 // where a stale formula may spill
	extents []a1.Ref
	filters map[int][]a1.Area // by sheet, once they are needed

	pages [][][]*page // by sheet, column and rows
	kept  int
}

func newGrid(b *book.Book) grid {
	return grid{
		owners: map[formula.Place]*job{}, vacated: map[formula.Place]formula.Place{},
		extents: make([]a1.Ref, len(b.Sheets)), pages: make([][][]*page, len(b.Sheets)),
	}
}

func (g *grid) reach(at formula.Place) {
	last := &g.extents[at.Sheet]
	last.Row, last.Col = max(last.Row, at.Row), max(last.Col, at.Col)
}

func (g *grid) forget() {
	clear(g.pages)
	g.kept = 0
}

func (g *grid) keep(at formula.Place, v calc.Value) {
	if g.kept >= maxPages {
		return
	}
	column, n := grown(&g.pages[at.Sheet], at.Col), at.Row/pageRows
	g.kept += max(n-len(*column), 0) / (5 * pageRows) // So many pointers take a page's room.
	p := grown(column, n)
	if *p == nil {
		*p = new(page)
		g.kept++
	}
	(*p)[at.Row%pageRows] = v
}

// grown gives the item at an index, which it adds to the slice if need be.
func grown[T any](s *[]T, index int) *T {
	if index >= len(*s) {
		*s = append(*s, make([]T, index+1-len(*s))...)
	}
	return &(*s)[index]
}

// Value implements calc.Cells.
func (c *calculation) Value(at formula.Place) calc.Value {
	if columns, n := c.pages[at.Sheet], at.Row/pageRows; at.Col < len(columns) && n < len(columns[at.Col]) {
		if p := columns[at.Col][n]; p != nil && p[at.Row%pageRows].Known() {
			return p[at.Row%pageRows]
		}
	}
	v := c.load(at)
	c.keep(at, v)
	return v
}

func (c *calculation) load(at formula.Place) calc.Value {
	if j := c.owners[at]; j != nil {
		c.start(j)
		return j.valueAt(at.Ref) // A circular reference finds no result.
	}
	v := c.plainValue(at)
	if v.Kind == book.None && slices.ContainsFunc(c.shadows, func(r formula.Range) bool { return r.Sheet == at.Sheet && r.Contains(at.Ref) }) {
		return calc.Value{}
	}
	return calc.FromCell(v)
}

// plainValue gives what a cell holds after the edits, if no job fills it.
func (c *calculation) plainValue(at formula.Place) book.Value {
	if edit, ok := c.edits[at]; ok {
		return edit.Value
	}
	if _, ok := c.vacated[at]; ok {
		return book.Value{}
	}
	return c.book.Sheets[at.Sheet].Value(at.Ref)
}

func (c *calculation) stored(at formula.Place) book.Cell { return c.book.Sheets[at.Sheet].Cell(at.Ref) }

// Extent implements calc.Cells.
func (c *calculation) Extent(sheet int) a1.Ref { return c.extents[sheet] }

// Formula implements calc.Cells.
func (c *calculation) Formula(at formula.Place) string {
	if edit, ok := c.edits[at]; ok {
		return edit.Formula
	}
	if f := c.stored(at).Formula; f != nil {
		return f.Text
	}
	return ""
}

// Block implements calc.Cells.
func (c *calculation) Block(at formula.Place) (a1.Area, bool) {
	if j := c.owners[at]; j != nil && j.at == at && j.array != nil {
		return j.array.Area, true
	}
	f := c.stored(at).Formula
	if _, edited := c.edits[at]; edited || f == nil {
		return a1.Area{}, false
	}
	return f.Block, f.Block.From == at.Ref
}

// Visibility implements calc.Cells. A file does not say why a row is hidden, but
// Excel takes those in the range of an active filter for filtered.
func (c *calculation) Visibility(at formula.Place) calc.Visibility {
	if rows := c.book.Sheets[at.Sheet].RowsIn(at.Area()); len(rows) == 0 || !rows[0].Hidden {
		return calc.Shown
	}
	if c.filters == nil {
		c.findFilters()
	}
	switch filters := c.filters[at.Sheet]; {
	case len(filters) == 0:
		return calc.HiddenByHand
	case slices.ContainsFunc(filters, func(a a1.Area) bool { return a.From.Row <= at.Row && at.Row <= a.To.Row }):
		return calc.HiddenByFilter
	}
	return calc.HiddenSomehow
}

func (c *calculation) findFilters() {
	c.filters = map[int][]a1.Area{}
	note := func(sheet int, holder *xmltree.Node) {
		filter := holder.Child("x:autoFilter")
		if hasCondition(filter) || holder.Child("x:sheetPr").Bool("filterMode") {
			area, _ := a1.ParseArea(filter.Attr("ref"))
			c.filters[sheet] = append(c.filters[sheet], area)
		}
	}
	for index, sheet := range c.book.Sheets {
		note(index, sheet.Frame)
	}
	tables, _ := c.book.Tables() // A damaged one filters nothing.
	for _, t := range tables {
		note(t.Sheet, t.Root)
	}
}

func hasCondition(filter *xmltree.Node) bool {
	for column := range filter.All("x:filterColumn") {
		for range column.Children() {
			return true
		}
	}
	return false
}
