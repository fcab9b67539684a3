package odf_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/odf"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/sdk"
)

func cell(attributes, content string) string {
	return "<table:table-cell " + attributes + ">" + content + "</table:table-cell>"
}

func row(cells ...string) string {
	return "<table:table-row>" + strings.Join(cells, "") + "</table:table-row>"
}

func table(rows ...string) string {
	return `<table:table table:name="S">` + strings.Join(rows, "") + "</table:table>"
}

func open(t *testing.T, styles, body string) *book.Book {
	t.Helper()
	b, err := odf.Spreadsheet(t.Context(), file("spreadsheet", styles, body).Zip())
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func shown(b *book.Book, c book.Cell) string {
	if x, ok := c.Value().Float(); ok {
		return numfmt.New(b.Epoch).Format(x, b.Styles.Code(c.Style()))
	}
	return c.Value().Text
}

var first = a1.Ref{Row: 1, Col: 1}

func float(x string) string { return `office:value-type="float" office:value="` + x + `"` }

const (
	someDay = `office:value-type="date" office:date-value="2024-03-09"`
	dmy     = `<number:day/><number:text>.</number:text><number:month number:style="long"/><number:text>.</number:text><number:year/>`
)

// values holds a cell's attributes, its data style N without the opening "<number:", and what it shows.
var values = []struct {
	attributes, style string
	kind              book.Kind
	want              string
}{
	{float("1234.5"), "", book.Number, "1234.5"},
	{float("1234.5"), `number-style style:name="N"><number:number number:decimal-places="2" number:grouping="true"/></number:number-style>`, book.Number, "1,234.50"},
	{float("42"), `number-style style:name="N"><number:number number:decimal-places="0" number:min-integer-digits="5"/></number:number-style>`, book.Number, "00042"},
	{float("1234567"), `number-style style:name="N"><number:number number:decimal-places="0"><number:embedded-text number:position="4">-</number:embedded-text></number:number></number:number-style>`, book.Number, "123-4567"},
	{float("0.125"), `percentage-style style:name="N"><number:number number:decimal-places="1"/><number:text> %</number:text></number:percentage-style>`, book.Number, "12.5 %"},
	{float("-5"), `currency-style style:name="P"><number:number number:decimal-places="2"/></number:currency-style><number:currency-style style:name="N"><number:text>(</number:text>` +
		`<number:currency-symbol>€</number:currency-symbol><number:number number:decimal-places="2"/><number:text>)</number:text>` +
		`<style:map style:condition="value()&gt;=0" style:apply-style-name="P"/></number:currency-style>`, book.Number, "(€5.00)"},
	{`office:value-type="percentage" office:value="0.5"`, "", book.Number, "50.00%"},
	{someDay, "", book.Number, "2024-03-09"},
	{someDay, `date-style style:name="N">` + dmy + `</number:date-style>`, book.Number, "9.03.24"},
	{someDay, `date-style style:name="N" number:automatic-order="true">` + dmy + `</number:date-style>`, book.Number, "2024-03-09"},
	{`office:value-type="date" office:date-value="2024-03-09T23:30:05+02:00"`, "", book.Number, "2024-03-09 23:30:05"},
	{`office:value-type="date" office:date-value="1815-06-18"`, "", book.Text, "1815-06-18"},
	{`office:value-type="time" office:time-value="PT36H05M00S"`, "", book.Number, "36:05:00"},
	{`office:value-type="boolean" office:boolean-value="true"`, "", book.Bool, "1"},
	{`office:value-type="string" office:string-value="007"`, "", book.Text, "007"},
	{`office:value-type="string"`, "", book.Text, "#DIV/0!"},
	{float("0") + ` table:formula="of:=1/0"`, "", book.Error, "#DIV/0!"},
}

func valueFile(attributes, style string) (styles, body string) {
	if style != "" {
		styles = "<number:" + style
	}
	text := "shown in another locale"
	if !strings.Contains(attributes, "value=") || strings.Contains(attributes, "formula") {
		text = "#DIV/0!"
	}
	return styles + `<style:style style:name="ce" style:family="table-cell" style:data-style-name="N"/>`,
		table(`<table:table-column table:default-cell-style-name="ce"/>`, row(cell(attributes, p(text))))
}

func TestCellsKeepTheirTypesAndFormats(t *testing.T) {
	for _, v := range values {
		styles, body := valueFile(v.attributes, v.style)
		b := open(t, styles, body)
		if c := b.Sheets[0].Cell(first); c.Value().Kind != v.kind || shown(b, c) != v.want {
			t.Errorf("%s: got %q of kind %d under %s, want %q", v.attributes, shown(b, c), c.Value().Kind, b.Styles.Code(c.Style()), v.want)
		}
	}
}

func TestFormulasAreSpelledAsInExcel(t *testing.T) {
	for stored, want := range map[string]string{
		`of:=SUM([.A1:.$B$2];[$Costs.C3:.C9];"a;[.b]")`:   `SUM(A1:$B$2,Costs!C3:C9,"a;[.b]")`,
		`of:=['Q1. 2024'.A1]+[$Jan.A1:$Dec.A1]+[2024.A1]`: `'Q1. 2024'!A1+Jan:Dec!A1+'2024'!A1`,
		`of:=COM.MICROSOFT.CONCAT({1;2|3;4};$$Rate)`:      `CONCAT({1,2;3,4},Rate)`,
		`of:=FLOOR([.#REF!];1)`:                           `FLOOR.MATH(#REF!,1)`,
		`of:=[.A1:.B2]![.B2]`:                             `A1:B2 B2`,
		`msoxl:=SUM(A1,B1)`:                               `SUM(A1,B1)`,
	} {
		c := open(t, "", table(row(cell(`table:formula="`+strings.ReplaceAll(stored, `"`, "&quot;")+`"`, "")))).Sheets[0].Cell(first)
		if c.Formula.Text != want || c.Value().Kind != book.None {
			t.Errorf("%s: got %s with %v", stored, c.Formula.Text, c.Value())
		}
	}
}

var layout = table(
	row(cell(`table:number-columns-spanned="2"`, `<office:annotation><dc:creator>Ann</dc:creator>`+p("Check")+`</office:annotation>`+p("a  b")+p(span("up", "2"))), "<table:covered-table-cell/>",
		cell("", p(`<text:a xlink:href="https://example.com/">site</text:a>`))),
	`<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>`,
	`<table:table-row-group><table:table-row table:number-rows-repeated="2" table:visibility="filter"><table:table-cell table:number-columns-repeated="3"/>`+
		cell(float("7")+` table:number-columns-repeated="2"`, "")+`</table:table-row></table:table-row-group>`,
	`<table:table-row table:number-rows-repeated="1048571"><table:table-cell table:number-columns-repeated="16384"/></table:table-row>`,
)

func TestRepeatsMergesAndNotesKeepTheirPlaces(t *testing.T) {
	b := open(t, styles, layout+`<table:table table:name="'file:///other.ods'#S">`+row(cell("", p("cached")))+"</table:table>")
	s := b.Sheets[0]
	var got []string
	for ref, c := range s.Cells(a1.Whole) {
		got = append(got, ref.String()+"="+c.Value().Text)
	}
	if all := fmt.Sprint(got, s.Merged(), s.Extras.Notes); all != "[A1=a  b\n2 C1=site D4=7 E4=7 D5=7 E5=7] [A1:B1] [{A1 Comment Ann Check} {C1 Link  https://example.com/}]" {
		t.Errorf("got %q", all)
	}
	if runs := s.Runs(first); len(b.Sheets) != 1 || !runs[len(runs)-1].Font.Superscript || !s.Rows[2].Hidden {
		t.Errorf("got %d sheets, the runs %v and the rows %v", len(b.Sheets), runs, s.Rows)
	}
}

func manyRows(count int) string {
	rows := make([]string, count)
	for i := range rows {
		rows[i] = row(cell(float(fmt.Sprint(i+1)), p(fmt.Sprint(i+1))), cell(someDay, p("9/3/24")), cell(`office:value-type="string"`, p("North")))
	}
	return table(rows...)
}

func TestNoRowIsLostBetweenBatches(t *testing.T) {
	rows := open(t, "", manyRows(3000)).Sheets[0].Rows
	for i, r := range rows {
		if r.N != i+1 || len(r.Cells) != 3 || r.Cells[0].Value() != book.NumberValue(float64(i+1)) {
			t.Fatalf("row %d is %v", i+1, r)
		}
	}
	if len(rows) != 3000 {
		t.Errorf("got %d rows", len(rows))
	}
}

func TestACellThatFillsASheetIsRefusedAtOnce(t *testing.T) {
	body := table(`<table:table-row table:number-rows-repeated="1048576">` + cell(float("1")+` table:number-columns-repeated="16384"`, "") + "</table:table-row>")
	if _, err := odf.Spreadsheet(t.Context(), file("spreadsheet", "", body).Zip()); !errors.Is(err, sdk.TooLarge) {
		t.Errorf("got %v", err)
	}
}

func FuzzSpreadsheet(f *testing.F) {
	f.Add(styles, layout)
	for _, v := range values {
		styles, body := valueFile(v.attributes, v.style)
		f.Add(styles, body)
	}
	f.Fuzz(func(t *testing.T, styles, body string) {
		b, err := odf.Spreadsheet(t.Context(), file("spreadsheet", styles, body).Zip())
		if explained(t, err); err == nil && len(b.Sheets) > 0 {
			shown(b, b.Sheets[0].Cell(first))
		}
	})
}

func BenchmarkSpreadsheet(b *testing.B) {
	data := file("spreadsheet", "", manyRows(50_000)).Zip()
	for b.Loop() {
		if _, err := odf.Spreadsheet(b.Context(), data); err != nil {
			b.Fatal(err)
		}
	}
}
