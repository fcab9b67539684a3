package slides

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

func anyImage(string) (markdown.Image, error) {
	return markdown.Image{Data: []byte{0}, Format: "png", Width: 1600, Height: 900}, nil
}

func composed(t testing.TB, source string) []byte {
	t.Helper()
	data, err := compose(paged.Manuscript{Document: markdown.ParseDocument(source), Load: anyImage})
	if err != nil {
		t.Fatal(err)
	}
	opctest.Check(t, data)
	return data
}

var decks = map[string]string{
	"":                                    "## Slide 1",
	"no heading":                          "## Slide 1\n\nno heading",
	"# R&D <1>\n\nMay\n\n---\n# End":      "## Slide 1\n\n### R&D <1>\n\nMay\n\n## Slide 2\n\n### End",
	"## Slide 7\n\n### Read back\n\ntext": "## Slide 1\n\n### Read back\n\ntext",
	"## A\n\n- [b](https://example.com)\n  - c\n\n3. d\n\n   e\n4. f":   "## Slide 1\n\n### A\n\n- [b](https://example.com)\n    - c\n3. d\n\ne\n\n4. f",
	"## A\n\n|b|c|\n|-|-|\n|1|2|\n\n- d\n\n![e](e.png)":                 "## Slide 1\n\n### A\n\n| b | c |\n| --- | --- |\n| 1 | 2 |\n\n- d\n\n[image: e]",
	"## A\n\nb\n\n**Notes:** c\n\n- d\n\n## E\n\n<!-- f -->\n\nNote: g": "## Slide 1\n\n### A\n\nb\n\nNotes: c\n• d\n\n## Slide 2\n\n### E\n\nNote: g\n\nNotes: f",
	"### A\n\nb\n\\newpage\nc\n\\newpage\n## D":                         "## Slide 1\n\n### A\n\nb\n\n## Slide 2\n\n### A\n\nc\n\n## Slide 3\n\n### D",
	"---\ntitle: T\n---\n# A\n[TOC]\n## B":                              "## Slide 1\n\n### A\n\n## Slide 2\n\n### Contents\n\n- B\n\n## Slide 3\n\n### B",
	"## A\n\n::: notes\nb\n:::\n\nc":                                    "## Slide 1\n\n### A\n\nc\n\nNotes: b",
	"## A\n\nb[^1]\n\n## C\n\n[^1]: d":                                  "## Slide 1\n\n### A\n\nb[1]\n\n[1] d\n\n## Slide 2\n\n### C",
}

func TestWrittenDecksReadBack(t *testing.T) {
	for source, want := range decks {
		wantText(t, composed(t, source), want)
	}
}

func TestSlidesUseTheLayoutThatSuitsThem(t *testing.T) {
	parts := opctest.Unzip(t, composed(t, "# Talk\n\nMay\n\n# List\n\n- a\n\n## Picture\n\n![](a.png)\n\n# Section"))
	for i, layout := range []string{"Layout1", "Layout2", "Layout3", "Layout1"} {
		if rels := parts[fmt.Sprintf("ppt/slides/_rels/slide%d.xml.rels", i+1)]; !strings.Contains(rels, layout) {
			t.Errorf("slide %d does not use %s", i+1, layout)
		}
	}
}

func TestWhatDoesNotFitGoesOnWithNothingLost(t *testing.T) {
	var list, table string
	for i := 1; i <= 60; i++ {
		list += fmt.Sprintf("%d. point %[1]d\n", i)
		table += fmt.Sprintf("| row %d | x |\n", i)
	}
	source := "## Long\n\n" + list + "\n| head | er |\n|-|-|\n" + table
	got := text(t, composed(t, source)) + "\n"
	for line := range strings.Lines(list + table) {
		if strings.Count(got, "\n"+line) != 1 {
			t.Errorf("%q is not there once", line)
		}
	}
	if !strings.Contains(got, "### Long (2)") || strings.Count(got, "| head | er |") < 2 {
		t.Errorf("the title and the table's header are not repeated:\n%s", got)
	}
	for name, content := range opctest.Unzip(t, composed(t, source)) {
		if root, _ := xmltree.Parse(content); root.Name() == "p:sld" {
			for n := range root.Walk() {
				if n.Local() == "xfrm" && frameOf(n).bottom() > 496.01 || n.Name() == "a:rPr" && n.Int("sz", 1200) < 1200 {
					t.Errorf("%s has %s", name, n.XML())
				}
			}
		}
	}
}

func TestFormat(t *testing.T) {
	client := sdktest.Start(t, &sdk.Plugin{Name: "office", Version: "1", Needs: sdk.Needs{Read: true}, Formats: []sdk.Format{Type.Format(cache.New(1 << 20))}}, nil)
	path := client.Path("a.pptm")
	if err := client.Write(sdk.WriteRequest{Path: path, Content: "# One\n# Two\n# Three"}); err != nil {
		t.Fatal(err)
	}
	if types := opctest.Unzip(t, []byte(client.File(path)))["[Content_Types].xml"]; !strings.Contains(types, "presentation.macroEnabled.main") {
		t.Error("a .pptm is not declared as one")
	}
	if _, err := client.Edit(sdk.EditRequest{Path: path, Edits: []sdk.Replacement{{Old: "Two", New: "Deux"}}}); err != nil {
		t.Fatal(err)
	}
	page, err := client.Read(sdk.ReadRequest{Path: path, Pages: "2-3"})
	if got := strings.Join(page.Lines, "\n"); got != "## Slide 2\n\n### Deux\n\n## Slide 3\n\n### Three" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := client.Read(sdk.ReadRequest{Path: path, AsImage: true}); !errors.Is(err, sdk.InvalidArgument) {
		t.Errorf("as_image gave %v", err)
	}
}

func FuzzCompose(f *testing.F) {
	for source := range decks {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if data, err := compose(paged.Manuscript{Document: markdown.ParseDocument(source), Load: anyImage}); !errors.Is(err, sdk.InvalidArgument) {
			opctest.Check(t, data)
		}
	})
}
