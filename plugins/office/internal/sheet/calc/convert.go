package calc

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

var conversions = family{
	"VALUE": def("v", func(c *call) Value {
		require(c.args[0].kind != logical, errValue)
		return number(c.toNumber(c.args[0]))
	}),
	"NUMBERVALUE": def("t|tt", numberValue),
	"TEXT":        def("vt", formatted),
	"FIXED": def("n|nb", func(c *call) Value {
		if c.flag(2) {
			return c.fixed("0", "#")
		}
		return c.fixed("#,##0", "#")
	}),
	"DOLLAR": def("n|n", func(c *call) Value { return c.fixed("$#,##0", "#;(#)") }),
	"ROMAN":  def("n", roman),

	// Outside Latin-1, the codes depend on the system.
	"CHAR": def("n", func(c *call) Value {
		require(c.whole(0) >= 1 && c.whole(0) <= 255, errValue)
		vouch(c.whole(0) < utf8.RuneSelf || c.whole(0) >= 0xa0)
		return text(string(rune(c.whole(0))))
	}),
	"CODE": def("t", func(c *call) Value {
		r := firstCharacter(c.str(0))
		vouch(r < utf8.RuneSelf || r >= 0xa0 && r <= 0xff)
		return integer(r)
	}),
	"UNICHAR": def("n", func(c *call) Value {
		require(c.whole(0) >= 1 && c.whole(0) <= utf8.MaxRune, errValue)
		vouch(utf8.ValidRune(rune(c.whole(0))) && c.whole(0)&0xfffe != 0xfffe)
		return text(string(rune(c.whole(0))))
	}),
	"UNICODE": def("t", func(c *call) Value { return integer(firstCharacter(c.str(0))) }),
}

func firstCharacter(s string) int {
	require(s != "", errValue)
	r, _ := utf8.DecodeRuneInString(s)
	return int(r)
}

func numberValue(c *call) Value {
	marks := []string{".", ","}
	for i := range marks {
		if c.given(i + 1) {
			marks[i] = string(rune(firstCharacter(c.str(i + 1))))
		}
	}
	vouch(marks[0] != marks[1] || !c.given(2))
	whole, fraction, _ := strings.Cut(strings.ReplaceAll(c.str(0), " ", ""), marks[0])
	require(!strings.Contains(fraction, marks[0]) && !strings.Contains(fraction, marks[1]), errValue)
	if whole = strings.ReplaceAll(whole, marks[1], ""); fraction != "" {
		vouch(!strings.ContainsAny(whole+fraction, ".,"))
		whole += "." + fraction
	} else {
		vouch(!strings.ContainsAny(whole, ".,"))
	}
	if c.str(0) == "" {
		return number(0)
	}
	return number(c.toNumber(text(whole)))
}

// fixed formats the first argument with as many decimals as the second asks for.
// Each # of the layout stands for the digits.
func (c *call) fixed(whole, layout string) Value {
	decimals := c.option(1, 2)
	vouch(decimals <= 30 && (c.given(1) || len(c.args) < 2))
	if decimals > 0 {
		whole += "." + strings.Repeat("0", decimals)
	}
	x := round(c.num(0), decimals, math.Round)
	vouch(x != 0 || c.num(0) >= 0)
	return text(c.formats.Format(x, strings.ReplaceAll(layout, "#", whole)))
}

func roman(c *call) Value {
	require(c.num(0) >= 0 && c.whole(0) < 4000, errValue)
	var out strings.Builder
	for i, digit := range fmt.Sprintf("%04d", c.whole(0)) {
		letters := [...]string{"M??", "CDM", "XLC", "IVX"}[i]
		for _, letter := range [...]string{"", "0", "00", "000", "01", "1", "10", "100", "1000", "02"}[digit-'0'] {
			out.WriteByte(letters[letter-'0'])
		}
	}
	return text(out.String())
}
