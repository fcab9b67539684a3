// Package chart adds charts to a workbook, and keeps the copies of their data up to
// date. Spreadsheet programs draw from the cells, but previews and readers from the copies.
package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A Cache is a chart's copy of some cells.
type Cache struct {
	part   patch.Part
	ref    *xmltree.Node // the element with the formula and the copy
	sheet  int
	ranges []formula.Range // nil if a formula chooses the cells
}

// Outdated lists the caches of the charts that show cells for which changed holds, or
// cells that a formula chooses.
func Outdated(p *patch.Patch, scope *formula.Scope, changed func(formula.Range) bool) (caches []Cache, err error) {
	for index, sheet := range p.Book.Sheets {
		charts, err := p.Related(sheet.Part, "drawing", "chart")
		if err != nil {
			return nil, err
		}
		for _, part := range charts {
			var all []Cache
			for f := range part.Root.Descendants("c:f") {
				c := Cache{part: part, ref: f.Parent(), sheet: index}
				x := c.parse(scope, c.ref)
				_, calculated := x.(*formula.Call)
				if c.ranges = rangesOf(x); c.ranges != nil || calculated && c.stored() != nil {
					all = append(all, c)
				}
			}
			if slices.ContainsFunc(all, func(c Cache) bool { return c.ranges == nil || slices.ContainsFunc(c.ranges, changed) }) {
				caches = append(caches, all...)
			}
		}
	}
	return caches, nil
}

func (c Cache) home() formula.Place { return formula.Place{Sheet: c.sheet, Ref: a1.Whole.From} }

// text is the formula of a reference. A chart spells a name of its own workbook as [0]!Name.
func text(ref *xmltree.Node) string { return strings.TrimPrefix(ref.Child("c:f").Text(), "[0]!") }

func (c Cache) parse(scope *formula.Scope, ref *xmltree.Node) formula.Expr {
	return scope.Parse(text(ref), c.home())
}

// Ranges gives the cells that a text such as A1:A9,C1:C9 or the name of a table stands
// for on a sheet, or nil. A table comes with its headers.
func Ranges(scope *formula.Scope, text string, sheet int) []formula.Range {
	if slices.ContainsFunc(scope.Tables, func(t formula.Table) bool { return strings.EqualFold(t.Name, text) && t.HeaderRows > 0 }) {
		text += "[[#Headers],[#Data]]"
	}
	return rangesOf(scope.Parse(text, formula.Place{Sheet: sheet, Ref: a1.Whole.From}))
}

// rangesOf is nil for a formula that does more than list cells.
func rangesOf(x formula.Expr) (ranges []formula.Range) {
	plain := true
	formula.Walk(x, func(x formula.Expr, caller string) {
		switch x := x.(type) {
		case *formula.Reference:
			ranges, plain = append(ranges, formula.Range{Sheet: x.First, Area: x.Area(a1.Whole.From)}), plain && caller == ""
		case *formula.Call:
		default:
			plain = false
		}
	})
	if !plain {
		return nil
	}
	return ranges
}

func (c Cache) stored() *xmltree.Node {
	if n := c.ref.Child("c:f").Next(); strings.HasSuffix(n.Local(), "Cache") {
		return n
	}
	return nil
}

// Refresh rewrites the caches that differ from the book. evaluate gives the values
// of a formula, or nil if they are not known.
func Refresh(p *patch.Patch, scope *formula.Scope, caches []Cache, evaluate func(string, formula.Place) []book.Value) {
	for _, c := range caches {
		d := data{book: p.Book, shownOnly: c.part.Root.Child("c:chart", "c:plotVisOnly").Bool("val")}
		switch {
		case c.ranges == nil:
			values := evaluate(text(c.ref), c.home())
			if values == nil || c.ref.Local() == "multiLvlStrRef" {
				continue
			}
			d.count, d.levels = len(values), make([][]point, 1)
			for i, v := range values {
				d.levels[0] = append(d.levels[0], point{i, v, c.stored().Child("c:formatCode").Text()})
			}
		case c.ref.Local() == "multiLvlStrRef":
			values := rangesOf(c.parse(scope, c.ref.Ancestor("c:ser").Child("c:val", "c:numRef")))
			d.readLevels(c.ranges, len(values) > 0 && a1.Columns.Len(values[0].Area) > 1)
		default:
			d.read(c.ranges)
		}
		c.store(p, d)
	}
}

func (c Cache) store(p *patch.Patch, d data) {
	kind := strings.TrimSuffix(c.ref.Local(), "Ref")
	switch {
	case kind == "datalabelsRange":
		return
	case kind == "num" && d.has(book.Text) && slices.Contains([]string{"cat", "xVal"}, c.ref.Parent().Local()):
		kind = "str"
	}
	xml := d.cache(c.ref.Qualify(""), kind, c.stored().Child("c:formatCode").Text())
	if fresh, err := xmltree.Parse(xml); err == nil && c.stored() != nil && slices.Equal(points(fresh), points(c.stored())) {
		return
	}
	if name := c.ref.Qualify(kind + "Ref"); name != c.ref.SourceName() {
		p.Edit(c.part, c.ref.Retag(c.ref.SiblingTag(kind+"Ref"), "</"+name+">")...)
	}
	if c.stored() != nil {
		p.Edit(c.part, c.stored().Replace(xml))
	} else {
		p.Edit(c.part, c.ref.Child("c:f").After(xml))
	}
}

// points lists what a cache says, however it spells its numbers.
func points(cache *xmltree.Node) (all []string) {
	for n := range patch.Elements(cache) {
		value := n.Attr("val") + n.Attr("idx")
		if x, ok := (book.Value{Kind: book.Number, Text: n.Text()}).Float(); ok && n.Local() == "v" {
			value = numfmt.Plain(x)
		} else if n.Local() == "v" {
			value = n.Text()
		}
		if value != "" {
			all = append(all, value)
		}
	}
	return all
}

type point struct {
	index int
	book.Value
	code string // of its number format
}

// data is what a reference of a chart stands for. Only categories have more than one level.
type data struct {
	book      *book.Book
	shownOnly bool // whether the chart leaves out hidden rows
	count     int
	levels    [][]point
}

// read adds a level with the cells of the ranges, one after the other.
func (d *data) read(ranges []formula.Range) {
	var level []point
	d.count = 0
	for _, r := range ranges {
		width, hidden := a1.Columns.Len(r.Area), 0
		for _, row := range d.book.Sheets[r.Sheet].RowsIn(r.Area) {
			if row.Hidden && d.shownOnly && r.From.Row < r.To.Row {
				hidden++
				continue
			}
			for _, c := range row.CellsIn(r.Area) {
				index := d.count + (row.N-r.From.Row-hidden)*width + c.Col() - r.From.Col
				level = append(level, point{index, c.Value(), d.book.Styles.Code(c.Style())})
			}
		}
		d.count += r.Cells() - hidden*width
	}
	d.levels = append(d.levels, level)
}

// readLevels takes each column of the ranges, or each row of wide ones, for a level. The innermost comes first.
func (d *data) readLevels(ranges []formula.Range, wide bool) {
	const maxLevels = 16
	x := a1.Columns
	if wide {
		x = a1.Rows
	}
	for depth := range min(x.Len(ranges[0].Area), maxLevels) {
		level := slices.Clone(ranges)
		for i, r := range level {
			line := max(x.Of(r.To)-depth, x.Of(r.From))
			level[i].Area = x.WithSpan(r.Area, line, line)
		}
		d.read(level)
	}
}

func (d data) has(kind book.Kind) bool {
	return slices.ContainsFunc(d.levels[0], func(p point) bool { return p.Kind == kind })
}

// code is the format of the first number.
func (d data) code() string {
	for _, p := range d.levels[0] {
		if p.Kind == book.Number && p.code != "" {
			return p.code
		}
	}
	return numfmt.General
}

// cache is the element for a kind of reference: num, str or multiLvlStr.
func (d data) cache(prefix, kind, code string) string {
	var xml strings.Builder
	write := func(format string, args ...any) { fmt.Fprintf(&xml, strings.ReplaceAll(format, "~", prefix), args...) }
	write("<~%sCache>", kind)
	if kind == "num" {
		write("<~formatCode>%s</~formatCode>", xmltree.Escape(cmp.Or(code, d.code())))
	}
	write(`<~ptCount val="%d"/>`, d.count)
	numbers := numfmt.New(d.book.Epoch)
	for _, level := range d.levels {
		if kind == "multiLvlStr" {
			write("<~lvl>")
		}
		for _, p := range level {
			x, isNumber := p.Float()
			if isNumber && kind != "num" {
				p.Text = numbers.Format(x, p.code)
			}
			if isNumber || kind != "num" && p.Text != "" {
				write(`<~pt idx="%d"><~v>%s</~v></~pt>`, p.index, xmltree.Escape(p.Text))
			}
		}
		if kind == "multiLvlStr" {
			write("</~lvl>")
		}
	}
	write("</~%sCache>", kind)
	return xml.String()
}
