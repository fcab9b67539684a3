package pdf

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pdfcpu/pdfcpu/pkg/api"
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
	for _, name := range []string{"Zoë (Ng)", "Łukasz Иванов"} {
		if report := c.edit(sdktest.Args{"fields": fields("person.name", name, "agree", "true", "size", "large")}); strings.Contains(report, "viewer") {
			t.Error(report)
		}
		shows(t, c.text(file, "1"), `"person.name": `+name, `"agree": checked`, `"size": Large`)
		if _, dark := c.picture("1"); dark < blank+100 {
			t.Errorf("%s is not drawn", name)
		}
	}
	shows(t, c.edit(sdktest.Args{"fields": fields("person.name", "山田", "agree", "no", "land", "fr"), "pages": "1"}), "left to the PDF viewer")
	shows(t, c.text(file, ""), "山田", "unchecked", `"land": France`)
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
