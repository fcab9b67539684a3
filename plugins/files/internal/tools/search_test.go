package tools

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/sdk"
)

func TestGrep(t *testing.T) {
	h := start(t, files{
		"p/a.txt": "xzy(1)\r\nX.Y(2)\r\n", "p/a/b.go": "one\nx.y(1)\nthree\n\n\nx.y(2)", "p/bin": "\x00x.y(",
		"p/new": "café\n", "p/wide": "\xff\xfec\x00a\x00f\x00\xe9\x00",
	})
	h.replies("grep", args{"query": "x.y(", "ignore_case": true}, "~/p/a.txt:2:X.Y(2)\n~/p/a/b.go:2:x.y(1)\n~/p/a/b.go:6:x.y(2)")
	h.replies("grep", args{"query": `^x.y\(1\)$`, "regex": true, "glob": "*.TXT"}, "~/p/a.txt:1:xzy(1)")
	h.replies("grep", args{"query": "(1)", "glob": "!*.txt"}, "~/p/a/b.go:2:x.y(1)")
	h.replies("grep", args{"query": "café"}, "~/p/new:1:café\n~/p/wide:1:café")
	h.replies("grep", args{"query": "x.y", "path": "p/a/b.go", "context": 1},
		"~/p/a/b.go-1-one\n~/p/a/b.go:2:x.y(1)\n~/p/a/b.go-3-three\n--\n~/p/a/b.go-5-\n~/p/a/b.go:6:x.y(2)")
	h.mentions(h.ok("grep", args{"query": "one|two"}), "no matches in ~ (searched 4 files)", "1 binary file", "regex=true")
	h.fails("grep", args{"query": "x.y(", "regex": true}, sdk.InvalidArgument, "missing closing )")
	h.fails("grep", args{"query": "a\nb"}, sdk.InvalidArgument, "line by line")
	h.fails("grep", args{"query": "a", "glob": "[a"}, sdk.InvalidArgument, "not closed")
	h.fails("grep", args{"query": "a", "path": "p/bin"}, sdk.Unsupported)
	h.fails("grep", args{"query": "a", "path": "none"}, sdk.NotFound)
}

func TestLimitsCountInAllAndSaySo(t *testing.T) {
	many := files{}
	for n := range 300 {
		many[fmt.Sprintf("d%d/%03d.txt", n/100, n)] = strings.Repeat("a needle here\n", 50)
	}
	h := start(t, many)
	reply := h.ok("grep", args{"query": "needle", "limit": 70})
	if strings.Count(reply, ":a needle here\n") != 70 {
		t.Errorf("got %s", reply)
	}
	h.mentions(reply, "~/d0/001.txt:20:a needle here\n[paddock: cut at the limit of 70 matches")
	if reply := h.ok("grep", args{"query": "needle", "glob": "000.txt", "limit": 50}); strings.Contains(reply, "paddock") {
		t.Errorf("a whole result has a note: %s", reply)
	}
	h.mentions(h.ok("find_files", args{"pattern": "*.txt", "limit": 2}), "~/d0/000.txt\n~/d0/001.txt\n[paddock: cut at the limit of 2")

	h.Limits.MaxOutputChars = 2000
	h.mentions(h.ok("grep", args{"query": "needle", "limit": 1 << 40}), "to fit the reply")
	h.mentions(h.ok("find_files", args{"pattern": "*.txt"}), "to fit the reply")
	h.mentions(h.ok("list_dir", args{"recursive": true}), "dir d0/\ndir d1/\ndir d2/\n[paddock: cut at depth 1")
	h.mentions(h.ok("list_dir", args{"path": "d1"}), "file 100.txt (700 bytes)", "there are more")
}

func TestBracketsInAGlob(t *testing.T) {
	h := start(t, files{
		"app/[id]/page.tsx": "x", "app/i/page.tsx": "x", "app/[...slug]/page.tsx": "x", "app/(shop)/[[...all]]/a.js": "x",
		"app/[id]/[tab].js": "x", "a1.txt": "x", "[draft.md": "x", "Song [Live, 1999].txt": "x", "b-.c": "x",
	})
	for pattern, want := range map[string]string{
		"app/[id]/page.tsx":         "~/app/[id]/page.tsx",
		`app/\[id\]/page.tsx`:       "~/app/[id]/page.tsx",
		"app/[ij]/page.tsx":         "~/app/i/page.tsx",
		"**/[...slug]/*":            "~/app/[...slug]/page.tsx",
		"app/**/[[...all]]/**/*.js": "~/app/(shop)/[[...all]]/a.js",
		"**/[[...all]]/*.[jt]s":     "~/app/(shop)/[[...all]]/a.js",
		"app/[id]/*.[jt]s":          "~/app/[id]/[tab].js",
		"[tab].{js,ts}":             "~/app/[id]/[tab].js",
		"{a[0-9].txt,none}":         "~/a1.txt",
		"a[!a-z].txt":               "~/a1.txt",
		"b[[-].c":                   "~/b-.c",
		"[draft*":                   "~/[draft.md",
		"*[live, 1999]*":            "~/Song [Live, 1999].txt",
	} {
		h.replies("find_files", args{"pattern": pattern}, want)
		h.replies("grep", args{"query": "x", "glob": pattern}, want+":1:x")
	}
	if reply := h.ok("grep", args{"query": "x", "glob": "!app/[id]/**"}); strings.Contains(reply, "[id]") || !strings.Contains(reply, "app/i/") {
		t.Errorf("got %s", reply)
	}
}

func TestGlobsAndDepths(t *testing.T) {
	h := start(t, files{"top.md": "", "src/Mid.MD": "12", "src/lib/low.md": "", "src/code.go": "", "line\nbreak": ""})
	for pattern, want := range map[string]string{
		"*.md":                 "~/src/Mid.MD\n~/src/lib/low.md\n~/top.md",
		"SRC/*.md":             "~/src/Mid.MD",
		"./*.md":               "~/top.md",
		"src/**/{low,code}.*":  "~/src/code.go\n~/src/lib/low.md",
		"l*/":                  "~/src/lib/",
		"line*":                `"~/line\nbreak"`,
		h.Dir + "/src/code.go": "~/src/code.go",
		"~/src/*.go":           "~/src/code.go",
		"none":                 "no matches in ~",
	} {
		h.replies("find_files", args{"pattern": pattern}, want)
	}
	h.fails("find_files", args{"pattern": "/elsewhere/*"}, sdk.InvalidArgument, "path")
	h.fails("list_dir", args{"path": "top.md"}, sdk.InvalidArgument, "not a folder")
	h.replies("list_dir", args{"path": "src"}, "~/src: 3 entries\nfile Mid.MD (2 bytes)\nfile code.go (0 bytes)\ndir lib/")
	h.mentions(h.ok("list_dir", args{"depth": 2}), ": 6 entries")
	h.mentions(h.ok("list_dir", args{"recursive": true}), ": 7 entries", "file src/lib/low.md")
}

func TestSearchesSkipWhatIsIgnoredDeniedOrLinked(t *testing.T) {
	content := files{"p/.gitignore": "build/\n*.log.txt\n", "p/src/.gitignore": "!kept.log.txt\n", "p/.git/info/exclude": "mine.txt\n", "p/src/repo/.git": ""}
	for _, name := range []string{
		"p/src/plain", "p/src/kept.log", "p/src/repo/own.log", "p/src/x.log", "p/src/mine", "p/build/made.log",
		"p/node_modules/m/index", "p/.git/inner", "p/private/denied", "elsewhere/linked",
	} {
		content[name+".txt"] = "needle\n"
	}
	h := start(t, content)
	h.Denied = []string{"p/private"}
	must(t, os.Symlink("../elsewhere", h.Path("p/link")))
	for tool, a := range map[string]args{"grep": {"query": "needle"}, "find_files": {"pattern": "*.txt"}, "list_dir": {"recursive": true}} {
		for _, c := range []struct {
			path    string
			ignored bool
			want    string
		}{
			{"p", false, "kept.log plain own.log"},
			{"p/src", false, "kept.log plain own.log"},
			{"p/build", false, "made.log"},
			{"p", true, "made.log index kept.log mine plain own.log x.log"},
		} {
			a["path"], a["include_ignored"] = c.path, c.ignored
			var found []string
			for line := range strings.Lines(h.ok(tool, a)) {
				if name, _, ok := strings.Cut(line, ".txt"); ok {
					found = append(found, name[strings.LastIndexAny(name, "/ ")+1:])
				}
			}
			if got := strings.Join(found, " "); got != c.want {
				t.Errorf("%s %v: got %s, want %s", tool, a, got, c.want)
			}
		}
	}
	h.mentions(h.ok("list_dir", args{"path": "p"}), "dir .git/", "dir node_modules/", "symlink link -> ../elsewhere", "1 entry (deny_paths)")
	h.mentions(h.ok("find_files", args{"path": "p", "pattern": "index.txt"}), "include_ignored=true")
}
