package tools

import (
	"context"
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
		Name: "shout", Extensions: []string{".shout"},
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
	h.fails("grep", args{"path": "a.SHOUT", "query": "net"}, sdk.Unsupported, "read_file")

	h.mentions(h.ok("edit_file", args{"path": "a.SHOUT", "old_string": "14", "new_string": "30"}), "\n-net 14 days\n+net 30 days\n")
	h.holds("a.SHOUT", "\x00TERMS\nNET 30 DAYS\nEND\n")
}
