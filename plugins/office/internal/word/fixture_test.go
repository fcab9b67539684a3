package word

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/sdk"
)

func init() {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true") // The command line is parsed later, and wins.
}

// mainFixture is not the usual name, which a reader must not assume.
const mainFixture = "text/body.xml"

func fixture(body string) opctest.Parts {
	return opctest.Parts{
		opc.ContentTypesPart: `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>`,
		"_rels/.rels":        opctest.Rels("a officeDocument " + mainFixture),
		mainFixture:          opctest.Root("w:document", "<w:body>"+body+"</w:body>"),
		"text/_rels/body.xml.rels": opctest.Rels(
			"s styles s.xml", "n numbering n.xml", "f footnotes f.xml", "e endnotes e.xml", "c comments c.xml",
			"h1 header h1.xml", "h2 header h2.xml", "f1 footer f1.xml", "f2 footer f2.xml",
			"link hyperlink https://example.com/", "chunk aFChunk chunk.bin"),
		"text/s.xml": opctest.Root("w:styles", `
			<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>
			<w:style w:styleId="Chapter"><w:name w:val="Chapter"/><w:basedOn w:val="Titre1"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
			<w:style w:styleId="Clause"><w:name w:val="Clause"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
			<w:style w:styleId="Contents"><w:name w:val="TOC Heading"/><w:basedOn w:val="Titre1"/><w:pPr><w:outlineLvl w:val="9"/></w:pPr></w:style>
			<w:style w:styleId="Loop"><w:name w:val="Loop"/><w:basedOn w:val="Loop"/></w:style>
			<w:style w:styleId="Legal"><w:name w:val="Legal"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
			<w:style w:styleId="Secret"><w:name w:val="Secret"/><w:rPr><w:vanish/></w:rPr></w:style>`),
		"text/n.xml": opctest.Root("w:numbering", `<w:abstractNum w:abstractNumId="0">`+
			level(0, "upperRoman", "%1.", "")+level(1, "lowerLetter", "(%2)", `<w:pStyle w:val="Clause"/>`)+
			level(2, "decimal", "%1.%2.%3", "<w:isLgl/>")+level(3, "decimal", "%4)", `<w:lvlRestart w:val="0"/>`)+level(4, "bullet", "\uF0B7", "")+
			`</w:abstractNum><w:abstractNum w:abstractNumId="1"><w:numStyleLink w:val="Legal"/></w:abstractNum>
			<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
			<w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="10"/></w:lvlOverride></w:num>
			<w:num w:numId="3"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0">`+level(0, "ordinal", "%1:", "")+`</w:lvlOverride></w:num>
			<w:num w:numId="4"><w:abstractNumId w:val="1"/></w:num>`),
	}
}

func level(at int, format, text, more string) string {
	return fmt.Sprintf(`<w:lvl w:ilvl="%d"><w:start w:val="1"/><w:numFmt w:val="%s"/>%s<w:lvlText w:val="%s"/></w:lvl>`, at, format, more, text)
}

func element(name string, content ...string) string {
	local, _, _ := strings.Cut(name, " ")
	return "<w:" + name + ">" + strings.Join(content, "") + "</w:" + local + ">"
}

func p(content ...string) string { return element("p", content...) }
func r(text string) string       { return formatted("", text) }
func bold(text string) string    { return formatted("<w:b/>", text) }
func para(text string) string    { return p(r(text)) }
func deleted(text string) string { return element("del", element("r", element("delText", text))) }

func formatted(properties, text string) string {
	if properties != "" {
		properties = element("rPr", properties)
	}
	return element("r", properties, element(`t xml:space="preserve"`, text))
}

func styled(style, text string) string {
	return p(element("pPr", `<w:pStyle w:val="`+style+`"/>`), r(text))
}

func item(list, level int, text string) string {
	return p(fmt.Sprintf(`<w:pPr><w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr></w:pPr>`, level, list), r(text))
}

func fieldMark(kind string, content ...string) string {
	return element("r", element(`fldChar w:fldCharType="`+kind+`"`, content...))
}

func instruction(text string) string { return element("r", element("instrText", text)) }

func complexField(instructions, result string) string {
	return fieldMark("begin") + instructions + fieldMark("separate") + result + fieldMark("end")
}

func textBox(content string) string {
	content = element("txbxContent", content)
	return `<w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing><wp:anchor><wps:txbx>` + content + `</wps:txbx></wp:anchor></w:drawing></mc:Choice>` +
		`<mc:Fallback><w:pict><v:textbox>` + content + `</v:textbox></w:pict></mc:Fallback></mc:AlternateContent></w:r>`
}

func row(cells ...string) string {
	return element("tr", element("tc", strings.Join(cells, "</w:tc><w:tc>")))
}

const deletedMark = "<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>"

func convert(data []byte) ([]string, error) { return Type.Lines(data, sdk.ReadRequest{}, nil) }

func wantText(t *testing.T, data []byte, want string) {
	t.Helper()
	lines, err := convert(data)
	if got := strings.Join(lines, "\n"); got != want || err != nil {
		t.Errorf("got (%v):\n%s\nwant:\n%s", err, got, want)
	}
}
