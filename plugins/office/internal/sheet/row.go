package sheet

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

// A rowWriter shows the rows of a grid as those of a Markdown table.
type rowWriter struct {
	book    *book.Book
	numbers *numfmt.Formatter
	line    *markdown.Line
}

func newRowWriter(b *book.Book) rowWriter { return rowWriter{b, numfmt.New(b.Epoch), &markdown.Line{}} }

func (w rowWriter) row(g *grid, row book.Row) string {
	texts := make([]string, 1+len(g.cols))
	texts[0] = strconv.Itoa(row.N)
	at := 0
	for _, c := range row.CellsIn(g.area) {
		for g.cols[at] < c.Col() {
			at++
		}
		texts[1+at] = w.cell(g, c, a1.Ref{Row: row.N, Col: c.Col()})
	}
	return markdown.Row(texts)
}

func (w rowWriter) cell(g *grid, c book.Cell, ref a1.Ref) string {
	var text string
	if v := c.Value(); v.Kind == book.None {
		text = "[stale]"
	} else {
		text = w.marked(shown(v, w.book.Styles.Code(c.Style()), w.numbers), w.book.Sheets[g.sheet].Runs(ref), w.book.Styles.Font(c.Style()))
	}
	if (g.ranged || c.Value().Kind == book.None) && c.Formula != nil && c.Formula.Text != "" {
		text += " (=" + formula.Display(c.Formula.At(ref)) + ")"
	}
	return text
}

// marked gives a cell's text, or its runs if it has any, with what their fonts mean.
func (w rowWriter) marked(text string, runs []book.Run, own book.Font) string {
	if runs == nil {
		runs = []book.Run{{Text: text}}
	}
	for _, run := range runs {
		addRun(w.line, run.Text, *cmp.Or(run.Font, &own))
	}
	return w.line.Take()
}

func addRun(line *markdown.Line, text string, f book.Font) {
	line.Add(drawing.Symbols(f.Symbols, text), markdown.Style{Strike: f.Strike, Superscript: f.Superscript, Subscript: f.Subscript})
}

// shown is a value as a spreadsheet displays it under a number format.
func shown(v book.Value, code string, numbers *numfmt.Formatter) string {
	if x, ok := v.Float(); ok {
		text := numbers.Format(x, code)
		if x < 0 && text == numbers.Format(-x, code) && strings.ContainsAny(text, "123456789") {
			return "-" + text // Only its colour tells that it is negative.
		}
		return text
	}
	if v.Kind == book.Bool {
		return strings.ToUpper(strconv.FormatBool(v == book.BoolValue(true)))
	}
	return v.Text
}
