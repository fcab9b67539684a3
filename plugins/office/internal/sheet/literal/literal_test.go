package literal

import (
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

func TestWhatIsPlainlyANumber(t *testing.T) {
	for text, want := range map[string]Literal{
		"42.5": {Value: book.NumberValue(42.5)}, " -3 ": {Value: book.NumberValue(-3)}, ".5": {Value: book.NumberValue(0.5)},
		"0": {Value: book.NumberValue(0)}, "1e3": {Value: book.NumberValue(1000)}, "\u22121.5E-2": {Value: book.NumberValue(-0.015)},
		"1.50": {book.NumberValue(1.5), "0.00"}, "1,234.5": {book.NumberValue(1234.5), "#,##0.0"},
		"7.1%": {book.NumberValue(0.071), "0.0%"}, "2024-03-09T12:00:00": {book.NumberValue(45360.5), "yyyy-mm-dd hh:mm:ss"},
	} {
		if got := Parse(text, Point, numfmt.From1900); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestWhatStaysText(t *testing.T) {
	for _, text := range []string{
		"007", "00.5", "+4912345", "=1+1", "1234567890123456", "1,234", "1,5", "1.2.3", "12E345", "1e999", "0x10", "1_000", "NaN", "Inf",
		"-", ".", "1.", "%", "555 123 456", "01/02/2024", "2024-02-30", "1850-01-01", "2024-03-09T12:00:00+02:00", " ", "٣",
	} {
		if got := Parse(text, Point, numfmt.From1900); got.Value != (book.Value{Kind: book.Text, Text: text}) {
			t.Errorf("%q became %v", text, got)
		}
	}
}

func TestOtherNumbersTellWhatAnAmbiguousOneMeans(t *testing.T) {
	for _, c := range []struct {
		others []string
		usual  byte
		want   book.Value
	}{
		{nil, '.', book.Value{Kind: book.Text, Text: "1,234"}},
		{nil, ',', book.NumberValue(1.234)},
		{[]string{"2.5"}, ',', book.NumberValue(1234)},
		{[]string{"2,5"}, '.', book.NumberValue(1.234)},
		{[]string{"2.5", "3.5", "2,5"}, '.', book.Value{Kind: book.Text, Text: "1,234"}},
	} {
		var e Evidence
		for _, text := range c.others {
			e.Add(text)
		}
		if got := Parse("1,234", e.Notation(c.usual), numfmt.From1900); got.Value != c.want {
			t.Errorf("beside %q: got %v, want %v", c.others, got.Value, c.want)
		}
	}
}
