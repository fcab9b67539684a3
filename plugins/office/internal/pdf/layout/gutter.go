package layout

import (
	"cmp"
	"math"
	"slices"
	"unicode"
)

// maxDepth bounds how often a page is divided.
const maxDepth = 12

// regions divides rows at the gutters beside columns of prose, so that no line
// and no table is made of parts of two columns.
func regions(rows []row, rules Rules, depth int) [][]row {
	if len(rows) == 0 {
		return nil
	}
	var best gutter
	if depth > 0 {
		for _, x := range sharedEdges(rows) {
			if g := longestGutter(rows, x, rules); g.to-g.from > best.to-best.from {
				best = g
			}
		}
	}
	if best.to == 0 {
		return [][]row{rows}
	}
	left, right := sidesOf(rows[best.from:best.to], best.x)
	drawApart(slices.Concat(left...), slices.Concat(right...))
	var all [][]row
	for _, part := range [][]row{rows[:best.from], left, right, rows[best.to:]} {
		all = append(all, regions(rowsOf(slices.Concat(part...)), rules, depth-1)...)
	}
	return all
}

// A gutter is white space that runs down through some rows.
type gutter struct {
	x        float64
	from, to int
}

// sharedEdges are the places just outside where several lines of text start or end.
func sharedEdges(rows []row) []float64 {
	var edges, shared []float64
	for _, p := range slices.Concat(rows...) {
		if p.length() > 1 && !isNumber(p.text) {
			edges = append(edges, p.Left-phraseGap/2*p.height(), p.Right+phraseGap/2*p.height())
		}
	}
	slices.Sort(edges)
	for _, same := range split(edges, func(a, b float64) bool { return b-a > 0.5 }) {
		if len(same) >= 3 {
			shared = append(shared, same[len(same)/2])
		}
	}
	return shared
}

func sidesOf(rows []row, x float64) (left, right []row) {
	for _, r := range rows {
		n := count(r, func(p *phrase) bool { return p.Left < x })
		if n > 0 {
			left = append(left, r[:n:n])
		}
		if n < len(r) {
			right = append(right, r[n:])
		}
	}
	return left, right
}

// longestGutter judges each stretch of rows between blank lines by itself, since a
// table under the columns may happen to have white space in the same place.
func longestGutter(rows []row, x float64, rules Rules) gutter {
	blocked := func(r row) bool {
		return slices.ContainsFunc(r, func(p *phrase) bool { return p.Left-p.height()/5 < x && x < p.Right+p.height()/5 })
	}
	ruledOff := func(a, b row) bool { return crossed(rules.across, b.baseline(), a.baseline(), x) }
	var best gutter
	at := 0
	for _, run := range split(rows, func(a, b row) bool { return blocked(a) || blocked(b) || ruledOff(a, b) }) {
		var g gutter
		stretches := split(run, func(a, b row) bool { return a.baseline()-b.baseline() > 2.2*max(a.em(), b.em()) })
		if len(run) < 3 || inStep(facing(sidesOf(run, x))) {
			at += len(run)
			continue
		}
		for _, stretch := range stretches {
			left, right := sidesOf(stretch, x)
			near := at > 0 && rows[at-1].baseline()-stretch[0].baseline() < 4*stretch[0].em()
			switch end := at + len(stretch); {
			case areColumns(left, right):
				if g.to == 0 {
					g = gutter{x: x, from: at}
				}
				g.to = end
			case g.to > 0 && near && (len(left) == 0 || len(right) == 0 || len(stretch) < 3 && len(stretch[0]) < 3):
				g.to = end
			default:
				g = gutter{}
			}
			if at += len(stretch); g.to-g.from > best.to-best.from {
				best = g
			}
		}
	}
	return best
}

// A side is the phrases next to a gutter, from the top.
type side []*phrase

func facing(leftRows, rightRows []row) (left, right side) {
	for _, r := range leftRows {
		left = append(left, r[len(r)-1])
	}
	for _, r := range rightRows {
		right = append(right, r[0])
	}
	return left, right
}

// inStep reports whether the paragraphs of two sides are paired, as the cells of a table are.
// Columns of prose can be so by chance, but then they are of equal length.
func inStep(left, right side) bool {
	if len(left) < 3 || len(right) < 3 {
		return false
	}
	if left, right = left.opposite(right), right.opposite(left); len(left) < 3 || len(right) < 3 {
		return false
	}
	lefts, rights := left.paragraphs(), right.paragraphs()
	paired, uneven := 0, 0
	for _, l := range lefts {
		i := slices.IndexFunc(rights, func(r Box) bool {
			return min(math.Abs(l.Top-r.Top), math.Abs(l.midY()-r.midY()), math.Abs(l.Bottom-r.Bottom)) < 1
		})
		if i >= 0 {
			if paired++; math.Abs(l.height()-rights[i].height()) > 2 {
				uneven++
			}
		}
	}
	n := turns(left, right)
	cellByCell := n >= 2*paired-1 && n < 2*min(len(left), len(right))-2
	return paired >= 3 && 3*paired >= 2*max(len(lefts), len(rights)) && (uneven > 0 || cellByCell) && max(len(left), len(right)) > paired+1
}

// opposite is the lines of a side's main column that are about as high up as the other side.
func (s side) opposite(other side) side {
	widest := slices.MaxFunc(s, func(a, b *phrase) int { return cmp.Compare(a.width(), b.width()) })
	extent := row(other).box()
	return slices.DeleteFunc(slices.Clone(s), func(p *phrase) bool {
		return !p.sharesColumn(widest.Box) || p.Bottom > extent.Top+p.height()/2 || p.Top < extent.Bottom-2*p.height()
	})
}

func (s side) paragraphs() []Box {
	var boxes []Box
	width := s.width()
	for _, lines := range split(s, func(a, b *phrase) bool {
		ended := a.width() < 0.6*width || lastRune(a.text) == '.'
		return (ended || a.baseline()-b.baseline() > 1.5*a.height()) && !startsSmall(b)
	}) {
		boxes = append(boxes, row(lines).box())
	}
	return boxes
}

// areColumns tells text that is read one side after the other from the columns of a table.
func areColumns(leftRows, rightRows []row) bool {
	if len(leftRows) == 0 || len(rightRows) == 0 || max(len(leftRows), len(rightRows)) < 3 {
		return false
	}
	left, right := facing(leftRows, rightRows)
	apart := drawnApart(slices.Concat(leftRows...), slices.Concat(rightRows...))
	leftProse, rightProse := left.isProse(), right.isProse()
	switch {
	case leftProse && rightProse:
		return !keyed(leftRows, left) && !keyed(rightRows, right) && (apart || similar(left.width(), right.width()))
	case leftProse && left.flows():
		return !left.heads(right) && (apart || similar(left.width(), right.width())) && !keyed(leftRows, left)
	case rightProse && right.flows():
		return !right.heads(left) && (apart || similar(left.width(), right.width())) && !keyed(rightRows, right)
	}
	alone := 4*len(slices.Concat(leftRows...)) <= 5*len(left) && 4*len(slices.Concat(rightRows...)) <= 5*len(right)
	narrow := left.flows() && right.flows() && similar(left.width(), right.width())
	return (apart || narrow) && alone && left.isWordy() && right.isWordy()
}

func similar(a, b float64) bool { return min(a, b) > 0.7*max(a, b) }

// keyed reports whether most lines of a side have short values beside them, as in a table.
func keyed(rows []row, s side) bool {
	n := 0
	for i, r := range rows {
		if slices.ContainsFunc(r, func(p *phrase) bool { return p != s[i] && p.length() < 3 && !isMarker(p.text) }) {
			n++
		}
	}
	return 3*n > 2*len(rows)
}

// width is that of the longer lines.
func (s side) width() float64 {
	sorted := slices.SortedFunc(slices.Values(s), func(a, b *phrase) int { return cmp.Compare(b.width(), a.width()) })
	return sorted[len(s)/8].width()
}

// isProse holds for lines of several words that mostly fill one width.
func (s side) isProse() bool {
	width := s.width()
	full := count(s, func(p *phrase) bool { return p.width() > 0.75*width && p.length() >= 4 && !isNumber(p.text) })
	return width > 10*s[len(s)/2].height() && full >= 2 && 2*full >= len(s)
}

func startsSmall(p *phrase) bool {
	first := firstRune(p.text)
	return unicode.IsLetter(first) && !unicode.IsUpper(first)
}

// flows reports whether sentences go on from line to line.
func (s side) flows() bool { return len(s) >= 3 && 5*count(s, startsSmall) >= 2*len(s) }

// isWordy holds for phrases that are too long to be labels or values.
func (s side) isWordy() bool {
	return s.flows() && 2*count(s, func(p *phrase) bool { return p.length() >= 2 }) > len(s) ||
		3*count(s, func(p *phrase) bool { return p.length() >= 3 && !isNumber(p.text) && lastRune(p.text) != ':' }) > 2*len(s)
}

// heads reports whether the other side has entries just where this one starts its paragraphs.
func (s side) heads(other side) bool {
	starts, met := 0, 0
	for i, p := range s {
		if i == 0 || !startsSmall(p) {
			starts++
		}
		if (i == 0 || !startsSmall(p)) && slices.ContainsFunc(other, func(o *phrase) bool { return math.Abs(o.baseline()-p.baseline()) < p.height()/8 }) {
			met++
		}
	}
	return 3*met >= 2*starts && 2*met >= len(other)
}

// turns counts how often the file starts to draw on one side or the other.
func turns(left, right []*phrase) int {
	x := slices.MaxFunc(left, func(a, b *phrase) int { return cmp.Compare(a.Left, b.Left) }).Left
	all := slices.SortedFunc(slices.Values(slices.Concat(left, right)), byIndex)
	return len(split(all, func(a, b *phrase) bool { return a.Left <= x != (b.Left <= x) }))
}

// drawnApart reports whether the file draws one side and then the other, but for a stray phrase or two.
func drawnApart(left, right []*phrase) bool {
	return turns(left, right) <= 2+min(len(left), len(right))/6
}

func byIndex(a, b *phrase) int { return cmp.Compare(a.index, b.index) }

// drawApart renumbers two columns that are drawn line by line, as if one came after the other.
func drawApart(left, right []*phrase) {
	if drawnApart(left, right) {
		return
	}
	all := slices.Concat(left, right)
	if 2*count(all, func(p *phrase) bool { return IsRightToLeft(p.text) }) > len(all) {
		all = slices.Concat(right, left)
	}
	indexes := make([]int, len(all))
	for i, p := range all {
		indexes[i] = p.index
	}
	slices.Sort(indexes)
	for i, p := range all {
		p.index = indexes[i]
	}
}
