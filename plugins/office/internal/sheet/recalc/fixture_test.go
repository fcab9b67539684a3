package recalc

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

const namespaces = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="` + opc.RelNamespace + `"`

// cells holds content by the name of its cell: a number, TRUE, an error, text (after
// ' if it looks like something else), =formula, or the XML of the cell from its
// attributes on. A formula has a saved result after →.
type cells map[string]string

// A fixture is a workbook whose sheets are named One, Two and so on.
type fixture struct {
	sheets   []cells
	hidden   []int  // rows of the first sheet
	frame    string // follows the first sheet's cells
	table    string // the content of the first sheet's table T, from its attributes on
	settings string // follows the list of sheets
	from1904 bool
}

func cellXML(ref a1.Ref, content string) string {
	_, notNumber := strconv.ParseFloat(content, 64)
	switch text, saved, _ := strings.Cut(content, "→"); {
	case strings.Contains(content, "</"), strings.Contains(content, "/>"):
	case content[0] == '=':
		content = "><f>" + book.Escape(text[1:]) + "</f><v>" + saved + "</v>"
	case notNumber == nil:
		content = "><v>" + content + "</v>"
	case content == "TRUE":
		content = ` t="b"><v>1</v>`
	case content[0] == '#':
		content = ` t="e"><f>` + content + "</f><v>" + content + "</v>"
	default:
		content = ` t="inlineStr"><is><t xml:space="preserve">` + book.Escape(strings.TrimPrefix(content, "'")) + "</t></is>"
	}
	return `<c r="` + ref.String() + `"` + content + "</c>"
}

func (f fixture) rows(sheet int) string {
	byRef := map[a1.Ref]string{}
	for name, content := range f.sheets[sheet] {
		ref, _ := a1.ParseRef(name)
		byRef[ref] = content
	}
	var xml strings.Builder
	row := 0
	for _, ref := range slices.SortedFunc(maps.Keys(byRef), a1.Ref.Compare) {
		if ref.Row != row {
			row = ref.Row
			fmt.Fprintf(&xml, `</row><row r="%d" hidden="%t">`, row, sheet == 0 && slices.Contains(f.hidden, row))
		}
		xml.WriteString(cellXML(ref, byRef[ref]))
	}
	return strings.TrimPrefix(xml.String()+"</row>", "</row>")
}

func (f fixture) zip() []byte { return f.parts().Zip() }

func (f fixture) parts() opctest.Parts {
	const main = "workbook.xml"
	parts := opctest.Parts{
		"_rels/.rels": opctest.Rels("r0 officeDocument xl/" + main),
		"[Content_Types].xml": `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Override PartName="/xl/` + main + `" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/></Types>`,
	}
	frames := [3]string{f.frame}
	if f.table != "" {
		frames[0] += `<tableParts><tablePart r:id="r0"/></tableParts>`
		parts["xl/_rels/worksheet0.xml.rels"] = opctest.Rels("r0 table table.xml")
		parts["xl/table.xml"] = `<table` + namespaces + ` id="1" name="T" displayName="T" ` + f.table + `</table>`
	}
	var list string
	var links []string
	for i := range f.sheets {
		name := fmt.Sprintf("worksheet%d.xml", i)
		links = append(links, fmt.Sprintf("r%d worksheet %s", i, name))
		list += fmt.Sprintf(`<sheet name="%s" sheetId="%d" r:id="r%d"/>`, []string{"One", "Two", "Three"}[i], i+1, i)
		parts["xl/"+name] = `<worksheet` + namespaces + `><sheetData>` + f.rows(i) + `</sheetData>` + frames[i] + `</worksheet>`
	}
	parts["xl/_rels/"+main+".rels"] = opctest.Rels(links...)
	parts["xl/"+main] = fmt.Sprintf(`<workbook%s><workbookPr date1904="%t"/><sheets>%s</sheets>%s</workbook>`, namespaces, f.from1904, list, f.settings)
	return parts
}

func open(t testing.TB, data []byte) (*book.Book, *formula.Scope) {
	t.Helper()
	b, err := book.Open(t.Context(), data)
	if err != nil {
		t.Fatal(err)
	}
	tables, err := b.Tables()
	if err != nil {
		t.Fatal(err)
	}
	return b, b.Scope(tables)
}

func place(name string) formula.Place {
	ref, _ := a1.ParseRef(name)
	return formula.Place{Ref: ref}
}

// contents reads edits of the first sheet: numbers and formulas, or "" to clear.
func contents(edits cells) map[formula.Place]Content {
	all := map[formula.Place]Content{}
	for name, content := range edits {
		c := Content{}
		if text, ok := strings.CutPrefix(content, "="); ok {
			c.Formula = text
		} else if content != "" {
			c.Value = book.Value{Kind: book.Number, Text: content}
		}
		all[place(name)] = c
	}
	return all
}

func (f fixture) after(t testing.TB, edits cells) Outcome {
	b, scope := open(t, f.zip())
	return After(t.Context(), b, scope, contents(edits))
}

func (f fixture) completed(t testing.TB) *book.Book {
	b, _ := open(t, f.zip())
	if err := Complete(t.Context(), b); err != nil {
		t.Fatal(err)
	}
	return b
}

// spelled writes a value as a formula would, and none as a question mark.
func spelled(v book.Value) string {
	switch x, _ := v.Float(); v.Kind {
	case book.None:
		return "?"
	case book.Number:
		return strconv.FormatFloat(x, 'g', 15, 64)
	case book.Text:
		return `"` + v.Text + `"`
	case book.Bool:
		return strings.ToUpper(strconv.FormatBool(v.Text == "1"))
	}
	return v.Text
}

// lines gives a file of testdata without its comments and blank lines.
func lines(t testing.TB, name string) []string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(strings.Split(string(data), "\n"), func(line string) bool { return line == "" || strings.HasPrefix(line, "# ") })
}

// ledger is what the formulas in testdata read. Columns A to H are the table T.
func ledger() fixture {
	f := fixture{
		sheets: []cells{{}, {"A1": "100", "A2": "word", "A3": "0.5"}, {"A1": "20", "A3": "7"}}, hidden: []int{4},
		table: `ref="A1:H9"><tableColumns count="8">`,
		settings: `<definedNames><definedName name="Amounts">One!$C$2:$C$9</definedName><definedName name="Twice">One!$E$3*2</definedName>` +
			`<definedName name="Loop">Loop+1</definedName></definedNames>`,
	}
	for row, line := range []string{
		"Name|Region|Amount|Day|Flow|Share|Step|Mixed bag",
		"Ann Lee|North|1100|46053|-1000|0.1|1|'12|TRUE|'",
		"bob ray|South|400|46081|300|0.25|2|#DIV/0!|5|'5",
		"Émile|north|350.5|46096|400||3|7.25||1",
		"Dan|North East|-20|46203|500|0.05|5|#N/A",
		"Eve ||n/a|46388|200|0|8|text",
		"Fay|South|400|46447|100|0.3|13|",
		"a*b|West|0|46812|150|0.15|21|-3",
		"Gus|South||47118|50|0.25|34|'2026-03-01",
	} {
		for col, content := range strings.Split(line, "|") {
			if content != "" {
				f.sheets[0][a1.Ref{Row: row + 1, Col: col + 1}.String()] = content
			}
			if row == 0 {
				f.table += fmt.Sprintf(`<tableColumn id="%d" name="%s"/>`, col+1, content)
			}
		}
	}
	f.table += "</tableColumns>"
	for n := 1; n <= 200; n++ {
		f.sheets[2][fmt.Sprint("C", n)] = fmt.Sprint([]string{"k", "K", ""}[n%3], n*n%13)
		f.sheets[2][fmt.Sprint("D", n)] = fmt.Sprint(float64(n*37%101) / 4)
		f.sheets[2][fmt.Sprint("E", n)] = fmt.Sprint(3 * n)
	}
	f.sheets[0]["L1"] = ` cm="1"><f t="array" ref="L1:L2">G2:G3*2</f>`
	return f
}
