package odf_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/odf"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/sdk"
)

var styles = textStyle("up", `style:text-position="super 58%"`) + textStyle("down", `style:text-position="-33% 58%"`) +
	textStyle("old", `style:text-line-through-style="solid"`) + textStyle("gone", `text:display="none"`) + textStyle("greek", `style:font-name="Symbol1"`) + `
<style:style style:name="Quotations" style:family="paragraph"/><style:style style:name="P1" style:family="paragraph" style:parent-style-name="Quotations"/>
<style:style style:name="Circle" style:family="paragraph" style:parent-style-name="Circle"/>
<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="." text:start-value="3"/>
<text:list-level-style-number text:level="2" style:num-format="a" style:num-suffix=")" text:display-levels="2"/></text:list-style>
<text:outline-style style:name="Outline"><text:outline-level-style text:level="1" style:num-format="I" style:num-prefix="Part "/></text:outline-style>`

func list(attributes string, items ...string) string {
	return "<text:list " + attributes + "><text:list-item>" + strings.Join(items, "</text:list-item><text:list-item>") + "</text:list-item></text:list>"
}

func change(kind, who, text string) string {
	return "<text:changed-region><text:" + kind + "><office:change-info><dc:creator>" + who + "</dc:creator></office:change-info>" + text + "</text:" + kind + "></text:changed-region>"
}

var texts = map[string]struct{ body, want string }{
	"marks":       {p("10" + span("up", "6") + " H" + span("down", "2") + "O " + span("old", "was") + span("gone", "hidden") + " " + span("greek", "a")), "10^6 H_2O ~~was~~ α"},
	"white space": {p("\n  a \n " + span("none", " b") + `<text:s text:c="2"/>c<text:tab/>d<text:line-break/>e`), "a b  c\td\ne"},
	"lookalikes":  {p("# not a heading") + p("1. not an item"), "\\# not a heading\n\n1\\. not an item"},
	"links":       {p(`<text:a xlink:href="https://example.com/">out</text:a> <text:a xlink:href="#here">in</text:a>`), "[out](https://example.com/) in"},
	"styles":      {`<text:p text:style-name="P1">said</text:p><text:p text:style-name="Circle">plain</text:p>`, "> said\n\nplain"},
	"headings": {
		`<text:h>One</text:h><text:h text:outline-level="2">Sub</text:h><text:h>Two</text:h><text:h text:restart-numbering="true">Again</text:h>`,
		"# Part I One\n\n## Sub\n\n# Part II Two\n\n# Part I Again",
	},
	"lists": {
		list(`text:style-name="L"`, p("a")+list("", p("b"), p("c")), p("d")) + p("x") + list(`text:style-name="L" text:continue-numbering="true"`, p("e")) +
			list(`text:style-name="L"`, p("f")) + list("", p("g")),
		"3. a\n    3.a) b\n    3.b) c\n4. d\n\nx\n\n5. e\n3. f\n- g",
	},
	"a table": {
		`<table:table><table:table-header-rows><table:table-row><table:table-cell>` + p("a|b") + `</table:table-cell><table:covered-table-cell/></table:table-row></table:table-header-rows>` +
			`<table:table-row><table:table-cell table:number-columns-repeated="2">` + p("1") + p("2") + `</table:table-cell></table:table-row></table:table>`,
		"| a\\|b |  |\n| --- | --- |\n| 1<br>2 | 1<br>2 |",
	},
	"notes and comments": {
		p(`a<text:note text:note-class="endnote"><text:note-citation>i</text:note-citation><text:note-body>` + p("last") + `</text:note-body></text:note> ` +
			`<office:annotation office:name="c"><dc:creator>Ann</dc:creator><dc:date>2024</dc:date>` + p("why?") + `</office:annotation>b<office:annotation-end office:name="c"/>` +
			`<text:note><text:note-body>` + p("foot") + `</text:note-body></text:note>`),
		"a[^e1] b[^1]\n\n[^1]: foot\n\n[^e1]: last\n\nComments:\n\n- Ann, on \"b\": why?",
	},
	"tracked changes": {
		"<text:tracked-changes>" + change("deletion", "Ann", p("ten")) + change("insertion", "Bo", "") + "</text:tracked-changes>" + p("<text:change/><text:change-start/>five<text:change-end/>"),
		"(This document has tracked changes, shown as if accepted: deletions by Ann; insertions by Bo.)\n\nfive",
	},
	"what is drawn": {
		p(`a <draw:frame text:anchor-type="as-char"><draw:image/><svg:desc>a kite</svg:desc></draw:frame><draw:frame><draw:text-box>` + p("boxed") + `</draw:text-box></draw:frame> b ` +
			`<draw:frame text:anchor-type="as-char"><draw:object><math><mfrac><mi>x</mi><mn>2</mn></mfrac><annotation>x over 2</annotation></math></draw:object><draw:image/></draw:frame>`),
		"a [image: a kite] b $\\frac{x}{2}$\n\nboxed",
	},
	"a form": {
		`<office:forms><form:form><form:checkbox form:id="c" form:label="Agreed" form:current-state="checked"/></form:form></office:forms>` +
			p(`<draw:control text:anchor-type="as-char" draw:control="c"/>`),
		"☒ Agreed",
	},
	"what is not shown": {
		`<text:section text:display="none">` + p("hidden") + `</text:section><text:table-of-content><text:table-of-content-source>` + p("pattern") +
			`</text:table-of-content-source><text:index-body>` + p("Contents") + `</text:index-body></text:table-of-content>`,
		"Contents",
	},
	"nothing": {p(""), "(This document has no text.)"},
}

func TestTextIsReadAsMarkdown(t *testing.T) {
	for name, c := range texts {
		t.Run(name, func(t *testing.T) { wantText(t, odf.Text, file("text", styles, c.body), sdk.ReadRequest{}, c.want) })
	}
}

func TestOnlyTheMarginsOfPagesInUseAreRead(t *testing.T) {
	pages := masters(`<style:master-page style:name="Unused"><style:header>` + p("never") + `</style:header></style:master-page>` +
		`<style:master-page style:name="Standard"><style:header>` + p("Draft") + `</style:header><style:footer>` + p("<text:page-number>2</text:page-number>") + `</style:footer></style:master-page>`)
	wantText(t, odf.Text, file("text", "", p("body")).With(pages), sdk.ReadRequest{}, "Header: Draft\n\nbody")
}

func TestAChartIsReadWithItsData(t *testing.T) {
	row := func(a, b string) string {
		return "<table:table-row><table:table-cell>" + p(a) + "</table:table-cell><table:table-cell>" + p(b) + "</table:table-cell></table:table-row>"
	}
	chart := file("chart", "", "<chart:chart><chart:title>"+p("Sales")+"</chart:title><table:table>"+row("", "2024")+row("North", "5")+"</table:table></chart:chart>")
	parts := file("text", "", p(`<draw:frame><draw:object xlink:href="./Object 1"/></draw:frame>`)).With(opctest.Parts{"Object 1/content.xml": chart["content.xml"]})
	wantText(t, odf.Text, parts, sdk.ReadRequest{}, "[chart: Sales]\n\n|  | 2024 |\n| --- | --- |\n| North | 5 |")
}

func frame(class, x, y, content string) string {
	return `<draw:frame presentation:class="` + class + `" svg:x="` + x + `" svg:y="` + y + `" svg:width="3in" svg:height="2cm"><draw:text-box>` + content + "</draw:text-box></draw:frame>"
}

var deck = `<draw:page draw:master-page-name="M">` + frame("outline", "0cm", "90mm", list("", p("below"))) + frame("", "0cm", "4cm", p("above")) + frame("title", "0cm", "15cm", p("Plan")) +
	`<draw:frame presentation:placeholder="true"><draw:text-box>` + p("Click to add") + `</draw:text-box></draw:frame>` +
	`<presentation:notes>` + frame("notes", "0cm", "0cm", p("Breathe")) + `</presentation:notes>` +
	`<office:annotation><dc:creator>Ann</dc:creator>` + p("Shorter?") + `</office:annotation></draw:page>` +
	`<draw:page draw:style-name="off" draw:master-page-name="M"><draw:g><draw:custom-shape>` + p("Spare") + `</draw:custom-shape></draw:g></draw:page>`

func TestSlidesAreReadInReadingOrder(t *testing.T) {
	const hidden = `<style:style style:name="off" style:family="drawing-page"><style:drawing-page-properties presentation:visibility="hidden"/></style:style>`
	parts := file("presentation", hidden, deck).With(masters(`<style:master-page style:name="M">` + frame("title", "", "", p("Prompt")) + frame("", "", "", p("Confidential")) + `</style:master-page>`))
	wantText(t, odf.Presentation, parts, sdk.ReadRequest{Pages: "1"},
		"## Slide 1\n\n### Plan\n\nabove\n\n- below\n\nConfidential\n\nNotes: Breathe\n\nComments:\n\n- Ann: Shorter?")
	wantText(t, odf.Presentation, parts, sdk.ReadRequest{Pages: "2"}, "## Slide 2 (hidden)\n\nSpare")
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	sound := file("text", "", p("a"))
	whole := sound.Zip()
	for words, data := range map[string][]byte{
		"password":                     sound.With(opctest.Parts{"META-INF/manifest.xml": "<m:encryption-data/>", "content.xml": "\x8f\x01"}).Zip(),
		"protected":                    opctest.Parts{"mimetype": sound["mimetype"], "META-INF/manifest.xml": "<m:encryption-data/>", "encrypted-package": "x"}.Zip(),
		"truncated":                    whole[:len(whole)/2],
		"ends too soon":                sound.With(opctest.Parts{"content.xml": sound["content.xml"][:len(sound["content.xml"])-40]}).Zip(),
		"an OpenDocument presentation": file("presentation", "", "").Zip(),
		"another kind":                 file("drawing", "", "").Zip(),
	} {
		if _, err := odf.Text.Lines(data, sdk.ReadRequest{}, nil); !errors.Is(err, sdk.Unsupported) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	spaces := file("text", "", strings.Repeat(p(`a<text:s text:c="999999999"/>`), 3000))
	if _, err := odf.Text.Lines(spaces.Zip(), sdk.ReadRequest{}, nil); !errors.Is(err, sdk.TooLarge) {
		t.Errorf("100 MB of spaces: %v", err)
	}
}

func FuzzTextAndSlides(f *testing.F) {
	for _, c := range texts {
		f.Add(styles, c.body)
	}
	f.Add("", deck)
	f.Fuzz(func(t *testing.T, styles, body string) {
		_, textErr := odf.Text.Lines(file("text", styles, body).Zip(), sdk.ReadRequest{}, nil)
		_, slidesErr := odf.Presentation.Lines(file("presentation", styles, body).Zip(), sdk.ReadRequest{}, nil)
		explained(t, textErr)
		explained(t, slidesErr)
	})
}

func explained(t *testing.T, err error) {
	t.Helper()
	if err != nil && !errors.Is(err, sdk.Unsupported) && !errors.Is(err, sdk.TooLarge) {
		t.Errorf("an error without a cause: %v", err)
	}
}
