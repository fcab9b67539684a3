package ignore

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func git(t rapid.TB, dir, stdin string, args ...string) string {
	cmd := exec.Command("git", append([]string{"-c", "core.ignoreCase=false"}, args...)...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	if err != nil && cmd.ProcessState.ExitCode() != 1 { // 1 says that nothing is ignored
		t.Fatalf("git %v: %v", args, err)
	}
	return string(out)
}

func TestRulesAgreeWithGit(t *testing.T) {
	root := t.TempDir()
	git(t, root, "", "init", "-q")
	folders := []string{"a", "a/a", "a/b", "a/b/a", "b", "ab.c"}
	paths := slices.Clone(folders)
	for _, dir := range append([]string{""}, folders...) {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o755); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"c", "a.c", "aab", "c ", "#c", "!c", "*", "-", "]", "1"} {
			paths = append(paths, filepath.Join(dir, name))
		}
	}

	part := rapid.OneOf(rapid.Just("**"), rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{
			"a", "b", "c", ".c", "*", "?", "[ab]", "[!a]", "[^a-b]", "[]-]", "[a-]", "[[:digit:]]", "[[:nope:]]", "[a/]",
			"[", `\*`, `\#`, `\!`, `\ `, " ", `\`, "#",
		}), 1, 3).Filter(func(atoms []string) bool {
			// What ** means right after a literal differs between versions of git.
			return !strings.Contains(strings.Join(atoms, ""), "**")
		}).Draw(t, "atoms"), "")
	}))
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "!", "/", "!/"}).Draw(t, "start") +
			strings.Join(rapid.SliceOfN(part, 1, 3).Draw(t, "parts"), "/") +
			rapid.SampledFrom([]string{"\n", "\n", "/\n", "\r\n", "  \n"}).Draw(t, "end")
	})
	rapid.Check(t, func(t *rapid.T) {
		content := map[string]string{}
		for _, dir := range []string{".", "a"} {
			content[dir] = strings.Join(rapid.SliceOfN(line, 0, 6).Draw(t, dir), "")
			if err := os.WriteFile(filepath.Join(root, dir, ".gitignore"), []byte(content[dir]), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		byGit := strings.Split(git(t, root, strings.Join(paths, "\x00")+"\x00", "check-ignore", "--no-index", "-z", "--stdin"), "\x00")
		top := (*Rules)(nil).With("/r", content["."])
		inner := top.With("/r/a", content["a"])
		ignored := map[string]bool{}
		for _, path := range paths {
			rules := top
			if strings.HasPrefix(path, "a/") {
				rules = inner
			}
			ignored[path] = ignored[filepath.Dir(path)] || rules.Ignored("/r/"+path, slices.Contains(folders, path))
			if ignored[path] != slices.Contains(byGit, path) {
				t.Fatalf("%q is ignored: %v, but not so for git", path, ignored[path])
			}
		}
	})
}

func TestManyStarsDoNotTakeExponentialTime(t *testing.T) {
	rules := (*Rules)(nil).With("/", strings.Repeat("*a", 40)+"*[b]\n"+strings.Repeat("**/a*/", 40)+"[b]\n")
	if rules.Ignored(strings.Repeat("/"+strings.Repeat("a", 100), 100), false) {
		t.Error("a path with no b is ignored")
	}
}

func FuzzRules(f *testing.F) {
	f.Add("**/[!a-\\]]*/\n![[:alpha:]]\\ \n", "a/b")
	f.Fuzz(func(t *testing.T, content, path string) {
		rules := (*Rules)(nil).With("/r", content)
		rules.Ignored("/r/"+path, true)
		if rules.With("/r", "!*").Ignored("/r/"+path, true) {
			t.Error("a later negation did not win")
		}
	})
}
