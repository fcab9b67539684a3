package literal

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
)

// maxDigits is how many digits a spreadsheet keeps. A longer number is an
// identifier, which would be spoiled.
const maxDigits = 15

// An amount is what may be a number, with the signs around its figures taken off.
type amount struct {
	figures string
	// The unit is a currency sign or the cell's own. With any space beside it, it
	// stood before or after the figures.
	unit, before, after            string
	minus, plus, brackets, percent bool
}

// decorated reports whether more than figures says that this is a number.
func (a amount) decorated() bool { return a.unit != "" || a.percent }

// dissect takes apart -$5, $-5, ($5), $(5), 5 € and 5 %. The cell's own unit may be empty.
func dissect(text, own string) amount {
	a := amount{figures: text}
	a.cutSign()
	rest := a.figures
	if a.unit = unitAtStart(rest, own); a.unit != "" {
		a.figures = strings.TrimSpace(rest[len(a.unit):])
		a.before = strings.TrimSuffix(rest, a.figures)
	} else if a.unit = unitAtEnd(rest, own); a.unit != "" {
		a.figures = strings.TrimSpace(strings.TrimSuffix(rest, a.unit))
		a.after = rest[len(a.figures):]
	} else if rest, a.percent = strings.CutSuffix(rest, "%"); a.percent {
		a.figures = strings.TrimSpace(rest)
	}
	if !a.minus && !a.plus && !a.brackets {
		a.cutSign()
	}
	return a
}

func (a *amount) cutSign() {
	if a.brackets = strings.HasPrefix(a.figures, "(") && strings.HasSuffix(a.figures, ")"); a.brackets {
		a.figures = strings.TrimSpace(a.figures[1 : len(a.figures)-1])
	} else if rest, ok := strings.CutSuffix(a.figures, "-"); ok && !allDigits(rest) { // as ledgers write it; 18- is a range
		a.figures, a.minus = rest, true
	} else if a.figures, a.minus = cutMinus(a.figures); !a.minus {
		a.figures, a.plus = strings.CutPrefix(a.figures, "+")
	}
}

func cutMinus(text string) (string, bool) {
	if rest, ok := strings.CutPrefix(text, "\u2212"); ok {
		return rest, true
	}
	return strings.CutPrefix(text, "-")
}

func unitAtStart(text, own string) string {
	if own != "" && strings.HasPrefix(text, own) {
		return own
	}
	for _, dollar := range [...]string{"US$", "A$", "C$", "HK$", "NZ$", "R$", "S$"} {
		if strings.HasPrefix(text, dollar) {
			return dollar
		}
	}
	return currencySign(utf8.DecodeRuneInString(text))
}

func unitAtEnd(text, own string) string {
	if own != "" && strings.HasSuffix(text, own) {
		return own
	}
	return currencySign(utf8.DecodeLastRuneInString(text))
}

func currencySign(r rune, _ int) string {
	if unicode.Is(unicode.Sc, r) {
		return string(r)
	}
	return ""
}

// read gives the number that the amount is with this decimal mark, if it is one.
func (a amount) read(decimal byte) Literal {
	if a.figures == "" || a.figures[0] != decimal && !allDigits(a.figures[:1]) {
		return Literal{}
	}
	mantissa, power, scientific := strings.Cut(strings.ToUpper(a.figures), "E")
	written, fraction, hasFraction := strings.Cut(mantissa, string(decimal))
	whole, ok := ungroup(written, decimal, hasFraction || a.decorated())
	exponent, err := strconv.Atoi(power)
	switch {
	case !ok, hasFraction && !allDigits(fraction), whole == "" && !hasFraction,
		scientific && (err != nil || !hasFraction && len(whole) > 1): // 12E345 is a code
		return Literal{}
	case len(whole) > 1 && whole[0] == '0', // 007
		len(whole) > maxDigits, len(strings.Trim(whole+fraction, "0")) > maxDigits+2: // Programs print up to 17.
		return Literal{Remark: Identifier}
	}
	if a.percent {
		exponent -= 2
	}
	x, err := strconv.ParseFloat(whole+"."+fraction+"e"+strconv.Itoa(exponent), 64)
	if err != nil || x == 0 && strings.Trim(whole+fraction, "0") != "" {
		return Literal{}
	}
	if (a.minus || a.brackets) && x != 0 {
		x = -x
	}
	l := Literal{Value: book.NumberValue(x)}
	if grouped := written != whole; !scientific && (grouped || a.decorated() || a.brackets || a.plus || strings.HasSuffix(fraction, "0")) {
		l.Code = a.code(grouped, len(fraction))
	}
	return l
}

// code is the number format that shows the amount as it was written.
func (a amount) code(grouped bool, decimals int) string {
	code := "0"
	if grouped || a.unit != "" {
		code = "#,##0"
	}
	if decimals > 0 {
		code += "." + strings.Repeat("0", min(decimals, maxDigits))
	}
	switch {
	case a.percent:
		code += "%"
	case a.before != "":
		code = `"` + a.before + `"` + code
	case a.after != "":
		code += `"` + a.after + `"`
	}
	switch {
	case a.brackets:
		return code + `_);\(` + code + `\)`
	case a.plus:
		return `\+` + code + `;\-` + code + ";" + code
	}
	return code
}

// ungroup gives the digits of a whole number that may be grouped in threes, or as
// in India in twos before the last three. A plain space groups only if spaced is
// set, since 555 123 456 alone is more often a telephone number.
func ungroup(text string, decimal byte, spaced bool) (string, bool) {
	if text == "" || allDigits(text) {
		return text, true
	}
	mark, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, digits))
	if mark != rune(otherMark(decimal)) && !strings.ContainsRune("\u00a0\u202f\u2009'\u2019", mark) && (mark != ' ' || !spaced) {
		return "", false
	}
	groups := strings.Split(text, string(mark))
	size, last := 3, len(groups)-1
	if mark == ',' && len(groups[1]) == 2 {
		size = 2
	}
	ok := len(groups[0]) <= size && len(groups[last]) == 3
	for i, group := range groups {
		ok = ok && allDigits(group) && (i == 0 || i == last || len(group) == size)
	}
	return strings.Join(groups, ""), ok
}
