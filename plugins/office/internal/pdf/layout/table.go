package layout

import (
	"slices"
	"strings"
	"unicode"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
)

// A table is rows of text that are divided into columns.
type table struct {
	columns columns
	strips  []strip
	framed  bool // Its columns are those of its rules, and not just of its text.
}

// A strip is one line of text across a table.
type strip struct {
	row
	cells []row // for each column, and nil where it has no text
}

// A record is the strips that make one row of a table, whose cells may wrap.
type record []strip

func (s strip) filled() int { return count(s.cells, func(c row) bool { return c != nil }) }

func (s strip) first() int { return slices.IndexFunc(s.cells, func(c row) bool { return c != nil }) }

func (t *table) add(r row, column func(*phrase) int) {
	s := strip{r, make([]row, len(t.columns))}
	for _, p := range r {
		i := column(p)
		s.cells[i] = append(s.cells[i], p)
	}
	t.strips = append(t.strips, s)
}

// merge makes one column of i and the next.
func (t *table) merge(i int) {
	t.columns = slices.Replace(t.columns, i, i+2, t.columns[i].Union(t.columns[i+1]))
	for n, s := range t.strips {
		t.strips[n].cells = slices.Replace(s.cells, i, i+2, append(s.cells[i], s.cells[i+1]...))
	}
}

// records divides the strips by the strongest sign that the table gives: its
// rules, then its spacing, then what its cells hold.
func (t table) records(rules Rules) []record {
	bands := split(t.strips, func(a, b strip) bool { return t.ruledOff(a, b, rules) })
	ruled := len(bands) > 2 && !slices.ContainsFunc(bands, func(b []strip) bool { return len(b) > 6 && 3*len(b) > 2*len(t.strips) })
	var records []record
	for i, band := range bands {
		if (ruled || i == 0 && len(bands) > 1 && (t.framed || len(band) < 8)) && !t.holdsSeveral(band, 3) && (i == 0 || !isFull(band)) {
			records = append(records, band)
			continue
		}
		groups := bySpacing(band)
		for _, group := range groups {
			if len(groups) > 1 && !t.holdsSeveral(group, 2) && t.hangsTogether(group) {
				records = append(records, group)
			} else {
				records = append(records, t.byContent(group)...)
			}
		}
	}
	return records
}

// ruledOff reports whether there are lines between two strips, other than one under some words.
func (t table) ruledOff(a, b strip, rules Rules) bool {
	between := within(rules.across, b.baseline(), a.baseline())
	return len(between) > 0 && count(t.columns, func(c Box) bool {
		return slices.ContainsFunc(between, func(r rule) bool {
			return r.passes(c.midX()) && (!t.framed || r.from < c.Left+reach && r.to > c.Right-reach)
		})
	}) >= min(max(len(t.columns)/3, 2), len(t.columns)-1)
}

// bySpacing divides strips where they are further apart than the lines of a wrapped cell.
func bySpacing(strips []strip) [][]strip {
	leading := 1.5 * strips[0].em()
	last := make([]row, len(strips[0].cells))
	for _, s := range strips {
		for i, c := range s.cells {
			if c != nil && last[i] != nil && last[i].baseline()-c.baseline() > 0.9*c.em() {
				leading = min(leading, last[i].baseline()-c.baseline())
			}
			if c != nil {
				last[i] = c
			}
		}
	}
	return split(strips, func(a, b strip) bool { return a.baseline()-b.baseline() > leading+0.15*a.em() })
}

// holdsSeveral reports whether strips that nothing divides are several rows
// all the same: numbers stand under numbers, or enough strips fill every column.
func (t table) holdsSeveral(strips []strip, enough int) bool {
	used, lead, stacks := 0, -1, 0
	for i := range t.columns {
		if !slices.ContainsFunc(strips, func(s strip) bool { return s.cells[i] != nil }) {
			continue
		}
		if used++; lead < 0 {
			lead = i
		}
		numbers := slices.DeleteFunc(slices.Clone(strips), func(s strip) bool { return s.cells[i] == nil || !isValue(s.cells[i]) })
		if len(numbers) > 1 {
			stacks++
		}
		onlyNumbers := 2*len(numbers) > count(strips, func(s strip) bool { return s.cells[i] != nil })
		if onlyNumbers && count(numbers, func(s strip) bool { return s.cells[lead] != nil && s.filled() > 1 }) > 1 || stacks > 1 && onlyNumbers {
			return true
		}
	}
	fresh := 0
	for i := 1; i < len(strips); i++ {
		if s := strips[i]; used > 1 && s.filled() >= max(used-used/4, 2) && s.cells[lead] != nil && !slices.ContainsFunc(s.row, startsSmall) && !t.wraps(strips[:i], s, false) {
			fresh++
		}
	}
	return fresh+1 >= enough && 2*(fresh+1) > len(strips)
}

// isFull reports whether several strips all start afresh in the same columns.
func isFull(strips []strip) bool {
	return len(strips) > 2 && !slices.ContainsFunc(strips, func(s strip) bool {
		return s.filled() < 2 || s.filled() != strips[0].filled() || slices.ContainsFunc(s.row, startsSmall)
	})
}

// isValue holds for a number that is whole, and not the start of a range or a list that wraps.
func isValue(cell row) bool {
	text := cell.text()
	return isNumber(text) && !strings.ContainsRune("-–/,", lastRune(text))
}

// hangsTogether tells a row with wrapped cells from a heading that stands close over a row.
func (t table) hangsTogether(group []strip) bool {
	return len(group) < 2 || group[0].filled() > 1 || group[0].first() > 0 || group[1].cells[0] == nil || t.wraps(group[:1], group[1], false)
}

// byContent divides evenly spaced strips.
func (t table) byContent(strips []strip) []record {
	var records []record
	for i, s := range strips {
		if n := len(records) - 1; i > 0 && t.continues(records[n], s) {
			records[n] = append(records[n], s)
		} else {
			records = append(records, record{s})
		}
	}
	return records
}

func (t table) continues(r record, s strip) bool {
	used, fresh := 0, 0
	for i, c := range s.cells {
		above := r.last(i)
		switch {
		case above != nil && c != nil && isValue(above) && isValue(c):
			return false
		case above != nil:
			used++
		case c != nil:
			fresh++
		}
	}
	distance := (r[len(r)-1].baseline() - s.baseline()) / s.em()
	switch {
	case distance < 0.8: // Cells of different heights are centred on each other.
		return true
	case distance > 1.7:
		return false
	case fresh > 0: // The values stand beside the last line of their label.
		return used == 1 && s.cells[0] != nil && r.last(0) != nil && startsSmall(s.row[0]) && t.wraps(r, s, false)
	case s.filled() == used && used > 1:
		return !startsSmall(r[0].row[0]) && startsSmall(s.row[0]) && t.wraps(r, s, false)
	case s.first() > r[0].first():
		return s.filled() == 1 && !isValue(s.row) || t.wraps(r, s, false)
	}
	return used > 1 && t.wraps(r, s, !startsSmall(s.row[0])) || startsSmall(s.row[0]) && t.wraps(r, s, false)
}

// last is the lowest line that a record has in a column.
func (r record) last(column int) row {
	for _, s := range slices.Backward(r) {
		if s.cells[column] != nil {
			return s.cells[column]
		}
	}
	return nil
}

// wraps reports whether no cell of a strip could have started on the line above it.
// In doubt, a column is taken to reach right up to the next.
func (t table) wraps(r record, s strip, doubt bool) bool {
	for i, c := range s.cells {
		above := r.last(i)
		if c == nil || above == nil {
			continue
		}
		room := t.columns[i].width()
		if t.framed {
			room -= c.em()
		} else if doubt && i+1 < len(t.columns) {
			room = max(room, t.columns[i+1].Left-t.columns[i].Left-2*c.em())
		}
		word := split(c[0].words, func(_, b Word) bool { return b.Link != Joined })[0]
		if above.box().width()+c.em()/3+word[0].Union(word[len(word)-1].Box).width() < room || !t.framed && doubt && above[0].length() < 2 {
			return false
		}
	}
	return true
}

// cellsOf gives the text of the records, without the columns that have none.
func cellsOf(records []record) [][]string {
	cells := make([][]string, len(records))
	for i := range records[0][0].cells {
		if !slices.ContainsFunc(records, func(r record) bool { return r.last(i) != nil }) {
			continue
		}
		for n, r := range records {
			text := ""
			for _, s := range r {
				if s.cells[i] != nil {
					text = unwrapped(text, s.cells[i].text())
				}
			}
			cells[n] = append(cells[n], text)
		}
	}
	return cells
}

// unwrapped joins two lines of a cell. It keeps a hyphen, which in a name or a code may be meant.
func unwrapped(text, more string) string {
	stem, hyphenated := strings.CutSuffix(text, "-")
	if text == "" || hyphenated && (unicode.IsLetter(lastRune(stem)) || unicode.IsDigit(lastRune(stem))) || isWide(lastRune(text)) && isWide(firstRune(more)) {
		return text + more
	}
	if isNumber(text) && isNumber(more) {
		return text + "\n" + more
	}
	return text + " " + more
}

func (t table) line(records []record) line {
	var all row
	for _, s := range t.strips {
		all = append(all, s.row...)
	}
	return line{Box: all.box(), index: slices.MinFunc(all, byIndex).index, table: markdown.TableLines(cellsOf(records))}
}
