package structure

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// inChart lets a series take in new points, if they come in the direction in which its values run.
func (s *splicer) inChart(text string, at patch.Site) string {
	series := at.Node.Ancestor("c:ser")
	values := series.Child("c:val", "c:numRef", "c:f")
	if values == nil {
		values = series.Child("c:yVal", "c:numRef", "c:f")
	}
	var runs []a1.Area
	for m := range s.scope.Mentions(values.Text(), at.Sheet) {
		if m.Sheet == s.index && m.Ranged && s.Axis.Cross().Len(m.Area) == 1 {
			runs = append(runs, m.Area)
		}
	}
	if at.Node == values && len(runs) == 1 && !strings.Contains(text, ",") {
		s.movePoints(at.Part, series, runs[0])
	}
	takes := s.open && at.Node.Ancestor("c:tx") == nil && slices.ContainsFunc(runs, s.isList)
	if takes {
		s.remarkOn(s.takenLabel(), s.describe(at))
	}
	return s.follow(text, formula.Place{Sheet: at.Sheet}, func(formula.Mention) bool { return takes })
}

// movePoints keeps the labels and the colours of single points with their values. Where
// every point has a colour, as in a pie, those stay in order so that no two are alike.
func (s *splicer) movePoints(part patch.Part, series *xmltree.Node, values a1.Area) {
	moved, kept := s.Area(values)
	if !kept || !s.Alters(values) {
		return
	}
	points := slices.Collect(series.Child("c:dLbls").All("c:dLbl"))
	if !series.Parent().Child("c:varyColors").Bool("val") {
		points = slices.AppendSeq(points, series.All("c:dPt"))
	}
	for _, point := range points {
		index := point.Child("c:idx")
		if line, kept := s.Line(s.Axis.Of(values.From) + index.Int("val", 0)); !kept {
			s.Remove(part, point)
		} else if index != nil {
			s.setNumber(part, patch.Slot{Node: index, Attr: "val"}, line-s.Axis.Of(moved.From))
		}
	}
}

// breakChart takes from a chart a series whose values are gone, unless that is its last,
// and its copy of other cells that are. text is what the reference has become.
func (c *change) breakChart(text string, at patch.Site) {
	series := at.Node.Ancestor("c:ser")
	plot, role := series.Parent(), at.Node.Parent().Parent().Local()
	left := len(slices.Collect(plot.All("c:ser"))) - c.dropped[plot]
	if left > 1 && (role == "val" || role == "yVal") && !strings.Contains(text, ",") && plot.Local() != "stockChart" {
		c.dropped[plot]++
		c.Remove(at.Part, series)
		c.remarkOn("also deleted", "a series of "+c.describe(at))
		return
	}
	if cache := at.Node.Next(); strings.HasSuffix(cache.Local(), "Cache") {
		c.Remove(at.Part, cache)
	}
	if role != "tx" || series == nil { // A series' values tell what became of it.
		c.remarkOn(brokenLabel, c.describe(at))
	}
}
