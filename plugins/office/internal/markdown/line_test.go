package markdown

import "testing"

func TestLine(t *testing.T) {
	type r struct {
		text  string
		style Style
	}
	var plain Style
	up, down, struck := Style{Superscript: true}, Style{Subscript: true}, Style{Strike: true}
	for want, runs := range map[string][]r{
		"see [the site](a%20b) x":     {{"see", plain}, {" the ", Style{Link: "a b"}}, {"site ", Style{Link: "a b"}}, {"x", plain}},
		"https://example.com":         {{"https://example.com", Style{Link: "https://example.com"}}},
		"10^12 cells":                 {{"10", plain}, {"1", up}, {"2 ", up}, {"cells", plain}},
		"10^-3, m^2.":                 {{"10", plain}, {"-3", up}, {", m", plain}, {"2", up}, {".", plain}},
		"2^{3}4 2^n 2^{0.5}":          {{"2", plain}, {"3", up}, {"4 2", plain}, {"n", up}, {" 2", plain}, {"0.5", up}},
		"H_2O V_{max} SO_{4}^{2−}":    {{"H", plain}, {"2", down}, {"O V", plain}, {"max", down}, {" SO", plain}, {"4", down}, {"2−", up}},
		"1st Acme®":                   {{"1", plain}, {"st", up}, {" Acme", plain}, {"®", up}},
		`~~10^6~~ \~5`:                {{"10", struck}, {"6", Style{Strike: true, Superscript: true}}, {" ~5", plain}},
		`\~\~x\~\~ \[a\](b) \[^1\] [`: {{"~", plain}, {"~x~~ [a](b) [^1] [", plain}},
		"~5 to ~10":                   {{"~5 to ~10", plain}},
	} {
		var l Line
		for _, r := range runs {
			l.Add(r.text, r.style)
		}
		if got := l.Take(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
