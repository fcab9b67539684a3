package word

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/sdk"
)

func edit(parts opctest.Parts, edits ...sdk.Replacement) (sdk.Edited, error) {
	return retext.Edit(parts.Zip(), opc.Word, read, edits)
}

var (
	bookmark = `<w:bookmarkStart w:id="1" w:name="b"/>`
	tab      = "<w:r><w:tab/></w:r>"
	bound    = func(properties, text string) string {
		return p(element("sdt", element("sdtPr", properties), element("sdtContent", r(text))))
	}
)

var edits = []struct{ name, before, old, new, after string }{
	{
		"across formatting", p(bold("Terms:"), r(" net "), bold("14"), r(" days"), bold(".")), "net 14 days", "R&D <7> days",
		p(bold("Terms:"), r(" R&amp;D &lt;7&gt;"), r(" days"), bold(".")),
	},
	{"a changed word keeps its formatting", p(r("net "), bold("14"), r(" days")), "net 14 days", "net 30 days", p(r("net "), bold("30"), r(" days"))},
	{
		"several changes keep theirs", p(bold("Name"), r(": Ann, of "), bold("Leeds")), "Name: Ann, of Leeds", "Full name: Ann Lee, of York",
		p(bold("Full name"), r(": Ann Lee, of "), bold("York")),
	},
	{"an insertion stays inside the match", p(bold("a "), r("b"), bold(" c")), "b", "(b)", p(bold("a "), r("(b)"), bold(" c"))},
	{
		"across tracked changes", p(r("fif"), deleted("x"), bookmark, ours("ins", r("teen days"))), "fifteen days", "ten weeks",
		p(r("ten"), deleted("x"), bookmark, ours("ins", r(" weeks"))),
	},
	{"across a deleted paragraph mark", p(deletedMark, r("one ")) + para("two"), "one two", "1 2", p(deletedMark, r("1 ")) + para("2")},
	{
		"a field's result and not its instruction", p(complexField(instruction("REF a"), r("a"))), "a", "b",
		p(complexField(instruction("REF a"), r("b"))),
	},
	{"both copies of a text box", p(textBox(para("a"))), "a", "b", p(textBox(para("b")))},
	{"a bound control lets go", bound("<w:showingPlcHdr/><w:dataBinding/><w:text/>", "a"), "a", "b", bound("<w:text/>", "b")},
	{"a tab is matched and removed", p(r("a"), tab, r("b")), "a\tb", "ab", p(r("ab"))},
	{
		"tabs and line breaks become elements", para("a"), "a", "a\tb\r\nc",
		p(`<w:r><w:t xml:space="preserve">a</w:t><w:tab/><w:t xml:space="preserve">b</w:t><w:br/><w:t xml:space="preserve">c</w:t></w:r>`),
	},
	{"a blank line starts a paragraph", p(bold("a. b.")), "a. b.", "a.\n\nb.", p(bold("a.")) + p(bold("b."))},
	{"a line in a list starts an item", item(1, 0, "a") + para("c"), "a\n\nc", "a\nb\n\nc", item(1, 0, "a") + item(1, 0, "b") + para("c")},
	{"a paragraph is split in the middle", p(bold("a b"), r("c")), "a b", "a\n\nb", p(bold("a")) + p(bold("b"), r("c"))},
	{"a paragraph is added after a link and a bookmark", p(element("hyperlink", bold("a")), bookmark), "a", "a\n\nb", p(element("hyperlink", bold("a")), bookmark) + para("b")},
	{"a paragraph is added before one", p(r("a"), bookmark), "a", "b\n\na", para("b") + p(r("a"), bookmark)},
	{"body text follows a heading", styled("Titre1", "a"), "a", "a\n\nb", styled("Titre1", "a") + para("b")},
	{"across paragraphs", styled("Titre1", "a") + p() + para("b"), "a\n\nb", "c\n\nd", styled("Titre1", "c") + p() + para("d")},
	{"paragraphs are joined", item(1, 0, "a") + "<w:p/>" + bookmark + para("b"), "a\n\nb", "a b", strings.Replace(item(1, 0, "a "), "</w:p>", bookmark+r("b")+"</w:p>", 1)},
	{"a space is all that is left between two", para("a") + para("b c") + para("d"), "a\nb c\nd", "a d", p(r("a"), r(" "), r("d"))},
	{"a paragraph is deleted", styled("Titre1", "a") + para("b"), "a\n\n", "", para("b")},
	{"the last paragraph is deleted", para("a") + item(1, 0, "b"), "b\n", "", para("a")},
	{"with the break before it", para("a") + item(1, 0, "b") + para("c"), "\nb", "", para("a") + para("c")},
	{
		"across the place where reading wrapped", para(strings.Repeat("word ", 399) + "last next"), "last\nnext", "end\nstart",
		para(strings.Repeat("word ", 399) + "end start"),
	},
}

func TestEditChangesOnlyWhatItMust(t *testing.T) {
	for _, c := range edits {
		t.Run(c.name, func(t *testing.T) {
			result, err := edit(fixture(c.before), sdk.Replacement{Old: c.old, New: c.new})
			if err != nil {
				t.Fatal(err)
			}
			if got := opctest.Unzip(t, result.Data); len(got.Changed(fixture(c.after))) > 0 {
				_, body, _ := strings.Cut(got[mainFixture], "<w:body>")
				t.Errorf("got  %s\nwant %s", body, c.after)
			}
		})
	}
}

func TestEditsReachEveryStoryInOrder(t *testing.T) {
	result, err := edit(annotated,
		sdk.Replacement{Old: "Top", New: "Peak", All: true}, sdk.Replacement{Old: "First", New: "One"},
		sdk.Replacement{Old: "One", New: "Uno"})
	if err != nil {
		t.Fatal(err)
	}
	if want := strings.NewReplacer("Top", "Peak", "First", "Uno").Replace(result.Before); result.After != want {
		t.Errorf("got:\n%s\nwant:\n%s", result.After, want)
	}
	changed := annotated.Changed(opctest.Unzip(t, result.Data))
	if want := []string{"text/f.xml", "text/h1.xml", "text/h2.xml"}; !slices.Equal(changed, want) {
		t.Errorf("changed %q, want %q", changed, want)
	}
}

func TestEditExplainsItsRefusals(t *testing.T) {
	parts := fixture(styled("Titre1", "Terms") + p(r("It’s net 14 days."), deleted("gone")) + para("More days.") + element("tbl", row(para("left"), para("right"))))
	for _, c := range []struct {
		old, new string
		code     sdk.Code
		words    string
	}{
		{"It's net 15 days", "", sdk.NotFound, "(line 5), as {-sent-}{+file+}:\nIt{-'-}{+’+}s net {-15-}{+14+} days"},
		{"## Terms", "", sdk.NotFound, "#{-#-} Terms"},
		{"gone", "", sdk.NotFound, "not in the document"},
		{"left\nright", "", sdk.NotFound, "not in the document"},
		{"net\n14", "", sdk.NotFound, "closest"},
		{"days", "", sdk.Conflict, "2 times in the document (lines 5, 7)"},
		{"", "a", sdk.InvalidArgument, "old_string"},
		{"\n", "a", sdk.InvalidArgument, "old_string"},
		{"Terms", "a\x1b", sdk.InvalidArgument, "U+001B"},
	} {
		_, err := edit(parts, sdk.Replacement{Old: c.old, New: c.new})
		if !errors.Is(err, c.code) || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%q: got %v, want %s with %q", c.old, err, c.code, c.words)
		}
	}
}

// However text is cut into runs, an edit does what it would do to plain text.
func TestEditAgreesWithPlainReplacement(t *testing.T) {
	words := rapid.StringMatching(`[abé1,]{1,3}( [abé1,]{1,3}){0,3}`)
	paragraphs := rapid.Map(rapid.SliceOfN(words, 1, 3), func(all []string) string { return strings.Join(all, "\n\n") })
	rapid.Check(t, func(t *rapid.T) {
		text := paragraphs.Draw(t, "text")
		var body string
		for paragraph := range strings.SplitSeq(text, "\n\n") {
			var runs string
			for rest := []rune(paragraph); len(rest) > 0; {
				cut := rapid.IntRange(1, len(rest)).Draw(t, "cut")
				runs, rest = runs+bold(string(rest[:cut]))+"<w:proofErr/>", rest[cut:]
			}
			body += p(runs)
		}
		letters := []rune(text)
		from := rapid.IntRange(0, len(letters)-1).Draw(t, "from")
		old := strings.Trim(string(letters[from:rapid.IntRange(from+1, len(letters)).Draw(t, "to")]), " \n")
		if old == "" {
			return
		}
		replacement := sdk.Replacement{Old: old, New: paragraphs.Draw(t, "new"), All: true}
		result, err := edit(fixture(body), replacement)
		if want := strings.ReplaceAll(text, old, replacement.New) + "\n"; result.After != want {
			t.Fatalf("got %q (%v), want %q", result.After, err, want)
		}
	})
}

func BenchmarkEdit(b *testing.B) {
	data := fixture(strings.Repeat(p(r("The party "), bold("shall pay"), r(" all sums that fall due.")), 5000) + heading("End")).Zip()
	for b.Loop() {
		if _, err := retext.Edit(data, opc.Word, read, []sdk.Replacement{{Old: "# End", New: "# Close"}}); err != nil {
			b.Fatal(err)
		}
	}
}

func FuzzEdit(f *testing.F) {
	for _, c := range edits {
		f.Add(c.before, c.old, c.new)
	}
	f.Add(heading("a")+item(1, 0, "")+noted+prices, "# a\n\nI.\n\nPay now.[^1]\n\n| Item |", "b\n\n# a\nI. ~~c~~[^1]\n\n| <br> |")
	f.Add(p(byAnn("ins", link("a"), raised("2"), picture)), "[a](https://example.com/)^2[image]", "^3 [a](https://example.com/)\n\nb")
	f.Fuzz(func(t *testing.T, body, old, replacement string) {
		parts := fixture(body)
		if _, err := opctest.Elements(parts[mainFixture]); err != nil {
			return
		}
		if _, err := convert(parts.Zip()); err != nil {
			return
		}
		result, err := edit(parts, sdk.Replacement{Old: old, New: replacement, All: true})
		if errors.Is(err, sdk.NotFound) || errors.Is(err, sdk.InvalidArgument) {
			return
		}
		if err == nil {
			_, err = opctest.Elements(opctest.Unzip(t, result.Data)[mainFixture])
		}
		if err != nil {
			t.Errorf("the edit damaged the document: %v", err)
		}
	})
}
