package sheet

import (
	"fmt"
	"strings"
	"testing"
)

const (
	x14     = ` xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main" xmlns:xm="http://schemas.microsoft.com/office/excel/2006/main"`
	drawnIn = `xdr:wsDr xmlns:xdr="http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing"`
)

func TestWhatBelongsToCellsGoesWithThem(t *testing.T) {
	sparkline := func(f, cell string) string {
		return `<extLst><ext` + x14 + `><x14:sparklineGroups><x14:sparklineGroup><x14:colorSeries/><x14:sparklines><x14:sparkline><xm:f>` + f +
			`</xm:f><xm:sqref>` + cell + `</xm:sqref></x14:sparkline></x14:sparklines></x14:sparklineGroup></x14:sparklineGroups></ext></extLst>`
	}
	rule := func(cells, f string) string {
		return `<conditionalFormatting sqref="` + cells + `"><cfRule><formula>` + f + `</formula></cfRule></conditionalFormatting>`
	}
	merges := func(areas ...string) string {
		return fmt.Sprintf(`<mergeCells count="%d"><mergeCell ref="%s"/></mergeCells>`, len(areas), strings.Join(areas, `"/><mergeCell ref="`))
	}
	for _, c := range []struct{ operation, before, want string }{
		{"insert_rows 3", merges("A1:B1", "C2:C4"), merges("A1:B1", "C2:C5")},
		{"insert_rows 2", merges("A1:B1"), merges("A1:B1")},
		{"insert_rows 4", merges("C2:D2", "C3:D3"), merges("C2:D2", "C3:D3", "C4:D4")},
		{"delete_rows 3", merges("A3:B3", "C2:C3", "D4:E4"), merges("D3:E3")},
		{"delete_columns A", merges("A3:B3"), ""},
		{"insert_rows 5", rule("B2:B4 D9", "$A2>$F$7"), rule("B2:B5 D10", "$A2&gt;$F$8")},
		{"delete_rows 2", rule("B2:B4", "A2=1"), rule("B2:B3", "A2=1")},
		{"delete_rows 2:4", rule("B2:B4", "A2=1"), ""},
		{"insert_rows 3", rule("B2:B4", "B2=B1"), rule("B2:B3 B5", "B2=B1") + rule("B4", "B4=B2")},
		{"insert_rows 3", rule("B1:B4", "B1=B1048576"), rule("B1:B3 B5", "B1=B1048576") + rule("B4", "B4=B2")},
		{
			"insert_rows 3", `<dataValidations count="1"><dataValidation sqref="C8:C9"><formula1>A2</formula1></dataValidation></dataValidations>`,
			`<dataValidations count="2"><dataValidation sqref="C9"><formula1>A2</formula1></dataValidation>` +
				`<dataValidation sqref="C10"><formula1>A4</formula1></dataValidation></dataValidations>`,
		},
		{
			"delete_columns B", `<autoFilter ref="A1:C4"><filterColumn colId="1"/><filterColumn colId="2"/></autoFilter>`,
			`<autoFilter ref="A1:B4"><filterColumn colId="1"/></autoFilter>`,
		},
		{
			"insert_rows 1", `<hyperlinks><hyperlink ref="A2" location="One!B4"/><hyperlink ref="A3" r:id="rId1" location="One!B4"/></hyperlinks>`,
			`<hyperlinks><hyperlink ref="A3" location="One!B5"/><hyperlink ref="A4" r:id="rId1" location="One!B4"/></hyperlinks>`,
		},
		{"delete_rows 3", `<rowBreaks count="2"><brk id="2"/><brk id="9"/></rowBreaks>`, `<rowBreaks count="1"><brk id="8"/></rowBreaks>`},
		{"insert_rows 1", `<sheetView><pane ySplit="1" topLeftCell="A2" state="frozen"/></sheetView>`, `<sheetView><pane ySplit="2" topLeftCell="A3" state="frozen"/></sheetView>`},
		{"delete_rows 1", `<sheetView><pane ySplit="1" state="frozen"/><selection pane="bottomLeft"/></sheetView>`, `<sheetView></sheetView>`},
		{"insert_rows 1", sparkline("One!A2:B2", "C2"), sparkline("One!A3:B3", "C3")},
		{"delete_rows 2", sparkline("One!A2:B2", "C2"), ""},
	} {
		shows(t, list().insert(one, "</worksheet>", c.before).after(t, c.operation).parts[one], "</sheetData>"+c.want+"</worksheet>")
	}
}

func TestAValidationOnAnotherSheetFollowsItsList(t *testing.T) {
	r := list().insert(two, "</worksheet>", `<x14:dataValidation`+x14+`><x14:formula1><xm:f>One!$A$2:$A$4</xm:f></x14:formula1><xm:sqref>C2:C9</xm:sqref></x14:dataValidation>`).
		after(t, "insert_rows 5", "rename_sheet Lists")
	shows(t, r.parts[two], "<xm:f>Lists!$A$2:$A$5</xm:f>", "<xm:sqref>C2:C9<")
}

func TestNotesGoWithTheirCells(t *testing.T) {
	note := func(row int) string {
		return fmt.Sprintf(`<v:shape id="n"><x:ClientData><x:Anchor>1, 15, %d, 2, 3, 15, %d, 4</x:Anchor><x:Row>%[1]d</x:Row><x:Column>0</x:Column></x:ClientData></v:shape>`, row, row+3)
	}
	r := list().with(one, "comments", "comments", `<commentList><comment ref="A2"/><comment ref="A4"/></commentList>`).
		with(one, "vmlDrawing", "xml", "<v:shapetype></v:shapetype>"+note(1)+note(3)+"<x:FmlaLink>$B$4</x:FmlaLink>").after(t, "delete_rows 2")
	shows(t, r.parts["x/comments.xml"], `<commentList><comment ref="A3"/></commentList>`)
	shows(t, r.parts["x/vmlDrawing.xml"], "</v:shapetype>"+note(2)+"<x:FmlaLink>$B$3<")
}

func TestDrawingsMoveAndStretchAsTheyAreSetTo(t *testing.T) {
	anchor := func(editAs string, top, bottom int) string {
		return fmt.Sprintf(`<xdr:twoCellAnchor editAs="%s"><xdr:from><xdr:row>%d</xdr:row><xdr:rowOff>0</xdr:rowOff></xdr:from>`+
			`<xdr:to><xdr:row>%d</xdr:row><xdr:rowOff>0</xdr:rowOff></xdr:to></xdr:twoCellAnchor>`, editAs, top, bottom)
	}
	for _, c := range []struct{ operation, before, want string }{
		{"insert_rows 3", anchor("twoCell", 1, 5), anchor("twoCell", 1, 6)},
		{"insert_rows 6", anchor("twoCell", 1, 5), anchor("twoCell", 1, 5)},
		{"insert_rows 3", anchor("oneCell", 1, 5), anchor("oneCell", 1, 5)},
		{"insert_rows 1", anchor("oneCell", 1, 5) + anchor("absolute", 1, 5), anchor("oneCell", 2, 6) + anchor("absolute", 1, 5)},
		{"delete_rows 1:3", anchor("twoCell", 1, 5), anchor("twoCell", 0, 2)},
		{"delete_rows 2:5", anchor("twoCell", 1, 5) + anchor("oneCell", 2, 4), anchor("oneCell", 1, 3)},
	} {
		shows(t, list().with(one, "drawing", drawnIn, c.before).after(t, c.operation).parts["x/drawing.xml"], `">`+c.want+"</xdr:wsDr>")
	}
}
