package markdown

import (
	"slices"
	"strings"
	"testing"
)

// written is the text of the blocks, with b, i and s around what has a style.
func written(source string) string {
	var blocks []string
	for _, b := range Parse(source) {
		var text string
		for _, s := range b.AllSpans() {
			for _, style := range []struct {
				on   bool
				name string
			}{{s.Bold, "b"}, {s.Italic, "i"}, {s.Strike, "s"}} {
				if style.on {
					s.Text = style.name + "{" + s.Text + "}"
				}
			}
			text += s.Text
		}
		blocks = append(blocks, text)
	}
	return strings.Join(blocks, "¶")
}

var dataSamples = []string{
	"10*20*30", "2**3**4", "a*b + c*d", "(a+b)*(c+d)*(e+f)", "5 * 3 * 2", "$a*b*c$", "$x^*$ and $y^*$", "长*宽*高", "*123*456#", "=A1*B1*C1",
	"__init__.py", "__init__", "if __name__ == '__main__':", "obj.__dict__", "__FILE__", "a_b_c", "_not_public_", "___/___/____", "$x_{i}$ and $y_{j}$",
	"*.*", "*/*", "*.txt, *.md", "*.tar.*", "**/*.go", "src/**/*.go", "a/*/b/*/c", "**/test/**", "*report*.txt", "*/5 * * * */2", "/* note */",
	"COUNT(*) and COUNT(*)", "f(*args, **kwargs)", "***-**-1234", "a***@x.org, b***@y.org", "char *a, *b", "0.05*, 0.01**",
	`C:\dir\*.txt`, `C:\*.txt`, `C:\Program Files\_old\.git`, `\\server\share\#1`, `\d+\.\d+`, `^a\.b$`, `$\alpha\_\{x\}$`, `C:\dir\`,
	"<name>", "List<String> x", "<xs:element>", "Ann <ann@example.com>", "a < b > c", ">50%", ">= 3",
	"~5 to ~10", "5~10 or 20~30", "~/a and ~/b", "~x~", "10^6", "H_2O", "handlers[i](event)", "R&D; AT&T", "[1]: Smith", "[^a]: never used",
}

func TestDataKeepsItsCharacters(t *testing.T) {
	for _, data := range dataSamples {
		for source, want := range map[string]string{
			data:                           data,
			"- see " + data + " here":      "see " + data + " here",
			"# " + data:                    data,
			"| h |\n|-|\n| " + data + " |": "h" + data,
		} {
			if got := written(source); got != want {
				t.Errorf("%q is written as %q", source, got)
			}
		}
	}
}

func TestMarkupIsStillMarkup(t *testing.T) {
	for source, want := range map[string]string{
		"**Total** *word* _word_ __two words__ ~~old~~": "b{Total} i{word} i{word} b{two words} s{old}",
		`(**5**), "*a*". **Note:** **a**/**b** **-3%**`: `(b{5}), "i{a}". b{Note:} b{a}/b{b} b{-3%}`,
		"***a*** **b *c*** **_d_** **API**s":            "i{b{a}} b{b }i{b{c}} i{b{d}} b{API}s",
		"**10*20*30** **__init__.py** **.NET** **✓**":   "b{10*20*30} b{__init__.py} b{.NET} b{✓}",
		"这是**重点**内容 *a*<br>**b**[^1]\n\n[^1]: n":        "这是b{重点}内容 i{a}\nb{b}[1]¶[1] n",
		`1\. \*a\* \_b \$5 C:\\dir\\x`:                  `1. *a* _b $5 C:\dir\x`,
		"`\\d` \\* C:\\dir\\\nnext \\*":                 "\\d * C:\\dir\\\nnext *",
		"|a|b|\n|-|-|\n|**1**|x\\y\\|z | more |":        `abb{1}x\y|z | more`,
		"[a][r] <https://example.com>\n\n[r]: /x":       "a https://example.com",
	} {
		if got := written(source); got != want {
			t.Errorf("%q:\ngot  %q\nwant %q", source, got, want)
		}
	}
}

func TestListNumbersThatSkipAreKept(t *testing.T) {
	for source, want := range map[string][]int{"2019. a\n2021. b\n2022. c": {2019, 2021, 2022}, "1. a\n1. b\n1. c": {1, 2, 3}} {
		var got []int
		for _, b := range Parse(source) {
			got = append(got, b.Item.Number)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q is numbered %v", source, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, data := range dataSamples {
		f.Add("| " + data + " |\n|-|\n\n1. **" + data + "**")
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, b := range Parse(source) {
			if slices.ContainsFunc(b.Rows, func(row [][]Span) bool { return len(row) != len(b.Align) }) {
				t.Errorf("a row of %q is not as long as its header", source)
			}
		}
	})
}
