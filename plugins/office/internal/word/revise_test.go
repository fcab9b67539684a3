package word

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/sdk"
)

type op = paged.Operation

var (
	tracked   = sdk.Tracking{TrackChanges: new(true)}
	acceptAll = op{Op: "accept"}
	rejectAll = op{Op: "reject"}
)

func after(at, text string) op  { return op{Op: "insert_after", At: at, Text: &text} }
func before(at, text string) op { return op{Op: "insert_before", At: at, Text: &text} }
func remove(at, through string) op {
	return op{Op: "delete", At: at, Through: through}
}
func addRow(at string, cells ...string) op { return op{Op: "add_row", At: at, Cells: cells} }
func setCell(at string, column int, text string) op {
	return op{Op: "set_cell", At: at, Column: column, Text: &text}
}
func commentOn(at, text string) op { return op{Op: "comment", At: at, Text: &text} }

func anyImage(string) (markdown.Image, error) {
	return markdown.Image{Data: []byte{0}, Format: "png", Width: 1, Height: 1}, nil
}

func tryRevise(t testing.TB, data []byte, tracking sdk.Tracking, operations ...op) ([]byte, error) {
	edited, err := Type.Revise(t.Context(), data, &paged.Revision{Tracking: tracking, Load: anyImage}, operations)
	return edited.Data, err
}

func revise(t testing.TB, data []byte, tracking sdk.Tracking, operations ...op) []byte {
	t.Helper()
	data, err := tryRevise(t, data, tracking, operations...)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

var stamps = regexp.MustCompile(` w:id="\d+"| w:date="[^"]+"`)

// bodyOf is a fixture's body, without the ids and dates that an edit makes up.
func bodyOf(t testing.TB, data []byte) string {
	_, body, _ := strings.Cut(opctest.Unzip(t, data)[mainFixture], "<w:body>")
	body, _, _ = strings.Cut(body, "</w:body>")
	return stamps.ReplaceAllString(body, "")
}

func wantBody(t *testing.T, data []byte, want string) {
	t.Helper()
	if got := bodyOf(t, data); got != stamps.ReplaceAllString(want, "") {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func textOf(t testing.TB, data []byte, shown bool) string {
	t.Helper()
	lines, err := Type.Lines(data, sdk.ReadRequest{ShowChanges: shown}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if strings.HasPrefix(lines[0], "(This document has tracked") {
		lines = lines[min(2, len(lines)):]
	}
	return strings.Join(lines, "\n")
}

func table(rows ...string) string { return element("tbl", rows...) }

func cell(properties, text string) string { return element("tcPr", properties) + para(text) }

// Each case is also made as a tracked change, which must give the same text when it
// is accepted and the earlier text when it is rejected.
func TestOperations(t *testing.T) {
	const (
		section   = "<w:sectPr><w:cols/></w:sectPr>"
		justified = `<w:pPr><w:jc w:val="both"/></w:pPr>`
		garamond  = `<w:rFonts w:ascii="Garamond"/>`
		restart   = `<w:vMerge w:val="restart"/>`
	)
	ends := func(text string) string { return p(element("pPr", section), r(text)) }
	prose := func(text string) string { return p(justified, formatted(garamond, text)) }
	spaced := func(texts ...string) string {
		var xml string
		for _, text := range texts {
			xml += para(text) + "<w:p/>"
		}
		return xml
	}
	control := func(content string) string { return element("sdt", element("sdtContent", content)) }
	header := element("tr", element("trPr", "<w:tblHeader/>"), element("tc", p(bold("H"))))
	grid := table(row(para("a"), para("b")), row(para("c"), para("d")))
	for _, c := range []struct {
		name, before string
		op           op
		// want is the text, and xml the body if that matters.
		want, xml string
	}{
		{"prose takes after its neighbour", para("a") + prose("b"), after("b", "x"), "a\n\nb\n\nx", para("a") + prose("b") + prose("x")},
		{"and after most of its text", p(bold("A. "), r("long")), before("A.", "x"), "x\n\nA. long", para("x") + p(bold("A. "), r("long"))},
		{"but not after a heading", heading("h") + prose("b"), after("# h", "x"), "# h\n\nx\n\nb", heading("h") + prose("x") + prose("b")},
		{"at the start", grid + para("e"), before("", "x"), "", para("x") + grid + para("e")},
		{"at the end", para("a") + section, after("", "x"), "a\n\nx", para("a") + para("x") + section},
		{"in an empty body", section, after("", "x"), "x", para("x") + section},
		{"in the section that a paragraph ends", ends("a") + para("b"), after("a", "x"), "a\n\nx\n\nb", para("a") + ends("x") + para("b")},
		{"outside a control", control(para("a")), after("a", "x"), "a\n\nx", control(para("a")) + para("x")},
		{"beside the table of a row", grid + para("e"), after("| a | b |", "x"), "", grid + para("x") + para("e")},
		{"parted as the author does", spaced("a", "b", "c"), after("a", "x\n\ny"), "", spaced("a", "x", "y", "b", "c")},
		{"a heading is numbered like the others", styled("Chapter", "a") + para("b"), after("b", "# IV. x\n\ny"), "# I. a\n\nb\n\n# II. x\n\ny", ""},
		{
			"a heading is like the lines that pose as one", p(bold("A")) + para("b") + p(bold("C")), before("C", "# x"), "A\n\nb\n\n# x\n\nC",
			p(bold("A")) + para("b") + p(`<w:pPr><w:keepNext/><w:outlineLvl w:val="0"/></w:pPr>`, bold("x")) + p(bold("C")),
		},
		{"an item joins a list", item(1, 0, "a") + item(1, 0, "b"), after("a", "- x"), "I. a\nII. x\nIII. b", item(1, 0, "a") + item(1, 0, "x") + item(1, 0, "b")},
		{"with items inside it", para("a") + item(1, 0, "b"), after("a", "1. x\n    1. y"), "a\n\nI. x\n    (a) y\nII. b", ""},
		{"quoted as it is read", item(1, 0, "a") + item(1, 1, "b"), after("(a)", "    (b) x\n    (c) y"), "I. a\n    (a) b\n    (b) x\n    (c) y", ""},
		{"a number in the text is no label", item(1, 2, "a"), after("a", "2.5.0 is out\n\n- 1.1.9 x"), "        1.1.1 a\n\n2.5.0 is out\n\n- 1.1.9 x", ""},
		{"a list apart leaves the others' numbers", item(1, 0, "a") + item(1, 0, "b"), after("a", "x\n\n1. y\n\nz"), "I. a\n\nx\n\n1. y\n\nz\n\nII. b", ""},
		{"tables do not touch", grid + para("e"), before("e", "|x|y|\n|-|-|"), "| a | b |\n| --- | --- |\n| c | d |\n\n| x | y |\n| --- | --- |\n\ne", ""},
		{"notes, links and pictures", para("a"), after("a", "[x](https://example.org/)[^1] ![y](y.png)\n\n[^1]: z"), "a\n\n[x](https://example.org/)[^1] [image: y]\n\n[^1]: z", ""},

		{"a paragraph goes", para("a") + item(1, 0, "x") + item(1, 0, "b"), remove("x", ""), "a\n\nI. b", para("a") + item(1, 0, "b")},
		{"with the empty one that parts it from the next", spaced("a", "x", "b"), remove("x", ""), "", spaced("a", "b")},
		{"the last one too", para("a") + item(1, 0, "x"), remove("x", ""), "a", para("a")},
		{"a newline tells it from a longer one", para("x 1") + para("x 10"), remove("x 1\n", ""), "x 10", ""},
		{"a stretch goes with its table", para("x") + grid + para("y") + para("e"), remove("x", "y"), "e", para("e")},
		{"a table goes", para("e") + grid + para("f"), remove("| a | b |", "d"), "e\n\nf", para("e") + para("f")},
		{"tables stay apart", grid + para("x") + table(row(para("e"))), remove("x", ""), "", grid + "<w:p/>" + table(row(para("e")))},
		{"a cell keeps a paragraph", table(row(para("a"), prose("x"))), remove("x", ""), "", table(row(para("a"), p(justified)))},
		{"a control goes with its content", para("a") + control(para("x")), remove("x", ""), "a", para("a")},
		{"a bookmark stays", p(bookmark, r("x")) + para("a"), remove("x", ""), "a", bookmark + para("a")},
		{"a field goes", p(complexField(instruction("REF b"), r("x"))) + para("a"), remove("x", ""), "a", para("a")},
		{
			"a field that goes on stays", p(fieldMark("begin"), instruction("IF"), fieldMark("separate"), r("x")) + p(r("a"), fieldMark("end")), remove("x", ""),
			"a", p(complexField(instruction("IF"), r("a"))),
		},
		{"a section's end stays", para("a") + ends("x") + para("b"), remove("x", ""), "a\n\nb", para("a") + p(element("pPr", section)) + para("b")},
		{"unless all of it goes", ends("a") + ends("x") + para("b"), remove("x", ""), "a\n\nb", ends("a") + para("b")},
		{"both copies of a text box change", p(textBox(para("a") + para("x"))), remove("x", ""), "a", p(textBox(para("a")))},

		{"a row is like the one above", table(row(cell("<w:shd/>", "a"), prose("b"))), addRow("a", "1.", "- 5"), "", table(row(cell("<w:shd/>", "a"), prose("b")), row(cell("<w:shd/>", "1."), prose("- 5")))},
		{"but not like a header", table(header, row(para("a"))), addRow("H", "x"), "", table(header, row(para("x")), row(para("a")))},
		{"its cells may be given as they are read", table(row(cell(`<w:gridSpan w:val="2"/>`, "a"), para("b"))), addRow("a", "x", "", "y"), "| a |  | b |\n| --- | --- | --- |\n| x |  | y |", ""},
		{
			"it joins a merged cell", table(row(cell(restart, "a"), para("b")), row(cell("<w:vMerge/>", ""), para("c"))), addRow("b", "", "x"), "",
			table(row(cell(restart, "a"), para("b")), row(element("tcPr", "<w:vMerge/>")+"<w:p/>", para("x")), row(cell("<w:vMerge/>", ""), para("c"))),
		},
		{"a row goes", grid, op{Op: "delete_row", At: "c"}, "", table(row(para("a"), para("b")))},
		{
			"and hands on a merged cell", table(row(cell(restart, "a"), para("b")), row(cell("<w:vMerge/>", ""), para("c"))), op{Op: "delete_row", At: "b"}, "",
			table(row(cell(restart, "a"), para("c"))),
		},
		{"an empty cell is like the one above", table(row(para("a"), prose("b")), row(para("c"), p())), setCell("c", 2, "x"), "", table(row(para("a"), prose("b")), row(para("c"), prose("x")))},
		{"a cell keeps its control", table(row(para("a"), bound("<w:showingPlcHdr/>", "Click"))), setCell("a", 2, "x"), "", table(row(para("a"), bound("", "x")))},
		{"but not its formula", table(row(para("a"), p(complexField(instruction("=1+1"), r("2"))))), setCell("a", 2, "x"), "", table(row(para("a"), para("x")))},
		{"a cell takes lines", table(row(para("a"), prose("b")+para("c"))), setCell("a", 2, "x<br>y\nz"), "", table(row(para("a"), prose("x")+prose("y")+prose("z")))},
		{"a cell is emptied", grid, setCell("c", 2, ""), "| a | b |\n| --- | --- |\n| c |  |", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			original := fixture(c.before).Zip()
			plain := revise(t, original, sdk.Tracking{}, c.op)
			if got := textOf(t, plain, false); c.want != "" && got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if c.xml != "" {
				wantBody(t, plain, c.xml)
			}
			wantReversible(t, original, revise(t, original, tracked, c.op), plain)
		})
	}
}

// wantReversible checks a tracked edit against the original, and the same edit untracked.
func wantReversible(t testing.TB, original, redline, plain []byte) {
	t.Helper()
	for name, pair := range map[string][2][]byte{
		"read":     {redline, plain},
		"accepted": {revise(t, redline, sdk.Tracking{}, acceptAll), plain},
		"rejected": {revise(t, redline, sdk.Tracking{}, rejectAll), original},
	} {
		if got, want := textOf(t, pair[0], false), textOf(t, pair[1], false); got != want {
			t.Errorf("%s, the tracked edit gives %q, not %q:\n%s", name, got, want, bodyOf(t, redline))
		}
	}
	ids := regexp.MustCompile(`w:id="\d+" w:author="Claude"`).FindAllString(opctest.Unzip(t, redline)[mainFixture], -1)
	if slices.Sort(ids); len(slices.Compact(slices.Clone(ids))) != len(ids) {
		t.Errorf("an id is used again: %v", ids)
	}
}

func TestWhatCannotBeDoneIsRefusedWithItsReason(t *testing.T) {
	data := fixture(p(fieldMark("begin"), instruction(`TOC \o`), fieldMark("separate"), r("first")) + p(r("second"), fieldMark("end")) + para("twice") + para("twice") +
		table(row(cell(`<w:vMerge w:val="restart"/>`, "A"), cell(`<w:gridSpan w:val="2"/>`, "B")), row(cell("<w:vMerge/>", ""), para("C"), para("D"))) +
		p(r("last"), textBox(para("boxed")))).Zip()
	for _, c := range []struct {
		op     op
		code   sdk.Code
		reason string
	}{
		{remove("secund", ""), sdk.NotFound, "at is not in"},
		{remove("twice", ""), sdk.Conflict, "2 paragraphs (lines 5, 7)"},
		{remove("second\n\ntwice", ""), sdk.NotFound, "not within one paragraph"},
		{remove(" ", ""), sdk.InvalidArgument, "must hold"},
		{remove("last", "first"), sdk.InvalidArgument, "comes before"},
		{remove("second", "C"), sdk.InvalidArgument, "middle of a table's row"},
		{remove("last", "boxed"), sdk.InvalidArgument, "different texts"},
		{after("first", "x"), sdk.InvalidArgument, "table of contents"},
		{after("last", " "), sdk.InvalidArgument, "nothing to insert"},
		{after("last", "a\x00"), sdk.InvalidArgument, "U+0000"},
		{op{Op: "insert_after"}, sdk.InvalidArgument, "needs text"},
		{op{Op: "delete_row", At: "A", Through: "C"}, sdk.InvalidArgument, "takes no through"},
		{op{Op: "add_slide"}, sdk.InvalidArgument, "a Word document"},
		{addRow("last"), sdk.NotFound, "not within one row"},
		{addRow("C", "1", "2", "3", "4"), sdk.InvalidArgument, "has 3 cells"},
		{addRow("B", "1", "2"), sdk.InvalidArgument, "merged cell"},
		{setCell("B", 3, "x"), sdk.InvalidArgument, "merged"},
		{setCell("C", 1, "x"), sdk.InvalidArgument, "merged"},
		{setCell("C", 4, "x"), sdk.InvalidArgument, "has 3"},
		{commentOn("boxed", "x"), sdk.Unsupported, "text box"},
	} {
		if _, err := tryRevise(t, data, sdk.Tracking{}, c.op); !errors.Is(err, c.code) || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("%+v: got %v, want %s and %q", c.op, err, c.code, c.reason)
		}
	}
}

func TestACommentIsOnTheWordsThemselves(t *testing.T) {
	const start, end, reference = "<w:commentRangeStart/>", "<w:commentRangeEnd/>", "<w:r><w:commentReference/></w:r>"
	control := element("sdt", element("sdtContent", r("a x b")))
	for _, c := range []struct{ before, at, after string }{
		{bold("ä x b"), "x", bold("ä ") + start + bold("x") + end + reference + bold(" b")},
		{r("a x") + tab + bold("y b"), "x\ty", r("a ") + start + r("x") + tab + bold("y") + end + reference + bold(" b")},
		{byAnn("ins", r("x b")), "x", byAnn("ins", start, r("x"), end, r(" b")) + reference},
		{control, "x", start + control + end + reference},
	} {
		data := revise(t, fixture(p(c.before)).Zip(), sdk.Tracking{Author: "Ada <L>"}, commentOn(c.at, "Why *this*?"))
		wantBody(t, data, p(c.after))
		if text := textOf(t, revise(t, data, sdk.Tracking{}, rejectAll), false); !strings.Contains(text, "- Ada <L>") || !strings.HasSuffix(text, ": Why this?") {
			t.Errorf("the comment reads %q", text)
		}
	}
}

func TestWhatOnlyDeletedTextUsedGoesWithIt(t *testing.T) {
	data, err := compose(paged.Manuscript{Document: markdown.ParseDocument("a[^1]\n\nx[^2] ![](x.png) [y](https://example.com/secret)\n\n[^1]: kept\n\n[^2]: secret"), Load: anyImage})
	if err != nil {
		t.Fatal(err)
	}
	data = revise(t, data, sdk.Tracking{}, commentOn("x", "secret"))
	for _, result := range [][]byte{revise(t, data, sdk.Tracking{}, remove("x", "")), revise(t, data, tracked, remove("x", ""), acceptAll)} {
		wantText(t, result, "a[^1]\n\n[^1]: kept")
		for name, content := range opctest.Check(t, result) {
			if strings.Contains(content, "secret") || strings.Contains(content, "commentRange") || strings.Contains(name, "media") {
				t.Errorf("%s has what was deleted: %s", name, content)
			}
		}
	}
}

func TestAnotherPrefixAndTheStrictNamespace(t *testing.T) {
	const strict = "http://purl.oclc.org/ooxml/wordprocessingml/main"
	parts := fixture("").With(opctest.Parts{mainFixture: `<x:document xmlns:x="` + strict + `"><x:body><x:p><x:r><x:t>a</x:t></x:r></x:p><x:p><x:r><x:t>b</x:t></x:r></x:p></x:body></x:document>`})
	data := revise(t, parts.Zip(), tracked, after("a", "- [y](https://example.org/) ![z](z.png)"), remove("b", ""), acceptAll)
	wantText(t, data, "a\n\n- [y](https://example.org/) [image: z]")
	if xml := opctest.Unzip(t, data)[mainFixture]; strings.Contains(xml, "openxmlformats") {
		t.Errorf("namespaces are mixed: %s", xml)
	}
}

func FuzzRevise(f *testing.F) {
	f.Add(p(marked(byAnn("ins")), r("a"), deleted("b"))+table(row(cell(`<w:vMerge w:val="restart"/>`, "c"), p()), row(cell("<w:vMerge/>", ""), item(1, 0, "d"))), "c", "- x\n- y")
	f.Add(p(complexField(instruction("TOC"), r("a")), textBox(para("b")))+element("sdt", element("sdtContent", heading("c"))), "a", "# x\n\n[TOC]")
	f.Fuzz(func(t *testing.T, body, at, text string) {
		parts := fixture(body)
		if _, err := opctest.Elements(parts[mainFixture]); err != nil {
			return
		}
		for _, o := range []op{after(at, text), before("", text), remove(at, ""), addRow(at, text), {Op: "delete_row", At: at}, setCell(at, 1, text), commentOn(at, text), {Op: "reject", At: at}, acceptAll} {
			if data, err := tryRevise(t, parts.Zip(), sdk.Tracking{}, o); err == nil {
				_, err = opctest.Elements(opctest.Unzip(t, data)[mainFixture])
				if err != nil {
					t.Errorf("%s: %v", o.Op, err)
				}
			}
		}
	})
}

func BenchmarkOperationOn5000Paragraphs(b *testing.B) {
	data := long(b)
	for _, o := range []op{after("Paragraph 4321 says", "# New\n\nText."), remove("Paragraph 4321 says", ""), commentOn("Paragraph 4321 says", "Why?"), acceptAll} {
		b.Run(o.Op, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				revise(b, data, sdk.Tracking{}, o)
			}
		})
	}
}
