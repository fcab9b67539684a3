package numfmt

import "testing"

const accounting = `_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)`

func TestFormat(t *testing.T) {
	f := New(From1900)
	for _, c := range []struct {
		x          float64
		code, want string
	}{
		{0.1 + 0.7, General, "0.8"},
		{123456789012, General, "123456789012"},
		{1.5e300, General, "1.5E+300"},
		{2.675, "0.00", "2.68"},
		{-5, accounting, "$(5.00)"},
		{0, accounting, "$-"},
		{0, `0.0;-0.0;0.000`, "0.000"},
		{-3, `General" kg"`, "-3 kg"},
		{-3, `"up";"down"`, "down"},
		{12, "@", "12"},
		{12, ";;;", "12"},
		{1.5, "[h]:mm", "36:00"},
		{45360, Builtin(14), "2024-03-09"},
		{45360, "[$-407]d mmmm yyyy", "9 März 2024"},
		{45360.75, "DD.MM.YYYY HH:MM", "09.03.2024 18:00"},
		{-1, Builtin(14), "-1"},
		{-1200, Builtin(37), "(1,200)"},
		{1.005, "0.00", "1.01"},
		{-0.001, "0.00", "0.00"},
		{-1599.989, `"$"#,##0.00`, "-$1,599.99"},
		{1234.567, "???.???", "1234.567"},
		{1234.567, `#\ ##0.00 "m.0"`, "1 234.57 m.0"},
		{1234567, `#,##0.0,"K"`, "1,234.6K"},
		{0.5, "#.##", ".5"},
		{0.285, "0 %", "29 %"},
		{2134, "00000", "02134"},
		{12345678, Builtin(48), "12.3E+6"},
		{0.000099999, Builtin(11), "1.00E-04"},
		{2.5, Builtin(12), "2 1/2"},
		{0.5, Builtin(12), "1/2"},
		{0, Builtin(12), "0"},
		{2.99, Builtin(12), "3"},
		{2.5, "?/?", "5/2"},
		{2.3, "# ??/100", "2 30/100"},
		{5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"},
		{1234567, "[<=9999999]###-####;(###) ###-####", "123-4567"},
		{3, `[=1]"one";[=2]"two";General`, "3"},
		{-5, `[>1000]0.0,"k";0`, "-5"},
		{-5, `[<0]"minus "0;0`, "minus 5"},
		{-5, "0;@", "-5"},
		{-0.5, "[h]:mm", "-12:00"},
		{0.0423, "mm:ss.00", "00:54.72"},
	} {
		if got := f.Format(c.x, c.code); got != c.want {
			t.Errorf("%v under %s: got %q, want %q", c.x, c.code, got, c.want)
		}
	}
}

func TestLiteralsDoNotMakeADate(t *testing.T) {
	for code, want := range map[string]bool{`0" days"`: false, `[Red]0\d`: false, "0.0E+0": false, General: false, "[h]": true, "mmm": true} {
		if IsDate(code) != want {
			t.Errorf("IsDate(%s) = %t", code, !want)
		}
	}
}

func FuzzFormat(f *testing.F) {
	f.Add(-1234.5, accounting)
	f.Add(45360.5, `[$-409]d\-mmm\-yy h:mm;[<5]# ?/?`)
	f.Fuzz(func(t *testing.T, x float64, code string) {
		if New(From1900).Format(x, code) == "" {
			t.Error("the number is hidden")
		}
	})
}

func TestOnlyCodesThatExcelTakesPassTheCheck(t *testing.T) {
	for _, code := range append(builtin[:], General, `[Red][<=-1.5]0.0x;[$€-407] #,##0`, `_("$"* #,##0.00_);_(@_)`, "yyyy年m月", "[h]:mm:ss.00") {
		if err := Check(code); err != nil {
			t.Errorf("%s: %v", code, err)
		}
	}
	for _, code := range []string{"currency", "date", `0 "kg`, "0 days", "0 m", "[Pink]0", "0;0;0;0;0", `0\`, "0\n"} {
		if Check(code) == nil {
			t.Errorf("%q passes", code)
		}
	}
}

func TestTheFirstDaysOf1904(t *testing.T) {
	f := New(From1904)
	for _, c := range []struct {
		x          float64
		code, want string
	}{
		{0, "yyyy-mm-dd", "1904-01-01"}, {1, "yyyy-mm-dd", "1904-01-02"}, {59, "yyyy-mm-dd", "1904-02-29"}, {60, "d mmm yyyy", "1 Mar 1904"},
		{43831, "yyyy-mm-dd", "2024-01-02"}, {0.5, "h:mm", "12:00"}, {1.5, "[h]:mm", "36:00"},
	} {
		if got := f.Format(c.x, c.code); got != c.want {
			t.Errorf("%v as %s is %q, want %q", c.x, c.code, got, c.want)
		}
	}
}
