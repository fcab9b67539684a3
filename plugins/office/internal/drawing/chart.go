package drawing

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// column holds the values that a chart last showed, by index.
type column struct {
	name   string
	points map[int]string
}

// chart writes a chart's titles, and its data as tables.
func (s *Source) chart(out *markdown.Draft, space *xmltree.Node) {
	family, _, _ := strings.Cut(space.Name(), ":") // "c", or "cx" for the kinds added in 2016
	chart := space.Child(family + ":chart")
	out.Paragraph(Label("chart", s.title(chart.Child(family+":title"))))
	var axes []string
	for title := range chart.Child(family + ":plotArea").Descendants(family + ":title") {
		if text := s.title(title); text != "" {
			axes = append(axes, text)
		}
	}
	if len(axes) > 0 {
		out.Paragraph("Axes: " + strings.Join(axes, "; "))
	}
	// Series share a table for as long as they share their categories.
	var table []column
	for _, series := range slices.Concat(classicSeries(space), extendedSeries(space)) {
		if len(table) > 0 && len(table) < maxColumns && (len(series[0].points) == 0 || maps.Equal(table[0].points, series[0].points)) {
			table = append(table, series[1:]...)
			continue
		}
		out.Table(rows(table))
		table = series
	}
	out.Table(rows(table))
}

const maxColumns = 32

func (s *Source) title(n *xmltree.Node) string {
	return cmp.Or(markdown.OneLine(s.Text(n)), n.Find("c:v").Text(), n.Find("cx:v").Text())
}

// classicSeries gives the columns of each series: its categories, then its values.
func classicSeries(space *xmltree.Node) [][]column {
	var all [][]column
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 := space.Child("c:date1904"); from1904 != nil && (from1904.Attr("val") == "" || from1904.Bool("val")) {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	for n := range space.Descendants("c:ser") {
		name := cmp.Or(n.Child("c:tx").Find("c:v").Text(), fmt.Sprint("Series ", len(all)+1))
		series := []column{
			{"", classicPoints(cmp.Or(n.Child("c:cat"), n.Child("c:xVal")), epoch)},
			{name, classicPoints(cmp.Or(n.Child("c:val"), n.Child("c:yVal")), epoch)},
		}
		if sizes := n.Child("c:bubbleSize"); sizes != nil {
			series = append(series, column{name + " (size)", classicPoints(sizes, epoch)})
		}
		all = append(all, series)
	}
	return all
}

func classicPoints(n *xmltree.Node, epoch time.Time) map[int]string {
	points := map[int]string{}
	numbers := n.Child("c:numRef") != nil || n.Child("c:numLit") != nil
	format := literals.ReplaceAllString(Clip(n.Find("c:formatCode").Text(), 255), "")
	for point := range n.Descendants("c:pt") {
		text := point.Child("c:v").Text()
		if numbers {
			text = number(text, format, epoch)
		}
		addPoint(points, point.Int("idx", len(points)), text)
	}
	return points
}

// addPoint puts the outer levels of a category, which come later, in front.
func addPoint(points map[int]string, index int, text string) {
	if inner := points[index]; inner != "" {
		text = Clip(text+" / "+inner, 1000)
	}
	points[index] = text
}

func extendedSeries(space *xmltree.Node) [][]column {
	names := map[string]string{}
	for n := range space.Descendants("cx:series") {
		id := n.Child("cx:dataId").Attr("val")
		names[id] = cmp.Or(names[id], n.Child("cx:tx").Find("cx:v").Text())
	}
	var all [][]column
	for data := range space.Descendants("cx:data") {
		categories, values := map[int]string{}, map[int]string{}
		for dimension := range data.Children() {
			for point := range dimension.Descendants("cx:pt") {
				if dimension.Attr("type") == "cat" {
					addPoint(categories, point.Int("idx", 0), point.Text())
				} else {
					addPoint(values, point.Int("idx", 0), number(point.Text(), "", time.Time{}))
				}
			}
		}
		all = append(all, []column{{"", categories}, {Clip(names[data.Attr("id")], 255), values}})
	}
	return all
}

func rows(columns []column) [][]string {
	var header []string
	var indexes []int
	for _, c := range columns {
		header = append(header, c.name)
		indexes = slices.AppendSeq(indexes, maps.Keys(c.points))
	}
	slices.Sort(indexes)
	table := [][]string{header}
	for _, index := range slices.Compact(indexes) {
		row := make([]string, len(columns))
		for i, c := range columns {
			row[i] = c.points[index]
		}
		table = append(table, row)
	}
	return table
}

// literals are the pieces of a number format that say nothing about the value.
var literals = regexp.MustCompile(`"[^"]*"|\[[^]]*]|[\\_*].|(?i:general)`)

// number drops the noise of binary fractions, and shows dates and percentages as such.
func number(stored, format string, epoch time.Time) string {
	value, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil || math.IsNaN(value) || math.Abs(value) >= 1e15:
		return stored
	case strings.ContainsAny(format, "ydYD") && value >= 0 && value < 3e6:
		return epoch.AddDate(0, 0, int(value)).Format(time.DateOnly)
	case strings.Contains(format, "%"):
		return strconv.FormatFloat(value*100, 'g', 12, 64) + "%"
	}
	return strconv.FormatFloat(value, 'g', 15, 64)
}
