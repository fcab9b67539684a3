package walk

import (
	"errors"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// A Glob selects entries by name or, if it has a slash, by their path from the
// root. It ignores letter case and Unicode form.
type Glob struct {
	pattern string
	byPath  bool
	dirOnly bool
	fixed   string // the folders that every match starts with
	suffix  string // what every match ends with
}

// ParseGlob reads a pattern with *, **, ?, [a-z] and {a,b}.
func ParseGlob(pattern string) (*Glob, error) {
	var g Glob
	pattern, g.dirOnly = strings.CutSuffix(canonical(pattern), "/")
	g.byPath = strings.Contains(pattern, "/")
	g.pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	switch {
	case g.pattern == "":
		return nil, errors.New("it is empty")
	case strings.HasPrefix(g.pattern, "../"):
		return nil, errors.New("it cannot reach above the folder searched")
	case !doublestar.ValidatePattern(g.pattern):
		return nil, errors.New(`a [ or { is not closed or not opened, or a \ ends it`)
	}
	literal := g.pattern
	if i := strings.IndexAny(literal, `*?[{\`); i >= 0 {
		literal = literal[:i]
	}
	g.fixed = literal[:strings.LastIndexByte(literal, '/')+1]
	g.suffix = g.pattern[strings.LastIndexAny(g.pattern, `*?]}\/`)+1:]
	return &g, nil
}

// Each of these also matches an escape, so as to leave it alone.
var (
	bracket   = regexp.MustCompile(`\\.|[\[\]]`)
	bracketed = regexp.MustCompile(`\\.|\[+[^\[\]{},/\\]+\]+`)
)

// LiteralBrackets returns a pattern in which brackets match only themselves, as
// they are meant to in the names that web frameworks use: [id], [[...all]].
func LiteralBrackets(pattern string) string {
	return bracket.ReplaceAllStringFunc(pattern, func(s string) string {
		if len(s) > 1 {
			return s
		}
		return `\` + s
	})
}

// EitherBrackets returns a pattern in which each pair of brackets is a set of
// characters or else itself, which app/[id]/*.[jt]s needs.
func EitherBrackets(pattern string) string {
	return bracketed.ReplaceAllStringFunc(pattern, func(s string) string {
		if s[0] != '[' {
			return s
		}
		return "{" + LiteralBrackets(s) + "," + s + "}"
	})
}

func canonical(s string) string { return norm.NFC.String(strings.ToLower(s)) }

// Match reports whether the glob selects e.
func (g *Glob) Match(e Entry) bool {
	subject := canonical(e.Name())
	if g.dirOnly && !e.IsDir() || !strings.HasSuffix(subject, g.suffix) {
		return false
	}
	if g.byPath {
		subject = canonical(e.Rel)
	}
	return doublestar.MatchUnvalidated(g.pattern, subject)
}

// Enter reports whether anything in the folder at rel could match.
func (g *Glob) Enter(rel string) bool {
	if g.fixed == "" {
		return true
	}
	rel = canonical(rel) + "/"
	return strings.HasPrefix(rel, g.fixed) || strings.HasPrefix(g.fixed, rel)
}
