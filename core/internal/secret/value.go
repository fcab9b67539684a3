package secret

import "strings"

// findValues finds the literal values of keys that name a secret. One reading serves INI, TOML,
// YAML, JSON, XML, properties, netrc and the shells: a name, what joins it to a value, the value.
func findValues(text string, isSource bool) []Match {
	const longestName = 100
	var matches []Match
	for i := 0; i < len(text); i++ {
		end := skip(text, i, isName)
		if text[i] == '[' && strings.HasPrefix(text[i:], placeholderStart) {
			end = until(text, i, "]\n")
		} else if n := end - i; n >= 2 && n <= longestName {
			if s := keyStrength(text[i:end]); s != none {
				found := key{text: text, start: i, end: end, strength: s, isSource: isSource}.values()
				if matches = append(matches, found...); len(found) > 0 {
					end = found[len(found)-1].End
				}
			}
		}
		i = end
	}
	return matches
}

// A key is a name in a text that may be followed by a secret.
type key struct {
	text       string
	start, end int
	strength   strength
	isSource   bool
}

func (k key) name() string { return strings.TrimLeft(k.text[k.start:k.end], "-.") }

// doubt asks for a value that looks generated, where what follows the key may be no value at all.
func (k *key) doubt() { k.strength = min(k.strength, weak) }

// leads reports whether the key is the first thing on its line.
func (k key) leads() bool {
	return isBreak(at(k.text, skipBack(k.text, k.start, func(c byte) bool { return isBlank(c) || c == '-' })-1))
}

// follows reports whether the key's line starts with one of some words.
func (k key) follows(some string) bool {
	const near = 300
	line := k.text[max(0, k.start-near):k.start]
	line = strings.TrimLeft(line[strings.LastIndexByte(line, '\n')+1:], " \t(#")
	return among(line[:until(line, 0, " \t")], some)
}

func (k key) values() []Match {
	text := k.text
	closing := func(c byte) bool { return isQuote(c) || c == '\\' }
	closed := skip(text, k.end, closing)
	if closed > k.end && at(text, closed) == ']' { // env["TOKEN"] = …
		closed++
	}
	// In a pair such as key="token" value="…", the value has a key of its own.
	if i := skip(text, closed, func(c byte) bool { return isSpace(c) || isQuote(c) || c == ',' }); strings.HasPrefix(text[i:], "value") {
		closed = skip(text, i+len("value"), closing)
	}
	i := skip(text, closed, isBlank)
	rest, spaced := text[i:], i > closed
	switch {
	case strings.HasPrefix(rest, "</key>"):
		if i = skip(text, i+len("</key>"), isSpace); strings.HasPrefix(text[i:], "<string>") {
			return k.element(i + len("<string>"))
		}
	case strings.HasPrefix(rest, ">") && !spaced && at(text, k.start-1) != '/':
		return k.element(i + 1)
	case strings.HasPrefix(rest, "=="), strings.HasPrefix(rest, "::"), strings.HasPrefix(rest, "=~"):
	case strings.HasPrefix(rest, "=>"), strings.HasPrefix(rest, ":="), strings.HasPrefix(rest, "?="):
		return k.value(skip(text, i+2, isBlank), true)
	case strings.HasPrefix(rest, "="):
		if !spaced && isBlank(at(text, i+1)) && !k.leads() { // TOKEN= make
			return nil
		}
		return k.value(skip(text, i+1, isBlank), spaced && k.leads())
	case strings.HasPrefix(rest, ":"):
		if closed == k.end && !k.leads() && !isQuote(at(text, skip(text, i+1, isBlank))) { // perhaps prose
			k.doubt()
		}
		if i = skip(text, i+1, isBlank); isBreak(at(text, i)) { // the value may stand alone on the next line
			k.doubt()
			i = skip(text, i, isSpace)
			if end := skip(text, i, isVisible); !isBreak(at(text, end)) || strings.ContainsAny(text[i:end], ":[") {
				return nil
			}
		}
		return k.value(i, k.leads())
	case spaced && closed == k.end:
		word := skip(text, i, isVisible)
		switch {
		case strings.IndexByte("<:", at(text, k.start-1)) >= 0 && strings.Contains(text[i:word], "="): // attributes
			if i = until(text, i, "<>\n"); at(text, i) == '>' {
				return k.element(i + 1)
			}
			return nil
		case k.follows(" set setenv setq machine default login "):
		case k.leads() && !among(k.name(), " pass pwd ") && isBreak(at(text, skip(text, word, isBlank))):
		case strings.EqualFold(k.name(), "bearer"):
			return k.match(i, skip(text, i, isToken), true)
		case k.leads() || strings.HasPrefix(text[k.start:], "--") || at(text, i) == '"':
			k.doubt()
		default:
			return nil
		}
		return k.value(i, false)
	case strings.HasPrefix(rest, ",") && closed > k.end: // a list of arguments
		if !strings.HasPrefix(text[k.start:], "--") {
			k.doubt()
		}
		if i = skip(text, i+1, isSpace); isQuote(at(text, i)) {
			return k.value(i, false)
		}
	}
	return nil
}

// element reads the text of an XML element.
func (k key) element(i int) []Match {
	i = skip(k.text, i, isSpace)
	end := until(k.text, i, "<\n")
	if data, ok := strings.CutPrefix(k.text[i:], "<![CDATA["); ok {
		i = len(k.text) - len(data)
		end = until(k.text, i, "]\n")
	} else if !strings.HasPrefix(k.text[skip(k.text, end, isSpace):], "</") {
		return nil
	}
	return k.match(i, max(i, skipBack(k.text, end, isSpace)), false)
}

// value reads the value that starts at i. With toEOL, one with no quotes may have spaces.
func (k key) value(i int, toEOL bool) []Match {
	text := k.text
	if at(text, i) == '\\' && isBreak(at(text, i+1)) { // the line goes on
		i = skip(text, i+1, isSpace)
	}
	switch c := at(text, i); {
	case c == '[':
		var matches []Match
		for i = skip(text, i+1, isSpace); isQuote(at(text, i)); {
			end := closingQuote(text, i+1, text[i:i+1])
			matches = append(matches, k.match(i+1, end, false)...)
			i = skip(text, end+1, func(c byte) bool { return isSpace(c) || c == ',' })
		}
		return matches
	case isQuote(c) || c == '\\' && at(text, i+1) == '"':
		quote := text[i : until(text, i, `"'`)+1]
		if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[i:], triple) {
			quote, i = triple, skip(text, i+3, isBreak)-3
		}
		i += len(quote)
		if end := closingQuote(text, i, quote); strings.HasPrefix(text[end:], quote) || len(quote) == 3 {
			return k.match(i, end, false)
		}
		return nil
	case k.isSource || strings.IndexByte("\r\n{`", c) >= 0:
		return nil
	case c == '(' || c == '#': // an expression, or a comment
		k.doubt()
	case toEOL && (c == '|' || c == '>'): // a YAML block
		k.doubt()
		i = skip(text, until(text, i, "\n"), isSpace)
		return k.match(i, until(text, i, "\r\n"), true)
	}
	if scheme := skip(text, i, isLetter); isScheme(text[i:scheme]) && at(text, scheme) == ' ' {
		return k.match(i, skip(text, scheme+1, isToken), true)
	}
	end := k.bareEnd(i, toEOL)
	value := text[i:end]
	if name := skip(value, 0, isName); !looksGenerated(value[:name]) && strings.IndexByte("([", at(value, name)) >= 0 &&
		(!looksGenerated(value) || strings.ContainsAny(value, `"'`)) {
		return nil // a call, or an index
	}
	return k.match(i, end, strings.IndexByte("?&", at(text, k.start-1)) >= 0 || at(text, end) == ';' && !isSpace(at(text, end+1)))
}

// bareEnd gives the end of a value that has no quotes.
func (k key) bareEnd(i int, toEOL bool) int {
	text, before := k.text, at(k.text, k.start-1)
	switch {
	case toEOL:
		line := text[i:until(text, i, "\r\n")]
		line, _, _ = strings.Cut(line, " #")
		return i + len(strings.TrimRight(line, " \t,"))
	case k.leads() || k.follows(" export "):
		return i + len(strings.TrimRight(text[i:until(text, i, " \t\r\n")], ";"))
	case before == '?' || before == '&':
		return until(text, i, " \t\r\n\"'\\&<#")
	}
	return until(text, i, " \t\r\n\"'\\;,}<")
}

// closingQuote gives the place of the quote that ends a string, or else the end of its line.
func closingQuote(text string, i int, quote string) int {
	for ; i < len(text) && !isBreak(text[i]) && !strings.HasPrefix(text[i:], quote); i++ {
		if text[i] == '\\' && quote == `"` && !isBreak(at(text, i+1)) {
			i++
		}
	}
	return i
}

func (k key) match(start, end int, inner bool) []Match {
	value := k.text[start:end]
	if scheme, rest, ok := strings.Cut(value, " "); ok && isScheme(scheme) {
		start, value, inner = end-len(rest), rest, true
		if strings.HasSuffix(strings.ToLower(k.name()), "authorization") {
			k.strength = strong
		}
	}
	if k.isSource {
		k.doubt()
	}
	if !k.strength.admits(value) || strings.HasPrefix(value, "-----BEGIN") {
		return nil
	}
	return []Match{{Start: start, End: end, Name: k.name(), inner: inner}}
}

// isScheme reports whether word is one that comes before the token in an Authorization header.
func isScheme(word string) bool { return among(strings.ToLower(word), " bearer basic token bot ") }

func isToken(c byte) bool { return isName(c) || isBase64(c) || c == '~' }

// findURLs finds the passwords in URLs, and the tokens that stand in for a user's name.
func findURLs(text string) []Match {
	var matches []Match
	for i := 0; ; {
		n := strings.Index(text[i:], "://")
		if n < 0 {
			return matches
		}
		start := i + n + len("://")
		i = until(text, start, " \t\r\n\"'<>/\\")
		user := text[start : start+max(0, strings.LastIndexByte(text[start:i], '@'))]
		const shortestToken = 20
		name, password, _ := strings.Cut(user, ":")
		if len(name) >= shortestToken && looksGenerated(name) && isLiteral(name) {
			matches = append(matches, Match{Start: start, End: start + len(name), Name: "token", inner: true})
		}
		if isLiteral(password) && !among(strings.ToLower(password), " pass password ") {
			matches = append(matches, Match{Start: start + len(name) + 1, End: start + len(user), Name: "password", inner: true})
		}
	}
}
