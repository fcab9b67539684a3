package formula

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
)

// check holds a formula to the order of values, operators and brackets.
func (s *Scope) check(formula string) error {
	var c checker
	for t := range tokens(formula) {
		if _, _, ok := s.sheets(t.sheet, 0); !ok && !strings.Contains(t.sheet, "[") {
			return fmt.Errorf("there is no sheet %q", sheetName(t.sheet))
		}
		if err := c.step(t); err != nil {
			return err
		}
	}
	switch {
	case len(c.open) > 0:
		return fmt.Errorf("a %c is not closed", c.open[len(c.open)-1])
	case !c.afterValue:
		return errors.New("a value is missing at its end")
	}
	return nil
}

type checker struct {
	open       []byte
	afterValue bool
	spaced     bool  // whether a space has just come
	last       token // the last one that is no space
}

func (c *checker) step(t token) error {
	ok := !c.afterValue
	if c.last.is("@") && t.kind == symbol && !t.is("(") || t.is("#") && c.spaced {
		return fmt.Errorf("%q is not expected where it stands", t.text)
	}
	c.spaced = t.isSpace()
	switch {
	case t.kind == unclosed:
		return errors.New("a quote or bracket is not closed")
	case t.isSpace():
		return nil
	case t.kind == symbol:
		if ok = c.symbol(t.text[0]); !ok && t.text == ";" {
			return errors.New("arguments are separated by commas, not semicolons")
		}
	case t.kind == reference:
		ok = (ok || c.last.kind == reference) && sameShape(t.text) // A space between references intersects them.
		c.afterValue = true
	default:
		ok = ok && (t.kind != name && t.kind != function || !strings.ContainsFunc(t.text, notInName))
		c.afterValue = t.kind != function
	}
	if c.last = t; !ok {
		return fmt.Errorf("%q is not expected where it stands", t.text)
	}
	return nil
}

func (c *checker) symbol(s byte) (ok bool) {
	inside := func(b byte) bool { return len(c.open) > 0 && c.open[len(c.open)-1] == b }
	after := func(texts ...string) bool { return c.last.kind == symbol && slices.Contains(texts, c.last.text) }
	value := c.afterValue
	c.afterValue = s == ')' || s == '}' || s == '%' || s == '#'
	switch s {
	case '(', '{':
		c.open = append(c.open, s)
		return !value || s == '(' && after(")") // LAMBDA(…)(…)
	case ')', '}':
		if ok = s == ')' && inside('(') && (value || after("(", ",")) || s == '}' && inside('{') && value; ok {
			c.open = c.open[:len(c.open)-1]
		}
		return ok
	case ',':
		return len(c.open) > 0 && (value || after("(", ","))
	case ';':
		return inside('{') && value
	case '+', '-':
		return true
	case '@':
		return !value
	case '#':
		return c.last.kind == name || c.last.kind == reference && !strings.Contains(c.last.text, ":")
	case '=':
		return value || after("<", ">")
	case '>':
		return value || after("<")
	}
	return value && strings.IndexByte("*/^&<%:", s) >= 0
}

func notInName(r rune) bool {
	return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune(`_.\?:$`, r)
}

// sameShape is false for A1:C, which other spreadsheets take and Excel does not.
func sameShape(reference string) bool {
	first, second, two := strings.Cut(reference, ":")
	from, _ := a1.ParseCorner(first)
	to, _ := a1.ParseCorner(second)
	return !two || (from.Row > 0) == (to.Row > 0) && (from.Col > 0) == (to.Col > 0)
}
