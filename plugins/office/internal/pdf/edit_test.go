package pdf

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pdfcpu/pdfcpu/pkg/api"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

// objects is everything that a file holds, whether or not a page shows it.
func objects(t *testing.T, content string) string {
	t.Helper()
	pdf, err := api.ReadAndValidate(t.Context(), strings.NewReader(content), model.NewStatelessConfiguration())
	if err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	for _, entry := range pdf.Table {
		fmt.Fprintln(&all, entry.Object)
	}
	return content + all.String()
}

func TestPagesAreKeptTurnedAndAppended(t *testing.T) {
	original := document(at(72, 700, "Alder"), at(72, 700, "Birch"), at(72, 700, "Cedar"))
	c := start(t, sdktest.Files{file: original, "b.pdf": document(at(72, 700, "Damson"))})
	c.edit(sdktest.Args{"pages": "2", "output": "c.pdf"})
	shows(t, c.text("c.pdf", ""), "## Page 1\n\nBirch")
	_, err := c.Call("edit_pdf", sdktest.Args{"path": file, "pages": "1", "output": "b.pdf"})
	fails(t, err, sdk.AlreadyExists, "b.pdf")
	if c.File(file) != original {
		t.Fatal("the source changed")
	}

	shows(t, c.edit(sdktest.Args{"pages": "3,1,3", "rotate": -90, "append": []string{"b.pdf"}}), "pages now: 4")
	shows(t, c.text(file, ""), "Cedar", "Alder", "Cedar", "## Page 4", "Damson")
	if strings.Contains(objects(t, c.File(file)), "Birch") {
		t.Error("the dropped page is still in the file")
	}
	kept, _ := c.picture("3")
	if appended, _ := c.picture("4"); kept.X < kept.Y || appended.X > appended.Y {
		t.Errorf("a kept page is %v and an appended one %v", kept, appended)
	}
}

func TestBookmarksFollowTheirPages(t *testing.T) {
	c := start(t, nil)
	filler := strings.Repeat("text\n\n", 40)
	c.write("# Alder\n\n" + filler + "# Birch\n\n" + filler + "# Cedar")
	c.edit(sdktest.Args{"pages": "3,1"})
	marks, err := api.Bookmarks(t.Context(), strings.NewReader(c.File(file)), model.NewStatelessConfiguration())
	if err != nil || len(marks) != 2 || marks[0].Title != "Alder" || marks[0].PageFrom != 2 || marks[1].PageFrom != 1 {
		t.Errorf("got %+v, %v", marks, err)
	}
}

func fields(pairs ...string) []sdktest.Args {
	var list []sdktest.Args
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, sdktest.Args{"name": pairs[i], "value": pairs[i+1]})
	}
	return list
}

func TestAFormIsFilledAndDrawn(t *testing.T) {
	c := start(t, sdktest.Files{file: form()})
	shows(t, c.text(file, "1"), `"person.name": (empty)`, `"agree": unchecked`, "Small | Large", "Comment by Ada: Sign here")
	_, blank := c.picture("1")
	for _, name := range []string{"Zoë (Ng)", "Łukasz Иванов", "محمد"} {
		if report := c.edit(sdktest.Args{"fields": fields("person.name", name, "agree", "true", "size", "large")}); strings.Contains(report, "viewer") {
			t.Error(report)
		}
		shows(t, c.text(file, "1"), `"person.name": `+name, `"agree": checked`, `"size": Large`)
		if _, dark := c.picture("1"); dark < blank+100 {
			t.Errorf("%s is not drawn", name)
		}
	}
	shows(t, c.edit(sdktest.Args{"fields": fields("person.name", "a\U0010FFFD", "agree", "no", "land", "fr"), "pages": "1"}), "left to the PDF viewer")
	shows(t, c.text(file, ""), "a\U0010FFFD", "unchecked", `"land": France`)
	if strings.Contains(objects(t, c.File(file)), "secret") {
		t.Error("a field of the dropped page is still in the file")
	}
}

func TestABadEditChangesNothing(t *testing.T) {
	c := start(t, sdktest.Files{file: form()})
	for _, bad := range []struct {
		args  sdktest.Args
		code  sdk.Code
		words string
	}{
		{sdktest.Args{}, sdk.InvalidArgument, "nothing"},
		{sdktest.Args{"rotate": 45}, sdk.InvalidArgument, "90"},
		{sdktest.Args{"pages": "3"}, sdk.InvalidArgument, "has 2"},
		{sdktest.Args{"append": []string{"gone.pdf"}}, sdk.NotFound, "gone.pdf"},
		{sdktest.Args{"fields": fields("agree", "true", "shoe", "9")}, sdk.NotFound, `"person.name"`},
		{sdktest.Args{"fields": fields("agree", "maybe")}, sdk.InvalidArgument, "true or false"},
		{sdktest.Args{"fields": fields("land", "Chad")}, sdk.InvalidArgument, `"Peru"`},
		{sdktest.Args{"fields": fields("pin", "1")}, sdk.InvalidArgument, "read-only"},
		{sdktest.Args{"fields": fields("person.name", strings.Repeat("n", 21))}, sdk.InvalidArgument, "20"},
	} {
		bad.args["path"] = file
		_, err := c.Call("edit_pdf", bad.args)
		fails(t, err, bad.code, bad.words)
	}
	if c.File(file) != form() {
		t.Error("the file changed")
	}
}

// booklet has three pages, and bookmarks that lead to them in every way: directly, by
// their number, and by names of both kinds that are the same in each booklet.
func booklet(title string) string {
	page := func(content int) string {
		return fmt.Sprintf("<< /Type /Page /Parent 2 0 R /Contents %d 0 R >>", content)
	}
	return assemble(
		"<< /Type /Catalog /Pages 2 0 R /Outlines 10 0 R /Names << /Dests << /Kids [15 0 R] >> >> /Dests << /end [6 0 R /Fit] >> >>",
		"<< /Type /Pages /Kids [4 0 R 5 0 R 6 0 R] /Count 3 "+inherited+" >>", helvetica, page(7), page(8), page(9),
		stream(at(72, 700, title+" 1")), stream(at(72, 700, title+" 2")), stream(at(72, 700, title+" 3")),
		"<< /First 11 0 R /Last 14 0 R /Count 4 >>",
		"<< /Title ("+title+") /Parent 10 0 R /Next 14 0 R /First 12 0 R /Last 13 0 R /Count 2 /Dest [4 0 R /Fit] >>",
		"<< /Title (named) /Parent 11 0 R /Next 13 0 R /A << /S /GoTo /D (middle) >> >>",
		"<< /Title (old) /Parent 11 0 R /Prev 12 0 R /Dest /end >>",
		"<< /Title (numbered) /Parent 10 0 R /Prev 11 0 R /Dest [2 /Fit] >>",
		"<< /Limits [(middle) (middle)] /Names [(middle) << /D [5 0 R /Fit] >>] >>",
	)
}

func outline(marks []pdfcpu.Bookmark) string {
	var items []string
	for _, m := range marks {
		item := fmt.Sprintf("%s:%d", m.Title, m.PageFrom)
		if len(m.Kids) > 0 {
			item += "(" + outline(m.Kids) + ")"
		}
		items = append(items, item)
	}
	return strings.Join(items, " ")
}

func TestEveryAppendedFileKeepsItsBookmarks(t *testing.T) {
	for _, test := range []struct{ first, pages, want string }{
		{booklet("A"), "1-3", "A:1(named:2 old:3) numbered:3 B:4(named:5 old:6) numbered:6 C:7(named:8 old:9) numbered:9"},
		{booklet("A"), "3,1", "A:2(old:1) numbered:1 B:3(named:4 old:5) numbered:5 C:6(named:7 old:8) numbered:8"},
		{document(""), "1", "B:2(named:3 old:4) numbered:4 C:5(named:6 old:7) numbered:7"},
	} {
		c := start(t, sdktest.Files{file: test.first, "b.pdf": booklet("B"), "c.pdf": booklet("C")})
		c.edit(sdktest.Args{"pages": test.pages, "rotate": 90, "append": []string{"b.pdf", "c.pdf"}})
		marks, err := api.Bookmarks(t.Context(), strings.NewReader(c.File(file)), model.NewStatelessConfiguration())
		if got := outline(marks); err != nil || got != test.want {
			t.Errorf("got %s, %v\nwant %s", got, err, test.want)
		}
	}
}

func TestAFileThatCanBeReadCanBeRearranged(t *testing.T) {
	sound := document(at(72, 700, "Alder"), at(72, 700, "Birch"), at(72, 700, "Cedar"))
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sound) }
	for fault, content := range map[string]string{
		"text before the header":  "HTTP/1.1 200 OK\n\n" + sound,
		"text after the end":      sound + strings.Repeat("padding\n", 500),
		"other line ends":         with("\n", "\r\n"),
		"no table of objects":     sound[:strings.Index(sound, "xref")] + "trailer\n<< /Root 1 0 R >>\n%%EOF",
		"a wrong start":           with("startxref\n", "startxref\n1"),
		"a wrong size":            with("/Size 10", "/Size 4"),
		"wrong lengths":           with("/Length 4", "/Length 1"),
		"no count":                with("/Count 3", "        "),
		"no types":                with("/Type /Pages", "            ", "/Type /Page ", "            "),
		"no parents":              with("/Parent 2 0 R /Contents 6", "              /Contents 6"),
		"no size of page":         with("/MediaBox", "/MediaBix"),
		"a lost page":             with("6 0 R 8", "0 0 R 8"),
		"a page listed twice":     with("6 0 R 8", "4 0 R 8"),
		"a key without a value":   with("/Subtype /Type1", "/Subtype /Type1 /A"),
		"an unknown version":      with("%PDF-1.7", "%PDF-1.9"),
		"a reference to a packer": packed(),
	} {
		t.Run(fault, func(t *testing.T) {
			c := start(t, sdktest.Files{file: content, "b.pdf": content})
			shows(t, c.text(file, ""), "Alder", "Cedar")
			c.edit(sdktest.Args{"pages": "3,1", "append": []string{"b.pdf"}})
			shows(t, c.text(file, ""), "## Page 1\n\nCedar", "## Page 2\n\nAlder", "## Page 3\n\nAlder", "## Page 5\n\nCedar")
		})
	}
}

// packed has its font in an object stream, and a stale reference to that stream.
func packed() string {
	var body, table strings.Builder
	body.WriteString("%PDF-1.7\n")
	table.WriteString("00 0000 00 ")
	page := "<< /Type /Page /Parent 2 0 R /Contents %d 0 R /PieceInfo 9 0 R >>"
	for i, object := range []string{
		"<< /Type /Catalog /Pages 2 0 R >>", "<< /Type /Pages /Kids [4 0 R 5 0 R 6 0 R] /Count 3 " + inherited + " >>", "",
		fmt.Sprintf(page, 7), fmt.Sprintf(page, 7), fmt.Sprintf(page, 8), stream(at(72, 700, "Alder")), stream(at(72, 700, "Cedar")),
		strings.Replace(stream("3 0 "+helvetica), "<<", "<< /Type /ObjStm /N 1 /First 4", 1),
	} {
		if object == "" {
			table.WriteString("02 0009 00 ")
			continue
		}
		fmt.Fprintf(&table, "01 %04x 00 ", body.Len())
		fmt.Fprintf(&body, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	index := strings.Replace(stream(table.String()+">"), "<<", "<< /Type /XRef /Size 10 /W [1 2 1] /Root 1 0 R /Filter /ASCIIHexDecode", 1)
	return fmt.Sprintf("%s10 0 obj\n%s\nendobj\nstartxref\n%d\n%%%%EOF\n", body.String(), index, body.Len())
}
