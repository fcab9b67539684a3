package slides

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
)

func fromTemplate(t *testing.T, template []byte, source string) opctest.Parts {
	t.Helper()
	p, err := opc.Open(template, opc.Slides)
	if err != nil {
		t.Fatal(err)
	}
	data, err := compose(paged.Manuscript{Document: markdown.ParseDocument(source), Load: anyImage, Template: p})
	if err != nil {
		t.Fatal(err)
	}
	return opctest.Check(t, data)
}

func TestATemplateGivesItsLookAndNothingElse(t *testing.T) {
	template := altered(t, sectioned(t), "[Content_Types].xml", "presentation.main", "template.main")
	parts := fromTemplate(t, template, "---\nauthor: Ada\nlang: de-CH\n---\n# Neu")
	holds(t, fmt.Sprint(parts), "Neu", "<dc:creator>Ada", `lang="de-CH"`, "presentation.main", "!template.main", "!Talk", "!Smile", "!Secret", "!Short", "!.png")
	for _, name := range opctest.Unzip(t, template).Changed(parts) {
		holds(t, name, "!slideLayout", "!slideMaster", "!theme")
	}
}

func TestANewSlideTakesWhatTheOthersHaveInCommon(t *testing.T) {
	const red, background = `<a:solidFill><a:srgbClr val="CC0000"/></a:solidFill>`, `<p:bg><p:bgRef idx="1002"/></p:bg>`
	footer := func(text string) string { return shape(`type="ftr" idx="11"`, para(text)) + "</p:spTree>" }
	data := altered(t, composed(t, "## A\n\n- a\n\n## B\n\n- b"), "ppt/slideLayouts/slideLayout2.xml", "</p:spTree>", footer("Prompt"))
	for _, part := range []string{"ppt/slides/slide1.xml", "ppt/slides/slide2.xml"} {
		data = altered(t, data, part, "<a:rPr></a:rPr>", "<a:rPr>"+red+"</a:rPr>", "<p:cSld>", "<p:cSld>"+background, "</p:spTree>", footer("Acme"))
	}
	data = altered(t, data, "ppt/slides/slide2.xml", "<a:rPr></a:rPr>", `<a:rPr sz="900"></a:rPr>`)
	parts := opctest.Unzip(t, revised(t, data, op{Op: "add_slide", Text: new("## C\n\n- c")}))
	holds(t, parts["ppt/slides/slide3.xml"], red+"</a:rPr><a:t>C", background, "Acme", "<a:t>3</a:t></a:fld>", "!sz=\"900\"", "!a:xfrm")
}

func TestSlidesOfTextBoxesAreImitated(t *testing.T) {
	const gold, band = `<a:solidFill><a:srgbClr val="FFCC00"/></a:solidFill>`, `<a:xfrm><a:off x="0" y="0"/><a:ext cx="9" cy="9"/></a:xfrm>`
	box := func(y int, text string) string {
		return fmt.Sprintf(`<p:sp><p:nvSpPr><p:cNvPr id="%d"/></p:nvSpPr><p:spPr><a:xfrm><a:off x="900000" y="%[1]d"/><a:ext cx="9000000" cy="700000"/></a:xfrm></p:spPr>`+
			`<p:txBody><a:p><a:r><a:rPr sz="2600">%s</a:rPr><a:t>%s</a:t></a:r></a:p></p:txBody></p:sp>`, y, gold, text)
	}
	parts := opctest.Unzip(t, composed(t, "## A\n## B\n## C"))
	for n := 1; n <= 3; n++ {
		parts[fmt.Sprintf("ppt/slides/slide%d.xml", n)] = tree("p:sld", `<p:sp><p:nvSpPr><p:cNvPr id="2"/></p:nvSpPr><p:spPr>`+band+`</p:spPr></p:sp>`, box(300_000, "Old"), box(2_000_000, "old words"))
	}
	holds(t, opctest.Unzip(t, revised(t, parts.Zip(), op{Op: "add_slide", Text: new("## New\n\n- item")}))["ppt/slides/slide4.xml"],
		band, `x="900000" y="300000"`, `sz="2600">`+gold+"</a:rPr><a:t>New", gold+"</a:rPr><a:t>item", "!Old")
}

func TestListsStartAtTheTemplatesFirstBullet(t *testing.T) {
	template := altered(t, composed(t, ""), "ppt/slideLayouts/slideLayout2.xml", "<a:lstStyle/>\n          <a:p><a:r><a:rPr/><a:t>Content",
		"<a:lstStyle><a:lvl1pPr><a:buNone/></a:lvl1pPr></a:lstStyle><a:p><a:r><a:t>")
	holds(t, fromTemplate(t, template, "## A\n\nplain\n\n- item")["ppt/slides/slide2.xml"], `<a:pPr lvl="0"/><a:r><a:rPr></a:rPr><a:t>plain`, `<a:pPr lvl="1"/><a:r><a:rPr></a:rPr><a:t>item`)
}

func TestAStrictFileStaysStrict(t *testing.T) {
	parts := opctest.Unzip(t, composed(t, "# A"))
	for name, content := range parts {
		parts[name] = strings.NewReplacer("schemas.openxmlformats.org/package", "schemas.openxmlformats.org/package", "schemas.openxmlformats.org/", "purl.oclc.org/ooxml/",
			"ml/2006/", "ml/", "officeDocument/2006/", "officeDocument/").Replace(content)
	}
	after := opctest.Unzip(t, revised(t, parts.Zip(), op{Op: "add_slide", Text: new("|a|\n|-|\n\nNotes: b")}))
	holds(t, fmt.Sprint(after), "!/drawingml/2006", "!/presentationml/2006", "!/officeDocument/2006")
}

func TestAWideTableGetsSmallerText(t *testing.T) {
	parts := opctest.Unzip(t, composed(t, strings.Repeat("|Month", 13)+"|\n"+strings.Repeat("|-", 13)+"|\n"+strings.Repeat("|1,234,567", 13)+"|"))
	holds(t, parts["ppt/slides/slide1.xml"], `sz="900"`, `marL="30480"`)
}
