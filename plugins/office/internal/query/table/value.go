package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/literal"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

// placeholders are what people and programs write where there is no value.
var placeholders = strings.Fields(`- -- – — . .. ? n/a n.a. na nan null none nil tbd \N
	#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC! #NV #WERT!`)

// String gives the value as text.
func (v Value) String() string {
	if v.Kind == Number {
		return numfmt.Plain(v.Number)
	}
	return v.Text
}

// Brief is for a note. It gives no part of a long text, which could be a part of a secret.
func (v Value) Brief() string {
	const longest = 60
	if len(v.Text) > longest {
		return "a long text"
	}
	return strings.Join(strings.Fields(v.String()), " ")
}

// interpret gives the value that a text spells, and how it was read. Any other
// value stays as it is.
func interpret(v Value, n literal.Notation) (Value, literal.Literal) {
	if v.Kind != Text {
		return v, literal.Literal{}
	}
	if isPlain(v.Text, n.Decimal) {
		x, _ := strconv.ParseFloat(strings.Replace(v.Text, ",", ".", 1), 64)
		return Value{Kind: Number, Number: x}, literal.Literal{}
	}
	if slices.ContainsFunc(placeholders, func(p string) bool { return len(p) == len(v.Text) && strings.EqualFold(p, v.Text) }) {
		return Value{Kind: Missing, Text: v.Text}, literal.Literal{}
	}
	if len(v.Text) == len(time.DateOnly) && v.Text[4] == '-' { // even one too old for a spreadsheet
		if _, err := time.Parse(time.DateOnly, v.Text); err == nil {
			return Value{Kind: Moment, Text: v.Text}, literal.Literal{}
		}
	}
	l := literal.Parse(v.Text, n, numfmt.From1900)
	switch x, isNumber := l.Float(); {
	case isNumber && strings.ContainsAny(l.Code, "yh") && numfmt.IsDate(l.Code):
		return FromSerial(x, numfmt.HasDay(l.Code), numfmt.From1900), l
	case isNumber:
		return Value{Kind: Number, Number: x}, l
	case l.Value == book.BoolValue(true):
		return Value{Kind: Number, Number: 1}, l
	case l.Kind == book.Bool:
		return Value{Kind: Number}, l
	case l.Remark == literal.Identifier && isQuantity(v.Text):
		if x, err := strconv.ParseFloat(v.Text, 64); err == nil {
			return Value{Kind: Number, Number: x}, literal.Literal{}
		}
	}
	return v, l
}

// isPlain recognises a number such as -12.5, which is the usual case and is much quicker to read.
func isPlain(text string, decimal byte) bool {
	const maxDigits = 15
	digits := func(s string) bool {
		return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
	}
	whole, fraction, fractional := strings.Cut(strings.TrimPrefix(text, "-"), string(decimal))
	return len(text) <= maxDigits && digits(whole) && (whole[0] != '0' || whole == "0") && (!fractional || digits(fraction))
}

// isQuantity tells +5 and a fraction with many digits from a telephone number and a code.
func isQuantity(text string) bool {
	const shortestPhone = len("+1234567")
	whole, _, fractional := strings.Cut(strings.TrimLeft(text, "+-"), ".")
	return (whole == "0" || !strings.HasPrefix(whole, "0")) && (fractional || len(text) < shortestPhone)
}

// FromSerial gives the moment that a spreadsheet stores as a number of days: a date,
// with its time unless that is midnight, or else a time or a duration.
func FromSerial(days float64, dated bool, epoch numfmt.Epoch) Value {
	const day, lastDay = 24 * 60 * 60 * 1000, 2958465
	if math.Abs(days) > lastDay || dated && days < 0 {
		return Value{Kind: Number, Number: days}
	}
	ms := int64(math.Round(math.Abs(days) * day))
	if !dated {
		text := fmt.Sprintf("%02d%s", ms/3600_000, time.UnixMilli(ms).UTC().Format(":04:05.999"))
		if days < 0 {
			text = "-" + text
		}
		return Value{Kind: Moment, Text: text}
	}
	unixDay, _ := epoch.Serial(time.Unix(0, 0))
	if epoch == numfmt.From1900 && days < 60 { // It counts a 29 February 1900.
		unixDay--
	}
	layout := time.DateTime + ".999"
	if ms%day == 0 {
		layout = time.DateOnly
	}
	return Value{Kind: Moment, Text: time.UnixMilli(ms - int64(unixDay)*day).UTC().Format(layout)}
}
