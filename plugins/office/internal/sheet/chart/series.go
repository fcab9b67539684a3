package chart

import (
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/sdk"
)

// Kind is a kind of chart.
type Kind string

// The kinds.
const (
	Bar     Kind = "bar"
	Line    Kind = "line"
	Pie     Kind = "pie"
	Scatter Kind = "scatter"
)

const maxSeries = 255 // in one chart of Excel's

// A Spec says what a new chart shows.
type Spec struct {
	Kind  Kind
	Title string
	Sheet int       // of the data
	Areas []a1.Area // side by side or one below the other, with their headers
}

// A line is a column or a row of the data.
type line struct{ header, values formula.Range }

// A plot is the data of a chart, sorted into series.
type plot struct {
	Spec
	book       *book.Book
	categories line // zero if there are none
	series     []line
	leftOut    []line
}

func (p plot) read(r formula.Range) data {
	d := data{book: p.book}
	d.read([]formula.Range{r})
	return d
}

func (p plot) name(l line) string {
	d := p.read(l.header)
	if len(d.levels[0]) == 0 {
		return l.values.String()
	}
	return d.levels[0][0].Text
}

// newPlot takes the first line for the categories, and each other one that has numbers for a series.
func newPlot(b *book.Book, spec Spec) (plot, error) {
	p := plot{Spec: spec, book: b}
	used := p.used()
	areas := clipped(spec.Areas, used)
	all := areas[0]
	for _, a := range areas {
		all = all.Union(a)
	}
	along, ok := direction(areas, spec.Kind)
	if !ok {
		return p, sdk.Errorf(sdk.InvalidArgument, "the ranges of a chart must have the same rows, or the same columns")
	}
	across, count := along.Cross(), 0
	for _, a := range areas {
		for n := across.Of(a.From); n <= min(across.Of(a.To), across.Of(used.To)) && along.Len(a) > 1; n++ {
			cells, first := across.WithSpan(a, n, n), along.Of(a.From)
			l := line{p.at(along.WithSpan(cells, first, first)), p.at(along.WithSpan(cells, first+1, along.Of(a.To)))}
			switch count++; {
			case count == 1 && (len(areas) > 1 || across.Len(a) > 1):
				p.categories = l
			case !p.read(l.values).has(book.Number), spec.Kind == Pie && len(p.series) > 0:
				p.leftOut = append(p.leftOut, l)
			default:
				p.series = append(p.series, l)
			}
		}
	}
	switch {
	case len(p.series) == 0:
		return p, sdk.Errorf(sdk.InvalidArgument, "%s has no numbers to draw, besides its headers and its labels", all)
	case len(p.series) > maxSeries:
		return p, sdk.Errorf(sdk.TooLarge, "%s has %d series, and a chart holds %d", all, len(p.series), maxSeries)
	case spec.Kind == Scatter && (p.categories == line{} || p.read(p.categories.values).has(book.Text)):
		return p, sdk.Errorf(sdk.InvalidArgument, "a scatter chart takes its x values from the first %s of %s, which must hold numbers", across, all).
			WithHint("a line chart takes labels")
	}
	return p, nil
}

func (p plot) at(a a1.Area) formula.Range { return formula.Range{Sheet: p.Sheet, Area: a} }

// used is the smallest area with all that the data holds.
func (p plot) used() (used a1.Area) {
	for _, a := range p.Areas {
		for ref := range p.book.Sheets[p.Sheet].Cells(a) {
			if used == (a1.Area{}) {
				used = ref.Area()
			}
			used = used.Union(ref.Area())
		}
	}
	return used
}

// clipped gives the areas, with whole rows and columns cut down to what is used.
func clipped(areas []a1.Area, used a1.Area) []a1.Area {
	areas = slices.Clone(areas)
	for i := range areas {
		for _, x := range [...]a1.Axis{a1.Rows, a1.Columns} {
			if x.Len(areas[i]) == x.Max() {
				areas[i] = x.WithSpan(areas[i], max(x.Of(used.From), 1), max(x.Of(used.To), 1))
			}
		}
	}
	return areas
}

// direction is the axis along which the points of a series run. As in Excel, it is the longer side of the data.
func direction(areas []a1.Area, kind Kind) (along a1.Axis, ok bool) {
	first := areas[0]
	if rows := a1.Rows.Len(first); len(areas) == 1 && a1.Columns.Len(first) > rows && (kind != Scatter || rows <= 2) {
		return a1.Columns, true
	}
	for _, x := range [...]a1.Axis{a1.Rows, a1.Columns} {
		if !slices.ContainsFunc(areas, func(a a1.Area) bool { return x.WithSpan(a, x.Of(first.From), x.Of(first.To)) != a }) {
			return x, true
		}
	}
	return a1.Rows, false
}
