package grep

import (
	"regexp"
	"strings"
	"unicode"

	re2 "github.com/wasilibs/go-re2"
)

// gap is what may stand for a space: any kind of space, and one break of the line.
const gap = `(?:[\pZ\t]|<br>)*(?:[\pZ\t\n]|<br>)[\pZ\t]*`

// lookalikes are the characters that word processors put for what was typed.
var lookalikes = []string{`'’‘`, `"“”„`, "-‐‑–"}

// compileProse prepares a literal query for documents, where the words that a person
// remembers may be wrapped over lines, and have typographic spaces, quotes and hyphens
// or Markdown's escapes between them. It gives nil if the query is best sought as it is.
func compileProse(query string, ignoreCase bool) *Pattern {
	const longest = 1000
	if len(query) > longest || strings.TrimSpace(query) != query {
		return nil
	}
	var words []string
	for word := range strings.FieldsSeq(query) {
		var expr strings.Builder
		for _, r := range word {
			expr.WriteString(spellings(r))
		}
		words = append(words, expr.String())
	}
	if words[0] == query {
		return nil
	}
	p, err := Compile(words[0], true, ignoreCase)
	if err != nil || len(words) == 1 {
		return p
	}
	phrase := strings.Join(words, gap)
	if ignoreCase {
		phrase = "(?i)" + phrase
	}
	if p.phrase, err = re2.Compile(phrase); err != nil {
		return nil
	}
	p.reach = 4*len(query) + 16
	return p
}

// spellings is an expression for the ways that a document may show a character.
func spellings(r rune) string {
	expr := regexp.QuoteMeta(string(r))
	for _, set := range lookalikes {
		if strings.ContainsRune(set, r) {
			expr = "[" + set + "]"
		}
	}
	if r <= unicode.MaxASCII && (unicode.IsPunct(r) || unicode.IsSymbol(r)) {
		expr = `\\?` + expr
	}
	return expr
}

// phraseIn gives the offset at which the phrase begins in a line, if it does.
func (c *cursor) phraseIn(start, end int) (at int, ok bool) {
	span := c.phrase.FindIndex(c.block[start:min(end+c.reach, len(c.block))])
	if span == nil {
		return 0, false
	}
	return start + span[0], start+span[0] < end
}
