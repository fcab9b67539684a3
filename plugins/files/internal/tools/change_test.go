package tools

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/paddock-mcp/paddock/plugins/files/internal/patch"
	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
	"github.com/paddock-mcp/paddock/sdk"
)

func TestWriteFile(t *testing.T) {
	const old = "it\x92s the end of the day\n"
	late := numbered(2500) + old
	h := start(t, files{"wide": "\xff\xfea\x00", "old": old, "late": late})
	h.fails("write_file", args{"path": "new/deep/a", "content": "1"}, sdk.NotFound, "no folder ~/new\n", "make_dirs")
	h.replies("write_file", args{"path": "new/deep/a", "content": "1", "make_dirs": true}, "created ~/new/deep/a (1 byte)")
	h.replies("write_file", args{"path": "new/deep/a", "content": "22", "mode": "overwrite"}, "replaced ~/new/deep/a (2 bytes)")
	h.replies("write_file", args{"path": "new/deep/a", "content": "3", "mode": "append"}, "appended 1 byte to ~/new/deep/a")
	h.holds("new/deep/a", "223")
	h.fails("write_file", args{"path": "new", "content": "", "mode": "overwrite"}, sdk.InvalidArgument, "folder")
	h.fails("write_file", args{"path": "new", "content": ""}, sdk.AlreadyExists, "is a folder")

	for name, want := range map[string]string{"wide": "\xff\xfea\x00\xe9\x00", "old": old + "\xe9", "late": late + "\xe9"} {
		h.ok("write_file", args{"path": name, "content": "é", "mode": "append"})
		h.holds(name, want)
	}
}

func TestWriteFilesIsAllOrNothing(t *testing.T) {
	h := start(t, files{"old": "old"})
	list := []args{{"path": "old", "content": "1"}, {"path": "src/new", "content": "2"}}
	h.fails("write_files", args{"mode": "overwrite", "files": append(list, args{"path": "old/under", "content": ""})},
		sdk.NotFound, "~/old: not a directory", "nothing was changed")
	h.fails("write_files", args{"mode": "overwrite", "files": append(list, args{"path": "./old", "content": ""})}, sdk.InvalidArgument, "twice")
	h.replies("write_files", args{"mode": "overwrite", "files": list}, "replaced ~/old (1 byte)\ncreated ~/src/new (1 byte)")
	h.holds("src/new", "2")
}

func TestNothingIsReplacedUnasked(t *testing.T) {
	h := start(t, files{"log.md": "mine", "other": "other", "dir/x": ""})
	h.fails("write_file", args{"path": "log.md", "content": "x"}, sdk.AlreadyExists, "mode=overwrite")
	h.fails("write_files", args{"files": []args{{"path": "a", "content": ""}, {"path": "log.md", "content": ""}}}, sdk.AlreadyExists, "~/log.md")
	h.fails("apply_patch", args{"patch": "--- /dev/null\n+++ b/log.md\n@@ -0,0 +1 @@\n+x\n"}, sdk.AlreadyExists)
	h.fails("apply_patch", args{"patch": "diff --git a/other b/log.md\nrename from other\nrename to log.md\n"}, sdk.AlreadyExists)
	h.fails("move_path", args{"from": "other", "to": "log.md"}, sdk.AlreadyExists)
	h.fails("move_path", args{"from": "other", "to": "dir"}, sdk.AlreadyExists, "to=~/dir/other")
	h.fails("copy_path", args{"from": "other", "to": "log.md"}, sdk.AlreadyExists)
	h.fails("copy_path", args{"from": "other", "to": "dir"}, sdk.AlreadyExists, "to=~/dir/other")
	h.fails("mkdir", args{"path": "log.md"}, sdk.AlreadyExists)
}

func TestEditFile(t *testing.T) {
	h := start(t, files{"a": numbered(100)})
	const hunk = "\n@@ -47,7 +47,7 @@\n row 47\n row 48\n row 49\n-row 50\n+fifty\n row 51\n row 52\n row 53"
	h.replies("edit_file", args{"path": "a", "old_string": "row 50", "new_string": "fifty", "dry_run": true}, "dry run: would edit ~/a"+hunk)
	h.holds("a", numbered(100))
	h.replies("edit_file", args{"path": "a", "edits": []args{
		{"old_string": "row 50", "new_string": "half"}, {"old_string": "half", "new_string": "fifty"},
	}}, "edited ~/a"+hunk)
	h.holds("a", strings.Replace(numbered(100), "row 50", "fifty", 1))
	h.mentions(h.ok("edit_file", args{"path": "a", "old_string": "fifty", "new_string": "fifty"}), "unchanged")

	h.Limits.MaxOutputChars = 1000
	h.mentions(h.ok("edit_file", args{"path": "a", "old_string": "row", "new_string": "line", "replace_all": true}), "did not fit")
}

func TestAFailedEditSaysWhatToSendInstead(t *testing.T) {
	h := start(t, files{"a": "x = 1\n\treturn total\nit’s ready\nx = 1\n", "old": "caf\xe9"})
	edit := func(old, replacement string) args {
		return args{"path": "a", "old_string": old, "new_string": replacement}
	}
	h.fails("edit_file", edit("    return total", ""), sdk.NotFound, "{-    -}{+\t+}return total", "Line 2 has a tab")
	h.fails("edit_file", edit("it's ready", ""), sdk.NotFound, "Line 3 has a curly quote")
	h.fails("edit_file", edit("3\tit’s ready", ""), sdk.NotFound, "without the line numbers")
	h.fails("edit_file", edit("return sum", "return total"), sdk.NotFound, "already")
	h.fails("edit_file", edit("x = 1", ""), sdk.Conflict, "2 times, on lines 1, 4", "replace_all")
	h.fails("edit_file", edit("", "x"), sdk.InvalidArgument, "empty")
	h.fails("edit_file", args{"path": "a", "old_string": "total"}, sdk.InvalidArgument, "new_string")
	h.fails("edit_file", args{"path": "a"}, sdk.InvalidArgument, "edits")
	h.fails("edit_file", args{"path": "old", "old_string": "caf", "new_string": "→", "encoding": "cp1252"}, sdk.InvalidArgument, "Windows-1252", "→")
	h.fails("edit_file", args{"path": "a", "edits": []args{
		{"old_string": "total", "new_string": "sum"}, {"old_string": "total", "new_string": "x"},
	}}, sdk.NotFound, "edit 2 of 2")
}

func TestAnEditGoesThroughLinks(t *testing.T) {
	h := start(t, files{"real": "old"})
	must(t, os.Symlink("real", h.Path("soft")))
	must(t, os.Link(h.Path("real"), h.Path("hard")))
	h.ok("edit_file", args{"path": "soft", "old_string": "old", "new_string": "new"})
	h.holds("hard", "new")
	h.mentions(h.ok("stat", args{"path": "soft"}), `"type":"file","size":3`, `"link":"real"`)
	h.mentions(h.ok("delete_path", args{"path": "soft"}), "the link")
	h.holds("real", "new")
}

func TestParallelEditsAllLand(t *testing.T) {
	h := start(t, files{"a": numbered(9)})
	var wg sync.WaitGroup
	for n := 1; n <= 9; n++ {
		wg.Go(func() {
			if _, err := h.Call("edit_file", args{"path": "a", "old_string": fmt.Sprint("row ", n), "new_string": fmt.Sprint("new ", n)}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	h.holds("a", strings.ReplaceAll(numbered(9), "row", "new"))
}

func TestTheDiffOfAnEditIsATruePatch(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "\n", "c"}), 0, 12)
	rapid.Check(t, func(t *rapid.T) {
		part := func(name string) string { return strings.Join(lines.Draw(t, name), "") }
		head, tail := part("head"), part("tail")
		before, after := head+part("old")+tail, head+part("new")+tail
		if before == after {
			return
		}
		shown := diff(before, after, 1<<20)
		parsed, err := patch.Parse("--- a\n+++ a\n" + shown)
		must(t, err)
		doc, err := text.Parse([]byte(before), nil)
		must(t, err)
		if got, err := patch.Apply(doc, parsed[0].Hunks); string(got) != after {
			t.Fatalf("%s\ngives %q (%v), want %q", shown, got, err, after)
		}
	})
}

func TestMkdirMoveDeleteAndStat(t *testing.T) {
	h := start(t, files{"src/a": "12345"})
	h.replies("mkdir", args{"path": "src/x/y"}, "created the folder ~/src/x/y")
	h.mentions(h.ok("mkdir", args{"path": "src/x/y"}), "exists already")
	h.fails("move_path", args{"from": "src", "to": "src/in/side"}, sdk.InvalidArgument, "into itself")
	h.fails("move_path", args{"from": "src/a", "to": "folder/"}, sdk.InvalidArgument, "to=~/folder/a")
	h.fails("move_path", args{"from": "srcs", "to": "b"}, sdk.NotFound, "nearest name is ~/src")
	h.replies("move_path", args{"from": "src", "to": "new/lib"}, "moved ~/src to ~/new/lib")
	must(t, os.Chmod(h.Path("new/lib/a"), 0o750))
	h.mentions(h.ok("stat", args{"path": "new/lib/a"}), `{"path":"~/new/lib/a","exists":true,"type":"file","size":5,"mtime":"2`, `"mode":"0750"}`)
	h.fails("delete_path", args{"path": ""}, sdk.InvalidArgument)
	h.ok("delete_path", args{"path": "new"})
	h.replies("stat", args{"path": "new"}, `{"path":"~/new","exists":false,"type":null,"size":null,"mtime":null,"mode":null}`)
	h.fails("delete_path", args{"path": "new"}, sdk.NotFound)
}
