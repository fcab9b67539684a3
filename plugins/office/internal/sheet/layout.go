package sheet

import (
	"context"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/sdk"
)

// maxLayoutText bounds the rows that must be written out to be counted. One long
// shared string can be used by millions of cells.
const maxLayoutText = 256 << 20

// A layout knows every line of a selection, but leaves ordinary rows unwritten
// until they are asked for: formatting their numbers is what takes the time.
type layout struct {
	lines []line
	text  int // the bytes of the lines that are written
}

// A line is text, or if grid is set a row of that grid.
type line struct {
	text string
	grid *grid
	row  int // in the sheet's Rows
}

// A grid is the table that shows one sheet.
type grid struct {
	selection
	sheet int
	cols  []int // those that hold something
}

// Size implements cache.Value.
func (l *layout) Size() int { return 32*len(l.lines) + l.text }

func (l *layout) write(text string) {
	for _, s := range sdk.WrapLines(text + "\n") {
		l.lines = append(l.lines, line{text: s})
	}
	l.text += len(text)
}

func layOut(ctx context.Context, b *book.Book, s selection) (*layout, error) {
	l, w := &layout{}, newRowWriter(b)
	for index, sheet := range b.Sheets {
		if s.sheet != "" && sheet != b.Sheet(s.sheet) {
			continue
		}
		if len(l.lines) > 0 {
			l.write("")
		}
		l.write("## Sheet: " + markdown.OneLine(sheet.Name))
		heading := len(l.lines)
		if err := l.addGrid(ctx, w, &grid{selection: s, sheet: index}); err != nil {
			return nil, err
		}
		lines, err := annotations(b, sheet, s)
		if err != nil {
			return nil, err
		}
		if len(lines) > 0 {
			l.write("\n" + strings.Join(lines, "\n"))
		}
		if len(l.lines) == heading {
			l.write("\n(empty)")
		}
	}
	return l, nil
}

func (l *layout) addGrid(ctx context.Context, w rowWriter, g *grid) error {
	sheet := w.book.Sheets[g.sheet]
	if sheet.Hidden {
		l.write("\n(hidden)")
	}
	used := make([]bool, a1.MaxCol+1)
	for ref := range sheet.Cells(g.area) {
		used[ref.Col] = true
	}
	header := []string{""}
	for col, isUsed := range used {
		if isUsed {
			g.cols, header = append(g.cols, col), append(header, a1.Column(col))
		}
	}
	if g.cols == nil {
		return nil
	}
	l.write("\n" + strings.Join(markdown.TableLines([][]string{header}), "\n"))

	for i, row := range sheet.Rows {
		cells := row.CellsIn(g.area)
		if len(cells) == 0 || row.N < g.area.From.Row || row.N > g.area.To.Row {
			continue
		}
		switch width := g.width(w.book, row.N, cells); {
		case width <= sdk.MaxLine:
			l.lines = append(l.lines, line{grid: g, row: i})
		case l.text+width > maxLayoutText:
			return sdk.Errorf(sdk.TooLarge, "sheet %q shows more than %d MB of text", sheet.Name, maxLayoutText>>20).
				WithHint("read a part of it with sheet and range")
		case ctx.Err() != nil:
			return ctx.Err()
		default:
			l.write(w.row(g, row))
		}
	}
	return nil
}

// width is a generous guess at the length of a row's line. A row that may pass
// the limit has to be written, to see how many lines it wraps to.
func (g *grid) width(b *book.Book, row int, cells []book.Cell) int {
	const border, number, marks = len(" |  "), 16, len("~~^{}~~")
	width := border * (len(g.cols) + 3)
	for _, c := range cells {
		v := c.Value()
		if v.Kind == book.Text {
			width += len(v.Text) + marks + marks*len(b.Sheets[g.sheet].Runs(a1.Ref{Row: row, Col: c.Col()}))
			if strings.ContainsAny(v.Text, "\n|~[") { // which are escaped
				width += 3 * len(v.Text)
			}
		} else {
			width += max(len(v.Text), number) + marks
		}
		if c.Formula != nil && (g.ranged || v.Kind == book.None) {
			width += 2*len(c.Formula.Text) + number
		}
	}
	return width
}

func (l *layout) excerpt(b *book.Book, r sdk.ReadRequest) sdk.Excerpt {
	e, w := r.Excerpt(make([]string, len(l.lines))), newRowWriter(b)
	for i := range e.Lines {
		wanted := l.lines[e.First-1+i]
		if e.Lines[i] = wanted.text; wanted.grid != nil {
			e.Lines[i] = w.row(wanted.grid, b.Sheets[wanted.grid.sheet].Rows[wanted.row])
		}
	}
	return e
}
