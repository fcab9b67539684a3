package sheet

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/recalc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

// The parts of a workbook with two sheets.
const one, two, main = "x/s2.xml", "x/s1.xml", "x/book.xml"

// A result is a workbook after an edit.
type result struct {
	parts
	book   *book.Book
	report string
}

// steps takes operations as "insert_rows 5:6" or "rename_sheet Name", and cells as [client.edit] does.
func steps(items ...string) (args editArgs) {
	for _, item := range items {
		at := strings.IndexAny(item+" ", " =")
		first, rest := item[:at], item[min(at+1, len(item)):]
		switch {
		case first == renameSheet:
			args.Operations = append(args.Operations, operationArgs{Op: first, Name: rest})
		case strings.Contains(first, "_"):
			args.Operations = append(args.Operations, operationArgs{Op: first, Range: rest})
		case item[at] == '=':
			args.Cells = append(args.Cells, cellArgs{Cell: first, Formula: rest})
		default:
			args.Cells = append(args.Cells, cellArgs{Cell: first, Value: &rest})
		}
	}
	return args
}

func (p parts) after(t *testing.T, items ...string) result {
	t.Helper()
	return p.edited(t, steps(items...))
}

func (p parts) edited(t *testing.T, args editArgs) result {
	t.Helper()
	e, err := makeEdit(t.Context(), p.zip(), args)
	if err != nil {
		t.Fatal(err)
	}
	b, err := book.Open(t.Context(), e.data)
	if err != nil {
		t.Fatal(err)
	}
	return result{unzip(t, string(e.data)), b, e.report(file)}
}

func (p parts) refuses(t *testing.T, code sdk.Code, words string, items ...string) {
	t.Helper()
	_, err := makeEdit(t.Context(), p.zip(), steps(items...))
	fails(t, err, code, words)
}

// cell spells a cell as [row] takes it.
func (r result) cell(sheet int, name string) string {
	ref, _ := a1.ParseRef(name)
	c := r.book.Sheets[sheet].Cell(ref)
	if c.Formula == nil {
		return c.Value().Text
	}
	return c.Formula.At(ref) + "→" + c.Value().Text
}

func (r result) holds(t *testing.T, sheet int, name, want string) {
	t.Helper()
	if got := r.cell(sheet, name); got != want {
		t.Errorf("%s is %s, want %s\n%s", name, got, want, r.report)
	}
}

// list has 1, 2 and 4 in A2:A4 and ten times that in B, and on its second sheet these cells.
func list(second ...string) parts {
	return workbook(row(2, "1", "10")+row(3, "2", "20")+row(4, "4", "40"), row(1, second...))
}

func (p parts) named(name, definition string) parts {
	return p.insert(main, "</workbook>", `<definedNames><definedName name="`+name+`">`+definition+`</definedName></definedNames>`)
}

func TestReferencesFollowTheirCells(t *testing.T) {
	for _, c := range []struct{ operation, before, want string }{
		{"insert_rows 3:4", "SUM(One!A2:A4)+One!$B$3+A3→27", "SUM(One!A2:A6)+One!$B$5+A3→27"},
		{"insert_rows 1", "SUM(One!A:A,One!2:3)→40", "SUM(One!A:A,One!3:4)→40"},
		{"insert_rows 1", "SUM(One!A2:A1048576)→7", "SUM(One!A3:A1048576)→7"},
		{"insert_rows 1", `LEN("One!A2")+LOG10(One!B2)+[1]One!A2→7`, `LEN("One!A2")+LOG10(One!B3)+[1]One!A2→7`},
		{"insert_rows 1", "SUM(One!A2:INDEX(One!A:A,9),One!A2:One!A3)→10", "SUM(One!A3:INDEX(One!A:A,9),One!A3:One!A4)→10"},
		{"insert_rows 1", "ROW(One!A2)→2", "ROW(One!A3)→3"},
		{"insert_rows 1", "MATCH(2,One!A:A,0)→3", "MATCH(2,One!A:A,0)→4"},
		{"insert_rows 1", `INDIRECT("One!A3")→2`, `INDIRECT("One!A3")→1`},
		{"insert_rows 1", "NOSUCHFUNCTION(One!A2:A4)→5", "NOSUCHFUNCTION(One!A3:A5)→5"},
		{"insert_rows 3", "NOSUCHFUNCTION(One!A2:A4)→5", "NOSUCHFUNCTION(One!A2:A5)→"},
		{"insert_rows 5", "NOSUCHFUNCTION(One!A4)→5", "NOSUCHFUNCTION(One!A4)→5"},
		{"insert_columns A:B", "SUM(one!a2:b2)→11", "SUM(one!C2:D2)→11"},
		{"insert_rows 1", "SUM(One!A2:One!A3,Q1:Q4!A2)→3", "SUM(One!A3:One!A4,Q1:Q4!A2)→3"},
		{"delete_rows 2", "SUM(One!A2:A4)→7", "SUM(One!A2:A3)→6"},
		{"delete_rows 4:9", "SUM(One!A4:A2)→7", "SUM(One!A2:A3)→3"},
		{"delete_rows 3", "SUM(One!B:B)→70", "SUM(One!B:B)→50"},
		{"delete_rows 3", "One!A3+1→3", "One!#REF!+1→#REF!"},
		{"delete_columns A", "SUM(One!A2:B4)→77", "SUM(One!A2:A4)→70"},
		{"rename_sheet It's 1", `One!A2&amp;"One!A2"→1`, `'It''s 1'!A2&"One!A2"→1`},
		{"rename_sheet Q1", "SUM(One:Two!A2)+'One'!A3→3", "SUM('Q1:Two'!A2)+'Q1'!A3→3"},
		{"rename_sheet Plan", "One!#REF!+Two!B1→1", "Plan!#REF!+Two!B1→1"},
	} {
		list(c.before).after(t, c.operation).holds(t, 1, "A1", c.want)
	}
}

func TestWhatCannotFollowIsReported(t *testing.T) {
	r := list("One!A3→2", `INDIRECT("One!A2")→1`, "SUM(One:Two!A4)→4").named("Second", "One!$B$3").after(t, "delete_rows 3")
	shows(t, r.report, "deleted row 3", "address as text: Two!B1", "several sheets: Two!C1", "#REF!", "Two!A1, the name Second")
}

func TestOnlyWhatChangesIsCalculatedAgain(t *testing.T) {
	before := list("SUM(One!A2:A4)→7", "NOSUCHFUNCTION(A1)→8", "RAND()→0.5")
	r := before.after(t, "insert_rows 3")
	r.holds(t, 1, "B1", "NOSUCHFUNCTION(A1)→8")
	if back := r.after(t, "delete_rows 3"); changedParts(before, back.parts) != "" {
		t.Errorf("changed %s", changedParts(before, back.parts))
	}
	before.after(t, "delete_rows 3").holds(t, 1, "B1", "NOSUCHFUNCTION(A1)→")
}

func TestAListTakesInTheRowBelowIt(t *testing.T) {
	for before, want := range map[string]string{
		"SUM(One!A2:A4)→7":                     "SUM(One!A2:A5)→15",
		"SUM(One!A4:A4)+One!A4→8":              "SUM(One!A4:A5)+One!A4→16",
		"SUM(One!A4:B4)→44":                    "SUM(One!A4:B4)→44",
		"SUM(Amounts)→70":                      "SUM(Amounts)→150",
		"SUMIF(One!A2:A4,8,Amounts)→0":         "SUMIF(One!A2:A5,8,Amounts)→80",
		"SUM(One!A2:A4)-SUM(C2:C4)→7":          "SUM(One!A2:A5)-SUM(C2:C4)→15",
		"SUMPRODUCT(One!A2:A4,C2:C4)→0":        "SUMPRODUCT(One!A2:A4,C2:C4)→0",
		"SUMPRODUCT(Amounts,C2:C4)→0":          "SUMPRODUCT(Amounts,C2:C4)→0",
		"VLOOKUP(8,One!$A$2:$B$4,2,FALSE)→404": "VLOOKUP(8,One!$A$2:$B$5,2,FALSE)→80",
	} {
		list(before).named("Amounts", "One!$B$2:$B$4").after(t, "insert_rows 5", "A5 8", "B5 80").holds(t, 1, "A1", want)
	}
}

func TestANameThatCannotGrowHoldsAllThatIsReadInStepWithIt(t *testing.T) {
	r := list("SUMPRODUCT(Amounts,One!A2:A4)→210", "SUMPRODUCT(Amounts,C2:C4)→0").named("Amounts", "One!$B$2:$B$4").after(t, "insert_rows 5", "A5 8")
	r.holds(t, 1, "A1", "SUMPRODUCT(Amounts,One!A2:A4)→210")
	shows(t, r.report, "leaves out the new rows: Two!B1, Two!A1")
}

func TestARunningTotalKeepsItsRows(t *testing.T) {
	r := workbook(row(1, "1", "SUM(A$1:A1)/SUM(A$1:A$2)→0.25")+row(2, "3", "SUM(A$1:A2)/SUM(A$1:A$2)→1")).after(t, "insert_rows 3", "A3 4")
	r.holds(t, 0, "B2", "SUM(A$1:A2)/SUM(A$1:A$3)→0.5")
}

func TestFormulasThatANewRowInterruptsAreReported(t *testing.T) {
	before := workbook(row(1, "1", "1") + row(2, "2", "B1+A2→3", "A2*2→4") + row(3, "4", "B2+A3→7", "A3*2→8") + row(4, "8", "B3+A4→15"))
	report := before.after(t, "insert_rows 4", "B4=B3+A4").report
	shows(t, report, "leaves out the new rows: B5\n", "above have a formula: C4\n")
}

func TestATotalDoesNotTakeInASubtotal(t *testing.T) {
	before := list().insert(one, "</sheetData>", row(5, "SUM(A2:A4)→7", "SUM(B2:B4)→70"))
	r := before.after(t, "insert_rows 5", "A5=SUM(A2:A4)")
	r.holds(t, 0, "A6", "SUM(A2:A4)→7")
	shows(t, r.report, "holds a total itself")
	before.after(t, "insert_rows 5", "A5=MAX(A2:A4)+1", "B5 5").holds(t, 0, "B6", "SUM(B2:B5)→75")
	shows(t, before.after(t, "insert_rows 2").report, "leaves out the new rows: A6, B6")
}

func TestOnlyATotalRightBehindANewColumnTakesItIn(t *testing.T) {
	r := workbook(row(1, "1", "2", "SUM(A1:B1)→3", "MAX(A1:B1)→2")).after(t, "insert_columns C", "C1 4")
	r.holds(t, 0, "D1", "SUM(A1:C1)→7")
	r.holds(t, 0, "E1", "MAX(A1:B1)→2")
}

func TestANameWithoutDollarsKeepsItsDistance(t *testing.T) {
	shows(t, list().named("Above", "One!A1048576,One!$A$3:$A9").after(t, "insert_rows 1").parts[main], "One!A1048576,One!$A$4:$A9")
	shows(t, list().named("_xlnm.Print_Area", "One!A1:B4").after(t, "insert_rows 2").parts[main], "One!A1:B5")
	workbook(row(1, "3")+row(2, "Above*2→6")).named("Above", "One!A1048576").after(t, "insert_rows 2").holds(t, 0, "A3", "Above*2→0")
}

func TestCellsShareAFormulaForAsLongAsItFits(t *testing.T) {
	before := workbook(`<row><c><v>1</v></c></row><row><c><f t="shared" ref="A2:A4" si="0">A1+1</f><v>2</v></c></row>` +
		`<row><c><f t="shared" si="0"/><v>3</v></c></row><row><c><f t="shared" si="0"/><v>4</v></c></row>`)
	r := before.after(t, "insert_rows 3")
	shows(t, r.parts["x/s1.xml"], `ref="A2:A5"`, `<c r="A4"><f>A2+1</f>`, `<c r="A5"><f t="shared" si="0"/>`)
	r = before.after(t, "delete_rows 2", "A2 5")
	r.holds(t, 0, "A3", "A2+1→6")
	lacks(t, r.parts["x/s1.xml"], "shared")
}

func TestNewLinesLookLikeTheOneBefore(t *testing.T) {
	before := workbook(`<row r="1" ht="30" customHeight="1" hidden="1"><c r="A1" s="2"><v>1</v></c><c r="B1"/></row>`+row(2, "5")).
		insert("x/s1.xml", "<sheetData>", `<cols><col min="1" max="1" width="20" hidden="1"/><col min="2" max="3" width="5"/></cols>`)
	shows(t, before.after(t, "insert_rows 2:3").parts["x/s1.xml"],
		`<row r="2" ht="30" customHeight="1"><c r="A2" s="2"/></row><row r="3" ht="30" customHeight="1"><c r="A3" s="2"/></row><row r="4"><c r="A4">`)
	shows(t, before.after(t, "insert_columns B").parts["x/s1.xml"],
		`<col min="1" max="1" width="20" hidden="1"/><col min="2" max="2" width="20"/><col min="3" max="4" width="5"/>`, `<c r="B1" s="2"/><c r="C1"/>`)
	lacks(t, before.after(t, "delete_columns A:C").parts["x/s1.xml"], "<cols")
}

func TestTablesFollow(t *testing.T) {
	r := salesBook("", "").after(t, "insert_rows 3", "B3 1")
	r.holds(t, 0, "C3", "T[[#This Row],[Price]]*2→2")
	r.holds(t, 1, "A1", "SUM(T[Twice])→62")
	shows(t, r.parts[salesPart], `ref="A1:C4"`, `<autoFilter ref="A1:C4"`)
	shows(t, salesBook("", "").after(t, "insert_rows 2").parts[sales], `<c r="B2" s="2"/>`)
	salesBook("", "").after(t, "insert_rows 4", "insert_rows 1", "B5 1").holds(t, 1, "A1", "SUM(T[Twice])→62")

	r = salesBook("", "").after(t, "insert_columns B:C", "C1 Tax")
	r.holds(t, 0, "B1", "Column1")
	shows(t, r.parts[salesPart], `ref="A1:E3"`, `count="5"`, `"Item"`, `id="1" name="Column1"`, `id="2" name="Tax"`, `"Price"`)

	r = salesBook("", row(9, "SUM(T[[Item]:[Twice]])→93")).after(t, "delete_columns C")
	r.holds(t, 0, "A9", "SUM(T[[Item]:[Price]])→33")
	r.holds(t, 1, "A1", "SUM(#REF!)→#REF!")
	lacks(t, r.parts[salesPart], "Twice")

	r = salesBook(`ref="A1:C4" totalsRowCount="1"`, row(4, "1")).after(t, "delete_rows 4")
	shows(t, r.parts[salesPart], `displayName="T" ref="A1:C3" xmlns`)

	whole := salesBook("", "")
	whole[sales] = strings.Replace(whole[sales], "<tableParts/>", `<tableParts count="1"><tablePart r:id="rId1"/></tableParts>`, 1)
	lacks(t, fmt.Sprint(whole.after(t, "delete_rows 1:3").parts), "table", "T[")
}

func TestWhatIsNotSafeIsRefused(t *testing.T) {
	array := workbook(`<row><c><f t="array" ref="A1:B2">1</f><v>1</v></c></row>`)
	for _, operation := range []string{"insert_rows 2", "delete_rows 1", "insert_columns B", "delete_columns B:C"} {
		array.refuses(t, sdk.Unsupported, "A1:B2 is filled by one array formula", operation)
	}
	shows(t, array.after(t, "insert_rows 3", "insert_rows 1").parts["x/s1.xml"], `ref="A2:B3"`)
	array.after(t, "delete_rows 1:2").holds(t, 0, "A1", "")

	salesBook("", "").refuses(t, sdk.Unsupported, "headers of table T", "delete_rows 1")
	salesBook("", "").refuses(t, sdk.Unsupported, "keep a row", "delete_rows 2:3")
	salesBook(`ref="A1:C3" tableType="queryTable"`, "").refuses(t, sdk.Unsupported, "query", "insert_columns B")
	list().with(main, "revisionHeaders", "headers", "").refuses(t, sdk.Unsupported, "shared", "insert_rows 1")
	list().refuses(t, sdk.InvalidArgument, "pushed off", "insert_rows 1:1048574")
	list().insert(one, `<c r="B4"`, `<c r="A4" s="1"/><c s="1"/>`).refuses(t, sdk.TooLarge, "fewer", "insert_rows 5:1000000")
}

func TestPivotTablesMoveOrRefuse(t *testing.T) {
	before := list().with(two, "pivotTable", `pivotTableDefinition name="Sums"`, `<location ref="A5:B9" rowPageCount="1"/>`).
		with(main, "pivotCacheDefinition", "pivotCacheDefinition", `<cacheSource><worksheetSource ref="A1:B4" sheet="One"/></cacheSource>`).
		insert(main, "</workbook>", `<pivotCaches><pivotCache r:id="rId4"/></pivotCaches>`)
	before.relate("x/pivotTable.xml", "pivotCacheDefinition", "pivotCacheDefinition.xml")
	r := before.after(t, "insert_rows 5", "rename_sheet Data")
	shows(t, r.parts["x/pivotCacheDefinition.xml"], `ref="A1:B5" sheet="Data"`)
	shows(t, r.report, "not refreshed")
	before.refuses(t, sdk.Unsupported, "lose its headers", "delete_rows 1")
	before.refuses(t, sdk.Unsupported, "pivot table on another sheet", "delete_sheet")

	onTwo := func(item string) editArgs {
		args := steps(item)
		args.Sheet = "Two"
		return args
	}
	shows(t, before.edited(t, onTwo("insert_rows 3")).parts["x/pivotTable.xml"], `ref="A6:B10"`)
	lacks(t, fmt.Sprint(before.edited(t, onTwo("delete_sheet")).parts), "pivot")
	_, err := makeEdit(t.Context(), before.zip(), onTwo("insert_rows 4"))
	fails(t, err, sdk.Unsupported, `pivot table "Sums" fills A3:B9`)
}

func TestADeletedSheetLeavesNothingBehind(t *testing.T) {
	before := workbook(`<row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>`, `<row><c t="s"><v>1</v></c></row>`+row(2, "One!A1→1", "SUM(One:Three!C1)→0"), "").
		with(main, "sharedStrings", "sst", `<si><t>secret</t></si><si><t>kept</t></si>`).with("x/s3.xml", "comments", "comments", "<!--secret-->").
		insert(main, "<sheets>", `<bookViews><workbookView activeTab="2"/></bookViews>`).
		insert(main, "</workbook>", `<definedNames><definedName name="secret" localSheetId="0">One!$A$1</definedName>`+
			`<definedName name="b" localSheetId="2">Three!$A$1</definedName></definedNames>`)
	r := before.after(t, "delete_sheet")
	lacks(t, fmt.Sprint(r.parts), "secret", "One", "s3.xml")
	r.holds(t, 0, "A1", "kept")
	r.holds(t, 0, "A2", "#REF!→#REF!")
	r.holds(t, 0, "B2", "SUM(Two:Three!C1)→0")
	shows(t, r.parts[main], `activeTab="1"`, `name="b" localSheetId="1"`)
	shows(t, r.report, `deleted sheet "One"`, "#REF!", "Two!A2")
	lacks(t, before.after(t, "delete_columns A").parts["x/sharedStrings.xml"], "secret")
}

func TestABadOperationChangesNothing(t *testing.T) {
	c := start(t, list())
	before := c.File(file)
	for words, bad := range map[string]sdktest.Args{
		"like 5:6":     {"op": "insert_rows", "range": "A5"},
		"like C:D":     {"op": "delete_columns", "range": "3"},
		"not whole":    {"op": "delete_rows"},
		"no name":      {"op": "delete_sheet", "name": "Two"},
		"be named":     {"op": "rename_sheet", "name": "a:b"},
		"no numbers":   {"op": "add_chart", "range": "F1:G4"},
		"one sheet":    {"op": "add_chart", "range": "Nine!A1:B4"},
		"same rows":    {"op": "add_chart", "range": "A1:A4,B2:B9"},
		"operation 2 ": {"op": "add_chart"},
	} {
		_, err := c.Call("edit_sheet", sdktest.Args{"path": file, "operations": []sdktest.Args{{"op": "insert_rows", "range": "9"}, bad}})
		fails(t, err, sdk.InvalidArgument, words)
	}
	_, err := c.Call("edit_sheet", sdktest.Args{"path": file})
	fails(t, err, sdk.InvalidArgument, "nothing to do")
	if c.File(file) != before {
		t.Error("the file changed")
	}
	list().refuses(t, sdk.AlreadyExists, "Two", "rename_sheet two")
	list().refuses(t, sdk.InvalidArgument, "nothing can come after", "delete_sheet", "A1 x")
	workbook("").refuses(t, sdk.InvalidArgument, "only sheet", "delete_sheet")
}

func TestInsertingAndDeletingLinesChangesNothing(t *testing.T) {
	small := rapid.IntRange(1, 6)
	corner := rapid.Custom(func(t *rapid.T) string {
		return a1.Corner{Ref: a1.Ref{Row: small.Draw(t, "row"), Col: small.Draw(t, "col")}, FixedRow: rapid.Bool().Draw(t, "$")}.String()
	})
	contents := func(t *rapid.T, data []byte) map[string]string {
		b, err := book.Open(t.Context(), data)
		if err != nil || recalc.Complete(t.Context(), b) != nil {
			t.Fatal(err)
		}
		all := map[string]string{}
		for _, s := range b.Sheets {
			for ref, c := range s.Cells(a1.Whole) {
				all[s.Name+ref.String()] = c.Value().Text
			}
		}
		return all
	}
	rapid.Check(t, func(t *rapid.T) {
		var numbers, formulas string
		for n := 1; n <= 6; n++ {
			numbers += row(n, strings.Fields(fmt.Sprint(n, 10*n, 100*n, 7*n, 3*n, 1000*n))...)
			text := strings.NewReplacer("X", "One!"+corner.Draw(t, "from"), "Y", corner.Draw(t, "to")).Replace(
				rapid.SampledFrom([]string{"X", "SUM(X:Y)", "ROWS(X:Y)", "COUNTBLANK(X:Y)", "ROW(X)+COLUMN(X)", "SUM(OFFSET(X,1,1))"}).Draw(t, "formula"))
			formulas += row(n, xmltree.Escape(text)+"→")
		}
		data := workbook(numbers, formulas).zip()
		want, lines := contents(t, data), fmt.Sprintf("rows %d:%d", small.Draw(t, "first"), small.Draw(t, "last"))
		if rapid.Bool().Draw(t, "columns") {
			lines = "columns " + a1.Column(small.Draw(t, "first")) + ":" + a1.Column(small.Draw(t, "last"))
		}
		for _, verb := range []string{"insert_", "delete_"} {
			e, err := makeEdit(t.Context(), data, steps(verb+lines))
			if err != nil {
				t.Fatal(err)
			}
			data = e.data
		}
		if got := contents(t, data); !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
