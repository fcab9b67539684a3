package recalc

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/calc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

// gives checks all of an outcome: each result, and after | each spill with the area that is blocked.
func gives(t *testing.T, o Outcome, want string) {
	t.Helper()
	var got []string
	for _, at := range slices.SortedFunc(maps.Keys(o.Results), formula.Place.Compare) {
		got = append(got, at.String()+"="+spelled(o.Results[at]))
	}
	for _, at := range slices.SortedFunc(maps.Keys(o.Spills), formula.Place.Compare) {
		if got = append(got, "|", o.Spills[at].String()); o.Spills[at].Blocked != (a1.Area{}) {
			got = append(got, "not", o.Spills[at].Blocked.String())
		}
	}
	if joined := strings.Join(got, " "); joined != want {
		t.Errorf("got  %s\nwant %s", joined, want)
	}
}

// holds checks cells of the first sheet, each given like A1=5.
func holds(t *testing.T, b *book.Book, wanted string) {
	t.Helper()
	for item := range strings.FieldsSeq(wanted) {
		name, want, _ := strings.Cut(item, "=")
		if got := spelled(b.Sheets[0].Cell(place(name).Ref).Value()); got != want {
			t.Errorf("%s is %s, not %s", name, got, want)
		}
	}
}

func sheet(content cells) fixture { return fixture{sheets: []cells{content}} }

func spilling(area, text, saved string) string {
	return ` cm="1"><f t="array" ref="` + area + `">` + book.Escape(text) + "</f><v>" + saved + "</v>"
}

func TestResultsAreThoseThatExcelDocuments(t *testing.T) {
	b, scope := open(t, ledger().zip())
	for _, line := range lines(t, "excel.txt") {
		text, want, _ := strings.Cut(line, " → ")
		if got := spelled(After(t.Context(), b, scope, contents(cells{"Z20": "=" + text})).Results[place("Z20")]); got != want {
			t.Errorf("%s gives %s, not %s", text, got, want)
		}
	}
}

func TestTheManualListsEveryFunction(t *testing.T) {
	manual, err := os.ReadFile("../../../../../docs/formulas.md")
	_, section, _ := strings.Cut(string(manual), "## Functions")
	listed := slices.Sorted(strings.FieldsSeq(strings.Split(section+"```", "```")[1]))
	// No one types these two.
	wanted := slices.DeleteFunc(calc.Functions(), func(name string) bool { return name == "ANCHORARRAY" || name == "SINGLE" })
	if !slices.Equal(listed, wanted) {
		t.Errorf("%v: it should list %s", err, strings.Join(wanted, " "))
	}
}

func TestOnlyWhatAnEditReachesIsCalculated(t *testing.T) {
	f := sheet(cells{
		"A1": "1", "A2": "2", "B1": "=A1*2→2", "B2": "=A2*2→777", "C1": "=B1+B2→779", "C2": "=NOSUCH(A2)→5", "C3": "=C2+B1→7",
		"D1": "=SUM(A:A)→3", "D2": "=SUM(1:1)→0", "D3": `=INDIRECT("A1")→1`, "D4": `=SUMIF(A2:A3,"",A2)→0`, "D5": "=NOSUCH(A1)→5", "D6": "=D5→5",
	})
	gives(t, f.after(t, cells{"A1": "5", "A3": ""}), "B1=10 C1=787 D1=7 D2=809 C3=15 D3=5 D4=0 D5=? D6=?")
}

func TestAPlainFormulaIntersectsWhereATypedOneLifts(t *testing.T) {
	f := sheet(cells{
		"A1": "10", "A2": "20", "B2": "=SUM(A1:A2*A1:A2)", "B3": "=A1:A2+1", "C1": "=A:A", "C2": "=SUMPRODUCT(A1:A2*A1:A2)",
		"C3": "=SUM(COUNTIF(A1:A2,{10,20}))", "D1": "=SUM(ROW(A1:A2))", "D2": "=SUMPRODUCT(IF(A1:A2>10,1,0))", "D3": "=SUM(IF(A1,A1:A2))",
	})
	holds(t, f.completed(t), "B2=400 B3=#VALUE! C1=10 C2=500 C3=2 D1=1 D2=? D3=30")
	for text, want := range map[string]string{
		"=SUM(A1:A2*A1:A2)":                   "F2=500 | F2",
		"=SUMPRODUCT(A1:A2*A1:A2)":            "F2=500",
		"=SUMPRODUCT(IF(A1:A2>10,1,0))":       "F2=1 | F2",
		"=IF(A1>99,MAX(A1:A2*2),0)":           "F2=0 | F2",
		`=SUM(INDIRECT("A1:A2")*2)`:           "F2=60 | F2",
		"=INDEX(A:A,MATCH(20,A1:A2,0))":       "F2=20",
		"=LET(x,A1:A2,SUM(x*x))":              "F2=500 | F2",
		"=LET(x,A1:A2,SUM(x))":                "F2=30",
		"=SUM(ROW(A1:A2))":                    "F2=3 | F2",
		"=TRANSPOSE(A1:A3)":                   "F2=10 G2=20 H2=0 | F2:H2",
		"=_xlfn._xlws.SORT(A1:A2,1,-1)":       "F2=20 F3=10 | F2:F3",
		"=_xlfn._xlws.FILTER(A1:A2,A1:A2>99)": "F2=? | F2",
	} {
		gives(t, f.after(t, cells{"F2": text}), want)
	}
}

func TestAFormulaThatIsStoredPlainKeepsItsResult(t *testing.T) {
	f, edits := ledger(), cells{}
	for i, trial := range trials(t, rand.New(rand.NewPCG(2, 2)), 3) {
		name := fmt.Sprint("Z", 20+i)
		edits[name] = "=" + trial.ours
	}
	typed := f.after(t, edits)
	maps.Copy(f.sheets[0], edits)
	stored := f.completed(t)
	for name, text := range edits {
		at := place(name)
		if _, isArray := typed.Spills[at]; !isArray && typed.Results[at] != stored.Sheets[0].Cell(at.Ref).Value() {
			t.Errorf("%s gives %s, and once stored %s", text, spelled(typed.Results[at]), spelled(stored.Sheets[0].Cell(at.Ref).Value()))
		}
	}
}

func TestASpillFollowsItsResult(t *testing.T) {
	f := sheet(cells{
		"A1": "3", "B1": spilling("B1:B3", "SEQUENCE(A1)", "1"), "B2": "2", "B3": "3", "B6": "9",
		"C1": "=B4+B3→3", "D1": "=SUM(ANCHORARRAY(B1))→6",
	})
	gives(t, f.after(t, cells{"A1": "4"}), "B1=1 C1=7 D1=10 B2=2 B3=3 B4=4 | B1:B4")
	gives(t, f.after(t, cells{"A1": "2"}), "B1=1 C1=0 D1=3 B2=2 B3=? | B1:B2")
	gives(t, f.after(t, cells{"A1": "6"}), "B1=? C1=0 D1=? B2=? B3=? | B1 not B1:B6")
	gives(t, f.after(t, cells{"B2": "5"}), "B1=? C1=0 D1=? B3=? | B1 not B1:B3")
	gives(t, f.after(t, cells{"B1": "5"}), "C1=0 D1=? B2=? B3=?")
	gives(t, f.after(t, cells{"F1": "=SUM(G:G)", "G1": "=H1:H2*2", "H1": "={1;2}"}), "F1=6 G1=2 H1=1 G2=4 H2=2 | G1:G2 | H1:H2")
	gives(t, f.after(t, cells{"F2": "={1,2}", "G1": "={3;4}"}), "G1=3 F2=? G2=4 | G1:G2 | F2 not F2:G2")
	gives(t, f.after(t, cells{"F1": "=NOSUCH()", "E1": "=F2+0", "E2": "=E3+0"}), "E1=? F1=? E2=0 | F1")
	gives(t, f.after(t, cells{"F1": "=SEQUENCE(2)+F2"}), "F1=? | F1")
	f.frame = `<mergeCells><mergeCell ref="B4:C4"/></mergeCells>`
	gives(t, f.after(t, cells{"A1": "4"}), "B1=? C1=0 D1=? B2=? B3=? | B1 not B1:B4")
}

func TestAFileWithNoResultsIsCalculated(t *testing.T) {
	f := sheet(cells{
		"A1": "2", "A2": "3", "B1": `><f t="shared" si="0" ref="B1:B2">A1*$A$1</f>`, "B2": `><f t="shared" si="0"/>`, "C1": "=SUM(D1:E9)",
		"D1": `><f t="array" ref="D1:D3">B1:B2</f>`, "E1": spilling("E1", "SEQUENCE(4)", ""), "F1": "=SUM(E:E)", "F2": "=A1→0", "F3": "=A1→9",
	})
	holds(t, f.completed(t), "B1=4 B2=6 C1=#N/A D2=6 D3=#N/A E4=4 F1=10 F2=0 F3=9")
	f.settings = `<calcPr fullCalcOnLoad="1"/>`
	holds(t, f.completed(t), "F2=2 F3=9")
	f.settings = `<calcPr fullPrecision="0"/>`
	holds(t, f.completed(t), "B1=? F3=9")
}

func TestCirclesAreStale(t *testing.T) {
	f := sheet(cells{"A1": "=A2", "A2": "=IFERROR(A1,1)", "A3": "=A2+1", "B1": "=SUM(B1:B3)", "C1": "7", "C2": "=INDEX(C:C,ROW()-1)+ROWS(C$1:C2)"})
	holds(t, f.completed(t), "A1=? A2=? A3=? B1=? C2=9")
}

func TestChainsOfAnyLength(t *testing.T) {
	const length = 20_000
	content := cells{fmt.Sprint("A", length+1): "0", fmt.Sprint("B", length+1): "=B1"}
	for n := 1; n <= length; n++ {
		content[fmt.Sprint("A", n)], content[fmt.Sprint("B", n)] = fmt.Sprintf("=IFERROR(A%d+1,0)", n+1), fmt.Sprint("=B", n+1)
	}
	holds(t, sheet(content).completed(t), "A1=20000 A12345=7656 B1=? B12345=?")
}

func TestSubtotalsTellFilteredRowsFromHiddenOnes(t *testing.T) {
	f := sheet(cells{"A1": "1", "A2": "2", "A3": "4", "A4": "=SUBTOTAL(9,A1:A3)", "B1": "=SUBTOTAL(9,A1:A4)", "C1": "=SUBTOTAL(109,A1:A4)"})
	f.hidden = []int{2}
	for frame, want := range map[string]string{
		`<autoFilter ref="A1:A3"/>`: "B1=7 C1=5",
		`<autoFilter ref="A1:A3"><filterColumn colId="0"><filters/></filterColumn></autoFilter>`: "B1=5 C1=5",
		`<autoFilter ref="A3:A9"><filterColumn colId="0"><filters/></filterColumn></autoFilter>`: "B1=? C1=5",
	} {
		f.frame = frame
		holds(t, f.completed(t), want)
	}
}

func TestNothingIsCalculatedOnceTheTimeIsOver(t *testing.T) {
	b, scope := open(t, sheet(cells{"A1": "1", "B1": "=A1→1"}).zip())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	gives(t, After(ctx, b, scope, contents(cells{"A1": "2", "C1": "={1,2}"})), "B1=? C1=? | C1")
}

// TestAnyArgumentsGiveAResultOrNone looks for panics.
func TestAnyArgumentsGiveAResultOrNone(t *testing.T) {
	odd := strings.Fields(` "" "a" 0 1 2 -1 0.5 1E+99 -1E+99 TRUE F4 H3 A2:A9 C2:E4 A1:H1 K1:K2 Two!Q:Q {1,2;3,4} {"a",1} One:Two!A1 (A1,B2)`)
	random, edits := rand.New(rand.NewPCG(1, 1)), cells{}
	for _, name := range calc.Functions() {
		for range 60 {
			args := make([]string, random.IntN(6))
			for i := range args {
				if n := random.IntN(len(odd) + 2); n < len(odd) && (odd[n] != "Two!Q:Q" || random.IntN(200) == 0) {
					args[i] = odd[n]
				}
			}
			edits[fmt.Sprint("Z", 20+len(edits))] = "=ROWS(" + name + "(" + strings.Join(args, ",") + "))"
		}
	}
	if o := ledger().after(t, edits); len(o.Results) < len(edits) {
		t.Errorf("%d results for %d formulas", len(o.Results), len(edits))
	}
}

func FuzzFormula(f *testing.F) {
	for _, line := range lines(f, "excel.txt") {
		text, _, _ := strings.Cut(line, " → ")
		f.Add(text)
	}
	b, scope := open(f, ledger().zip())
	f.Fuzz(func(t *testing.T, text string) {
		if _, ok := After(t.Context(), b, scope, contents(cells{"Z20": "=" + text})).Results[place("Z20")]; !ok && text != "" {
			t.Error("the formula is neither calculated nor stale")
		}
	})
}
