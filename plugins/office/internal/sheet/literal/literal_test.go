package literal

import (
	"math"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

const (
	money  = `"$"#,##0.00`
	march9 = 45360
)

func TestWhatIsANumberOrADate(t *testing.T) {
	for _, c := range []struct {
		cell, text string
		want       float64
		shown      string // under the literal's own code
	}{
		{"", "42.5", 42.5, "42.5"}, {"", " -3 ", -3, "-3"}, {"", ".5", 0.5, "0.5"}, {"", "1e3", 1000, "1000"}, {"", "\u22121.5E-2", -0.015, "-0.015"},
		{"", "1.50", 1.5, "1.50"}, {"", "1,234", 1234, "1,234"}, {"", "1,23,456", 123456, "123,456"}, {"", "1.234,5", 1234.5, "1,234.5"},
		{"", "7.1%", 0.071, "7.1%"}, {"", "7,1 %", 0.071, "7.1%"}, {"", "+5%", 0.05, "+5%"}, {"", "(5%)", -0.05, "(5%)"}, {"", "1 1/2", 1.5, "1 1/2"},
		{"", "$650", 650, "$650"}, {"", "-$5", -5, "-$5"}, {"", "$-5", -5, "-$5"}, {"", "($1,200.50)", -1200.5, "($1,200.50)"}, {"", "$ (7)", -7, "($ 7)"},
		{"", "1,200.50-", -1200.5, "-1,200.50"}, {"", "￥１２００", 1200, "¥1,200"}, {"", "(500)", -500, "(500)"}, {"", "£1,200", 1200, "£1,200"}, {"", "€9.99", 9.99, "€9.99"}, {"", "1 234,50 €", 1234.5, "1,234.50 €"}, {"", "R$ 5", 5, "R$ 5"},
		{money, "12,5", 12.5, "12.5"}, {money, "+5", 5, "+5"}, {`0.0" kg"`, "12 kg", 12, "12 kg"}, {`[$CHF-807] #,##0.00`, "CHF 1'200", 1200, "CHF 1,200"},
		{"00000", "00501", 501, "501"}, {"000-0000", "555-0100", 5550100, "5550100"}, {"# ?/?", "3/4", 0.75, "3/4"},
		{"0%", "7.1", 0.071, "0.071"}, {"0%", "0.15", 0.15, "0.15"}, {"0%", "150%", 1.5, "150%"},

		{"", "2024-03-09", march9, "2024-03-09"}, {"", "2024/3/9", march9, "2024-03-09"}, {"", "2024年3月9日", march9, "2024-03-09"},
		{"", "9 Mar 2024", march9, "2024-03-09"}, {"", "March 9, 2024", march9, "2024-03-09"}, {"", "9-MAR-24", march9, "2024-03-09"},
		{"", "Sat, 9th March 2024", march9, "2024-03-09"}, {"", "Sept. 1, 1999", 36404, "1999-09-01"}, {"", "09.03.2024", march9, "2024-03-09"},
		{"", "March 2024", march9 - 8, "Mar 2024"}, {"mmm-yy", "Mar-24", march9 - 8, "Mar 2024"},
		{"", "13/03/2024", march9 + 4, "2024-03-13"}, {"", "3/13/24", march9 + 4, "2024-03-13"}, {"", "3/3/2024", march9 - 6, "2024-03-03"},
		{"dd/mm/yyyy", "09/03/2024", march9, "2024-03-09"}, {`m/d/yy\ h:mm`, "03/09/2024", march9, "2024-03-09"}, {"ddd mm-dd-yy", "3-9-24", march9, "2024-03-09"},
		{"", "2024-03-09T12:00:00", march9 + 0.5, "2024-03-09 12:00:00"}, {"", "Mar 9, 2024 6:00 PM", march9 + 0.75, "2024-03-09 6:00 PM"},
		{"", "18:00", 0.75, "18:00"}, {"", "6pm", 0.75, "6:00 PM"}, {"", "12:00 a.m.", 0, "12:00 AM"}, {"", "36:00", 1.5, "36:00"}, {"mm:ss", "14:24", 0.01, "14:24"},
	} {
		l := ParseInto(c.cell, c.text, Point, numfmt.From1900)
		x, ok := l.Float()
		if shown := numfmt.New(numfmt.From1900).Format(x, l.Code); !ok || math.Abs(x-c.want) > 1e-12 || shown != c.shown {
			t.Errorf("%q in %q: got %v, shown as %q; want %v, shown as %q", c.text, c.cell, l, shown, c.want, c.shown)
		}
	}
}

func TestWhatStaysTextAndWhy(t *testing.T) {
	for why, texts := range map[Remark][]string{
		"": {
			"0x10", "1_000", "NaN", "Inf", "-", ".", "%", "$", " ", "٣", "MARCH1", "Room 5", "John 3:16", "10*20*30", "'tis", "5 kg", "Q1 2024", "Marc 2024",
		},
		NotFormula:   {"=1+1"},
		Identifier:   {"007", "00.5", "+4912345", "1234567890123456"},
		UnclearOrder: {"01/02/2024", "1-2-2024"},
		UnclearMark:  {"1,5", "1.200 €"},
		Unread: {
			"1.2.3", "1.2.10", "10-20-30", "12E345", "1e999", "1.", "555 123 456", "2024-02-30", "1850-01-01", "2024-03-09T12:00:00+02:00",
			"9 Mar", "1/2", "16:9", "13:00 pm", "$5k", "USD 100", "$5%", "--5", "18-", "(-5)",
		},
	} {
		for _, text := range texts {
			if got := ParseInto(numfmt.General, text, Point, numfmt.From1900); got != asText(text, why) {
				t.Errorf("%q became %v; want text with %q", text, got, why)
			}
		}
	}
	for _, c := range []struct {
		cell, text string
		want       Literal
	}{
		{"@", "650", asText("650", TextCell)}, {"@", "9 Mar 2024", asText("9 Mar 2024", TextCell)}, {"@", "tea", asText("tea", "")}, {"@", "", Literal{}},
		{money, "007", asText("007", Identifier)}, {money, "'$5", asText("$5", "")},
		{"dd/mm/yyyy", "03/25/2024", asText("03/25/2024", UnclearOrder)}, {"d-mmm-yy", "1/2/2024", asText("1/2/2024", UnclearOrder)},
	} {
		if got := ParseInto(c.cell, c.text, Point, numfmt.From1900); got != c.want {
			t.Errorf("%q in %q: got %v, want %v", c.text, c.cell, got, c.want)
		}
	}
}

func TestOtherValuesTellWhatAnAmbiguousOneMeans(t *testing.T) {
	point, comma := Notation{Decimal: '.', Grouping: Assumed}, Notation{Decimal: ','}
	for _, c := range []struct {
		text   string
		others []string
		usual  Notation
		want   string
		remark Remark
	}{
		{"1,234", nil, point, "1234", Thousands},
		{"1,234", nil, comma, "1.234", ""},
		{"1.234", nil, comma, "1.234", UnclearMark},
		{"1,234", []string{"$2.5"}, comma, "1234", ""},
		{"1,234", []string{"2,5"}, point, "1.234", ""},
		{"1.200 €", []string{"2,50 €"}, point, "1200", ""},
		{"1,234", []string{"2.5", "3.5", "2,5"}, point, "1,234", UnclearMark},
		{"09/03/2024", []string{"13/03/2024"}, point, "45360", ""},
		{"03/09/2024", []string{"3/13/2024 9:00"}, point, "45360", ""},
		{"03/09/2024", []string{"3/13/2024", "13/3/2024"}, point, "03/09/2024", UnclearOrder},
	} {
		var e Evidence
		for _, text := range c.others {
			e.Add(text)
		}
		if got := Parse(c.text, e.Notation(c.usual), numfmt.From1900); got.Text != c.want || got.Remark != c.remark {
			t.Errorf("%q beside %q: got %v, want %s with %q", c.text, c.others, got, c.want, c.remark)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(money, "($1,200.50)")
	f.Add("dd/mm/yy", "Sat, 9th March 2024 6:00 pm")
	f.Fuzz(func(t *testing.T, code, text string) {
		var e Evidence
		e.Add(text)
		l := ParseInto(code, text, e.Notation(Point), numfmt.From1900)
		if _, finite := l.Float(); l.Kind == book.Number && !finite || l.Kind == book.Text && l.Text != text && "'"+l.Text != text || l.Kind == book.None && text != "" {
			t.Fatalf("it became %v", l)
		}
	})
}
