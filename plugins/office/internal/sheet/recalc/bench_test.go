package recalc

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
)

// orders has a key, a region and an amount in each row, and in the first rows a
// formula with no result, in which # stands for the row and #+ for the next.
func orders(rows, formulas int, text string) []byte {
	var xml strings.Builder
	for n := 1; n <= rows; n++ {
		fmt.Fprintf(&xml, `<row><c t="str"><v>K%d</v></c><c t="str"><v>%c</v></c><c><v>%d.25</v></c>`, n*7919%rows, "NSEW"[n%4], n%977)
		if n <= formulas {
			numbered := strings.ReplaceAll(strings.ReplaceAll(text, "#+", strconv.Itoa(n+1)), "#", strconv.Itoa(n))
			xml.WriteString("<c><f>" + book.Escape(numbered) + "</f></c>")
		}
		xml.WriteString("</row>")
	}
	parts := sheet(nil).parts()
	parts["xl/worksheet0.xml"] = strings.Replace(parts["xl/worksheet0.xml"], "<sheetData>", "<sheetData>"+xml.String(), 1)
	return parts.Zip()
}

// BenchmarkOpenAndCalculate also reports the memory that the heap grows by.
func BenchmarkOpenAndCalculate(b *testing.B) {
	for _, c := range []struct {
		name           string
		rows, formulas int
		text           string
	}{
		{"SUMIFS over 500,000 rows", 500_000, 1, `=SUMIFS(C:C,B:B,"N",C:C,">100")`},
		{"SUMPRODUCT over 500,000 rows", 500_000, 1, `=SUMPRODUCT((B:B="N")*(C:C>100)*C:C)`},
		{"500,000 products", 500_000, 500_000, `=ROUND(C#*1.2,2)`},
		{"100,000 in a chain", 100_000, 100_000, `=D#++C#`},
		{"100,000 shares", 100_000, 100_000, `=C#/SUM(C:C)`},
		{"100,000 running sums", 100_000, 100_000, `=SUM(C$1:C#)`},
		{"100,000 running counts", 100_000, 100_000, `=COUNTIF(A$1:A#,A#)`},
		{"100,000 VLOOKUPs", 100_000, 100_000, `=VLOOKUP("K"&(#-1),A:C,3,FALSE)`},
		{"100,000 SUMIFS", 100_000, 100_000, `=SUMIFS(C:C,B:B,B#,A:A,A#)`},
		{"100,000 RANKs", 100_000, 100_000, `=RANK(C#,C:C)`},
	} {
		b.Run(c.name, func(b *testing.B) {
			data := orders(c.rows, c.formulas, c.text)
			var before, after runtime.MemStats
			for b.Loop() {
				b.StopTimer()
				debug.FreeOSMemory()
				runtime.ReadMemStats(&before)
				b.StartTimer()
				opened, _ := open(b, data)
				if err := Complete(b.Context(), opened); err != nil || opened.Sheets[0].Cell(place(fmt.Sprint("D", c.formulas)).Ref).Value().Kind != book.Number {
					b.Fatal("there is no result", err)
				}
				runtime.ReadMemStats(&after)
			}
			b.ReportMetric(float64(before.HeapReleased+after.HeapSys-before.HeapSys-after.HeapReleased)/1e6, "MB")
		})
	}
}
