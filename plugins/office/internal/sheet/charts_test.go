package sheet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/chart"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/compose"
	"github.com/paddock-mcp/paddock/sdk"
)

const chartPart = "xl/charts/chart1.xml"

func composed(t *testing.T, content string) parts {
	t.Helper()
	data, _, err := compose.Workbook(content, false)
	if err != nil {
		t.Fatal(err)
	}
	return unzip(t, string(data))
}

func budget(t *testing.T) parts {
	return composed(t, "Item,Plan,Actual\nRent,$10,$11\nR&D,$20,$19\nIT,$5,$6\n")
}

func (p parts) text(t *testing.T) string {
	t.Helper()
	e, err := read(t.Context(), nil, p.zip(), sdk.ReadRequest{Limit: 400})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(e.Lines, "\n")
}

func TestEachKindOfChartIsAddedBelowTheOthers(t *testing.T) {
	var args editArgs
	for _, kind := range []chart.Kind{chart.Bar, chart.Line, chart.Pie, chart.Scatter} {
		cells := map[bool]string{false: "A1:C4", true: "B:C"}[kind == chart.Scatter]
		args.Operations = append(args.Operations, operationArgs{Op: addChart, Range: cells, Chart: kind, Name: "<" + string(kind) + ">"})
	}
	r := budget(t).edited(t, args)
	opctest.Check(t, r.zip())
	shows(t, r.report, "bar chart of Plan, Actual at A6", "at A28", "pie chart of Plan at A50", "scatter chart of Actual", "only one series: Actual")
	shows(t, r.text(t), "<bar>", "| Plan | Actual |", "| R&D | 20 | 19 |", "<line>", "<pie>", "<scatter>", "Axes: Plan; Actual", "| 20 | 19 |")
	shows(t, r.parts["xl/drawings/drawing1.xml"], `id="2"`, `id="3"`, `id="4"`, `id="5"`)
}

func TestAChartFindsItsSeries(t *testing.T) {
	shows(t, composed(t, "Item,Jan,Feb,Mar\nRent,1,2,3\n").after(t, "add_chart A1:D2").parts[chartPart], "!$A$2<", "!$B$1:$D$1<", "!$B$2:$D$2<")
	shows(t, budget(t).after(t, "add_chart A1:A4,C1:C4").parts[chartPart], "<a:t>Actual<", "!$A$2:$A$4<", "!$C$2:$C$4<")
	shows(t, budget(t).after(t, "add_chart A1:D4", "D1 Gap", "D2=C2-B2").text(t), "[chart]", "| Rent | 10 | 11 | 1 |")
	shows(t, salesBook("", "").after(t, "add_chart T").parts[sales], "<drawing ", "<tableParts")

	args := steps("add_chart Sheet1!A1:B4")
	args.Sheet, args.AddSheet = "Board", true
	shows(t, budget(t).edited(t, args).text(t), "Sheet: Board", "| Rent | 10 |")
}

func TestChartsShowTheNewData(t *testing.T) {
	before := budget(t).after(t, "add_chart A1:C4", "C4=B4*2").parts
	for want, items := range map[string][]string{
		"| IT | 7 | 14 |":                     {"B4 7"},
		"| IT | 5 | 10 |\n| Tax | 1 |  |":     {"insert_rows 5", "A5 Tax", "B5 1"},
		"| Rent | 10 | 11 |\n| IT | 5 | 10 |": {"delete_rows 3"},
		"|  | Budget | Actual |":              {"insert_columns B", "C1 Budget"},
		"|  | Plan |\n| --- | --- |":          {"delete_columns C"},
	} {
		shows(t, before.after(t, items...).text(t), "[chart]", want)
	}
	if r := before.after(t, "F9 apart"); r.parts[chartPart] != before[chartPart] {
		t.Error("a chart changed whose data did not")
	}
}

func TestAChartFromAnotherProgramFollows(t *testing.T) {
	reference := func(role, f string) string {
		return fmt.Sprintf(`<c:%s><c:numRef><c:f>%s</c:f></c:numRef></c:%[1]s>`, role, f)
	}
	before := list().with(two, "drawing", drawnIn, "").with("x/drawing.xml", "chart", `c:chartSpace xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart"`,
		`<c:ser><c:dPt><c:idx val="2"/></c:dPt>`+reference("cat", "One!$A$2:$A$4")+reference("val", "One!$B$2:$B$4")+`</c:ser>`)
	shows(t, before.after(t, "insert_rows 3", "A3 new").parts["x/chart.xml"], `<c:idx val="3"/>`,
		`<c:strRef><c:f>One!$A$2:$A$5</c:f><c:strCache><c:ptCount val="4"/>`, "<c:v>new<", `<c:numCache>`, `<c:pt idx="2"><c:v>20<`)
}
