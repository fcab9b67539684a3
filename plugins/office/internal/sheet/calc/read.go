package calc

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// A reading says whether Excel takes a text for a number.
type reading uint8

const (
	no reading = iota
	yes
	perhaps // by its locale, by the year it is now, or by a rule that is not known here
)

var (
	amount = regexp.MustCompile(`^([-+]?)(\$?)(-?)((?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)([eE][-+]?\d{1,2})? ?(%?)$`)
	clock  = regexp.MustCompile(`(?i)(?:^| +)(\d{1,4}):([0-5]?\d)(?::([0-5]?\d(?:\.\d+)?))?(?: ([ap])m)?$`)

	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "1/2/2006", "1-2-2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-January-2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2006", "January 2006",
	}
)

// readNumber reads a number, an amount, a percentage, a date or a time.
func (cal calendar) readNumber(s string) (float64, reading) {
	bare := strings.Trim(s, " ")
	if !mayBeNumber(bare) {
		return 0, no
	}
	if x, ok := readAmount(bare); ok {
		return x, yes
	}
	if day, fraction, ok := cal.readMoment(s); ok {
		return float64(day) + fraction, yes
	}
	// What has no part small enough for a day, a month or an hour is some code.
	parts := strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsDigit(r) })
	if strings.Trim(s, "0123456789-/") == "" && len(parts) > 1 && !slices.ContainsFunc(parts, func(p string) bool { return len(p) <= 2 }) {
		return 0, no
	}
	return 0, perhaps
}

// mayBeNumber is false for text with no digit, or with a word that no number or date has.
func mayBeNumber(s string) bool {
	if !strings.ContainsFunc(s, unicode.IsDigit) {
		return false
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) }) {
		const months = " january february march april may june july august september october november december"
		isMark := !unicode.IsLetter(rune(s[0])) && slices.Contains([]string{"e", "a", "p", "am", "pm"}, word)
		if !isMark && (len(word) < 3 || !strings.Contains(months, " "+word)) {
			return false
		}
	}
	return true
}

func readAmount(s string) (float64, bool) {
	if len(s) > 2 && s[0] == '(' && s[len(s)-1] == ')' {
		s = "-" + s[1:len(s)-1]
	}
	m := amount.FindStringSubmatch(s)
	if m == nil || m[2] != "" && m[6] != "" || m[1] != "" && m[3] != "" {
		return 0, false
	}
	digits, kept := []byte(strings.ReplaceAll(m[4], ",", "")), 0
	for i, d := range digits {
		if d != '.' && (kept > 0 || d != '0') {
			if kept++; kept > 15 { // Excel drops further digits unrounded.
				digits[i] = '0'
			}
		}
	}
	x, err := strconv.ParseFloat(m[1]+m[3]+string(digits)+m[5], 64)
	if m[6] != "" {
		x = shifted(x, -2)
	}
	return x, err == nil
}

// readMoment reads a date, a time or both. It fails for a date such as 3/4/2026,
// which is another day in another country.
func (cal calendar) readMoment(s string) (day int, fraction float64, ok bool) {
	if m := clock.FindStringSubmatch(s); m != nil {
		hours, _ := strconv.Atoi(m[1])
		minutes, _ := strconv.Atoi(m[2])
		seconds, _ := strconv.ParseFloat(m[3], 64)
		if m[4] != "" {
			if hours > 12 {
				return 0, 0, false
			}
			if hours %= 12; strings.EqualFold(m[4], "p") {
				hours += 12
			}
		}
		fraction = (float64(hours*3600+minutes*60) + seconds) / secondsPerDay
		if s = strings.TrimSuffix(s, m[0]); s == "" {
			return 0, fraction, true
		}
	}
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout, s); err == nil && s[0] != ' ' {
			ambiguous := layout[0] == '1' && t.Day() <= 12 && t.Day() != int(t.Month())
			day = cal.serial(t.Year(), int(t.Month()), t.Day())
			return day, fraction, !ambiguous && t.Year() >= cal.firstYear()
		}
	}
	return 0, 0, false
}
