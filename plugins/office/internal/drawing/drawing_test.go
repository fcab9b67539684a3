package drawing

import (
	"errors"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

func parse(t *testing.T, name, content string) *xmltree.Node {
	t.Helper()
	root, err := xmltree.Parse(opctest.Root(name, content))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func wantDraft(t *testing.T, d *markdown.Draft, want string) {
	t.Helper()
	if got := strings.Join(d.Lines(), "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestMath(t *testing.T) {
	r := func(name, text string) string {
		return "<m:" + name + "><m:r><m:t>" + text + "</m:t></m:r></m:" + name + ">"
	}
	for want, xml := range map[string]string{
		`$\frac{a}{b}$`:                          "<m:f>" + r("num", "𝑎") + r("den", "b") + "</m:f>",
		`$x_i^{n+1}$`:                            "<m:sSubSup>" + r("e", "x") + r("sub", "i") + r("sup", "n+1") + "</m:sSubSup>",
		`$∑_{k=0} k$`:                            `<m:nary><m:naryPr><m:chr m:val="∑"/></m:naryPr>` + r("sub", "k=0") + "<m:sup/>" + r("e", "k") + "</m:nary>",
		`$\sqrt[3]{x}$`:                          "<m:rad>" + r("deg", "3") + r("e", "x") + "</m:rad>",
		`$[a|b)$`:                                `<m:d><m:dPr><m:begChr m:val="["/></m:dPr>` + r("e", "a") + r("e", "b") + "</m:d>",
		`$\hat{y}$`:                              "<m:acc>" + r("e", "y") + "</m:acc><w:del><m:r><m:t>gone</m:t></m:r></w:del>",
		`$\begin{matrix}1 & 2 \\ 3\end{matrix}$`: "<m:m><m:mr>" + r("e", "1") + r("e", "2") + "</m:mr><m:mr>" + r("e", "3") + "</m:mr></m:m>",
	} {
		if got := Math(parse(t, "m:oMath", xml)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSymbols(t *testing.T) {
	if len(symbolLow) != 0x7F-0x20 || len(symbolHigh) != 0xFF-0xA0 {
		t.Fatalf("the tables have %d and %d entries", len(symbolLow), len(symbolHigh))
	}
	got := Symbols("Symbol", "a\uF057\uF0B3\uF0E5 1") + Symbols("Wingdings", "J\uF0FE") + Symbols("Arial", "a") + PrivateSymbols("Symbol", "p\uF070")
	if want := "αΩ≥∑ 1☺☑apπ"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestChart(t *testing.T) {
	series := func(name, values string) string {
		return `<c:ser><c:tx><c:v>` + name + `</c:v></c:tx><c:cat><c:numRef><c:numCache><c:formatCode>m/d/yyyy</c:formatCode>` +
			`<c:pt idx="0"><c:v>45360</c:v></c:pt><c:pt idx="1"><c:v>45361</c:v></c:pt></c:numCache></c:numRef></c:cat>` +
			`<c:val><c:numLit>` + values + `</c:numLit></c:val></c:ser>`
	}
	title := func(text string) string {
		return `<c:title><c:tx><c:rich><a:p><a:r><a:t>` + text + `</a:t></a:r></a:p></c:rich></c:tx></c:title>`
	}
	s := &Source{Reading: &Reading{}}
	var classic, extended markdown.Draft
	s.chart(&classic, parse(t, "c:chartSpace", `<c:chart>`+title("Sales")+`<c:plotArea><c:barChart>`+
		series("Tea", `<c:formatCode>0 "days"</c:formatCode><c:pt idx="0"><c:v>4.4000000000000004</c:v></c:pt>`)+
		series("Share", `<c:formatCode>0%</c:formatCode><c:pt idx="1"><c:v>0.07</c:v></c:pt>`)+
		`</c:barChart><c:valAx>`+title("Tonnes")+`</c:valAx></c:plotArea></c:chart>`))
	wantDraft(t, &classic, "[chart: Sales]\n\nAxes: Tonnes\n\n|  | Tea | Share |\n| --- | --- | --- |\n| 2024-03-09 | 4.4 |  |\n| 2024-03-10 |  | 7% |")

	s.chart(&extended, parse(t, "cx:chartSpace", `<cx:chartData><cx:data id="0">`+
		`<cx:strDim type="cat"><cx:lvl><cx:pt idx="0">Leaf</cx:pt></cx:lvl><cx:lvl><cx:pt idx="0">Branch</cx:pt></cx:lvl></cx:strDim>`+
		`<cx:numDim type="size"><cx:lvl><cx:pt idx="0">22</cx:pt></cx:lvl></cx:numDim></cx:data></cx:chartData>`+
		`<cx:chart><cx:plotArea><cx:series><cx:tx><cx:v>Size</cx:v></cx:tx><cx:dataId val="0"/></cx:series></cx:plotArea></cx:chart>`))
	wantDraft(t, &extended, "[chart]\n\n|  | Size |\n| --- | --- |\n| Branch / Leaf | 22 |")
}

func TestDiagramIsAnOutlineEvenIfItsLinksLoop(t *testing.T) {
	point := func(id string) string {
		return `<dgm:pt modelId="` + id + `"><dgm:t><a:p><a:r><a:t>` + id + `</a:t></a:r></a:p></dgm:t></dgm:pt>`
	}
	var out markdown.Draft
	(&Source{Reading: &Reading{}}).diagram(&out, parse(t, "dgm:dataModel",
		`<dgm:ptLst>`+point("label")+point("second")+point("first")+point("top")+`<dgm:pt modelId="0" type="doc"/></dgm:ptLst><dgm:cxnLst>`+
			`<dgm:cxn srcId="0" destId="top"/><dgm:cxn srcId="top" destId="second" srcOrd="1"/><dgm:cxn srcId="top" destId="first" srcOrd="0"/>`+
			`<dgm:cxn srcId="first" destId="top"/><dgm:cxn type="presOf" srcId="top" destId="label"/></dgm:cxnLst>`))
	wantDraft(t, &out, "[diagram]\n\n- top\n    - first\n    - second\n- label")
}

func TestTextIsBounded(t *testing.T) {
	var line markdown.Line
	r := Reading{size: maxText - 4}
	if r.Add(&line, nil, retext.Piece{Text: "a", Style: markdown.Style{Link: "long"}}); !errors.Is(r.Err, sdk.TooLarge) || line.Len() > 0 {
		t.Errorf("the line has %d bytes, and the error is %v", line.Len(), r.Err)
	}
}

func TestLinkTarget(t *testing.T) {
	for address, want := range map[string]string{
		`https://example.com/a b"?q=é`: "https://example.com/a%20b%22?q=é", "mailto:a@example.com": "mailto:a@example.com", "../a.pdf": "../a.pdf",
		"": "", "#top": "", "http://": "", "http://a b/": "", "mailto:": "", "javascript:alert(1)": "", "ms-msdt:/id": "",
	} {
		if got := LinkTarget(address); got != want {
			t.Errorf("LinkTarget(%q) = %q, want %q", address, got, want)
		}
	}
}
