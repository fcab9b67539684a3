package sheet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/compose"
	"github.com/paddock-mcp/paddock/sdk"
)

// ledger has 50,000 rows of ten cells: three shared strings of which two are
// unique, a date, five numbers and a formula. A total stands under the formulas.
func ledger() []byte {
	const count = 50_000
	var rows, texts strings.Builder
	for n := 1; n <= count; n++ {
		fmt.Fprintf(&texts, `<si><t>Customer %d</t></si><si><t>Order %08x of the spring range</t></si>`, n, n*2654435761%(1<<32))
		fmt.Fprintf(&rows, `<row r="%d" spans="1:10"><c r="A%[1]d" t="s"><v>%d</v></c><c r="B%[1]d" t="s"><v>%[3]d</v></c>`+
			`<c r="C%[1]d" t="s"><v>%[4]d</v></c><c r="D%[1]d" s="1"><v>%[5]d</v></c>`, n, 2*n-2, 2*n-1, n%50, 45000+n%700)
		for col := 'E'; col <= 'I'; col++ {
			fmt.Fprintf(&rows, `<c r="%c%d" s="2"><v>%d.25</v></c>`, col, n, n*int(col)%9973)
		}
		fmt.Fprintf(&rows, `<c r="J%d"><f>D%[1]d*2</f><v>%d</v></c></row>`, n, 2*(45000+n%700))
	}
	rows.WriteString(`<row><c r="J50001"><f>SUM(J1:J50000)</f></c></row>`)
	return workbook(rows.String()).with("x/book.xml", "sharedStrings", "sst", texts.String()).zip()
}

func BenchmarkFirstPageOf50000Rows(b *testing.B) {
	data := ledger()
	b.ReportAllocs()
	for b.Loop() {
		if e, err := read(b.Context(), nil, data, sdk.ReadRequest{Limit: 400}); err != nil || e.Total < 50_000 {
			b.Fatal(e.Total, err)
		}
	}
}

func BenchmarkLaterPageOf50000Rows(b *testing.B) {
	data, converted := ledger(), cache.New(1<<30)
	page := func() {
		if _, err := read(b.Context(), converted, data, sdk.ReadRequest{Offset: 30_000, Limit: 400}); err != nil {
			b.Fatal(err)
		}
	}
	page()
	for b.Loop() {
		page()
	}
}

func BenchmarkEditOneOf50000Rows(b *testing.B) {
	data := ledger()
	b.ReportAllocs()
	for b.Loop() {
		if _, err := makeEdit(b.Context(), data, editArgs{Cells: []cellArgs{{Cell: "E25000", Value: new("1")}}}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkWrite50000Rows(b *testing.B) {
	var content strings.Builder
	for n := range 50_000 {
		fmt.Fprintf(&content, "Customer %d,2024-03-%02d,%d.25,%d,Order %08x of the spring range\n", n, 1+n%28, n%9973, n, n*2654435761%(1<<32))
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, _, err := compose.Workbook(content.String(), false); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkInsertARowInto50000(b *testing.B) {
	data := ledger()
	b.ReportAllocs()
	for b.Loop() {
		args := editArgs{Operations: []operationArgs{{Op: "insert_rows", Range: "2:2"}}, Cells: []cellArgs{{Cell: "J2", Value: new("1")}}}
		if _, err := makeEdit(b.Context(), data, args); err != nil {
			b.Fatal(err)
		}
	}
}
