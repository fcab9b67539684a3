package word

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

var bodies = []struct{ name, xml, want string }{
	{"nothing", p(), "(This document has no text.)"},
	{"runs are joined and nothing is escaped", p(r("a_b *"), bold("c"), r("* &lt;d&gt;")), "a_b *c* <d>"},
	{
		"characters that are elements",
		p(r("a"), `<w:r><w:tab/><w:t>b</w:t><w:br/><w:sym w:font="Symbol" w:char="F070"/><w:noBreakHyphen/><w:softHyphen/><w:t>c</w:t></w:r>`),
		"a\tb\nπ-c",
	},
	{
		"headings go by the style's name, base and outline level",
		styled("Titre1", "a") + styled("Heading3", "b") + styled("Contents", "c") + styled("Loop", "d") + p(`<w:pPr><w:outlineLvl w:val="1"/></w:pPr>`, r("e")),
		"# a\n\n### b\n\nc\n\nd\n\n## e",
	},
	{"numbers from styles", styled("Chapter", "a") + styled("Clause", "b") + styled("Chapter", "c"), "# I. a\n\n    (a) b\n\n# II. c"},
	{
		"levels restart unless told not to",
		item(1, 0, "a") + item(1, 1, "b") + item(1, 2, "c") + item(1, 3, "d") + item(1, 4, "e") + item(1, 0, "f") + item(1, 1, "g") + item(1, 3, "h"),
		"I. a\n    (a) b\n        1.1.1 c\n            1) d\n                - e\nII. f\n    (a) g\n            2) h",
	},
	{
		"lists share a count until one overrides it",
		item(1, 0, "a") + item(3, 0, "b") + item(4, 0, "c") + item(2, 0, "d") + item(2, 0, "") + item(2, 0, "e") + item(0, 0, "f") + item(99, 0, "g"),
		"I. a\n2nd: b\nIII. c\nX. d\nXI.\nXII. e\n\nf\n\ng",
	},
	{
		"tracked changes are accepted",
		p(r("a"), deleted("x"), element("ins", r("b")), element("moveFrom", r("x")), element("moveTo", r("c"))) + p(deletedMark, r("d")) + para("e") +
			element("tbl", row(para("f"), para("g")), element("tr", "<w:trPr><w:del/></w:trPr>", element("tc", para("x")))),
		"(This document has tracked changes, shown as if accepted: deletions, insertions, moves by Unknown.)\n\nabc\n\nde\n\n| f | g |\n| --- | --- |",
	},
	{
		"hidden text",
		p(r("a"), formatted("<w:vanish/>", "x"), formatted(`<w:rStyle w:val="Secret"/>`, "x"), formatted(`<w:rStyle w:val="Secret"/><w:vanish w:val="0"/>`, "b")) + styled("Secret", "x"),
		"ab",
	},
	{
		"fields show their results",
		p(complexField(instruction("IF ")+complexField(instruction("DATE"), r("x"))+instruction(" = 1"), r("a")), element(`fldSimple w:instr="PAGE"`, r("b"))) +
			p(fieldMark("begin"), instruction("IF 1 = ")) + p(instruction("2"), r("x"), fieldMark("separate"), r("c"), fieldMark("end")),
		"ab\n\nc",
	},
	{"a field that never ends", p(r("a"), fieldMark("begin"), instruction("PAGE")) + para("b"), "a\n\nb"},
	{
		"form fields",
		p(fieldMark("begin", "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>"), fieldMark("end"),
			fieldMark("begin", `<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="x"/><w:listEntry w:val="a"/></w:ddList></w:ffData>`), fieldMark("end"),
			fieldMark("begin"), instruction(`SYMBOL 97 \f "Symbol"`), fieldMark("end")),
		"☒aα",
	},
	{
		"links",
		p(element(`hyperlink r:id="link" w:anchor="top"`, r("a"), bold("b")), element(`hyperlink w:anchor="here"`, r(" c ")),
			complexField(instruction(`HYPERLINK \o "tip" "https://exa`)+instruction(`mple.org"`), r("d"))),
		"[ab](https://example.com/#top) c [d](https://example.org)",
	},
	{
		"content controls at every level",
		element("sdt", element("sdtContent", p(element("sdt", element("sdtContent", element("smartTag", r("a"))))))) +
			element("tbl", element("sdt", element("sdtContent", element("tr", element("sdt", element("sdtContent", element("tc", para("b")))), element("tc", para("c")))))),
		"a\n\n| b | c |\n| --- | --- |",
	},
	{
		"merged and nested cells",
		element("tbl", row(`<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>`+para("a"), para("b|c")),
			element("tr", `<w:trPr><w:gridBefore w:val="1"/></w:trPr>`, element("tc", para("d"), element("tbl", row(para("e"), para("f"))), item(1, 0, "g")))),
		"| a |  | b\\|c |\n| --- | --- | --- |\n|  | d<br>e; f<br>I. g |  |",
	},
	{
		"elements that generators misplace",
		p(element("r", element(`hyperlink r:id="link"`, r("a")), element("sdt", element("sdtContent", r("b")))), element("tbl", row(para("c"), para("d")))) +
			element(`fldSimple w:instr="PAGE"`, r("e")),
		"[a](https://example.com/)b\n\n| c | d |\n| --- | --- |\n\ne",
	},
	{"a single cell is a frame", element("tbl", row(styled("Titre1", "a")+para("b"))), "# a\n\nb"},
	{"a text box follows its paragraph, once", p(r("a"), textBox(para("c")), r("b")), "ab\n\nc"},
	{
		"an unknown choice falls back",
		p(`<mc:AlternateContent><mc:Choice Requires="future">`, r("x"), `</mc:Choice><mc:Fallback>`, r("a"), `</mc:Fallback></mc:AlternateContent>`), "a",
	},
	{
		"pictures, objects and equations",
		p(`<w:r><w:drawing><wp:inline><wp:docPr descr="a kite"/><a:graphic><a:graphicData><pic:pic/></a:graphicData></a:graphic></wp:inline></w:drawing>`,
			`<w:object><o:OLEObject ProgID="Excel.Sheet"/></w:object><w:pict><v:textpath string="DRAFT"/></w:pict></w:r><m:oMath><m:r><m:t>x</m:t></m:r></m:oMath>`),
		"[image: a kite][embedded object: Excel.Sheet]$x$\n\nDRAFT",
	},
	{"ruby", p(element("r", element("ruby", element("rt", r("とう")), element("rubyBase", r("東")))), r("京")), "東京\n\n[reading: 東 (とう)]"},
	{"a long paragraph wraps", para(strings.Repeat("word ", 401)), strings.Repeat("word ", 399) + "word\nword"},
}

func TestRead(t *testing.T) {
	for _, c := range bodies {
		t.Run(c.name, func(t *testing.T) { wantText(t, fixture(c.xml).Zip(), c.want) })
	}
}

// annotated has text in every kind of story.
var annotated = fixture(
	p(`<w:commentRangeStart w:id="4"/>`, r("Body"), `<w:commentRangeEnd w:id="4"/><w:r><w:footnoteReference w:id="9"/><w:endnoteReference w:id="1"/><w:footnoteReference w:id="2"/></w:r>`) +
		element("sectPr", `<w:headerReference r:id="h1"/><w:headerReference r:id="h2"/><w:footerReference r:id="f1"/><w:footerReference r:id="f2"/>`),
).With(opctest.Parts{
	"text/h1.xml": opctest.Root("w:hdr", para("Top")),
	"text/h2.xml": opctest.Root("w:hdr", para("Top")),
	"text/f1.xml": opctest.Root("w:ftr", p(element(`fldSimple w:instr="PAGE"`, r("1")))),
	"text/f2.xml": opctest.Root("w:ftr", para("Bottom")),
	"text/f.xml":  opctest.Root("w:footnotes", element(`footnote w:id="2"`, para("Second"))+element(`footnote w:id="9"`, para("First"))+element(`footnote w:id="3"`, para("Unused"))),
	"text/e.xml":  opctest.Root("w:endnotes", element(`endnote w:id="1"`, para("End"))),
	"text/c.xml":  opctest.Root("w:comments", element(`comment w:id="4" w:author="Editor"`, para("Why?"))),
})

func TestReadGivesEveryStoryInEitherDialect(t *testing.T) {
	const want = "Header: Top\n\nBody[^1][^e1][^2]\n\n[^1]: First\n\n[^2]: Second\n\n[^e1]: End\n\nFooter: Bottom\n\nComments:\n\n- Editor, on \"Body\": Why?"
	wantText(t, annotated.Zip(), want)

	toStrict := strings.NewReplacer(
		"schemas.openxmlformats.org/wordprocessingml/2006", "purl.oclc.org/ooxml/wordprocessingml",
		"schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/officeDocument",
		"xmlns:w=", "xmlns:ns0=", "w:", "ns0:")
	strict := opctest.Parts{}
	for name, xml := range annotated {
		strict[name] = toStrict.Replace(xml)
	}
	wantText(t, strict.Zip(), want)
}

func TestReadImportedContent(t *testing.T) {
	for mediaType, content := range map[string]string{
		"text/html":       "<style>p{}</style><h1>Caf\xe9</h1><p>a &amp;\n<b>b</b>",
		"message/rfc822":  "Content-Type: multipart/related; boundary=x\n\n--x\nContent-Transfer-Encoding: quoted-printable\n\n<h1>Caf=C3=A9</h1>a &amp; b\n--x--\n",
		"text/plain":      "# Café\r\n\r\na & b",
		"application/zip": string(fixture(styled("Titre1", "Café") + para("a &amp; b")).Zip()),
	} {
		want := "# Café\n\na & b"
		if mediaType == "text/plain" {
			want = `\` + want
		}
		wantText(t, fixture(`<w:altChunk r:id="chunk"/>`).With(opctest.Parts{
			"text/chunk.bin":      content,
			"[Content_Types].xml": `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="bin" ContentType="` + mediaType + `"/></Types>`,
		}).Zip(), want)
	}
}

func TestADamagedPartIsNamed(t *testing.T) {
	for part, xml := range map[string]string{mainFixture: "<other/>", "text/s.xml": "<a>", "text/f.xml": "<!DOCTYPE a><a/>"} {
		_, err := convert(annotated.With(opctest.Parts{part: xml}).Zip())
		if !errors.Is(err, sdk.Unsupported) || !strings.Contains(err.Error(), part) {
			t.Errorf("%s: %v", part, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range bodies {
		f.Add(c.xml, level(0, "decimal", "%1.%2", ""))
	}
	f.Fuzz(func(t *testing.T, body, levels string) {
		numbering := element(`abstractNum w:abstractNumId="0"`, levels) + `<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`
		_, err := convert(fixture(body).With(opctest.Parts{"text/n.xml": opctest.Root("w:numbering", numbering)}).Zip())
		if err != nil && !errors.Is(err, sdk.Unsupported) && !errors.Is(err, sdk.TooLarge) {
			t.Errorf("unexplained error: %v", err)
		}
	})
}

// long is 5,000 paragraphs with as much markup as Word leaves after much editing.
func long(b *testing.B) []byte {
	const look = `<w:rFonts w:ascii="Calibri" w:hAnsi="Calibri"/><w:sz w:val="22"/><w:lang w:val="en-GB"/>`
	var body strings.Builder
	for i := range 5000 {
		if i%10 == 0 {
			body.WriteString(styled("Chapter", fmt.Sprint("Chapter ", i)))
			continue
		}
		body.WriteString(element(fmt.Sprintf(`p w:rsidR="%08X" w:rsidRDefault="00A1B2C3"`, i*7919), `<w:pPr><w:spacing w:after="120"/><w:jc w:val="both"/></w:pPr>`,
			formatted(look, fmt.Sprintf("Paragraph %d says that the supplier shall deliver the goods ", i)), formatted("<w:b/>"+look, fmt.Sprint("within ", i%97, " days")),
			`<w:proofErr w:type="spellStart"/>`, formatted(look, " of the order, unless the parties have agreed otherwise in writing, and shall bear the cost of carriage.")))
	}
	pkg, err := opc.Open(fixture("").Zip(), opc.Word)
	if err != nil {
		b.Fatal(err)
	}
	data, err := pkg.Rewrite(map[string][]byte{mainFixture: []byte(fixture(body.String())[mainFixture])}) // This compresses it.
	if err != nil {
		b.Fatal(err)
	}
	return data
}

func BenchmarkFirstPageOf5000Paragraphs(b *testing.B) {
	client := start(b, nil, sdktest.Files{"a.docx": string(long(b))})
	b.ReportAllocs()
	for b.Loop() {
		if page, err := client.Read(sdk.ReadRequest{Path: client.Path("a.docx"), Limit: 400}); len(page.Lines) != 400 {
			b.Fatal(err)
		}
	}
}

func BenchmarkEditOf5000Paragraphs(b *testing.B) {
	data := long(b)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := retext.Edit(data, opc.Word, read, []sdk.Replacement{{Old: "Paragraph 4321 says", New: "Clause 4321 says"}}); err != nil {
			b.Fatal(err)
		}
	}
}
