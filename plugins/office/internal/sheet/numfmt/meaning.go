package numfmt

import (
	"strings"
	"unicode"
)

// The codes that Paddock gives to dates and times.
const (
	Date     = "yyyy-mm-dd"
	DateTime = "yyyy-mm-dd hh:mm"
	Time     = "hh:mm"
	Elapsed  = "[h]:mm"
)

func symbols(code string) string { return sections(code)[0].symbols }

// IsGeneral reports whether the code is that of a cell with no format.
func IsGeneral(code string) bool { return code == "" || strings.EqualFold(code, General) }

// IsText reports whether the code makes a cell keep what is typed as text.
func IsText(code string) bool {
	return strings.Contains(code, "@") && !strings.Contains(code, ";") && symbols(code) == ""
}

// IsDate reports whether the code shows a date or a time.
func IsDate(code string) bool { return strings.ContainsAny(symbols(code), "ymdhs") }

// HasDay reports whether the code shows some part of a date, and not just a time.
func HasDay(code string) bool { return strings.ContainsAny(symbols(code), "yd") }

// HasTime reports whether the code shows a time, with a date or without.
func HasTime(code string) bool { return strings.ContainsAny(symbols(code), "hs") }

// StartsAtMinutes reports whether the code shows a time without its hours.
func StartsAtMinutes(code string) bool {
	return HasTime(code) && strings.Trim(symbols(code), "ms0") == ""
}

// IsPercent reports whether the code shows a number as a percentage.
func IsPercent(code string) bool { return strings.Contains(symbols(code), "%") }

// IsFraction reports whether the code shows a number as a fraction.
func IsFraction(code string) bool {
	return !IsDate(code) && strings.Contains(sections(code)[0].mask, "/")
}

// Unit is the text that the code puts beside a number, such as $ or kg.
func Unit(code string) string {
	mask := strings.Map(func(r rune) rune {
		if strings.ContainsRune(slots+".,%/+-()"+generalMark, r) {
			return -1
		}
		return r
	}, sections(code)[0].mask)
	return strings.TrimSpace(reveal(mask))
}

// Order is the order of the day and the month in a date such as 01/02/2024.
type Order uint8

// The orders.
const (
	EitherOrder Order = iota
	DayFirst
	MonthFirst
)

// OrderOf is the order in which the code shows a date in figures. One that starts
// with the year or names the month settles nothing.
func OrderOf(code string) Order {
	s := symbols(code)
	day, month := strings.LastIndexByte(s, 'd'), strings.IndexByte(s, 'm')
	switch {
	case day < 0, month < 0, s[0] == 'y', strings.Contains(s, "mmm"):
		return EitherOrder
	case day < month:
		return DayFirst
	}
	return MonthFirst
}

// Suits reports whether a cell can keep its own format for a value that wants
// another. It cannot if that would hide that the value is a date, a time, a
// percentage or money, or would show it in another currency.
func Suits(own, wanted string) bool {
	switch {
	case HasDay(wanted):
		return HasDay(own)
	case strings.HasPrefix(wanted, "[h]"):
		return HasTime(own) && (strings.HasPrefix(own, "[") || StartsAtMinutes(own))
	case HasTime(wanted):
		return HasTime(own)
	case IsPercent(wanted):
		return IsPercent(own)
	case currency(wanted) != "":
		return !IsGeneral(own) && !IsDate(own) && !IsPercent(own) && (Unit(own) == "" || currency(own) == currency(wanted))
	}
	return true
}

func currency(code string) string {
	return strings.TrimFunc(Unit(code), func(r rune) bool { return !unicode.Is(unicode.Sc, r) })
}
