package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
)

const header = "--- a/f\n+++ b/f\n"

func patched(content, patch string) (string, error) {
	files, err := Parse(patch)
	if err != nil {
		return "", err
	}
	doc, err := text.Parse([]byte(content), nil)
	if err != nil {
		return "", err
	}
	data, err := Apply(doc, files[0].Hunks)
	return string(data), err
}

func TestFormIsForgiven(t *testing.T) {
	const content, want = "a\n\nb\nc\nd\n", "a\n\nB\nc\nd\n"
	const body = " a\n \n-b\n+B\n c\n"
	for name, patch := range map[string]string{
		"exact":            header + "@@ -1,4 +1,4 @@\n" + body,
		"wrong line":       header + "@@ -90,4 +90,4 @@\n" + body,
		"counts too low":   header + "@@ -1,1 +1,1 @@\n" + body,
		"counts too high":  header + "@@ -1,40 +1,41 @@\n" + body + "\n\n",
		"bare":             header + "@@\n" + body,
		"dots":             header + "@@ ... @@\n" + body,
		"no @@":            header + body,
		"blank context":    header + "@@ @@\n a\n\n-b\n+B\n",
		"no final newline": header + "@@ -3 +3 @@\n-b\n+B",
		"fenced":           "Here it is:\n```diff\n" + header + "@@\n" + body + "```\n- it renames b\n",
		"CRLF":             strings.ReplaceAll(header+"@@ -1,4 +1,4 @@\n"+body, "\n", "\r\n"),
		"mail":             "From 1\nSubject: x\n\n- why\n---\n f | 2 +-\n\ndiff --git a/f b/f\n" + header + "@@ -1,4 +1,4 @@\n" + body + "-- \n2.47.0\n\n",
		"envelope":         "*** Begin Patch\n*** Update File: f\n@@ func\n" + body + "*** End Patch\n",
	} {
		if got, err := patched(content, patch); got != want {
			t.Errorf("%s: got %q (%v)", name, got, err)
		}
	}
}

func TestApply(t *testing.T) {
	const noEOL = "\\ No newline at end of file\n"
	for _, c := range []struct{ content, hunks, want string }{
		{"a\r\nb\r\n", "@@\n a\n+x\n b\n", "a\r\nx\r\nb\r\n"},
		{"a\nb\n", "@@\n a\r\n+x\r\n b\r\n", "a\nx\nb\n"},
		{"a\r\n", "@@\n-a\r\n+a\n", "a\n"},
		{"\ufeffa\n", "@@\n-a\n+b\n", "\ufeffb\n"},
		{"it\x92s the end of the day\n1\n", "@@\n it’s the end of the day\n-1\n+€\n", "it\x92s the end of the day\n\x80\n"},
		{"a\nb", "@@\n a\n-b\n+c\n", "a\nc"},
		{"a\nb", "@@\n b\n+c\n", "a\nb\nc"},
		{"a\nb", "@@\n a\n-b\n", "a"},
		{"a", "@@\n-a\n" + noEOL + "+a\n", "a\n"},
		{"a\n", "@@\n-a\n+a\n" + noEOL, "a"},
		{"x\nx\nx\n", "@@ -2 +2 @@\n-x\n+y\n", "x\ny\nx\n"},
		{"x\nm\nx\n", "@@\n-m\n+M\n@@\n-x\n+y\n", "x\nM\ny\n"},
		{"a\nb\n", "@@\n-b\n+B\n@@\n-a\n+A\n", "A\nB\n"},
		{"-- c\nz\n", "@@ -1,2 +1,2 @@\n--- c\n+++ d\n z\n", "++ d\nz\n"},
	} {
		if got, err := patched(c.content, header+c.hunks); got != c.want {
			t.Errorf("%q with %q: got %q (%v), want %q", c.content, c.hunks, got, err, c.want)
		}
	}
}

func TestContentIsNeverForgiven(t *testing.T) {
	for hunks, reason := range map[string]string{
		"@@\n a \n-b\n":               "does not match",
		"@@\n-x\n+y\n":                "fits in 2 places (lines 3, 5)",
		"@@ -9 +9 @@\n-x\n+y\n":       "fits in 2 places",
		"@@\n+y\n":                    "neither context",
		"@@\n-a\n-b\n@@\n-b\n+B\n":    "same lines",
		"@@\n-a\n\\ No newline\n+A\n": "does not match",
	} {
		_, err := patched("a\nb\nx\nc\nx\n", header+hunks)
		if e, ok := errors.AsType[*ConflictError](err); !ok || !strings.Contains(e.Reason, reason) {
			t.Errorf("%q: got %v, want %q", hunks, err, reason)
		}
	}
}

func TestWhatCannotBeUnderstoodIsAnError(t *testing.T) {
	for patch, reason := range map[string]string{
		"":                                  "no file header",
		"@@ -1 +1 @@\n-a\n+b\n":             "no file header",
		header:                              "no hunk",
		header + "@@\n-a\nlost space\n+b\n": "outside any hunk",
		"--- /dev/null\n+++ /dev/null\n":    "names no file",
		"Binary files a and b differ\n":     "binary",
		"diff --git a/l b/l\nnew file mode 120000\n": "symbolic links",
	} {
		_, err := Parse(patch)
		if e, ok := errors.AsType[*SyntaxError](err); !ok || !strings.Contains(e.Reason, reason) {
			t.Errorf("%q: got %v, want %q", patch, err, reason)
		}
	}
}

func TestNames(t *testing.T) {
	const epoch, today = "\t1970-01-01 01:00:00.000000000 +0100", "\t2024-05-06 07:08:09.000000000 +0000"
	existing := []string{"x", "x.orig", "x.new", "a/only", "my file", "é\t"}
	for head, want := range map[string]string{
		"--- a/x\n+++ b/x":                                 "0 x",
		"--- x.orig" + today + "\n+++ x" + today:           "0 x",
		"--- x\n+++ x.new":                                 "0 x",
		"--- old/x\n+++ new/x":                             "0 x",
		"--- a/only\n+++ a/only":                           "0 a/only",
		"--- a/my file\t\n+++ b/my file\t":                 "0 my file",
		`--- "a/\303\251\t"` + "\n" + `+++ "b/\303\251\t"`: "0 é\t",
		"--- /abs/x\n+++ /abs/x":                           "0 /abs/x",
		"--- /dev/null\n+++ b/n":                           "1 n",
		"--- /dev/null\n+++ src/n":                         "1 src/n",
		"--- old/n" + epoch + "\n+++ new/n" + today:        "1 n",
		"--- a/x\n+++ /dev/null":                           "2 x",
		"diff --git i/x w/x\n--- i/x\n+++ w/x":             "0 x",
		"diff --git b/n b/n\n--- /dev/null\n+++ b/n":       "1 b/n",
	} {
		files, err := Parse(head + "\n@@\n+a\n")
		if err != nil {
			t.Errorf("%q: %v", head, err)
			continue
		}
		name := files[0].Name(func(name string) bool { return slices.Contains(existing, name) })
		if got := fmt.Sprintf("%d %s", files[0].Op, name); got != want {
			t.Errorf("%q: got %q, want %q", head, got, want)
		}
	}
}

func FuzzPatch(f *testing.F) {
	f.Add("a\nb", header+"@@ -1,2 +1,2 @@\n a\n-b\n\\ No newline\n+c\n")
	f.Add("a\r\n", "diff --git \"a/\\t\" b/y\nrename from x\nrename to y\n@@\n-a\r\n")
	f.Add("", "*** Add File: x\n+a\n")
	f.Fuzz(func(t *testing.T, content, patch string) {
		files, err := Parse(strings.ToValidUTF8(patch, "?"))
		doc, binary := text.Parse([]byte(content), nil)
		if err != nil || binary != nil {
			return
		}
		for _, file := range files {
			if file.Name(func(string) bool { return false }) == "" {
				t.Errorf("%+v has no name", file)
			}
			if data, err := Apply(doc, file.Hunks); err == nil && len(file.Hunks) == 0 && string(data) != content {
				t.Errorf("no hunks changed %q to %q", content, data)
			}
		}
	})
}
