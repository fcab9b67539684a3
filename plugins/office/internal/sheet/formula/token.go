// Package formula finds, moves and checks the references in a spreadsheet
// formula. It calculates nothing. Formulas are given without their leading =.
package formula

import (
	"iter"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
)

type kind uint8

const (
	symbol     kind = iota // one byte of punctuation or space
	constant               // text, a number, a boolean or an error
	function               // a name before an opening parenthesis
	reference              // cells
	name                   // a defined name or a table
	structured             // part of a table: Sales[Total]
	unclosed               // the rest of a formula after a quote or bracket that never ends
)

// A token is a piece of a formula, and its tokens spell all of it.
type token struct {
	kind kind
	// sheet is what stands before the text, with its quotes and the closing !.
	sheet, text string
}

func tokens(formula string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for formula != "" {
			t := firstToken(formula)
			if !yield(t) {
				return
			}
			formula = formula[len(t.sheet)+len(t.text):]
		}
	}
}

func firstToken(s string) token {
	switch c := s[0]; {
	case c == '"':
		if n := quotedLength(s); n > 0 {
			return token{kind: constant, text: s[:n]}
		}
		return token{kind: unclosed, text: s}
	case c == '#':
		for _, e := range []string{"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"} {
			if len(s) >= len(e) && strings.EqualFold(s[:len(e)], e) {
				return token{kind: constant, text: s[:len(e)]}
			}
		}
	case isWord(c) || c == '\'' || c == '[':
		return operand(s)
	}
	return token{kind: symbol, text: s[:1]}
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWord(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) || c >= 0x80 || strings.IndexByte(`_.$\?`, c) >= 0
}

func operand(s string) token {
	body, end := 0, 0
	for step := 1; end < len(s) && step > 0; end += step {
		switch c := s[end]; {
		case c == '\'':
			step = quotedLength(s[end:])
		case c == '[':
			step = bracketLength(s[end:])
		case c == '!':
			body, step = end+1, 1
		case isWord(c) || c == ':', (c == '+' || c == '-') && isDigit(s[0]) && s[end-1]|0x20 == 'e':
			step = 1
		default:
			step = 0
		}
		if step < 0 {
			return token{kind: unclosed, text: s}
		}
	}
	t := token{sheet: s[:body], text: s[body:end]}
	_, isArea := a1.ParseArea(t.text)
	switch {
	case end < len(s) && s[end] == '(':
		t.kind = function
	case strings.HasSuffix(t.text, "]"):
		t.kind = structured
	case isArea:
		t.kind = reference
	case t.text == "" || isDigit(t.text[0]) || t.text[0] == '.',
		strings.EqualFold(t.text, "TRUE") || strings.EqualFold(t.text, "FALSE"):
		t.kind = constant
	default:
		t.kind = name
	}
	return t
}

// quotedLength measures a quotation, in which a doubled quote stands for one.
// It is -1 if that does not end.
func quotedLength(s string) int {
	for i := 1; i < len(s); i++ {
		if s[i] == s[0] {
			if i++; i == len(s) || s[i] != s[0] {
				return i
			}
		}
	}
	return -1
}

// bracketLength measures nested brackets, in which ' escapes what follows it.
// It is -1 if they do not end.
func bracketLength(s string) int {
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\'':
			i++
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// firstOperand is like firstToken, but gives only the first part of a token such
// as A1:INDEX or One!A1:One!B2, whose colon is an operator.
func firstOperand(s string) token {
	t := firstToken(s)
	if first, second, two := strings.Cut(t.sheet, ":"); two && isCell(first) && !isCell(strings.TrimSuffix(second, "!")) {
		return firstToken(first) // A1:One!B2, whereas Q1:Q4!B2 is a run of sheets
	}
	if t.kind == reference && strings.Count(t.sheet, "!") < 2 {
		return t
	}
	start := strings.IndexByte(t.sheet, '!') + 1
	for i := start; i < len(t.sheet)+len(t.text) && t.kind != constant; i++ {
		switch s[i] {
		case '[':
			i += max(bracketLength(s[i:])-1, 0)
		case '\'', '!':
			return t
		case ':':
			if i > 0 {
				return firstToken(s[:i])
			}
		}
	}
	return t
}

func isCell(s string) bool {
	_, ok := a1.ParseRef(s)
	return ok
}

// rewrite gives the formula with each operand and sign replaced by what change makes of it.
func rewrite(formula string, change func(token) token) string {
	var out strings.Builder
	out.Grow(len(formula))
	for formula != "" {
		t := firstOperand(formula)
		formula = formula[len(t.sheet)+len(t.text):]
		t = change(t)
		out.WriteString(t.sheet)
		out.WriteString(t.text)
	}
	return out.String()
}

// Shift gives the formula as it reads when it is copied that many rows down and
// columns to the right.
func Shift(formula string, rows, cols int) string {
	if rows == 0 && cols == 0 {
		return formula
	}
	return rewrite(formula, func(t token) token {
		if t.kind != reference {
			return t
		}
		corners := strings.Split(t.text, ":")
		for i, text := range corners {
			c, _ := a1.ParseCorner(text)
			if !c.FixedRow && c.Row > 0 {
				c.Row = wrap(c.Row+rows, a1.MaxRow)
			}
			if !c.FixedCol && c.Col > 0 {
				c.Col = wrap(c.Col+cols, a1.MaxCol)
			}
			corners[i] = c.String()
		}
		t.text = strings.Join(corners, ":")
		return t
	})
}

// Copy gives the formula of one cell as it reads when it is copied to another.
func Copy(formula string, from, to a1.Ref) string {
	return Shift(formula, to.Row-from.Row, to.Col-from.Col)
}

// wrap brings n back into 1 to size, as Excel does at a sheet's edge.
func wrap(n, size int) int { return ((n-1)%size+size)%size + 1 }
