package query

import (
	"fmt"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

func must(t testing.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func saved(t testing.TB, f *excelize.File) string {
	t.Helper()
	data, err := f.WriteToBuffer()
	must(t, err)
	return data.String()
}

func TestWorkbook(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		f := excelize.NewFile()
		must(t, f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
		fill := func(sheet string, rows ...[]any) {
			_, err := f.NewSheet(sheet)
			must(t, err)
			for i, row := range rows {
				must(t, f.SetSheetRow(sheet, fmt.Sprint("B", i+1), &row))
			}
		}
		format := func(from, to, code string) error {
			style, err := f.NewStyle(&excelize.Style{CustomNumFmt: &code})
			must(t, err)
			return f.SetCellStyle("Q1 sales", from, to, style)
		}
		day := time.Date(2024, 3, 9, 0, 0, 0, 0, time.UTC)
		fill("Q1 sales", []any{"Sales"}, nil,
			[]any{"Region", "Zip", "Amount", "When", "Paid", "Share"},
			[]any{"North", 123, 1234.567, day, true},
			[]any{nil, 90001, "10", day.Add(14*time.Hour + 30*time.Minute), false},
			[]any{"South", 4567, 5, day.AddDate(0, 1, 0), true},
			[]any{"Total"})
		fill("Regions", []any{"Region", "Head"}, []any{"North", "Ann"}, []any{"South", "Bob"})
		must(t, f.MergeCell("Q1 sales", "B4", "B5"), format("C4", "C6", "00000"), format("D4", "D7", "$#,##0"), format("E4", "E6", "d-mmm"),
			f.SetCellFormula("Q1 sales", "D7", "SUM(D4:D6)"), f.SetCellFormula("Q1 sales", "G4", "D4/0"), f.SetCellFormula("Q1 sales", "G6", "D6/10"))

		c := start(t, standard, sdktest.Files{"a.XLSX": saved(t, f)})
		c.check("a.XLSX", `select rowid, * from "Q1 sales"`,
			"4|North|00123|1234.567|2024-03-09|1|; 5|North|90001|10|2024-03-09 14:30:00|0|; 6|South|04567|5|2024-04-09|1|0.5", `NULL for "#DIV/0!" in row 4`)
		c.check("a.XLSX", `select Head, sum(Amount) from "Q1 sales" join Regions using (Region) group by 1`, "Ann|1244.567; Bob|5", "total row")
		c.check("a.XLSX", "select count(*) from Regions", "2", "")
		c.fails("a.XLSX", "select * from Sheet1", sdk.InvalidArgument, `"Regions" ("Region", "Head")`)
	}
}
