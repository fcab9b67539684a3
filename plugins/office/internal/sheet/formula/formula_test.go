package formula

import (
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
)

var home = Place{Ref: a1.Ref{Row: 2, Col: 2}}

func scope() *Scope {
	s := &Scope{Sheets: []string{"One", "It's A1"}, Tables: []Table{
		{Name: "T", Area: a1.Area{From: a1.Ref{Row: 1, Col: 1}, To: a1.Ref{Row: 5, Col: 2}}, HeaderRows: 1, TotalRows: 1, Columns: []string{"a", "b[1]"}},
	}}
	s.Define("loop", Everywhere, "loop+loop")
	s.Define("rate", Everywhere, "1+One!$C$3")
	s.Define("rate", 1, "2")
	return s
}

func TestShiftMovesOnlyRelativeReferences(t *testing.T) {
	const from, want = `LOG10(A1)+$A1+A$1&"A1"+'It''s A1'!B2:$C$3+SUM(A:A,1:1)+T[A1]+1E5`, `LOG10(B3)+$A3+B$1&"A1"+'It''s A1'!C4:$C$3+SUM(B:B,3:3)+T[A1]+1E5`
	if got := Shift(from, 2, 1); got != want {
		t.Errorf("got %s", got)
	}
}

func TestStore(t *testing.T) {
	for typed, want := range map[string]string{
		`= sum(a1:b2, -1.5E+3%) <> "a""b"`: `SUM(A1:B2, -1.5E+3%) <> "a""b"`,
		"IF(A1>=1,,{1,2;3,4})&NA()&#N/A":   "IF(A1>=1,,{1,2;3,4})&NA()&#N/A",
		"let(x,rate,sort(x))":              "_xlfn.LET(_xlpm.x,rate,_xlfn._xlws.SORT(_xlpm.x))",
		"[@a]":                             "T[[#This Row],[a]]",
	} {
		if got, err := scope().Store(typed, home); got != want {
			t.Errorf("%s: got %s, %v", typed, got, err)
		}
	}
	for _, typed := range []string{"", "1+", "1 2", "(1", "1)", `"a`, "A1,A2", "1**2", "SUM(1+)", "A1:C", "A1×2", "cmd|'x'!A1", "Two!A1"} {
		if got, err := scope().Store(typed, home); err == nil {
			t.Errorf("%q was stored as %q", typed, got)
		}
	}
}

func FuzzFormula(f *testing.F) {
	f.Add(`IF('It''s A1'!$A1:B2<>"",T[[#This Row],[a]],rate%)`)
	f.Fuzz(func(t *testing.T, formula string) {
		if got := rewrite(formula, func(t token) string { return t.text }); got != formula {
			t.Fatalf("the tokens spell %q", got)
		}
		_, _ = scope().Store(formula, home)
		scope().Parse(Shift(formula, -3, 3), home)
	})
}
