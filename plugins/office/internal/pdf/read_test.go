package pdf

import (
	"bytes"
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/pdfcpu/pdfcpu/pkg/api"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"

	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/engine"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

func TestPagesAreChosenAndABlankOneSaysSo(t *testing.T) {
	c := start(t, sdktest.Files{file: document(at(72, 700, "Alder"), "", at(72, 700, "Cedar"))})
	if got := c.text(file, "3,1"); got != "## Page 3\n\nCedar\n\n## Page 1\n\nAlder" {
		t.Errorf("got %q", got)
	}
	shows(t, c.text(file, ""), "Alder", "## Page 2", "no text", "as_image", "Cedar")
	_, err := c.Read(sdk.ReadRequest{Path: file, Pages: "4"})
	fails(t, err, sdk.InvalidArgument, "has 3")
}

func TestTextComesInReadingOrderWhateverOrderItIsDrawnIn(t *testing.T) {
	c := start(t, sdktest.Files{file: document(
		at(400, 40, "footer") + at(320, 700, "right one", "right two", "right three") +
			at(72, 700, "left one is hyph-", "enated here", "left three") + at(72, 750, "A title that is wide enough to stand over both of the columns"),
	)})
	want := c.text(file, "")
	shows(t, want, "A title", "\n\nleft one is hyphenated\nhere", "left three\n\nright one", "right three", "footer")
	for range 3 {
		c.edit(sdktest.Args{"rotate": 90})
		if got := c.text(file, ""); got != want {
			t.Errorf("on its side it reads\n%s", got)
		}
	}
}

func book(pages int) string {
	var drawings []string
	for page := 1; page <= pages; page++ {
		var lines []string
		for line := 1; line <= 45; line++ {
			lines = append(lines, fmt.Sprintf("Line %d of page %d runs on for about as long as a line of prose does.", line, page))
		}
		drawings = append(drawings, at(72, 720, lines...))
	}
	return document(drawings...)
}

func TestALongDocumentKeepsItsOrder(t *testing.T) {
	var want []string
	for page := 1; page <= 40; page++ {
		want = append(want, fmt.Sprintf("## Page %d\n\nLine 1 of page %[1]d ", page))
	}
	shows(t, start(t, sdktest.Files{file: book(40)}).text(file, ""), want...)
}

// picture draws a page, and counts its dark pixels.
func (c client) picture(page string) (size image.Point, dark int) {
	c.t.Helper()
	drawn, _, err := image.Decode(bytes.NewReader(c.read(sdk.ReadRequest{Path: file, Pages: page, AsImage: true}).Image.Data))
	if err != nil {
		c.t.Fatal(err)
	}
	size = drawn.Bounds().Size()
	for i := range size.X * size.Y {
		if r, _, _, _ := drawn.At(i%size.X, i/size.X).RGBA(); r < 0x8000 {
			dark++
		}
	}
	return size, dark
}

func TestAPageIsDrawn(t *testing.T) {
	c := start(t, sdktest.Files{file: document("", "0 0 306 792 re f")})
	size, dark := c.picture("2")
	if share := float64(dark) / float64(size.X*size.Y); size.X >= size.Y || share < 0.49 || share > 0.51 {
		t.Errorf("%v with %.2f of it dark", size, share)
	}
	_, err := c.Read(sdk.ReadRequest{Path: file, AsImage: true})
	fails(t, err, sdk.InvalidArgument, "one page")
}

func encrypted(t *testing.T, password string) string {
	t.Helper()
	config := model.NewStatelessConfiguration()
	config.UserPW, config.OwnerPW = password, "owner"
	var out strings.Builder
	if err := api.Encrypt(t.Context(), strings.NewReader(document(at(72, 700, "Alder"))), &out, config); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	for words, content := range map[string]string{
		"password": encrypted(t, "user"), "damaged": document("")[:40], "empty": "", "HTML": "<html>", "zip": "PK\x03\x04",
	} {
		c := start(t, sdktest.Files{file: content})
		_, err := c.Read(sdk.ReadRequest{Path: file})
		fails(t, err, sdk.Unsupported, words)
		_, err = c.Call("edit_pdf", sdktest.Args{"path": file, "rotate": 90})
		fails(t, err, sdk.Unsupported, words)
	}
	shows(t, start(t, sdktest.Files{file: encrypted(t, "")}).text(file, ""), "Alder")
}

// FuzzPage reads any drawing at all, for the sake of the code that orders its lines.
func FuzzPage(f *testing.F) {
	f.Add(at(72, 700, "one-", "two two") + "BT /F 9 Tf 0 1 -1 0 50 50 Tm (up) Tj ET")
	f.Fuzz(func(t *testing.T, drawing string) {
		lines, err := source{data: []byte(document(drawing))}.lines(t.Context(), "")
		if err != nil && strings.Contains(err.Error(), "parser fails") || err == nil && lines[0] != "## Page 1" {
			t.Fatal(lines, err)
		}
	})
}

func BenchmarkFirstPageOf200(b *testing.B) {
	s := source{[]byte(book(200)), b.TempDir()}
	for _, c := range []struct{ name, pages string }{{"page 1", "1"}, {"with the total of lines", ""}} {
		b.Run(c.name, func(b *testing.B) {
			if _, err := s.lines(b.Context(), "1"); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if _, err := s.lines(b.Context(), c.pages); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkStartFromTheCache(b *testing.B) {
	data, dir := []byte(document("")), b.TempDir()
	start := func() {
		doc, err := new(engine.Engine).Open(b.Context(), dir, data)
		if err != nil {
			b.Fatal(err)
		}
		doc.Close()
	}
	start()
	for b.Loop() {
		start()
	}
}
