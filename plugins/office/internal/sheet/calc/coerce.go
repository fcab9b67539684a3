package calc

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func (c *Calculator) toNumber(v Value) float64 {
	if v.sound().kind != textual {
		return v.num
	}
	x, read := c.calendar.readNumber(v.text)
	vouch(read != perhaps)
	require(read == yes, errValue)
	return x
}

func toText(v Value) string {
	switch v.sound().kind {
	case numeric:
		return spell(v.num)
	case logical:
		return strings.ToUpper(strconv.FormatBool(v.num != 0))
	}
	return v.text
}

func toBool(v Value) bool {
	if v.sound().kind != textual {
		return v.num != 0
	}
	b, ok := readBool(v.text)
	require(ok, errValue)
	return b
}

func readBool(s string) (b, ok bool) {
	b = strings.EqualFold(s, "TRUE")
	return b, b || strings.EqualFold(s, "FALSE")
}

// spell writes a number as & does: to 15 digits, and with a power of ten only if
// it would take more than 20 characters without.
func spell(x float64) string {
	x = significant(x)
	if plain := strconv.FormatFloat(x, 'f', -1, 64); len(strings.TrimPrefix(plain, "-")) <= 20 {
		return plain
	}
	return strconv.FormatFloat(x, 'E', -1, 64)
}

// significant rounds to the 15 digits that Excel shows, compares and rounds by.
func significant(x float64) float64 {
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return x
	}
	return shifted(x, 0)
}

// shifted gives x to 15 digits, times a power of ten, with no error from the product.
func shifted(x float64, power int) float64 {
	digits, written, ok := strings.Cut(strconv.FormatFloat(x, 'e', 14, 64), "e")
	if !ok {
		return x
	}
	exponent, _ := strconv.Atoi(written)
	y, _ := strconv.ParseFloat(digits+"e"+strconv.Itoa(exponent+power), 64)
	return y
}

// compare orders two values as < does. A blank is the other's 0, "" or FALSE.
func compare(a, b Value) int {
	if a.isEmpty() {
		a.kind = b.kind
	} else if b.isEmpty() {
		b.kind = a.kind
	}
	if a.kind == numeric && b.kind == numeric && math.Abs(a.num-b.num) <= 1e-14*math.Abs(a.num) {
		return cmp.Compare(significant(a.num), significant(b.num))
	}
	return order(a, b)
}

// order is the order of sorting and searching, in which all of a number's bits count.
func order(a, b Value) int {
	switch {
	case a.kind != b.kind:
		return cmp.Compare(a.kind, b.kind)
	case a.kind == textual:
		return collate(a.text, b.text)
	}
	return cmp.Compare(a.num, b.num)
}

// same reports whether order is 0, which is certain for text in any script.
func same(a, b Value) bool {
	return a.kind == b.kind && a.num == b.num && strings.EqualFold(a.text, b.text)
}

// alphabet is the order that Excel documents for sorting.
const alphabet = " !\"#$%&()*,./:;?@[\\]^_`{|}~+<=>0123456789abcdefghijklmnopqrstuvwxyz"

// collate orders text without regard to case. Accents, hyphens and apostrophes
// only break ties. The order of other scripts is not vouched for.
func collate(a, b string) int {
	if strings.EqualFold(a, b) {
		return 0
	}
	a, b = norm.NFD.String(a), norm.NFD.String(b)
	for restA, restB := a, b; restA != "" || restB != ""; {
		var x, y rune
		x, restA = nextLetter(restA)
		y, restB = nextLetter(restB)
		if x == y {
			continue
		}
		if x == 0 || y == 0 {
			return cmp.Compare(x, y)
		}
		i, j := strings.IndexRune(alphabet, x), strings.IndexRune(alphabet, y)
		vouch(i >= 0 && j >= 0)
		return cmp.Compare(i, j)
	}
	vouch(len(a) != len(b))
	return cmp.Compare(len(a), len(b))
}

// nextLetter gives the first character that counts in sorting, or 0.
func nextLetter(s string) (rune, string) {
	for i, r := range s {
		if r != '-' && r != '\'' && (r < utf8.RuneSelf || !unicode.Is(unicode.Mn, r)) {
			_, size := utf8.DecodeRuneInString(s[i:])
			return unicode.ToLower(r), s[i+size:]
		}
	}
	return 0, ""
}
