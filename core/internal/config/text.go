package config

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// TextOf turns the settings file called name into text that a TOML parser takes.
// UTF-8 comes back as it is, but for lines that end in a lone CR.
//
// Only UTF-8, and UTF-16 with a BOM, are read. A guess at another encoding could
// misspell a denied path, which would then be open.
func TextOf(name string, data []byte) (string, error) {
	text, mistake := textOf(data)
	if mistake != nil {
		return "", mistake.from(name)
	}
	return text, nil
}

func textOf(data []byte) (string, *Error) {
	isUTF16 := bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
	if isUTF16 {
		data, _ = unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().Bytes(data) // it leaves U+FFFD for what it cannot decode
	}
	text := strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(string(data))
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || isUTF16 && strings.ContainsRune(line, utf8.RuneError) {
			mistake := problem("this line is not valid UTF-8, nor UTF-16 with a BOM").
				fix("retype its accented letters, quotes and dashes, and save the file as UTF-8")
			mistake.Line = i + 1
			return "", mistake
		}
	}
	return text, nil
}
