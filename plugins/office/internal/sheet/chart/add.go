package chart

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Lengths in a drawing, where a point is 12,700 units.
const (
	perPoint      = 12_700
	width, height = 440 * perPoint, 255 * perPoint
)

// shortSheet is how many rows may stand above a chart, if it is to show with them on a screen or a page.
const shortSheet = 25

// Added describes a new chart.
type Added struct {
	At      a1.Ref   // its top left corner
	Series  []string // by name
	LeftOut []string // what the range has besides
}

// Add draws a chart on a sheet, where it hides nothing. A patch can add only one.
func Add(p *patch.Patch, sheet *book.Sheet, spec Spec) (Added, error) {
	plot, err := newPlot(p.Book, spec)
	if err != nil {
		return Added{}, err
	}
	if plot.Title == "" && len(plot.series) == 1 {
		plot.Title = plot.name(plot.series[0])
	}
	drawing, err := drawingOf(p, sheet)
	if err != nil {
		return Added{}, err
	}
	w := writer{plot: plot, patch: p}
	_, id := p.AddPart(drawing.Name, "chart", "charts/chart1.xml", "application/vnd.openxmlformats-officedocument.drawingml.chart+xml", w.chartSpace())

	added := Added{At: freePlace(sheet, drawing.Root)}
	p.Edit(drawing, drawing.Root.Append(anchor(p, drawing.Root, added.At, id, plot.Title)))
	for _, l := range plot.series {
		added.Series = append(added.Series, plot.name(l))
	}
	for _, l := range plot.leftOut {
		added.LeftOut = append(added.LeftOut, plot.name(l))
	}
	return added, nil
}

// afterDrawing are the elements of a sheet that the schema puts behind its drawing.
var afterDrawing = []string{
	"legacyDrawing", "legacyDrawingHF", "drawingHF", "picture", "oleObjects", "controls", "AlternateContent", "webPublishItems", "tableParts", "extLst",
}

// drawingOf gives the part with a sheet's charts and pictures, which it adds if need be.
func drawingOf(p *patch.Patch, sheet *book.Sheet) (part patch.Part, err error) {
	rels, err := p.Draft.Rels(sheet.Part)
	if err != nil {
		return part, err
	}
	old := sheet.Frame.Child("x:drawing")
	if part.Name = rels.ByID(old.Rel("id")).Target; p.Draft.Size(part.Name) == 0 {
		var id string
		part.Name, id = p.AddPart(sheet.Part, "drawing", "drawings/drawing1.xml", "application/vnd.openxmlformats-officedocument.drawing+xml",
			`<xdr:wsDr xmlns:xdr="`+p.Namespace("drawingml/spreadsheetDrawing")+`"></xdr:wsDr>`)
		link := fmt.Sprintf(`<%s xmlns:r="%s" r:id="%s"/>`, sheet.Frame.Qualify("drawing"), p.Namespace("officeDocument/relationships"), id)
		next := sheet.Frame.Child("x:sheetData")
		for next != nil && next != old && !slices.Contains(afterDrawing, next.Local()) {
			next = next.Next()
		}
		switch next {
		case nil:
			p.Edit(patch.Frame(sheet), sheet.Frame.Append(link))
		case old:
			p.Edit(patch.Frame(sheet), old.Replace(link))
		default:
			p.Edit(patch.Frame(sheet), next.Before(link))
		}
	}
	part.Root, err = p.Draft.Parse(part.Name)
	return part, err
}

// freePlace is below a short sheet and beside a long one, and there below the other drawings.
func freePlace(sheet *book.Sheet, drawing *xmltree.Node) a1.Ref {
	var used a1.Area
	for ref := range sheet.Cells(a1.Whole) {
		used = used.Union(ref.Area())
	}
	for _, a := range sheet.Merged() {
		used = used.Union(a)
	}
	at := a1.Ref{Row: used.To.Row + 2, Col: 1}
	if used.To.Row > shortSheet {
		at = a1.Ref{Row: 2, Col: min(used.To.Col+2, a1.MaxCol)}
	}
	rowHeight, err := strconv.ParseFloat(sheet.Frame.Child("x:sheetFormatPr").Attr("defaultRowHeight"), 64)
	if err != nil || rowHeight < 1 {
		rowHeight = 12.75 // the least that a program takes by itself
	}
	number := func(n *xmltree.Node, name string) int {
		value, _ := strconv.Atoi(strings.TrimSpace(n.Child(name).Text())) // What is no number counts as 0.
		return value
	}
	for from := range drawing.Descendants("xdr:from") {
		bottom := number(from, "xdr:row") + 1 + int(float64(from.Next().Int("cy", 0))/perPoint/rowHeight)
		if to := from.Next(); to.Local() == "to" {
			if bottom = number(to, "xdr:row") + 1; number(to, "xdr:col")+1 < at.Col {
				continue
			}
		}
		at.Row = max(at.Row, bottom+2)
	}
	for len(sheet.RowsIn(at.Area())) > 0 && sheet.RowsIn(at.Area())[0].Hidden {
		at.Row++
	}
	at.Row = min(at.Row, a1.MaxRow)
	return at
}

func anchor(p *patch.Patch, drawing *xmltree.Node, at a1.Ref, chartID, title string) string {
	id := 2
	for n := range drawing.Descendants("xdr:cNvPr") {
		id = max(id, n.Int("id", 0)+1)
	}
	return fmt.Sprintf(strings.ReplaceAll(`<~oneCellAnchor><~from><~col>%d</~col><~colOff>0</~colOff><~row>%d</~row><~rowOff>0</~rowOff></~from>`+
		`<~ext cx="%d" cy="%d"/><~graphicFrame macro=""><~nvGraphicFramePr><~cNvPr id="%d" name="Chart %d" descr="%s"/><~cNvGraphicFramePr/></~nvGraphicFramePr>`+
		`<~xfrm xmlns:a="%[8]s"><a:off x="0" y="0"/><a:ext cx="0" cy="0"/></~xfrm><a:graphic xmlns:a="%[8]s"><a:graphicData uri="%[9]s">`+
		`<c:chart xmlns:c="%[9]s" xmlns:r="%s" r:id="%s"/></a:graphicData></a:graphic></~graphicFrame><~clientData/></~oneCellAnchor>`, "~", drawing.Qualify("")),
		at.Col-1, at.Row-1, width, height, id, id-1, xmltree.Escape(title),
		p.Namespace("drawingml/main"), p.Namespace("drawingml/chart"), p.Namespace("officeDocument/relationships"), chartID)
}
