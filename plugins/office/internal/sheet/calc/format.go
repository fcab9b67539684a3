package calc

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

// TEXT must give exactly Excel's characters, where a cell only has to be readable.
// So it applies the codes that are listed here, and leaves others unknown: those
// with conditions, with padding for digits, or with another language's letters.
var (
	codeElement = regexp.MustCompile(`(?is)"[^"]*"|\\.|_.|\[[^\]]*\]|AM/PM|\.0+|y+|m+|d+|h+|s+|E[-+]|.`)
	colour      = regexp.MustCompile(`(?i)^\[(black|blue|cyan|green|magenta|red|white|yellow)\]$`)
	numberMask  = regexp.MustCompile(`^(?:[#0]+(?:,[#0]{3})*)?(?:\.[#0]+)?(?:,*|%|E\+0+)$`)
)

// An element of a format code is literal text, or else a placeholder.
type element struct{ literal, symbol string }

// sectionsOf divides a code at its semicolons. It keeps what it has divided.
func (c *Calculator) sectionsOf(code string) [][]element {
	if known, ok := c.codes[code]; ok {
		return known
	}
	vouch(len(code) <= 255)
	sections := make([][]element, 1)
	for _, s := range codeElement.FindAllString(code, -1) {
		e := element{literal: s}
		switch {
		case s == ";":
			sections = append(sections, nil)
			continue
		case colour.MatchString(s):
			continue
		case len(s) > 1 && (s[0] == '"' || s[0] == '\\'):
			e.literal = strings.TrimSuffix(s[1:], s[:1])
			vouch(s != `\\`)
		case len(s) > 1 && s[0] == '_':
			e.literal = " "
		case !strings.Contains("-+$€£¥(): '", s):
			e = element{symbol: s}
		}
		sections[len(sections)-1] = append(sections[len(sections)-1], e)
	}
	c.reserve(len(code))
	c.codes[code] = sections
	return sections
}

func formatted(c *call) Value {
	v, code := c.args[0], c.str(1)
	if code == "@" && v.kind == textual {
		return v
	}
	if v.kind == textual {
		x, read := c.calendar.readNumber(v.text)
		if vouch(read != perhaps); read == yes {
			v = number(x)
		}
	}
	if code == "@" || strings.EqualFold(code, numfmt.General) {
		vouch(v.kind != numeric || len(spell(v.num)) <= 11) // General shows no more.
		vouch(!v.isEmpty())
		return text(toText(v))
	}
	sections := c.sectionsOf(code)
	vouch(len(sections) <= 3 && !strings.Contains(code, "@"))
	section, x := sections[0], v.num
	if x < 0 && len(sections) > 1 {
		section, x = sections[1], -x
	} else if x == 0 && len(sections) > 2 {
		section = sections[2]
	}
	var shown string
	if slices.ContainsFunc(section, func(e element) bool { return e.unit() != 0 }) {
		shown = c.calendar.format(x, section)
	} else {
		shown = c.formatNumber(x, section)
	}
	vouch(v.num >= 0 || code == "" || len(section) == 0 || strings.ContainsAny(shown, "123456789")) // Is it -0?
	if v.kind == textual || v.kind == logical {
		return text(toText(v))
	}
	return text(shown)
}

func (c *Calculator) formatNumber(x float64, section []element) string {
	// The marks keep the spaces at either end, and a result that is empty.
	const mark = "\x01"
	var mask, code strings.Builder
	for _, e := range section {
		vouch(!strings.Contains(e.literal, mark) && !strings.Contains(e.literal, `"`))
		mask.WriteString(e.symbol)
		if code.WriteString(e.symbol); e.literal != "" {
			code.WriteString(`"` + e.literal + `"`)
		}
	}
	vouch(numberMask.MatchString(mask.String()))
	if !strings.ContainsAny(mask.String(), "#0") {
		vouch(mask.Len() == 0)
		return strings.ReplaceAll(code.String(), `"`, "")
	}
	shown := c.formats.Format(x, `"`+mark+`"`+code.String()+`"`+mark+`"`)
	vouch(strings.Count(shown, mark) == 2)
	return strings.ReplaceAll(shown, mark, "")
}

// unit gives the letter of a placeholder for a part of a date or a time, or 0.
func (e element) unit() byte {
	if s := strings.ToLower(strings.Trim(e.symbol, "[]")); s != "" && strings.Contains("ymdhs", s[:1]) && strings.Trim(s, s[:1]) == "" {
		return s[0]
	}
	return 0
}

// format shows a date or a time.
func (cal calendar) format(x float64, section []element) string {
	vouch(x >= 0 && x < float64(cal.lastDay()))
	decimals, halfDays, units := 0, false, []byte{0}
	for _, e := range section {
		if strings.HasPrefix(e.symbol, ".0") {
			decimals = len(e.symbol) - 1
		}
		if halfDays = halfDays || strings.EqualFold(e.symbol, "AM/PM"); e.unit() != 0 {
			units = append(units, e.unit())
		}
	}
	vouch(decimals <= 3)
	scale := int(math.Pow10(decimals))
	ticks := int(math.Round(x * secondsPerDay * float64(scale)))
	seconds := ticks / scale
	day, hour := seconds/secondsPerDay, seconds/3600%24
	d := cal.date(day)

	var out strings.Builder
	var elapsed byte
	units = append(units, 0)
	for _, e := range section {
		unit, width := e.unit(), len(strings.Trim(e.symbol, "[]"))
		digits := func(n int) string { return fmt.Sprintf("%0*d", min(width, 2), n) }
		shown := e.literal
		vouch(unit == 0 || unit != elapsed) // Excel shows the whole span again.
		switch {
		case unit != 0 && e.symbol[0] == '[':
			vouch(width <= 2 && unit != 'y' && unit != 'd')
			shown, elapsed = digits(seconds/map[byte]int{'h': 3600, 'm': 60, 's': 1}[unit]), unit
		case unit == 'y' && width > 2:
			shown = digits(d.year)
		case unit == 'y':
			shown = fmt.Sprintf("%02d", d.year%100)
		case unit == 'm' && width > 2:
			vouch(width <= 4)
			shown = shortened(time.Month(d.month).String(), width)
		case unit == 'm' && (units[0] == 'h' || units[2] == 's'):
			shown = digits(seconds / 60 % 60)
		case unit == 'm':
			vouch(units[0] != 's')
			shown = digits(d.month)
		case unit == 'd' && width > 2:
			shown = shortened(time.Weekday((cal.weekday(day)+1)%7).String(), width)
		case unit == 'd':
			shown = digits(d.day)
		case unit == 'h' && halfDays:
			shown = digits((hour+11)%12 + 1)
		case unit == 'h':
			shown = digits(hour)
		case unit == 's':
			shown = digits(seconds % 60)
		case strings.EqualFold(e.symbol, "AM/PM"):
			shown = [...]string{"AM", "PM"}[hour/12]
		case strings.HasPrefix(e.symbol, ".0") && units[0] == 's':
			shown = fmt.Sprintf(".%0*d", decimals, ticks%scale)
		case e.symbol != "":
			vouch(strings.Contains("/,.", e.symbol))
			shown = e.symbol
		}
		if out.WriteString(shown); unit != 0 {
			units = units[1:]
		}
	}
	return out.String()
}

// shortened gives the name of a month or a day as mmm or mmmm shows it.
func shortened(name string, width int) string {
	if width == 3 {
		return name[:3]
	}
	return name
}
