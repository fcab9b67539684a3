package layout

import (
	"cmp"
	"math"
	"regexp"
	"slices"
)

// linesAndTables finds the tables that only their alignment shows. Each grows
// from a row with many phrases, since that tells the most about the columns.
func linesAndTables(rows []row, rules Rules) []line {
	seeds := make([]int, len(rows))
	for i := range seeds {
		seeds[i] = i
	}
	slices.SortStableFunc(seeds, func(a, b int) int { return cmp.Compare(len(rows[b]), len(rows[a])) })
	var lines []line
	taken := make([]bool, len(rows))
	const maxFailures = 40 // bounds the work on a page of scattered words
	failures := 0
	for _, seed := range seeds {
		if taken[seed] || len(rows[seed]) < 2 || failures > maxFailures {
			continue
		}
		cols := columns{}.with(rows[seed])
		to := grow(rows, taken, seed, 1, &cols) + 1
		from := grow(rows, taken, seed, -1, &cols)
		t := alignedTable(rows[from:to])
		records := t.records(rules)
		if !t.isClear() || t.isProse(records) {
			failures++
			continue
		}
		lines = append(lines, t.line(records))
		for i := from; i < to; i++ {
			taken[i] = true
		}
	}
	for i, r := range rows {
		if !taken[i] {
			lines = append(lines, linesOf(r)...)
		}
	}
	return lines
}

// grow gives the last row in one direction that belongs to the table around the seed.
func grow(rows []row, taken []bool, seed, step int, cols *columns) int {
	last, grown := seed, *cols
	pitch := 0.0 // the widest step between rows so far
	for i := seed + step; i >= 0 && i < len(rows) && !taken[i]; i += step {
		r, before := grown.cut(rows[i]), rows[i-step]
		em, distance := min(r.em(), before.em()), math.Abs(r.baseline()-before.baseline())
		spanning := count(r, grown.spans)
		fits := len(r) > 1 && spanning == 0 && grown.lineUp(r)
		switch {
		case distance > max(2.6*em, 1.3*pitch) && (!fits || distance > 5*em),
			len(r) == 1 && spanning > 0 && (r[0].width() > 0.6*grown.width() || step < 0 && distance > 1.5*em && i+1 == last && len(rows[last]) == len(grown)),
			len(r) > 1 && spanning > 0 && step > 0 && len(r) <= 2*spanning && !isNumber(r[len(r)-1].text):
			return last
		}
		if len(r) > 1 || spanning == 0 && grown.find(r[0].Box) >= 0 {
			grown = grown.with(r)
		}
		wraps := i == last+step && spanning == 0 && grown.find(r[0].Box) >= 0 && distance < 1.45*em &&
			(grown.find(r[0].Box) > 0 || distance < 0.85*em || step > 0 && (startsSmall(r[0]) || distance < 0.85*pitch))
		if len(r) > 1 || wraps {
			last, *cols, pitch = i, grown, max(pitch, distance)
		} else if (i-last)*step > 6 {
			break
		}
	}
	return last
}

// columns are the extents of a table's columns, from the left.
type columns []Box

func (c columns) width() float64 { return c[len(c)-1].Right - c[0].Left }

// find is the first column that a box reaches into, or -1.
func (c columns) find(b Box) int { return slices.IndexFunc(c, b.sharesColumn) }

func (c columns) spans(p *phrase) bool {
	i := c.find(p.Box)
	return i >= 0 && i+1 < len(c) && c[i+1].sharesColumn(p.Box)
}

// lineUp reports whether every phrase of a row is in a column of its own.
func (c columns) lineUp(r row) bool {
	last := -1
	for _, p := range r {
		i := c.find(p.Box)
		if i <= last {
			return false
		}
		last = i
	}
	return true
}

// with widens the columns for the phrases of a row, and adds those that it is the first to use.
func (c columns) with(r row) columns {
	c = slices.Clone(c)
	for _, p := range r {
		if i := c.find(p.Box); i < 0 {
			c = slices.Insert(c, count(c, func(b Box) bool { return b.Left < p.Left }), p.Box)
		} else if !c.spans(p) {
			c[i] = c[i].Union(p.Box)
		}
	}
	return c
}

// cut divides the phrases in which cells stand so close that they look like words.
func (c columns) cut(r row) row {
	var cut row
	for _, p := range r {
		if !c.spans(p) || IsRightToLeft(p.text) {
			cut = append(cut, p)
			continue
		}
		var parts row
		for _, words := range split(p.words, func(a, b Word) bool {
			gap, next := a.gap(b.Box)/p.height(), count(c, func(col Box) bool { return col.Left <= a.Right })
			return next < len(c) && next > 0 && b.Left > c[next-1].Right-1 && gap > 0.15 &&
				(gap > cellGap && !isTyped(a, b) || math.Abs(b.Left-c[next].Left) < 0.3 && len(r) > 1 || isNumber(p.text))
		}) {
			parts = append(parts, newPhrase(words))
			parts[len(parts)-1].index = p.index
		}
		if slices.ContainsFunc(parts, c.spans) && len(r) == 1 {
			parts = row{p}
		}
		cut = append(cut, parts...)
	}
	return cut
}

// columnsOf looks at the fullest rows first, so that a heading over two columns does not make them one.
func columnsOf(rows []row) columns {
	var c columns
	for _, r := range slices.SortedStableFunc(slices.Values(rows), func(a, b row) int { return cmp.Compare(len(b), len(a)) }) {
		c = c.with(c.cut(r))
	}
	return c
}

func alignedTable(rows []row) table {
	cols := columnsOf(rows)
	t := table{columns: cols}
	for _, r := range rows {
		t.add(cols.cut(r), func(p *phrase) int { return max(cols.find(p.Box), 0) })
	}
	// A heading need not reach over the values under it.
	for i := len(cols) - 1; i >= 0 && len(t.columns) > 1; i-- {
		j := i + 1
		if j == len(t.columns) || i > 0 && !t.isStray(i, j) || i > 0 && t.isStray(i, i-1) && t.columns[i].gap(t.columns[i-1])*3 < t.columns[i].gap(t.columns[j]) {
			j = i - 1
		}
		if t.isStray(i, j) {
			t.merge(min(i, j))
		}
	}
	return t
}

// isStray reports whether column i has text only above all that of column j.
func (t table) isStray(i, j int) bool {
	start := slices.IndexFunc(t.strips, func(s strip) bool { return s.cells[j] != nil })
	return start > 0 && start <= 3 && !slices.ContainsFunc(t.strips[start:], func(s strip) bool { return s.cells[i] != nil }) &&
		!slices.ContainsFunc(t.strips[:start], func(s strip) bool {
			return s.cells[i] != nil && isNumber(s.cells[i].text()) && s.cells[0] != nil && i > 0
		})
}

var marker = regexp.MustCompile(`^(?:[^\pL\pN]|\p{Ll}|[(\[]?(?:\d{1,3}|\pL|[ivxIVX]+)[.)\]]|\d+(?:\.\d+)+\.?)$`)

// isMarker reports whether text could be the bullet or the number of an item in a list.
func isMarker(text string) bool { return len(text) < 12 && marker.MatchString(text) }

// isProse reports whether what would be rows are too few, or start in the middle of sentences.
func (t table) isProse(records []record) bool {
	across := count(t.strips, func(s strip) bool {
		return slices.ContainsFunc(s.row, func(p *phrase) bool { return t.columns.spans(p) && p.length() > 3 })
	})
	return len(records) < 2 || across > 1 && 3*across > len(t.strips) && slices.ContainsFunc(t.strips, func(s strip) bool { return startsSmall(s.row[0]) }) || 3*count(records, func(r record) bool {
		s := r[0]
		return startsSmall(s.row[0]) && s.row[0].length() > 3 && !slices.ContainsFunc(s.row, func(p *phrase) bool { return isNumber(p.text) })
	}) > len(records)
}

// isClear tells a table from a list, from the labels of a drawing and from loosely set prose.
func (t table) isClear() bool {
	full := count(t.strips, func(s strip) bool { return s.filled() > 1 })
	if len(t.columns) < 2 || full < 2 {
		return false
	}
	cells, aligned, markers, wide := 0, 0, 0, 0
	for i := range t.columns {
		var boxes []Box
		for _, s := range t.strips {
			if c := s.cells[i]; c != nil && s.filled() > 1 {
				boxes = append(boxes, c.box())
				if i == 0 && s.filled() == 2 && s.cells[1] != nil && !isNumber(s.cells[1].text()) && (isMarker(c.text()) || isNumber(c.text()) && len(c.text()) < 3 && s.cells[1][0].length() > 4) {
					markers++
				}
				if i > 0 && (s.cells[i-1] == nil || s.cells[i-1].box().gap(c.box()) > 1.5*c.em() || isNumber(c.text())) {
					wide++
				}
			}
		}
		cells += len(boxes)
		for j, b := range boxes {
			inLine := func(o Box) bool {
				return min(math.Abs(o.Left-b.Left), math.Abs(o.Right-b.Right), math.Abs(o.midX()-b.midX())) < b.height()/4
			}
			if slices.ContainsFunc(boxes[max(j-4, 0):j], inLine) || slices.ContainsFunc(boxes[j+1:min(j+5, len(boxes))], inLine) {
				aligned++
			}
		}
	}
	return 2*markers < full && 5*aligned >= 3*cells && (full > 3 || 2*wide >= cells-full) && 4*cells >= full*len(t.columns)
}
