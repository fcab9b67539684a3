package slides

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/sdk"
)

func run(text string) string  { return "<a:r><a:t>" + text + "</a:t></a:r>" }
func para(text string) string { return "<a:p>" + run(text) + "</a:p>" }

func paraWith(attributes, bullet, text string) string {
	return "<a:p><a:pPr " + attributes + ">" + bullet + "</a:pPr>" + run(text) + "</a:p>"
}

// shape is a placeholder with those attributes, or a text box if there are none.
func shape(placeholder string, body ...string) string {
	if placeholder != "" {
		placeholder = "<p:ph " + placeholder + "/>"
	}
	return "<p:sp><p:nvSpPr><p:cNvPr/><p:nvPr>" + placeholder + "</p:nvPr></p:nvSpPr><p:txBody>" + strings.Join(body, "") + "</p:txBody></p:sp>"
}

func graphic(content string) string {
	return "<p:graphicFrame><a:graphic><a:graphicData>" + content + "</a:graphicData></a:graphic></p:graphicFrame>"
}

func tree(root string, shapes ...string) string {
	return opctest.Root(root, "<p:cSld><p:spTree>"+strings.Join(shapes, "")+"</p:spTree></p:cSld>")
}

// fixture has one slide, z.xml, with the shapes.
func fixture(shapes string) opctest.Parts {
	const bullet = `<a:buChar char="•"/>`
	return opctest.Parts{
		"_rels/.rels":         opctest.Rels("a officeDocument deck.xml"),
		"deck.xml":            opctest.Root("p:presentation", `<p:sldIdLst><p:sldId id="256" r:id="z"/></p:sldIdLst>`),
		"_rels/deck.xml.rels": opctest.Rels("a slide a.xml", "z slide z.xml", "old commentAuthors old.xml", "new authors new.xml"),
		"z.xml":               tree("p:sld", shapes),
		"_rels/z.xml.rels": opctest.Rels("l slideLayout layout.xml", "n notesSlide notes.xml", "c1 comments c1.xml", "c2 comments c2.xml",
			"link hyperlink https://example.com/", "data diagramData data.xml", "drawn diagramDrawing drawn.xml"),
		"layout.xml":            tree("p:sldLayout", shape(`idx="1"`, para("Click to edit")), shape(`idx="2"`, "<a:lstStyle><a:lvl1pPr><a:buNone/></a:lvl1pPr></a:lstStyle>")),
		"_rels/layout.xml.rels": opctest.Rels("m slideMaster master.xml"),
		"master.xml":            opctest.Root("p:sldMaster", "<p:txStyles><p:bodyStyle><a:lvl1pPr>"+bullet+"</a:lvl1pPr><a:lvl2pPr>"+bullet+"</a:lvl2pPr></p:bodyStyle></p:txStyles>"),
	}
}

func convert(data []byte) ([]string, error) { return Type.Lines(data, sdk.ReadRequest{}, nil) }

func text(t *testing.T, data []byte) string {
	t.Helper()
	lines, err := convert(data)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(lines, "\n")
}

func wantText(t *testing.T, data []byte, want string) {
	t.Helper()
	if got := text(t, data); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

const numbered = `<a:buAutoNum type="arabicPeriod" startAt="3"/>`

var slideCases = []struct{ name, shapes, want string }{
	{"the title comes first", shape("", para("b")) + shape(`type="title"`, "<a:p>"+run("a")+"<a:br/>"+run("z")+"</a:p>"), "### a z\n\nb"},
	{
		"bullets are inherited",
		shape(`idx="1"`, para("a"), paraWith(`lvl="1"`, "", "b"), paraWith("", "<a:buNone/>", "c")) + shape(`idx="2"`, para("d")) + shape("", para("e")),
		"- a\n    - b\n\nc\n\nd\n\ne",
	},
	{
		"numbers are counted",
		shape("", paraWith("", numbered, "a"), paraWith(`lvl="1"`, `<a:buAutoNum type="romanLcParenBoth"/>`, "b"), paraWith("", numbered, "c"), para("d"), paraWith("", numbered, "e")),
		"3. a\n    (i) b\n4. c\n\nd\n\n3. e",
	},
	{
		"groups, but not hidden shapes or slide numbers",
		"<p:grpSp><p:grpSp>" + shape("", para("a")) + "</p:grpSp></p:grpSp>" + shape(`type="sldNum"`, para("1")) +
			strings.Replace(shape("", para("x")), "<p:cNvPr", `<p:cNvPr hidden="1"`, 1),
		"a",
	},
	{
		"links and pictures",
		shape("", `<a:p><a:r><a:rPr><a:hlinkClick r:id="link"/></a:rPr><a:t>a</a:t></a:r></a:p>`) +
			`<p:pic><p:nvPicPr><p:cNvPr descr="a kite"><a:hlinkClick r:id="link"/></p:cNvPr></p:nvPicPr></p:pic>`,
		"[a](https://example.com/)\n\n[image: a kite]\n\n[link: https://example.com/]",
	},
	{
		"merged cells",
		graphic(`<a:tbl><a:tr><a:tc gridSpan="2"><a:txBody>` + para("a") + para("b") + `</a:txBody></a:tc><a:tc hMerge="1"><a:txBody>` + para("x") + `</a:txBody></a:tc></a:tr></a:tbl>`),
		"| a<br>b |  |\n| --- | --- |",
	},
	{
		"equations",
		`<mc:AlternateContent><mc:Choice Requires="a14">` + shape("", "<a:p>"+run("so ")+"<a14:m><m:oMath><m:r><m:t>𝑥</m:t></m:r></m:oMath></a14:m></a:p>") +
			`</mc:Choice><mc:Fallback>` + shape("", para("x")) + `</mc:Fallback></mc:AlternateContent>`,
		"so $x$",
	},
}

func TestRead(t *testing.T) {
	for _, c := range slideCases {
		t.Run(c.name, func(t *testing.T) { wantText(t, fixture(c.shapes).Zip(), "## Slide 1\n\n"+c.want) })
	}
}

var full = fixture(shape("", para("Body")) + graphic(`<dgm:relIds r:dm="data"/>`)).With(opctest.Parts{
	"deck.xml":         opctest.Root("p:presentation", `<p:sldIdLst><p:sldId r:id="z"/><p:sldId r:id="a"/><p:sldId r:id="gone"/></p:sldIdLst>`),
	"a.xml":            strings.Replace(tree("p:sld", shape("", para("Spare"))), "<p:sld", `<p:sld show="0"`, 1),
	"_rels/a.xml.rels": opctest.Rels("l slideLayout layout.xml"),
	"master.xml":       tree("p:sldMaster", shape("", para("Acme")), shape(`type="title"`, para("Click to edit"))),
	"notes.xml":        tree("p:notes", shape(`type="body"`, para("Smile")), shape(`type="sldNum"`, para("1"))),
	"data.xml": opctest.Root("dgm:dataModel", `<dgm:ptLst><dgm:pt><dgm:t>`+para("Step")+`</dgm:t></dgm:pt></dgm:ptLst>`+
		`<dgm:extLst><a:ext><dsp:dataModelExt relId="drawn"/></a:ext></dgm:extLst>`),
	"drawn.xml": opctest.Root("dsp:drawing", para("Step")),
	"old.xml":   opctest.Root("p:cmAuthorLst", `<p:cmAuthor id="0" name="Editor"/>`),
	"new.xml":   opctest.Root("p188:authorLst", `<p188:author id="{A}" name="Writer"/>`),
	"c1.xml":    opctest.Root("p:cmLst", `<p:cm authorId="0"><p:text>Classic</p:text></p:cm>`),
	"c2.xml": opctest.Root("p188:cmLst", `<p188:cm authorId="{A}"><p188:replyLst><p188:reply><p188:txBody>`+para("Reply")+
		`</p188:txBody></p188:reply></p188:replyLst><p188:txBody>`+para("Thread")+`</p188:txBody></p188:cm>`),
})

func TestReadFollowsThePresentation(t *testing.T) {
	wantText(t, full.Zip(), "## Slide 1\n\nBody\n\n[diagram]\n\n- Step\n\nAcme\n\nNotes: Smile\n\nComments:\n\n- Editor: Classic\n- Writer: Thread\n    - Unknown: Reply\n\n"+
		"## Slide 2 (hidden)\n\nSpare\n\n## Slide 3\n\n(This slide is missing from the file.)")
	wantText(t, full.With(opctest.Parts{"deck.xml": opctest.Root("p:presentation", "")}).Zip(), "(This presentation has no slides.)")
}

func TestEditChangesOnlyWhatItMust(t *testing.T) {
	bold := func(text string) string { return `<a:r><a:rPr b="1"/><a:t>` + text + "</a:t></a:r>" }
	for _, c := range []struct{ before, old, new, after string }{
		{"<a:p>" + run("A Sl") + bold("ide with") + run(" it") + "</a:p>", "Slide with", "Q&A <on>", "<a:p>" + run("A Q&amp;A &lt;on&gt;") + run(" it") + "</a:p>"},
		{paraWith(`lvl="1"`, "", "a"), "a", "a\nb", paraWith(`lvl="1"`, "", "a") + paraWith(`lvl="1"`, "", "b")},
		{"<a:p>" + run("a") + "<a:endParaRPr/></a:p>" + paraWith(`lvl="1"`, "", "b"), "a\nb", "a b", "<a:p>" + run("a ") + run("b") + "</a:p>"},
		{"<a:p>" + run("a") + "<a:br/>" + run("b") + "</a:p>", "a\nb", "c\nd", "<a:p>" + run("c") + "<a:br/>" + run("d") + "</a:p>"},
		{para("a") + para("b"), "b", "", para("a")},
		{para("a"), "a", "", "<a:p></a:p>"},
		{`<a:p><a:fld id="{1}" type="datetime"><a:t>May</a:t></a:fld></a:p>`, "May", "June", para("June")},
	} {
		result, err := retext.Edit(fixture(shape("", c.before)).Zip(), opc.Slides, read, []sdk.Replacement{{Old: c.old, New: c.new}})
		if err != nil {
			t.Fatal(err)
		}
		if got := opctest.Unzip(t, result.Data); len(got.Changed(fixture(shape("", c.after)))) > 0 {
			_, body, _ := strings.Cut(got["z.xml"], "<p:txBody>")
			t.Errorf("got  %s\nwant %s", body, c.after)
		}
	}
}

func TestEditReachesNotesAndBothCopiesOfSmartArt(t *testing.T) {
	result, err := retext.Edit(full.Zip(), opc.Slides, read, []sdk.Replacement{{Old: "Step", New: "Stage"}, {Old: "Smile", New: "Pause"}})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := full.Changed(opctest.Unzip(t, result.Data)), []string{"data.xml", "drawn.xml", "notes.xml"}; !slices.Equal(got, want) {
		t.Errorf("changed %q, want %q", got, want)
	}
	if _, err := retext.Edit(full.Zip(), opc.Slides, read, []sdk.Replacement{{Old: "Click to edit"}}); !errors.Is(err, sdk.NotFound) {
		t.Errorf("a layout's prompt gave %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range slideCases {
		f.Add(c.shapes, "")
	}
	f.Add(graphic(`<dgm:relIds r:dm="data"/>`), `<dgm:ptLst><dgm:pt modelId="0" type="doc"/></dgm:ptLst><dgm:cxnLst><dgm:cxn srcId="0" destId="0"/></dgm:cxnLst>`)
	f.Add(graphic(`<c:chart r:id="data"/>`), `<c:ser><c:val><c:numLit><c:formatCode>0%</c:formatCode><c:pt idx="1"><c:v>2</c:v></c:pt></c:numLit></c:val></c:ser>`)
	f.Fuzz(func(t *testing.T, shapes, graphic string) {
		_, err := convert(fixture(shapes).With(opctest.Parts{"data.xml": opctest.Root("c:chartSpace", graphic)}).Zip())
		if err != nil && !errors.Is(err, sdk.Unsupported) && !errors.Is(err, sdk.TooLarge) {
			t.Errorf("unexplained error: %v", err)
		}
	})
}
