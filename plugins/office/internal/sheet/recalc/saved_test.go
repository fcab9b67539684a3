package recalc

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/calc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

// agree allows for the last digits, and for iterative methods that stop early.
func agree(a, b book.Value, text string) bool {
	margin := 1e-9
	if strings.Contains(text, "IRR(") || strings.Contains(text, "RATE(") {
		margin = 1e-7
	}
	x, okX := a.Float()
	y, okY := b.Float()
	return a == b || okX && okY && math.Abs(x-y) <= margin*max(math.Abs(x), math.Abs(y), 1e-1)
}

// TestResultsAreThoseThatExcelSaved calculates each formula of the workbooks that
// match the pattern in PADDOCK_WORKBOOKS, from the saved values of the cells it reads.
func TestResultsAreThoseThatExcelSaved(t *testing.T) {
	paths, _ := filepath.Glob(os.Getenv("PADDOCK_WORKBOOKS"))
	if len(paths) == 0 {
		t.Skip("PADDOCK_WORKBOOKS names no workbooks that Excel has saved")
	}
	counts := map[string]int{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		b, err := book.Open(t.Context(), data)
		if err != nil || b.Root.Child("x:fileVersion").Attr("appName") != "xl" || b.Root.Child("x:calcPr").Bool("fullCalcOnLoad") {
			continue
		}
		counts["workbooks"]++
		tables, _ := b.Tables()
		c := newCalculation(t.Context(), b, b.Scope(tables), nil)
		c.calculator = calc.New(t.Context(), c, c.scope, b.Epoch)
		for index, sheet := range b.Sheets {
			for ref, cell := range sheet.Cells(a1.Whole) {
				if cell.Formula != nil && cell.Value().Kind != book.None {
					verdict, detail := c.check(formula.Place{Sheet: index, Ref: ref}, cell.Formula)
					where := fmt.Sprintf("%s %s!%s =%s %s", filepath.Base(path), sheet.Name, ref, cell.Formula.At(ref), detail)
					if counts[verdict]++; verdict == "different" {
						t.Error("different:", where)
					} else if verdict == "stale" {
						t.Log("stale:", where)
					}
				}
			}
		}
	}
	t.Log(counts)
}

func (c *calculation) check(at formula.Place, f *book.Formula) (verdict, detail string) {
	x, block, area := c.parse(at, f), f.Block, at.Area()
	if block.From == at.Ref {
		area = block
	}
	if f.Spills {
		block = at.Area()
	}
	result, _ := c.calculator.Evaluate(x, at, block)
	for place := range places(at.Sheet, area) {
		got, saved := result.At(place.Row-at.Row, place.Col-at.Col).Stored(), c.book.Sheets[at.Sheet].Value(place.Ref)
		switch {
		case got.Kind == book.None:
			return "stale", saved.Text
		case agree(got, saved, f.Text):
		case chancy.MatchString(f.Text):
			return "by time or chance", ""
		default:
			return "different", fmt.Sprintf("gives %q, not %q", got.Text, saved.Text)
		}
	}
	return "same", ""
}

var chancy = regexp.MustCompile(`\b(RAND|RANDBETWEEN|NOW|TODAY)\(`)
