package retext

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
)

const blank = " \t\n"

// A token is the unit in which old text is compared with new.
type token struct {
	key
	// Old text lies in its flow from start up to end. The flow is nil for new text,
	// and for what only reading adds.
	flow       *flow
	start, end int
	// paragraph is the one that a marker opens or, in new text, asks for the like of.
	// It is own if the edit keeps the marker.
	paragraph *Paragraph
	own       bool
	object    *Piece // that the token is part of
}

// key is the same for tokens that say the same.
type key struct {
	kind  tokenKind
	text  string
	style markdown.Style
}

type tokenKind int

const (
	word tokenKind = iota // or a number, or a sign
	space
	newline
	wrap   // a newline that does not end a list item
	marker // what reading puts in front of a paragraph, as its shape
	border // of a table's cell
)

func (t token) isBreak() bool { return t.kind == newline || t.kind == wrap }

// tokenize cuts text into words, numbers, stretches of white space and other
// single characters. Scripts that are written without spaces go by character.
func tokenize(text string) []token {
	var tokens []token
	for text != "" {
		first, length := utf8.DecodeRuneInString(text)
		kind := class(first)
		if kind != 0 {
			if length = strings.IndexFunc(text, func(r rune) bool { return class(r) != kind }); length < 0 {
				length = len(text)
			}
		}
		t := token{key: key{text: text[:length]}}
		switch {
		case strings.Contains(t.text, "\n"):
			t.kind = newline
		case kind == ' ':
			t.kind = space
		}
		tokens, text = append(tokens, t), text[length:]
	}
	return tokens
}

func class(r rune) byte {
	switch {
	case strings.ContainsRune(blank, r):
		return ' '
	case unicode.IsDigit(r):
		return '0'
	case r < 0x2E80 && (unicode.IsLetter(r) || unicode.IsMark(r)):
		return 'a'
	}
	return 0
}

func join(tokens []token) string {
	var text strings.Builder
	for _, t := range tokens {
		text.WriteString(t.text)
	}
	return text.String()
}
