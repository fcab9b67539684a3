package word

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/sdk"
)

func raised(text string) string  { return formatted(`<w:vertAlign w:val="superscript"/>`, text) }
func struck(text string) string  { return formatted("<w:strike/>", text) }
func link(text string) string    { return element(`hyperlink r:id="link"`, r(text)) }
func bullet(text string) string  { return item(1, 4, text) }
func heading(text string) string { return styled("Titre1", text) }

var (
	prices  = element("tbl", row(para("Item"), para("Price")), row(para("a|b"), para("5")), row(para("Tea")+para("Milk"), p()))
	picture = `<w:r><w:drawing><wp:inline><a:graphic><a:graphicData><pic:pic/></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>`
	noted   = p(r("Pay now."), `<w:r><w:footnoteReference w:id="1"/></w:r>`)
)

const pricesRead = "| Item | Price |\n| --- | --- |\n| a\\|b | 5 |\n| Tea<br>Milk |  |"

// wantEdit checks what a body reads as after an edit, and returns its XML.
func wantEdit(t *testing.T, body, old, replacement, want string) string {
	t.Helper()
	result, err := edit(fixture(body), sdk.Replacement{Old: old, New: replacement})
	if got := strings.TrimSuffix(result.After, "\n"); err != nil || got != want {
		t.Fatalf("%q to %q in %q:\ngot  %q (%v)\nwant %q", old, replacement, result.Before, got, err, want)
	}
	xml := opctest.Unzip(t, result.Data)[mainFixture]
	if _, err := opctest.Elements(xml); err != nil {
		t.Fatal(err)
	}
	_, xml, _ = strings.Cut(xml, "<w:body>")
	xml, _, _ = strings.Cut(xml, "</w:body>")
	return xml
}

func TestWhatIsShownCanBeQuoted(t *testing.T) {
	for _, c := range []struct{ name, body, old, new, want string }{
		{"a heading", heading("Terms") + para("Terms"), "# Terms", "# Rules", "# Rules\n\nTerms"},
		{"a heading and not its lookalike", para("# Terms") + heading("Terms"), "# Terms", "# Rules", "\\# Terms\n\n# Rules"},
		{"the lookalike", para("# Terms") + heading("Terms"), `\# Terms`, `\# Rules`, "\\# Rules\n\n# Terms"},
		{"the lookalike as it stands", para("1. a"), "1. a", "2. b", `2\. b`},
		{"a heading loses its mark", heading("Terms"), "# Terms", "Terms", "Terms"},
		{"a section is added", heading("B") + para("b"), "# B", "# A\n\na\n\n# B", "# A\n\na\n\n# B\n\nb"},
		{"an item is added", item(1, 0, "a") + item(1, 0, "c"), "I. a\nII. c", "I. a\nII. b\nIII. c", "I. a\nII. b\nIII. c"},
		{"an item is removed", item(1, 0, "Pay a") + item(1, 1, "Pay b"), "I. Pay a\n    (a) Pay b", "    (a) Pay b", "    (a) Pay b"},
		{"an item of the outer list", item(1, 0, "a") + item(1, 1, "b"), "I. a\n    (a) b", "I. a\n    (a) b\nII. c", "I. a\n    (a) b\nII. c"},
		{"prose follows an item", bullet("a"), "- a", "- a\n\nb", "                - a\n\nb"},
		{"an empty item is filled", item(1, 0, "a") + item(1, 0, ""), "II.", "II. b", "I. a\nII. b"},
		{"an empty item is removed", item(1, 0, "") + item(1, 0, "b"), "I.\nII. b", "I. b", "I. b"},
		{"an exponent", p(r("10"), raised("6")), "10^6", "10^7 or 2^{n+1} cells", "10^7 or 2^{n+1} cells"},
		{"a number is not taken for a power", p(r("10"), raised("6"), r(" 106")), "106", "107", "10^6 107"},
		{"text after an exponent", p(r("5 m"), raised("2")), "m2", "m2 of land", "5 m^2 of land"},
		{"an exponent comes down", p(r("10"), raised("6")), "10^6", "106", "106"},
		{"struck text", p(r("a "), struck("b c")), "a ~~b c~~", "a ~~x~~ c d", "a ~~x~~ c d"},
		{"tildes", para("~~a~~"), `\~\~a\~\~`, `\~\~b\~\~`, `\~\~b\~\~`},
		{"a link", p(link("a")), "[a](https://example.com/)", "see [a b](https://example.com/) too", "see [a b](https://example.com/) too"},
		{"a link is undone", p(link("a")), "[a](https://example.com/)", "a", "a"},
		{"a row", prices, `| a\|b | 5 |`, `| c\|d | 6 |`, strings.NewReplacer("a\\|b", "c\\|d", "5", "6").Replace(pricesRead)},
		{"an empty cell", prices, "Tea<br>Milk |  |", "Tea | 7 |", strings.Replace(pricesRead, "Tea<br>Milk |  |", "Tea | 7 |", 1)},
		{"a whole table", para("x") + prices, "x\n\n" + pricesRead, strings.ToUpper("x\n\n"+pricesRead[:len(pricesRead)-13]) + "<br>Milk |  |", "X\n\n| ITEM | PRICE |\n| --- | --- |\n| A\\|B | 5 |\n| TEA<br>Milk |  |"},
		{"a note's mark", noted, "now.[^1]", "later.[^1] Thanks.", "Pay later.[^1] Thanks.\n\n[^1]:"},
		{"a clause with its note", noted + para("b"), "Pay now.[^1]", "", "b"},
		{"a note's mark alone", noted, "[^1]", "", "Pay now."},
		{"around a picture", p(picture), "[image]", "a\n\nb [image] c\n\nd", "a\n\nb [image] c\n\nd"},
		{"before a picture in a list", strings.Replace(item(1, 0, "@"), r("@"), picture, 1), "I. [image]", "I. a\nII. [image]", "I. a\nII. [image]"},
		{"a picture is removed", para("a") + p(picture) + para("b"), "a\n\n[image]\n\nb", "a\n\nb", "a\n\nb"},
		{"both copies of a text box", p(textBox(heading("a"))), "# a", "# b", "# b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			xml := wantEdit(t, c.body, c.old, c.new, c.want)
			if strings.Contains(xml, "^") || strings.Contains(xml, `\`) || strings.Contains(c.body, "Fallback") && strings.Contains(xml, ">a<") {
				t.Errorf("stored as %s", xml)
			}
		})
	}
}

func TestTheRightPictureIsRemoved(t *testing.T) {
	other := strings.Replace(picture, "<pic:pic/>", `<pic:pic n="2"/>`, 1)
	if xml := wantEdit(t, p(picture, r("a"), other), "[image]a", "a", "a[image]"); xml != p(r("a"), other) {
		t.Errorf("got %s", xml)
	}
}

func TestANoteGoesWithItsMark(t *testing.T) {
	result, err := edit(annotated, sdk.Replacement{Old: "Body[^1]", New: "Body"})
	if err != nil {
		t.Fatal(err)
	}
	if notes := opctest.Unzip(t, result.Data)["text/f.xml"]; strings.Contains(notes, "First") || !strings.Contains(notes, "Second") {
		t.Errorf("the notes are %s", notes)
	}
}

func TestWhatCannotBeEditedIsRefused(t *testing.T) {
	for _, c := range []struct{ body, old, new, words string }{
		{prices, "| 5 |", "| 5 |\n| x | 6 |", "rows or cells"},
		{prices, "| Item | Price |", "", "rows or cells"},
		{noted, "now.[^1]", "now.[^2]", `"[^1]" is not text`},
		{item(1, 0, "a"), "I. a", "V. a", "numbers"},
		{heading("a"), "# a", "## a", "heading mark or list marker"},
		{p(link("a")), "[a](https://example.com/)", "[a](https://example.org/)", "address"},
	} {
		if _, err := edit(fixture(c.body), sdk.Replacement{Old: c.old, New: c.new}); !errors.Is(err, sdk.InvalidArgument) || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%q to %q: got %v, want %q", c.old, c.new, err, c.words)
		}
	}
}

func TestTextThatReadsLikeStructureIsEscaped(t *testing.T) {
	for text, want := range map[string]string{
		"## x": `\## x`, "- x": `\- x`, "1. x": `1\. x`, "2) x": `2\) x`, "> x": `\> x`, "| a |": `\| a |`, "---": `\---`, "```": "\\```",
		"~~x~~": `\~\~x\~\~`, "[a](b)": `\[a\](b)`, "#1": "#1", "-5": "-5", "1.5 x": "1.5 x", `C:\*`: `C:\*`,
	} {
		runes := []rune(text)
		body := p(r(string(runes[:1])), bold(string(runes[1:])))
		wantText(t, fixture(body).Zip(), want)
		wantEdit(t, body+para("end"), want+"\n\nend", "end", "end")
	}
}

// tangled draws a body whose text looks like Markdown, and has marks of every kind.
func tangled(t *rapid.T) string {
	texts := rapid.SampledFrom([]string{"w", " w ", "## w", "1. w", "- w", "w|w", "~~w~~", "[w](x)", "w^2", "w_2", `\w`, "<br>w", "> w", "w 10", "$w$"})
	runs := rapid.Custom(func(t *rapid.T) string {
		text := strings.ReplaceAll(texts.Draw(t, "text"), "<", "&lt;")
		return rapid.SampledFrom([]string{r(text), r(text), bold(text), raised("2"), struck(text), link(text), picture, tab, "<w:r><w:br/></w:r>"}).Draw(t, "run")
	})
	paragraphs := rapid.Custom(func(t *rapid.T) string {
		kind := rapid.SampledFrom([]string{para("@"), heading("@"), styled("Chapter", "@"), styled("Quote", "@"), item(1, 0, "@"), item(1, 1, "@"), bullet("@")}).Draw(t, "kind")
		return strings.Replace(kind, r("@"), strings.Join(rapid.SliceOfN(runs, 1, 3).Draw(t, "runs"), ""), 1)
	})
	all := rapid.SliceOfN(paragraphs, 6, 6).Draw(t, "paragraphs")
	return all[0] + all[1] + element("tbl", row(all[2]+all[3], all[4])) + all[5]
}

// Whatever is quoted and put in its place, the edit is refused, or the words come out right.
func TestAnEditLosesNoWords(t *testing.T) {
	letters := func(text string) string {
		return strings.Map(func(r rune) rune { return map[bool]rune{true: r, false: -1}[r == 'w' || r == 'z'] }, text)
	}
	rapid.Check(t, func(t *rapid.T) {
		parts := fixture(tangled(t))
		lines, _ := convert(parts.Zip())
		shown := strings.Join(lines, "\n") + "\n"
		from := rapid.IntRange(0, len(shown)-1).Draw(t, "from")
		old := shown[from:rapid.IntRange(from+1, len(shown)).Draw(t, "to")]
		if strings.Count(shown, strings.TrimSpace(old)) > 1 || !strings.Contains(old, "w") {
			return
		}
		start := rapid.IntRange(0, len(old)).Draw(t, "start")
		added := rapid.SampledFrom([]string{"", "zz", " zz ", "\nzz", "zz\n\n", "\n\nzz\n\n", "\n# zz\n", "\nII. zz", "~~zz~~"}).Draw(t, "added")
		replacement := old[:start] + added + old[rapid.IntRange(start, len(old)).Draw(t, "end"):]
		result, err := edit(parts, sdk.Replacement{Old: old, New: replacement})
		if errors.Is(err, sdk.InvalidArgument) || errors.Is(err, sdk.Conflict) {
			return
		}
		if letters(result.After) != letters(strings.Replace(shown, old, replacement, 1)) {
			t.Fatalf("%q to %q in %q: got %q (%v)", old, replacement, shown, result.After, err)
		}
	})
}

// Whichever lines are quoted, a word in them can be changed, and nothing else changes.
func TestAnyLinesCanBeQuoted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := fixture(tangled(t))
		lines, _ := convert(parts.Zip())
		from := rapid.IntRange(0, len(lines)-1).Draw(t, "from")
		old := strings.Join(lines[from:rapid.IntRange(from+1, len(lines)).Draw(t, "to")], "\n")
		shown := strings.Join(lines, "\n") + "\n"
		if old = strings.Trim(old, "\n"); !strings.Contains(old, "w") || strings.Count(shown, strings.TrimSpace(strings.Split(old, "\n")[0])) > 1 {
			return
		}
		replacement := strings.ReplaceAll(old, "w", "z")
		result, err := edit(parts, sdk.Replacement{Old: old, New: replacement})
		if want := strings.Replace(shown, old, replacement, 1); result.After != want && !errors.Is(err, sdk.Conflict) {
			t.Fatalf("quoting %q:\ngot  %q (%v)\nwant %q", old, result.After, err, want)
		}
	})
}
