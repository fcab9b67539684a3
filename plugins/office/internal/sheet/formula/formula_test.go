package formula

import (
	"strings"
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
		`= sum(a1:b2, -1.5E+3%) <> "a""b"`:              `SUM(A1:B2, -1.5E+3%) <> "a""b"`,
		"IF(A1>=1,,{1,2;3,4})&NA()&#N/A":                "IF(A1>=1,,{1,2;3,4})&NA()&#N/A",
		"let(x,rate,sort(x))":                           "_xlfn.LET(_xlpm.x,rate,_xlfn._xlws.SORT(_xlpm.x))",
		"LET(rate,rate*2,f,LAMBDA(x,x+rate),f(1))+rate": "_xlfn.LET(_xlpm.rate,rate*2,_xlpm.f,_xlfn.LAMBDA(_xlpm.x,_xlpm.x+_xlpm.rate),_xlpm.f(1))+rate",
		"SUM(One!a1#)+@A1:A9&\"_xlfn.\"":                "SUM(_xlfn.ANCHORARRAY(One!A1))+_xlfn.SINGLE(A1:A9)&\"_xlfn.\"",
		"{=A1:xlookup(1,A:A,B:B)}":                      "A1:_xlfn.XLOOKUP(1,A:A,B:B)",
		"byrow(T,sum)":                                  "_xlfn.BYROW(T,_xleta.SUM)",
		"[@a]":                                          "T[[#This Row],[a]]",
	} {
		if got, err := scope().Store(typed, home); got != want {
			t.Errorf("%s: got %s, %v", typed, got, err)
		}
		if again, err := scope().Store(Display(want), home); again != want || strings.Contains(Display(want), "ANCHORARRAY") {
			t.Errorf("%s is shown as %s, and stored again as %s, %v", want, Display(want), again, err)
		}
	}
	for _, typed := range []string{"", "1+", "1 2", "(1", "1)", `"a`, "A1,A2", "1**2", "SUM(1+)", "A1:C", "A1×2", "cmd|'x'!A1", "Two!A1", "1#", "A1:A2#", "A1 #", "A1@", "@-1"} {
		if got, err := scope().Store(typed, home); err == nil {
			t.Errorf("%q was stored as %q", typed, got)
		}
	}
}

func TestDateCode(t *testing.T) {
	const date, clock = "d/m/yy", "h:mm"
	codeOf := func(r Range) string { return map[int]string{1: date, 2: "0.00", 3: clock}[r.From.Col] }
	for want, formulas := range map[string][]string{
		"yyyy-mm-dd": {"DATE(2026,1,31)+30", "EDATE(A1,1)", "today() - 7", "INT(NOW())", "SEQUENCE(7,1,TODAY())"},
		date: {
			"A1", "30+A1", "A1+B1*-7", "(A1+1)-WEEKDAY(A1)", "A2+(A2-A1)", "A1-A2+A3", "MAX(T[a])", `IF(B1>1,"",A1)`, "XLOOKUP(1,B:B,A:A)",
			"INDEX(A:A,2)", "VLOOKUP(1,A:C,1,0)", "LET(d,A1,d+1)", "SORT(A1:C9)",
		},
		"yyyy-mm-dd hh:mm": {"NOW()", "A1+C1"},
		clock:              {"C2-C1", "VLOOKUP(1,A:C,3,0)"},
		"[h]:mm":           {"SUM(C:C)"},
		"": {
			"A2-A1", "TODAY()-A1", "MAX(A:A)-MIN(A:A)", "-A1", "A1*2", "(C2-C1)*24", "A1>A2", `A1&""`, "YEAR(A1)", "B1+1", "COUNT(A:A)", "SUM(A:A)",
			"IF(A1,1,2)", "VLOOKUP(A1,A:C,2,0)", "VLOOKUP(A1,A:C,B1,0)", "loop", "ROUND((A2-A1)/7,0)",
		},
	} {
		for _, typed := range formulas {
			stored, err := scope().Store(typed, home)
			if got := DateCode(scope().Parse(stored, home), home, 0, codeOf); got != want || err != nil {
				t.Errorf("%s: got %q, %v; want %q", typed, got, err, want)
			}
		}
	}
}

func FuzzFormula(f *testing.F) {
	f.Add(`IF('It''s A1'!$A1:B2<>"",T[[#This Row],[a]],rate%)`)
	f.Fuzz(func(t *testing.T, formula string) {
		if got := rewrite(formula, func(t token) token { return t }); got != formula {
			t.Fatalf("the tokens spell %q", got)
		}
		if got := scope().Move(formula, 0, func(m Mention) (a1.Area, bool) { return m.Area, true }); got != formula {
			t.Fatalf("moving nothing gives %q", got)
		}
		table := Table{Name: "T", Columns: []string{"a", "b", "c"}}
		table.DeleteColumns(scope().DeleteSheet(scope().RenameSheet(formula, 1, "It's"), 0), true, 0, 0)
		_, _ = scope().Store(formula, home)
		DateCode(scope().Parse(Shift(formula, -3, 3), home), home, 1, func(Range) string { return "d-mmm" })
	})
}
