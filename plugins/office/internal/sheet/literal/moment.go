package literal

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

const secondsInDay = 24 * 60 * 60

// moment reads a date, a time, or both.
func (p parser) moment(text string) Literal {
	text, c, ok := cutClock(text)
	switch {
	case !ok:
		return Literal{}
	case text == "":
		return p.timeAlone(c)
	case c.seconds >= secondsInDay:
		return Literal{}
	}
	day, l := p.day(text)
	if day.IsZero() {
		return l
	}
	serial, ok := p.epoch.Serial(day.Add(time.Duration(c.seconds * float64(time.Second))))
	if !ok {
		return Literal{}
	}
	if l.Value = book.NumberValue(serial); c.code != "" {
		l.Code += " " + c.code
	}
	return l
}

func (p parser) timeAlone(c clock) Literal {
	switch {
	case c.code == numfmt.Time && numfmt.StartsAtMinutes(p.code):
		return Literal{Value: book.NumberValue(c.seconds / 60 / secondsInDay), Code: "mm:ss"}
	case c.seconds >= secondsInDay:
		c.code = "[h]" + strings.TrimLeft(c.code, "h")
	}
	return Literal{Value: book.NumberValue(c.seconds / secondsInDay), Code: c.code}
}

// A clock is a time of day or a duration, with the code that shows it.
type clock struct {
	seconds float64
	code    string
}

var clockPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(.*\d)(?:T|,?\pZ+(?:at )?))?(\d{1,4})(?::([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)?(?:\pZ?([AaPp])\.?[Mm]\.?)?$`)
})

// cutClock takes a time off the end of text, if one is there. It fails for one that cannot be.
func cutClock(text string) (rest string, c clock, ok bool) {
	if !strings.Contains(text, ":") && !strings.ContainsAny(text[len(text)-1:], "mM.") {
		return text, clock{}, true
	}
	match := clockPattern().FindStringSubmatch(text)
	if match == nil {
		return text, clock{}, true
	}
	hours, seconds, half := figure(match[2]), match[4], strings.ToLower(match[5])
	c.seconds, _ = strconv.ParseFloat(cmp.Or(seconds, "0"), 64)
	if c.code = numfmt.Time; seconds != "" {
		c.code += ":ss"
	}
	if _, decimals, _ := strings.Cut(seconds, "."); strings.Trim(decimals, "0") != "" {
		c.code += "." + "000"[:min(len(decimals), 3)]
	}
	ok = half == "" || hours >= 1 && hours <= 12
	if half != "" {
		hours, c.code = hours%12+12*strings.Count(half, "p"), c.code[1:]+" AM/PM"
	}
	c.seconds += float64(hours*3600 + figure(match[3])*60)
	return match[1], c, ok
}

// day reads a date that has its year. The Literal has its Code, or else a Remark.
func (p parser) day(text string) (time.Time, Literal) {
	f := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" \u00a0,./-年月日", r) })
	if len(f) == 4 && named(f[0], 0, 6, func(n int) string { return time.Weekday(n).String() }) >= 0 {
		f = f[1:]
	}
	l := Literal{Code: numfmt.Date}
	switch {
	case len(f) < 2 || len(f) > 3 || text[0] == '-':
		return time.Time{}, Literal{}
	case len(f) == 2 && (len(f[1]) == 4 || strings.Contains(p.code, "mmm-yy") && !strings.Contains(p.code, "d-")):
		return calendar(f[1], month(f[0]), "1"), Literal{Code: "mmm yyyy"}
	case len(f) == 2:
		return time.Time{}, Literal{}
	case month(f[0]) > 0:
		return calendar(f[2], month(f[0]), f[1]), l
	case month(f[1]) > 0 && len(f[0]) == 4 && allDigits(f[0]):
		return calendar(f[0], month(f[1]), f[2]), l
	case month(f[1]) > 0:
		return calendar(f[2], month(f[1]), f[0]), l
	case !allDigits(f[0]+f[1]+f[2]) || len(f[1]) > 2:
		return time.Time{}, Literal{}
	case len(f[0]) == 4 && (inFigures(text, f) != "" || strings.HasSuffix(text, "日")):
		return calendar(f[0], figure(f[1]), f[2]), l
	}
	return p.dayInFigures(f, inFigures(text, f))
}

// inFigures gives the one mark that parts the fields of a date, if that is all there is to it.
func inFigures(text string, fields []string) string {
	for _, mark := range [...]string{"/", "-", "."} {
		if strings.HasSuffix(text, strings.Join(fields, mark)) {
			return mark
		}
	}
	return ""
}

// dayInFigures reads a date that ends with its year.
func (p parser) dayInFigures(f []string, mark string) (time.Time, Literal) {
	// Outside a cell for dates, 1.2.10 and 10-20-30 are more often a version and a code.
	likely := len(f[2]) == 4 || mark == "/" || mark == "." && len(f[0]+f[1]) == 4 || numfmt.HasDay(p.code)
	if mark == "" || !likely || len(f[0]) > 2 {
		return time.Time{}, Literal{}
	}
	dayFirst, monthFirst := calendar(f[2], figure(f[1]), f[0]), calendar(f[2], figure(f[0]), f[1])
	day := cmp.Or(dayFirst, monthFirst)
	switch {
	case day.IsZero():
		return day, Literal{}
	case p.Order == numfmt.MonthFirst:
		day = monthFirst
	case p.Order == numfmt.DayFirst || mark == ".": // Those who write points put the day first.
		day = dayFirst
	case !monthFirst.IsZero() && !monthFirst.Equal(day):
		day = time.Time{}
	}
	if day.IsZero() {
		return day, Literal{Remark: UnclearOrder}
	}
	return day, Literal{Code: numfmt.Date}
}

func month(word string) int {
	return named(word, 1, 12, func(n int) string { return time.Month(n).String() })
}

// named finds the number whose English name or its short form is the word, or is -1.
func named(word string, first, last int, name func(int) string) int {
	for n := first; n <= last && len(word) >= 3; n++ {
		if full := name(n); len(word) <= len(full) && strings.EqualFold(word, full[:len(word)]) && (len(word) == 3 || word == "sept" || len(word) == len(full)) {
			return n
		}
	}
	return -1
}

// calendar is the day with this year of two or four digits, or zero if there is none.
func calendar(year string, month int, day string) time.Time {
	for _, ordinal := range [...]string{"st", "nd", "rd", "th"} {
		day = strings.TrimSuffix(day, ordinal)
	}
	if !allDigits(year) || len(year) != 2 && len(year) != 4 || !allDigits(day) || len(day) > 2 {
		return time.Time{}
	}
	y := figure(year)
	if len(year) == 2 {
		y = 1930 + (y+70)%100 // as Excel does
	}
	t := time.Date(y, time.Month(month), figure(day), 0, 0, 0, 0, time.UTC)
	if int(t.Month()) != month || t.Day() != figure(day) {
		return time.Time{}
	}
	return t
}
