package book

import (
	"strings"
	"unicode"
)

// MarginText is a header or a footer without its codes for position, font, colour
// and fields: &C&"Arial"&12Page &P.
func MarginText(coded string) string {
	var text strings.Builder
	for {
		plain, rest, _ := strings.Cut(coded, "&")
		text.WriteString(plain)
		switch {
		case rest == "":
			return strings.Join(strings.Fields(text.String()), " ")
		case rest[0] == '"':
			_, coded, _ = strings.Cut(rest[1:], `"`)
		case rest[0] == 'K':
			coded = rest[min(len(rest), len("KFF0000")):]
		case unicode.IsDigit(rune(rest[0])):
			coded = strings.TrimLeftFunc(rest, unicode.IsDigit)
		case rest[0] == '&':
			text.WriteByte('&')
			coded = rest[1:]
		case rest[0] >= 'A' && rest[0] <= 'Z':
			if strings.IndexByte("LCR", rest[0]) >= 0 {
				text.WriteByte(' ')
			}
			coded = rest[1:]
		default:
			coded = rest
		}
	}
}
