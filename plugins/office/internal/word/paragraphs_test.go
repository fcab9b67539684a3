package word

import (
	"strings"
	"testing"
)

func TestEmptyingAParagraphRemovesIt(t *testing.T) {
	const (
		section = "<w:sectPr><w:cols/></w:sectPr>"
		anchors = `<w:commentRangeEnd w:id="0"/><w:r><w:commentReference w:id="0"/></w:r>`
	)
	table := element("tbl", row(para("t")))
	inCell := func(content string) string { return element("tbl", row(content)) }
	with := func(paragraph, more string) string { return strings.Replace(paragraph, "</w:p>", more+"</w:p>", 1) }
	x := item(1, 0, "x")
	for _, c := range []struct{ name, before, want, after string }{
		{"in a list", item(1, 0, "a") + x + item(1, 0, "b"), "I. a\nII. b", item(1, 0, "a") + item(1, 0, "b")},
		{"at the end", para("a") + x, "a", para("a")},
		{"with the white space around its text", with(x, tab+r(" ")) + para("a"), "a", para("a")},
		{"before a table", x + table + p(), "t", table + p()},
		{"but not between tables", table + x + table, "t\n\nt", table + p() + table},
		{"nor from a cell", inCell(x) + para("a"), "a", inCell(p()) + para("a")},
		{"unless it has another", inCell(para("a") + x), "a", inCell(para("a"))},
		{"its anchors stay", with(x, bookmark+anchors) + para("a"), "a", p(bookmark, anchors, r("a"))},
		{"its field goes", p(complexField(instruction("REF b"), r("x"))) + para("a"), "a", para("a")},
		{
			"its section break stays", heading("a") + strings.Replace(x, "</w:pPr>", section+"</w:pPr>", 1) + para("b"), "# a\n\nb",
			strings.Replace(heading("a"), "</w:pPr>", section+"</w:pPr>", 1) + para("b"),
		},
		{"a page break stays, without a number", with(x, `<w:r><w:br w:type="page"/></w:r>`) + item(1, 0, "a"), "I. a", p(`<w:r><w:br w:type="page"/></w:r>`) + item(1, 0, "a")},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := wantEdit(t, c.before, "x", "", c.want); got != c.after {
				t.Errorf("got  %s\nwant %s", got, c.after)
			}
		})
	}
}

func TestANewParagraphIsNeverAHeading(t *testing.T) {
	for replacement, want := range map[string]string{
		"New.\n\nPay terms":             "New.\n\n# Pay terms",
		"Pay terms apply.\n\nPay terms": "Pay terms apply.\n\n# Pay terms",
		"a\nPay terms\nb\n\nc":          "a\n\n# Pay terms\n\nb\n\nc",
		"Pay\n\nterms":                  "# Pay\n\nterms",
		"Other\n\nwords":                "# Other\n\nwords",
	} {
		body := strings.Replace(heading("Pay terms"), "</w:pPr>", "</w:pPr>"+bookmark, 1)
		if xml := wantEdit(t, body, "Pay terms", replacement, want); !strings.Contains(xml, "</w:pPr>"+bookmark) {
			t.Errorf("the heading lost its bookmark: %s", xml)
		}
	}
}

func TestACheckBoxsStateFollowsItsMark(t *testing.T) {
	control := func(state, mark string) string {
		return element("sdt", element("sdtPr", `<w14:checkbox><w14:checked w14:val="`+state+`"/><w14:checkedState w14:val="2612"/></w14:checkbox>`), element("sdtContent", mark))
	}
	field := func(state string) string {
		return fieldMark("begin", element("ffData", element("checkBox", "<w:sizeAuto/>", `<w:checked w:val="`+state+`"/>`))) + instruction("FORMCHECKBOX") + fieldMark("end")
	}
	off, on := control("0", r("☐")), control("1", r("☒"))
	for _, c := range []struct{ before, old, new, want, after string }{
		{p(off, r(" Yes "), on, r(" No")), "☐ Yes ☒ No", "☒ Yes ☐ No", "☒ Yes ☐ No", p(on, r(" Yes "), off, r(" No"))},
		{p(off), "☐", "☑ done", "☒ done", p(on, r(" done"))},
		{p(off, r("a")), "☐a", "a", "a", para("a")},
		{control("0", para("☐")), "☐", "☒", "☒", control("1", para("☒"))},
		{p(field("0"), r(" Yes "), field("1")), "☐ Yes ☒", "☒ Yes ☐", "☒ Yes ☐", p(field("1"), r(" Yes "), field("0"))},
		{p(field("0")), "☐", "☒ done", "☒ done", p(field("1"), r(" done"))},
		{p(field("0")), "☐", "☐ open", "☐ open", p(field("0"), r(" open"))},
		{p(field("0"), r("a")), "☐a", "a", "a", para("a")},
	} {
		if got := wantEdit(t, c.before, c.old, c.new, c.want); got != c.after {
			t.Errorf("%q to %q:\ngot  %s\nwant %s", c.old, c.new, got, c.after)
		}
	}
}

func TestMarksThatChangeAValue(t *testing.T) {
	body := p(r("10"), formatted(`<w:position w:val="6"/>`, "6"), r(" H"), formatted(`<w:vertAlign w:val="subscript"/>`, "2"), r("O "),
		formatted("<w:dstrike/>", "old"), r(" 5 "), formatted(`<w:rFonts w:ascii="SymbolMT"/>`, "m"), r("g")) + p(formatted(`<w:position w:val="6"/>`, "level"))
	wantText(t, fixture(body).Zip(), "10^6 H_2O ~~old~~ 5 μg\n\nlevel")
	wantEdit(t, p(r("5 "), formatted(`<w:rFonts w:ascii="Symbol"/>`, "m W")), "μ", "m", "5 m Ω")
}
