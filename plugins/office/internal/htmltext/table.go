package htmltext

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Tables gives the cells of each table on a page that holds no other, as plain text.
func Tables(page string) ([][][]string, error) {
	root, err := parse(page)
	if err != nil {
		return nil, err
	}
	var tables [][][]string
	for n := range root.Descendants() {
		if n.DataAtom == atom.Table && !holdsTable(n) {
			tables = append(tables, grid(n, plainText))
		}
	}
	return tables, nil
}

func plainText(parent *html.Node) string {
	var text strings.Builder
	for n := range parent.Descendants() {
		if n.Type == html.TextNode && isShown(n.Parent) {
			text.WriteString(spaces.ReplaceAllString(n.Data, " "))
		} else if n.DataAtom == atom.Br || slices.Contains(blockElements, n.Data) {
			text.WriteByte('\n')
		}
	}
	return strings.TrimSpace(text.String())
}

// table writes a table of data as one. Mail also lays out its pages with tables,
// whose cells are read one after another.
func (w *writer) table(n *html.Node, f flow) {
	rows := rowsOf(n)
	wide := slices.ContainsFunc(rows, func(row *html.Node) bool { return len(cellsOf(row)) > 1 })
	if !wide || len(rows) < 2 || holdsTable(n) {
		w.children(n, f)
		return
	}
	for c := range n.ChildNodes() {
		if c.DataAtom == atom.Caption {
			w.out.Append(blocks(c, f))
		}
	}
	w.out.Table(grid(n, func(cell *html.Node) string { return blocks(cell, f).Flat() }))
}

func holdsTable(parent *html.Node) bool {
	for n := range parent.Descendants() {
		if n.DataAtom == atom.Table {
			return true
		}
	}
	return false
}

func shownChildren(parent *html.Node, kinds ...atom.Atom) (found []*html.Node) {
	for n := range parent.ChildNodes() {
		if slices.Contains(kinds, n.DataAtom) && isShown(n) {
			found = append(found, n)
		}
	}
	return found
}

func rowsOf(table *html.Node) (rows []*html.Node) {
	for _, group := range shownChildren(table, atom.Thead, atom.Tbody, atom.Tfoot) {
		rows = append(rows, shownChildren(group, atom.Tr)...)
	}
	return rows
}

func cellsOf(row *html.Node) []*html.Node { return shownChildren(row, atom.Td, atom.Th) }

// grid puts the text of merged cells in the first, and leaves the others empty.
func grid(table *html.Node, text func(*html.Node) string) [][]string {
	const widest = 256 // how far spans may push a cell
	var (
		rows [][]string
		free [widest]int // for each column, the first row that no cell above reaches into
	)
	for at, tr := range rowsOf(table) {
		var row []string
		for _, cell := range cellsOf(tr) {
			for len(row) < widest && free[len(row)] > at {
				row = append(row, "")
			}
			col := len(row)
			row = append(row, text(cell))
			for i := col; i < widest && i-col < number(cell, "colspan", 1); i++ {
				if free[i] = at + number(cell, "rowspan", 1); i > col {
					row = append(row, "")
				}
			}
		}
		rows = append(rows, row)
	}
	return rows
}
