// Package secret knows what a secret looks like: in a file's name, in a settings file, in a
// variable, and in a reply.
//
// The launcher calls it as files are opened, so it uses no regular expressions and does no
// work at start.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// MaxText is the size of the largest file that is worth searching for secrets.
const MaxText = 1 << 20

const (
	placeholderStart = "[paddock: secret "
	// barePlaceholder stands where brackets and spaces would break a file's syntax, as in a URL.
	barePlaceholder = "paddock.secret.withheld"
)

// Placeholder is what stands for the secret with that name.
func Placeholder(name string) string { return placeholderStart + name + "]" }

// HasPlaceholder reports whether text has something that was put in the place of a secret.
func HasPlaceholder(text string) bool {
	return strings.Contains(text, placeholderStart) || strings.Contains(text, barePlaceholder)
}

// A Match is the place of a secret in a text.
type Match struct {
	Start, End int
	// Name is the key that the secret is the value of, or else its kind.
	Name string
	// inner says that the secret is a part of a longer value.
	inner bool
}

// Find gives the secrets in the text of a file, in order. The file's name, which may be
// empty, tells code and prose from settings: there, only a quoted value can be a literal.
func Find(file, text string) []Match {
	return Merge(slices.Concat(findValues(text, isSource(file)), findURLs(text), Keys(text)))
}

// Keys gives the secrets that are known by their shape alone, in order: private keys, and the
// keys of well-known services.
func Keys(text string) []Match { return Merge(append(findShapes(text), findPrivateKeys(text)...)) }

// Redact returns the text of a file with placeholders for its secrets, and whether it had any.
// The result has the same lines, and parses as the text did.
func Redact(file string, text []byte) ([]byte, bool) {
	source := string(text)
	matches := Find(file, source)
	if len(matches) == 0 {
		return text, false
	}
	inString, seen := false, 0
	return []byte(Replace(source, matches, func(m Match) string {
		for ; seen < m.Start; seen++ {
			switch source[seen] {
			case '\\':
				seen++
			case '"':
				inString = !inString
			case '\n':
				inString = false
			}
		}
		seen = m.End
		before, after := at(source, m.Start-1), at(source, m.End)
		switch {
		case m.Name == privateKey, isQuote(before) && (after == before || after == '\\'), before == '>' && after == '<':
			return Placeholder(m.Name)
		case m.inner || inString || isQuote(before):
			return barePlaceholder
		}
		return `"` + Placeholder(m.Name) + `"`
	})), true
}

// Replace returns text with each match replaced. The matches are in order, and do not overlap.
func Replace(text string, matches []Match, with func(Match) string) string {
	if len(matches) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, m := range matches {
		out.WriteString(text[done:m.Start])
		out.WriteString(with(m))
		done = m.End
	}
	out.WriteString(text[done:])
	return out.String()
}

// Merge puts matches in order, and joins those that overlap. Of two that start together,
// the one that was listed first gives the name.
func Merge(matches []Match) []Match {
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	merged := matches[:0]
	for _, m := range matches {
		if last := len(merged) - 1; last >= 0 && m.Start < merged[last].End {
			merged[last].End = max(merged[last].End, m.End)
		} else {
			merged = append(merged, m)
		}
	}
	return merged
}

// Variable reports whether an environment variable is a secret or holds one, or held one
// before its file was redacted.
func Variable(name, value string) bool {
	return keyStrength(name).admits(value) || len(Find("", value)) > 0 || HasPlaceholder(value)
}
