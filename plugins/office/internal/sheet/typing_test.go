package sheet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// formatted is a workbook whose styles from 4 on have these number formats.
func formatted(rows string, codes ...string) parts {
	p := workbook(rows)
	for i, code := range codes {
		p.insert("x/styles.xml", "</numFmts>", fmt.Sprintf(`<numFmt numFmtId="%d" formatCode="%s"/>`, 170+i, xmltree.Escape(code)))
		p.insert("x/styles.xml", "</cellXfs>", fmt.Sprintf(`<xf numFmtId="%d"/>`, 170+i))
	}
	return p
}

func TestAValueIsTypedByItsCellsFormat(t *testing.T) {
	for _, c := range []struct{ code, text, stored, shown, note string }{
		{`"$"#,##0.00`, "$650", "<v>650</v>", "$650.00", ""},
		{`"$"#,##0.00`, "($1,200.50)", "<v>-1200.5</v>", "-$1,200.50", ""},
		{`"$"#,##0.00`, "€5", "<v>5</v>", "€5", ""},
		{`"CHF "0`, "$5", "<v>5</v>", "$5", ""},
		{"#,##0.00", "£1,200", "<v>1200</v>", "1,200.00", ""},
		{"General", "$650", "<v>650</v>", "$650", ""},
		{"General", "9 Mar 2024", "<v>45360</v>", "2024-03-09", ""},
		{"General", "6:00 pm", "<v>0.75</v>", "6:00 PM", ""},
		{"dd/mm/yyyy", "9/3/2024", "<v>45360</v>", "09/03/2024", ""},
		{"mm/dd/yyyy", "March 9, 2024", "<v>45360</v>", "03/09/2024", ""},
		{"h:mm", "36:00", "<v>1.5</v>", "36:00", ""},
		{"0%", "15", "<v>0.15</v>", "15%", "taken as a percentage"},
		{"@", "650", ">650</t>", "650", "formatted as text"},
		{"0.00", "007", ">007</t>", "007", "leading zero"},
		{"General", "9/3/2024", ">9/3/2024</t>", "9/3/2024", "order of day and month"},
		{"General", "$5k", ">$5k</t>", "$5k", "looks like a number"},
	} {
		// The format may be the empty cell's, its row's or its column's.
		for _, p := range []parts{
			formatted(`<row><c s="4"/></row>`, c.code), formatted(`<row s="4" customFormat="1"/>`, c.code),
			formatted("", c.code).insert("x/s1.xml", "<sheetData>", `<cols><col min="1" max="2" style="4"/></cols>`),
		} {
			client := start(t, p)
			if report := client.set("A1 " + c.text); !strings.Contains(report, c.note) || strings.Contains(report, "\n") != (c.note != "") {
				t.Errorf("%s in %s: %s", c.text, c.code, report)
			}
			shows(t, unzip(t, client.File(file))["x/s1.xml"], c.stored)
			shows(t, client.text(sdk.ReadRequest{}), "| 1 | "+c.shown+" |")
		}
	}
}

func TestTheValuesOfOneCallExplainEachOther(t *testing.T) {
	c := start(t, workbook(""))
	c.set("A1 09/03/2024", "B1 13/03/2024", "C1 1.200 €", "D1 12,50 €")
	shows(t, c.text(sdk.ReadRequest{}), "| 2024-03-09 | 2024-03-13 | 1,200 € | 12.50 € |")
}

func TestAWrittenWorkbookIsTypedAndSaysWhatIsNot(t *testing.T) {
	c := written(t, "| a | b | c | d |\n|---|---|---|---|\n| $650 | March 9, 2024 | 007 | ~~5~~ |\n| (£1,200) | 01/02/2024 | 1,234 | ~~1~~2 |\n")
	shows(t, c.text(sdk.ReadRequest{}), "| $650 | 2024-03-09 | 007 | ~~5~~ |", "| (£1,200) | 01/02/2024 | 1,234 | ~~1~~2 |")
	xml := unzip(t, c.File(file))["xl/worksheets/sheet1.xml"]
	shows(t, xml, "<v>650</v>", "<v>45360</v>", "<v>5</v>", "<v>-1200</v>", "<v>1234</v>")
	lacks(t, xml, "<v>12</v>")
	shows(t, c.Notes(), `C2 "007"`, "day and month", `B3 "01/02/2024"`, "thousands", `C3 "1,234"`)
}

func TestADateResultShowsAsADate(t *testing.T) {
	c := start(t, formatted(`<row><c s="4"><v>46053</v></c><c s="2"/></row>`, "dd/mm/yyyy"))
	report := c.set("A2=DATE(2026,1,31)+30", "B2=A1+30", "C2=A2-A1", "D2=A2+1", "E2=F2+1", "F2 9 Mar 2024", "G2=EDATE(A1,1)", "B1=A1+1")
	shows(t, report, "A2 = 2026-03-02")
	shows(t, c.text(sdk.ReadRequest{}), "| $46,054.00 |", "| 2026-03-02 | 02/03/2026 | 30 | 2026-03-03 | 2024-03-10 | 2024-03-09 | 2026-02-28 |")
}

func TestAValueThatBreaksAValidationIsNoted(t *testing.T) {
	const extension = `<extLst><ext xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main" xmlns:xm="http://schemas.microsoft.com/office/excel/2006/main">` +
		`<x14:dataValidations><x14:dataValidation type="list"><x14:formula1><xm:f>Two!$A$1:$B$1</xm:f></x14:formula1><xm:sqref>C3 D4:D9</xm:sqref>` +
		`</x14:dataValidation></x14:dataValidations></ext></extLst>`
	rule := func(attributes string, formulas ...string) string {
		xml := `<dataValidations><dataValidation sqref="C3 D4:D9" ` + attributes + ">"
		for i, f := range formulas {
			xml += fmt.Sprintf("<formula%d>%s</formula%[1]d>", i+1, xmltree.Escape(f))
		}
		return xml + "</dataValidation></dataValidations>"
	}
	for _, c := range []struct{ rule, good, bad, want string }{
		{rule(`type="list"`, `"Yes, No,5%"`), "No", "no", "one of Yes / No / 5%"},
		{rule(`type="list"`, `"1,2"`), "2.0", "3", "one of 1 / 2"},
		{rule(`type="list"`, "$A$1:$B$1"), "9", "3", "one of 2 / 9"},
		{rule(`type="list"`, "Sizes"), "8", "3", "one of 7 / 8"},
		{extension, "7", "seven", "one of 7 / 8"},
		{rule(`type="whole"`, "1", "$B$1"), "9", "1.5", "a whole number between 1 and 9"},
		{rule(`type="whole" operator="notBetween"`, "1", "9"), "10", "9", "a whole number not between 1 and 9"},
		{rule(`type="decimal" operator="greaterThan"`, "0"), "$0.50", "free", "a number above 0"},
		{rule(`type="date" operator="lessThanOrEqual"`, "45360"), "9 Mar 2024", "2024-03-10", "a date of at most 2024-03-09"},
		{rule(`type="time"`, "0.25", "0.75"), "6pm", "18:01", "a time between 06:00 and 18:00"},
		{rule(`type="date" operator="lessThan"`, "DATE(2025,1,1)"), "2024-03-09", "soon", "a date below 2025-01-01"},
		{rule(`type="custom"`, "MOD(C3,$A$1)=0"), "4", "5", "such that MOD(D5,$A$1)=0"},
		{rule(`type="list"`, "Two!$A:$A"), "7", "0", "one of 7"},
		{rule(`type="textLength" operator="equal"`, "3"), "äöü", "1234", "of a length equal to 3"},
	} {
		client := start(t, workbook(row(1, "2", "9"), row(1, "7", "8")).insert("x/s2.xml", "</worksheet>", c.rule).
			insert("x/book.xml", "</workbook>", `<definedNames><definedName name="Sizes">Two!$A$1:$B$1</definedName></definedNames>`))
		lacks(t, client.set("D5 "+c.good, "D6 ", "E5 "+c.bad), "validation")
		shows(t, client.set("D5 "+c.bad), "validation", "D5 ("+c.want+")")
	}
}

func TestMarksThatChangeAValuesMeaningAreShown(t *testing.T) {
	run := func(properties, text string) string { return "<r><rPr>" + properties + "</rPr><t>" + text + "</t></r>" }
	p := formatted(`<row><c t="s"><v>0</v></c><c t="inlineStr"><is><r><t>H</t></r>`+run(`<vertAlign val="subscript"/>`, "2")+run("<b/>", "O")+`</is></c>`+
		`<c s="2"><v>5</v></c><c s="2" t="s"><v>1</v></c><c t="s"><v>2</v></c><c s="4"><v>-7</v></c><c t="str"><v>~~x~~</v></c></row>`, "0;[Red]0").
		insert("x/styles.xml", "<cellXfs", `<fonts><font><strike val="0"/></font><font><strike/></font></fonts>`).
		with("x/book.xml", "sharedStrings", "sst", `<si><r><t>10</t></r>`+run(`<vertAlign val="superscript"/>`, "6")+`</si>`+
			`<si><r><t>old</t></r>`+run(`<sz val="9"/>`, " new")+`</si><si><r><t>5 </t></r>`+run(`<rFont val="Symbol"/>`, "m")+run("", "g")+`</si>`)
	shows(t, start(t, p).text(sdk.ReadRequest{}), `| 10^6 | H_2O | ~~$5.00~~ | ~~old~~ new | 5 μg | -7 | \~\~x\~\~ |`)
}
