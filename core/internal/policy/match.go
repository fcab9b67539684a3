package policy

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold maps all the names that some file system takes for one name to the
// same string. It ignores letter case, Unicode form, ligatures and invisible
// characters.
func Fold(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(name)
	}
	var b strings.Builder
	for _, r := range norm.NFD.String(name) {
		switch {
		case r == 'ß' || r == 'ẞ':
			b.WriteString("ss")
		case 'ﬀ' <= r && r <= 'ﬆ':
			b.WriteString(norm.NFKD.String(string(r)))
		case !unicode.Is(unicode.Cf, r):
			b.WriteRune(unicode.ToLower(unicode.ToUpper(r)))
		}
	}
	return b.String()
}

// relation is how a path stands to an entry, from weakest to strongest.
type relation int

const (
	apart relation = iota
	leads          // it matches the start of the glob, so a match may lie below it
	above          // it is a parent in the entry's literal part
	exact
	below
)

// matcher is a compiled entry. All its strings are folded, but for the rule.
type matcher struct {
	rule         Rule
	base         string
	glob         []string
	needle       string // text that a path must hold to be anything but apart
	itself       bool
	skipPackages bool
	git          bool
}

func newMatcher(key string, e Entry) matcher {
	m := matcher{rule: Rule{key, e.Name}, base: Fold(e.Path)}
	if e.Glob != "" {
		m.glob = strings.Split(Fold(e.Glob), "/")
	}
	if m.base == "/" && len(m.glob) > 1 && m.glob[0] == "**" && !strings.ContainsAny(m.glob[1], `*?[\`) {
		m.needle = "/" + m.glob[1]
	}
	return m
}

// relate takes a folded path.
func (m *matcher) relate(name string) relation {
	switch {
	case m.needle != "" && name != "/" && !strings.Contains(name, m.needle):
		return apart
	case !Within(name, m.base):
		if Within(m.base, name) {
			return above
		}
		return apart
	case len(name) > len(m.base) && m.glob != nil:
		// Below "/" only the names count; below another base, so does the place.
		return relateGlob(m.glob, strings.TrimPrefix(name[len(m.base):], "/"), m.base != "/")
	case len(name) > len(m.base):
		return below
	case m.glob != nil:
		return above
	}
	return exact
}

// relateGlob matches the relative path rest. started says that the way so far
// has mattered, so that moving a folder from here could undo a match.
func relateGlob(glob []string, rest string, started bool) relation {
	switch {
	case len(glob) == 0 && rest == "":
		return exact
	case len(glob) == 0:
		return below
	case glob[0] == "**":
		best := apart
		for {
			// A name that matches outranks a parent that matches: .git/x/.git is a .git.
			if r := relateGlob(glob[1:], rest, started); r == exact {
				return exact
			} else if r > best {
				best = r
			}
			if rest == "" {
				return best
			}
			_, rest, _ = strings.Cut(rest, "/")
		}
	case rest == "" && started:
		return leads
	case rest == "":
		return apart
	}
	head, tail, _ := strings.Cut(rest, "/")
	if !matchName(glob[0], head) {
		return apart
	}
	return relateGlob(glob[1:], tail, true)
}

func matchName(glob, name string) bool {
	if glob == name {
		return true
	}
	if glob == "" || (name != "" && glob[0] != name[0] && !isMeta(glob[0])) {
		return false
	}
	ok, _ := path.Match(glob, name)
	return ok
}

func isMeta(c byte) bool { return c == '*' || c == '?' || c == '[' || c == '\\' }

// expandBraces rewrites "a.{b,c}" as "a.b" and "a.c".
func expandBraces(glob string) []string {
	depth, open := 0, 0
	var cuts []int
	for i := 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '\\':
			i++
		case c == '{':
			if depth++; depth == 1 {
				open, cuts = i, []int{i}
			}
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			cuts = append(cuts, i)
			var all []string
			for j := range len(cuts) - 1 {
				all = append(all, expandBraces(glob[:open]+glob[cuts[j]+1:cuts[j+1]]+glob[i+1:])...)
			}
			return all
		}
	}
	return []string{glob}
}
