package a1

// Axis lets one piece of code serve rows and columns. A line is one of either.
type Axis uint8

// The axes.
const (
	Rows Axis = iota
	Columns
)

func (x Axis) String() string { return [...]string{"row", "column"}[x] }

// Cross is the other axis.
func (x Axis) Cross() Axis { return 1 - x }

// Max is the last line of a sheet.
func (x Axis) Max() int { return x.Of(Whole.To) }

// Of is the line that a cell is in.
func (x Axis) Of(r Ref) int { return [...]int{r.Row, r.Col}[x] }

// With is the cell beside r in another line.
func (x Axis) With(r Ref, line int) Ref {
	if x == Rows {
		return Ref{line, r.Col}
	}
	return Ref{r.Row, line}
}

// Span gives the first and the last line of an area.
func (x Axis) Span(a Area) (first, last int) { return x.Of(a.From), x.Of(a.To) }

// Len is the number of an area's lines.
func (x Axis) Len(a Area) int { return x.Of(a.To) - x.Of(a.From) + 1 }

// WithSpan is the area beside a in other lines.
func (x Axis) WithSpan(a Area, first, last int) Area {
	return Area{x.With(a.From, first), x.With(a.To, last)}
}

// A Splice inserts Count lines before the line At, or deletes them from there on
// if Count is negative. The zero Splice moves nothing.
type Splice struct {
	Axis      Axis
	At, Count int
}

// Lines is what is deleted, or where the new lines will be.
func (s Splice) Lines() Area { return s.Axis.WithSpan(Whole, s.At, s.At+max(s.Count, -s.Count)-1) }

// Line is where a line goes. If it is deleted or pushed off the sheet, the result
// is the nearest place.
func (s Splice) Line(n int) (moved int, kept bool) {
	if n < s.At {
		return n, true
	}
	moved = min(max(n+s.Count, s.At), s.Axis.Max())
	return moved, moved == n+s.Count
}

// Ref is where a cell goes.
func (s Splice) Ref(r Ref) (moved Ref, kept bool) {
	line, kept := s.Line(s.Axis.Of(r))
	return s.Axis.With(r, line), kept
}

// Area is what becomes of an area. One that runs to the end of the sheet still does.
func (s Splice) Area(a Area) (moved Area, kept bool) {
	first, last := s.Axis.Span(a)
	if s.Axis.Len(a) == s.Axis.Max() {
		return a, true
	}
	from, keptFirst := s.Line(first)
	to, keptLast := s.Line(last)
	switch {
	case s.Count > 0 && !keptFirst:
		return Area{}, false
	case last == s.Axis.Max() && first < last:
		to = last
	case s.Count < 0 && !keptLast:
		to--
	}
	return s.Axis.WithSpan(a, from, to), from <= to
}

// Adjoins reports whether lines are inserted right behind an area.
func (s Splice) Adjoins(a Area) bool { return s.Count > 0 && s.Axis.Of(a.To) == s.At-1 }

// Extended is like [Splice.Area], but an area takes in the lines that adjoin it.
func (s Splice) Extended(a Area) (moved Area, kept bool) {
	if s.Adjoins(a) {
		a.To = s.Axis.With(a.To, s.At+s.Count-1)
		return a, true
	}
	return s.Area(a)
}

// Alters reports whether lines are inserted inside an area, or any of its own are deleted.
func (s Splice) Alters(a Area) bool {
	if first, last := s.Axis.Span(a); s.Count >= 0 {
		return s.Count > 0 && first < s.At && s.At <= last
	}
	return s.Lines().Overlaps(a)
}

// Cuts reports whether the splice alters an area and leaves some of it.
func (s Splice) Cuts(a Area) bool {
	_, kept := s.Area(a)
	return kept && s.Alters(a)
}
