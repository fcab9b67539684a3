package test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/test/rig"
)

// unpackVersion1 gives a machine the home folder that testdata/stored/make-v1.sh
// made with the first release. Two things are adapted, both as text:
//
//   - In the records, the home folder's path becomes the machine's.
//   - The job and the grant, which expire, have their times moved so that the
//     last is now. Changes need no such help, as the config keeps them for a century.
//
// Inode numbers, owners and change times stay as recorded and no longer match
// the disk, as after a move to a new computer.
func unpackVersion1(t *testing.T) *rig.Machine {
	t.Helper()
	const recordedHome = "/var/tmp/paddock-v1/home"
	m := rig.New(t)
	m.Sh(fmt.Sprintf("tar --no-same-owner -xpzf %q", filepath.Join(rig.Root, "test/testdata/stored/v1.tar.gz")))
	timestamp := regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)
	parse := func(text string) time.Time {
		at, err := time.Parse(time.RFC3339Nano, text)
		rig.Must(t, err)
		return at
	}
	logged := timestamp.FindAllString(m.Get(m.State+"/audit.jsonl"), -1)
	age := time.Since(parse(logged[len(logged)-1]))
	rig.Must(t, filepath.WalkDir(m.State, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasPrefix(filepath.Ext(path), ".json") {
			return err
		}
		text := strings.ReplaceAll(m.Get(path), recordedHome, m.Home)
		if strings.HasPrefix(path, m.State+"/jobs/") || strings.HasPrefix(path, m.State+"/grants/") {
			text = timestamp.ReplaceAllStringFunc(text, func(at string) string { return parse(at).Add(age).Format(time.RFC3339Nano) })
		}
		return os.WriteFile(path, []byte(text), 0o600)
	}))
	return m
}

func TestChangesStoredInVersion1AreShownAndUndone(t *testing.T) {
	t.Parallel()
	m := unpackVersion1(t)
	s := m.Start()
	history := s.Call("history", rig.Args{"limit": 50}).OK().Has("rm work/interrupted", "delete_path", "undo: of", "run: rm two")
	changes := regexp.MustCompile(`(?m)^(\w{8})  `).FindAllStringSubmatch(history.Text, -1)
	if len(changes) != 16 {
		t.Fatalf("want 16 changes in:\n%s", history.Text)
	}
	var shown strings.Builder
	for _, change := range changes { // newest first
		shown.WriteString(s.Call("history", rig.Args{"id": change[1]}).OK().Text)
		s.Call("undo", rig.Args{"id": change[1]}).OK().Lacks("not saved")
	}
	for _, line := range []string{"-first edited\n+second\n", "-first 100% é\n", "(0644 to 0755)", "folder/ to "} {
		if !strings.Contains(shown.String(), line) {
			t.Errorf("no change shows %q", line)
		}
	}
	imageOf(t, m.Path("before")).mustBeAt(t, m.Path("work"), "after undoing all")
	m.Sh("cd work; for dir in journal checkpoint; do test $dir/one -ef $dir/two || exit; done")
}

func TestConfigLogJobAndGrantOfVersion1Open(t *testing.T) {
	t.Parallel()
	m := unpackVersion1(t)
	cli := func(want string, args ...string) string {
		t.Helper()
		exit := m.CLI(args...)
		if exit.Status != 0 || !strings.Contains(exit.Stdout, want) {
			t.Fatalf("paddock %v does not say %q: %+v", args, want, exit)
		}
		return exit.Stdout
	}
	cli("echo second > edited", "audit", "tail", "-n", "100")
	cli("edit_file", "audit", "summary", "--days", "36500")
	request := strings.Fields(cli("command: echo ask first", "pending"))[0]
	cli("echo ask first", "approve", request)

	s := m.Start()
	s.Call("read_file", rig.Args{"path": m.Put("private/a", "")}).Fails("refused").Has("deny_paths")
	s.Run("echo ask again").Fails("approval_required")
	job, _, _ := strings.Cut(m.Sh("ls .local/state/paddock/jobs"), ".")
	s.Call("session_read", rig.Args{"name": job}).OK().Has("printed\n", "changed 1 file; undo id")
}
