package sheet

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

func changedParts(before, after parts) string {
	return strings.Join(opctest.Parts(before).Changed(opctest.Parts(after)), " ")
}

func TestEditChangesOnlyTheCell(t *testing.T) {
	before := workbook(`<row r="1" ht='30' spans="1:2"> <c r="A1" s="2"><v>1</v></c><c r="B1"><f>2+2</f><v>4</v></c></row>`, row(1, "5")).
		with("x/s2.xml", "chart", "chartSpace", "")
	c := start(t, before)
	c.set("A1 42.5")
	after := unzip(t, c.File(file))
	if changed := changedParts(before, after); changed != "x/s2.xml" {
		t.Errorf("changed %s", changed)
	}
	if want := strings.Replace(before["x/s2.xml"], "<v>1</v>", "<v>42.5</v>", 1); after["x/s2.xml"] != want {
		t.Errorf("got  %s\nwant %s", after["x/s2.xml"], want)
	}
}

func TestValuesAreStoredAsWhatTheyPlainlyAre(t *testing.T) {
	c := start(t, workbook(`<row r="1"><c r="B1" s="2"/><c r="G1"><v>9</v></c></row>`))
	shows(t, c.set("A1 007", "B1 2024-03-09", "C1 =1+1", "D1 True", "E1 12.5%", "F1  a\x01_x0041_ ", "G1 "), "stored as text", "C1")
	shows(t, c.text(sdk.ReadRequest{}), "| 1 | 007 | 2024-03-09 | =1+1 | TRUE | 12.5% |  a\x01_x0041_  |")
	after := unzip(t, c.File(file))
	lacks(t, after["x/s1.xml"], "<f>", "<v>9</v>")
	shows(t, after["x/s1.xml"], `ref="A1:G1"`, "<v>45360</v>", `t="b"`, "<v>0.125</v>")
	shows(t, after["x/styles.xml"], `<cellXfs count="6">`, `<xf applyNumberFormat="1" numFmtId="165" fontId="1"/>`)
}

func TestADateWidensAColumnThatItDoesNotFit(t *testing.T) {
	for before, want := range map[string]string{
		"": `<cols><col customWidth="1" width="11" min="2" max="2"/></cols>`,
		`<cols><col min="1" max="3" width="5"/></cols>`: `<cols><col min="1" max="1" width="5"/>` +
			`<col customWidth="1" min="2" max="2" width="11"/><col min="3" max="3" width="5"/></cols>`,
		`<cols><col min="2" max="2" width="30"/></cols>`: `<cols><col min="2" max="2" width="30"/></cols>`,
		`<sheetFormatPr defaultColWidth="12.6"/>`:        `<sheetFormatPr defaultColWidth="12.6"/>`,
	} {
		c := start(t, workbook("").insert("x/s1.xml", "<sheetData>", before))
		c.set("A1 12%", "B1 2024-03-09")
		shows(t, unzip(t, c.File(file))["x/s1.xml"], want+"<sheetData>")
	}
}

func TestADateNeedsNoStylesToStartFrom(t *testing.T) {
	p := workbook("")
	delete(p, "x/styles.xml")
	p["x/_rels/book.xml.rels"] = strings.Replace(p["x/_rels/book.xml.rels"], "/styles", "/other", 1)
	c := start(t, p)
	c.set("A1 2024-03-09 14:30")
	shows(t, c.text(sdk.ReadRequest{}), "2024-03-09 14:30")
}

func TestDependentFormulasAreRecalculatedOrStale(t *testing.T) {
	for formula, want := range map[string]string{
		"SUM(A1:B1)→5":                   "13",
		"SUM(Two!A:A)→4":                 "20", // through another sheet's formula
		"Rate*2→4":                       "20",
		"IF(A1,B1+A1,0)→5":               "13",
		"B1/(A1-10)→-0.375":              "#DIV/0!",
		"B1*2→777":                       "777", // It does not depend on the edit.
		"A1*2→777":                       "20",
		`INDIRECT("A"&amp;1)→2`:          "10",
		"NOSUCHFUNCTION(A1)→2":           "[stale]",
		"C1+A1→0":                        "[stale]",
		"SUMPRODUCT((A1:B1>2)*A1:B1)→3":  "13",
		"A1+[1]Other!A1→3":               "[stale]",
		"A1+SUM(Two!B1:XFD1048575)→2":    "10",
		`IF(Z9="",A1+1,A1*A1-1)→3`:       "11",
		"A1*2→":                          "20",
		"SUM(One:Two!A1)→6":              "30",
		"VLOOKUP(A1,Two!A1:A1,1,0)+A1→7": "#N/A",
	} {
		c := start(t, workbook(row(1, "2", "3", formula, "C1→"), row(1, "One!A1*2→4")).
			insert("x/book.xml", "</workbook>", `<definedNames><definedName name="rate">One!$A$1</definedName></definedNames>`))
		report := c.set("A1 10")
		if got := c.text(sdk.ReadRequest{Range: "C1"}); !strings.Contains(got, "| 1 | "+want+" (=") {
			t.Errorf("%s: want %s in\n%s", formula, want, got)
		}
		if want == "[stale]" {
			shows(t, report, "stale", "C1, D1")
		}
		shows(t, unzip(t, c.File(file))["x/book.xml"], `</definedNames><calcPr fullCalcOnLoad="1"/>`)
	}
}

func TestNewFormulasGetResultsOfTheRightType(t *testing.T) {
	c := start(t, workbook(row(1, "7")))
	shows(t, c.set(`B1==TEXT(A1,"000")`, "C1=D1>1", "D1=a1*2", `E1=concat("a",B1)`), "B1 = 007, C1 = TRUE, D1 = 14, E1 = a007")
	shows(t, unzip(t, c.File(file))["x/s1.xml"], `t="str"`, `t="b"`, `<c r="D1"><f>A1*2</f><v>14</v>`, "_xlfn.CONCAT(")
}

func TestReplacingASharedFormulaKeepsItsCopies(t *testing.T) {
	c := start(t, workbook(`<row><c><v>1</v></c><c><f t="shared" si="3" ref="B1:B2">A1+$A$1</f><v>2</v></c></row>`+
		`<row><c><v>5</v></c><c><f t="shared" si="3"/><v>6</v></c></row>`).with("x/book.xml", "calcChain", "calcChain", `<c r="B1" i="1"/>`))
	c.set("B1 gone", "A2 6")
	shows(t, c.text(sdk.ReadRequest{Range: "B:B"}), "| gone |", "7 (=A2+$A$1)")
	lacks(t, fmt.Sprint(unzip(t, c.File(file))), "calcChain", "shared")
}

func TestAnArrayFormulaChangesAsAWhole(t *testing.T) {
	c := start(t, workbook(row(1, "1", "2")+`<row><c><f t="array" ref="A2:B2">A1:B1*50</f><v>50</v></c><c><v>100</v></c><c><f>B2+1</f><v>101</v></c></row>`))
	_, err := c.edit(nil, "B2 5")
	fails(t, err, sdk.InvalidArgument, "A2:B2")
	shows(t, c.set("B1 3"), "A2 = 50, B2 = 150, C2 = 151")
	lacks(t, c.text(sdk.ReadRequest{}), "100", "101")
}

func TestTablesKeepTheirColumnNames(t *testing.T) {
	c := start(t, workbook(`<row><c t="str"><v>Item</v></c><c t="str"><v>Net price</v></c><c t="str"><v>Tax</v></c></row>`+
		row(2, "1", "10", "T[[#This Row],[Net price]]/10→1")+row(3, "2", "20", "T[[#This Row],[Net price]]/10→2")+row(4, "SUM(T[Tax])→3")).
		with("x/s1.xml", "table", `table displayName="T" ref="A1:C3"`,
			`<tableColumns><tableColumn id="1" name="Item"/><tableColumn id="2" name="Net price"/><tableColumn id="3" name="Tax"/></tableColumns>`).
		insert("x/s1.xml", "</worksheet>", `<tableParts/>`))
	shows(t, c.set("B3 50", "A1 Thing", "C2=[@[Net price]]/5"), "C2 = 2, C3 = 5, A4 = 7")
	shows(t, unzip(t, c.File(file))["x/table.xml"], `name="Thing"`)

	_, err := c.edit(nil, "B1 Price")
	fails(t, err, sdk.Unsupported, "formulas refer to")
	_, err = c.edit(nil, "A1 tax")
	fails(t, err, sdk.InvalidArgument, "two columns")
}

func TestASheetIsAddedOnlyWhenAsked(t *testing.T) {
	c := start(t, workbook(row(1, "4")))
	_, err := c.edit(sdktest.Args{"sheet": "R&D 1"}, "A1 x")
	fails(t, err, sdk.NotFound, "add_sheet")
	_, err = c.edit(sdktest.Args{"sheet": "a/b", "add_sheet": true}, "A1 x")
	fails(t, err, sdk.InvalidArgument, "a/b")
	for range 2 {
		if _, err := c.edit(sdktest.Args{"sheet": "R&D 1", "add_sheet": true}, "B2=One!A1*2"); err != nil {
			t.Fatal(err)
		}
	}
	c.set("A2='R&D 1'!B2+1")
	text := c.text(sdk.ReadRequest{})
	shows(t, text, "One", "| 2 | 9 |", "## Sheet: R&D 1", "| 2 | 8 |")
	if strings.Count(text, "## Sheet") != 2 {
		t.Error(text)
	}
}

func TestABadEditChangesNothing(t *testing.T) {
	c := start(t, workbook(row(1, "1")))
	before := c.File(file)
	for cell, words := range map[string]string{
		"A0 x": "A0", "A1:B2 x": "one cell", "XFE1 x": "XFD", "B1=": "either", "B1=SUM(A1": "not closed",
		"B1=SUM(A1;A2)": "commas", "B1=Nine!A1": "Nine",
	} {
		_, err := c.edit(nil, "A1 2", cell)
		fails(t, err, sdk.InvalidArgument, words)
	}
	_, err := c.edit(nil, "A1 "+strings.Repeat("x", 40_000))
	fails(t, err, sdk.TooLarge, "32767")
	if c.File(file) != before {
		t.Error("the file changed")
	}
}

func TestEditsAtOnceAllLand(t *testing.T) {
	c := start(t, workbook(""))
	var wg sync.WaitGroup
	for n := 1; n <= 6; n++ {
		wg.Go(func() {
			if _, err := c.edit(nil, fmt.Sprintf("A%d v%[1]d", n)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	shows(t, c.text(sdk.ReadRequest{}), "v1", "v2", "v3", "v4", "v5", "v6")
}

func TestAnySeriesOfEditsReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := workbook(`<row r="2"><c s="2"/><c/></row><row/><row r="5"><c r="C5"/><c/></row>`).zip()
		want := map[a1.Ref]book.Value{}
		for range 3 {
			var args editArgs
			for range rapid.IntRange(1, 5).Draw(t, "cells") {
				ref := a1.Ref{Row: rapid.IntRange(1, 6).Draw(t, "row"), Col: rapid.IntRange(1, 5).Draw(t, "col")}
				text := "v" + rapid.StringMatching(`(_x|00|0D|_|[\x00-\x{ffff}]){0,8}`).Draw(t, "text")
				text = strings.ToValidUTF8(text, "")
				args.Cells, want[ref] = append(args.Cells, cellArgs{Cell: ref.String(), Value: &text}), book.Value{Kind: book.Text, Text: text}
			}
			e, err := makeEdit(t.Context(), data, args)
			if err != nil {
				t.Fatal(err)
			}
			data = e.data
		}
		b, err := book.Open(t.Context(), data)
		if err != nil {
			t.Fatal(err)
		}
		got := map[a1.Ref]book.Value{}
		for ref, c := range b.Sheets[0].Cells(a1.Whole) {
			got[ref] = c.Value()
		}
		if !maps.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
