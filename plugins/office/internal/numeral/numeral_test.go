package numeral

import "testing"

func TestFormat(t *testing.T) {
	for _, c := range []struct {
		n            int
		format, want string
	}{
		{7, "decimal", "7"}, {7, "unheardOf", "7"}, {7, "decimalZero", "07"}, {255, "hex", "FF"},
		{1994, "upperRoman", "MCMXCIV"}, {4, "lowerRoman", "iv"}, {0, "lowerRoman", "0"}, {1 << 30, "upperRoman", "1073741824"},
		{26, "lowerLetter", "z"}, {28, "upperLetter", "BB"}, {-1, "lowerLetter", "-1"}, {5, "chicago", "**"},
		{22, "ordinal", "22nd"}, {112, "ordinal", "112th"}, {121, "cardinalText", "One hundred twenty-one"},
		{20, "ordinalText", "Twentieth"}, {32, "ordinalText", "Thirty-second"}, {1000, "ordinalText", "One thousandth"},
		{3, "decimalEnclosedCircle", "③"}, {21, "decimalEnclosedCircle", "21"}, {12, "chineseCounting", "十二"},
		{20, "ideographDigital", "二〇"}, {15, "hebrew1", "טו"}, {3, "russianLower", "в"},
	} {
		if got := Format(c.n, c.format); got != c.want {
			t.Errorf("Format(%d, %s) = %q, want %q", c.n, c.format, got, c.want)
		}
	}
}
