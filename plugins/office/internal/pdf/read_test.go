package pdf

import (
	"bytes"
	"fmt"
	"image"
	"slices"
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

func TestPagesThatMayBeScansAreNamed(t *testing.T) {
	picture := func(size int) string {
		return fmt.Sprintf("q %d 0 0 %[1]d 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n", size)
	}
	stamp, prose := at(72, 770, "Scanned 9 March"), at(72, 700, slices.Repeat([]string{"Words that were recognised in it."}, 9)...)
	c := start(t, sdktest.Files{file: document(picture(600), picture(600)+stamp, picture(600)+prose, picture(50)+stamp)})
	for pages, want := range map[string]string{"": "pages 1, 2 may be scans", "1": "it may be a scan", "2-4": "page 2 may be a scan", "3-4": ""} {
		if got, _, _ := strings.Cut(c.read(sdk.ReadRequest{Path: file, Pages: pages}).Unread, ", whose"); got != want {
			t.Errorf("pages %q: got %q, want %q", pages, got, want)
		}
	}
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

func TestCharactersBeyondTheBasicPlaneDoNotUpsetTheOrder(t *testing.T) {
	const toUnicode = "begincmap 1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <78> <D835DC65> endbfchar endcmap"
	c := start(t, sdktest.Files{file: assemble(
		"<< /Type /Catalog /Pages 2 0 R >>", "<< /Type /Pages /Kids [4 0 R] /Count 1 "+inherited+" >>",
		strings.Replace(helvetica, ">>", "/ToUnicode 6 0 R >>", 1), "<< /Type /Page /Parent 2 0 R /Contents 5 0 R >>",
		stream(at(72, 600, "xxxxxxxxxxxx")+at(72, 500, "last")+at(72, 700, "first")), stream(toUnicode),
	)})
	if got := c.text(file, ""); got != "## Page 1\n\nfirst\n\n"+strings.Repeat("𝑥", 12)+"\n\nlast" {
		t.Errorf("got %q", got)
	}
}

func TestALongStampInTheMarginDoesNotTurnThePage(t *testing.T) {
	c := start(t, sdktest.Files{file: document("BT /F 20 Tf 0 1 -1 0 30 300 Tm (a stamp that is the longest line) Tj ET " +
		at(72, 700, "line number one", "line number two", "line number three", "line number four"))})
	shows(t, c.text(file, ""), "line number one\nline number two\nline number three\nline number four")
}

func TestAnAccentJoinsTheLetterThatItIsDrawnOver(t *testing.T) {
	c := start(t, sdktest.Files{file: document(`BT /F 10 Tf 72 700 Td [(Z) -110 (\310) 443 (urich, don\302a)] TJ ET`)})
	shows(t, c.text(file, ""), "Zürich, don´a")
}

func TestADamagedPageDoesNotHideTheOthers(t *testing.T) {
	damaged := strings.Replace(document(at(72, 700, "Alder"), "", at(72, 700, "Cedar")), "4 0 R 6 0 R", "4 0 R 0 0 R", 1)
	c := start(t, sdktest.Files{file: damaged, "cut.pdf": strings.TrimSuffix(damaged, "%%EOF\n")})
	shows(t, c.text(file, ""), "Alder", "## Page 2", "damaged", "Cedar")
	_, err := c.Read(sdk.ReadRequest{Path: "cut.pdf"})
	fails(t, err, sdk.Unsupported, "damaged")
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

func TestTheStartOfALongDocumentIsReadWithoutTheRest(t *testing.T) {
	drawings := make([]string, alwaysCounted+1)
	for i := range drawings {
		drawings[i] = at(72, 700, fmt.Sprint("Text ", i+1))
	}
	c := start(t, sdktest.Files{file: document(drawings...)})
	whole := c.read(sdk.ReadRequest{Path: file, Limit: 1000})
	if whole.Total != 4*len(drawings)-1 {
		t.Fatalf("there are %d lines", whole.Total)
	}
	for offset, total := range map[int]int{0: -1, 4*firstRun - 3: -1, whole.Total - 4: whole.Total, -5: whole.Total} {
		got := c.read(sdk.ReadRequest{Path: file, Offset: offset, Limit: 5, Uncounted: true})
		if got.Total != total || !slices.Equal(got.Lines, whole.Lines[got.First-1:][:5]) {
			t.Errorf("from %d: got %+v", offset, got)
		}
	}
	if short := c.read(sdk.ReadRequest{Path: file, Pages: "2-", Limit: 5, Uncounted: true}); short.Total != whole.Total-4 {
		t.Errorf("%d pages have %d lines", alwaysCounted, short.Total)
	}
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

func encrypted(t *testing.T, content, password string, allowed model.PermissionFlags) string {
	t.Helper()
	config := model.NewStatelessConfiguration()
	config.UserPW, config.OwnerPW, config.Permissions = password, "owner", allowed
	var out strings.Builder
	if err := api.Encrypt(t.Context(), strings.NewReader(content), &out, config); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	for words, content := range map[string]string{
		"password": encrypted(t, document(""), "user", model.PermissionsAll), "damaged": document("")[:40], "empty": "", "HTML": "<html>", "zip": "PK\x03\x04",
	} {
		c := start(t, sdktest.Files{file: content})
		_, err := c.Read(sdk.ReadRequest{Path: file})
		fails(t, err, sdk.Unsupported, words)
		_, err = c.Call("edit_pdf", sdktest.Args{"path": file, "rotate": 90})
		fails(t, err, sdk.Unsupported, words)
	}
	shows(t, start(t, sdktest.Files{file: encrypted(t, document(at(72, 700, "Alder")), "", model.PermissionsNone)}).text(file, ""), "Alder")
}

func TestAnEncryptedFileThatOpensFreelyIsEditedAsItsAuthorAllows(t *testing.T) {
	c := start(t, sdktest.Files{
		file:         encrypted(t, form(), "", model.PermissionsNone|model.PermissionFillRev3),
		"free.pdf":   encrypted(t, document(at(72, 700, "Alder")), "", model.PermissionsAll),
		"locked.pdf": encrypted(t, form(), "", model.PermissionsNone),
	})
	fields := []sdktest.Args{{"name": "person.name", "value": "Okonkwo"}}
	c.edit(sdktest.Args{"fields": fields})
	shows(t, c.text(file, ""), "Okonkwo", "Sign here")
	if _, err := c.Call("edit_pdf", sdktest.Args{"path": "free.pdf", "pages": "1,1", "append": []string{"free.pdf"}}); err != nil {
		t.Fatal(err)
	}
	shows(t, c.text("free.pdf", ""), "Alder", "Alder", "Alder")
	for _, args := range []sdktest.Args{
		{"path": file, "rotate": 90},
		{"path": file, "append": []string{"free.pdf"}},
		{"path": "free.pdf", "append": []string{"locked.pdf"}},
		{"path": "locked.pdf", "fields": fields},
	} {
		_, err := c.Call("edit_pdf", args)
		fails(t, err, sdk.Unsupported, "password")
	}
}

// FuzzPage reads any drawing at all, for the sake of the code that orders its lines.
func FuzzPage(f *testing.F) {
	f.Add(at(72, 700, "one-", "two two") + "BT /F 9 Tf 0 1 -1 0 50 50 Tm (up) Tj ET")
	// Compiling the engine takes longer than the fuzzer allows one input.
	if _, err := (source{data: []byte(document(""))}).text(f.Context(), "", 0, firstRun); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, drawing string) {
		text, err := source{data: []byte(document(drawing))}.text(t.Context(), "", 0, firstRun)
		if err != nil && strings.Contains(err.Error(), "parser fails") || err == nil && text.lines[0] != "## Page 1" {
			t.Fatal(text, err)
		}
	})
}

func BenchmarkFirstPageOf200(b *testing.B) {
	s := source{[]byte(book(200)), b.TempDir()}
	for name, r := range map[string]sdk.ReadRequest{"page 1": {Pages: "1"}, "400 lines": {Limit: 400, Uncounted: true}, "all": {}} {
		b.Run(name, func(b *testing.B) {
			if _, err := s.read(b.Context(), nil, sdk.ReadRequest{Pages: "1"}); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if _, err := s.read(b.Context(), nil, r); err != nil {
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
