package sheet

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/sdk"
)

const varied = `<row r="1"><c r="A1" t="s"><v>1</v></c><c r="B1" s="1"><v>45360</v></c><c r="C1" s="2"><v>1599.989</v></c>` +
	`<c r="XFD1" t="b"><v>1</v></c></row>` +
	`<row r="2"><c r="A2" s="1"/></row><!-- <row r="3"><c><v>9</v></c></row> -->` +
	`<row><c t="inlineStr"><is><r><t>a|b</t></r><r><t>&#10;&lt;c_x0021_</t></r></is></c><c t="d" s="1"><v>2021-01-02T00:00:00Z</v></c>` +
	`<c t="e"><f>1/0</f><v>#DIV/0!</v></c></row>` +
	`<row r="900000"><c r="A900000"><v>0.30000000000000004</v></c><c r="B900000"><f>NOSUCH(A1)</f></c></row>`

func variedBook() parts {
	return workbook(varied, "").with("x/book.xml", "sharedStrings", "sst",
		`<si/><si><t><![CDATA[東京<]]></t><rPh><t>トウキョウ</t></rPh></si>`)
}

func TestReadShowsWhatAPersonSees(t *testing.T) {
	want := `## Sheet: One

|  | A | B | C | XFD |
| --- | --- | --- | --- | --- |
| 1 | 東京< | 2024-03-09 | $1,599.99 | TRUE |
| 3 | a\|b<br><c! | 2021-01-02 | #DIV/0! |  |
| 900000 | 0.3 | [stale] (=NOSUCH(A1)) |  |  |

## Sheet: Two

(empty)`
	prefixed, strict := variedBook(), variedBook()
	for name, xml := range strict {
		strict[name] = strings.NewReplacer(
			"http://schemas.openxmlformats.org/spreadsheetml/2006", "http://purl.oclc.org/ooxml/spreadsheetml",
			"http://schemas.openxmlformats.org/officeDocument/2006", "http://purl.oclc.org/ooxml/officeDocument").Replace(xml)
	}
	prefixed["x/s2.xml"] = strings.NewReplacer("<!", "<!", "</", "</q:", "<", "<q:", "xmlns=", "xmlns:q=", `"`, "'").Replace(prefixed["x/s2.xml"])
	prefixed["x/s2.xml"] = strings.ReplaceAll(prefixed["x/s2.xml"], "><q:", ">\r\n<q:")
	for name, p := range map[string]parts{"plain": variedBook(), "prefixed": prefixed, "strict": strict} {
		c := start(t, p)
		if got := c.text(sdk.ReadRequest{}); got != want {
			t.Errorf("%s: got\n%s", name, got)
		}
		c.set("B2 2020-02-29", "C2=C1*2", "D4 new")
		unzip(t, c.File(file))
		shows(t, c.text(sdk.ReadRequest{}), "| 2 |  | 2020-02-29 | 3199.978 |", `| 3 | a\|b`, "| 4 |  |  |  | new |")
	}
}

func TestPartsWithNoRelationshipAreFoundByTheirType(t *testing.T) {
	p := workbook(`<row><c t="s"><v>0</v></c></row>`).insert("[Content_Types].xml", "</Types>",
		`<Override PartName="/x/book.xml" ContentType="`+patch.ContentType("sheet.main")+`"/>`+
			`<Override PartName="/x/texts.xml" ContentType="`+patch.ContentType("sharedStrings")+`"/>`)
	p["x/texts.xml"] = "<sst><si><t>Alder</t></si></sst>"
	delete(p, "_rels/.rels")
	shows(t, start(t, p).text(sdk.ReadRequest{}), "| 1 | Alder |")
}

func TestDatesCountFrom1904WhereTheWorkbookSaysSo(t *testing.T) {
	c := start(t, workbook(`<row><c s="1"><v>42735</v></c></row>`).insert("x/book.xml", "<sheets>", `<workbookPr date1904="true"/>`))
	c.set("B1 2021-01-02")
	shows(t, c.text(sdk.ReadRequest{}), "2021-01-01 | 2021-01-02")
	shows(t, unzip(t, c.File(file))["x/s1.xml"], "<v>42736</v>")
}

func TestSheetAndRangeChooseCellsAndShowFormulas(t *testing.T) {
	c := start(t, workbook(row(1, "11", "12"), `<row><c><v>1</v></c><c><f t="shared" si="0" ref="B1:B2">_xlfn.DAYS(A1,$A$1)</f><v>0</v></c></row>`+
		`<row><c><v>5</v></c><c><f t="shared" si="0"/><v>4</v></c></row>`))
	lacks(t, c.text(sdk.ReadRequest{Sheet: "two"}), "One", "DAYS")
	shows(t, c.text(sdk.ReadRequest{Range: "b:b"}), "One", "|  | B |", "| 1 | 12 |")
	text := c.text(sdk.ReadRequest{Range: "'Two'!B2"})
	shows(t, text, "| 2 | 4 (=DAYS(A2,$A$1)) |")
	lacks(t, text, "| 1 |", "5")

	_, err := c.Read(sdk.ReadRequest{Path: file, Sheet: "Four"})
	fails(t, err, sdk.NotFound, `"One", "Two"`)
	_, err = c.Read(sdk.ReadRequest{Path: file, Range: "A0:B"})
	fails(t, err, sdk.InvalidArgument, "range")
}

func TestCommentsTextBoxesAndMarginsAreRead(t *testing.T) {
	p := workbook(row(1, "1")).
		with("x/s1.xml", "drawing", `d:wsDr xmlns:d="http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing"`+
			` xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"`, `<d:sp><d:txBody><a:p><a:r><a:t>Boxed</a:t></a:r></a:p></d:txBody></d:sp>`).
		with("x/s1.xml", "comments", "comments", `<authors><author>Ada</author></authors>`+
			`<commentList><comment ref="A1" authorId="0"><text><r><t>Too low</t></r></text></comment></commentList>`).
		insert("x/s1.xml", "</worksheet>", `<headerFooter><oddHeader>&amp;L&amp;"Arial,Bold"&amp;12R&amp;&amp;D&amp;R&amp;KFF0000draft</oddHeader></headerFooter><drawing r:id="rId1"/>`)
	shows(t, start(t, p).text(sdk.ReadRequest{}), "Comment on A1 by Ada: Too low", "Boxed", "Header: R&D draft")
}

func TestPagesAddUpToTheWhole(t *testing.T) {
	var rows string
	for n := 1; n <= 3000; n++ { // enough for the scanner to refill its buffer
		rows += row(n, fmt.Sprint(n), "A1*2→2", "3")
	}
	long := strings.Repeat("word ", 1000) + "END"
	c := start(t, workbook(rows+`<row><c t="str"><v>`+long+`</v></c></row>`, row(1, "7")))
	whole := strings.Split(c.text(sdk.ReadRequest{}), "\n")
	var paged []string
	for len(paged) < len(whole) {
		e, err := c.Read(sdk.ReadRequest{Path: file, Offset: len(paged) + 1, Limit: 700})
		if err != nil || e.Total != len(whole) {
			t.Fatalf("total %d of %d, %v", e.Total, len(whole), err)
		}
		paged = append(paged, e.Lines...)
	}
	if !slices.Equal(paged, whole) || slices.ContainsFunc(whole, func(l string) bool { return len(l) > sdk.MaxLine }) {
		t.Error("the pages differ from the whole, or a line would be cut")
	}
	shows(t, strings.Join(whole, " "), "| 3000 | 3000 |", long)
	shows(t, c.text(sdk.ReadRequest{Offset: -1}), "| 1 | 7 |")
}

func TestDamagedSheetsAreRefused(t *testing.T) {
	whole := workbook(row(1, "1"))["x/s1.xml"]
	for want, xml := range map[string]string{
		"ends too soon": whole[:strings.Index(whole, "</c>")],
		"DTD":           `<!DOCTYPE a [<!ENTITY b "c">]>` + whole,
		"is missing":    strings.Replace(whole, `r="A1"`, `t="s"`, 1),
		"outside":       strings.Replace(whole, `r="1"`, `r="2000000"`, 1),
		"too long":      strings.Replace(whole, "<v>", "<v>"+strings.Repeat("1", 20<<20), 1),
	} {
		p := workbook("")
		p["x/s1.xml"] = xml
		_, err := start(t, p).Read(sdk.ReadRequest{Path: file})
		fails(t, err, sdk.Unsupported, want)
	}
}

// FuzzSheet reads any rows at all, and edits the ones that it can read.
func FuzzSheet(f *testing.F) {
	f.Add(varied)
	f.Add(row(1, "1", "A1+1→2") + `<row><c><f t="array" ref="A2:B2">A1:B1</f><v>1</v></c></row>`)
	f.Fuzz(func(t *testing.T, rows string) {
		p := variedBook()
		p["x/s2.xml"] = workbook(rows)["x/s1.xml"]
		e, err := read(t.Context(), nil, p.zip(), sdk.ReadRequest{Range: "A:XFD"})
		if err != nil {
			return
		}
		if utf8.ValidString(rows) && !utf8.ValidString(strings.Join(e.Lines, "")) {
			t.Fatalf("not UTF-8: %q", e.Lines)
		}
		edited, err := makeEdit(t.Context(), p.zip(), editArgs{Cells: []cellArgs{{Cell: "A1", Value: new("marker")}}})
		if err != nil {
			return
		}
		if _, err = read(t.Context(), nil, edited.data, sdk.ReadRequest{}); err != nil {
			t.Fatalf("the edit broke the workbook: %v", err)
		}
	})
}
