package tools

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/sdk"
)

// shout is a document format: a NUL, then the text in upper case.
func shout() sdk.Format {
	encode := func(text string) []byte { return []byte("\x00" + strings.ToUpper(text)) }
	decode := func(ctx context.Context, c *sdk.Call, path string) (string, error) {
		data, err := c.ReadFile(ctx, path)
		return strings.ToLower(strings.TrimPrefix(string(data), "\x00")), err
	}
	return sdk.Format{
		Name: "shout", Extensions: []string{".shout", ".epub"},
		Read: func(ctx context.Context, c *sdk.Call, r sdk.ReadRequest) (sdk.Excerpt, error) {
			text, err := decode(ctx, c, r.Path)
			return r.Excerpt(sdk.WrapLines(text)), err
		},
		Write: func(_ context.Context, _ *sdk.Call, r sdk.WriteRequest) ([]byte, error) {
			return encode(r.Content), nil
		},
		Edit: func(ctx context.Context, c *sdk.Call, r sdk.EditRequest) (sdk.Edited, error) {
			before, err := decode(ctx, c, r.Path)
			after := before
			for _, e := range r.Edits {
				if !strings.Contains(after, e.Old) {
					return sdk.Edited{}, sdk.Errorf(sdk.NotFound, "no match")
				}
				after = strings.ReplaceAll(after, e.Old, e.New)
			}
			return sdk.Edited{Data: encode(after), Before: before, After: after}, err
		},
	}
}

func TestAFormatThatCannotBeWrittenIsLeftAlone(t *testing.T) {
	const compound, zip = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00", "PK\x03\x04\x14\x00\x00\x00"
	h := start(t, files{"old.XLS": compound, "posing.odt": "a\n", "letter.dot": compound, "talk.key": zip, "zeros": "\x00\x00"})
	must(t, os.Symlink("new.doc", h.Path("link")))
	for _, name := range []string{"old.XLS", "posing.odt", "new.doc", "new.Pages", "new.xlsb", "new.ppsx", "new.dotx", "new.tar.gz", "new.png"} {
		for _, mode := range []string{"create", "overwrite", "append"} {
			h.fails("write_file", args{"path": name, "content": "b", "mode": mode}, sdk.Unsupported, "cannot write")
		}
		h.fails("write_files", args{"files": []args{{"path": "fine.txt", "content": "b"}, {"path": name, "content": "b"}}}, sdk.Unsupported)
		h.fails("apply_patch", args{"patch": "--- " + name + "\n+++ " + name + "\n@@ -0,0 +1 @@\n+b\n"}, sdk.Unsupported)
	}
	for _, name := range []string{"old.XLS", "posing.odt", "letter.dot", "talk.key"} {
		h.fails("edit_file", args{"path": name, "old_string": "a", "new_string": "b"}, sdk.Unsupported)
		h.fails("write_file", args{"path": name, "content": "b", "mode": "overwrite"}, sdk.Unsupported)
		h.fails("write_file", args{"path": name, "content": "b", "mode": "append"}, sdk.Unsupported)
	}
	h.fails("write_file", args{"path": "link", "content": "b", "mode": "overwrite"}, sdk.Unsupported)

	for _, name := range []string{"a.svg", "a.rtf", "a.csv", "a.fodt", "tls.key", "graph.dot", "messages.pot", "zeros"} {
		h.ok("write_file", args{"path": name, "content": "b", "mode": "overwrite"})
		h.holds(name, "b")
	}
	h.ok("write_file", args{"path": "a.epub", "content": "b"})
	h.holds("a.epub", "\x00B")
	h.ok("apply_patch", args{"patch": "diff --git a/old.XLS b/new.xls\nrename from old.XLS\nrename to new.xls\n"})
	h.holds("new.xls", compound)
}

func TestDocumentsGoThroughTheirFormat(t *testing.T) {
	h := start(t, nil)
	h.ok("write_file", args{"path": "a.SHOUT", "content": "terms\nnet 14 days\nend\n"})
	h.ok("write_files", args{"files": []args{{"path": "b.shout", "content": "b"}}})
	h.holds("b.shout", "\x00B")
	h.replies("read_file", args{"path": "a.SHOUT", "offset": -2}, "~/a.SHOUT: lines 2-3 of 3\n2\tnet 14 days\n3\tend")
	h.replies("read_files", args{"paths": []string{"b.shout"}}, "~/b.shout: lines 1-1 of 1\n1\tb")

	h.fails("edit_file", args{"path": "a.SHOUT", "edits": []args{
		{"old_string": "terms", "new_string": "x"}, {"old_string": "net 15 days", "new_string": "x"}, {"old_string": "?", "new_string": "x"},
	}}, sdk.NotFound, "edit 2 of 3", "line 2", "net {-15-}{+14+} days")
	h.fails("write_file", args{"path": "a.SHOUT", "content": "x", "mode": "append"}, sdk.Unsupported)
	h.fails("apply_patch", args{"patch": "--- /dev/null\n+++ b/c.shout\n@@\n+x\n"}, sdk.Unsupported)
	h.replies("grep", args{"path": "a.SHOUT", "query": "net"}, "~/a.SHOUT:2:net 14 days")

	h.mentions(h.ok("edit_file", args{"path": "a.SHOUT", "old_string": "14", "new_string": "30"}), "\n-net 14 days\n+net 30 days\n")
	h.holds("a.SHOUT", "\x00TERMS\nNET 30 DAYS\nEND\n")
}
