package calc

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var texts = family{
	"LEN":   def("t", func(c *call) Value { return integer(len(characters(c.str(0)))) }),
	"LEFT":  def("t|n", func(c *call) Value { return substring(c.str(0), 0, c.count(1)) }),
	"RIGHT": def("t|n", func(c *call) Value { return substring(c.str(0), len(characters(c.str(0)))-c.count(1), c.count(1)) }),
	"MID":   def("tnn", func(c *call) Value { return substring(c.str(0), c.position(1), c.count(2)) }),
	"REPLACE": def("tnnt", func(c *call) Value {
		start, s := c.position(1), c.str(0)
		return text(substring(s, 0, start).text + c.str(3) + substring(s, start+c.count(2), len(s)).text)
	}),
	"SUBSTITUTE": def("ttt|n", substitute),
	"REPT": def("tn", func(c *call) Value {
		require(len(characters(c.str(0)))*c.count(1) <= maxText, errValue)
		return text(strings.Repeat(c.str(0), c.count(1)))
	}),

	"UPPER":  mapping(strings.ToUpper),
	"LOWER":  mapping(strings.ToLower),
	"PROPER": mapping(proper),
	"TRIM": mapping(func(s string) string {
		return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r == ' ' }), " ")
	}),
	"CLEAN": mapping(func(s string) string {
		vouch(!strings.ContainsFunc(s, func(r rune) bool { return r >= 0x80 && r < 0xa0 }))
		return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r < ' ' }), "")
	}),

	"EXACT":  def("tt", func(c *call) Value { return boolean(c.str(0) == c.str(1)) }),
	"FIND":   finding(strings.Index),
	"SEARCH": finding(searchText),

	"CONCATENATE": def("(t)", func(c *call) Value { return joinTexts(c.args, "", true) }),
	"CONCAT":      def("(l)", func(c *call) Value { return joinTexts(c.args, "", true) }),
	"TEXTJOIN":    def("gb(l)", func(c *call) Value { return joinTexts(c.args[2:], toText(c.only(0)), c.option(1, 1) == 1) }),
	"TEXTBEFORE":  cutting(func(s string, at []int) string { return s[:at[0]] }),
	"TEXTAFTER":   cutting(func(s string, at []int) string { return s[at[1]:] }),
	"TEXTSPLIT":   def("tg|gb", splitText).with(spills),
	"HYPERLINK":   def("t|v", func(c *call) Value { return c.args[len(c.args)-1] }),
}

// characters gives up on text with emoji and the like, which count as one
// character or as two depending on the workbook's compatibility version.
func characters(s string) []rune {
	runes := []rune(s)
	vouch(!slices.ContainsFunc(runes, func(r rune) bool { return r > 0xffff }))
	return runes
}

// count reads a number of characters, which is 1 unless it is given.
func (c *call) count(i int) int {
	require(c.num(i) >= 0, errValue)
	return c.wholeOr(i, 1)
}

// position reads the place of a character, and counts it from 0.
func (c *call) position(i int) int {
	require(c.wholeOr(i, 1) >= 1, errValue)
	return c.wholeOr(i, 1) - 1
}

func substring(s string, start, count int) Value {
	runes := characters(s)
	clip := func(i int) int { return max(0, min(i, len(runes))) }
	return text(string(runes[clip(start):clip(start+count)]))
}

func mapping(f func(string) string) *function {
	return def("t", func(c *call) Value { return text(f(c.str(0))) })
}

func proper(s string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		change := unicode.ToUpper
		if inWord {
			change = unicode.ToLower
		}
		inWord = unicode.IsLetter(r)
		return change(r)
	}, s)
}

func substitute(c *call) Value {
	s, old, with := c.str(0), c.str(1), c.str(2)
	n := c.position(3) + 1
	if old == "" {
		return text(s)
	}
	parts := strings.Split(s, old)
	switch {
	case len(c.args) == 3:
		vouch(len(parts)*len(with) <= 4*maxText)
		return text(strings.Join(parts, with))
	case n >= len(parts):
		return text(s)
	}
	return text(strings.Join(parts[:n], old) + with + strings.Join(parts[n:], old))
}

// finding takes a search that gives an offset in bytes, or -1.
func finding(search func(s, wanted string) int) *function {
	return def("tt|n", func(c *call) Value {
		runes, start := characters(c.str(1)), c.position(2)
		vouch(c.str(0) != "" || start != len(runes) || start == 0)
		require(start <= len(runes), errValue)
		rest := string(runes[start:])
		at := search(rest, c.str(0))
		require(at >= 0, errValue)
		return integer(start + utf8.RuneCountInString(rest[:at]) + 1)
	})
}

func searchText(s, wanted string) int {
	if pattern := wildcards(wanted, "", ""); pattern != nil {
		return append(pattern.FindStringIndex(s), -1)[0]
	}
	folded := fold(s)
	vouch(len(folded) == len(s))
	return strings.Index(folded, fold(wanted))
}

func joinTexts(args []Value, separator string, skipEmpty bool) Value {
	var parts []string
	length := 0
	for _, arg := range args {
		g := arg.asGrid()
		within := g.shape
		if skipEmpty && (g.rest.kind == blank || g.rest == text("")) {
			within = g.held
		}
		vouch(within.size() <= maxItems)
		for row, col := range within.positions() {
			v := g.at(row, col)
			vouch(v.kind != omitted || arg.kind != gridded) // Is it 0, or nothing?
			if s := toText(v); s != "" || !skipEmpty {
				parts, length = append(parts, s), length+len(s)+len(separator)
				vouch(length <= 4*maxText)
			}
		}
	}
	return text(strings.Join(parts, separator))
}

// cutting takes the function that gives one side of a delimiter's bounds.
func cutting(side func(s string, bounds []int) string) *function {
	return def("tg|nnne", func(c *call) Value {
		s, delimiter, n := c.str(0), toText(c.only(1)), c.option(2, 1)
		vouch(delimiter != "" && max(n, -n, len(characters(delimiter))) <= len(characters(s)))
		vouch(c.num(2) == math.Trunc(c.num(2)) && c.whole(3)&^1 == 0 && c.whole(4)&^1 == 0)
		require(n != 0, errValue)
		pattern := regexp.QuoteMeta(delimiter)
		if c.flag(3) {
			pattern = "(?i)" + pattern
		}
		compiled, err := regexp.Compile(pattern)
		vouch(err == nil)
		found, end := compiled.FindAllStringIndex(s, -1), []int{len(s), len(s)}
		if n < 0 {
			slices.Reverse(found)
			n, end = -n, []int{0, 0}
		}
		if c.flag(4) {
			found = append(found, end)
		}
		if n <= len(found) {
			return text(side(s, found[n-1]))
		}
		require(c.given(5), errNA)
		vouch(c.args[5].kind != blank)
		return c.args[5]
	})
}

func splitText(c *call) Value {
	split := func(s string, delimiter int) []string {
		if !c.given(delimiter) {
			return []string{s}
		}
		vouch(toText(c.only(delimiter)) != "")
		return slices.DeleteFunc(strings.Split(s, toText(c.only(delimiter))), func(part string) bool { return part == "" && c.flag(3) })
	}
	var rows [][]string
	cols := 0
	for _, line := range split(c.str(0), 2) {
		parts := split(line, 1)
		vouch(len(parts) > 0)
		rows, cols = append(rows, parts), max(cols, len(parts))
	}
	vouch(c.str(0) != "" && cols > 0 && (c.given(1) || c.given(2)))
	return array(shape{len(rows), cols}, func(row, col int) Value {
		if col >= len(rows[row]) {
			return errNA
		}
		return text(rows[row][col])
	})
}
