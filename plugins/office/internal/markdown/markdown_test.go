package markdown

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/image/bmp"

	"github.com/paddock-mcp/paddock/sdk"
)

func TestParse(t *testing.T) {
	text := func(s string) []Span { return []Span{{Text: s}} }
	for source, want := range map[string][]Block{
		"\uFEFF# Title\r\n\r\none\r\ntwo  \r\nthree": {{Kind: Heading, Level: 1, Spans: text("Title")}, {Spans: text("one two\nthree")}},
		`\*a\* &amp; \&amp; &copyright; <b>x<br>y`:   {{Spans: text("*a* & &amp; &copyright; <b>x\ny")}},
		"***a*** ~~b~~ `\\*c`": {{Spans: []Span{
			{Text: "a", Bold: true, Italic: true}, {Text: " "}, {Text: "b", Strike: true}, {Text: " "}, {Text: `\*c`, Code: true},
		}}},
		"[a](u)<x@example.com>![b](b.png)![c](https://example.com/c.png)": {{Spans: []Span{
			{Text: "a", Link: "u"}, {Text: "<"}, {Text: "x@example.com", Link: "mailto:x@example.com"}, {Text: ">"},
			{Text: "b", Image: "b.png"}, {Text: "c", Link: "https://example.com/c.png"},
		}}},
		"3. a\n   - [x] b\n\n   c\n4.": {
			{Spans: text("a"), Indent: 1, Item: &Item{1, true, 3, 3}},
			{Spans: text("☒ b"), Indent: 2, Item: &Item{List: 2}},
			{Spans: text("c"), Indent: 1},
			{Indent: 1, Item: &Item{1, true, 3, 4}},
		},
		"> ```\n> a\n>\n> b\n> ```\n\n---\n<!-- c -->": {{Kind: Code, Text: "a\n\nb", Quote: 1}, {Kind: Rule}, {Kind: Comment, Text: "c"}},
		"a|b\n-|-:\n1 \\| 2|":                          {{Kind: Table, Align: []Align{Left, Right}, Rows: [][][]Span{{text("a"), text("b")}, {text("1 | 2"), nil}}}},
		"a[^n]\n\n[^n]: b": {
			{Spans: []Span{{Text: "a"}, noteSpan(1)}},
			{Note: 1, Spans: []Span{noteSpan(1), {Text: " "}, {Text: "b"}}},
		},
	} {
		if got := Parse(source); !reflect.DeepEqual(got, want) {
			t.Errorf("%q:\ngot  %+v\nwant %+v", source, got, want)
		}
	}
}

func TestColumnSharesGiveLongTextMoreRoom(t *testing.T) {
	shares := Parse("n|text\n-|-\n1|" + strings.Repeat("some words ", 30))[0].ColumnShares(80)
	if math.Abs(shares[0]+shares[1]-1) > 1e-9 || shares[0] < 0.05 || shares[0] > 0.1 {
		t.Errorf("shares = %v", shares)
	}
}

func TestDraft(t *testing.T) {
	var d Draft
	d.Heading(9, "two\nlines")
	d.Paragraph(" \n")
	d.Item(0, "1.", "a\nb")
	d.Item(1, "", "c")
	d.Code("x")
	d.Code("  y")
	d.Table([][]string{{"h"}, {"a|b", "c\nd"}})
	d.Table([][]string{{"", ""}})
	want := "###### two lines\n\n1. a\n   b\n    - c\n\n```\nx\n  y\n```\n\n| h |  |\n| --- | --- |\n| a\\|b | c<br>d |"
	if got := strings.Join(d.Lines(), "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestDecodeImage(t *testing.T) {
	picture := image.NewGray(image.Rect(0, 0, 32, 16)) // Its top left quarter is white.
	for i := range 16 * 8 {
		picture.SetGray(i%16, i/16, color.Gray{Y: 255})
	}
	var asBMP, asJPEG bytes.Buffer
	if err := errors.Join(bmp.Encode(&asBMP, picture), jpeg.Encode(&asJPEG, picture, nil)); err != nil {
		t.Fatal(err)
	}
	if got, err := DecodeImage("a", asBMP.Bytes()); got.Format != "png" || got.Width != 32 {
		t.Errorf("a BMP became %s, %d wide: %v", got.Format, got.Width, err)
	}
	if _, err := DecodeImage("a.svg", []byte("<svg/>")); !errors.Is(err, sdk.Unsupported) {
		t.Errorf("an SVG gave %v", err)
	}

	const turnRight = "\xff\xd8\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	got, err := DecodeImage("a", append([]byte(turnRight), asJPEG.Bytes()[2:]...))
	if err != nil || got.Width != 16 || got.Height != 32 {
		t.Fatalf("a photo on its side is %d by %d: %v", got.Width, got.Height, err)
	}
	turned, _ := jpeg.Decode(bytes.NewReader(got.Data))
	if red, _, _, _ := turned.At(12, 4).RGBA(); red < 0x8000 {
		t.Error("the white quarter is not at the top right")
	}
}
