package formula

import (
	"slices"
	"strings"
)

// An expression is a row of operands and operators.
type expression []term

// A term is a token. A function and an opening bracket have as args what stands
// between the brackets, divided at its commas.
type term struct {
	token
	args []expression
}

// nest sorts the tokens of a formula whose brackets match.
func nest(formula string) expression {
	list := slices.Collect(tokens(formula))
	var take func() []expression
	take = func() []expression {
		args := make([]expression, 1)
		for len(list) > 0 {
			t := term{token: list[0]}
			list = list[1:]
			switch {
			case t.is(")"), t.is("}"):
				return args
			case t.is(","):
				args = append(args, nil)
				continue
			case t.kind == function:
				list = list[1:]
				t.args = take()
			case t.is("("), t.is("{"):
				t.args = take()
			}
			args[len(args)-1] = append(args[len(args)-1], t)
		}
		return args
	}
	return take()[0]
}

func (t token) is(text string) bool { return t.kind == symbol && t.text == text }

func (t token) isSpace() bool { return t.kind == symbol && strings.TrimSpace(t.text) == "" }

// bare is the name of a function or a parameter in capitals, without its marks.
func (t token) bare() string { return strings.ToUpper(unmarked(t.text)) }

// only is the expression's one term, and zero if it has none or several.
func (e expression) only() term {
	if e = slices.DeleteFunc(slices.Clone(e), func(t term) bool { return t.isSpace() }); len(e) == 1 {
		return e[0]
	}
	return term{}
}
