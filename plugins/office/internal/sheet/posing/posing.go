// Package posing reads the text files that banks, shops and other programs export
// under the extension .xls, and that Excel opens all the same: tables in HTML, the
// XML of Excel 2003, and CSV or TSV.
package posing

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/htmltext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/delimited"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/charset"
)

// Is reports whether data is text that could be a table.
func Is(data []byte) bool {
	_, bom := charset.FromBOM(data)
	start := data[:min(len(data), 8<<10)]
	return len(data) > 0 && (bom > 0 || !bytes.ContainsFunc(start, func(r rune) bool { return r < '\t' })) &&
		!bytes.HasPrefix(data, []byte("%PDF-")) && !bytes.HasPrefix(data, []byte(`{\rtf`))
}

var htmlTable = regexp.MustCompile(`(?i)<table[\s>]`)

// Open gives the file's tables as sheets. Their cells hold text, as it is written,
// unless the file says that they are numbers.
func Open(ctx context.Context, data []byte) (*book.Book, error) {
	e, bom := charset.FromBOM(data)
	if bom == 0 {
		e, _, _ = charset.Detect(bytes.NewReader(data)) // Reading from memory does not fail.
	}
	text := string(e.Decode(data[bom:]))
	b := book.NewBuilder(ctx)
	var err error
	switch marked := strings.HasPrefix(strings.TrimSpace(text), "<"); {
	case marked && strings.Contains(text, "urn:schemas-microsoft-com:office:spreadsheet") && strings.Contains(text, "Worksheet"):
		err = readXML(b, text)
	case marked && htmlTable.MatchString(text):
		err = readHTML(b, text)
	case marked, strings.HasPrefix(text, "MIME-Version:"):
		return nil, sdk.Errorf(sdk.Unsupported, "the file is not an Excel workbook: it is a web page or XML, with no table that can be read").
			WithHint("copy it to a name that ends in .txt, and use that")
	default:
		var rows [][]string
		if rows, _, err = delimited.Parse(text); err == nil {
			err = addSheet(b, 1, rows)
		}
	}
	if err != nil && sdk.AsError(err).Code != sdk.TooLarge && ctx.Err() == nil {
		return nil, sdk.Errorf(sdk.Unsupported, "the file is text, not a binary workbook, and its table is damaged: %v", err).
			WithHint("copy it to a name that ends in .txt, and use that")
	}
	return b.Book(numfmt.From1900), err
}

func readHTML(b *book.Builder, page string) error {
	tables, err := htmltext.Tables(page)
	for i := 0; i < len(tables) && err == nil; i++ {
		err = addSheet(b, i+1, tables[i])
	}
	return err
}

func addSheet(b *book.Builder, number int, rows [][]string) error {
	sheet := b.AddSheet(fmt.Sprint("Sheet", number), false)
	for row, cells := range rows {
		for col, text := range cells {
			if err := b.Set(sheet, a1.Ref{Row: row + 1, Col: col + 1}, book.Content{Value: book.Value{Kind: book.Text, Text: b.Keep(text)}}); err != nil {
				return err
			}
		}
	}
	return nil
}

func readXML(b *book.Builder, source string) error {
	root, err := xmltree.Parse(source)
	if err != nil {
		return err
	}
	// Its namespace has no conventional prefix.
	for worksheet := range root.All("?:Worksheet") {
		sheet, at := b.AddSheet(worksheet.Attr("Name"), false), a1.Ref{}
		for row := range worksheet.Child("?:Table").All("?:Row") {
			at = a1.Ref{Row: row.Int("Index", at.Row+1)}
			for cell := range row.All("?:Cell") {
				at.Col = cell.Int("Index", at.Col+1)
				if err := b.Set(sheet, at, book.Content{Value: value(b, cell.Child("?:Data"))}); err != nil {
					return err
				}
				at.Col += cell.Int("MergeAcross", 0)
			}
			at.Row += row.Int("Span", 0)
		}
	}
	return nil
}

func value(b *book.Builder, data *xmltree.Node) book.Value {
	text := data.Text()
	switch data.Attr("Type") {
	case "Number":
		if x, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
			return book.NumberValue(x)
		}
	case "Boolean":
		return book.BoolValue(text == "1")
	case "Error":
		return book.Value{Kind: book.Error, Text: b.Keep(text)}
	case "DateTime": // such as 2024-03-09T00:00:00.000; a time alone is on the day before 1900
		text = strings.TrimPrefix(strings.Replace(strings.TrimSuffix(text, ".000"), "T", " ", 1), "1899-12-31 ")
		text = strings.TrimSuffix(text, " 00:00:00")
	}
	return book.Value{Kind: book.Text, Text: b.Keep(text)}
}
