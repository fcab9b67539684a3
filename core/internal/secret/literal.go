package secret

import (
	"slices"
	"strings"
)

// isLiteral reports whether a value is the thing itself: not a switch, a count, or a way to get it.
func isLiteral(value string) bool {
	switch {
	case len(value) < 3 || len(value) < 6 && all(value, isDigit) || HasPlaceholder(value):
		return false
	case among(strings.ToLower(value), " true false yes off none null nil undefined auto ask prompt default required optional"+
		" enabled disabled always never keyring keychain string include "):
		return false
	case strings.Trim(value, "*xX.") == "":
		return false
	}
	return !isReference(value) && !isPath(value)
}

func isReference(value string) bool {
	first, last := value[0], value[len(value)-1]
	scheme, _, isURL := strings.Cut(value, "://")
	switch {
	case strings.Contains(value, "$(") || strings.Contains(value, "${") || strings.HasPrefix(value, "{{") || strings.HasPrefix(value, "%("):
		return true
	case first == '`' && last == '`', first == '<' && last == '>', first == '%' && last == '%', isURL && all(scheme, isName):
		return true
	case looksGenerated(value):
		return false
	}
	// $TOKEN, "Bearer $TOKEN", !command, {name}, --flag, env:TOKEN, and the bare name of a variable.
	return strings.IndexByte("$!{-:", first) >= 0 || strings.Contains(value, " $") || strings.Contains(value, `"$`) || strings.HasPrefix(value, "env:") ||
		strings.Contains(value, "_") && value == strings.ToUpper(value) && keyStrength(value) != none
}

func isPath(value string) bool {
	if rest, absolute := strings.CutPrefix(value, "/"); absolute { // base64 can start so too
		top, _, _ := strings.Cut(rest, "/")
		return len(top) > 1 && all(top[1:], isLower)
	}
	return slices.ContainsFunc([]string{"~/", "./", "../", "$HOME/"}, func(start string) bool { return strings.HasPrefix(value, start) })
}

// looksGenerated reports whether a value has a part that no person would write as a word.
// "ctrl+shift+F12" and "sha256WithRSA" have none.
func looksGenerated(value string) bool {
	if len(value) < 10 {
		return false
	}
	for i := 0; i < len(value); i++ {
		end := skip(value, i, isAlnum)
		if !isWordy(value[i:end]) {
			return true
		}
		i = end
	}
	return false
}

// isWordy takes a run of letters and digits. Words change between digits, capitals and small
// letters seldom, and have vowels.
func isWordy(run string) bool {
	const longestNumber, mostConsonants = 10, 6
	parts, consonants := 0, 0
	for i := 0; i < len(run); parts++ {
		end := skip(run, i, isDigit)
		if end-i > longestNumber {
			return false
		}
		if end == i {
			end = skip(run, skip(run, i, isUpper), isLower)
		}
		for consonants = 0; i < end; i++ {
			if consonants++; isDigit(run[i]) || strings.IndexByte("aeiouy", run[i]|0x20) >= 0 {
				consonants = 0
			} else if consonants > mostConsonants {
				return false
			}
		}
	}
	return parts <= 2 || len(run) >= 4*parts
}
