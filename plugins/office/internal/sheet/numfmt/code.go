package numfmt

import (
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

// A section is one of a code's parts, for positive, negative and zero values.
type section struct {
	code string
	// text is what the section prints if it has no placeholder for digits or
	// dates, with generalMark where it asks for the General format.
	text string
	// symbols holds the placeholders, in lower case.
	symbols     string
	conditional bool
}

const generalMark = "\x00"

func sections(code string) []section {
	all := make([]section, 1, 4)
	for code != "" {
		s := &all[len(all)-1]
		r, size := utf8.DecodeRuneInString(code)
		rest := code[size:]
		switch {
		case r == ';':
			all = append(all, section{})
		case r == '"':
			var quoted string
			quoted, rest, _ = strings.Cut(rest, `"`)
			s.text += quoted
		case r == '[':
			var inside string
			inside, rest, _ = strings.Cut(rest, "]")
			s.bracket(inside)
		case r == '\\' || r == '_' || r == '*': // a literal, a gap as wide as it, a fill
			_, size = utf8.DecodeRuneInString(rest)
			if r == '\\' {
				s.text += rest[:size]
			}
			rest = rest[size:]
		case len(code) >= len(General) && strings.EqualFold(code[:len(General)], General):
			s.text, rest = s.text+generalMark, code[len(General):]
		case r == '@':
			s.text += generalMark
		case strings.ContainsRune("0#?%ymdhsegYMDHSEG", r):
			s.symbols += strings.ToLower(string(r))
		default:
			s.text += string(r)
		}
		if r != ';' {
			s.code += code[:len(code)-len(rest)]
		}
		code = rest
	}
	return all
}

// bracket reads a currency, a condition, an elapsed time or a colour.
func (s *section) bracket(inside string) {
	switch lower := strings.ToLower(inside); {
	case inside == "":
	case inside[0] == '$':
		currency, _, _ := strings.Cut(inside[1:], "-")
		s.text += currency
	case strings.ContainsAny(inside[:1], "<>="):
		s.conditional = true
	case strings.Trim(lower, "hms") == "":
		s.symbols += lower
	}
}

// IsDate reports whether the code shows a date or a time.
func IsDate(code string) bool { return strings.ContainsAny(sections(code)[0].symbols, "ymdhs") }

// HasDay reports whether the code shows some part of a date, and not just a time.
func HasDay(code string) bool { return strings.ContainsAny(sections(code)[0].symbols, "yd") }

// IsPercent reports whether the code shows a number as a percentage.
func IsPercent(code string) bool { return strings.Contains(sections(code)[0].symbols, "%") }
