package xmltree

import (
	"strconv"
	"strings"
)

// Unescape decodes character data. An ampersand that starts no reference is
// kept, as it plainly was meant.
func Unescape(s string) string {
	var text strings.Builder
	for {
		at := strings.IndexAny(s, "&<\r")
		if at < 0 {
			if text.Len() == 0 {
				return s
			}
			return text.String() + s
		}
		text.WriteString(s[:at])
		var decoded string
		decoded, s = cutEscape(s[at:])
		text.WriteString(decoded)
	}
}

func cutEscape(s string) (decoded, rest string) {
	switch s[0] {
	case '\r':
		return "\n", strings.TrimPrefix(s[1:], "\n")
	case '<':
		if text, rest, ok := cutSpecial(s); ok {
			return lineEndings.Replace(text), rest
		}
		return s, ""
	}
	if end := 1 + strings.IndexAny(s[1:], "&;"); s[end] == ';' {
		if decoded := reference(s[1:end]); decoded != "" {
			return decoded, s[end+1:]
		}
	}
	return "&", s[1:]
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

var entities = map[string]string{"amp": "&", "lt": "<", "gt": ">", "quot": `"`, "apos": "'"}

func reference(name string) string {
	digits, numeric := strings.CutPrefix(name, "#")
	if !numeric {
		return entities[name]
	}
	base := 10
	if hex, ok := strings.CutPrefix(digits, "x"); ok {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(digits, base, 21)
	if err != nil {
		return ""
	}
	return string(rune(code))
}

// Escape makes text safe as character data or inside a double-quoted attribute.
// It drops the characters that XML cannot hold.
func Escape(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for _, r := range text {
		switch {
		case r == '&':
			out.WriteString("&amp;")
		case r == '<':
			out.WriteString("&lt;")
		case r == '>':
			out.WriteString("&gt;")
		case r == '"':
			out.WriteString("&quot;")
		case r == '\r':
			out.WriteString("&#13;")
		case Allowed(r):
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Allowed reports whether XML can hold the character.
func Allowed(r rune) bool {
	return r >= ' ' && r != 0xFFFE && r != 0xFFFF || r == '\t' || r == '\n' || r == '\r'
}
