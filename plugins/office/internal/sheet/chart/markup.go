package chart

import (
	"fmt"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// accents are the colours of Office's own theme, for a workbook that has none.
var accents = [...]string{"4472C4", "ED7D31", "A5A5A5", "FFC000", "5B9BD5", "70AD47"}

// shades make further colours of the accents, as Office does.
var shades = [...]string{"", `<a:lumMod val="60000"/>`, `<a:lumMod val="60000"/><a:lumOff val="40000"/>`}

const (
	textFill = `<a:solidFill><a:srgbClr val="404040"/></a:solidFill>`
	white    = `<a:solidFill><a:srgbClr val="FFFFFF"/></a:solidFill>`
	rule     = `<a:ln w="9525"><a:solidFill><a:srgbClr val="D9D9D9"/></a:solidFill></a:ln>`

	maxMarkers = 30  // on a line, before they crowd it
	maxSlices  = 100 // that get a colour of their own
	// spareSlices get one for rows to come, which LibreOffice leaves blank in a workbook without a theme.
	spareSlices = 12
)

// A writer gives a plot's XML, with its elements in the order that the schema fixes.
type writer struct {
	plot
	patch *patch.Patch
	out   strings.Builder
}

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(&w.out, format, args...) }

// percent is how a strict workbook, and only that, marks a percentage.
func (w *writer) percent() string {
	if w.patch.Strict() {
		return "%"
	}
	return ""
}

func (w *writer) colour(index int) string {
	accent, shade := index%len(accents), shades[index/len(accents)%len(shades)]
	if w.patch.Strict() {
		shade = strings.ReplaceAll(shade, `000"`, `%"`)
	}
	if w.book.Rels.First("theme").ID != "" {
		return fmt.Sprintf(`<a:solidFill><a:schemeClr val="accent%d">%s</a:schemeClr></a:solidFill>`, accent+1, shade)
	}
	return fmt.Sprintf(`<a:solidFill><a:srgbClr val="%s">%s</a:srgbClr></a:solidFill>`, accents[accent], shade)
}

func (w *writer) chartSpace() string {
	w.printf(`<c:chartSpace xmlns:c="%s" xmlns:a="%s"><c:date1904 val="%d"/><c:roundedCorners val="0"/><c:chart>`,
		w.patch.Namespace("drawingml/chart"), w.patch.Namespace("drawingml/main"), flag(bool(w.book.Epoch)))
	if w.Title != "" {
		w.title(w.Title, "", `sz="1400" b="1"`)
	}
	w.printf(`<c:autoTitleDeleted val="%d"/><c:plotArea><c:layout/>`, flag(w.Title == ""))
	w.plotArea()
	w.printf(`<c:spPr><a:noFill/></c:spPr></c:plotArea>`)
	if w.Kind == Pie {
		w.printf(`<c:legend><c:legendPos val="r"/><c:overlay val="0"/></c:legend>`)
	} else if len(w.series) > 1 {
		w.printf(`<c:legend><c:legendPos val="b"/><c:overlay val="0"/></c:legend>`)
	}
	w.printf(`<c:plotVisOnly val="1"/><c:dispBlanksAs val="gap"/></c:chart><c:spPr>%s%s</c:spPr>`+
		`<c:txPr><a:bodyPr/><a:lstStyle/><a:p><a:pPr><a:defRPr sz="1000">%s</a:defRPr></a:pPr><a:endParaRPr/></a:p></c:txPr></c:chartSpace>`, white, rule, textFill)
	return w.out.String()
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

func (w *writer) title(text, body, font string) {
	w.printf(`<c:title><c:tx><c:rich><a:bodyPr%s/><a:lstStyle/><a:p><a:pPr><a:defRPr %s/></a:pPr>`+
		`<a:r><a:rPr %[2]s>%s</a:rPr><a:t>%s</a:t></a:r></a:p></c:rich></c:tx><c:overlay val="0"/></c:title>`, body, font, textFill, xmltree.Escape(text))
}

func (w *writer) plotArea() {
	const axes = `<c:axId val="1"/><c:axId val="2"/>`
	head, tail := "", ""
	switch w.Kind {
	case Bar:
		head, tail = `<c:barDir val="col"/><c:grouping val="clustered"/>`, `<c:gapWidth val="80`+w.percent()+`"/>`+axes
	case Line:
		head, tail = `<c:grouping val="standard"/>`, `<c:marker val="1"/>`+axes
	case Pie:
		tail = `<c:firstSliceAng val="0"/>`
	case Scatter:
		head, tail = `<c:scatterStyle val="lineMarker"/>`, axes
	}
	w.printf(`<c:%sChart>%s<c:varyColors val="%d"/>`, w.Kind, head, flag(w.Kind == Pie))
	for i, l := range w.series {
		w.oneSeries(i, l)
	}
	w.printf(`%s</c:%sChart>`, tail, w.Kind)

	switch w.Kind {
	case Bar, Line:
		w.axis("catAx", 1, w.categories, false, `<c:auto val="0"/><c:lblAlgn val="ctr"/><c:noMultiLvlLbl val="0"/>`)
		w.axis("valAx", 2, w.series[0], false, `<c:crossBetween val="between"/>`)
	case Scatter:
		w.axis("valAx", 1, w.categories, true, `<c:crossBetween val="midCat"/>`)
		w.axis("valAx", 2, w.series[0], len(w.series) == 1, `<c:crossBetween val="midCat"/>`)
	}
}

func (w *writer) oneSeries(index int, l line) {
	w.printf(`<c:ser><c:idx val="%d"/><c:order val="%[1]d"/>`, index)
	w.reference("tx", l.header, "str")
	colour, points := w.colour(index), l.values.Cells()
	marker := fmt.Sprintf(`<c:marker><c:symbol val="circle"/><c:size val="6"/><c:spPr>%s<a:ln w="9525">%[1]s</a:ln></c:spPr></c:marker>`, colour)
	switch w.Kind {
	case Bar:
		w.printf(`<c:spPr>%s</c:spPr><c:invertIfNegative val="0"/>`, colour)
	case Line:
		if points > maxMarkers {
			marker = `<c:marker><c:symbol val="none"/></c:marker>`
		}
		w.printf(`<c:spPr><a:ln w="28575" cap="rnd">%s<a:round/></a:ln></c:spPr>%s`, colour, marker)
	case Scatter:
		w.printf(`<c:spPr>%s<a:ln w="19050"><a:noFill/></a:ln></c:spPr>%s`, colour, marker)
	case Pie:
		for i := range min(points, maxSlices) + spareSlices {
			w.printf(`<c:dPt><c:idx val="%d"/><c:bubble3D val="0"/><c:spPr>%s<a:ln w="19050">%s</a:ln></c:spPr></c:dPt>`, i, w.colour(i), white)
		}
		w.printf(`<c:dLbls><c:numFmt formatCode="0%%" sourceLinked="0"/><c:spPr><a:noFill/></c:spPr><c:dLblPos val="outEnd"/><c:showLegendKey val="0"/>` +
			`<c:showVal val="0"/><c:showCatName val="0"/><c:showSerName val="0"/><c:showPercent val="1"/><c:showBubbleSize val="0"/></c:dLbls>`)
	}
	labels, values := "cat", "val"
	if w.Kind == Scatter {
		labels, values = "xVal", "yVal"
	}
	switch {
	case w.categories == line{}:
	case w.read(w.categories.values).has(book.Text):
		w.reference(labels, w.categories.values, "str")
	default:
		w.reference(labels, w.categories.values, "num")
	}
	w.reference(values, l.values, "num")
	if w.Kind == Line || w.Kind == Scatter {
		w.printf(`<c:smooth val="0"/>`)
	}
	w.printf(`</c:ser>`)
}

func (w *writer) reference(element string, r formula.Range, kind string) {
	w.printf(`<c:%s><c:%sRef><c:f>%s</c:f>%s</c:%[2]sRef></c:%[1]s>`,
		element, kind, xmltree.Escape(formula.Absolute(w.book.Sheets[r.Sheet].Name, r.Area)), w.read(r).cache("c:", kind, ""))
}

// axis writes the one at the bottom, which has id 1, or the one at the left.
func (w *writer) axis(element string, id int, l line, titled bool, rest string) {
	side, turned, edge := "b", "", rule
	if id == 2 {
		side, turned, edge = "l", ` rot="-5400000" vert="horz"`, `<a:ln><a:noFill/></a:ln>`
	}
	w.printf(`<c:%s><c:axId val="%d"/><c:scaling><c:orientation val="minMax"/></c:scaling><c:delete val="0"/><c:axPos val="%s"/>`, element, id, side)
	if element == "valAx" {
		w.printf(`<c:majorGridlines><c:spPr>%s</c:spPr></c:majorGridlines>`, rule)
	}
	if titled {
		w.title(w.name(l), turned, `sz="1000" b="0"`)
	}
	w.printf(`<c:numFmt formatCode="%s" sourceLinked="1"/><c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="low"/>`+
		`<c:spPr>%s</c:spPr><c:crossAx val="%d"/><c:crosses val="autoZero"/>%s</c:%s>`, xmltree.Escape(w.read(l.values).code()), edge, 3-id, rest, element)
}
