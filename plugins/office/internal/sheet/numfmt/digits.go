package numfmt

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// slots are the places for digits. One that is left over shows 0, nothing and a
// gap, respectively, but gaps are left out here.
const slots = "0#?"

var (
	// fractionMask has the whole number and its surroundings, the denominator and the rest.
	fractionMask = regexp.MustCompile(`(?s)^(.*?)[0#?]+ */ *([0#?]+|[1-9][0-9]{0,8})(.*)$`)
	// thousands finds the commas that group digits, and those after them that scale.
	thousands = regexp.MustCompile(`[0#?],+`)
)

// withDigits fills a section's mask with a number. Excelize would give wrong
// digits for several kinds of mask, such as ???.??? and ?/?.
func withDigits(mask string, x float64) string {
	size := math.Abs(x) * math.Pow(100, float64(strings.Count(mask, "%")))
	if math.IsInf(size, 0) || math.IsNaN(size) {
		return ""
	}
	var shown string
	if m := fractionMask.FindStringSubmatch(mask); m != nil {
		shown = asFraction(m[1], m[2], size) + m[3]
	} else if at := strings.IndexAny(mask, "Ee"); at >= 0 {
		shown = asScientific(mask[:at], mask[at:], size)
	} else {
		shown = asDecimal(mask, size)
	}
	if x < 0 && strings.ContainsAny(shown, "123456789") {
		return "-" + shown
	}
	return shown
}

func asDecimal(mask string, size float64) string {
	grouped := false
	for _, at := range slices.Backward(thousands.FindAllStringIndex(mask, -1)) {
		rest := mask[at[1]:]
		if strings.IndexAny(rest, slots) == 0 {
			grouped = true
		} else {
			size /= math.Pow(1000, float64(at[1]-at[0]-1))
		}
		mask = mask[:at[0]+1] + rest
	}
	before, after, hasPoint := strings.Cut(mask, ".")
	// Rounding the 15 digits that a spreadsheet keeps makes 1.005 into 1.01.
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(size, 'e', 14, 64))
	whole, decimals, _ := strings.Cut(exact.FloatString(countSlots(after)), ".")
	shown := fillLeftwards(before, strings.TrimLeft(whole, "0"), grouped)
	if hasPoint {
		shown += "." + fillRightwards(after, strings.TrimRight(decimals, "0"))
	}
	return shown
}

// asScientific takes the mask in two parts, the second of which starts with E+ or E-.
func asScientific(mantissa, exponent string, size float64) string {
	before, after, _ := strings.Cut(mantissa, ".")
	width := countSlots(before)
	_, written, _ := strings.Cut(strconv.FormatFloat(size, 'e', max(width+countSlots(after)-1, 0), 64), "e")
	power, _ := strconv.Atoi(written)
	switch {
	case size == 0:
	case width > 1 && strings.Contains(before, "#"): // In ##0.0E+0 the power is a multiple of three.
		power -= (power%width + width) % width
	default:
		power -= width - 1
	}
	scaled := size / math.Pow10(power)
	if math.IsInf(scaled, 0) {
		return ""
	}
	sign := strings.TrimPrefix(exponent[1:2], "-")
	if power < 0 {
		sign, power = "-", -power
	}
	return asDecimal(mantissa, scaled) + exponent[:1] + sign + fillLeftwards(exponent[2:], strconv.Itoa(power), false)
}

func asFraction(before, denominator string, size float64) string {
	whole, part := math.Modf(size)
	under, _ := strconv.ParseFloat(denominator, 64)
	if under == 0 {
		under = bestDenominator(part, len(denominator))
	}
	over := math.Round(part * under)
	switch {
	case countSlots(before) == 0:
		return before + Plain(whole*under+over) + "/" + Plain(under)
	case over == 0 || over == under:
		return asDecimal(strings.ReplaceAll(before, "# ", "0 "), math.Round(size))
	}
	return asDecimal(before, whole) + Plain(over) + "/" + Plain(under)
}

func bestDenominator(part float64, digits int) float64 {
	miss := func(under float64) float64 { return math.Abs(part - math.Round(part*under)/under) }
	best := 1.0
	for under := 2.0; under < math.Pow10(min(digits, 4)); under++ {
		if miss(under) < miss(best)-1e-12 {
			best = under
		}
	}
	return best
}

func countSlots(mask string) int {
	return strings.Count(mask, "0") + strings.Count(mask, "#") + strings.Count(mask, "?")
}

// fillLeftwards starts at the last slot, and gives the first all digits that remain.
func fillLeftwards(mask, digits string, grouped bool) string {
	first := strings.IndexAny(mask, slots)
	if first < 0 {
		return mask + digits
	}
	var reversed []byte
	placed := 0
	place := func() {
		if grouped && placed > 0 && placed%3 == 0 {
			reversed = append(reversed, ',')
		}
		digit := byte('0')
		if placed++; placed <= len(digits) {
			digit = digits[len(digits)-placed]
		}
		reversed = append(reversed, digit)
	}
	for at, c := range slices.Backward([]byte(mask)) {
		if strings.IndexByte(slots, c) < 0 {
			reversed = append(reversed, c)
		} else if c == '0' || placed < len(digits) {
			place()
		}
		for at == first && placed < len(digits) {
			place()
		}
	}
	slices.Reverse(reversed)
	return string(reversed)
}

func fillRightwards(mask, digits string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case !strings.ContainsRune(slots, r):
		case digits != "":
			r, digits = rune(digits[0]), digits[1:]
		case r != '0':
			return -1
		}
		return r
	}, mask)
}
