package seatbelt

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// Seatbelt's regexes have anchors, classes, plain groups, "|", "*", "+" and "?",
// and nothing else: "(?i)" breaks a profile, and "(?:" silently matches nothing.
// They may see bytes or characters, so classes hold only ASCII. And "." is
// avoided, since it may stop at a newline in a folder's name.
const (
	anyName    = "[^/]+"
	anyFolders = "(/[^/]+)*"
	notASCII   = "[^ -~]"
)

// A speller turns the components of a glob into regexes that match them in any
// letter case.
type speller struct {
	// folds adds the letters that APFS takes for ASCII ones, so that a name
	// such as ".vſcode" cannot stand in for ".vscode".
	folds bool
}

// components translates a run of components, each with the slash before it.
func (s speller) components(glob []string) string {
	var text strings.Builder
	for _, part := range glob {
		if part == "**" {
			text.WriteString(anyFolders)
		} else {
			text.WriteString("/" + s.name(part))
		}
	}
	return text.String()
}

// name translates one component, which is in the syntax of [path.Match].
func (s speller) name(glob string) string {
	if glob == "*" {
		return anyName
	}
	var text, plain strings.Builder
	wildcard := func(re string) {
		text.WriteString(s.word(plain.String()) + re)
		plain.Reset()
	}
	for i := 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '*':
			wildcard("[^/]*")
		case c == '?':
			wildcard("[^/]" + notASCII + "*")
		case c == '[':
			end := classEnd(glob, i)
			wildcard(class(glob[i:end]))
			i = end - 1
		case c == '\\' && i+1 < len(glob):
			i++
			plain.WriteByte(glob[i])
		default:
			plain.WriteByte(c)
		}
	}
	wildcard("")
	return text.String()
}

func classEnd(glob string, start int) int {
	for i := start + 1; i < len(glob); i++ {
		switch glob[i] {
		case '\\':
			i++
		case ']':
			return i + 1
		}
	}
	return len(glob)
}

// class lists the ASCII characters that a glob's class takes. If it could take
// others, it takes them all.
func class(glob string) string {
	var letters string
	var others []string
	for c := ' '; c <= '~'; c++ {
		if ok, _ := path.Match(policy.Fold(glob), policy.Fold(string(c))); !ok || c == '/' {
			continue
		}
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			letters += string(c)
		} else {
			others = append(others, escape(string(c)))
		}
	}
	if letters != "" {
		others = append(others, "["+letters+"]")
	}
	if len(others) == 0 || strings.HasPrefix(glob, "[^") || !isASCII(glob) {
		others = append(others, notASCII+"+")
	}
	return oneOf(others...)
}

// word matches text in any case and either Unicode form.
func (s speller) word(text string) string {
	var re strings.Builder
	for text = norm.NFC.String(text); text != ""; {
		if pair, ligatures := ligature(text); s.folds && pair != "" {
			spelled := s.letter(rune(pair[0])) + s.letter(rune(pair[1]))
			re.WriteString(oneOf(append(ligatures, spelled)...))
			text = text[len(pair):]
			continue
		}
		r, size := utf8.DecodeRuneInString(text)
		re.WriteString(s.letter(r))
		text = text[size:]
	}
	return re.String()
}

// ligature gives the characters that fold to the two letters that text starts with.
func ligature(text string) (pair string, ligatures []string) {
	switch pair = strings.ToLower(text[:min(2, len(text))]); pair {
	case "ss":
		return pair, []string{"ß", "ẞ"}
	case "st":
		return pair, []string{"ﬅ", "ﬆ"}
	case "ff":
		return pair, []string{"ﬀ"}
	case "fi":
		return pair, []string{"ﬁ"}
	case "fl":
		return pair, []string{"ﬂ"}
	}
	return "", nil
}

func (s speller) letter(r rune) string {
	lower, upper := string(unicode.ToLower(r)), string(unicode.ToUpper(r))
	if r >= utf8.RuneSelf {
		forms := []string{string(r), lower, upper, norm.NFD.String(lower), norm.NFD.String(upper)}
		slices.Sort(forms)
		return oneOf(slices.Compact(forms)...)
	}
	switch both := "[" + lower + upper + "]"; {
	case lower == upper:
		return escape(lower)
	case s.folds && lower == "s":
		return oneOf(both, "ſ")
	case s.folds && lower == "k":
		return oneOf(both, "\u212a") // the Kelvin sign
	default:
		return both
	}
}

// escape gives a regex that matches text as it is.
func escape(text string) string { return regexp.QuoteMeta(text) }

func oneOf(alternatives ...string) string {
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	return "(" + strings.Join(alternatives, "|") + ")"
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}
