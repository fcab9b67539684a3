package query

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/paddock-mcp/paddock/plugins/office/internal/query/table"
)

// registerSums replaces sum, total and avg. SQLite's own count "pending" as 0 and
// "1,234 kg" as 1, which gives a wrong answer and no sign of it. These pass over
// words, as a spreadsheet does, and fail on figures that are no number.
func registerSums(db *sqlite3.Conn) error {
	register := func(name string, result func(*sum, sqlite3.Context)) error {
		return db.CreateWindowFunction(name, 1, sqlite3.DETERMINISTIC|sqlite3.INNOCUOUS,
			func() sqlite3.AggregateFunction { return &sum{name: name, result: result} })
	}
	return errors.Join(
		register("total", func(s *sum, ctx sqlite3.Context) { ctx.ResultFloat(s.float()) }),
		register("avg", func(s *sum, ctx sqlite3.Context) {
			if s.count > 0 {
				ctx.ResultFloat(s.float() / float64(s.count))
			}
		}),
		register("sum", func(s *sum, ctx sqlite3.Context) {
			if s.inexact {
				ctx.ResultFloat(s.float())
			} else if s.count > 0 {
				ctx.ResultInt64(s.whole)
			}
		}))
}

// A sum is a [sqlite3.WindowFunction].
type sum struct {
	name   string
	result func(*sum, sqlite3.Context) // which is NULL unless it sets one

	count       int64
	whole       int64
	inexact     bool    // whether whole falls short of the sum
	rough, lost float64 // the sum, and what rounding took from it
}

func (s *sum) Step(ctx sqlite3.Context, arg ...sqlite3.Value)    { s.add(ctx, arg[0], 1) }
func (s *sum) Inverse(ctx sqlite3.Context, arg ...sqlite3.Value) { s.add(ctx, arg[0], -1) }
func (s *sum) Value(ctx sqlite3.Context)                         { s.result(s, ctx) }

func (s *sum) float() float64 { return s.rough + s.lost }

func (s *sum) add(ctx sqlite3.Context, v sqlite3.Value, sign int64) {
	switch v.NumericType() {
	case sqlite3.INTEGER:
		s.whole += sign * v.Int64()
	case sqlite3.FLOAT:
		s.inexact = true
	default:
		if text := v.Text(); strings.ContainsAny(text, "0123456789") {
			ctx.ResultError(fmt.Errorf("%s() was given %q, which is text; convert it with replace() or substr(), or leave it out with typeof(x) != 'text'",
				s.name, table.Value{Kind: table.Text, Text: text}.Brief()))
		}
		return
	}
	// This is Neumaier's summation, as in SQLite.
	x := float64(sign) * v.Float()
	next := s.rough + x
	if math.Abs(s.rough) > math.Abs(x) {
		s.lost += s.rough - next + x
	} else {
		s.lost += x - next + s.rough
	}
	s.count, s.rough = s.count+sign, next
	s.inexact = s.inexact || math.Abs(next) >= 1<<63
}
