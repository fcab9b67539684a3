package sheet

import (
	"cmp"
	"testing"

	"github.com/paddock-mcp/paddock/sdk"
)

const (
	sales     = "x/s2.xml"
	salesPart = "x/table.xml"
)

// salesBook has the table T in A1:C3, with money in B and a calculated column C,
// and below it these rows. The second sheet adds it up in three ways.
func salesBook(attributes, below string) parts {
	const double = "<f>T[[#This Row],[Price]]*2</f>"
	return workbook(`<row><c t="str"><v>Item</v></c><c t="str"><v>Price</v></c><c t="str"><v>Twice</v></c></row>`+
		`<row><c><v>1</v></c><c s="2"><v>10</v></c><c s="2">`+double+`<v>20</v></c><c/><c><f>SUM(B$2:B2)</f><v>10</v></c></row>`+
		`<row><c><v>2</v></c><c s="2"><v>20</v></c><c s="2">`+double+`<v>40</v></c><c/><c><f>SUM(B$2:B3)</f><v>30</v></c></row>`+below,
		row(1, "SUM(T[Twice])→60", "SUM(One!B2:B3)→30", "One!B3→20")).
		with(sales, "table", `table displayName="T" `+cmp.Or(attributes, `ref="A1:C3"`), `<autoFilter ref="A1:C3"/><tableColumns><tableColumn name="Item"/>`+
			`<tableColumn name="Price"/><tableColumn name="Twice"><calculatedColumnFormula>T[[#This Row],[Price]]*2</calculatedColumnFormula></tableColumn></tableColumns>`).
		insert(sales, "</worksheet>", `<conditionalFormatting sqref="B2:B3 G3"/><dataValidations><dataValidation type="whole" sqref="A2:A3">`+
			`<formula1>1</formula1><formula2>3</formula2></dataValidation></dataValidations><tableParts/>`).
		insert("x/book.xml", "</workbook>", `<definedNames><definedName name="prices">One!$B$2:$B$3</definedName></definedNames>`)
}

func TestRowsWrittenBelowATableJoinIt(t *testing.T) {
	c := start(t, salesBook("", "").with(sales, "drawing", "wsDr", "").
		with("x/drawing.xml", "chart", `c:chartSpace xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart"`, "<c:f>One!$B$2:$B$3</c:f>"))
	shows(t, c.set("A4 3", "B4 5", "A5 4", "B5=[@Item]*25", "A7 apart"), "T is now A1:C5", "validation", "A5")
	shows(t, c.text(sdk.ReadRequest{}), "| 3 | 2 | $20.00 | $40.00 | 30 |", "| 4 | 3 | $5.00 | $10.00 |", "| 5 | 4 | $100.00 | $200.00 |", "| 1 | 270 | 135 | 20 |")
	after := unzip(t, c.File(file))
	shows(t, after[salesPart], `ref="A1:C5"`, `<autoFilter ref="A1:C5"`)
	shows(t, after[sales], `sqref="B2:B5 G3"`, `sqref="A2:A5"`)
	shows(t, after["x/book.xml"], "One!$B$2:$B$5")
	shows(t, after["x/chart.xml"], "One!$B$2:$B$5")
}

func TestARowThatTakesThePlaceOfATotalJoinsTheTable(t *testing.T) {
	c := start(t, salesBook("", row(4, "0", "SUM(B2:B3)→30")))
	shows(t, c.set("A4 3", "B4 5", "A5 Total", "B5=SUM(B2:B4)"), "T is now A1:C4", "B5 = 35")
}

func TestWhatIsNoRowOfDataStaysOutOfATable(t *testing.T) {
	for below, cells := range map[string][]string{
		"":             {"A4 Total", "B4=SUM(B2:B3)"},
		`<row r="4"/>`: {"B4=SUM(T[Price])"},
		row(4, "9"):    {"B4 5"},
		row(4, "8"):    {"A4 A footnote"},
		`<row r="5"/>`: {"A5 5"},
		`<row r="6"/>`: {"D4 5", "A4 "},
	} {
		before := salesBook("", below)
		c := start(t, before)
		if report := c.set(cells...); unzip(t, c.File(file))[salesPart] != before[salesPart] {
			t.Errorf("%q: %s", cells, report)
		}
	}
}

func TestATotalsRowStaysTheLastOfItsTable(t *testing.T) {
	book := func() parts {
		return salesBook(`ref="A1:C4" totalsRowCount="1"`, `<row><c t="str"><v>Total</v></c><c s="3"><f>SUM(B2:B3)</f><v>30</v></c>`+
			`<c><f>SUM(T[Twice])</f><v>60</v></c><c/><c><f>B4+T[[#Totals],[Twice]]</f><v>90</v></c></row>`)
	}
	for _, cells := range [][]string{{"A5 3", "B5 5", "A6 1", "B6=B5*2"}, {"A4 3", "B4 5", "A5 1", "B5=B4*2"}} {
		c := start(t, book())
		shows(t, c.set(cells...), "T is now A1:C6", "totals have moved to row 6")
		shows(t, c.text(sdk.ReadRequest{}), "| 4 | 3 | $5.00 | $10.00 | 135 |", "| 5 | 1 | $10.00 | $20.00 |", "| 6 | Total | 4500% | 90 |")
		shows(t, unzip(t, c.File(file))[salesPart], `ref="A1:C6"`, `<autoFilter ref="A1:C5"`)
	}
	for _, cells := range [][]string{{"A5 Source: the till"}, {"A5 Tax", "B5=B4*0.2"}, {"A4 Sum"}, {"A4 Total", "B4 30"}, {"B4 1", "C4 2"}} {
		c := start(t, book())
		lacks(t, c.set(cells...), "grown")
	}
}

func TestAHeaderCellHoldsTextWhateverIsTyped(t *testing.T) {
	c := start(t, salesBook("", ""))
	c.set("A1 2024")
	shows(t, unzip(t, c.File(file))[salesPart], `name="2024"`)
}
