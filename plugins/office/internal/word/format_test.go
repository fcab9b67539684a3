package word

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

func start(t testing.TB, converted *cache.Cache, files sdktest.Files) *sdktest.Client {
	return sdktest.Start(t, &sdk.Plugin{Name: "office", Version: "1", Needs: sdk.Needs{Read: true}, Formats: []sdk.Format{Type.Format(converted)}}, files)
}

// report reads back exactly as it is written.
const report = "# R&D <report>\n\nSee [the site](https://example.com/?a=1&b=2), ~~not this~~.[^1]\n\n" +
	"- one\n    - two\n\n## Steps\n\n3. three\n4. four\n\nAgain:\n\n1. one\n\n" +
	"| a | b |\n| --- | --- |\n| 1<br>2 | x \\| y |\n\n| c | d |\n| --- | --- |\n\n" +
	"```\nif a {\n\tb()\n\n}\n```\n\n> Quoted.\n\nשלום\n\n[^1]: A [note](https://example.org)."

func TestWrittenDocumentsReadBack(t *testing.T) {
	client := start(t, nil, nil)
	for name, mediaType := range map[string]string{"a.docx": "wordprocessingml.document.main", "a.DOCM": "ms-word.document.macroEnabled.main"} {
		if err := client.Write(sdk.WriteRequest{Path: client.Path(name), Content: report}); err != nil {
			t.Fatal(err)
		}
		data := []byte(client.File(name))
		if parts := opctest.Check(t, data); !strings.Contains(parts["[Content_Types].xml"], mediaType) {
			t.Errorf("%s is not declared as %s", name, mediaType)
		}
		wantText(t, data, report)
	}
}

func TestWriteUsesWordsOwnFeatures(t *testing.T) {
	data, err := compose(paged.Manuscript{Document: markdown.ParseDocument("# My Title\n\n***a*** `b` [c](#my-title) [d](javascript:x)\n\n|e|\n|-:|\n|f|")})
	if err != nil {
		t.Fatal(err)
	}
	body := opctest.Check(t, data)[mainPart]
	for _, want := range []string{
		`<w:pStyle w:val="Heading1"/>`, `<w:b/><w:bCs/><w:i/>`, `<w:rStyle w:val="InlineCode"/>`, `w:name="_Heading0"`, `w:anchor="_Heading0"`,
		`> (javascript:x)<`, `<w:tblHeader/>`, `<w:jc w:val="right"/>`, `</w:tbl><w:p/>`,
	} {
		if !strings.Contains(body, want) {
			t.Errorf("the body lacks %s", want)
		}
	}
}

func TestWriteTakesLocalImagesThatMayBeRead(t *testing.T) {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4000, 1000))); err != nil {
		t.Fatal(err)
	}
	client := start(t, nil, sdktest.Files{"docs/a b.png": picture.String(), "secret/a.png": picture.String(), "docs/a.txt": "text"})
	client.Denied = []string{"secret"}
	write := func(content string) error {
		return client.Write(sdk.WriteRequest{Path: client.Path("docs/a.docx"), Content: content})
	}
	if err := write("![wide](a%20b.png) ![](<docs/a b.png>)"); err != nil {
		t.Fatal(err)
	}
	parts := opctest.Check(t, []byte(client.File("docs/a.docx")))
	if parts["word/media/image1.png"] != picture.String() || !strings.Contains(parts[mainPart], `<wp:extent cx="5904230" cy="1476057"/>`) {
		t.Errorf("the picture is not stored as it was and fitted to the page: %s", parts[mainPart])
	}
	for ref, code := range map[string]sdk.Code{"../secret/a.png": sdk.Refused, "gone.png": sdk.NotFound, "a.txt": sdk.Unsupported} {
		if err := write("![](" + ref + ")"); !errors.Is(err, code) {
			t.Errorf("%s: got %v, want %s", ref, err, code)
		}
	}
}

func TestReadPagesAndSeesEdits(t *testing.T) {
	client := start(t, cache.New(1<<20), sdktest.Files{"a.docx": string(fixture(para("a") + para("b") + para("c")).Zip())})
	request := sdk.ReadRequest{Path: client.Path("a.docx"), Offset: 3, Limit: 1}
	for _, want := range []string{"b", "changed"} {
		if page, err := client.Read(request); err != nil || strings.Join(page.Lines, "\n") != want || page.Total != 5 {
			t.Fatalf("got %+v, %v; want %q", page, err, want)
		}
		if _, err := client.Edit(sdk.EditRequest{Path: request.Path, Edits: []sdk.Replacement{{Old: want, New: "changed"}}}); err != nil {
			t.Fatal(err)
		}
	}
	request.Pages = "1"
	if _, err := client.Read(request); !errors.Is(err, sdk.InvalidArgument) {
		t.Errorf("pages gave %v", err)
	}
}

func FuzzCompose(f *testing.F) {
	f.Add(report)
	f.Add("a[^1][^1]\n\n[^1]: b[^2]\n\n    |c|\n    |-|\n\n[^2]: ![d](e)")
	f.Fuzz(func(t *testing.T, source string) {
		data, err := compose(paged.Manuscript{Document: markdown.ParseDocument(source), Load: func(string) (markdown.Image, error) {
			return markdown.Image{Data: []byte{0}, Format: "png", Width: 1, Height: 1}, nil
		}})
		if errors.Is(err, sdk.InvalidArgument) {
			return
		}
		opctest.Check(t, data)
	})
}
