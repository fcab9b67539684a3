package drawing

import "strings"

// Symbol is the character that a symbol font draws for a code, which may be
// given in the private range from U+F000. Any other font draws the code itself.
func Symbol(font string, code rune) rune {
	low := code
	if code >= 0xF000 && code <= 0xF0FF {
		low -= 0xF000
	}
	switch font = fontName(font); {
	case low < ' ' || low > 0xFF:
		return code
	case font == "symbol" && low < 0x7F:
		return symbolLow[low-' ']
	case font == "symbol" && low >= 0xA0 && low < 0xFF:
		return symbolHigh[low-0xA0]
	case low != ' ' && (strings.HasPrefix(font, "wingdings") || font == "webdings"):
		if r, ok := dingbats[font][low]; ok {
			return r
		}
		return '•'
	case font == "":
		return code
	}
	return low
}

// IsSymbolFont reports whether a font draws signs in the place of letters.
func IsSymbolFont(font string) bool {
	font = fontName(font)
	return font == "symbol" || font == "webdings" || strings.HasPrefix(font, "wingdings")
}

func fontName(font string) string {
	return strings.TrimSpace(strings.TrimSuffix(strings.ToLower(font), "mt"))
}

// Symbols is text as a symbol font draws it. Text in any other font is unchanged.
func Symbols(font, text string) string {
	if !IsSymbolFont(font) {
		return text
	}
	return strings.Map(func(r rune) rune { return Symbol(font, r) }, text)
}

// PrivateSymbols is like [Symbols], but changes only the private range.
func PrivateSymbols(font, text string) string {
	return strings.Map(func(r rune) rune {
		if r >= 0xF000 && r <= 0xF0FF {
			return Symbol(font, r)
		}
		return r
	}, text)
}

var (
	symbolLow  = []rune(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼")
	symbolHigh = []rune("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ 〉∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭")
)

// dingbats holds the signs that carry meaning in running text and on forms.
var dingbats = map[string]map[rune]rune{
	"wingdings": {
		0x22: '✂', 0x28: '☎', 0x2A: '✉', 0x43: '👍', 0x44: '👎', 0x46: '☞', 0x4A: '☺', 0x4B: '😐', 0x4C: '☹',
		0x6C: '●', 0x6D: '❍', 0x6E: '■', 0x6F: '☐', 0x70: '☐', 0x71: '❑', 0x72: '❒', 0x75: '◆', 0x76: '❖', 0x78: '☒',
		0x81: '①', 0x82: '②', 0x83: '③', 0x84: '④', 0x85: '⑤', 0x86: '⑥', 0x87: '⑦', 0x88: '⑧', 0x89: '⑨', 0x8A: '⑩',
		0xA1: '○', 0xA4: '◉', 0xA7: '▪', 0xA8: '☐', 0xAB: '★', 0xD8: '➢',
		0xDF: '←', 0xE0: '→', 0xE1: '↑', 0xE2: '↓', 0xE7: '←', 0xE8: '→', 0xE9: '↑', 0xEA: '↓',
		0xEF: '⇦', 0xF0: '⇨', 0xF1: '⇧', 0xF2: '⇩', 0xF3: '⬄', 0xFB: '✗', 0xFC: '✓', 0xFD: '☒', 0xFE: '☑',
	},
	"wingdings 2": {0x4F: '✗', 0x50: '✓', 0x51: '☒', 0x52: '☑', 0x53: '☒', 0x54: '☒', 0xA3: '☐'},
	"webdings":    {0x61: '✓', 0x63: '☐', 0x72: '✗'},
}
