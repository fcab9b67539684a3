package seatbelt

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// maxRegex is the length at which a union goes on in another regex. It leaves
// room, in a string, for the start and end and for doubled backslashes.
const maxRegex = maxString * 3 / 4

// factorSome joins as many of the first terms as fit in one regex: one at least.
func factorSome(terms []term) (text string, n int) {
	// The first guess counts each part once, and takes common starts to save a fifth.
	seen := map[string]bool{}
	for size := 0; n < len(terms) && size < maxRegex*5/4; n++ {
		for _, part := range []string{terms[n].folder, terms[n].name} {
			if !seen[part] {
				seen[part], size = true, size+len(part)
			}
		}
	}
	for ; ; n = max(1, n*maxRegex/len(text)) {
		if text = factor(terms[:n]); len(text) <= maxRegex || n == 1 {
			return text, n
		}
	}
}

// factor joins terms in one regex. A folder is spelled once for all its names,
// and a list of names once for all the folders that have just those.
func factor(terms []term) string {
	var folders []term
	for _, terms := range groupBy(terms, func(t term) string { return t.folder }) {
		var names []string
		for _, t := range terms {
			names = append(names, t.name)
		}
		folders = append(folders, term{folder: terms[0].folder, name: either(names)})
	}
	var alternatives []string
	for _, terms := range groupBy(folders, func(t term) string { return t.name }) {
		var ways []string
		for _, t := range terms {
			ways = append(ways, t.folder)
		}
		alternatives = append(alternatives, either(ways)+terms[0].name)
	}
	return either(alternatives)
}

// either matches any of the regexes, none of which has a "|" outside brackets.
// What they start with alike is spelled once.
func either(regexes []string) string {
	if len(regexes) == 1 {
		return regexes[0]
	}
	var branches []string
	optional := false
	for _, alike := range groupBy(regexes, firstAtom) {
		head := firstAtom(alike[0])
		if head == "" { // Seatbelt is not known to take an empty branch, as in "(a|)"
			optional = true
			continue
		}
		for i := range alike {
			alike[i] = alike[i][len(head):]
		}
		branches = append(branches, head+either(alike))
	}
	switch {
	case branches == nil:
		return ""
	case optional:
		return "(" + strings.Join(branches, "|") + ")?"
	}
	return oneOf(branches...)
}

// firstAtom returns the character, class or group that a regex starts with, and
// its quantifier. No class that this package writes holds a bracket.
func firstAtom(re string) string {
	end := 0
	for depth := 0; end < len(re) && (end == 0 || depth > 0); {
		switch re[end] {
		case '\\':
			end++
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		_, size := utf8.DecodeRuneInString(re[end:])
		end += size
	}
	if end < len(re) && strings.IndexByte("*+?", re[end]) >= 0 {
		end++
	}
	return re[:end]
}

// groupBy gathers the items that have the same key, in the order of their first.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	var keys []K
	for _, item := range items {
		k := key(item)
		i := slices.Index(keys, k)
		if i < 0 {
			i, keys, groups = len(keys), append(keys, k), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
