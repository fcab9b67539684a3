package sheet

import (
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/guard"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

const (
	file       = "a.xlsx"
	namespaces = ` xmlns="` + patch.Namespace + `" xmlns:r="` + opc.RelNamespace + `"`
	// The styles of a fixture are General, the locale's date, money and a percentage.
	styleSheet = `<styleSheet` + namespaces + `><numFmts count="1"><numFmt numFmtId="164" formatCode="&quot;$&quot;#,##0.00"/></numFmts>` +
		`<cellXfs count="4"><xf/><xf numFmtId="14"/><xf numFmtId="164" fontId="1"/><xf numFmtId="9"/></cellXfs></styleSheet>`
)

// parts is a package, by part name.
type parts map[string]string

// workbook has sheets named One, Two and Three, given their rows. Their parts are
// numbered against their order, and the main part is not where Excel puts it.
func workbook(rows ...string) parts {
	p := parts{
		"[Content_Types].xml": `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"></Types>`,
		"x/styles.xml":        styleSheet,
	}
	p.relate("", "officeDocument", "x/book.xml")
	p.relate("x/book.xml", "styles", "styles.xml")
	var list string
	for i, data := range rows {
		name := fmt.Sprintf("s%d.xml", len(rows)-i)
		p["x/"+name] = `<worksheet` + namespaces + `><dimension ref="A1"/><sheetData>` + data + `</sheetData></worksheet>`
		list += fmt.Sprintf(`<sheet name="%s" sheetId="%d" r:id="%s"/>`, []string{"One", "Two", "Three"}[i], i+1, p.relate("x/book.xml", "worksheet", name))
	}
	p["x/book.xml"] = `<workbook` + namespaces + `><sheets>` + list + `</sheets></workbook>`
	return p
}

func (p parts) relate(from, kind, target string) (id string) {
	name := opc.RelsPart(from)
	if p[name] == "" {
		p[name] = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"></Relationships>`
	}
	id = fmt.Sprint("rId", strings.Count(p[name], "Id=")+1)
	p.insert(name, "</Relationships>", fmt.Sprintf(`<Relationship Id="%s" Type="%s/%s" Target="%s"/>`, id, opc.RelNamespace, kind, target))
	return id
}

// insert puts xml in a part, before the first occurrence of a mark.
func (p parts) insert(name, mark, xml string) parts {
	p[name] = strings.Replace(p[name], mark, xml+mark, 1)
	return p
}

// with adds a part of the workbook, given the content of its root element.
func (p parts) with(from, kind, root, content string) parts {
	p.relate(from, kind, kind+".xml")
	name, _, _ := strings.Cut(root, " ")
	p["x/"+kind+".xml"] = "<" + root + namespaces + ">" + content + "</" + name + ">"
	return p
}

func (p parts) zip() []byte { return opctest.Parts(p).Zip() }

// unzip fails the test unless every part is well-formed XML.
func unzip(t *testing.T, data string) parts {
	t.Helper()
	p := parts(opctest.Unzip(t, []byte(data)))
	for name, content := range p {
		if err := xml.Unmarshal([]byte(content), new(struct{})); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, content)
		}
	}
	return p
}

// row is a row with a cell from column A on for each item: a number, or
// "formula→result".
func row(n int, items ...string) string {
	xml := fmt.Sprintf(`<row r="%d">`, n)
	for i, item := range items {
		content := "<v>" + item + "</v>"
		if f, v, ok := strings.Cut(item, "→"); ok {
			content = "<f>" + f + "</f><v>" + v + "</v>"
		}
		xml += fmt.Sprintf(`<c r="%c%d">%s</c>`, 'A'+i, n, content)
	}
	return xml + "</row>"
}

type client struct {
	*sdktest.Client
	t testing.TB
}

func start(t testing.TB, p parts) client {
	t.Helper()
	return client{sdktest.Start(t, &sdk.Plugin{
		Name: "office", Needs: sdk.Needs{Write: true},
		Tools: []sdk.Tool{EditTool(guard.Process)}, Formats: []sdk.Format{Format(cache.New(1 << 30))},
	}, sdktest.Files{file: string(p.zip())}), t}
}

func (c client) text(r sdk.ReadRequest) string {
	c.t.Helper()
	r.Path = file
	e, err := c.Read(r)
	if err != nil {
		c.t.Fatal(err)
	}
	return strings.Join(e.Lines, "\n")
}

// edit takes cells as "A1 text" for a value, and "A1=formula".
func (c client) edit(args sdktest.Args, cells ...string) (string, error) {
	var list []sdktest.Args
	for _, cell := range cells {
		at := strings.IndexAny(cell, " =")
		list = append(list, sdktest.Args{"cell": cell[:at], map[byte]string{' ': "value", '=': "formula"}[cell[at]]: cell[at+1:]})
	}
	all := sdktest.Args{"path": file, "cells": list}
	maps.Copy(all, args)
	result, err := c.Call("edit_sheet", all)
	return result.Text, err
}

func (c client) set(cells ...string) string {
	c.t.Helper()
	report, err := c.edit(nil, cells...)
	if err != nil {
		c.t.Fatal(err)
	}
	return report
}

// shows checks that the pieces occur in order.
func shows(t testing.TB, text string, pieces ...string) {
	t.Helper()
	rest := text
	for _, piece := range pieces {
		var found bool
		if _, rest, found = strings.Cut(rest, piece); !found {
			t.Fatalf("%q is missing or out of order in\n%.2000s", piece, text)
		}
	}
}

func lacks(t *testing.T, text string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if strings.Contains(text, piece) {
			t.Errorf("%q should not be in\n%.2000s", piece, text)
		}
	}
}

func fails(t *testing.T, err error, code sdk.Code, words string) {
	t.Helper()
	if !errors.Is(err, code) || !strings.Contains(sdk.AsError(err).Text(), words) {
		t.Errorf("got %v; want %s with %q", err, code, words)
	}
}
