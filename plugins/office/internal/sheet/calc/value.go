// Package calc evaluates a formula as Excel does in English (United States), or
// else gives no result. It never guesses: where Excel's answer depends on the
// locale or is not documented, the result is unknown.
//
// Inside the package, an error value and an unknown result travel as panics, so
// that a function reads like its definition. The first ends at the function that
// raised it, the second at [Calculator.Evaluate].
package calc

import (
	"math"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
)

// The kinds from numeric to failed stand in the order in which Excel sorts them.
type kind uint8

const (
	unknown kind = iota
	numeric
	textual
	logical
	failed
	blank
	omitted // an empty argument, or a blank that IF has put in an array; both count as 0
	gridded // an array or a reference
)

// Value is what a cell holds or an expression gives. The zero Value is unknown.
type Value struct {
	kind kind
	num  float64 // also of a boolean, as 1 or 0
	text string  // also the code of an error
	grid *grid
}

var (
	empty = Value{kind: blank}

	errCalc  = failure("#CALC!")
	errDiv   = failure("#DIV/0!")
	errNA    = failure("#N/A")
	errName  = failure("#NAME?")
	errNull  = failure("#NULL!")
	errNum   = failure("#NUM!")
	errRef   = failure("#REF!")
	errValue = failure("#VALUE!")

	// classicErrors are those that a file can store, in the order of ERROR.TYPE.
	classicErrors = []Value{errNull, errDiv, errValue, errRef, errName, errNum, errNA}
)

const maxText = 32767

func failure(code string) Value { return Value{kind: failed, text: code} }

func number(x float64) Value {
	switch {
	case math.IsInf(x, 0) || math.IsNaN(x):
		return errNum
	case math.Abs(x) < 0x1p-1022: // Excel has neither subnormal numbers nor -0.
		x = 0
	}
	return Value{kind: numeric, num: x}
}

func integer(n int) Value { return number(float64(n)) }

func text(s string) Value {
	vouch(len(s) <= maxText || book.Length(s) <= maxText)
	return Value{kind: textual, text: s}
}

func boolean(b bool) Value {
	if b {
		return Value{kind: logical, num: 1}
	}
	return Value{kind: logical}
}

// FromCell gives the value of a cell. One that holds nothing is blank.
func FromCell(v book.Value) Value {
	switch v.Kind {
	case book.None:
		return empty
	case book.Text:
		return Value{kind: textual, text: v.Text}
	case book.Bool:
		return boolean(v == book.BoolValue(true))
	case book.Error:
		return failure(v.Text)
	}
	if x, ok := v.Float(); ok {
		return number(x)
	}
	return Value{}
}

// Stored gives the value as a cell holds it, or none if it is unknown.
func (v Value) Stored() book.Value {
	switch {
	case v.kind == numeric:
		return book.NumberValue(v.num)
	case v.kind == textual:
		return book.Value{Kind: book.Text, Text: v.text}
	case v.kind == logical:
		return book.BoolValue(v.num != 0)
	case v.kind == failed && v != errCalc: // A file needs rich values to hold #CALC!.
		return book.Value{Kind: book.Error, Text: v.text}
	}
	return book.Value{}
}

// Known reports whether there is a value, be it a blank or an error.
func (v Value) Known() bool { return v.kind != unknown }

// Size gives the rows and columns of a result.
func (v Value) Size() (rows, cols int) {
	if v.kind != gridded {
		return 1, 1
	}
	return v.grid.rows, v.grid.cols
}

// At gives an item of a result, counted from 0, as an array formula of any size
// shows it: a single row or column repeats, and past the end stands #N/A.
func (v Value) At(row, col int) Value {
	if v.kind != gridded {
		return v
	}
	g := v.grid
	if g.rows == 1 {
		row = 0
	}
	if g.cols == 1 {
		col = 0
	}
	if row >= g.rows || col >= g.cols {
		return errNA
	}
	return g.at(row, col)
}

func (v Value) isEmpty() bool { return v.kind == blank || v.kind == omitted }

// counts reports whether an item of a range or an array is taken for a number.
func (v Value) counts() bool { return v.kind == numeric || v.kind == omitted }

func (v Value) isReference() bool { return v.kind == gridded && v.grid.cells != nil }

func (v Value) isMany() bool { return v.kind == gridded && v.grid.size() > 1 }

// doubt is the panic that leaves a formula without a result.
type doubt struct{}

// vouch gives up on the formula unless Excel's answer is certain.
func vouch(certain bool) {
	if !certain {
		panic(doubt{})
	}
}

// require ends the function with an error value unless the condition holds.
func require(holds bool, err Value) {
	if !holds {
		panic(err)
	}
}

// sound gives v, or ends the function with it if it is an error.
func (v Value) sound() Value {
	require(v.kind != failed, v)
	return v
}

// catch, when deferred, makes an error value that was raised the result.
func catch(result *Value) {
	switch p := recover().(type) {
	case nil:
	case Value:
		*result = p
	default:
		panic(p)
	}
}
