package sheet

import (
	"testing"

	"github.com/paddock-mcp/paddock/sdk"
)

const stylesPart, firstPart = "xl/styles.xml", "xl/worksheets/sheet1.xml"

func TestAFormatKeepsContentAndTheRestOfTheStyle(t *testing.T) {
	args := editArgs{Cells: []cellArgs{{Cell: "B2:D3", Bold: new(true), Fill: "#ffee00"}, {Cell: "C2:C3", Format: `0.000 "thousand"`}}}
	r := budget(t).edited(t, args)
	shows(t, r.text(t), "| Rent | $10 | 11.000 thousand |", "| IT | $5 | $6 |")
	shows(t, r.parts[stylesPart], `<fonts count="4">`, `<fills count="4">`, `<fgColor rgb="FFFFEE00"/>`, `fontId="1" fillId="3"`)
	shows(t, r.parts[firstPart], `min="3" max="3" width="16"`, `r="D3"/>`)
	if again := r.edited(t, args); changedParts(r.parts, again.parts) != "" {
		t.Errorf("the same formats changed %s", changedParts(r.parts, again.parts))
	}
	plain := r.edited(t, editArgs{Cells: []cellArgs{{Cell: "C2", Bold: new(false), Fill: "none", Format: "general"}}})
	shows(t, plain.parts[stylesPart], `numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"`)
}

func TestWholeLinesKeepAFormatForCellsToCome(t *testing.T) {
	r := budget(t).edited(t, editArgs{Cells: []cellArgs{{Cell: "C:E", Format: "0.0"}, {Cell: "7:7", Format: "0.00"}}})
	shows(t, r.after(t, "E9 3", "Z7 4").text(t), "| $10 | 11.0 |", "| 4.00 |", "| 3.0 |")
}

func TestAValueIsTypedIntoTheFormatThatComesWithIt(t *testing.T) {
	r := workbook("").edited(t, editArgs{Cells: []cellArgs{
		{Cell: "A1", Value: new("650"), Format: "@"}, {Cell: "B1", Value: new("01/02/2024"), Format: "dd/mm/yyyy"},
		{Cell: "C1", Value: new("1.5"), Format: "0%"}, {Cell: "D1", Value: new("$5"), Format: "0.0", Bold: new(true), Fill: "00FF00"},
		{Cell: "E1", Formula: "ISTEXT(A1)*MONTH(B1)", Format: "0.00"},
	}})
	shows(t, r.text(t), "| 650 | 01/02/2024 | 150% | 5.0 | 2.00 |")
	shows(t, r.report, "E1 = 2.00")
	shows(t, r.parts["x/styles.xml"], "</numFmts><fonts", "</fonts><fills", "gray125", "</fills><cellXfs")
}

func TestABadFormatIsRefused(t *testing.T) {
	for words, cell := range map[string]cellArgs{
		"currency": {Cell: "A1", Format: "currency"}, "#FFFF00": {Cell: "A1", Fill: "yellow"}, "is a range": {Cell: "A:B", Formula: "1", Bold: new(true)},
	} {
		_, err := makeEdit(t.Context(), list().zip(), editArgs{Cells: []cellArgs{cell}})
		fails(t, err, sdk.InvalidArgument, words)
	}
	_, err := makeEdit(t.Context(), list().zip(), editArgs{Cells: []cellArgs{{Cell: "A1:XFC1000000", Bold: new(true)}}})
	fails(t, err, sdk.TooLarge, "fewer")
}
