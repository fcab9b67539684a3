package sbpl

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// dialect admits what is known to work: escaped punctuation, classes of plain
// ASCII, and the operators other than "{". So it has no \d and no counts.
var dialect = regexp.MustCompile(`^(\\[[:punct:]]|\[\^?[ -Z^-~]+\]|[^\\\[\]{}])*$`)

// regexFilter matches a path byte by byte, and in any case of its ASCII letters.
func regexFilter(text string) (filter, error) {
	// Seatbelt compiles a "(?:" group, and then never matches it.
	unescaped := strings.NewReplacer(`\\`, "x", `\(`, "x").Replace(text)
	never := strings.Contains(unescaped, "(?:")
	if !dialect.MatchString(text) || strings.Contains(strings.ReplaceAll(unescaped, "(?:", "("), "(?") {
		return nil, fmt.Errorf("the regex %q is outside Seatbelt's dialect", text)
	}
	anyCase, err := regexp.Compile("(?i)" + bytewise(text))
	if err != nil {
		return nil, fmt.Errorf("the regex %q does not compile: %w", text, err)
	}
	exact := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(bytewise(text)) })
	return func(s *subject) bool {
		if never || s.path() == "" {
			return false
		}
		if s.bytewise == "" {
			s.bytewise = bytewise(s.path())
		}
		if s.exactCase {
			return exact().MatchString(s.bytewise)
		}
		return anyCase.MatchString(s.bytewise)
	}, nil
}

// bytewise gives each byte beyond ASCII a character of its own, from the private
// use area, where none has another case.
func bytewise(s string) string {
	var b strings.Builder
	for _, c := range []byte(s) {
		if c < utf8.RuneSelf {
			b.WriteByte(c)
		} else {
			b.WriteRune(0xe000 + rune(c))
		}
	}
	return b.String()
}
