package gitdir

import (
	"bytes"
	"encoding/hex"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestStagedFollowsWhatIsStagedAndNothingElse(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	for _, kind := range []struct{ format, version string }{{"sha1", "2"}, {"sha1", "4"}, {"sha256", "2"}, {"sha256", "4"}} {
		t.Run(kind.format+" v"+kind.version, func(t *testing.T) {
			dir, _ := filepath.EvalSymlinks(t.TempDir())
			after := func(script string) (digest string, index []byte) {
				t.Helper()
				cmd := exec.Command("sh", "-ec", script)
				cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_INDEX_VERSION=" + kind.version}
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%v: %s", err, out)
				}
				index, _ = os.ReadFile(dir + "/.git/index")
				return Staged(dir + "/.git/index"), index
			}
			first, index := after("git init -q --object-format=" + kind.format + "; mkdir lib; echo 1 | tee a lib/b lib/bc > n; git add a lib; git add -N n")
			same, refreshed := after("touch -t 200001010000 a; git status; git write-tree")
			if first == "" || same != first || bytes.Equal(index, refreshed) {
				t.Errorf("a refresh made %q of %q", same, first)
			}
			seen := map[string]bool{"": true, first: true}
			for _, script := range []string{"echo 2 > a; git add a", "git update-index --chmod=+x a", "git mv lib/b lib/d"} {
				digest, _ := after(script)
				if seen[digest] {
					t.Errorf("%s gave %q again", script, digest)
				}
				seen[digest] = true
			}
			if digest, _ := after("git update-index --split-index"); digest != "" {
				t.Error("a split index has a digest, though part of it is elsewhere")
			}
		})
	}
}

func FuzzParsers(f *testing.F) {
	f.Add(append([]byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x01"), make([]byte, 84)...))
	f.Add(append([]byte("DIRC\x00\x00\x00\x04\x00\x00\x00\x02"), bytes.Repeat([]byte{0xc0, 0}, 90)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		x := parseIndex(data)
		if x.digest() != "" && !bytes.HasPrefix(data, []byte("DIRC")) {
			t.Error("took it for an index")
		}
		for _, id := range append(x.objects(), treeLinks(data, 20)...) {
			if !isID(id) {
				t.Errorf("%q is no id", id)
			}
		}
		if id := emptyObjects[0]; packed(bytes.NewReader(data), id) && !strings.Contains(hex.EncodeToString(data), id) {
			t.Error("found an id that is not there")
		}
	})
}
