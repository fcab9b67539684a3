package word

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/sdk"
)

func byAnn(kind string, content ...string) string {
	return element(kind+` w:id="1" w:author="Ann"`, content...)
}

func ours(kind string, content ...string) string {
	if len(content) == 0 {
		return `<w:` + kind + ` w:author="Claude"/>`
	}
	return element(kind+` w:author="Claude"`, content...)
}

func oursDeleted(text string) string {
	return ours("del", element("r", element(`delText xml:space="preserve"`, text)))
}

func marked(revisions ...string) string { return element("pPr", element("rPr", revisions...)) }

func TestReadSaysWhoseTrackedChangesThereAre(t *testing.T) {
	parts := fixture(p(byAnn("ins", r("a")), byAnn("moveTo", r("b")), element(`del w:author="Bo"`)) + `<w:sectPr><w:headerReference r:id="h1"/></w:sectPr>`).
		With(opctest.Parts{"text/h1.xml": opctest.Root("w:hdr", p(formatted(`<w:rPrChange w:author="Cy"/>`, "Top")))})
	wantText(t, parts.Zip(), "(This document has tracked changes, shown as if accepted: insertions, moves by Ann; deletions by Bo; formatting by Cy.)\n\nHeader: Top\n\nab")
}

func TestAnEditIsNeverAttributedToSomeoneElse(t *testing.T) {
	reformatted := func(text string) string { return formatted("<w:b/>"+byAnn("rPrChange"), text) }
	insertedRow := func(content string) string {
		return element("tbl", element("tr", element("trPr", byAnn("ins")), element("tc", content)))
	}
	ids, dates := regexp.MustCompile(` w:id="\d+"`), regexp.MustCompile(` w:date="[^"]+"`)
	for _, c := range []struct{ name, before, old, new, after string }{
		{
			"in an insertion", p(byAnn("ins", r("pay ten now"))), "ten", "five",
			p(byAnn("ins", r("pay "), oursDeleted("ten")), ours("ins", r("five")), byAnn("ins", r(" now"))),
		},
		{"a word is taken out", p(byAnn("moveTo", r("shall not"))), " not", "", p(byAnn("moveTo", r("shall"), oursDeleted(" not")))},
		{"in a run whose format they changed", p(reformatted("a b c")), "b", "x", p(reformatted("a "), bold("x"), reformatted(" c"))},
		{"in their row", insertedRow(para("a")), "a", "b", insertedRow(p(oursDeleted("a"), ours("ins", r("b"))))},
		{
			"a paragraph after theirs", p(marked(byAnn("ins")), byAnn("ins", r("a"))), "a", "a\n\nb",
			p(marked(byAnn("ins")), byAnn("ins", r("a"))) + para("b"),
		},
		{
			"their paragraph is split", p(marked(byAnn("ins")), byAnn("ins", r("a b"))), "a b", "a\n\nb",
			p(marked(ours("ins")), byAnn("ins", r("a"), oursDeleted(" "))) + p(marked(byAnn("ins")), byAnn("ins", r("b"))),
		},
		{
			"their paragraph is emptied", p(marked(byAnn("ins")), byAnn("ins", r("x"))) + para("b"), "x", "",
			p(marked(byAnn("ins"), ours("del")), byAnn("ins", oursDeleted("x"))) + para("b"),
		},
		{"our own insertion is simply changed", p(ours("ins", r("a b"))), "b", "c", p(ours("ins", r("a c")))},
	} {
		t.Run(c.name, func(t *testing.T) {
			result, err := edit(fixture(c.before), sdk.Replacement{Old: c.old, New: c.new})
			if err != nil {
				t.Fatal(err)
			}
			got := opctest.Unzip(t, result.Data)[mainFixture]
			if want := fixture(c.after)[mainFixture]; ids.ReplaceAllString(dates.ReplaceAllString(got, ""), "") != ids.ReplaceAllString(want, "") {
				t.Errorf("got  %s\nwant %s", got[strings.Index(got, "<w:body>"):], c.after)
			}
			for _, id := range ids.FindAllString(got, -1) {
				if strings.Count(got, id) > max(strings.Count(c.before, id), 1) {
					t.Errorf("%s is used again", id)
				}
			}
		})
	}
}

func TestSomeonesCommentIsNotEdited(t *testing.T) {
	parts := fixture(para("a b")).With(opctest.Parts{"text/c.xml": opctest.Root("w:comments", byAnn("comment", para("b c")))})
	if _, err := edit(parts, sdk.Replacement{Old: "c", New: "x"}); !errors.Is(err, sdk.InvalidArgument) || !strings.Contains(err.Error(), "comment by Ann") {
		t.Errorf("got %v", err)
	}
	if result, err := edit(parts, sdk.Replacement{Old: "b", New: "x", All: true}); result.After != "a x\n\nComments:\n\n- Ann: b c\n" {
		t.Errorf("got %q, %v", result.After, err)
	}
}
