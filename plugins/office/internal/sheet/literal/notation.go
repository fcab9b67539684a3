package literal

import (
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

// Notation tells how to read a number such as 1,234 and a date such as 01/02/2024.
type Notation struct {
	// Decimal is the decimal mark, '.' or ','.
	Decimal byte
	// Grouping tells how far the other mark is known to group thousands.
	Grouping Certainty
	Order    numfmt.Order
}

// Certainty is how well something is known.
type Certainty uint8

// What is Unclear stays text, and what is Assumed gets a remark.
const (
	Unclear Certainty = iota
	Assumed
	Known
)

// Point is the notation in which Paddock itself shows numbers.
var Point = Notation{Decimal: '.', Grouping: Known}

func otherMark(mark byte) byte { return '.' + ',' - mark }

// Evidence weighs the values that were written together, to find their notation.
type Evidence struct {
	points, commas       int
	dayFirst, monthFirst bool
}

// Add notes one cell's text.
func (e *Evidence) Add(text string) {
	if text = tidy(text); len(text) > maxTyped || !strings.ContainsAny(text, ".,/-") || !strings.ContainsAny(text, digits) {
		return
	}
	a := dissect(text, "")
	switch point, comma := a.read('.').Kind == book.Number, a.read(',').Kind == book.Number; {
	case point && comma, len(text) > 4 && text[4] == '-' && allDigits(text[:4]): // Neither that nor an ISO date tells anything.
	case point:
		e.points++
	case comma:
		e.commas++
	default:
		dayFirst := parser{Notation: Notation{Order: numfmt.DayFirst}}.moment(text).Kind == book.Number
		monthFirst := parser{Notation: Notation{Order: numfmt.MonthFirst}}.moment(text).Kind == book.Number
		e.dayFirst = e.dayFirst || dayFirst && !monthFirst
		e.monthFirst = e.monthFirst || monthFirst && !dayFirst
	}
}

// Notation is what the values show, and the usual one where they do not tell.
func (e Evidence) Notation(usual Notation) Notation {
	n := usual
	if e.points > e.commas {
		n.Decimal = '.'
	} else if e.commas > e.points {
		n.Decimal = ','
	}
	if e.points > 0 && e.commas > 0 {
		n.Grouping = Unclear
	} else if e.points+e.commas > 0 {
		n.Grouping = Known
	}
	if e.dayFirst && !e.monthFirst {
		n.Order = numfmt.DayFirst
	} else if e.monthFirst && !e.dayFirst {
		n.Order = numfmt.MonthFirst
	}
	return n
}
