// Package literal decides what a piece of text plainly is when it goes into a
// cell: a number, a boolean, an ISO date, or still text. It is never a formula.
package literal

import (
	"strconv"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

// MaxLength is how many UTF-16 units of text a cell holds.
const MaxLength = 32767

// maxDigits is how many digits a spreadsheet keeps. A longer number is an
// identifier, which would be spoiled.
const maxDigits = 15

// Literal is a value, with the number format that shows it as it was written.
// The Code is empty if General does that.
type Literal struct {
	book.Value
	Code string
}

// Notation tells how to read a number such as 1,234 or 1.234.
type Notation struct {
	// Decimal is the decimal mark, '.' or ','.
	Decimal byte
	// Sure is set when the other mark is known to group thousands. Without it
	// 1,234 stays text where the decimal mark is a point, and the reverse.
	Sure bool
}

// Point is the notation of a value that comes with no other evidence.
var Point = Notation{Decimal: '.'}

// Parse types one cell's text.
func Parse(text string, n Notation, epoch numfmt.Epoch) Literal {
	bare := strings.TrimSpace(text)
	switch {
	case text == "":
		return Literal{}
	case strings.EqualFold(bare, "true"), strings.EqualFold(bare, "false"):
		return Literal{Value: book.BoolValue(len(bare) == len("true"))}
	}
	if l, ok := date(bare, epoch); ok {
		return l
	}
	if l, ok := number(bare, n.Decimal); ok && (n.Sure || !ambiguous(bare, n.Decimal)) {
		return l
	}
	return Literal{Value: book.Value{Kind: book.Text, Text: text}}
}

// ambiguous reports whether a number's only mark is taken to group thousands,
// and could as well be a decimal mark.
func ambiguous(text string, decimal byte) bool {
	_, ok := number(text, otherMark(decimal))
	return ok && strings.IndexByte(text, otherMark(decimal)) >= 0
}

func otherMark(mark byte) byte { return '.' + ',' - mark }

// Evidence weighs the numbers of a whole file to find its notation.
type Evidence struct{ points, commas int }

// Add notes one cell's text.
func (e *Evidence) Add(text string) {
	if text = strings.TrimSpace(text); !strings.ContainsAny(text, ".,") {
		return
	}
	_, point := number(text, '.')
	_, comma := number(text, ',')
	switch {
	case point && !comma:
		e.points++
	case comma && !point:
		e.commas++
	}
}

// Notation is what most of the numbers show, or else the usual decimal mark.
func (e Evidence) Notation(usual byte) Notation {
	switch {
	case e.points > e.commas:
		return Notation{'.', e.commas == 0}
	case e.commas > e.points:
		return Notation{',', e.points == 0}
	}
	return Notation{Decimal: usual}
}

func date(text string, epoch numfmt.Epoch) (Literal, bool) {
	if len(text) < len(time.DateOnly) || text[4] != '-' {
		return Literal{}, false
	}
	text = strings.Replace(text, "T", " ", 1)
	for _, form := range [...]struct{ layout, code string }{
		{time.DateOnly, "yyyy-mm-dd"},
		{"2006-01-02 15:04", "yyyy-mm-dd hh:mm"},
		{time.DateTime, "yyyy-mm-dd hh:mm:ss"},
	} {
		if t, err := time.Parse(form.layout, text); err == nil {
			serial, ok := epoch.Serial(t)
			return Literal{book.NumberValue(serial), form.code}, ok
		}
	}
	return Literal{}, false
}

func number(text string, decimal byte) (Literal, bool) {
	text, percent := strings.CutSuffix(text, "%")
	text, negative := cutMinus(strings.TrimRight(text, spaces))
	if text == "" || text[0] != decimal && !allDigits(text[:1]) {
		return Literal{}, false
	}
	mantissa, power, scientific := strings.Cut(strings.ToUpper(text), "E")
	written, fraction, hasFraction := strings.Cut(mantissa, string(decimal))
	whole, ok := ungroup(written, decimal)
	exponent, err := strconv.Atoi(power)
	switch {
	case !ok, hasFraction && !allDigits(fraction), whole == "" && !hasFraction,
		len(whole) > 1 && whole[0] == '0',                                            // 007
		len(whole) > maxDigits, len(strings.Trim(whole+fraction, "0")) > maxDigits+2, // Programs print up to 17.
		scientific && (err != nil || !hasFraction && len(whole) > 1): // 12E345 is a code
		return Literal{}, false
	}
	if percent {
		exponent -= 2
	}
	x, err := strconv.ParseFloat(whole+"."+fraction+"e"+strconv.Itoa(exponent), 64)
	if err != nil || x == 0 && strings.Trim(whole+fraction, "0") != "" {
		return Literal{}, false
	}
	if negative && x != 0 {
		x = -x
	}
	l := Literal{Value: book.NumberValue(x)}
	if grouped := written != whole; !scientific && (grouped || percent || strings.HasSuffix(fraction, "0")) {
		l.Code = numberCode(grouped, len(fraction), percent)
	}
	return l, true
}

func numberCode(grouped bool, decimals int, percent bool) string {
	code := "0"
	if grouped {
		code = "#,##0"
	}
	if decimals > 0 {
		code += "." + strings.Repeat("0", min(decimals, maxDigits))
	}
	if percent {
		code += "%"
	}
	return code
}

// cutMinus takes off a minus sign. A plus sign stays, as it starts telephone numbers.
func cutMinus(text string) (string, bool) {
	if rest, ok := strings.CutPrefix(text, "\u2212"); ok {
		return rest, true
	}
	return strings.CutPrefix(text, "-")
}

const spaces = " \u00a0\u202f"

// ungroup gives the digits of a whole number that may be grouped in threes. A
// plain space does not group, since 555 123 456 is more often a telephone number.
func ungroup(text string, decimal byte) (string, bool) {
	if text == "" || allDigits(text) {
		return text, true
	}
	for _, mark := range []string{string(otherMark(decimal)), "\u00a0", "\u202f", "'", "\u2019"} {
		groups := strings.Split(text, mark)
		ok := len(groups[0]) <= 3
		for i, group := range groups {
			ok = ok && allDigits(group) && (i == 0 || len(group) == 3)
		}
		if ok {
			return strings.Join(groups, ""), true
		}
	}
	return "", false
}

func allDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}
