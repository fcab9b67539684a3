package tools

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may choose another
	m.Run()
}

type (
	args  = sdktest.Args
	files = sdktest.Files
)

// A home runs the plugin on a scratch folder, which its replies call "~".
type home struct {
	*sdktest.Client
	t testing.TB
}

func start(t testing.TB, content files) home {
	p := Plugin()
	p.Formats = []sdk.Format{shout()}
	return home{sdktest.Start(t, p, content), t}
}

func (h home) ok(tool string, a args) string {
	h.t.Helper()
	result, err := h.Call(tool, a)
	if err != nil {
		h.t.Fatalf("%s: %s", tool, sdk.AsError(err).Text())
	}
	if limit := h.Limits.MaxOutputChars; chars(result.Text) > limit {
		h.t.Errorf("%s gave %d characters, with a limit of %d", tool, chars(result.Text), limit)
	}
	return strings.ReplaceAll(result.Text, h.Dir, "~")
}

func (h home) replies(tool string, a args, want string) {
	h.t.Helper()
	if got := h.ok(tool, a); got != want {
		h.t.Errorf("%s %v gave\n%s\nwant\n%s", tool, a, got, want)
	}
}

func (h home) mentions(text string, parts ...string) {
	h.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			h.t.Errorf("%q is not in\n%.2000s", part, text)
		}
	}
}

// fails also checks that the call changed nothing.
func (h home) fails(tool string, a args, code sdk.Code, parts ...string) {
	h.t.Helper()
	before := snapshot(h.t, h.Dir)
	result, err := h.Call(tool, a)
	if !errors.Is(err, code) {
		h.t.Fatalf("%s %.200v: got %q, %#v; want %s", tool, a, result.Text, err, code)
	}
	h.mentions(strings.ReplaceAll(sdk.AsError(err).Text(), h.Dir, "~"), parts...)
	if after := snapshot(h.t, h.Dir); after != before {
		h.t.Errorf("%s failed, but changed\n%s\nto\n%s", tool, before, after)
	}
}

func (h home) holds(path, want string) {
	h.t.Helper()
	if got := h.File(path); got != want {
		h.t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

func must(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

// snapshot lists the files below dir, but for .git, with their content and
// whether they are executable.
func snapshot(t interface{ Fatal(...any) }, dir string) string {
	var out strings.Builder
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Name() == ".git" {
			return filepath.SkipDir
		}
		if err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
			return err
		}
		data, err := os.ReadFile(path)
		fmt.Fprintf(&out, "%q %v %q\n", path[len(dir):], info.Mode()&0o100, data)
		return err
	}))
	return out.String()
}

func numbered(n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, "row %d\n", i+1)
	}
	return out.String()
}
