package sheet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/sdk"
)

func TestAFormulaOverRangesIsStoredAsADynamicArray(t *testing.T) {
	const pictures = `<metadataTypes count="1"><metadataType name="XLRICHVALUE"/></metadataTypes>` +
		`<futureMetadata name="XLRICHVALUE" count="1"><bk/></futureMetadata><valueMetadata count="1"><bk><rc t="1" v="0"/></bk></valueMetadata>`
	c := start(t, workbook(row(1, "10", "20")))
	c.set("A2=SUM(A1:B1*A1:B1)", "B2=SUM(A1:B1)", "C2 2024-03-09")
	first := unzip(t, c.File(file))
	shows(t, first["x/s1.xml"], `cm="1"><f t="array" ref="A2">SUM(A1:B1*A1:B1)</f>`, `<c r="B2"><f>SUM(A1:B1)</f>`)
	shows(t, first["x/metadata.xml"], `name="XLDAPR"`, `fDynamic="1"`, `<cellMetadata count="1"><bk><rc t="1" v="0"/>`)
	shows(t, first["[Content_Types].xml"], "/x/metadata.xml", "sheetMetadata+xml")
	c.set("A3=SUM(A1:B1*2)")
	if changed := changedParts(first, unzip(t, c.File(file))); changed != "x/s1.xml" {
		t.Errorf("a second array changed %s", changed)
	}

	c = start(t, workbook(row(1, "10", "20")).with("x/book.xml", "sheetMetadata", "metadata", pictures))
	c.set("A2=SUM(A1:B1*A1:B1)")
	shows(t, unzip(t, c.File(file))["x/sheetMetadata.xml"],
		`<metadataTypes count="2">`, "XLRICHVALUE", "XLDAPR", `<futureMetadata name="XLRICHVALUE"`, `name="XLDAPR"`, `<rc t="2" v="0"/>`, "<valueMetadata")
}

func TestASpillFollowsItsResult(t *testing.T) {
	c := start(t, workbook(`<row><c><v>2</v></c><c s="1"><v>45360</v></c></row><row><c><v>5</v></c><c s="1"><v>45361</v></c></row>`))
	step := func(report, ref, rows string, cells ...string) {
		t.Helper()
		shows(t, c.set(cells...), report)
		shows(t, unzip(t, c.File(file))["x/s1.xml"], ref)
		if text := c.text(sdk.ReadRequest{}); !strings.HasSuffix(text, "--- |\n"+rows) {
			t.Fatalf("after %q:\n%s", cells, text)
		}
	}
	const first, second = "| 1 | 2 | 2024-03-09 | ", "\n| 2 | 5 | 2024-03-10 | "
	step("C1 into C1:D1", `ref="C1:D1">_xlfn._xlws.FILTER(`, first+"5 | 2024-03-10 | 45366 |"+second+" |  |  |", "C1=FILTER(A1:B2,A1:A2>N(G1)+3)", "E1=SUM(C1#)")
	shows(t, c.text(sdk.ReadRequest{Range: "E1"}), "(=SUM(C1#))")
	step("C1 into C1:D2", `ref="C1:D2"`, first+"2 | 2024-03-09 | 90728 | -9 |"+second+"5 | 2024-03-10 |  |  |", "G1 -9")
	shows(t, c.set("D2 mine"), "#SPILL!", "C1 (needs C1:D2)")
	shows(t, c.text(sdk.ReadRequest{}), first+"[stale]", second+" | mine |")
	step("C1 into C1:D2", `ref="C1:D2"`, first+"2 | 2024-03-09 | 90728 | -9 |"+second+"5 | 2024-03-10 |  |  |", "D2 ")
	step("C1 into C1:D1", `ref="C1:D1"`, first+"5 | 2024-03-10 | 45366 |"+second+" |  |  |", "G1 ")
	step("set 2 cells", `<c r="C1"><v>1</v>`, first+"1 |"+second+" |", "C1 1", "E1 ")
}

func TestWhatExcelSavesAroundASpillDoesNotMislead(t *testing.T) {
	c := start(t, workbook(`<row><c><v>2</v></c><c cm="1"><f t="array" ref="B1:B2" ca="1">_xlfn.SEQUENCE(A1)</f><v>1</v></c>`+
		`<c t="e" cm="1" vm="1"><f t="array" ref="C1">_xlfn.SEQUENCE(2)</f><v>#VALUE!</v></c></row>`+
		`<row><c/><c><f ca="1"/><v>2</v></c><c><v>7</v></c></row>`).with("x/book.xml", "calcChain", "calcChain", `<c r="B2" i="1"/>`))
	lacks(t, c.text(sdk.ReadRequest{}), "#VALUE!")
	c.set("A1 1")
	lacks(t, fmt.Sprint(unzip(t, c.File(file))), `<f ca="1"/>`, "calcChain", "B1:B2")
}
