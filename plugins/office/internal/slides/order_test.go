package slides

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/sdk"
)

// transform takes centimetres.
func transform(x, y, width, height int) string {
	const cm = 360_000
	return fmt.Sprintf(`<a:xfrm><a:off x="%d" y="%d"/><a:ext cx="%d" cy="%d"/></a:xfrm>`, x*cm, y*cm, width*cm, height*cm)
}

func moved(shape, transform string) string {
	return strings.Replace(shape, "<p:txBody>", "<p:spPr>"+transform+"</p:spPr><p:txBody>", 1)
}

func at(text string, x, y, width, height int) string {
	return moved(shape("", para(text)), transform(x, y, width, height))
}

func TestShapesAreReadInReadingOrder(t *testing.T) {
	group := func(transform string, shapes ...string) string {
		return "<p:grpSp><p:grpSpPr>" + transform + "</p:grpSpPr>" + strings.Join(shapes, "") + "</p:grpSp>"
	}
	for name, shapes := range map[string]string{
		"from the top":      at("d", 0, 12, 9, 2) + at("b", 0, 4, 9, 2) + at("c", 0, 8, 9, 2) + at("a", 0, 0, 9, 2),
		"a crooked row":     at("d", 21, 0, 6, 4) + at("c", 14, 1, 6, 4) + at("b", 7, 0, 6, 4) + at("a", 0, 1, 6, 4),
		"headed columns":    at("c", 12, 0, 10, 1) + at("a", 0, 0, 10, 1) + at("d", 12, 2, 10, 9) + at("b", 0, 2, 10, 9),
		"between two bands": at("d", 0, 12, 22, 1) + at("c", 12, 2, 10, 9) + at("b", 0, 2, 10, 9) + at("a", 0, 0, 22, 1),
		"labels and values": at("a", 0, 0, 3, 2) + at("c", 0, 2, 3, 2) + at("b", 5, 0, 15, 2) + at("d", 5, 2, 15, 2),
		"on a background":   at("d", 12, 2, 8, 9) + at("c", 1, 8, 8, 3) + at("b", 1, 2, 8, 3) + at("a", 0, 0, 22, 12),
		"in a group":        at("d", 0, 9, 9, 2) + group(transform(0, 3, 9, 5), at("c", 50, 70, 9, 2), at("b", 50, 60, 9, 2)) + at("a", 0, 0, 9, 2),
		"placeholders":      shape(`type="ftr"`, para("d")) + shape(`idx="7"`, paraWith("", "<a:buNone/>", "c")) + at("b", 0, 4, 9, 2) + moved(shape(`type="title"`, para("a")), transform(0, 15, 9, 2)),
	} {
		parts := fixture(shapes).With(opctest.Parts{"layout.xml": tree("p:sldLayout", moved(shape(`idx="7"`), transform(0, 8, 9, 2)))})
		if got := strings.Join(strings.Fields(strings.ReplaceAll(text(t, parts.Zip()), "#", "")), ""); got != "Slide1abcd" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestWhatIsShownCanBeQuoted(t *testing.T) {
	styled := func(attribute, text string) string {
		return "<a:r><a:rPr " + attribute + "/><a:t>" + text + "</a:t></a:r>"
	}
	list, title := shape(`idx="1"`, para("a"), para("b")), shape(`type="title"`, para("T"))
	table := graphic("<a:tbl><a:tr><a:tc><a:txBody>" + para("a") + "</a:txBody></a:tc><a:tc><a:txBody><a:p/></a:txBody></a:tc></a:tr></a:tbl>")
	for _, c := range []struct{ shapes, old, new, want string }{
		{title + list, "## Slide 1\n\n### T\n\n- a", "## Slide 1\n\n### U\n\n- z\n- a", "### U\n\n- z\n- a\n- b"},
		{list, "- b", "- b\n\nc", "- a\n- b\n\nc"},
		{list, "a", "", "- b"},
		{shape("", para("- a")), `\- a`, `\- b`, `\- b`},
		{table, "| a |  |", "| b | c |", "| b | c |\n| --- | --- |"},
		{shape("", "<a:p>"+run("H")+styled(`baseline="-25000"`, "2")+"</a:p>"), "H_2", "H_2O_2 gas", "H_2O_2 gas"},
		{shape("", `<a:lstStyle><a:lvl1pPr><a:defRPr strike="dblStrike"/></a:lvl1pPr></a:lstStyle>`, para("a")), "~~a~~", "~~a~~ b", "~~a~~ b"},
		{shape("", `<a:p><a:r><a:rPr><a:latin typeface="Symbol"/></a:rPr><a:t>m W</a:t></a:r></a:p>`), "μ", "m", "m Ω"},
	} {
		result, err := retext.Edit(fixture(c.shapes).Zip(), opc.Slides, read, []sdk.Replacement{{Old: c.old, New: c.new}})
		if want := "## Slide 1\n\n" + c.want + "\n"; result.After != want {
			t.Errorf("%q to %q: got %q (%v), want %q", c.old, c.new, result.After, err, want)
		}
	}
	if _, err := retext.Edit(fixture(title).Zip(), opc.Slides, read, []sdk.Replacement{{Old: "T", New: "T\n\nBody"}}); !errors.Is(err, sdk.InvalidArgument) {
		t.Errorf("a paragraph after the title gave %v", err)
	}
}
