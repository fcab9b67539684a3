package pdf

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

func TestATableKeepsItsRowsHoweverThePageIsTurned(t *testing.T) {
	const grid = "70 664 200 48 re 70 700 m 270 700 l 70 676 m 270 676 l 150 664 m 150 712 l 230 664 m 230 712 l S\n"
	cells := at(72, 703, "Name", "Ada", "Byron", "Bo") + at(152, 703, "Town", "Saint", "Albans") + at(232, 703, "Jobs", "", "72", "-5")
	want := "| Name | Town | Jobs |\n| --- | --- | --- |\n| Ada Byron | Saint Albans | 72 |\n| Bo |  | -5 |"
	for _, turn := range []string{"", "0 1 -1 0 792 0 cm ", "-1 0 0 -1 612 792 cm ", "0 -0.5 0.5 0 0 612 cm ", "1 0 0 -1 0 792 cm "} {
		c := start(t, sdktest.Files{file: document(turn + grid + cells)})
		shows(t, c.text(file, ""), want)
		c.edit(sdktest.Args{"rotate": 90})
		shows(t, c.text(file, ""), want)
	}
}

func TestMarksThatChangeAValueAreKept(t *testing.T) {
	text := func(operators string) string { return "BT /F 10 Tf 72 700 Td " + operators + " ET " }
	for want, drawing := range map[string]string{
		"10^6 cells":         text("(10) Tj /F 7 Tf 4 Ts (6) Tj 0 Ts /F 10 Tf ( cells) Tj"),
		"H_2O":               text("(H) Tj /F 7 Tf -2 Ts (2) Tj 0 Ts /F 10 Tf (O) Tj"),
		"1,250^a":            text("(1,250) Tj") + "BT /F 1 Tf 6 0 0 6 97.2 704 Tm (a) Tj ET",
		"~~90~~ 70":          text("(90 70) Tj") + "72 703 m 83 703 l S",
		"~~old~~new":         text("(oldnew) Tj") + "72 702.5 13.3 0.6 re f",
		"highlighted":        "12 w 72 703 m 120 703 l S " + text("(highlighted) Tj"),
		"1 2 3":              text("30 Tc (123) Tj"),
		"COVID-19":           at(72, 700, "COVID-", "19"),
		"12-\nless than one": at(72, 700, "12-", "less than one"),
	} {
		if got := start(t, sdktest.Files{file: document(drawing)}).text(file, ""); got != "## Page 1\n\n"+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTextThatAReviewerStruckOutIsMarked(t *testing.T) {
	const strike = "/Annots [<< /Subtype /StrikeOut /Rect [0 0 600 790] /QuadPoints [91 709 103 709 91 698 103 698] >>] /Contents"
	c := start(t, sdktest.Files{file: strings.Replace(document(at(72, 700, "Pay 90 now")), "/Contents", strike, 1)})
	shows(t, c.text(file, ""), "Pay ~~90~~ now")
}

func TestASignIsNotLostForItsCode(t *testing.T) {
	const toUnicode = "begincmap 1 begincodespacerange <00> <FF> endcodespacerange 3 beginbfchar <2D> <00AD> <3D> <F02D> <2B> <0003> endbfchar endcmap"
	c := start(t, sdktest.Files{file: assemble(
		"<< /Type /Catalog /Pages 2 0 R >>", "<< /Type /Pages /Kids [4 0 R] /Count 1 "+inherited+" >>",
		"<< /Type /Font /Subtype /Type1 /BaseFont /Symbol /ToUnicode 6 0 R >>", "<< /Type /Page /Parent 2 0 R /Contents 5 0 R >>",
		stream(at(72, 700, "-1", "=2", "+3")), stream(toUnicode),
	)})
	shows(t, c.text(file, ""), "-1\n−2\n\uFFFD3")
}

func TestColumnsThatAreDrawnLineByLineAreReadApart(t *testing.T) {
	var drawing, left, right string
	for n := range 6 {
		l, r := fmt.Sprintf("Left column, sentence %d of the story.", n), fmt.Sprintf("Right column, sentence %d of the story.", n)
		drawing += fmt.Sprintf("BT /F 10 Tf 72 %d Td [(%s) -6000 (%s)] TJ ET ", 700-14*n, l, r)
		left, right = left+l+"\n", right+"\n"+r
	}
	shows(t, start(t, sdktest.Files{file: document(drawing)}).text(file, ""), left+right)
}

// The engine moves to a new instance on the way through these pages.
func TestPagesWithVeryManyShapesAreRead(t *testing.T) {
	page := at(72, 700, "Alder") + strings.Repeat("0 0 m 9 9 l ", 26_000) + "S"
	shows(t, start(t, sdktest.Files{file: document(page, page, page, page, at(72, 700, "Cedar"))}).text(file, ""), "## Page 4\n\nAlder", "Cedar")
}
