// Package literal decides what a piece of text is when it goes into a cell, as
// Excel does for what is typed: a number, a boolean, a date, a time, or still
// text. Unlike Excel it never makes a formula, and leaves as text what it would
// have to spoil or to guess.
package literal

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

// MaxLength is how many UTF-16 units of text a cell holds.
const MaxLength = 32767

// maxTyped is a length that no number or date reaches.
const maxTyped = 400

// Literal is a value, with the number format that shows what it is. The Code is
// empty if General does that.
type Literal struct {
	book.Value
	Code   string
	Remark Remark
}

// A Remark tells whoever wrote a value what they may not expect of it. It heads
// a list of cells.
type Remark string

// The remarks.
const (
	NotFormula   Remark = "stored as text, since only `formula` in edit_sheet makes a formula"
	TextCell     Remark = "stored as text, since the cell is formatted as text"
	Identifier   Remark = "stored as text, since a number would lose a leading zero, a plus sign or digits"
	UnclearOrder Remark = "stored as text, since the order of day and month is unclear (write 2024-03-09)"
	UnclearMark  Remark = "stored as text, since the decimal mark is unclear (write 1234.5)"
	Unread       Remark = "stored as text, though it looks like a number or a date (write 1234.5 or 2024-03-09)"
	Thousands    Remark = "the comma was taken to group thousands"
	Percentage   Remark = "taken as a percentage, since the cell is formatted as one"
)

// Parse types the text of a cell that has no format.
func Parse(text string, n Notation, epoch numfmt.Epoch) Literal {
	return parser{Notation: n, epoch: epoch}.parse(text)
}

// ParseInto types the text of a cell whose number format is code. An apostrophe
// in front of what looks like a number or a date keeps that as text.
func ParseInto(code, text string, n Notation, epoch numfmt.Epoch) Literal {
	p := parser{Notation: n, epoch: epoch}
	if !numfmt.IsGeneral(code) {
		p.code = code
	}
	if order := numfmt.OrderOf(code); order != numfmt.EitherOrder {
		p.Order = order
	}
	if quoted, ok := strings.CutPrefix(text, "'"); ok && quoted != "" && p.parse(quoted) != asText(quoted, "") {
		return asText(quoted, "")
	}
	l := p.parse(text)
	if numfmt.IsText(code) && l.Kind != book.None && l != asText(text, "") {
		return asText(text, TextCell)
	}
	return l
}

type parser struct {
	Notation
	epoch numfmt.Epoch
	code  string // of the cell, and empty for General
}

func asText(text string, why Remark) Literal {
	return Literal{Value: book.Value{Kind: book.Text, Text: text}, Remark: why}
}

func (p parser) parse(text string) Literal {
	bare := tidy(text)
	switch {
	case text == "":
		return Literal{}
	case strings.EqualFold(bare, "true"), strings.EqualFold(bare, "false"):
		return Literal{Value: book.BoolValue(len(bare) == len("true"))}
	case text[0] == '=' && len(text) > 1:
		return asText(text, NotFormula)
	case len(bare) > maxTyped || !strings.ContainsAny(bare, digits):
		return asText(text, "")
	}
	var why Remark
	for _, read := range [...]func(parser, string) Literal{parser.number, parser.padded, parser.fraction, parser.moment} {
		l := read(p, bare)
		if l.Kind == book.Number {
			return l
		} else if why == "" {
			why = l.Remark
		}
	}
	if why == "" && lookalike().MatchString(bare) {
		why = Unread
	}
	return asText(text, why)
}

// tidy gives text without the space around it, and with East Asian figures as plain ones.
func tidy(text string) string {
	if text = strings.TrimSpace(text); utf8.RuneCountInString(text) == len(text) {
		return text
	}
	return width.Narrow.String(text)
}

// lookalike matches figures with nothing but the marks and words of numbers and dates.
var lookalike = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[\d\pZ\p{Sc}.,:/%()'’+−-]|\d(?:st|nd|rd|th|[kKMTZ]|bn|[eE][+-]?\d)|` +
		`\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|UTC|GMT|(?i:[ap]m|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?))\b)+$`)
})

// number reads an amount, and weighs the two ways to take its marks.
func (p parser) number(text string) Literal {
	unit := ""
	if p.code != "" && !numfmt.IsDate(p.code) {
		unit = numfmt.Unit(p.code)
	}
	a := dissect(text, unit)
	l, other := a.read(p.Decimal), Literal{}
	if !allDigits(a.figures) {
		other = a.read(otherMark(p.Decimal))
	}
	switch {
	case l.Kind == book.None && other.Kind == book.Number:
		// 1,5 alone may be a list, but not in 1,5 %, in 1.234,5 or in a cell for numbers.
		if !a.decorated() && p.code == "" && !strings.Contains(other.Code, "#,") {
			return Literal{Remark: UnclearMark}
		}
		l = other
	case l.Kind == book.None:
		return l
	case other.Kind == book.None || other.Value == l.Value, (a.unit == "$" || a.unit == "£") && p.Decimal == '.':
	case strings.IndexByte(a.figures, p.Decimal) >= 0:
		if a.unit == "€" && p.Decimal == '.' { // Those who count in euros mostly mean thousands.
			return Literal{Remark: UnclearMark}
		}
	case p.Grouping == Unclear:
		return Literal{Remark: UnclearMark}
	case p.Grouping == Assumed:
		l.Remark = Thousands
	}
	if a.plus && !a.decorated() && p.code == "" && allDigits(a.figures) { // a telephone number
		return Literal{Remark: Identifier}
	}
	// Excel takes both 15 and 0.15 for 15% there.
	if x, _ := l.Float(); p.code != "" && !a.decorated() && math.Abs(x) >= 1 && numfmt.IsPercent(p.code) {
		x, _ = strconv.ParseFloat(numfmt.Plain(x/100), 64)
		return Literal{Value: book.NumberValue(x), Remark: Percentage}
	}
	return l
}

// padded reads figures such as 007 or 555-0100 if the cell's format shows a number just so.
func (p parser) padded(text string) Literal {
	if p.code == "" || numfmt.IsDate(p.code) {
		return Literal{}
	}
	figures := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !strings.ContainsRune(digits+".", r) }), "")
	x, err := strconv.ParseFloat(figures, 64)
	if err != nil || len(figures) > maxDigits || numfmt.New(p.epoch).Format(x, p.code) != text {
		return Literal{}
	}
	return Literal{Value: book.NumberValue(x)}
}

// fraction reads 1 1/2, and in a cell for fractions 1/2, which elsewhere may be a date.
func (p parser) fraction(text string) Literal {
	text, negative := cutMinus(text)
	whole, part, mixed := strings.Cut(text, " ")
	if !mixed {
		whole, part = "0", text
	}
	over, under, _ := strings.Cut(part, "/")
	if !allDigits(whole) || !allDigits(over) || !allDigits(under) || len(text) > maxDigits {
		return Literal{}
	}
	x := float64(figure(over)) / float64(figure(under))
	if figure(under) == 0 || !numfmt.IsFraction(p.code) && (!mixed || x >= 1 || len(under) > 2) {
		return Literal{}
	}
	if x += float64(figure(whole)); negative {
		x = -x
	}
	return Literal{Value: book.NumberValue(x), Code: "# ??/??"}
}

const digits = "0123456789"

func allDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

// figure is the number that some digits spell, or 0.
func figure(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}
