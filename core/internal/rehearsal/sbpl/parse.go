package sbpl

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxString = 1023 // bytes in a string that is spelled in the text
	maxDepth  = 200  // the model's own limit
)

type kind int

const (
	symbol kind = iota // or a number
	quoted
	list
)

// An expr is one expression of the language, which is a dialect of Scheme.
type expr struct {
	kind  kind
	text  string
	items []expr
}

func (e expr) is(name string) bool { return e.kind == symbol && e.text == name }

// call splits a list that starts with a symbol. Of anything else, head is "".
func (e expr) call() (head string, args []expr) {
	if len(e.items) == 0 || e.items[0].kind != symbol {
		return "", nil
	}
	return e.items[0].text, e.items[1:]
}

// String spells the expression for a message.
func (e expr) String() string {
	switch e.kind {
	case quoted:
		return strconv.Quote(e.text)
	case list:
		items := make([]string, len(e.items))
		for i, item := range e.items {
			items[i] = item.String()
		}
		return "(" + strings.Join(items, " ") + ")"
	}
	return e.text
}

// parse reads the expressions in text.
func parse(text string) ([]expr, error) {
	open := [][]expr{nil} // the items of each list that has not ended, the top level first
	for {
		var e expr
		var err error
		switch text = strings.TrimLeft(text, " \t\r\n"); {
		case text == "" && len(open) == 1:
			return open[0], nil
		case text == "":
			return nil, errors.New("the profile ends inside a list")
		case text[0] == ';':
			_, text, _ = strings.Cut(text, "\n")
			continue
		case text[0] == '(' && len(open) > maxDepth:
			return nil, errors.New("lists are nested too deeply")
		case text[0] == '(':
			open, text = append(open, nil), text[1:]
			continue
		case text[0] == ')' && len(open) == 1:
			return nil, errors.New("a ) closes no list")
		case text[0] == ')':
			e, open, text = expr{kind: list, items: open[len(open)-1]}, open[:len(open)-1], text[1:]
		case text[0] == '"':
			e, text, err = parseString(text[1:], true)
		case strings.HasPrefix(text, `#"`):
			e, text, err = parseString(text[2:], false)
		default:
			end := strings.IndexAny(text, " \t\r\n();\"")
			if end < 0 {
				end = len(text)
			}
			e, text = expr{kind: symbol, text: text[:end]}, text[end:]
		}
		if err != nil {
			return nil, err
		}
		open[len(open)-1] = append(open[len(open)-1], e)
	}
}

// parseString reads up to the closing quote. The form #"…" has no escapes.
func parseString(text string, escapes bool) (e expr, rest string, err error) {
	var value []byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' && (!utf8.Valid(value) || strings.ContainsFunc(string(value), unicode.IsControl)):
			return e, "", fmt.Errorf("the string %q holds a control character, or is not UTF-8", value)
		case c == '"':
			return expr{kind: quoted, text: string(value)}, text[i+1:], nil
		case len(value) == maxString:
			return e, "", fmt.Errorf("a string is longer than %d bytes", maxString)
		case c == '\\' && escapes:
			if i++; i == len(text) || text[i] != '\\' && text[i] != '"' {
				return e, "", fmt.Errorf("unknown escape after %q", value)
			}
		}
		value = append(value, text[i])
	}
	return e, "", errors.New("the profile ends inside a string")
}
