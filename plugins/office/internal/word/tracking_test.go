package word

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/sdk"
)

func replace(data []byte, tracking sdk.Tracking, old, text string) ([]byte, error) {
	edited, err := retext.Edit(data, opc.Word, view{tracking: tracking}.read, []sdk.Replacement{{Old: old, New: text}})
	return edited.Data, err
}

func TestTrackingFollowsTheDocumentsSwitch(t *testing.T) {
	parts := fixture(para("net 30 days")).With(opctest.Parts{
		"text/_rels/body.xml.rels": opctest.Rels("s settings s.xml"), "text/s.xml": opctest.Root("w:settings", "<w:trackRevisions/>"),
	})
	for want, tracking := range map[string]sdk.Tracking{
		"net {-30-}{+45+}{by Claude} days": {}, "net {-30-}{+45+}{by Ada} days": {Author: "Ada"}, "net 45 days": {TrackChanges: new(false)},
	} {
		data, err := replace(parts.Zip(), tracking, "30 days", "45 days")
		if err != nil {
			t.Fatal(err)
		}
		if got := textOf(t, data, true); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTrackedReplacementsCanBeRejected(t *testing.T) {
	emoji := element("r", `<mc:AlternateContent><mc:Choice Requires="future"><future:sym/></mc:Choice><mc:Fallback><w:t>😀</w:t></mc:Fallback></mc:AlternateContent>`)
	for _, c := range []struct{ before, old, new string }{
		{heading("a b") + para("c"), "a b", "a\n\nb"},
		{heading("a") + para("b"), "# a", "a"},
		{heading("a") + para("b"), "a", "x\n\na\n\ny"},
		{para("a") + para("b"), "a\n\nb", "a b"},
		{item(1, 0, "a") + item(1, 0, "b"), "b", ""},
		{item(1, 0, "a") + table(row(item(1, 0, "b"), para("c"))), "b", ""},
		{p(complexField(instruction("REF b"), r("x"))) + para("a"), "x", ""},
		{p(r("a"), emoji), "😀", "b"},
		{p(r("a"), `<m:oMath><m:r><m:t>x</m:t></m:r></m:oMath>`), "a$x$", "a"},
		{p(r("a"), element("r", `<w:footnoteReference w:id="1"/>`)), "a[^1]", "a"},
		{p(textBox(para("a"))), "a", "b"},
	} {
		original := fixture(c.before).With(opctest.Parts{"text/f.xml": opctest.Root("w:footnotes", element(`footnote w:id="1"`, para("note")))}).Zip()
		plain, err := replace(original, sdk.Tracking{}, c.old, c.new)
		redline, err2 := replace(original, tracked, c.old, c.new)
		if err = errors.Join(err, err2); err != nil {
			t.Fatalf("%q: %v", c.old, err)
		}
		wantReversible(t, original, redline, plain)
	}
}

func TestWhatWordCannotTrackIsRefused(t *testing.T) {
	box := element("sdt", element("sdtPr", "<w14:checkbox/>"), element("sdtContent", r("☐")))
	data := fixture(p(box) + p(element("r", element("drawing", `<a:txBody><a:p><a:r><a:t>shape</a:t></a:r></a:p></a:txBody>`)))).Zip()
	for old, text := range map[string]string{"☐": "☒", "shape": "form"} {
		if _, err := replace(data, tracked, old, text); !errors.Is(err, sdk.Unsupported) {
			t.Errorf("%s: got %v", old, err)
		}
	}
}

func TestAuthorsChangeTheirOwnInsertionsOutright(t *testing.T) {
	original := fixture(para("a") + table(row(para("b"), para("c"))) + para("d")).Zip()
	data := revise(t, original, tracked, after("a", "x"), addRow("b", "y"), remove("x", ""), op{Op: "delete_row", At: "y"})
	wantBody(t, data, bodyOf(t, original))

	data = revise(t, revise(t, original, tracked, after("a", "x")), sdk.Tracking{Author: "Ada"}, remove("x", ""))
	if got := textOf(t, data, true); !strings.Contains(got, "{-x-}{by Ada}") {
		t.Errorf("someone else's insertion went unseen: %q", got)
	}
}

func TestSettlingChangesOfEveryKind(t *testing.T) {
	flag := func(kind string) string { return byAnn(kind) }
	gone := func(text string) string {
		return byAnn("del", element("r", element(`delText xml:space="preserve"`, text)))
	}
	trackedRow := func(kind, text string) string {
		return element("tr", element("trPr", flag(kind)), element("tc", para(text)))
	}
	moved := func(kind, id, text string) string {
		return `<w:` + kind + `RangeStart w:id="` + id + `" w:name="m"/>` + byAnn(kind, r(text)) + `<w:` + kind + `RangeEnd w:id="` + id + `"/>`
	}
	const left, right, section = `<w:jc w:val="left"/>`, `<w:jc w:val="right"/>`, "<w:sectPr><w:cols/></w:sectPr>"
	for _, c := range []struct{ name, before, at, shown, accepted, rejected string }{
		{"text", p(r("a"), gone("b"), byAnn("ins", r("c"))), "", "a{-b-}{+c+}{by Ann}", p(r("a"), r("c")), p(r("a"), r("b"))},
		{"inserted and deleted", p(r("a"), byAnn("ins", oursDeleted("b"))), "", "a{-b-}{by Claude}", para("a"), para("a")},
		{"a split", p(marked(flag("ins")), r("a")) + para("b"), "", "a{+¶+}{by Ann}\n\nb", para("a") + para("b"), p(r("a"), r("b"))},
		{"a paragraph, by its deleted text", p(marked(flag("del")), gone("x")) + para("b"), "x", "{-x-}{by Ann}\n\nb", para("b"), para("x") + para("b")},
		{"one typed after another", p(marked(flag("ins")), r("a")) + p(byAnn("ins", r("x"))), "x", "", para("a") + para("x"), para("a")},
		{"rows", table(trackedRow("ins", "a"), trackedRow("del", "b")), "", "| {+a+}{by Ann} |\n| --- |\n| {-b-}{by Ann} |", table(row(para("a"))), table(row(para("b")))},
		{"a whole table", table(trackedRow("ins", "a")) + para("b"), "a", "", table(row(para("a"))) + para("b"), para("b")},
		{"a run's format", p(formatted("<w:b/>"+byAnn("rPrChange", "<w:rPr><w:i/></w:rPr>"), "a")), "", "a", p(bold("a")), p(formatted("<w:i/>", "a"))},
		{
			"a paragraph's format", p(element("pPr", left, section, byAnn("pPrChange", element("pPr", right))), r("a")), "", "a",
			p(element("pPr", left, section), r("a")), p(element("pPr", right, section), r("a")),
		},
		{
			"both halves of a move, and nothing else", p(r("a"), moved("moveFrom", "2", "x")) + p(gone("y"), moved("moveTo", "3", "x")), "a", "a{-x-}{by Ann}\n\n{-y-}{+x+}{by Ann}",
			para("a") + p(gone("y"), r("x")), p(r("a"), r("x")) + p(gone("y")),
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			data := fixture(c.before).Zip()
			if got := textOf(t, data, true); c.shown != "" && got != c.shown {
				t.Errorf("it is shown as %q, want %q", got, c.shown)
			}
			wantBody(t, revise(t, data, sdk.Tracking{}, op{Op: "accept", At: c.at}), c.accepted)
			wantBody(t, revise(t, data, sdk.Tracking{}, op{Op: "reject", At: c.at}), c.rejected)
		})
	}
}

func TestRejectingAnySeriesOfEditsGivesTheEarlierText(t *testing.T) {
	original := fixture(styled("Chapter", "w0 title") + p(bold("w1 "), r("rest")) + item(1, 1, "w2 item") + p(element("pPr", "<w:sectPr/>"), r("w3 end")) +
		table(row(para("w4"), para("w5")+para("w6")), row(para("w7"), p())) + p(complexField(instruction("REF b"), r("w8"))) + item(1, 1, "w9 last")).Zip()
	want := textOf(t, original, false)
	rapid.Check(t, func(r *rapid.T) {
		data := original
		for i := range 4 {
			word := func(label string) string { return fmt.Sprint("w", rapid.IntRange(0, 9).Draw(r, label)) }
			at := rapid.SampledFrom([]string{word("at"), fmt.Sprint("n", i-1)}).Draw(r, "old or new")
			text := fmt.Sprintf(rapid.SampledFrom([]string{"n%d", "- n%d", "# n%d\n\nb", "|n%d|b|\n|-|-|"}).Draw(r, "text"), i)
			tracking := sdk.Tracking{TrackChanges: new(true), Author: rapid.SampledFrom([]string{"", "Ada"}).Draw(r, "author")}
			operations := []op{after(at, text), before(at, text), remove(at, ""), remove(at, word("through")), addRow(at, text), {Op: "delete_row", At: at}, setCell(at, 2, text)}
			var next []byte
			var err error
			if n := rapid.IntRange(0, len(operations)+2).Draw(r, "operation"); n < len(operations) {
				next, err = tryRevise(t, data, tracking, operations[n])
			} else {
				next, err = replace(data, tracking, at, []string{"", fmt.Sprint("n", i), fmt.Sprint(at, "\n\nn", i)}[n-len(operations)])
			}
			if err == nil {
				data = next
			} else if errors.Is(err, sdk.Unsupported) {
				r.Fatal(err)
			}
		}
		if got := textOf(t, revise(t, data, sdk.Tracking{}, rejectAll), false); got != want {
			r.Fatalf("rejected, it reads %q:\n%s", got, bodyOf(t, data))
		}
		if got, read := textOf(t, revise(t, data, sdk.Tracking{}, acceptAll), false), textOf(t, data, false); got != read && read != "" {
			r.Fatalf("accepted, it reads %q and not %q:\n%s", got, read, bodyOf(t, data))
		}
	})
}
