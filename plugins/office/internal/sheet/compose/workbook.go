package compose

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/literal"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/notes"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/sdk"
)

// The bounds on a column's width, in characters. Longer text wraps.
const minWidth, maxWidth = 9, 60

// Workbook gives the file for some content, and any remarks on how its cells were
// typed. With macros set it has the type of an .xlsm file, which Excel insists on
// for that name.
func Workbook(content string, macros bool) (data []byte, remarks string, err error) {
	src, err := parse(content)
	if err != nil {
		return nil, "", err
	}
	const main, stylesPart = "xl/workbook.xml", "xl/styles.xml"
	var (
		b     opc.Builder
		list  strings.Builder
		looks = styles{{}}
		noted notes.List
	)
	for i, s := range src.sheets {
		part := fmt.Sprintf("xl/worksheets/sheet%d.xml", i+1)
		xml, err := s.xml(s.notation(src.usual), &looks, func(ref a1.Ref, why literal.Remark, text string) {
			name := ref.String()
			if len(src.sheets) > 1 {
				name = s.name + "!" + name
			}
			noted.Add(string(why), notes.Quote(name, text))
		})
		if err != nil {
			return nil, "", err
		}
		b.AddXML(part, patch.ContentType("worksheet"), xml)
		fmt.Fprintf(&list, `<sheet name="%s" sheetId="%d" r:id="%s"/>`, book.Escape(s.name), i+1, b.Relate(main, "worksheet", part))
	}
	b.AddXML(stylesPart, patch.ContentType("styles"), looks.xml())
	b.Relate(main, "styles", stylesPart)

	contentType := patch.ContentType("sheet.main")
	if macros {
		contentType = "application/vnd.ms-excel.sheet.macroEnabled.main+xml"
	}
	b.AddXML(main, contentType, fmt.Sprintf(
		`<workbook xmlns="%s" xmlns:r="%s"><bookViews><workbookView/></bookViews><sheets>%s</sheets></workbook>`,
		patch.Namespace, opc.RelNamespace, list.String()))
	b.Relate("", "officeDocument", main)
	b.Describe(markdown.Properties{Title: src.title}, time.Now())
	data, err = b.Bytes()
	return data, noted.String(), err
}

func (s *sheet) notation(usual literal.Notation) literal.Notation {
	var e literal.Evidence
	for _, r := range s.rows {
		for _, text := range r.cells {
			e.Add(text)
		}
	}
	return e.Notation(usual)
}

func (s *sheet) xml(n literal.Notation, looks *styles, note func(a1.Ref, literal.Remark, string)) (string, error) {
	var (
		data   strings.Builder
		widths []float64
		frozen int
	)
	for i, r := range s.rows {
		if filled(r.cells) == 0 {
			continue
		}
		if err := s.checkSize(i); err != nil {
			return "", err
		}
		values := make([]literal.Literal, len(r.cells))
		for col, text := range r.cells {
			if values[col] = literal.Parse(text, n, numfmt.From1900); r.runs[col] != nil && !r.struck(col) {
				values[col] = literal.Literal{Value: book.Value{Kind: book.Text, Text: text}}
			}
		}
		if r.role == header && !slices.ContainsFunc(values, func(l literal.Literal) bool { return l.Kind == book.Text }) {
			r.role = body // The file has no header.
		}
		if r.role == header && frozen == 0 {
			frozen = i + 1
		}
		widths = append(widths, make([]float64, max(len(values)-len(widths), 0))...)

		fmt.Fprintf(&data, `<row r="%d">`, i+1)
		for col, v := range values {
			if v.Kind == book.None && r.role != header {
				continue
			}
			look := style{role: r.role, code: v.Code, struck: r.struck(col), right: r.role == header && s.numberBelow(i, col, n)}
			if r.role == header || r.role == body {
				width := textWidth(r.cells[col], v)
				widths[col] = max(widths[col], width)
				look.wrap = width > maxWidth || strings.Contains(v.Text, "\n")
			}
			ref := a1.Ref{Row: i + 1, Col: col + 1}
			if v.Remark != "" {
				note(ref, v.Remark, r.cells[col])
			}
			data.WriteString(patch.ValueXML(ref, looks.index(look), v.Value, r.runs[col]))
		}
		data.WriteString("</row>")
	}
	return sheetXML(data.String(), len(s.rows), widths, frozen), nil
}

func (s *sheet) checkSize(index int) error {
	cells := s.rows[index].cells
	if index >= a1.MaxRow || len(cells) > a1.MaxCol {
		return sdk.Errorf(sdk.TooLarge, "content: a sheet holds at most %d rows and %d columns", a1.MaxRow, a1.MaxCol)
	}
	if at := slices.IndexFunc(cells, func(text string) bool { return book.Length(text) > literal.MaxLength }); at >= 0 {
		return sdk.Errorf(sdk.TooLarge, "content: cell %s of sheet %q is longer than the %d characters that a cell holds",
			a1.Ref{Row: index + 1, Col: at + 1}, s.name, literal.MaxLength)
	}
	return nil
}

// numberBelow reports whether a header cell stands over a number, and so belongs on the right.
func (s *sheet) numberBelow(index, col int, n literal.Notation) bool {
	return index+1 < len(s.rows) && col < len(s.rows[index+1].cells) &&
		literal.Parse(s.rows[index+1].cells[col], n, numfmt.From1900).Kind == book.Number
}

// textWidth is the width of a column that shows the text on its own lines.
func textWidth(text string, l literal.Literal) float64 {
	const padding = 2.5
	if l.Kind != book.Text { // Widths are counted in digits, and a date may be shown longer than it was written.
		if strings.HasPrefix(l.Code, numfmt.Date) {
			text = l.Code
		}
		return float64(utf8.RuneCountInString(text)) + padding
	}
	widest := 0.0
	for line := range strings.Lines(text) {
		widest = max(widest, markdown.Width(line))
	}
	return 1.1*widest + padding
}

func sheetXML(data string, rows int, widths []float64, frozen int) string {
	var out strings.Builder
	last := a1.Ref{Row: min(max(rows, 1), a1.MaxRow), Col: max(len(widths), 1)}
	fmt.Fprintf(&out, `<worksheet xmlns="%s"><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr><dimension ref="%s"/>`,
		patch.Namespace, a1.Area{From: a1.Whole.From, To: last})
	if frozen > 0 {
		fmt.Fprintf(&out, `<sheetViews><sheetView workbookViewId="0">`+
			`<pane ySplit="%d" topLeftCell="A%d" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`, frozen, frozen+1)
	}
	if len(widths) > 0 {
		out.WriteString("<cols>")
		for i, width := range widths {
			fmt.Fprintf(&out, `<col min="%d" max="%[1]d" width="%g" customWidth="1"/>`, i+1, math.Ceil(min(max(width, minWidth), maxWidth)))
		}
		out.WriteString("</cols>")
	}
	out.WriteString("<sheetData>" + data + `</sheetData><pageSetup fitToHeight="0"/></worksheet>`)
	return out.String()
}
