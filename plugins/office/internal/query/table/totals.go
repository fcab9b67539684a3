package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
)

// totalWords are what people and spreadsheets label a total with.
var totalWords = strings.Fields(`total totals subtotal subtotals sum average summe gesamt gesamtsumme gesamtergebnis ergebnis
	zwischensumme insgesamt totaal eindtotaal totale totales totalt totaux somme suma soma summa razem celkem yhteensä toplam
	итого всего 合计 总计 小计 合計 總計 総計 小計 합계 총계`)

// A label tells how far a row's text says that it is a total.
type label int

const (
	noLabel  label = iota
	mentions       // as "North total" does, but also "Total Care Ltd"
	states         // as "Total:" and "Grand total" do
)

func labelOf(text string) label {
	const longest = 80
	if len(text) > longest {
		return noLabel
	}
	found, others := false, false
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		is := func(known string) bool { return len(known) == len(word) && strings.EqualFold(known, word) }
		if slices.ContainsFunc(totalWords, is) {
			found = true
		} else if !is("grand") && !is("sub") && !is("général") && !is("general") {
			others = true
		}
	}
	switch {
	case !found:
		return noLabel
	case others:
		return mentions
	}
	return states
}

// label is the clearest in the row's first cells.
func (r row) label() (clearest label) {
	for _, c := range r.cells[:min(len(r.cells), 2)] {
		clearest = max(clearest, labelOf(c.Text))
	}
	return clearest
}

// words counts the cells of a typed row that hold text or a date.
func (r row) words() (n int) {
	for _, c := range r.cells {
		if c.Kind == Text || c.Kind == Moment {
			n++
		}
	}
	return n
}

// dropTotals takes out the totals and subtotals, which a sum would count twice, and
// the remarks under the table. A row must show more than a word to be taken for a
// total: it adds up, or it stands at the end with nothing but its label and numbers.
func (t *Table) dropTotals() {
	var (
		totals, doubtful []row
		r                row
		kept             []int
	)
	end := t.dropRemarks()
	sums := adder{table: t, all: map[int]float64{}, group: map[int]float64{}}
	for i, index := range t.body {
		r = t.read(index, r)
		label := r.label()
		last := i == len(t.body)-1
		if label == noLabel && !last {
			kept = append(kept, index)
			continue
		}
		typed, above := t.typeCells(t.read(index, row{})), row{}
		if len(kept) > 0 {
			above = t.read(kept[len(kept)-1], row{})
		}
		isTotal, sparser := false, len(typed.cells) < len(above.cells)
		switch {
		case len(kept) == 0:
		case label == noLabel:
			isTotal = typed.words() == 0 && len(kept) > 1 && typed.cells[0].Col > above.cells[0].Col && sums.match(kept, typed)
		case typed.words() > 1:
			isTotal = (sparser || last && labelOf(typed.cells[0].Text) == states) && sums.match(kept, typed)
		default:
			isTotal = label == states && i >= end || (sparser || len(kept) > 1) && sums.match(kept, typed)
		}
		if !isTotal && (label == states && typed.words() == 1 || label != noLabel && sparser) {
			doubtful = append(doubtful, typed)
		}
		if isTotal {
			totals = append(totals, typed)
			sums.endGroup(kept)
		} else {
			kept = append(kept, index)
		}
	}
	t.body = kept
	if totals != nil {
		t.notef("left out as a total row, so that sums do not count it twice: %s", listRows(totals))
	}
	if doubtful != nil {
		t.notef("kept, though it may be a total row: %s; rowid is a row's number", listRows(doubtful))
	}
}

// dropRemarks takes out the lines of text that follow the data after a gap or a
// total. It tells where the rows begin that stand at the end and state a total.
func (t *Table) dropRemarks() (end int) {
	const most, mostTotals = 20, 3
	cut := len(t.body)
	for i := cut - 1; i > max(len(t.body)-most, 0); i-- {
		r, above := t.typeCells(t.read(t.body[i], row{})), t.read(t.body[i-1], row{})
		if len(t.Columns) < 2 || len(r.cells) > 1 || r.cells[0].Kind != Text {
			break
		} else if r.number > above.number+1 || above.label() == states {
			cut = i
		}
	}
	if cut < len(t.body) {
		t.notef("%s of text below the table left out, from row %d", rowCount(len(t.body)-cut), t.read(t.body[cut], row{}).number)
		t.body = t.body[:cut]
	}
	for end = cut; end > 0 && t.read(t.body[end-1], row{}).label() == states; {
		end--
	}
	if cut-end > mostTotals { // Then the word is a category of the data.
		return cut
	}
	return end
}

// An adder sums the columns of the rows of data, only as far as it is asked about them.
type adder struct {
	table      *Table
	done       int             // the rows that are in the sums
	all, group map[int]float64 // by column; a group begins after a total
}

func (a *adder) catchUp(data []int) {
	var r row
	for _, index := range data[a.done:] {
		r = a.table.typeCells(a.table.read(index, r))
		for _, c := range r.cells {
			a.all[c.Col] += c.Number
			a.group[c.Col] += c.Number
		}
	}
	a.done = len(data)
}

func (a *adder) endGroup(data []int) {
	a.catchUp(data)
	clear(a.group)
}

// match reports whether at least half of a row's numbers are sums of the data above
// it, to the cent. The others may be averages or shares.
func (a *adder) match(data []int, r row) bool {
	a.catchUp(data)
	sums, numbers := 0, 0
	for _, c := range r.cells {
		if c.Number != 0 {
			near := func(sum float64) bool {
				return math.Abs(sum-c.Number) <= min(0.011, math.Abs(sum)/1000)+math.Abs(sum)/1e12
			}
			if numbers++; near(a.all[c.Col]) || near(a.group[c.Col]) {
				sums++
			}
		}
	}
	return sums > 0 && 2*sums >= numbers
}

// listRows names the last few of some rows, with their first cells.
func listRows(rows []row) string {
	const shown, cells = 3, 6
	var items []string
	for _, r := range rows[max(len(rows)-shown, 0):] {
		var values []string
		for _, c := range r.cells[:min(len(r.cells), cells)] {
			values = append(values, c.Brief())
		}
		items = append(items, fmt.Sprintf("row %d (%s)", r.number, strings.Join(values, " | ")))
	}
	if len(rows) > shown {
		items = append(items, fmt.Sprintf("and %d more above", len(rows)-shown))
	}
	return strings.Join(items, ", ")
}
