package tools

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/paddock-mcp/paddock/sdk"
)

func TestAPatchAppliesWholeOrNotAtAll(t *testing.T) {
	h := start(t, files{"p/a": "1\n\t2\n", "p/b": "b\n", "p/bin": "\x00"})
	const good = "--- a/a\n+++ b/a\n@@\n-1\n+one\n" +
		"--- a/b\n+++ /dev/null\n@@ -1 +0,0 @@\n-b\n" +
		"--- /dev/null\n+++ b/b/c\n@@\n+c\n" +
		"diff --git a/bin b/sub/bin\nrename from bin\nrename to sub/bin\n" +
		"--- a/a\n+++ b/a\n@@\n-one\n+uno\n"
	with := func(more string) args { return args{"cwd": "p", "patch": good + more} }
	h.fails("apply_patch", with("--- a/a\n+++ b/a\n@@\n uno\n-  2\n"), sdk.Conflict, "~/p/a, hunk 1", "Line 2 has a tab", "nothing was changed")
	h.fails("apply_patch", with("--- a/a\n+++ /dev/null\n@@\n-uno\n"), sdk.Conflict, "does not show")
	h.fails("apply_patch", with("--- a/none\n+++ b/none\n@@\n-x\n"), sdk.NotFound, "~/p/none")
	h.fails("apply_patch", with("--- /dev/null\n+++ b/a/under\n@@\n+x\n"), sdk.NotFound, "not a directory")
	h.fails("apply_patch", with("Binary files a/x and b/x differ\n"), sdk.Unsupported)
	h.fails("apply_patch", args{"patch": "hello"}, sdk.InvalidArgument)

	const summary = "changed ~/p/a (+1 -1)\ndeleted ~/p/b (+0 -1)\nadded ~/p/b/c (+1 -0)\nrenamed ~/p/bin to ~/p/sub/bin\nchanged ~/p/a (+1 -1)"
	h.mentions(h.ok("apply_patch", args{"cwd": "p", "patch": good, "dry_run": true}), "dry run", summary)
	h.replies("apply_patch", with(""), summary)
	h.holds("p/a", "uno\n\t2\n")
	h.holds("p/b/c", "c\n")
	h.holds("p/sub/bin", "\x00")
}

func TestPatchesAsModelsWriteThem(t *testing.T) {
	const hunk = "@@ -1,2 +1,2 @@\n 1\n-2\n+two\n"
	for name, c := range map[string]struct{ patch, path, want string }{
		"indented":                     {"1. Apply:\n  --- a/f\n  +++ b/f\n  @@\n   1\n  -2\n  +two\n", "f", "1\ntwo\n"},
		"a header in a commit message": {"commit 1\n\n    --- a/g\n\n--- a/f\n+++ b/f\n" + hunk, "f", "1\ntwo\n"},
		"a blank after the header":     {"--- a/f\n+++ b/f\n\n" + hunk, "f", "1\ntwo\n"},
		"spaces before the time":       {"--- f  2026-01-02 10:00:00.5 +0100\n+++ f  2026-01-02 10:00:09\n" + hunk, "f", "1\ntwo\n"},
		"new, with no /dev/null":       {"--- a/d/n\n+++ b/d/n\n@@ -0,0 +1 @@\n+x\n", "d/n", "x\n"},
		"new, with a bare blank line":  {"--- /dev/null\n+++ b/n\n@@ -0,0 +1,3 @@\n+x\n\n+y\n\n", "n", "x\n\ny\n"},
	} {
		t.Run(name, func(t *testing.T) {
			h := start(t, files{"f": "1\n2\n"})
			h.ok("apply_patch", args{"patch": c.patch})
			h.holds(c.path, c.want)
		})
	}
	start(t, nil).fails("apply_patch", args{"patch": "--- a/n\n+++ b/n\n@@ -3,0 +4 @@\n+x\n"}, sdk.NotFound)
}

func output(t *rapid.T, dir string, argv ...string) string {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	if err != nil && cmd.ProcessState.ExitCode() != 1 { // 1 says that there are differences
		t.Fatalf("%v: %v", argv, err)
	}
	return string(out)
}

type version struct {
	lines []string
	mode  os.FileMode
}

// lay makes dir hold these files and, but for .git, nothing else.
func lay(t *rapid.T, dir string, names []string, tree map[string]version) {
	for _, name := range names {
		path := filepath.Join(dir, name)
		must(t, os.RemoveAll(path))
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if v, ok := tree[name]; ok {
			must(t, os.WriteFile(path, []byte(strings.Join(v.lines, "")), v.mode))
		}
	}
}

func TestWhatGitDiffWritesApplies(t *testing.T) {
	h, repo := start(t, nil), t.TempDir()
	names := []string{"f", "a/f", "b/g", "with space", `q"uote`, "日本\t"}
	line := rapid.SampledFrom([]string{
		"a\n", "b\n", "the same long line\n", "\n", " \n", "dos\r\n", "-- a/f\n", "++ b/f\n", "- \n", "@@ -1 +1 @@\n", "\\ x\n", "é\n", "```\n", "open",
	})
	fresh := rapid.Custom(func(t *rapid.T) version {
		return version{rapid.SliceOfN(line, 0, 25).Draw(t, "lines"), rapid.SampledFrom([]os.FileMode{0o644, 0o644, 0o755}).Draw(t, "mode")}
	})
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.MapOfN(rapid.SampledFrom(names), fresh, 1, 4).Draw(t, "before")
		after := maps.Clone(before)
		for range rapid.IntRange(1, 6).Draw(t, "changes") {
			name := rapid.SampledFrom(names).Draw(t, "name")
			switch v := after[name]; rapid.IntRange(0, 5).Draw(t, "change") {
			case 0:
				delete(after, name)
			case 1:
				after[name] = before[rapid.SampledFrom(slices.Sorted(maps.Keys(before))).Draw(t, "source")]
			default:
				at, insert := rapid.IntRange(0, len(v.lines)).Draw(t, "at"), fresh.Draw(t, "insert")
				end := rapid.IntRange(at, min(at+3, len(v.lines))).Draw(t, "end")
				after[name] = version{slices.Concat(v.lines[:at], insert.lines[:min(len(insert.lines), 3)], v.lines[end:]), insert.mode}
			}
		}
		if !exists(filepath.Join(repo, ".git")) {
			output(t, repo, "git", "init", "-q")
		}
		lay(t, repo, names, before)
		output(t, repo, "git", "add", "-A")
		base := strings.TrimSpace(output(t, repo, "git", "write-tree"))
		lay(t, repo, names, after)
		output(t, repo, "git", "add", "-A")
		option := rapid.SampledFrom([]string{"-M", "-C", "--no-renames", "-U0", "-U1", "--no-prefix"}).Draw(t, "option")
		patch := output(t, repo, "git", "diff", "--cached", option, base)
		if patch == "" {
			return
		}
		lay(t, h.Dir, names, before)
		if _, err := h.Call("apply_patch", args{"patch": patch}); err != nil {
			t.Fatalf("%v\n%s", err, patch)
		}
		if got, want := snapshot(t, h.Dir), snapshot(t, repo); got != want {
			t.Fatalf("%s\ngave\n%s\nwant\n%s", patch, got, want)
		}
	})
}
