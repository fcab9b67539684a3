package slides

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/sdk"
)

type op = paged.Operation

const (
	mainPart = "ppt/presentation.xml"
	talk     = "# Talk\n\nMay\n\n## Plan\n\n- Hire\n  - Berlin\n- Ship\n\nNotes: Smile\n\n" +
		"## Costs\n\n| Item | Cost |\n|-|-:|\n| Rent | 5 |\n| Food | 7 |\n\n![](a.png)\n\n## Steps\n\n1. One\n2. [Two](https://example.com/two)"
)

func tryRevise(t testing.TB, data []byte, operations ...op) ([]byte, []string, error) {
	t.Helper()
	r := &paged.Revision{Load: anyImage}
	edited, err := Type.Revise(t.Context(), data, r, operations)
	return edited.Data, r.Notes, err
}

func revised(t *testing.T, data []byte, operations ...op) []byte {
	t.Helper()
	data, _, err := tryRevise(t, data, operations...)
	if err != nil {
		t.Fatal(err)
	}
	opctest.Check(t, data)
	return data
}

// altered is a file with some of one part's XML replaced: each old text, once, by the new one after it.
func altered(t *testing.T, data []byte, part string, pairs ...string) []byte {
	t.Helper()
	parts := opctest.Unzip(t, data)
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(parts[part], pair[0]) {
			t.Fatalf("%s lacks %s:\n%s", part, pair[0], parts[part])
		}
		parts[part] = strings.Replace(parts[part], pair[0], pair[1], 1)
	}
	return parts.Zip()
}

func holds(t *testing.T, content string, want ...string) {
	t.Helper()
	for _, w := range want {
		if absent, ok := strings.CutPrefix(w, "!"); ok == strings.Contains(content, absent) {
			t.Errorf("want %s in:\n%s", w, content)
		}
	}
}

func TestOperationsTouchOnlyTheirSlide(t *testing.T) {
	before := composed(t, talk)
	for want, o := range map[string]op{
		"- Hire\n    - Berlin\n- Sell\n- Ship":   {Op: "insert_after", At: "Hire", Text: new("- Sell")},
		"    - Berlin\n    - Rome\n- Ship":       {Op: "insert_after", At: "Berlin", Text: new("- Rome")},
		"- Ship\n    - Soon\n":                   {Op: "insert_after", At: "Ship", Text: new("    - Soon")},
		"### Plan\n\nFirst:\n\n- Hire":           {Op: "insert_after", At: "### Plan", Text: new("First:")},
		"- Ship\n- Rest\n":                       {Op: "insert_after", Slide: new(2), Text: new("- Rest")},
		"1. One\n2. Half\n3. [Two]":              {Op: "insert_before", At: "Two", Text: new("7. Half")},
		"1. One\n\nAside\n\n2. [Two]":            {Op: "insert_after", At: "One", Text: new("Aside")},
		"Notes: Smile\nWave":                     {Op: "insert_after", At: "Smile", Text: new("Wave")},
		"### Plan\n\n- Ship":                     {Op: "delete", At: "Hire", Through: "Berlin"},
		"### Talk\n\n## Slide 2":                 {Op: "delete", At: "May"},
		"| Rent | 5 |\n| 1\\. | \\- 2 |\n| Food": {Op: "add_row", At: "Rent", Cells: []string{"1.", "- 2"}},
		"| --- |\n| Food | 7 |":                  {Op: "delete_row", At: "| Rent | 5 |"},
		"| Food | a<br>b & c |":                  {Op: "set_cell", At: "Food", Column: 2, Text: new("a\nb & **c**")},
		"- Ship\n\nNotes: a\nb\n\n":              {Op: "set_notes", Slide: new(2), Text: new("a\nb")},
		"- Ship\n\n## Slide 3":                   {Op: "set_notes", Slide: new(2), Text: new("")},
		"## Slide 1\n\n### Steps":                {Op: "move_slide", Slide: new(4), To: 1},
	} {
		after := revised(t, before, o)
		holds(t, text(t, after), strings.ReplaceAll(want, `\`, ""))
		if changed := opctest.Unzip(t, before).Changed(opctest.Unzip(t, after)); len(changed) != 1 {
			t.Errorf("%s changed %v", o.Op, changed)
		}
	}
}

func TestABadOperationNamesItsCause(t *testing.T) {
	before := composed(t, talk+"\n\n## Again\n\n- Hire")
	for cause, c := range map[string]struct {
		code sdk.Code
		op
	}{
		"has 5 slides":       {sdk.InvalidArgument, op{Op: "add_slide", Slide: new(6), Text: new("a")}},
		"slide is 0":         {sdk.InvalidArgument, op{Op: "delete_slide", Slide: new(0)}},
		"to is -1":           {sdk.InvalidArgument, op{Op: "move_slide", Slide: new(1), To: -1}},
		"2 paragraphs":       {sdk.Conflict, op{Op: "delete", At: "Hire"}},
		"within one row":     {sdk.NotFound, op{Op: "delete_row", At: "Ship"}},
		"same text box":      {sdk.InvalidArgument, op{Op: "delete", At: "Ship", Through: "One"}},
		"through comes":      {sdk.InvalidArgument, op{Op: "delete", At: "Ship", Through: "Berlin"}},
		"slide's title":      {sdk.InvalidArgument, op{Op: "insert_before", At: "Plan", Text: new("a")}},
		"table or a picture": {sdk.Unsupported, op{Op: "insert_after", At: "Ship", Text: new("![](a.png)")}},
		`none for "c"`:       {sdk.InvalidArgument, op{Op: "add_row", At: "Rent", Cells: []string{"a", "b", "c"}}},
		"the row has 2":      {sdk.InvalidArgument, op{Op: "set_cell", At: "Rent", Column: 3, Text: new("a")}},
		"does not apply":     {sdk.InvalidArgument, op{Op: "accept"}},
	} {
		if _, _, err := tryRevise(t, before, c.op); !errors.Is(err, c.code) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v; want %s with %q", err, c.code, cause)
		}
	}
	if _, _, err := tryRevise(t, before, op{Op: "delete", At: "Rent", Slide: new(5)}); err == nil || !strings.Contains(sdk.AsError(err).Hint, "only slide 5") {
		t.Errorf("text that is on another slide gives %v", err)
	}
	holds(t, text(t, revised(t, before, op{Op: "delete", At: "Hire", Slide: new(5)})), "- Hire", "!### Again\n\n-")
}

// sectioned has the slides 256 and 257 in one section and the others in a second, a show
// of slide 2, and a link to it from slide 1.
func sectioned(t *testing.T) []byte {
	t.Helper()
	data := composed(t, talk)
	_, rest, _ := strings.Cut(opctest.Unzip(t, data)[mainPart], `<p:sldId id="257" `)
	data = altered(t, data, mainPart, "</p:presentation>", `<p:custShowLst><p:custShow name="Short" id="0"><p:sldLst><p:sld `+rest[:strings.Index(rest, ">")]+`></p:sldLst></p:custShow></p:custShowLst>`+
		`<p:extLst><p:ext uri="x"><s:sectionLst xmlns:s="urn:sections"><s:section name="Secret"><s:sldIdLst><s:sldId id="256"/><s:sldId id="257"/></s:sldIdLst></s:section>`+
		`<s:section name="B"><s:sldIdLst><s:sldId id="258"/><s:sldId id="259"/></s:sldIdLst></s:section></s:sectionLst></p:ext></p:extLst></p:presentation>`)
	data = altered(t, data, "ppt/slides/slide1.xml", "</a:rPr>", `<a:hlinkClick r:id="jump"/></a:rPr>`)
	return altered(t, data, "ppt/slides/_rels/slide1.xml.rels", "</Relationships>", `<Relationship Id="jump" Type="x:/slide" Target="slide2.xml"/></Relationships>`)
}

func TestSectionsFollowTheirSlides(t *testing.T) {
	for want, o := range map[string]op{
		"256 257 260|258 259": {Op: "copy_slide", Slide: new(2)},
		"260 256 257|258 259": {Op: "add_slide", Slide: new(0), Text: new("a")},
		"257|258 256 259":     {Op: "move_slide", Slide: new(1), To: 3},
		"256 257|259 258":     {Op: "move_slide", Slide: new(4), To: 3},
		"256|258 259":         {Op: "delete_slide", Slide: new(2)},
	} {
		ids := `<s:sldId id="` + strings.NewReplacer(" ", `"/><s:sldId id="`, "|", `"/></s:sldIdLst></s:section><s:section name="B"><s:sldIdLst><s:sldId id="`).Replace(want) + `"/>`
		holds(t, opctest.Unzip(t, revised(t, sectioned(t), o))[mainPart], "<s:sldIdLst>"+ids+"</s:sldIdLst>")
	}
}

func TestWhatIsDeletedLeavesNothingBehind(t *testing.T) {
	after := revised(t, sectioned(t), op{Op: "delete_slide", Slide: new(3)}, op{Op: "delete_slide", Slide: new(2)}, op{Op: "delete", At: "Two"})
	holds(t, fmt.Sprint(opctest.Unzip(t, after)), "Talk", "!Berlin", "!Smile", "!.png", "!hlinkClick", "!<p:sld r:id", "!example.com")
}

func TestACopyHasItsOwnChartAndNotes(t *testing.T) {
	data := altered(t, composed(t, "## A\n\n![](a.png)\n\nNotes: b"), "ppt/slides/_rels/slide1.xml.rels", "</Relationships>",
		`<Relationship Id="c" Type="x:/chart" Target="/ppt/chart.xml"/></Relationships>`)
	data = altered(t, data, "[Content_Types].xml", "</Types>", `<Override PartName="/ppt/chart.xml" ContentType="chart"/><Default Extension="xlsx" ContentType="book"/></Types>`)
	data = opctest.Unzip(t, data).With(opctest.Parts{"ppt/chart.xml": "<chart/>", "ppt/_rels/chart.xml.rels": opctest.Rels("b package book7.xlsx"), "ppt/book7.xlsx": "PK"}).Zip()
	after, _, err := tryRevise(t, data, op{Op: "copy_slide", Slide: new(1)}, op{Op: "set_notes", Slide: new(2), Text: new("c")})
	if err != nil {
		t.Fatal(err)
	}
	parts := opctest.Unzip(t, after)
	holds(t, text(t, after), "Notes: b\n\n## Slide 2", "Notes: c")
	holds(t, parts["ppt/slides/_rels/slide2.xml.rels"], "/ppt/chart1.xml", "media/image1.png")
	holds(t, parts["ppt/notesSlides/_rels/notesSlide2.xml.rels"]+parts["ppt/_rels/chart1.xml.rels"]+parts["ppt/book1.xlsx"], "slides/slide2.xml", "book1.xlsx", "PK")
}

func TestNewTextLooksLikeItsNeighbours(t *testing.T) {
	const part, green = "ppt/slides/slide1.xml", `<a:solidFill><a:srgbClr val="00AA00"/></a:solidFill>`
	data := altered(t, composed(t, "## A\n\n- b\n\n| h |\n|-|\n| c |"), part,
		`<a:pPr lvl="0"/><a:r><a:rPr></a:rPr><a:t>b`, `<a:pPr marL="9"><a:buChar char="→"/></a:pPr><a:r><a:rPr sz="900" err="1">`+green+`</a:rPr><a:t>b`,
		`c</a:t></a:r></a:p></a:txBody><a:tcPr anchor="ctr"/>`, `c</a:t></a:r></a:p></a:txBody><a:tcPr>`+green+`</a:tcPr>`)
	holds(t, opctest.Unzip(t, revised(t, data, op{Op: "insert_after", At: "b", Text: new("- **new**")}, op{Op: "add_row", At: "h", Cells: []string{"row"}}))[part],
		`<a:pPr marL="9"><a:buChar char="→"/></a:pPr><a:r><a:rPr sz="900" b="1">`+green+`</a:rPr><a:t>new`, `row</a:t></a:r></a:p></a:txBody><a:tcPr>`+green)
}

func TestTextThatOutgrowsItsBoxShrinks(t *testing.T) {
	after, notes, err := tryRevise(t, composed(t, talk), op{Op: "insert_after", At: "Ship", Text: new(strings.Repeat("- more\n", 10))})
	if err != nil {
		t.Fatal(err)
	}
	holds(t, opctest.Unzip(t, after)["ppt/slides/slide2.xml"]+fmt.Sprint(notes), `<a:normAutofit fontScale="7`, "made smaller")
}

func TestAnimationsStayOnTheirParagraphs(t *testing.T) {
	const part = "ppt/slides/slide1.xml"
	step := func(content string) string {
		return "<p:par><p:cTn><p:childTnLst>" + content + "</p:childTnLst></p:cTn></p:par>"
	}
	effect := func(n int) string {
		return step(step(fmt.Sprintf(`<p:set><p:tgtEl><p:spTgt spid="3"><p:txEl><p:pRg st="%d" end="%[1]d"/></p:txEl></p:spTgt></p:tgtEl></p:set>`, n)))
	}
	timing := func(effects string) string {
		return "<p:timing><p:tnLst>" + step(effects) + `</p:tnLst><p:bldLst><p:bldP spid="3"/></p:bldLst></p:timing>`
	}
	data := altered(t, composed(t, "## T\n\n- a\n- b\n- c"), part, "</p:sld>", timing(effect(1)+effect(2))+"</p:sld>")
	for want, o := range map[string]op{
		timing(effect(1) + effect(4)): {Op: "insert_after", At: "b", Text: new("- x\n- y")},
		timing(effect(1)):             {Op: "delete", At: "b"},
		"!p:timing":                   {Op: "delete", At: "b", Through: "c"},
	} {
		holds(t, opctest.Unzip(t, revised(t, data, o))[part], want)
	}
}

func TestMergedCellsSurviveRows(t *testing.T) {
	const part, cell = "ppt/slides/slide1.xml", `<a:tc><a:txBody><a:bodyPr/><a:lstStyle/><a:p><a:r><a:rPr sz="1800"></a:rPr><a:t>`
	data := altered(t, composed(t, "## T\n\n|h|i|\n|-|-|\n|tall|one|\n|x|two|"), part,
		cell+"tall", strings.Replace(cell, "<a:tc>", `<a:tc rowSpan="2">`, 1)+"tall", cell+"x", strings.Replace(cell, "<a:tc>", `<a:tc vMerge="1">`, 1))
	added := revised(t, data, op{Op: "add_row", At: "one", Cells: []string{"", "new"}})
	holds(t, opctest.Unzip(t, added)[part]+text(t, added), `rowSpan="3"`, "| tall | one |\n|  | new |\n|  | two |")
	deleted := revised(t, added, op{Op: "delete_row", At: "one"}, op{Op: "delete_row", At: "two"})
	holds(t, opctest.Unzip(t, deleted)[part]+text(t, deleted), "!rowSpan", "!vMerge", "| tall | new |")
	holds(t, opctest.Unzip(t, revised(t, deleted, op{Op: "delete_row", At: "new"}, op{Op: "delete_row", At: "h"}))[part], "!graphicFrame")
}

func TestSlidesEndUpInTheOrderAskedFor(t *testing.T) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "30")); err != nil {
		t.Fatal(err)
	}
	start := composed(t, "## 1\n## 2\n\nNotes: n")
	rapid.Check(t, func(r *rapid.T) {
		titles, operations := []string{"1", "2"}, []op(nil)
		for i := range 4 {
			o := op{Op: "add_slide", Slide: new(rapid.IntRange(0, len(titles)).Draw(r, "slide"))}
			if *o.Slide > 0 {
				o.Op = rapid.SampledFrom([]string{"add_slide", "copy_slide", "move_slide", "delete_slide"}).Draw(r, "op")
			}
			switch at := *o.Slide - 1; o.Op {
			case "add_slide":
				o.Text, titles = new(fmt.Sprint("## new ", i)), slices.Insert(titles, at+1, fmt.Sprint("new ", i))
			case "copy_slide":
				titles = slices.Insert(titles, at, titles[at])
			case "move_slide":
				o.To = rapid.IntRange(1, len(titles)).Draw(r, "to")
				moved := titles[at]
				titles = slices.Insert(slices.Delete(titles, at, at+1), o.To-1, moved)
			default:
				titles = slices.Delete(titles, at, at+1)
			}
			operations = append(operations, o)
		}
		var got []string
		for line := range strings.Lines(text(t, revised(t, start, operations...))) {
			if title, ok := strings.CutPrefix(line, "### "); ok {
				got = append(got, strings.TrimSpace(title))
			}
		}
		if !slices.Equal(got, titles) {
			r.Fatalf("got %q, want %q", got, titles)
		}
	})
}

func BenchmarkAddSlideTo300(b *testing.B) {
	data, _, err := tryRevise(b, composed(b, "# A"), op{Op: "add_slide", Text: new(strings.Repeat("## Title\n\n- one\n- two\n\nNotes: three\n\n", 300))})
	for b.Loop() && err == nil {
		_, _, err = tryRevise(b, data, op{Op: "add_slide", Slide: new(150), Text: new("## New\n\n- one")})
	}
	if err != nil {
		b.Fatal(err)
	}
}
