package calc

import (
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

const (
	secondsPerDay = 24 * 60 * 60
	// leapDay is 29 February 1900, which never was, but which the 1900 system counts.
	leapDay = 60
	// unixDay is 1 January 1970 in the 1900 system, and lastDay1900 is 31 December 9999.
	unixDay, lastDay1900 = 25569, 2958465
)

// A calendar counts days as a workbook's date system does.
type calendar numfmt.Epoch

type date struct{ year, month, day int }

// offset is the calendar's day 0 in the 1900 system.
func (cal calendar) offset() int {
	if numfmt.Epoch(cal) == numfmt.From1904 {
		return 1462
	}
	return 0
}

func (cal calendar) firstYear() int { return 1900 + cal.offset()/365 }

func (cal calendar) lastDay() int { return lastDay1900 - cal.offset() }

// serial counts on past the end of a month or a year.
func (cal calendar) serial(year, month, day int) int {
	start := int(time.Date(year, time.Month(month), 1, 0, 0, 0, 0, time.UTC).Unix()/secondsPerDay) + unixDay
	if start <= leapDay {
		start--
	}
	return start + day - 1 - cal.offset()
}

func (cal calendar) date(serial int) date {
	switch serial += cal.offset(); {
	case serial == 0:
		return date{1900, 1, 0}
	case serial == leapDay:
		return date{1900, 2, 29}
	case serial < leapDay:
		serial++
	}
	year, month, day := time.Unix(int64(serial-unixDay)*secondsPerDay, 0).UTC().Date()
	return date{year, int(month), day}
}

func (cal calendar) daysIn(year, month int) int {
	return cal.serial(year, month+1, 1) - cal.serial(year, month, 1)
}

// weekday counts from 0 for Monday.
func (cal calendar) weekday(serial int) int { return (serial + cal.offset() + 5 + 7) % 7 }

// checked gives a day as a result, if the calendar has it.
func (cal calendar) checked(serial int) Value {
	require(serial >= 0 && serial <= cal.lastDay(), errNum)
	return integer(serial)
}
