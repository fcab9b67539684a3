package layout

import (
	"cmp"
	"math"
	"slices"
)

// A frame is rules that meet each other.
type frame struct {
	Box
	down []rule
}

// frames gives the smallest first, so that a table is found before a box around it.
func (r Rules) frames() []frame {
	const maxPairs = 1 << 22 // More is a map or a drawing.
	if len(r.across)*len(r.down) > maxPairs {
		return nil
	}
	seenAcross, seenDown := map[rule]bool{}, map[rule]bool{}
	var frames []frame
	for _, start := range r.down {
		if seenDown[start] {
			continue
		}
		seenDown[start] = true
		f := frame{Box{start.at, start.at, start.from, start.to}, []rule{start}}
		for i := 0; i < len(f.down); i++ {
			d := f.down[i]
			f.Box = f.Union(Box{d.at, d.at, d.from, d.to})
			for _, a := range d.meets(r.across, seenAcross) {
				f.Box = f.Union(Box{a.from, a.to, a.at, a.at})
				f.down = append(f.down, a.meets(r.down, seenDown)...)
			}
		}
		slices.SortFunc(f.down, byPlace)
		if len(within(f.down, f.Left+2*reach, f.Right-2*reach)) > 0 {
			frames = append(frames, f)
		}
	}
	frames = stacked(frames)
	slices.SortStableFunc(frames, func(a, b frame) int { return cmp.Compare(a.width()*a.height(), b.width()*b.height()) })
	return frames
}

// stacked joins the parts of a table that a double line divides.
func stacked(frames []frame) []frame {
	slices.SortStableFunc(frames, func(a, b frame) int { return cmp.Compare(b.Top, a.Top) })
	var whole []frame
	for _, f := range frames {
		i := slices.IndexFunc(whole, func(o frame) bool {
			return max(math.Abs(o.Left-f.Left), math.Abs(o.Right-f.Right), math.Abs(o.Bottom-f.Top)) < 3*reach
		})
		if i < 0 {
			whole = append(whole, f)
			continue
		}
		whole[i] = frame{f.Union(whole[i].Box), append(whole[i].down, f.down...)}
		slices.SortFunc(whole[i].down, byPlace)
	}
	return whole
}

// meets gives the rules in the other direction that touch this one, and were not seen before.
func (r rule) meets(others []rule, seen map[rule]bool) []rule {
	var met []rule
	for _, o := range within(others, r.from-reach, r.to+reach) {
		if o.from-reach <= r.at && r.at <= o.to+reach && !seen[o] {
			met, seen[o] = append(met, o), true
		}
	}
	return met
}

// ruledTables finds the tables that have lines between their columns, and gives the phrases outside them too.
func ruledTables(phrases []*phrase, rules Rules) (tables []line, rest []*phrase) {
	frames := rules.frames()
	for _, f := range frames {
		var inside, outside, beside []*phrase
		for _, p := range phrases {
			if f.holds(p.anchor(), p.midY()) {
				inside = append(inside, p)
				continue
			}
			outside = append(outside, p)
			if f.holds(f.Left, p.midY()) && !slices.ContainsFunc(frames, func(o frame) bool { return o.holds(p.anchor(), p.midY()) }) {
				beside = append(beside, p)
			}
		}
		rows := rowsOf(inside)
		if len(rows) < 2 || goOnBeside(rows, beside) {
			continue
		}
		t := f.table(rows)
		if records := t.records(rules); isGrid(records) {
			tables, phrases = append(tables, t.line(records)), outside
		}
	}
	return tables, phrases
}

// anchor is a point near the start of a phrase, which may overflow its cell.
func (p *phrase) anchor() float64 { return p.Left + min(p.width(), p.height())/2 }

// goOnBeside reports whether the rows have labels or values outside the frame.
func goOnBeside(rows []row, beside []*phrase) bool {
	return 3*count(rows, func(r row) bool {
		return slices.ContainsFunc(beside, func(p *phrase) bool { return math.Abs(p.baseline()-r.baseline()) < r.em()/6 && !startsSmall(p) })
	}) > 2*len(rows)
}

func (f frame) table(rows []row) table {
	edges := []float64{f.Left}
	for _, d := range within(f.down, f.Left, f.Right-reach) {
		if d.at > edges[len(edges)-1]+reach {
			edges = append(edges, d.at)
		}
	}
	// A cell that spans columns counts as the first of them.
	place := func(p *phrase) int {
		i := count(edges[1:], func(x float64) bool { return x < p.anchor() })
		for i > 0 && !crossed(f.down, edges[i], edges[i]+reach, p.midY()) && crossed(f.down, f.Left+reach, f.Right-reach, p.midY()) {
			i--
		}
		return i
	}
	ruled := table{framed: true}
	for i, left := range edges {
		ruled.columns = append(ruled.columns, Box{Left: left, Right: append(edges[1:], f.Right)[i]})
	}
	for _, r := range rows {
		ruled.add(r, place)
	}
	for i := len(edges) - 1; i >= 0; i-- {
		ruled.divide(i)
	}
	return ruled
}

// divide makes several columns of one that has columns of figures in it.
func (t *table) divide(i int) {
	var rows []row
	for _, s := range t.strips {
		if s.cells[i] != nil {
			rows = append(rows, s.cells[i])
		}
	}
	several := slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		return len(r) < 2 || !slices.ContainsFunc(r[1:], func(p *phrase) bool { return isNumber(p.text) })
	})
	if len(several) < 2 || 3*len(several) < len(rows) {
		return
	}
	cols := columnsOf(several)
	t.columns = slices.Replace(t.columns, i, i+1, cols...)
	for n, s := range t.strips {
		cells := make([]row, len(cols))
		for _, p := range cols.cut(s.cells[i]) {
			j := cols.find(p.Box)
			if j < 0 {
				j = min(count(cols, func(c Box) bool { return c.Left < p.Left }), len(cols)-1)
			}
			cells[j] = append(cells[j], p)
		}
		t.strips[n].cells = slices.Replace(s.cells, i, i+1, cells...)
	}
}

// isGrid tells a table from a chart, and from a page that is framed.
func isGrid(records []record) bool {
	const maxLines = 40
	cells := cellsOf(records)
	filled, full := 0, 0
	for _, r := range cells {
		n := count(r, func(text string) bool { return text != "" })
		if filled += n; n > 1 {
			full++
		}
	}
	return full >= 2 && 5*filled >= len(cells)*len(cells[0]) &&
		!slices.ContainsFunc(records, func(r record) bool { return len(r) > maxLines })
}
