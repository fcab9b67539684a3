package test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/japanese"

	"github.com/paddock-mcp/paddock/test/rig"
)

func TestAShiftJISFileReadsTheSameInEveryReply(t *testing.T) {
	t.Parallel()
	const line = "明日の会議は午前十時から第二会議室で行います。ソフトの表を持ってきてください。"
	stored, err := japanese.ShiftJIS.NewEncoder().String("path=a\\b\n" + line + "\n")
	rig.Must(t, err)
	m := rig.New(t)
	path := m.Put("p/notes.txt", stored)
	s := m.Start()

	s.Call("read_file", rig.Args{"path": path}).OK().Has("encoding guessed: Shift_JIS", line)
	s.Call("grep", rig.Args{"path": "p", "query": "会議室"}).OK().Has(":2:" + line)
	edit := s.Call("edit_file", rig.Args{"path": path, "old_string": `\`, "new_string": "/", "replace_all": true}).OK().Has(line)
	m.Holds("p/notes.txt", strings.Replace(stored, `a\b`, "a/b", 1))
	s.Call("history", rig.Args{"id": edit.Find(`undo id ([\w-]+)`)}).OK().Has("+path=a/b\n " + line)
}
