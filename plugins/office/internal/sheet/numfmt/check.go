package numfmt

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	// element matches what may start the rest of a code. Other letters need quotes.
	element = regexp.MustCompile(`^(?i:"[^"]*"|[\\_*].|\[(?:black|blue|cyan|green|magenta|red|white|yellow|color ?\d\d?|h+|m+|s+|` +
		`(?:[<>]=?|=|<>)-?[\d.]+|\$[^\]]*|dbnum\d)\]|general|am/pm|a/p|e[+-]|[ymdhsx]|[^a-z"\[\]\\_*\x00-\x1f])`)
	fractionOfSecond = regexp.MustCompile(`s0{1,3}`)
)

// Check refuses a code that Excel would, since it takes a workbook that has one for damaged.
func Check(code string) error {
	if len(code) > maxCodeLength {
		return fmt.Errorf("it is longer than %d characters", maxCodeLength)
	}
	parts := 1
	for rest := code; rest != ""; {
		next := element.FindString(rest)
		if next == "" {
			return fmt.Errorf("%.20q is not part of one", rest)
		}
		if rest = rest[len(next):]; next == ";" {
			parts++
		}
	}
	if parts > 4 {
		return errors.New("it has more than four parts")
	}
	for _, s := range sections(code) {
		if symbols := fractionOfSecond.ReplaceAllString(s.symbols, "s"); strings.ContainsAny(symbols, "ymdhs") && strings.ContainsAny(symbols, slots+"%") {
			return errors.New("it mixes digits with the letters of a date")
		}
	}
	return nil
}
