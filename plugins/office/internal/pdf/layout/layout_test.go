package layout

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A sketch is a page in a font of 10 points whose characters are 5 wide, on lines 12 apart.
type sketch struct {
	pieces [][]Word // what is drawn in one go
	lines  []Box
}

func word(text string, left, baseline, size float64) Word {
	bottom := baseline - Descent*size
	return Word{Text: text, Box: Box{left, left + size/2*float64(len([]rune(text))), bottom, bottom + size}}
}

// draw reads a picture of a page. Two spaces or a | end a piece; | and rows of = are rules.
// A row of = takes no room, and a row with just a dot takes half a line.
func draw(picture string) sketch {
	var s sketch
	y := 700.0
	for text := range strings.Lines(strings.TrimPrefix(picture, "\n")) {
		text = strings.TrimRight(text, "\n")
		if strings.HasPrefix(text, "=") {
			s.lines = append(s.lines, Box{0, 5 * float64(len(text)), y + 9, y + 9})
			continue
		} else if text == "." {
			y -= 6
			continue
		}
		x, apart := 0.0, true
		for token := range strings.SplitSeq(text, " ") {
			switch w := word(token, x, y, 10); {
			case token == "|":
				s.lines, apart = append(s.lines, Box{x + 2, x + 2, y - 3, y + 9}), true
			case token == "":
				apart = true
			case apart:
				s.pieces, apart = append(s.pieces, []Word{w}), false
			default:
				w.Link = Spaced
				s.pieces[len(s.pieces)-1] = append(s.pieces[len(s.pieces)-1], w)
			}
			x += 5 * float64(len([]rune(token))+1)
		}
		y -= 12
	}
	return s
}

func (s sketch) text() string {
	return strings.Join(Text(slices.Concat(s.pieces...), NewRules(s.lines, nil)), "\n")
}

// orders are the ways in which files draw their text.
var orders = map[string]func([][]Word){
	"by row": func([][]Word) {},
	"by column": func(pieces [][]Word) {
		slices.SortStableFunc(pieces, func(a, b []Word) int { return cmp.Compare(a[0].Left, b[0].Left) })
	},
	"backwards": slices.Reverse[[][]Word],
	"shuffled": func(pieces [][]Word) {
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
	},
}

func check(t *testing.T, picture, want string, inOrders ...string) {
	t.Helper()
	for name, arrange := range orders {
		if len(inOrders) > 0 && !slices.Contains(inOrders, name) {
			continue
		}
		s := draw(picture)
		arrange(s.pieces)
		got := slices.DeleteFunc(strings.Split(s.text(), "\n"), func(l string) bool { return l == "" || strings.HasPrefix(l, "| ---") })
		if got := strings.Join(got, "\n"); got != strings.TrimPrefix(want, "\n") {
			t.Errorf("drawn %s:\n%s\nwant:%s", name, got, want)
		}
	}
}

func TestRowsStayWhole(t *testing.T) {
	for name, test := range map[string]struct{ picture, want string }{
		"empty cells and numbers set right": {`
Item          Debit    Credit
Rent       1,200.00
Refund                  -7.50
Tea            3.10
Salary               2,000.00`, `
| Item | Debit | Credit |
| Rent | 1,200.00 |  |
| Refund |  | -7.50 |
| Tea | 3.10 |  |
| Salary |  | 2,000.00 |`},
		"two columns": {`
Alder Works      12
Birch and Sons    7
Cedar Mills     140`, `
| Alder Works | 12 |
| Birch and Sons | 7 |
| Cedar Mills | 140 |`},
		"no numbers": {`
Name         Town           Trade
Ada Byron    Saint Albans   Wool merchant
Bo Lind      New Ross       Boat builder
Cy Young     Old Sarum      Stone mason`, `
| Name | Town | Trade |
| Ada Byron | Saint Albans | Wool merchant |
| Bo Lind | New Ross | Boat builder |
| Cy Young | Old Sarum | Stone mason |`},
		"cells that wrap, evenly spaced": {`
Code   Work                      Cost
A1     Strip the old roof and      90
       cart away the slates
B2     Paint                       15
C3     Fit gutters all round      200
       North Wing`, `
| Code | Work | Cost |
| A1 | Strip the old roof and cart away the slates | 90 |
| B2 | Paint | 15 |
| C3 | Fit gutters all round North Wing | 200 |`},
		"a first column that wraps, and a heading": {`
Company                  Town    Jobs
Long Beach Memorial      Brea      90
Medical Center
Leidos                   Napa      72
Closed
Cost of all the goods
that were sold           Lodi       5`, `
| Company | Town | Jobs |
| Long Beach Memorial Medical Center | Brea | 90 |
| Leidos | Napa | 72 |
| Closed |  |  |
| Cost of all the goods that were sold | Lodi | 5 |`},
		"rows set apart": {`
Term         Meaning                 Since
.
Force        An event that nobody    1990
Majeure      Could Foresee
.
Lien         A right to keep goods   2001`, `
| Term | Meaning | Since |
| Force Majeure | An event that nobody Could Foresee | 1990 |
| Lien | A right to keep goods | 2001 |`},
		"long descriptions": {`
Design    Drawings of the ground floor and of the      400
          stairs, with two rounds of changes and a
          visit to the site
Survey    Measuring all rooms and the garden wall      250
          by laser, with a written report on damp
Permit    Filling in the forms and taking them to       80
          the town hall in person on a weekday`, `
| Design | Drawings of the ground floor and of the stairs, with two rounds of changes and a visit to the site | 400 |
| Survey | Measuring all rooms and the garden wall by laser, with a written report on damp | 250 |
| Permit | Filling in the forms and taking them to the town hall in person on a weekday | 80 |`},
		"two columns of sentences": {`
The cap is the fees of the last    They want no cap at all for any
year, with no exceptions.          breach of the terms on data and
                                   of confidence.
Three years, and then as long as   One year, renewing by itself.
both of the parties agree.
England, with the courts of the    New York, with arbitration under
city of London.                    the usual rules.`, `
| The cap is the fees of the last year, with no exceptions. | They want no cap at all for any breach of the terms on data and of confidence. |
| Three years, and then as long as both of the parties agree. | One year, renewing by itself. |
| England, with the courts of the city of London. | New York, with arbitration under the usual rules. |`},
		"a heading over two columns": {`
Region    Sales in the year
          Spring     Autumn
North         10         20
South         30         40`, `
| Region | Sales in the year |  |
|  | Spring | Autumn |
| North | 10 | 20 |
| South | 30 | 40 |`},
		"headings that miss their numbers": {`
Name     Qty         Sum
Nails          12          3
Screws          7         41`, `
| Name | Qty | Sum |
| Nails | 12 | 3 |
| Screws | 7 | 41 |`},
		"currency signs set left": {`
Cash       $   1,200    $     900
Stock            300           45
Total      $   1,500    $     945`, `
| Cash | $ 1,200 | $ 900 |
| Stock | 300 | 45 |
| Total | $ 1,500 | $ 945 |`},
		"a grid": {`
===========================
| Name    | Note     | No |
===========================
| Ada     | Left     |    |
| Byron   | Early    | 1  |
===========================
| Bo      |          | 22 |
===========================
| Both of them       | 23 |
===========================`, `
| Name | Note | No |
| Ada Byron | Left Early | 1 |
| Bo |  | 22 |
| Both of them |  | 23 |`},
		"a grid with no lines between its rows": {`
==================
| Name | Town    |
==================
| Ada  | Bath    |
| Bo   | Cork    |
| Cy   | Hull    |
==================`, `
| Name | Town |
| Ada | Bath |
| Bo | Cork |
| Cy | Hull |`},
		"lines between rows only": {`
Name      Role
======================
Ada       Chair
Byron     Treasurer
======================
Bo        Clerk
======================
Cy        Cook`, `
| Name | Role |
| Ada Byron | Chair Treasurer |
| Bo | Clerk |
| Cy | Cook |`},
		"between paragraphs": {`
The table below has the totals of each region for the year.
Region      Total
North          10
South           2
All figures are in thousands, and none has been audited.`, `
The table below has the totals of each region for the year.
| Region | Total |
| North | 10 |
| South | 2 |
All figures are in thousands, and none has been audited.`},
	} {
		t.Run(name, func(t *testing.T) { check(t, test.picture, test.want) })
	}
}

func TestProseIsReadColumnByColumn(t *testing.T) {
	for name, test := range map[string]struct{ picture, want string }{
		"two columns": {`
A title that is wide enough to stand over both of the columns

The river rose in the night and    By noon the water had gone down
took the lower bridge with it,     and the men went out to look at
so that the town was cut in two    what was left of the old mill.
for a week.`, `
A title that is wide enough to stand over both of the columns
The river rose in the night and
took the lower bridge with it,
so that the town was cut in two
for a week.
By noon the water had gone down
and the men went out to look at
what was left of the old mill.`},
		"three columns": {`
One fish swam up the river    Two birds sat on the wire    Three cats lay in the sun
and was not seen again by     and sang until the light     and did not stir for any
those who live beside it.     had gone from the valley.    of the dogs that came by.`, `
One fish swam up the river
and was not seen again by
those who live beside it.
Two birds sat on the wire
and sang until the light
had gone from the valley.
Three cats lay in the sun
and did not stir for any
of the dogs that came by.`},
		"narrow columns": {`
The river rose     By noon it fell
in the night and   and the men went
took the bridge    out to the mill
away with it.      to look at it.`, `
The river rose
in the night and
took the bridge
away with it.
By noon it fell
and the men went
out to the mill
to look at it.`},
		"a table in one column": {`
The river rose in the night and    The losses were counted later by
took the lower bridge with it,     the clerk of the parish council:
so that the town was cut in two    Sheep          12            40
for a week, and nobody could go    Cows            3           300
to market or to church on foot.    Hens           40            10`, `
The river rose in the night and
took the lower bridge with it,
so that the town was cut in two
for a week, and nobody could go
to market or to church on foot.
The losses were counted later by
the clerk of the parish council:
| Sheep | 12 | 40 |
| Cows | 3 | 300 |
| Hens | 40 | 10 |`},
		"a list": {`
1.   Open the box with care
2.   Eat what is inside
•    Close it up again`, `
1. Open the box with care
2. Eat what is inside
• Close it up again`},
	} {
		t.Run(name, func(t *testing.T) { check(t, test.picture, test.want, "by row", "by column") })
	}
}

func TestWhatChangesAValueIsKept(t *testing.T) {
	joined := func(w Word) Word { w.Link = Joined; return w }
	for _, test := range []struct {
		want  string
		words []Word
		lines []Box
	}{
		{"10^6", []Word{word("10", 0, 0, 10), word("6", 10, 4, 7)}, nil},
		{"10^-3", []Word{word("10", 0, 0, 10), word("-", 10, 4, 10), joined(word("3", 15, 4, 10))}, nil},
		{"H_2O", []Word{word("H", 0, 0, 10), joined(word("2", 5, -2, 7)), joined(word("O", 8.5, 0, 10))}, nil},
		{"(m^2)", []Word{word("(m", 0, 0, 10), word(")", 13.5, 0, 10), word("far", 0, -50, 10), word("2", 10, 4, 7)}, nil},
		{"1.9", []Word{word("1", 0, 0, 10), joined(word("9", 10, 0, 10)), joined(word(".", 5, 0, 10))}, nil},
		{"12 34", []Word{word("1", 0, 0, 10), joined(word("2", 5, 0, 10)), joined(word("3", 12, 0, 10)), joined(word("4", 17, 0, 10))}, nil},
		{"2024", []Word{word("2", 0, 0, 10), joined(word("0", 7, 0, 10)), joined(word("2", 14, 0, 10)), joined(word("4", 21, 0, 10))}, nil},
		{"5-\nless", []Word{word("5-", 0, 0, 10), word("less", 0, -12, 10)}, nil},
		{"~~$90~~ $70", []Word{word("$90", 0, 0, 10), word("$70", 18, 0, 10)}, []Box{{0, 15, 3, 3}}},
		{"underlined", []Word{word("underlined", 0, 0, 10)}, []Box{{0, 50, -1, -1}}},
		{"on a grid", []Word{word("on a grid", 100, 0, 10)}, []Box{{0, 400, 3, 3}}},
		{"Once", []Word{word("O", 0, -24, 40), word("nce", 21, 0, 10)}, nil},
		{"bold", []Word{word("bold", 0, 0, 10), word("bold", 0.3, 0, 10)}, nil},
	} {
		if got, _, _ := strings.Cut(sketch{[][]Word{test.words}, test.lines}.text(), "\n\n"); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

// FuzzText scatters words and rules, and holds the text to have each word once.
func FuzzText(f *testing.F) {
	for seed := range uint64(200) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 0))
		at := func(step int) float64 { return float64(r.IntN(12)*step + r.IntN(1+int(seed%4))) }
		var s sketch
		count := r.IntN(120)
		for i := range count {
			w := word(fmt.Sprintf([]string{"(%d)", "w(%d)", "Some words that run on (%d)"}[r.IntN(1+int(seed%3))], i), at(35), at(12), float64(7+r.IntN(4)))
			w.Link, w.Askew = Link(r.IntN(3)), r.IntN(30) == 0
			s.pieces = append(s.pieces, []Word{w})
		}
		for range r.IntN(12) {
			x, y := at(35)-4, at(12)-3
			s.lines = append(s.lines, Box{x, x, y, y + at(12)}, Box{x, x + at(35), y, y})
		}
		text := s.text()
		for i := range count {
			if strings.Count(text, fmt.Sprintf("(%d)", i)) != 1 {
				t.Fatalf("word %d is not there once:\n%s", i, text)
			}
		}
	})
}

func BenchmarkCrowdedPage(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 0))
	var table, scattered, boxes sketch
	for i := range 10_000 {
		x, y := float64(i%40*80), float64(i/40*24)
		table.pieces = append(table.pieces, []Word{word(fmt.Sprint("no ", i), x, y, 10)})
		scattered.pieces = append(scattered.pieces, []Word{word(fmt.Sprint("a place ", i), 3000*r.Float64(), 3000*r.Float64(), 5)})
		if i < 600 {
			boxes.lines = append(boxes.lines, Box{x, x + 60, y, y}, Box{x + 30, x + 30, y, y + 12})
		}
	}
	boxes.pieces = table.pieces
	for name, s := range map[string]sketch{"table": table, "map": scattered, "boxes": boxes} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.text()
			}
		})
	}
}

func TestALabelThatSpansRowsDoesNotJoinThem(t *testing.T) {
	s := draw(`
==========================
| Town  | Plan  | Total  |
==========================
|       | Basic | 10     |
|       | Full  | 20     |
==========================`)
	s.pieces, s.lines = append(s.pieces, []Word{word("Napa", 10, 682, 10)}), append(s.lines, Box{42, 130, 685, 685})
	if got := s.text(); !strings.HasSuffix(got, "|  | Basic | 10 |\n| Napa | Full | 20 |") {
		t.Errorf("got\n%s", got)
	}
}
