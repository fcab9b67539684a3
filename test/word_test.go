package test

import (
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

func TestAWordDocumentIsRevisedAndUndone(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	s.Call("write_file", rig.Args{"path": "firm.docx", "content": "Old text."}).OK()
	s.Call("write_file", rig.Args{"path": "a.docx", "template": "firm.docx", "content": "[TOC]\n\n# Terms\n\n1. Pay in 30 days.\n2. Tax"}).OK().Has("page numbers")
	s.Call("edit_file", rig.Args{"path": "a.docx", "old_string": "30", "new_string": "45", "track_changes": true, "author": "Ada"}).OK().Has("tracked under the name Ada")

	before, insert := m.Get("a.docx"), rig.Args{"op": "insert_after", "at": "days", "text": "- Costs"}
	s.Call("edit_document", rig.Args{"path": "a.docx", "operations": []rig.Args{insert}, "dry_run": true}).OK().Has("dry run", "+2. Costs")
	s.Call("edit_document", rig.Args{"path": "a.docx", "operations": []rig.Args{insert, {"op": "delete", "at": "Old text"}}}).Fails("not_found").Has("operation 2")
	m.Holds("a.docx", before)
	edited := s.Call("edit_document", rig.Args{"path": "a.docx", "operations": []rig.Args{insert}, "track_changes": true}).OK()
	s.Call("read_file", rig.Args{"path": "a.docx"}).OK().Has("1. Pay in 45 days.", "3. Tax")
	s.Call("read_file", rig.Args{"path": "a.docx", "show_changes": true}).OK().Has("{-30-}{+45+}{by Ada}", "2. {+Costs+}{by Claude}")
	s.Call("undo", rig.Args{"id": edited.Find(`undo id (\w+)`)}).OK()
	m.Holds("a.docx", before)

	m.Put(".ssh/firm.docx", before)
	m.Put(".local/bin/a.docx", before)
	s.Call("write_file", rig.Args{"path": "b.docx", "content": "b", "template": ".ssh/firm.docx"}).Fails("refused")
	s.Call("edit_document", rig.Args{"path": ".local/bin/a.docx", "operations": []rig.Args{insert}, "dry_run": true}).Fails("refused")

	// An argument that a format would pass over is refused.
	s.Call("write_file", rig.Args{"path": "a.pptx", "content": "# a"}).OK()
	for _, name := range []string{"a.pptx", m.Put("a.txt", "a")} {
		s.Call("edit_file", rig.Args{"path": name, "old_string": "a", "new_string": "b", "track_changes": true}).Fails("invalid_argument")
		s.Call("read_file", rig.Args{"path": name, "show_changes": true}).Fails("invalid_argument")
	}
	for _, name := range []string{"b.xlsx", "b.txt"} {
		s.Call("write_file", rig.Args{"path": name, "content": "b", "template": "firm.docx"}).Fails("invalid_argument")
		m.Lacks(name)
	}
}
