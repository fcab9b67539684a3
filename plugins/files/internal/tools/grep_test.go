package tools

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

// startWithDocuments has the format .memo: a NUL, then text. It counts the reads.
func startWithDocuments(t *testing.T, content files) (home, *atomic.Int32) {
	var reads atomic.Int32
	p := Plugin()
	p.Formats = []sdk.Format{{Name: "memo", Extensions: []string{".memo"},
		Read: func(ctx context.Context, c *sdk.Call, r sdk.ReadRequest) (sdk.Excerpt, error) {
			reads.Add(1)
			data, err := c.ReadFile(ctx, r.Path)
			text, ok := strings.CutPrefix(string(data), "\x00")
			if err == nil && !ok {
				err = sdk.Errorf(sdk.Unsupported, "%s is protected by a password", r.Path)
			}
			excerpt := r.Excerpt(sdk.WrapLines(text))
			if strings.Contains(text, "[scan]") {
				excerpt.Unread = "page 2 is a scan"
			}
			return excerpt, err
		},
	}}
	return home{sdktest.Start(t, p, content), t}, &reads
}

func TestGrepSearchesDocumentsAmongTextFiles(t *testing.T) {
	h, _ := startWithDocuments(t, files{
		"a.txt": "fox\nfox\n", "b.MEMO": "\x00one\nred fox\nfox two\n", "c.memo": "\x00none\n", "d.txt": "fox\n",
		"long/e.memo": "\x00" + numbered(50_002),
	})
	h.replies("grep", args{"query": "fox"}, "~/a.txt:1:fox\n~/a.txt:2:fox\n~/b.MEMO:2:red fox\n~/b.MEMO:3:fox two\n~/d.txt:1:fox")
	h.replies("grep", args{"query": "^r.d", "regex": true, "context": 1}, "~/b.MEMO-1-one\n~/b.MEMO:2:red fox\n~/b.MEMO-3-fox two")
	h.replies("grep", args{"query": "fox", "files_only": true, "context": 2}, "~/a.txt\n~/b.MEMO\n~/d.txt")
	h.mentions(h.ok("grep", args{"query": "fox", "files_only": true, "limit": 2}), "~/b.MEMO\n[paddock: cut at the limit of 2")
	h.replies("grep", args{"query": "row 5000[01]", "regex": true}, "~/long/e.memo:50000:row 50000\n~/long/e.memo:50001:row 50001")
	h.replies("grep", args{"query": "wolf"}, "no matches in ~ (searched 5 files)")
}

func TestGrepFindsWordsAsADocumentSpellsThem(t *testing.T) {
	const text = "an act of force\nmajeure\n\nthe tenant’s 30\u00a0days\nnon‑compete\n1\\. A \\| B\n| net<br>rent |\nforce\n\nmajeure\n"
	h, _ := startWithDocuments(t, files{"a.memo": "\x00" + text, "a.txt": text})
	for query, line := range map[string]int{"FORCE majeure": 1, "tenant's 30 days": 4, "non-compete": 5, "1. A | B": 6, "net rent": 7} {
		got := h.ok("grep", args{"query": query, "ignore_case": true})
		if want := fmt.Sprintf("~/a.memo:%d:", line); !strings.HasPrefix(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%q gave\n%s\nwant only %s", query, got, want)
		}
	}
	h.mentions(h.ok("grep", args{"query": "FORCE majeure"}), "no matches")
	h.mentions(h.ok("grep", args{"query": "act force"}), "no matches")
}

func TestGrepNamesTheDocumentsThatItCouldNotRead(t *testing.T) {
	content := files{"p/a.memo": "locked fox", "p/b.memo": "\x00fox\n[scan]", "p/c.pages": "\x00", "p/~$a.memo": "\x00\x00", "p/d.txt": ""}
	for i := range 300 {
		content[fmt.Sprintf("many/%03d.memo", i)] = "locked"
	}
	h, _ := startWithDocuments(t, content)
	const unread = "[paddock: 3 documents could not be searched, or not in full:]\n" +
		"  ~/p/a.memo (it is protected by a password)\n  ~/p/b.memo (page 2 is a scan)\n  ~/p/c.pages (Paddock cannot read .pages files)"
	h.replies("grep", args{"path": "p", "query": "fox"}, "~/p/b.memo:1:fox\n"+unread)
	h.replies("grep", args{"path": "p", "query": "wolf"},
		"nothing found in what could be read of ~/p (searched 1 file in full)\n[paddock: skipped 1 binary file, first: ~/p/~$a.memo]\n"+unread)
	h.fails("grep", args{"path": "p/a.memo", "query": "fox"}, sdk.Unsupported, "password")
	h.mentions(h.ok("grep", args{"path": "many", "query": "fox"}), "300 documents", "000.memo", "more; narrow")
}

func TestGrepKeepsADocumentsTextOnlyWhileItIsTheSameAndAllowed(t *testing.T) {
	h, reads := startWithDocuments(t, files{"p/a.memo": "\x00red fox"})
	fox := args{"query": "fox"}
	h.replies("grep", fox, "~/p/a.memo:1:red fox")
	if h.replies("grep", fox, "~/p/a.memo:1:red fox"); reads.Load() != 1 {
		t.Errorf("two searches read the document %d times", reads.Load())
	}

	path := h.Path("p/a.memo")
	before, err := os.Stat(path)
	must(t, err)
	must(t, os.WriteFile(path, []byte("\x00big fox"), 0o644))
	must(t, os.Chtimes(path, before.ModTime(), before.ModTime()))
	h.replies("grep", fox, "~/p/a.memo:1:big fox")

	h.Denied = []string{"p/a.memo"}
	h.mentions(h.ok("grep", fox), "no matches", "deny_paths")
	h.fails("grep", args{"path": path, "query": "fox"}, sdk.Refused)
}
