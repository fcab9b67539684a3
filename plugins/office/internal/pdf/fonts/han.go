package fonts

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/go-text/typesetting/language"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// A hanVariant is a language that draws the Han characters in a way of its own.
type hanVariant language.Language

const (
	simplified  hanVariant = "zh-hans"
	traditional hanVariant = "zh-hant"
	japanese    hanVariant = "ja"
	korean      hanVariant = "ko"
)

// variantFamilies matches the names of the fonts that are made for each variant.
var variantFamilies = map[hanVariant]*regexp.Regexp{
	simplified:  regexp.MustCompile(`(sc|cn|gb)$`),
	traditional: regexp.MustCompile(`(tc|tw|hk|mo|cns)$`),
	japanese:    regexp.MustCompile(`jp$|^hiraginosans$|pron?$`),
	korean:      regexp.MustCompile(`kr$|^applesdgothic|^nanum`),
}

// suits is false of a font that is made for another variant.
func (v hanVariant) suits(family string) bool {
	for other, families := range variantFamilies {
		if other != v && families.MatchString(family) {
			return false
		}
	}
	return true
}

// variantOf goes by the language, or else by the text.
func variantOf(text string, lang language.Language) hanVariant {
	switch primary := hanVariant(lang.Primary()); {
	case primary == japanese || primary == korean:
		return primary
	case primary == "zh" && (strings.Contains(string(lang), "hant") || variantFamilies[traditional].MatchString(string(lang))):
		return traditional
	}
	var han, kana, hangul, unsimplified int
	encoder := simplifiedchinese.GBK.NewEncoder()
	for _, r := range text {
		switch {
		case r < 0x1100:
		case unicode.In(r, unicode.Hiragana, unicode.Katakana):
			kana++
		case unicode.Is(unicode.Hangul, r):
			hangul++
		case unicode.Is(unicode.Han, r):
			// GBK keeps the simplified characters of GB 2312 in this block.
			if code, _ := encoder.String(string(r)); len(code) != 2 || code[0] < 0xB0 || code[1] < 0xA1 {
				unsimplified++
			}
			han++
		}
	}
	switch {
	case 3*kana > han:
		return japanese
	case hangul > han:
		return korean
	case 8*unsimplified > han:
		return traditional
	}
	return simplified
}
