package numfmt

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// General is the format of a cell that has none.
const General = "General"

// Builtin gives the code that a workbook means by an id that it does not define.
// The dates that follow the reader's locale come as ISO dates, which nobody can
// take for another day.
func Builtin(id int) string {
	switch {
	case id >= 0 && id < len(builtin) && builtin[id] != "":
		return builtin[id]
	case id >= 32 && id <= 35: // The rest are for East Asian locales.
		return "h:mm:ss"
	case id >= 27 && id <= 36, id >= 50 && id <= 58:
		return builtin[14]
	}
	return General
}

var builtin = [...]string{
	1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00",
	5: `"$"#,##0_);\("$"#,##0\)`, 6: `"$"#,##0_);\("$"#,##0\)`,
	7: `"$"#,##0.00_);\("$"#,##0.00\)`, 8: `"$"#,##0.00_);\("$"#,##0.00\)`,
	9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
	14: "yyyy-mm-dd", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy",
	18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm",
	37: `#,##0_);\(#,##0\)`, 38: `#,##0_);\(#,##0\)`, 39: `#,##0.00_);\(#,##0.00\)`, 40: `#,##0.00_);\(#,##0.00\)`,
	41: `#,##0_);\(#,##0\);"-"`, 42: `"$"#,##0_);"$"\(#,##0\);"$-"`,
	43: `#,##0.00_);\(#,##0.00\);"-"`, 44: `"$"#,##0.00_);"$"\(#,##0.00\);"$-"`,
	45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0", 49: "@",
}

// A section is one of a code's parts: for positive, negative and zero values, or
// for those that meet its condition.
type section struct {
	code string // without the condition
	// mask is what the section prints, with slots for digits, generalMark where it
	// asks for the General format, and its literal text disguised.
	mask string
	// symbols holds the placeholders, in lower case.
	symbols string
	// The condition is that a value compares to bound in one of these ways: <, = and >.
	comparison string
	bound      float64
}

const generalMark = "\x00"

// disguise moves the characters that mean something in a mask to a private range.
func disguise(literal string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(slots+".,%/Ee", r) {
			return privateRange + r
		}
		return r
	}, literal)
}

func reveal(shown string) string {
	return strings.Map(func(r rune) rune {
		if r >= privateRange && r < privateRange+utf8.RuneSelf {
			return r - privateRange
		}
		return r
	}, shown)
}

const privateRange = 0x10FF00

// sections leaves out the one for text.
func sections(code string) []section {
	all := make([]section, 1, 4)
	for code != "" {
		if code[0] == ';' {
			all, code = append(all, section{}), code[1:]
		} else {
			code = all[len(all)-1].take(code)
		}
	}
	if last := len(all) - 1; last > 0 && all[last].symbols == "" && strings.Contains(all[last].code, "@") {
		return all[:last]
	}
	return all
}

// take reads the first element of a code, and returns the rest.
func (s *section) take(code string) string {
	r, size := utf8.DecodeRuneInString(code)
	inside, rest := "", code[size:]
	switch {
	case r == '"':
		inside, rest, _ = strings.Cut(rest, `"`)
		s.mask += disguise(inside)
	case r == '[':
		inside, rest, _ = strings.Cut(rest, "]")
		if bound := strings.TrimLeft(inside, "<=>"); bound != inside {
			s.comparison = strings.TrimSuffix(inside, bound)
			s.bound, _ = strconv.ParseFloat(strings.TrimSpace(bound), 64)
			return rest
		}
		s.bracket(inside)
	case r == '\\' || r == '_' || r == '*': // a literal, a gap as wide as it, a fill
		_, size = utf8.DecodeRuneInString(rest)
		if r == '\\' {
			s.mask += disguise(rest[:size])
		}
		rest = rest[size:]
	case len(code) >= len(General) && strings.EqualFold(code[:len(General)], General):
		s.mask, rest = s.mask+generalMark, code[len(General):]
	case r == '@':
		s.mask += generalMark
	case (r == 'E' || r == 'e') && strings.IndexAny(rest, "+-") == 0:
		s.mask, rest = s.mask+code[:2], code[2:]
	case strings.ContainsRune("ymdhsegYMDHSEG", r):
		s.mask += disguise(string(r))
		s.symbols += strings.ToLower(string(r))
	case strings.ContainsRune(slots+"%", r):
		s.mask += string(r)
		s.symbols += string(r)
	default:
		s.mask += string(r)
	}
	s.code += code[:len(code)-len(rest)]
	return rest
}

// bracket reads a currency, an elapsed time or a colour.
func (s *section) bracket(inside string) {
	if currency, ok := strings.CutPrefix(inside, "$"); ok {
		currency, _, _ = strings.Cut(currency, "-")
		s.mask += disguise(currency)
	} else if lower := strings.ToLower(inside); strings.Trim(lower, "hms") == "" {
		s.symbols += lower
	}
}

func (s *section) admits(x float64) bool {
	return strings.IndexByte(s.comparison, "<=>"[cmp.Compare(x, s.bound)+1]) >= 0
}

// choose gives the section for x, and the value that it shows: a section that is
// only for negative numbers writes its own sign.
func choose(all []section, x float64) (section, float64) {
	for i, s := range all {
		if s.comparison == "" && i < len(all)-1 && i < 2 {
			s.comparison = [...]string{">", "<"}[i]
			if len(all) == 2 {
				s.comparison = ">="
			}
		}
		if s.comparison != "" && !s.admits(x) {
			continue
		}
		below := s.comparison != "" && !s.admits(0) && !s.admits(math.MaxFloat64)
		leftOver := i == 1 && s.comparison == "" && (all[0].comparison == "" || all[0].admits(0) && all[0].admits(math.MaxFloat64))
		if x < 0 && (below || leftOver) {
			x = -x
		}
		return s, x
	}
	return section{}, x
}
