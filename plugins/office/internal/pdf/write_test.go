package pdf

import (
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/typeset"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

const report = "# Zürich\n\nR&D (net) \\ **Привет** *κόσμε* `✓` [site](https://example.org/a) [bad](javascript:x)\n\n" +
	"3. three\n   - nested\n\n> quoted\n\n```\ncode\n```\n\n| Region | Total |\n|---|--:|\n| North | 1250 |\n"

func (c client) write(content string) {
	c.t.Helper()
	if err := c.Write(sdk.WriteRequest{Path: file, Content: content}); err != nil {
		c.t.Fatal(err)
	}
}

func TestMarkdownReadsBack(t *testing.T) {
	c := start(t, nil)
	c.write(report)
	shows(t, c.text(file, ""), "Zürich", `R&D (net) \ Привет κόσμε ✓ site bad`, "3. three", "nested", "quoted", "code",
		"| Region | Total |", "| North | 1250 |", "Link: https://example.org/a")
	if strings.Contains(c.File(file), "javascript") {
		t.Error("a script became a link")
	}
}

func TestNothingIsLostAtTheEdgeOfAPage(t *testing.T) {
	var words []string
	for n := range 1500 {
		words = append(words, fmt.Sprintf("w%dx", n))
	}
	text := strings.Join(words, " ")
	for _, content := range []string{text, "```\n" + text + "\n```", "| h |\n|---|\n| " + text + " |", "| h |\n|---|\n| " + strings.Join(words, " |\n| ") + " |"} {
		c := start(t, nil)
		c.write(content)
		shows(t, c.text(file, ""), words...)
	}
}

func TestAnImageIsPlaced(t *testing.T) {
	var black strings.Builder
	if err := png.Encode(&black, image.NewGray16(image.Rect(0, 0, 4000, 100))); err != nil {
		t.Fatal(err)
	}
	c := start(t, sdktest.Files{"black.png": black.String()})
	c.write("![](black.png)")
	if _, dark := c.picture("1"); dark < 15_000 || dark > 25_000 {
		t.Errorf("%d dark pixels", dark)
	}
	fails(t, c.Write(sdk.WriteRequest{Path: file, Content: "![](gone.png)"}), sdk.NotFound, "gone.png")
}

func TestACharacterThatCannotBeDrawnIsNamed(t *testing.T) {
	for content, name := range map[string]string{"a \U0010FFFD": "U+10FFFD", "| \x01 |\n|---|": "U+0001", "```\n\u0378\n```": "U+0378"} {
		fails(t, start(t, nil).Write(sdk.WriteRequest{Path: file, Content: content}), sdk.Unsupported, name)
	}
}

func TestOtherScriptsAreDrawnAndReadBack(t *testing.T) {
	for _, text := range []string{"لا إله مرحبا بالعالم", "שלום (עולם) ab cd וגם 12.5.", "a שלום עולם b c", "销售额增长了百分之十。", "हिन्दी में क्षत्रिय स्थिति", "✅ 👍🏽 🇩🇪"} {
		t.Run(text, func(t *testing.T) {
			c := start(t, nil)
			if err := c.Write(sdk.WriteRequest{Path: file, Content: "# " + text}); errors.Is(err, sdk.Unsupported) && os.Getenv("CI") != "true" {
				t.Skip(err)
			} else if err != nil {
				t.Fatal(err)
			}
			shows(t, c.text(file, ""), text)
			if _, dark := c.picture("1"); dark < 300 || len(c.File(file)) > 60_000 {
				t.Errorf("%d dark pixels, in %d bytes", dark, len(c.File(file)))
			}
		})
	}
}

func TestAReportHasPropertiesContentsAndPageBreaks(t *testing.T) {
	c := start(t, nil)
	c.write("---\nauthor: Ada\nclient no: 7\n---\n# Report\n\n[TOC]\n\n\\newpage\n\\newpage\n## Costs\n\n\\newpage\n## Plans\n\n[back](#costs)\n\n\\newpage\n")
	shows(t, c.text(file, ""), "Report", "Costs", "2", "Plans", "3", "1 / 3", "## Page 2", "Costs", "## Page 3", "Plans")
	shows(t, c.File(file), "/Title<FEFF005200650070006F00720074>/Author<FEFF004100640061>", "/client#20no<FEFF0037>")
	if links := strings.Count(c.File(file), "/Subtype/Link"); links != 5 {
		t.Errorf("%d links; want two for each entry, and one back", links)
	}
}

func TestAWideTableKeepsItsNumbersWhole(t *testing.T) {
	for columns, headers := range map[int]int{13: 1, 30: 2} {
		cells := []string{"North"}
		for n := 1; n < columns; n++ {
			cells = append(cells, fmt.Sprintf("1,234,5%02d", n))
		}
		c := start(t, nil)
		c.write("# Sales\n\n|Region" + strings.Repeat("|M", columns-1) + "|\n" + strings.Repeat("|-", columns) + "|\n" + markdown.Row(cells))
		text := c.text(file, "1")
		shows(t, text, append([]string{"Sales"}, cells...)...)
		if strings.Count(text, "Region") != headers || !strings.Contains(c.File(file), "/MediaBox[0 0 841.89 595.28]") {
			t.Errorf("%d columns are not in %d parts on a page in landscape:\n%s", columns, headers, text)
		}
	}
}

func FuzzWrite(f *testing.F) {
	f.Add(report)
	f.Add("[TOC]\n# مرحبا 12%\n\\newpage\n1. שלום (a)\n\n|\u200f|\n|-|")
	f.Fuzz(func(t *testing.T, content string) {
		_, err := typeset.PDF(t.Context(), markdown.ParseDocument(content), func(string) (markdown.Image, error) { return markdown.Image{}, sdk.Unsupported })
		if err != nil && !errors.Is(err, sdk.Unsupported) {
			t.Fatal(err)
		}
	})
}
