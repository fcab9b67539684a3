// Package numeral writes the numbers of list items as Office shows them.
package numeral

import (
	"fmt"
	"strconv"
	"strings"
)

// Format writes n in one of Word's number formats, such as "lowerRoman". An
// unknown format, or a number that the format cannot write, gives digits.
func Format(n int, format string) string {
	if text := special(n, format); text != "" {
		return text
	}
	return strconv.Itoa(n)
}

func special(n int, format string) string {
	switch {
	case n >= 0 && format == "decimalZero":
		return fmt.Sprintf("%02d", n)
	case n < 1 || n > 3999:
		return ""
	}
	switch format {
	case "upperRoman":
		return additive(n, roman)
	case "lowerRoman":
		return strings.ToLower(additive(n, roman))
	case "hebrew1":
		return strings.NewReplacer("יה", "טו", "יו", "טז").Replace(additive(n, hebrew))
	case "ordinal":
		return strconv.Itoa(n) + ordinalSuffix(n)
	case "cardinalText":
		return capitalize(cardinal(n))
	case "ordinalText":
		return capitalize(ordinal(n))
	case "hex":
		return fmt.Sprintf("%X", n)
	case "numberInDash":
		return fmt.Sprintf("- %d -", n)
	case "chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCounting", "taiwaneseCountingThousand":
		return counting(n)
	}
	if set := []rune(digits[format]); len(set) > 0 {
		return strings.Map(func(r rune) rune { return set[r-'0'] }, strconv.Itoa(n))
	}
	if first, ok := enclosed[format]; ok && n <= 20 {
		return string(first + rune(n-1))
	}
	if set := []rune(alphabets[format]); len(set) > 0 { // After z come aa and bb, not aa and ab.
		return strings.Repeat(string(set[(n-1)%len(set)]), (n-1)/len(set)%30+1)
	}
	return ""
}

var alphabets = map[string]string{
	"lowerLetter":          "abcdefghijklmnopqrstuvwxyz",
	"upperLetter":          "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
	"russianLower":         "абвгдежзиклмнопрстуфхцчшщыэюя",
	"russianUpper":         "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
	"hebrew2":              "אבגדהוזחטיכלמנסעפצקרשת",
	"arabicAlpha":          "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
	"arabicAbjad":          "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
	"aiueoFullWidth":       "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
	"irohaFullWidth":       "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン",
	"ganada":               "가나다라마바사아자차카타파하",
	"chosung":              "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
	"ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
	"chicago":              "*†‡§",
}

var digits = map[string]string{
	"decimalFullWidth": "０１２３４５６７８９",
	"ideographDigital": "〇一二三四五六七八九",
	"hindiNumbers":     "०१२३४५६७८९",
	"thaiNumbers":      "๐๑๒๓๔๕๖๗๘๙",
}

var enclosed = map[string]rune{
	"decimalEnclosedCircle": '①', "decimalEnclosedCircleChinese": '①', "decimalEnclosedParen": '⑴', "decimalEnclosedFullstop": '⒈',
}

type sign struct {
	value int
	text  string
}

var (
	roman = []sign{
		{1000, "M"}, {900, "CM"}, {500, "D"}, {400, "CD"}, {100, "C"}, {90, "XC"}, {50, "L"}, {40, "XL"},
		{10, "X"}, {9, "IX"}, {5, "V"}, {4, "IV"}, {1, "I"},
	}
	hebrew = []sign{
		{400, "ת"}, {300, "ש"}, {200, "ר"}, {100, "ק"}, {90, "צ"}, {80, "פ"}, {70, "ע"}, {60, "ס"}, {50, "נ"}, {40, "מ"}, {30, "ל"},
		{20, "כ"}, {10, "י"}, {9, "ט"}, {8, "ח"}, {7, "ז"}, {6, "ו"}, {5, "ה"}, {4, "ד"}, {3, "ג"}, {2, "ב"}, {1, "א"},
	}
)

func additive(n int, signs []sign) string {
	var text string
	for _, s := range signs {
		text += strings.Repeat(s.text, n/s.value)
		n %= s.value
	}
	return text
}

// counting writes the numbers below 100, on which Chinese and Japanese agree.
func counting(n int) string {
	if n >= 100 {
		return ""
	}
	units := []string{"", "一", "二", "三", "四", "五", "六", "七", "八", "九"}
	switch n / 10 {
	case 0:
		return units[n]
	case 1:
		return "十" + units[n%10]
	}
	return units[n/10] + "十" + units[n%10]
}

func ordinalSuffix(n int) string {
	if last := n % 10; last >= 1 && last <= 3 && n/10%10 != 1 {
		return []string{"st", "nd", "rd"}[last-1]
	}
	return "th"
}

var (
	small = strings.Fields("one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
	tens  = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
)

func cardinal(n int) string {
	switch {
	case n == 0:
		return ""
	case n < 20:
		return small[n-1]
	case n < 100:
		return strings.TrimSuffix(tens[n/10-2]+"-"+cardinal(n%10), "-")
	case n < 1000:
		return strings.TrimSpace(cardinal(n/100) + " hundred " + cardinal(n%100))
	}
	return strings.TrimSpace(cardinal(n/1000) + " thousand " + cardinal(n%1000))
}

var ordinalEndings = map[string]string{
	"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth", "twelve": "twelfth", "ty": "tieth",
}

func ordinal(n int) string {
	text := cardinal(n)
	for ending, changed := range ordinalEndings {
		if stem, ok := strings.CutSuffix(text, ending); ok {
			return stem + changed
		}
	}
	return text + "th"
}

func capitalize(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
