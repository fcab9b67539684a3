package posing_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/posing"
	"github.com/paddock-mcp/paddock/sdk"
)

var exports = []string{
	"Name\tDay\tSum\r\nM\xfcller und S\xf6hne\t2024-03-09\t12.5\r\n",
	"\uFEFFName;Day;Sum\nMüller und Söhne;2024-03-09;12.5\n",
	"<html><body><table>\n<tr><th>Name<th>Day<th>Sum<tr><td> M&uuml;ller\n und <b>Söhne</b><td>2024-03-09<td>12.5</table>",
	`<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Worksheet ss:Name="S"><Table><Row><Cell><Data>Name</Data></Cell><Cell><Data>Day</Data></Cell><Cell ss:Index="3"><Data>Sum</Data></Cell></Row>
<Row><Cell><Data>Müller und Söhne</Data></Cell><Cell><Data ss:Type="DateTime">2024-03-09T00:00:00.000</Data></Cell>
<Cell><Data ss:Type="Number">12.50</Data></Cell></Row></Table></Worksheet></Workbook>`,
}

func TestEachKindOfExportGivesTheSameCells(t *testing.T) {
	for _, export := range exports {
		b, err := posing.Open(t.Context(), []byte(export))
		if err != nil || !posing.Is([]byte(export)) {
			t.Fatalf("%.30q: %v", export, err)
		}
		var cells []string
		for ref, c := range b.Sheets[0].Cells(a1.Whole) {
			cells = append(cells, ref.String()+":"+c.Value().Text)
		}
		if got := strings.Join(cells, " "); got != "A1:Name B1:Day C1:Sum A2:Müller und Söhne B2:2024-03-09 C2:12.5" {
			t.Errorf("%.30q: got %s", export, got)
		}
	}
}

func FuzzOpen(f *testing.F) {
	for _, export := range exports {
		f.Add([]byte(export))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := posing.Open(t.Context(), data); err != nil && !errors.Is(err, sdk.Unsupported) && !errors.Is(err, sdk.TooLarge) {
			t.Errorf("an error without a cause: %v", err)
		}
	})
}
