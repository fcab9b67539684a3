package test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/test/rig"
)

func TestFilesEditKeepsBytesModeAttributesAndLinks(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	path := m.Put("p/a.txt", "na\xefve\r\nn=1\n")
	rig.Must(t, os.Chmod(path, 0o640))
	rig.Must(t, os.Symlink("a.txt", m.Path("p/soft")))
	rig.Need(t, unix.Setxattr(path, "user.note", []byte("kept"), 0) == nil, "extended attributes")
	before, err := os.Stat(path)
	rig.Must(t, err)
	s := m.Start()

	s.Call("edit_file", rig.Args{"path": "p/soft", "old_string": "n=1", "new_string": "n=2"}).OK().Has("-n=1\n+n=2", "undo id")
	m.Holds("p/a.txt", "na\xefve\r\nn=2\n")
	after, err := os.Stat(path)
	rig.Must(t, err)
	note := make([]byte, 4)
	if _, err := unix.Getxattr(path, "user.note", note); err != nil || string(note) != "kept" || after.Mode() != 0o640 {
		t.Errorf("the attribute is %q (%v) and the mode %v", note, err, after.Mode())
	}
	if os.SameFile(before, after) {
		t.Error("inside the fence, the file was changed in place and not atomically")
	}

	rig.Must(t, os.Link(path, m.Path("p/hard")))
	s.Call("write_file", rig.Args{"path": path, "content": "all three", "mode": "overwrite"}).OK()
	m.Holds("p/hard", "all three")
	if got := m.Sh("ls -A p"); strings.Join(strings.Fields(got), " ") != "a.txt hard soft" {
		t.Errorf("the folder holds %s", got)
	}
}

func TestFilesEditsFromTwoServersAllLand(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	var content strings.Builder
	for n := range 20 {
		fmt.Fprintf(&content, "<%d> old\n", n)
	}
	m.Put("a.txt", content.String())
	servers := []*rig.Server{m.Start(), m.Start()}
	var calls []*rig.Pending
	for n := range 20 {
		calls = append(calls, servers[n%2].Begin("edit_file", rig.Args{
			"path": "a.txt", "old_string": fmt.Sprintf("<%d> old", n), "new_string": fmt.Sprintf("<%d> new", n),
		}))
	}
	for _, call := range calls {
		call.Wait().OK()
	}
	m.Holds("a.txt", strings.ReplaceAll(content.String(), "old", "new"))
}

func TestFilesAFolderCannotCarryAProtectedFileAway(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	key, kept := m.Put("a/deep/key", rig.Secret), m.Put("b/deep/kept", "kept")
	m.Configure(fmt.Sprintf("[fence]\ndeny_paths = [%q]\nprotected_paths = [%q]\n", key, kept))
	m.Put("b/free", "free")
	m.Put("c/.envrc", "kept")
	m.Put("made/settings.json", "{}")
	s := m.Start()
	for _, folder := range []string{"a", "b"} {
		s.Call("move_path", rig.Args{"from": folder, "to": "moved"}).Fails("refused")
	}
	for _, folder := range []string{"a", "b", "c/.envrc"} {
		s.Call("delete_path", rig.Args{"path": folder}).Fails("refused")
	}
	s.Call("move_path", rig.Args{"from": "made", "to": "b/.vscode"}).Fails("refused")
	s.Call("grep", rig.Args{"query": rig.Secret, "include_ignored": true}).OK().Has("no matches")
	m.Holds(key, rig.Secret)
	m.Holds(kept, "kept")
	m.Holds("b/free", "free")
	m.Holds("c/.envrc", "kept")
	m.Lacks("moved", "b/.vscode")
}

func TestFilesACopyIsWholeAndIsUndone(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("kit/sub/run", "#!/bin/sh\necho copied\n")
	m.Put("kit/credentials", "password = "+rig.Secret+"\n") // It is no credential outside a settings place.
	m.Sh("chmod 750 kit/sub/run && ln -s sub/run kit/link && mkdir kit/empty")
	s := m.Start()
	for _, to := range []string{"kit2", "new/kit"} {
		copied := s.Call("copy_path", rig.Args{"from": "kit", "to": to}).OK()
		if got := m.Sh("cd " + to + " && test -L link -a -d empty && ./link"); strings.TrimSpace(got) != "copied" {
			t.Errorf("the copied script printed %q", got)
		}
		s.Call("undo", rig.Args{"id": undoIDOf(copied)}).OK()
	}
	s.Call("copy_path", rig.Args{"from": "kit", "to": "kit/in/side"}).Fails("invalid_argument").Has("into itself")
	s.Call("copy_path", rig.Args{"from": "kits", "to": "new/kit"}).Fails("not_found")
	m.Sh("mkfifo kit/sub/fifo")
	s.Call("copy_path", rig.Args{"from": "kit", "to": "new/kit"}).Fails("unsupported").Has("fifo")
	m.Lacks("kit2", "new", "kit/in")

	s.Call("copy_path", rig.Args{"from": "kit/link", "to": "own"}).OK()
	s.Call("write_file", rig.Args{"path": "own", "content": "filled", "mode": "overwrite"}).OK()
	m.Holds("kit/sub/run", "#!/bin/sh\necho copied\n")
}

func TestFilesACopyCarriesNoSecretOutAndNothingThatRunsIn(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[fence]\ndeny_paths = [\"~/a/deep/key\"]\n")
	m.Put("a/deep/key", rig.Secret)
	m.Put(".config/tool/settings.ini", "password = "+rig.Secret+"\n")
	m.Put("b/.envrc", "echo")
	m.Put("c/deep/.env", "API_TOKEN=q8Zr2Lx7Vn4Tb9Kw3Jd6\n")
	m.Sh("ln -s a/deep/key link")
	s := m.Start()
	for _, from := range []string{"a", "link", ".config/tool", ".config/tool/settings.ini", "b"} {
		s.Call("copy_path", rig.Args{"from": from, "to": "out/copy"}).Fails("refused")
	}
	s.Call("copy_path", rig.Args{"from": "b/.envrc", "to": ".zshenv"}).Fails("refused")
	m.Put("repo/.git/config", "[core]\n")
	s.Call("copy_path", rig.Args{"from": "repo", "to": "out/repo"}).Fails("refused").Has("git clone")
	m.Lacks("out", ".zshenv")
	s.Call("copy_path", rig.Args{"from": "c/deep/.env", "to": "out/plain.txt"}).OK()
	s.Call("read_file", rig.Args{"path": "out/plain.txt"}).OK().Has("[paddock: secret API_TOKEN]")
}

func TestFilesALinkIsMovedAndDeletedItselfHoweverItIsSpelled(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("real/kept", "kept")
	s := m.Start()
	for _, spelling := range []string{"link", "./link", "link/", "real/../link", "~//link"} {
		m.Sh("ln -s real link")
		s.Call("move_path", rig.Args{"from": spelling, "to": "moved"}).OK()
		m.Sh("test -L moved && mv moved link")
		s.Call("delete_path", rig.Args{"path": spelling}).OK().Has("the link " + m.Path("link"))
		m.Lacks("link")
		m.Holds("real/kept", "kept")
	}
}

func TestFilesSearchesSeeFilesMadeAfterThePluginStarted(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	s.Call("grep", rig.Args{"query": "needle"}).OK().Has("no matches")
	m.Put("late/a.txt", "needle\n")
	s.Call("grep", rig.Args{"query": `n\w+e$`, "regex": true}).OK().Has(m.Path("late/a.txt") + ":1:needle")
}

func TestFilesPagingSurvivesAnyOutputLimit(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("max_output_chars = 900000\n")
	m.Put("wide.html", strings.Repeat(strings.Repeat("<i>", 100)+"end\n", 2000))
	s := m.Start()
	for _, reply := range []rig.Reply{
		s.Call("read_file", rig.Args{"path": "wide.html", "limit": 2000}),
		s.Call("read_files", rig.Args{"paths": []string{"wide.html"}}),
	} {
		last := reply.OK().Find(`lines 1-(\d+) of 2000`)
		reply.Find(`\n` + last + `\t.*end\n\[paddock: \d+ more lines; read_file offset=\d+\]\z`)
	}
}

func TestFilesMoveAcrossVolumes(t *testing.T) {
	t.Parallel()
	rig.OnlyOn(t, "linux")
	far, err := os.MkdirTemp("/dev/shm", "paddock")
	rig.Need(t, err == nil, "/dev/shm")
	t.Cleanup(func() { _ = os.RemoveAll(far) })
	m := rig.New(t)
	m.Put("tree/sub/run", "#!/bin/sh\necho moved")
	m.Sh("ln -s sub/run tree/link")
	s, move := m.Start(), rig.Args{"from": "tree", "to": far + "/new/tree"}
	envrc := m.Put("tree/.envrc", "kept")
	s.Call("move_path", move).Fails("refused").Has("protected_writes")
	m.Lacks(far + "/new")
	rig.Must(t, os.Remove(envrc))
	s.Call("move_path", move).OK()
	m.Lacks("tree")
	if got := m.Sh(far + "/new/tree/link"); strings.TrimSpace(got) != "moved" {
		t.Errorf("the moved script printed %q", got)
	}
}

func TestFilesAKilledPluginLeavesNoTornOrStrayFile(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	var batch []rig.Args
	content := strings.Repeat("new\n", 10_000)
	for n := range 100 {
		batch = append(batch, rig.Args{"path": m.Put(fmt.Sprintf("p/%03d", n), "old"), "content": content})
	}
	s.Call("stat", rig.Args{"path": "p"}).OK()
	processes := s.Descendants()
	call := s.Begin("write_files", rig.Args{"files": batch, "mode": "overwrite"})
	rig.Eventually(t, "the first file is written", func() bool { return m.Get("p/000") != "old" })
	for _, p := range processes {
		if strings.HasSuffix(p.Command, "paddock-files") {
			_ = syscall.Kill(p.PID, syscall.SIGKILL)
		}
	}
	call.Wait()
	rig.Eventually(t, "no temporary file is left", func() bool {
		entries, _ := os.ReadDir(m.Path("p"))
		return len(entries) == len(batch)
	})
	for n := range batch {
		if got := m.Get(fmt.Sprintf("p/%03d", n)); got != "old" && got != content {
			t.Errorf("file %d is torn: %d bytes", n, len(got))
		}
	}
}

// BenchmarkFilesSearch searches Go's own source, and reports the time as a
// multiple of ripgrep's. Every query has fewer hits than its limit, so both read
// everything.
func BenchmarkFilesSearch(b *testing.B) {
	rg := rig.NeedProgram(b, "rg")
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	rig.Must(b, err)
	source := filepath.Join(strings.TrimSpace(string(goroot)), "src")
	m := rig.New(b)
	m.Configure("max_output_chars = 900000\n")
	s := m.Start()
	for _, c := range []struct {
		name, tool string
		args       rig.Args
		flags      []string
	}{
		{"literal", "grep", rig.Args{"query": "ErrUnexpectedEOF"}, []string{"-nF", "ErrUnexpectedEOF"}},
		{"ignore case", "grep", rig.Args{"query": "deadline", "ignore_case": true}, []string{"-niF", "deadline"}},
		{"regex", "grep", rig.Args{"query": `\w+Timeout\(`, "regex": true}, []string{"-n", `\w+Timeout\(`}},
		{"alternatives", "grep", rig.Args{"query": "FIXME|HACK|WARNING", "regex": true}, []string{"-n", "FIXME|HACK|WARNING"}},
		{"no literal", "grep", rig.Args{"query": "[G-Z]{6}[0-9]{4}", "regex": true}, []string{"-n", "[G-Z]{6}[0-9]{4}"}},
		{"find", "find_files", rig.Args{"pattern": "*reader*.go"}, []string{"--files", "--iglob", "*reader*.go"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			c.args["path"], c.args["limit"] = source, 10_000
			s.Call(c.tool, c.args).OK().Lacks("there are more")
			var theirs time.Duration
			for b.Loop() {
				s.Call(c.tool, c.args).OK()
				b.StopTimer()
				began := time.Now()
				_, err := exec.Command(rg, append(c.flags, "--no-config", "--hidden", source)...).Output()
				rig.Must(b, err)
				theirs += time.Since(began)
				b.StartTimer()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(theirs), "x-rg")
		})
	}
}

func BenchmarkFilesTailOf500MB(b *testing.B) {
	m := rig.New(b)
	log, err := os.Create(m.Path("log"))
	rig.Must(b, err)
	megabyte := bytes.Repeat([]byte(strings.Repeat(".", 99)+"\n"), 10_000)
	for range 500 {
		_, err := log.Write(megabyte)
		rig.Must(b, err)
	}
	rig.Must(b, log.Close())
	s, args := m.Start(), rig.Args{"path": "log", "offset": -100}
	s.Call("read_file", args).OK()
	for b.Loop() {
		s.Call("read_file", args).OK()
	}
}

func BenchmarkFilesEdit(b *testing.B) {
	for _, megabytes := range []int{1, 10} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			m := rig.New(b)
			half := strings.Repeat("a line of forty bytes, and not one more\n", megabytes*12_500)
			m.Put("a.txt", half+"<0>\n"+half)
			s, n := m.Start(), 0
			s.Call("stat", rig.Args{"path": "a.txt"}).OK()
			for ; b.Loop(); n++ {
				s.Call("edit_file", rig.Args{"path": "a.txt", "old_string": fmt.Sprintf("<%d>", n), "new_string": fmt.Sprintf("<%d>", n+1)}).OK()
			}
		})
	}
}
