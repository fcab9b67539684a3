package calc

import (
	"math"
	"slices"
	"strings"
)

var dates = family{
	"TODAY": def("", func(c *call) Value { return number(math.Floor(c.moment())) }).with(volatile),
	"NOW":   def("", func(c *call) Value { return number(c.moment()) }).with(volatile),
	"DATE": def("nnn", func(c *call) Value {
		year := c.whole(0)
		require(c.num(0) >= 0 && year <= 9999, errNum)
		vouch(math.Abs(c.num(1)) < 1<<15 && math.Abs(c.num(2)) < 1<<15)
		if year < 1900 {
			year += 1900
		}
		require(c.calendar.serial(year, c.floor(1), 1) <= c.calendar.lastDay(), errNum)
		return c.calendar.checked(c.calendar.serial(year, c.floor(1), c.floor(2)))
	}),
	"TIME": def("nnn", func(c *call) Value {
		seconds := c.whole(0)*3600 + c.whole(1)*60 + c.whole(2)
		require(seconds >= 0 && max(c.whole(0), c.whole(1), c.whole(2)) < 1<<15, errNum)
		return number(float64(seconds%secondsPerDay) / secondsPerDay)
	}),
	"DATEVALUE": def("v", func(c *call) Value {
		day, _ := c.written()
		vouch(day > 0)
		return integer(day)
	}),
	"TIMEVALUE": def("v", func(c *call) Value {
		_, fraction := c.written()
		return number(math.Mod(fraction, 1))
	}),

	"YEAR":   def("n", func(c *call) Value { return integer(c.date(0).year) }),
	"MONTH":  def("n", func(c *call) Value { return integer(c.date(0).month) }),
	"DAY":    def("n", func(c *call) Value { return integer(c.date(0).day) }),
	"HOUR":   def("n", func(c *call) Value { return integer(c.seconds(0) / 3600 % 24) }),
	"MINUTE": def("n", func(c *call) Value { return integer(c.seconds(0) / 60 % 60) }),
	"SECOND": def("n", func(c *call) Value { return integer(c.seconds(0) % 60) }),

	"WEEKDAY":    def("n|n", weekday),
	"WEEKNUM":    def("d|d", weekNumber),
	"ISOWEEKNUM": def("n", func(c *call) Value { return c.isoWeek(c.day(0)) }),

	"EDATE":    monthsLater(func(d date) int { return d.day }),
	"EOMONTH":  monthsLater(func(date) int { return 31 }),
	"DAYS":     def("nn", func(c *call) Value { return integer(c.day(0) - c.day(1)) }),
	"DAYS360":  def("nn|b", days360),
	"DATEDIF":  def("nnt", dateDifference),
	"YEARFRAC": def("dd|d", yearFraction),

	"NETWORKDAYS":      def("dd|g", func(c *call) Value { return c.workweek(Value{kind: omitted}, c.arg(2)).count(c.day(0), c.day(1)) }),
	"NETWORKDAYS.INTL": def("dd|vg", func(c *call) Value { return c.workweek(c.arg(2), c.arg(3)).count(c.day(0), c.day(1)) }),
	"WORKDAY":          def("dd|g", func(c *call) Value { return c.workweek(Value{kind: omitted}, c.arg(2)).after(c.day(0), c.floor(1)) }),
	"WORKDAY.INTL":     def("dd|vg", func(c *call) Value { return c.workweek(c.arg(2), c.arg(3)).after(c.day(0), c.floor(1)) }),
}

// moment is the local time at which the calculation began.
func (c *call) moment() float64 {
	t := c.now
	return float64(c.calendar.serial(t.Year(), int(t.Month()), t.Day())) + float64(t.Hour()*3600+t.Minute()*60+t.Second())/secondsPerDay
}

// floor reads a whole number. Which way a negative fraction goes differs between functions.
func (c *call) floor(i int) int {
	vouch(c.num(i) >= 0 || c.num(i) == math.Trunc(c.num(i)))
	return c.whole(i)
}

// seconds reads a moment, to the nearest second.
func (c *call) seconds(i int) int {
	require(c.num(i) >= 0 && c.num(i) < float64(c.calendar.lastDay()+1), errNum)
	return int(math.Round(c.num(i) * secondsPerDay))
}

func (c *call) day(i int) int {
	day := c.seconds(i) / secondsPerDay
	vouch(day == c.whole(i)) // Some functions round the last half second up to the next day.
	return day
}

func (c *call) date(i int) date { return c.calendar.date(c.day(i)) }

// written reads the text of a date or a time.
func (c *call) written() (day int, fraction float64) {
	s := strings.Trim(c.str(0), " ")
	day, fraction, ok := c.calendar.readMoment(s)
	_, read := c.calendar.readNumber(s)
	vouch(ok || read != perhaps)
	require(ok, errValue)
	return day, fraction
}

// weekStart gives the weekday with which a numbering of WEEKDAY or WEEKNUM begins.
func weekStart(numbering int) int {
	switch numbering {
	case 1:
		return 6
	case 2:
		return 0
	}
	require(numbering >= 11 && numbering <= 17, errNum)
	return numbering - 11
}

func weekday(c *call) Value {
	day, numbering := c.calendar.weekday(c.day(0)), c.wholeOr(1, 1)
	if numbering == 3 {
		return integer(day)
	}
	return integer((day-weekStart(numbering)+7)%7 + 1)
}

func weekNumber(c *call) Value {
	day, numbering := c.day(0), c.option(1, 1)
	if numbering == 21 {
		return c.isoWeek(day)
	}
	vouch(day > 0)
	newYear := c.calendar.serial(c.date(0).year, 1, 1)
	return integer((day-newYear+(c.calendar.weekday(newYear)-weekStart(numbering)+7)%7)/7 + 1)
}

func (c *call) isoWeek(day int) Value {
	thursday := day - c.calendar.weekday(day) + 3
	vouch(thursday > 0)
	return integer((thursday-c.calendar.serial(c.calendar.date(thursday).year, 1, 1))/7 + 1)
}

func monthsLater(dayOf func(date) int) *function {
	return def("dd", func(c *call) Value {
		require(c.given(0) && c.given(1), errNA)
		d := c.date(0)
		d.month += c.whole(1)
		serial := c.calendar.serial(d.year, d.month, min(dayOf(d), c.calendar.daysIn(d.year, d.month)))
		vouch(serial+c.calendar.offset() != leapDay && serial != 0)
		return c.calendar.checked(serial)
	})
}

func (c *call) endsFebruary(d date) bool {
	return d.month == 2 && d.day == c.calendar.daysIn(d.year, 2)
}

func thirtyDayMonths(a, b date) int {
	return (b.year-a.year)*360 + (b.month-a.month)*30 + b.day - a.day
}

func days360(c *call) Value {
	a, b := c.date(0), c.date(1)
	if a.day == 31 || !c.flag(2) && c.endsFebruary(a) {
		a.day = 30
	}
	if b.day == 31 && (c.flag(2) || a.day == 30) {
		b.day = 30
	}
	return integer(thirtyDayMonths(a, b))
}

func dateDifference(c *call) Value {
	require(c.day(0) <= c.day(1), errNum)
	a, b := c.date(0), c.date(1)
	months := (b.year-a.year)*12 + b.month - a.month
	if b.day < a.day {
		months--
	}
	switch strings.ToUpper(c.str(2)) {
	case "D":
		return integer(c.day(1) - c.day(0))
	case "M":
		return integer(months)
	case "Y":
		return integer(months / 12)
	case "YM":
		return integer(months % 12)
	case "MD":
		vouch(a.day <= c.calendar.daysIn(a.year, a.month+months)) // Excel documents that it goes wrong here.
		return integer(c.day(1) - c.calendar.serial(a.year, a.month+months, a.day))
	case "YD": // The leap days of the first and of the last year must agree.
		years := months / 12
		days := c.day(1) - c.calendar.serial(a.year+years, a.month, a.day)
		vouch(days == c.calendar.serial(b.year-years, b.month, b.day)-c.day(0))
		return integer(days)
	}
	return errNum
}

func yearFraction(c *call) Value {
	require(c.given(0) && c.given(1), errNA)
	from, to := min(c.day(0), c.day(1)), max(c.day(0), c.day(1))
	a, b := c.calendar.date(from), c.calendar.date(to)
	require(c.num(2) >= 0, errNum)
	switch c.whole(2) {
	case 0:
		if b.day == 31 && a.day >= 30 || c.endsFebruary(a) && c.endsFebruary(b) {
			b.day = 30
		}
		if a.day == 31 || c.endsFebruary(a) {
			a.day = 30
		}
	case 1:
		vouch(a.year > 1900)
		return number(float64(to-from) / c.yearLength(from, to))
	case 2:
		return number(float64(to-from) / 360)
	case 3:
		return number(float64(to-from) / 365)
	case 4:
		a.day, b.day = min(a.day, 30), min(b.day, 30)
	default:
		return errNum
	}
	return number(float64(thirtyDayMonths(a, b)) / 360)
}

// yearLength is the mean length of the years that a period touches, unless it
// runs from one year into the next and lasts a year at most.
func (c *call) yearLength(from, to int) float64 {
	cal := c.calendar
	a, b := cal.date(from), cal.date(to)
	if b.year != a.year+1 || b.month*100+b.day > a.month*100+a.day {
		return float64(cal.serial(b.year+1, 1, 1)-cal.serial(a.year, 1, 1)) / float64(b.year-a.year+1)
	}
	for _, year := range []int{a.year, b.year} {
		if leap := cal.serial(year, 2, 29); cal.daysIn(year, 2) == 29 && from <= leap && leap <= to {
			return 366
		}
	}
	return 365
}

// A workweek tells working days from days off.
type workweek struct {
	*call
	weekend  string // with a 1 for each day off, from Monday on
	holidays map[int]bool
}

func (c *call) workweek(weekend, holidays Value) workweek {
	require(c.given(0) && c.given(1), errNA)
	w := workweek{c, "0000011", map[int]bool{}}
	switch n := int(weekend.num); {
	case weekend.kind == textual:
		w.weekend = weekend.text
		require(len(w.weekend) == 7 && strings.Trim(w.weekend, "01") == "", errValue)
	case weekend.kind != omitted:
		vouch(weekend.kind == numeric)
		require(n >= 1 && n <= 7 || n >= 11 && n <= 17, errNum)
		days := slices.Repeat([]byte("0"), 7)
		if days[(n%10+5)%7] = '1'; n < 10 {
			days[(n+4)%7] = '1'
		}
		w.weekend = string(days)
	}
	for v := range holidays.asGrid().all() {
		if !v.sound().isEmpty() {
			vouch(v.kind != logical && v.num >= 0)
			w.holidays[int(c.toNumber(v))] = true
		}
	}
	return w
}

func (w workweek) works(day int) bool {
	w.step()
	return w.weekend[w.calendar.weekday(day)] == '0' && !w.holidays[day]
}

func (w workweek) count(from, to int) Value {
	n := 0
	for day := min(from, to); day <= max(from, to); day++ {
		if w.works(day) {
			n++
		}
	}
	if from > to {
		n = -n
	}
	return integer(n)
}

func (w workweek) after(day, count int) Value {
	require(w.weekend != "1111111", errValue)
	for direction := max(-1, min(count, 1)); count != 0; {
		day += direction
		if w.calendar.checked(day); w.works(day) {
			count -= direction
		}
	}
	return integer(day)
}
