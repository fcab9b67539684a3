package pdf

import (
	"errors"
	"fmt"
	"image"
	"image/png"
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
	for content, name := range map[string]string{"a 日": "U+65E5", "| 😀 |\n|---|": "😀", "```\nשלום\n```": "right to left"} {
		fails(t, start(t, nil).Write(sdk.WriteRequest{Path: file, Content: content}), sdk.Unsupported, name)
	}
}

func FuzzWrite(f *testing.F) {
	f.Add(report)
	f.Fuzz(func(t *testing.T, content string) {
		_, err := typeset.PDF(t.Context(), markdown.Parse(content), func(string) (markdown.Image, error) { return markdown.Image{}, sdk.Unsupported })
		if err != nil && !errors.Is(err, sdk.Unsupported) {
			t.Fatal(err)
		}
	})
}
