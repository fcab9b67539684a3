package secret

import "strings"

func isLower(c byte) bool   { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool   { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool   { return '0' <= c && c <= '9' }
func isLetter(c byte) bool  { return isLower(c | 0x20) }
func isAlnum(c byte) bool   { return isLetter(c) || isDigit(c) }
func isQuote(c byte) bool   { return c == '"' || c == '\'' }
func isBlank(c byte) bool   { return c == ' ' || c == '\t' }
func isBreak(c byte) bool   { return c == '\n' || c == '\r' }
func isSpace(c byte) bool   { return isBlank(c) || isBreak(c) }
func isVisible(c byte) bool { return !isSpace(c) }
func isWord(c byte) bool    { return isAlnum(c) || c == '_' || c == '-' }
func isName(c byte) bool    { return isWord(c) || c == '.' }
func isBase64(c byte) bool  { return isAlnum(c) || c == '+' || c == '/' || c == '=' }

// at is text[i], or a line break outside the text.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return '\n'
	}
	return text[i]
}

// skip gives the end of the run of such bytes that starts at i.
func skip(text string, i int, such func(byte) bool) int {
	for i < len(text) && such(text[i]) {
		i++
	}
	return i
}

// skipBack gives the start of the run of such bytes that ends at i.
func skipBack(text string, i int, such func(byte) bool) int {
	for i > 0 && such(text[i-1]) {
		i--
	}
	return i
}

// until gives the place of the first of some bytes from i on, or the end of the text.
func until(text string, i int, stops string) int {
	if n := strings.IndexAny(text[i:], stops); n >= 0 {
		return i + n
	}
	return len(text)
}

func all(text string, such func(byte) bool) bool { return skip(text, 0, such) == len(text) }

// words splits a name such as "repoAPIKey_2" into its words, in lower case: repo, api, key.
func words(name string) []string {
	var list []string
	for i := 0; i < len(name); {
		end := skip(name, i, isUpper)
		if end-i > 1 && isLower(at(name, end)) {
			end--
		} else {
			end = skip(name, end, isLower)
		}
		if end > i {
			list = append(list, strings.ToLower(name[i:end]))
		}
		i = max(end, i+1)
	}
	return list
}

// among reports whether word is in a list that has a space before and after each entry.
func among(word, list string) bool { return strings.Contains(list, " "+word+" ") }
