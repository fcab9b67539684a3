package test

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// openDocument is a file of a kind, such as "text", with a body.
func openDocument(t *testing.T, kind, body string) string {
	t.Helper()
	var declarations string
	for _, prefix := range []string{"office", "text", "table", "drawing"} {
		declarations += ` xmlns:` + prefix + `="urn:oasis:names:tc:opendocument:xmlns:` + prefix + `:1.0"`
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	content, err := archive.Create("content.xml")
	rig.Must(t, err)
	_, err = io.WriteString(content, "<office:document-content"+declarations+"><office:body><office:"+kind+">"+body+"</office:"+kind+"></office:body></office:document-content>")
	rig.Must(t, err)
	rig.Must(t, archive.Close())
	return file.String()
}

func TestFormatsThatAreOnlyReadAreSearchedAndQueriedButNeverChanged(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	row := func(first, second string) string {
		return "<table:table-row><table:table-cell><text:p>" + first + "</text:p></table:table-cell><table:table-cell " + second + "/></table:table-row>"
	}
	files := map[string]string{
		".odt": openDocument(t, "text", "<text:p>zebra</text:p>"),
		".odp": openDocument(t, "presentation", "<drawing:page><drawing:rect><text:p>zebra</text:p></drawing:rect></drawing:page>"),
		".ods": openDocument(t, "spreadsheet", `<table:table table:name="Sheet1">`+row("animal", `office:value-type="string" office:string-value="legs"`)+
			row("zebra", `office:value-type="float" office:value="4"`)+row("hen", `table:formula="of:=[.B2]/2"`)+"</table:table>"),
		".xls": "<table><tr><td>animal<td>legs<tr><td>zebra<td>4<tr><td>hen<td>2</table>",
	}
	for template, like := range map[string]string{".dotx": ".docx", ".potx": ".pptx", ".xltx": ".xlsx"} {
		s.Call("write_file", rig.Args{"path": "a" + like, "content": "| animal | legs |\n|-|-|\n| zebra | 4 |\n| hen | 2 |"}).OK()
		files[template] = m.Get("a" + like)
	}
	for extension, content := range files {
		path := m.Put("p/a"+extension, content)
		s.Call("grep", rig.Args{"path": "p", "query": "zebra"}).OK().Has("a" + extension + ":")
		s.Call("write_file", rig.Args{"path": path, "content": "x", "mode": "overwrite"}).Fails("unsupported").Has("cannot write or edit")
		s.Call("write_file", rig.Args{"path": path, "content": "x", "mode": "append"}).Fails("unsupported")
		s.Call("edit_file", rig.Args{"path": path, "old_string": "zebra", "new_string": "x"}).Fails("unsupported").Has("cannot write or edit")
		if strings.Contains(".ods .xls .xltx", extension) {
			s.Call("query_table", rig.Args{"path": path, "sql": "select sum(legs) from Sheet1"}).OK().Has("| 6 |")
			s.Call("edit_sheet", rig.Args{"path": path, "cells": []rig.Args{{"cell": "A1", "value": "x"}}}).Fails("unsupported").Has("save it as .xlsx")
		}
		m.Holds("p/a"+extension, content)
	}
}

func TestMailIsReadDecodedAndChangedAsText(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	const source = "Subject: =?utf-8?Q?Caf=C3=A9?=\nX-Unsent: 1\n\nAt noon?\n"
	s.Call("write_file", rig.Args{"path": "a.eml", "content": source}).OK()
	s.Call("read_file", rig.Args{"path": "a.eml"}).OK().Has("Subject: Café", "At noon?").Lacks("X-Unsent")
	s.Call("read_file", rig.Args{"path": "a.eml", "encoding": "utf-8"}).OK().Has("X-Unsent")
	s.Call("write_file", rig.Args{"path": "a.eml", "content": "# Notes", "mode": "overwrite"}).Fails("unsupported")
	s.Call("edit_file", rig.Args{"path": "a.eml", "old_string": "noon", "new_string": "one"}).OK()
	s.Call("write_file", rig.Args{"path": "a.eml", "content": "Ann\n", "mode": "append"}).OK()
	s.Call("apply_patch", rig.Args{"patch": "--- a/a.eml\n+++ b/a.eml\n@@ -5 +5 @@\n-Ann\n+Bo\n"}).OK()
	m.Holds("a.eml", strings.Replace(source, "noon", "one", 1)+"Bo\n")
}
