//go:build linux

package linux_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// takeSteps tries each "verb a b", whatever comes of it.
func takeSteps(steps []string) error {
	for _, step := range steps {
		var verb, a, b string
		must(fmt.Sscan(step, &verb, &a, &b))
		switch verb {
		case "rename":
			_ = unix.Rename(a, b)
		case "exchange":
			_ = exchange(a, b)
		case "link":
			_ = os.Link(a, b)
		case "symlink":
			_ = os.Symlink(must(filepath.Abs(a)), b)
		case "mkdir":
			_ = os.MkdirAll(b, 0o755)
		case "write":
			_ = os.WriteFile(b, []byte("written"), 0o644)
		case "remove": // file by file, which is not how a project is deleted whole
			var names []string
			_ = filepath.WalkDir(a, func(name string, _ fs.DirEntry, _ error) error {
				names = append(names, name)
				return nil
			})
			for _, name := range slices.Backward(names) {
				_ = os.Remove(name)
			}
		}
	}
	return nil
}

// standing is a class, with the two that treat a regular file alike merged.
func standing(paths *policy.Paths, name string) policy.Class {
	class, _ := paths.Classify(name)
	if class == policy.Leading {
		return policy.Free
	}
	return class
}

// The broker's invariant: whatever a command does, every file keeps its class,
// and no guarded file is made, changed or removed.
func TestNoCallChangesAFilesClass(t *testing.T) {
	check(flag.Set("rapid.seed", "1"))
	check(flag.Set("rapid.checks", "50"))
	check(flag.Set("rapid.nofailfile", "true"))
	files := []string{
		".ssh/key", ".zshrc", ".config/git/ignore", ".config/tool/a", "a/settings.json", "a/keys/k.pem", "a/hooks/x", "a/config", "a/git/x",
		"p/.envrc", "p/.claude/settings.json", "p/.claude/a", "p/.git/hooks/x", "p/.git/modules/a/hooks/x", "p/.git/modules/a/index",
		"p/deploy/keys/k.pem", "p/node_modules/a/.envrc", "p/node_modules/a/.claude/settings.json", ".cache/a/.vscode/x",
	}
	var known, names []string
	for _, file := range files {
		for ; file != "."; file = filepath.Dir(file) {
			known, names = append(known, file), append(names, filepath.Base(file))
		}
	}
	place := rapid.Custom(func(t *rapid.T) string {
		return filepath.Join(rapid.SampledFrom([]string{".", "a", "b", "p", "p/node_modules", "p/.git", "p/.git/modules", ".cache"}).Draw(t, "folder"),
			rapid.SampledFrom(append(names, "b", "b", "b", ".docker", "x.sample")).Draw(t, "name"))
	})
	step := rapid.Custom(func(t *rapid.T) string {
		verb := rapid.SampledFrom([]string{"rename", "rename", "rename", "exchange", "link", "symlink", "mkdir", "write", "remove"}).Draw(t, "verb")
		either := rapid.OneOf(rapid.SampledFrom(known), place)
		return verb + " " + either.Draw(t, "a") + " " + either.Draw(t, "b")
	})

	m := newMachine(t)
	m.inputs.ProtectedWrites = []string{"deploy/keys/*.pem"}
	rapid.Check(t, func(rt *rapid.T) {
		check(os.RemoveAll(m.home))
		// Each file holds its first name, by which it is known wherever it ends up.
		for _, file := range files {
			m.put(file, file)
		}
		paths := policy.Compile(m.spec())
		_, wait := m.start(append([]string{must(os.Executable()), actArg, "steps"}, rapid.SliceOfN(step, 20, 60).Draw(rt, "steps")...)...)
		if r := wait(); !r.ok {
			rt.Fatal(r.output)
		}
		left := map[string]bool{}
		check(filepath.WalkDir(m.home, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			if !entry.Type().IsRegular() {
				if class, _ := paths.Classify(name); class != policy.Free {
					rt.Fatalf("a link was put at %s", name)
				}
				return nil
			}
			first, was := string(must(os.ReadFile(name))), policy.Free
			if left[first] = true; first != "written" && first != "" {
				was = standing(paths, m.path(first))
			}
			marker := first == "" && strings.HasSuffix(name, "/.git")
			if now := standing(paths, name); now != was && !marker {
				rt.Fatalf("%q, of class %d, is now %s, of class %d", first, was, name, now)
			}
			return nil
		}))
		for _, file := range files {
			if standing(paths, m.path(file)) != policy.Free && !left[file] {
				rt.Fatalf("%s was changed or removed", file)
			}
		}
	})
}
