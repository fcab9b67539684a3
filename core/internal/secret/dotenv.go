package secret

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// A Value is a secret that is known, and can be looked for wherever it turns up.
type Value struct{ Name, Text string }

// EnvFile reports whether a file holds a project's variables, and not a sample of them.
func EnvFile(file string) bool {
	name := strings.ToLower(path.Base(file))
	return (strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env")) &&
		!slices.ContainsFunc(words(name), func(word string) bool { return among(word, " example sample template dist ") })
}

// InEnvFile gives the secrets in the text of an [EnvFile], those in comments too.
func InEnvFile(text string) []Value {
	var values []Value
	for rest := text; rest != ""; {
		start := skip(rest, 0, func(c byte) bool { return isSpace(c) || c == '#' })
		if strings.HasPrefix(rest[start:], "export ") {
			start = skip(rest, start+len("export"), isBlank)
		}
		end := skip(rest, start, isName)
		if i := skip(rest, end, isBlank); end > start && (at(rest, i) == '=' || at(rest, i) == ':') {
			name := rest[start:end]
			var spellings []string
			spellings, end = envValue(rest, skip(rest, i+1, isBlank))
			for _, value := range spellings {
				if isEnvSecret(name, value) {
					values = append(values, InVariable(name, value)...)
				}
			}
		}
		rest = rest[until(rest, end, "\n"):]
	}
	// Such a file may also be a script, or have several variables on a line.
	return append(values, valuesOf(text, Find("", text))...)
}

// envValue reads the value at i, in each way that loaders do, and gives its end.
func envValue(text string, i int) (spellings []string, end int) {
	if quote := at(text, i); isQuote(quote) || quote == '`' {
		end = closingQuote(text, i+1, string(quote))
		if at(text, end) != quote && strings.Contains(text[end:], string(quote)) { // it has several lines
			end = until(text, end, string(quote))
		}
		unescaped, _ := strconv.Unquote(text[i:min(end+1, len(text))])
		return slices.Compact([]string{text[i+1 : end], unescaped}), end
	}
	end = until(text, i, "\r\n")
	line, _, _ := strings.Cut(text[i:end], " #")
	word, _, _ := strings.Cut(line, "#")
	return slices.Compact([]string{strings.TrimSpace(line), strings.TrimSpace(word)}), end
}

// isEnvSecret is readier than [Variable]: in such a file, what is long and generated is a secret
// under any name but one that says otherwise.
func isEnvSecret(name, value string) bool {
	const long = 20
	switch list := words(name); {
	case Variable(name, value):
		return true
	case strings.Contains(value, "://"):
		return slices.Contains(list, "webhook") && looksGenerated(value)
	case len(list) == 0 || !isLiteral(value):
		return false
	case keyStrength(name) != none && list[len(list)-1] == "key", among(list[len(list)-1], " salt pepper mnemonic "):
		return true
	default:
		return len(value) >= long && all(value, func(c byte) bool { return isWord(c) || isBase64(c) }) && looksGenerated(value) &&
			!slices.ContainsFunc(list, func(word string) bool {
				return among(word, " id uuid sha commit rev revision version tag digest checksum public publishable address bucket name model ")
			})
	}
}

// InVariable gives what must not be shown of a secret variable: the password if it is a URL,
// the body if it is a private key, and else all of it, line by line.
func InVariable(name, value string) []Value {
	values := valuesOf(value, Find("", value))
	for i := range values {
		values[i].Name = name
	}
	const longestLabel = 20
	isLabel := keyStrength(name) != strong && len(value) <= longestLabel && !strings.ContainsAny(value, "0123456789") // SORT_KEY=created_at
	if strings.Contains(value, "-----BEGIN") || len(findURLs(value)) > 0 ||
		!looksGenerated(value) && (isLabel || isPath(value) || strings.Contains(value, "://")) {
		return values
	}
	for line := range strings.Lines(value) {
		values = append(values, Value{name, strings.TrimSpace(line)})
	}
	return values
}

func valuesOf(text string, matches []Match) []Value {
	values := make([]Value, len(matches))
	for i, m := range matches {
		values[i] = Value{m.Name, text[m.Start:m.End]}
	}
	return values
}

// Ordinary reports whether text is such as source code has of its own: a word, a small number,
// or a phrase like "change-me". To mask it would alter more than it hides.
func Ordinary(text string) bool {
	const longestWord, longestNumber = 14, 9
	list := words(text)
	switch {
	case all(text, isDigit):
		return len(text) <= longestNumber
	case strings.ContainsAny(text, "0123456789"):
		return false
	case len(list) == 1 && all(text, isLetter):
		return len(text) <= longestWord && isWordy(text)
	}
	return all(text, func(c byte) bool { return isName(c) || c == ' ' }) && !slices.ContainsFunc(list, func(word string) bool {
		return !among(word, " a access admin api app auth change changeme client database db default dev development django dummy example"+
			" fake goes here in insecure is jwt key local me my not pass password placeholder please postgres prod production replace root"+
			" secret secure session set some super test testing the this token user value very with your ")
	})
}
