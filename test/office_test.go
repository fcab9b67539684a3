package test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

func TestOfficeFormatsAreWrittenEditedAndUndone(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	for _, name := range []string{"p/a.DOCX", "p/a.pptx"} {
		s.Call("write_file", rig.Args{"path": name, "content": "## Terms\n\nnet **14** days", "make_dirs": true}).OK()
		s.Call("edit_file", rig.Args{"path": name, "old_string": "net 14 days", "new_string": "R&D <7> days"}).OK()
		s.Call("read_file", rig.Args{"path": name}).OK().Has("Terms", "R&D <7> days")
	}

	book := rig.Args{"path": "p/a.xlsx"}
	s.Call("write_file", rig.Args{"path": "p/a.xlsx", "content": "item;cost\ntea;1,5\n"}).OK()
	before := m.Get("p/a.xlsx")
	s.Call("read_file", book).OK().Has("lines 1-6 of 6", "| 2 | tea | 1.5 |")
	s.Call("edit_file", rig.Args{"path": "p/a.xlsx", "old_string": "tea", "new_string": "x"}).Fails("unsupported").Has("edit_sheet")
	s.Call("edit_sheet", rig.Args{"path": m.Put("p/a.csv", "tea"), "cells": []rig.Args{{"cell": "A1", "value": "x"}}}).Fails("unsupported").Has("edit_file")
	edited := s.Call("edit_sheet", rig.Args{"path": "p/a.xlsx", "cells": []rig.Args{
		{"cell": "B2", "value": 4}, {"cell": "B3", "formula": "=B2*2"},
	}}).OK().Has("B3 = 8")
	s.Call("read_file", book).OK().Has("| 2 | tea | 4 |", "| 3 |  | 8 |")
	s.Call("undo", rig.Args{"id": edited.Find(`undo id (\w+)`)}).OK()
	m.Holds("p/a.xlsx", before)
	s.Call("read_file", book).OK().Has("| 2 | tea | 1.5 |")
}

func TestOfficeTakesBackWhatItShows(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Start()
	for _, name := range []string{"a.docx", "a.pptx"} {
		content := "## Terms\n\n1. Rent\n2. Interest\n3. Tax\n\n| file | size |\n|-|-|\n| __init__.py | 10*20*30 |\n\n\\## Not a heading"
		s.Call("write_file", rig.Args{"path": name, "content": content}).OK()
		s.Call("edit_file", rig.Args{"path": name, "old_string": "2. Interest", "new_string": ""}).OK()
		s.Call("edit_file", rig.Args{"path": name, "old_string": "| __init__.py | 10*20*30 |", "new_string": "| __init__.py | ~~10~~ 5 |"}).OK()
		s.Call("read_file", rig.Args{"path": name}).OK().Has("2. Tax", "| __init__.py | ~~10~~ 5 |", `\## Not a heading`)
	}
}

func TestOfficeCompilesItsPDFEngineInsideTheFence(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	s.Call("write_file", rig.Args{"path": "a.pdf", "content": "# Zürich"}).OK()
	s.Call("edit_pdf", rig.Args{"path": "a.pdf", "pages": "1,1", "output": "b.pdf"}).OK().Has("undo id")
	s.Call("read_file", rig.Args{"path": "b.pdf", "pages": "2"}).OK().Has("## Page 2", "Zürich")

	compiled, err := filepath.Glob(m.Path(".local/state/paddock/plugins/office/cache/pdfium/*/*"))
	if err != nil || len(compiled) == 0 {
		t.Fatalf("no compiled code in the plugin's cache: %v", err)
	}
	s.Call("write_file", rig.Args{"path": compiled[0], "content": "x", "mode": "overwrite"}).Fails("refused")
}

func TestOfficeObeysTheFence(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	s.Call("write_file", rig.Args{"path": "a.xlsx", "content": "a"}).OK()
	s.Call("write_file", rig.Args{"path": "a.pdf", "content": "a"}).OK()
	book := m.Get("a.xlsx")
	m.Put(".ssh/a.pdf", m.Get("a.pdf"))
	m.Put(".local/bin/a.xlsx", book)

	s.Call("read_file", rig.Args{"path": ".ssh/a.pdf"}).Fails("refused")
	s.Call("edit_pdf", rig.Args{"path": "a.pdf", "append": []string{".ssh/a.pdf"}}).Fails("refused")
	s.Call("write_file", rig.Args{"path": "b.pdf", "content": "![](.ssh/a.pdf)"}).Fails("refused")
	s.Call("edit_sheet", rig.Args{"path": ".local/bin/a.xlsx", "cells": []rig.Args{{"cell": "A1", "value": "b"}}}).Fails("refused")
	m.Holds(".local/bin/a.xlsx", book)
	m.Lacks("b.pdf")

	rig.Must(t, syscall.Mkfifo(m.Path("pipe.xlsx"), 0o600))
	s.Call("read_file", rig.Args{"path": "pipe.xlsx"}).Fails("unsupported")
}

func TestOfficeFindsTheMachinesFontsInsideTheFence(t *testing.T) {
	t.Parallel()
	reply := rig.New(t).Start().Call("write_file", rig.Args{"path": "a.pdf", "content": "季度报告 ✅"})
	if reply.Code() == "unsupported" && os.Getenv("CI") != "true" {
		t.Skip(reply.Text)
	}
	reply.OK()
}
