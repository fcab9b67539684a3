package word

import (
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
)

func write(t testing.TB, template opctest.Parts, source string) []byte {
	t.Helper()
	m, err := paged.Manuscript{Document: markdown.ParseDocument(source)}, error(nil)
	if template != nil {
		if m.Template, err = opc.Open(template.Zip(), opc.Word); err != nil {
			t.Fatal(err)
		}
	}
	data, err := compose(m)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func wantInOrder(t *testing.T, xml string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		_, rest, found := strings.Cut(xml, want)
		if !found {
			t.Fatalf("%s does not follow in %s", want, xml)
		}
		xml = rest
	}
}

func TestATemplateGivesItsLookAndNoneOfItsContent(t *testing.T) {
	const paper = `<w:pgSz w:w="9000" w:h="12000"/>`
	template := fixture(p(element("pPr", `<w:sectPr><w:headerReference w:type="default" r:id="h1"/><w:pgSz w:w="1" w:h="2"/></w:sectPr>`), r("Cover")) +
		styled("Chapter", "secret") + p(formatted("<w:i/>", strings.Repeat("secret ", 40)), element("r", `<w:footnoteReference w:id="1"/>`)) + element("sectPr", paper)).
		With(opctest.Parts{
			opc.ContentTypesPart: `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Override PartName="/` + mainFixture +
				`" ContentType="` + mediaTypes + `template.main+xml"/></Types>`,
			"text/h1.xml": opctest.Root("w:hdr", para("Acme")),
			"text/f.xml":  opctest.Root("w:footnotes", element(`footnote w:id="1"`, para("secret"))),
			"text/c.xml":  opctest.Root("w:comments", byAnn("comment", para("secret"))),
		})
	data := write(t, template, "# One\n\na[^1]\n\n# Two\n\n[^1]: b")
	wantText(t, data, "Header: Acme\n\n# I. One\n\na[^1]\n\n# II. Two\n\n[^1]: b")
	parts := opctest.Unzip(t, data)
	wantInOrder(t, parts[mainFixture], `"Chapter"`, formatted("<w:i/>", "a"), paper)
	for name, content := range parts {
		if strings.Contains(content, "secret") || strings.Contains(content, "template.main") {
			t.Errorf("%s has too much of the template: %s", name, content)
		}
	}
}

func TestContentsAndPageBreaks(t *testing.T) {
	data := write(t, nil, "# Title\n\n## Contents\n\n[TOC]\n\n\\newpage\n\n## One\n\n### Two\n\n\\newpage\n\n|a|b|\n|-|-|")
	wantText(t, data, "# Title\n\nContents\n\nOne\n\nTwo\n\n## One\n\n### Two\n\n| a | b |\n| --- | --- |")
	parts := opctest.Check(t, data)
	wantInOrder(t, parts[mainPart], `TOC \o "2-4"`, `w:anchor="_Heading4"`, "PAGEREF _Heading4", "<w:pageBreakBefore/>", `w:name="_Heading4"`, `<w:br w:type="page"/>`, "<w:tbl>")
	wantInOrder(t, parts["word/settings.xml"], "<w:updateFields", "<w:compat>")
}

func TestAWideTableIsSetSmallerAndThenOnItsSide(t *testing.T) {
	body := func(value string) string {
		row := "|" + strings.Repeat(value+"|", 13) + "\n"
		return opctest.Check(t, write(t, nil, "Before.\n\n# Head\n\nLead.\n\n"+row+"|"+strings.Repeat("-|", 13)+"\n"+row+"\nAfter."))[mainPart]
	}
	for value, want := range map[string][2]bool{"12": {false, false}, "12345": {true, false}, "123456": {false, true}, "123,456,789": {true, true}} {
		if xml := body(value); [2]bool{strings.Contains(xml, "<w:sz "), strings.Contains(xml, "landscape")} != want {
			t.Errorf("%s: smaller and on its side should be %v: %s", value, want, xml)
		}
	}
	wantInOrder(t, body("123456"), "footerReference", `w:w="11906"`, "Before.", "Head", "</w:tbl>", "landscape", "After.", `w:w="11906"`)
}

func BenchmarkWriteOf5000Paragraphs(b *testing.B) {
	source := strings.Repeat("## Head\n\nSome **text**, and a [link](https://example.com/).\n\n- one\n    - two\n\nMore.\n\n", 1000)
	for b.Loop() {
		write(b, nil, source)
	}
}
